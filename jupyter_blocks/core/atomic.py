"""Writing a file whole or not at all, and one writer at a time."""

from __future__ import annotations

import contextlib
import errno
import os
import re
import secrets
import shutil
import time
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from .language import tr

PATIENCE = 300.0  # seconds to wait for another writer of the same file
_PAUSES_FOR_READERS = (0.01, 0.04, 0.15, 0.3, 0.5)  # seconds
_LONGEST_STEM = 50  # a name's length is limited


@contextlib.contextmanager
def atomic_write(
    path: Path, write: Callable[[BinaryIO], object], *, overwrite: bool = True, patience: float = PATIENCE
) -> Iterator[None]:
    """Have `write` fill a draft beside `path`, and give the draft that name unless the body raises.

    The body runs when the draft is on the disk, so it is the place for a last check: no other writer, in any process,
    comes between it and the renaming. Without `overwrite`, a file that exists, or appears meanwhile, raises
    `FileExistsError`.
    """
    was_cut_off = os.path.lexists(_lock_of(path))  # only then is the folder worth searching
    with _turn_to_write(path, patience) as is_alone:
        if is_alone and was_cut_off:
            _remove_drafts(path)
        with _drafting(path, write, overwrite):
            yield


def clear_up(path: Path) -> None:
    """Remove what killed writers of `path` left beside it, unless a writer is at work."""
    if _drafts_of(path) or os.path.lexists(_lock_of(path)):
        with contextlib.suppress(TimeoutError), _turn_to_write(path, 0) as is_alone:
            if is_alone:
                _remove_drafts(path)


def _beside(path: Path, ending: str) -> Path:
    stem = path.name
    if len(stem) > _LONGEST_STEM:
        stem = f"{stem[: _LONGEST_STEM - 8]}{zlib.crc32(os.fsencode(stem)):08x}"
    return path.with_name(f".{stem}.{ending}")


def _lock_of(path: Path) -> Path:
    return _beside(path, "writing.lock")  # other programs keep locks under the plain name


@contextlib.contextmanager
def _turn_to_write(path: Path, patience: float) -> Iterator[bool]:
    """Keep other writers waiting. Gives False on a drive that has no locks, where writing must still work.

    The lock is beside the file and open to all, so that it also holds between colleagues who share the folder.
    """
    import filelock

    name = _lock_of(path)
    lock = filelock.FileLock(name, mode=0o666)
    try:
        if path.parent.is_dir():  # filelock would make the folder
            lock.acquire(patience, poll_interval=0.005)
    except filelock.Timeout:
        raise TimeoutError(errno.ETIMEDOUT, tr("Another process is still writing it")) from None
    except OSError:
        pass
    try:
        yield lock.is_locked
    finally:
        # Before the release: a waiter then notices that its file is gone, and makes a new one.
        with contextlib.suppress(OSError):
            name.unlink()
        lock.release()


def _drafts_of(path: Path) -> list[Path]:
    pattern = re.compile(re.escape(_beside(path, "").name) + r"[0-9a-f]{8}\.tmp")
    try:
        return [each for each in path.parent.iterdir() if pattern.fullmatch(each.name)]
    except OSError:
        return []


def _remove_drafts(path: Path) -> None:
    for draft in _drafts_of(path):
        with contextlib.suppress(OSError):
            draft.unlink()


@contextlib.contextmanager
def _drafting(path: Path, write: Callable[[BinaryIO], object], overwrite: bool) -> Iterator[None]:
    exists = path.exists()
    if exists and not overwrite:
        raise _os_error(errno.EEXIST)
    if exists and not (path.is_file() and os.access(path, os.W_OK)):  # renaming would not ask
        raise _os_error(errno.EISDIR if path.is_dir() else errno.EACCES)
    draft = _beside(path, f"{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as file:
            if exists:
                shutil.copymode(path, draft)  # first, so that private content is never open to others
            write(file)
            file.flush()
            os.fsync(file.fileno())
        yield
        if overwrite:
            replace_file(draft, path)
        else:
            _create(path, draft)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def replace_file(draft: Path, path: Path) -> None:
    """Windows refuses while the file is open: for a moment in a virus scanner or another kernel, for long in Excel."""
    for pause in _PAUSES_FOR_READERS:
        with contextlib.suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    raise PermissionError(errno.EACCES, tr("It is protected, or open in another program"))


def _create(path: Path, draft: Path) -> None:
    try:
        path.hardlink_to(draft)  # unlike a rename, it fails if the file has appeared meanwhile
    except OSError:
        if path.exists():
            raise _os_error(errno.EEXIST) from None
        draft.replace(path)  # the drive has no hard links


def _os_error(code: int) -> OSError:
    return OSError(code, os.strerror(code))  # Python picks the subclass by the code
