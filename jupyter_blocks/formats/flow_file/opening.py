"""`Flow.open`: one flow for each path."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Protocol, TypeVar, cast

from ...core.atomic import clear_up
from ...core.language import tr
from ..encoding.notices import warn
from .file import FlowFile, name_for, open_file_at

_opening = threading.RLock()


class _Owner(Protocol):
    _file: FlowFile


T = TypeVar("T", bound=_Owner)


def opened(path: Path, make: Callable[[str], T]) -> T:
    """The flow that saves itself to `path`, up to date with the file. If there is none yet, `make` gives it."""
    with _opening:
        file = open_file_at(path)
        if file is not None:
            file.catch_up()
            if file.path != path:
                warn([tr("{old} was renamed to {new}. Open it by that name.", old=path.name, new=file.path)])
            return cast(T, file.flow)
        clear_up(path)
        flow = make(name_for(path))
        if os.path.exists(path) and path.stat().st_size:  # noqa: PTH110 - Path's own raises in a closed folder
            flow._file.replace_with(path)
        else:
            flow._file.attach(path)
            if flow._file.state == "conflict":  # another process made it at the same moment
                flow._file.replace_with(path)
        return flow
