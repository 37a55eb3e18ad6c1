"""Sending what a firing prints to its node. Printed from a background thread, it would land in any cell or none."""

from __future__ import annotations

import functools
import logging
import sys
import threading
import weakref
from collections.abc import Iterable
from contextvars import ContextVar
from typing import Any

from .host import Host

current_host: ContextVar[Host | None] = ContextVar("jupyter_blocks_host", default=None)
_started_by: weakref.WeakKeyDictionary[threading.Thread, weakref.ref[Host]] = weakref.WeakKeyDictionary()


def listening_host() -> Host | None:
    """Who takes what this code prints and displays: its firing, or a live one that started its thread."""
    host = current_host.get()
    if host is not None or not _started_by:
        return host
    starter = _started_by.get(threading.current_thread())
    host = starter() if starter else None
    return host if host is not None and host.is_firing else None


@functools.cache
def follow_threads() -> None:
    """A new thread has none of its starter's context variables."""
    start = threading.Thread.start

    @functools.wraps(start)
    def noting_start(thread: threading.Thread) -> None:
        host = listening_host()
        if host is not None and not thread.name.startswith("jupyter_blocks"):  # ours serve every firing and cell
            _started_by[thread] = weakref.ref(host)
        start(thread)

    threading.Thread.start = noting_start  # type: ignore[method-assign, assignment]


class _RoutedStream:
    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def write(self, text: str) -> Any:
        host = listening_host()
        if host is None or not isinstance(text, str):
            return self._stream.write(text)
        host.log(text)
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def flush(self) -> None:
        if listening_host() is None:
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
