"""The files that a firing depends on, by their content."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable
from pathlib import Path, PurePath

from xxhash import xxh3_128

from ..results.file_watch import MOST_FILES, files_at
from .digests import NoDigestError

MISSING, EMPTY = b"", xxh3_128().digest()
LONGEST_NAME = 1_024
_CHUNK = 1 << 20


def stamp_of(name: str) -> tuple[int, ...] | None:
    """What changes whenever a file does, even if its time is set back. None if there is no such file."""
    try:
        found = os.stat(name)  # noqa: PTH116 - a third of the cost
    except (OSError, ValueError):
        return None
    return (found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino) if stat.S_ISREG(found.st_mode) else None


def names_of_files(texts: Iterable[str]) -> set[str]:
    """Those of the texts that name a file, as the one in `pd.read_csv("sales.csv")` does."""
    short = (os.path.expanduser(text) for text in texts if len(text) < LONGEST_NAME and "." in text)  # noqa: PTH111
    return {text for text in short if stamp_of(text)}


class FileDigests:
    """Reads each file once in a run, unless it changes."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[object, bytes]] = {}

    def is_known(self, name: str) -> bool:
        return self._known.get(name, (None,))[0] == stamp_of(name)

    def of_file(self, name: str) -> bytes:
        stamp = stamp_of(name)
        if stamp is None:
            return MISSING
        if self._known.get(name, (None,))[0] != stamp:
            hasher = xxh3_128()
            try:
                with Path(name).open("rb", buffering=0) as file:
                    while chunk := file.read(_CHUNK):
                        hasher.update(chunk)
            except OSError:
                raise NoDigestError(name) from None
            self._known[name] = stamp, hasher.digest()
        return self._known[name][1]

    def of_path(self, path: PurePath, stamps: dict[str, object]) -> list[tuple[str, bytes]]:
        """A file, all that lies in a folder, or all that a pattern matches. `stamps` gets each one's."""
        found: list[tuple[str, bytes]] = []
        for name, size, _ in files_at(path):
            stamps[name] = stamp_of(name)
            if len(found) >= MOST_FILES or (size >= 0 and stamps[name] is None):  # a pipe or a device
                raise NoDigestError(str(path))
            found.append((name, self.of_file(name)))
        return sorted(found)
