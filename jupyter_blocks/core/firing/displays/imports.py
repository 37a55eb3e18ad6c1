"""Adapting a library as soon as it is loaded, which may be inside a block, without loading it for those who do not."""

from __future__ import annotations

import importlib
import importlib.util
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


class _Watcher:
    """A finder that leaves the finding to the others."""

    def __init__(self, name: str, adapt: Callable[[Any], None]) -> None:
        self._name, self._adapt = name, adapt
        self._is_asking = False  # Python holds a lock for each module that it imports

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != self._name or self._is_asking:
            return None
        self._is_asking = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._is_asking = False
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module

            def execute_and_adapt(module: ModuleType) -> None:
                execute(module)
                if module.__name__ == name:  # a loader may serve a whole archive
                    self._adapt(module)

            spec.loader.exec_module = execute_and_adapt  # type: ignore[method-assign]
        return spec


def when_imported(name: str, adapt: Callable[[Any], None]) -> None:
    if name in sys.modules:
        adapt(importlib.import_module(name))  # which waits, if another thread is still loading it
    else:
        sys.meta_path.insert(0, _Watcher(name, adapt))
