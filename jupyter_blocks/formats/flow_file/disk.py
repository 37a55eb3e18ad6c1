"""A flow file on the disk: reading it within the limit, and finding it again under another name."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path
from typing import NamedTuple

import xxhash

from ...core.errors import FlowFileError
from ..encoding.document import LARGEST_FILE
from ..encoding.text import refuse_too_large


def resolved(path: str | os.PathLike[str]) -> Path:
    """Links are followed, so that saving replaces their target and each file has one name."""
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 - Path's own raises for ~draft.flow.json


def read(path: Path) -> bytes:
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        refuse_too_large(size)
        return file.read(size + 1 if size else LARGEST_FILE + 1)  # a pipe has no size


def _digest(content: bytes) -> bytes:
    return xxhash.xxh3_128_digest(content)


class Fingerprint(NamedTuple):
    """A file as a flow last read or wrote it."""

    digest: bytes
    inode: int

    @classmethod
    def of(cls, path: Path, content: bytes) -> Fingerprint:
        return cls(_digest(content), path.stat().st_ino)

    def matches(self, content: bytes) -> bool:
        return _digest(content) == self.digest

    def find_in(self, folder: Path) -> Path | None:
        """The same file under whatever name. A copy of it has another inode, and a newer file other content."""
        with contextlib.suppress(OSError, FlowFileError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.inode() == self.inode and entry.is_file() and self.matches(read(Path(entry))):
                    return Path(entry)
        return None
