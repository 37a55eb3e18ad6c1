"""The files and folders that a node's results depend on."""

from __future__ import annotations

import contextlib
import glob
import itertools
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePath
from typing import Any

from ...core.types.annotations import is_record

MOST_FILES = 100_000  # a node that reads a larger folder is always stale
_TOO_MANY = "too many files"


def paths_in(value: Any) -> Iterator[PurePath]:
    if isinstance(value, PurePath):
        yield value
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            yield from paths_in(item)
    elif isinstance(value, Mapping):
        yield from paths_in(list(value.values()))
    elif is_record(type(value)):
        yield from paths_in(getattr(value, "__dict__", {}))


def files_at(path: PurePath) -> Iterator[tuple[str, int, int]]:
    """The name, size and time of a file, of all that lies in a folder, or of all that a pattern matches."""
    pending, folders = [Path(path)], set()
    if glob.escape(str(path)) != str(path):
        with contextlib.suppress(OSError, ValueError):
            matches = Path(path.anchor).glob(str(path.relative_to(path.anchor)))
            pending += () if pending[0].exists() else itertools.islice(matches, MOST_FILES + 1)
    for each in pending:
        with contextlib.suppress(OSError, ValueError):
            status = each.stat()
            if not stat.S_ISDIR(status.st_mode):
                yield str(each), status.st_size, status.st_mtime_ns
            elif (status.st_dev, status.st_ino) not in folders:  # a link may lead back
                folders.add((status.st_dev, status.st_ino))
                yield str(each), -1, 0
                pending += each.iterdir()


def _state_of(path: PurePath) -> object:
    files = frozenset(itertools.islice(files_at(path), MOST_FILES + 1))
    return hash(files) if len(files) <= MOST_FILES else _TOO_MANY


class FileWatch:
    is_spoilt = False
    """The file in which the results themselves were kept is damaged."""

    def __init__(self) -> None:
        self._states: dict[PurePath, object] = {}

    def add(self, path: PurePath) -> None:
        if path not in self._states:
            self._states[path] = _state_of(path)

    def accept_changes(self) -> None:
        """Take the files as they are now, for a block that writes them."""
        self._states = {path: _state_of(path) for path in self._states}

    def changed(self) -> bool:
        return self.is_spoilt or any(
            state is _TOO_MANY or _state_of(path) != state for path, state in self._states.copy().items()
        )
