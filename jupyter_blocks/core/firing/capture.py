"""Sending what a firing prints to its node. Printed from a background thread, it would land in any cell or none."""

from __future__ import annotations

import logging
import sys
from collections.abc import Iterable
from contextvars import ContextVar
from typing import Any

from .host import Host

current_host: ContextVar[Host | None] = ContextVar("jupyter_blocks_host", default=None)


class _RoutedStream:
    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def write(self, text: str) -> Any:
        host = current_host.get()
        if host is None or not isinstance(text, str):
            return self._stream.write(text)
        host.log(text)
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def flush(self) -> None:
        if current_host.get() is None:
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def route_prints() -> None:
    """Wrap standard output and error, unless they are. Code outside a firing writes straight through."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None or isinstance(stream, _RoutedStream):
            continue
        routed: Any = _RoutedStream(stream)
        setattr(sys, name, routed)
        for logger in (logging.root, *logging.root.manager.loggerDict.copy().values()):
            for handler in getattr(logger, "handlers", ()):
                if type(handler) is logging.StreamHandler and handler.stream is stream:
                    handler.setStream(routed)
