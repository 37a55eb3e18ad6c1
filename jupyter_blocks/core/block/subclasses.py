"""The block classes that were defined, and that the registry has yet to look at."""

from __future__ import annotations

import contextlib
from collections import deque
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

new_classes: deque[Any] = deque()
is_discovering = ContextVar("jupyter_blocks_discovering", default=False)


def note_class(cls: type) -> None:
    if not is_discovering.get() and not cls.__module__.startswith("jupyter_blocks."):
        new_classes.append(cls)


@contextlib.contextmanager
def discovering() -> Iterator[None]:
    """Inside it a definition is not noted, since discovery checks a module's blocks and adds all or none."""
    token = is_discovering.set(True)
    try:
        yield
    finally:
        is_discovering.reset(token)
