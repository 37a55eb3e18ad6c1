"""Callbacks that do not keep their owners alive."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Generic, ParamSpec

P = ParamSpec("P")


class Listeners(Generic[P]):
    """Bound methods, called in the order added. Any thread may add, remove or notify."""

    def __init__(self) -> None:
        self._methods: dict[weakref.WeakMethod[Callable[P, None]], None] = {}

    def add(self, method: Callable[P, None]) -> None:
        self._methods[weakref.WeakMethod(method)] = None

    def remove(self, method: Callable[P, None]) -> None:
        self._methods.pop(weakref.WeakMethod(method), None)

    def notify(self, *args: P.args, **kwargs: P.kwargs) -> None:
        for reference in list(self._methods):
            method = reference()
            if method is None:
                self._methods.pop(reference, None)
            else:
                method(*args, **kwargs)
