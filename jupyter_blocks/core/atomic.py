"""Writing a file whole or not at all."""

from __future__ import annotations

import contextlib
import errno
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO


@contextlib.contextmanager
def atomic_write(path: Path, write: Callable[[BinaryIO], object], *, overwrite: bool = True) -> Iterator[None]:
    """Have `write` fill a draft beside `path`, and give the draft that name unless the body raises.

    The body runs when the draft is on the disk, so it is the place for a last check. Without `overwrite`, a file that
    exists, or appears meanwhile, raises `FileExistsError`.
    """
    exists = path.exists()
    if exists and not overwrite:
        raise _os_error(errno.EEXIST)
    if exists and not (path.is_file() and os.access(path, os.W_OK)):  # renaming would not ask
        raise _os_error(errno.EISDIR if path.is_dir() else errno.EACCES)
    draft = path.with_name(f".{path.name[:50]}.{secrets.token_hex(4)}.tmp")  # cut, as a name's length is limited
    try:
        with draft.open("xb") as file:
            if exists:
                shutil.copymode(path, draft)  # first, so that private content is never open to others
            write(file)
            file.flush()
            os.fsync(file.fileno())
        yield
        if overwrite:
            draft.replace(path)
        else:
            _create(path, draft)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def _create(path: Path, draft: Path) -> None:
    try:
        path.hardlink_to(draft)  # unlike a rename, it fails if the file has appeared meanwhile
    except OSError:
        if path.exists():
            raise _os_error(errno.EEXIST) from None
        draft.replace(path)  # the drive has no hard links


def _os_error(code: int) -> OSError:
    return OSError(code, os.strerror(code))  # Python picks the subclass by the code
