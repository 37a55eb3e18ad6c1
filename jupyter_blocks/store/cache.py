"""The cache's files: one for each firing, written whole under another name and then moved into place.

So kernels share them with no lock, and one that is killed leaves nothing half done. They lie beside the store and not
in it, which keeps a large value from holding up the history, and the store readable by earlier releases.

    cache/results/<key>           a header, a head, and the parts; its time is when it was last used
    cache/flows/<flow>/name       the flow's folder and name
    cache/flows/<flow>/<node>     the keys that the node wrote
    cache/flows/<flow>/<node>.x   its time is when the node's results were forgotten; `all.x` is for all nodes
"""

from __future__ import annotations

import contextlib
import hashlib
import marshal
import os
import stat
import struct
import tempfile
import threading
import time
import weakref
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from xxhash import xxh3_64, xxh3_64_intdigest

from ..core.language import tr
from ..core.services import CacheError
from ..core.settings import settings
from .database import store_path

FIRST_READ = 65_536  # bytes; a smaller entry takes one read
CHUNK = 262_144  # is hashed while it is still in the processor's cache
BLOCK = 4_096  # what a file takes on disk at least
ABANDONED_SECONDS = 3_600  # after which a file that is still being written must be a killed kernel's
_HEADER = struct.Struct("<QQ")  # the head's checksum and length
_UNFINISHED = ".part"
_WHOLE_FLOW = "all"


def cache_folder() -> Path:
    return store_path().with_name("cache")


def _file_name(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=10).hexdigest()


def _damaged() -> CacheError:
    return CacheError(tr("A kept result was damaged, and is made anew."))


def _unusable(folder: Path, error: OSError) -> CacheError:
    reason = error.strerror or error
    return CacheError(tr("Not kept: the cache {path} cannot be used ({reason}).", path=folder, reason=reason))


class Entry:
    """A large one keeps its file open, so it can be read even after another kernel has removed it."""

    def __init__(self, key: str, handle: int) -> None:
        self._file = None
        try:
            first = self._first = os.read(handle, FIRST_READ)
            self.size = len(first)
            if self.size == FIRST_READ:
                self.size, self._lock = os.fstat(handle).st_size, threading.Lock()
                self._file = os.fdopen(os.dup(handle), "rb")
                weakref.finalize(self, self._file.close)
        finally:
            os.close(handle)
        checksum, length = _HEADER.unpack(first[: _HEADER.size].ljust(_HEADER.size))
        head = self._read(_HEADER.size, length, checksum, _seed(key))
        self.began, self.summary, self._parts = marshal.loads(head)
        self._start = _aligned(_HEADER.size + length)

    @property
    def made(self) -> float:
        return float(self.began / 1e9)

    def part(self, number: int) -> Any:
        offset, length, checksum = self._parts[number]
        return self._read(self._start + offset, length, checksum)

    def _read(self, start: int, length: int, checksum: int, seed: int = 0) -> Any:
        """Into memory of its own: a mapped file that is damaged later would kill the kernel."""
        if start + length > self.size:
            raise _damaged()
        if self._file is None:
            buffer = bytearray(self._first[start : start + length])
            found = xxh3_64_intdigest(buffer, seed)
        else:
            buffer, hasher = _room_for(length), xxh3_64(seed=seed)
            with self._lock, contextlib.suppress(OSError):  # the checksum tells
                self._file.seek(start)
                for at in range(0, length, CHUNK):
                    chunk = memoryview(buffer)[at : at + CHUNK]
                    hasher.update(chunk[: self._file.readinto(chunk)])
            found = hasher.intdigest()
        if found != checksum:
            raise _damaged()
        return buffer


def _room_for(length: int) -> Any:
    if length < 16 * CHUNK:
        return bytearray(length)
    import numpy  # it asks for large pages and does not fill them, which halves the time

    return numpy.empty(length, "u1").data


def _seed(key: str) -> int:
    """So that a file under another's name counts as damaged."""
    return int(key[:15], 16)


def _aligned(offset: int) -> int:
    return -(-offset // 64) * 64


class Shelf:
    """The cache as one run uses it."""

    def __init__(self, cache: DiskCache) -> None:
        self._cache, self._folder = cache, cache_folder()
        self._results = f"{self._folder}{os.sep}results{os.sep}"
        self._forgotten: dict[str, dict[str, int]] = {}
        self._is_checked = False

    def forgotten_at(self, flow: str, node: str) -> int:
        if flow not in self._forgotten:
            self._forgotten[flow] = self._cache.forgotten_in(self._folder, flow)
        times = self._forgotten[flow]
        return max(times.get(_WHOLE_FLOW, 0), times.get(_file_name(node), 0)) if times else 0

    def read(self, key: str, after: int) -> Entry | None:
        try:
            handle = os.open(self._results + key, os.O_RDONLY | getattr(os, "O_BINARY", 0))
        except OSError:  # if the folder is at fault, writing will tell
            return None
        try:
            entry = Entry(key, handle)
            if not self._is_checked:
                _make_private(self._folder)
                self._is_checked = True
        except OSError as error:
            raise _unusable(self._folder, error) from None
        if entry.began <= after:
            return None
        with contextlib.suppress(OSError):  # a read-only cache still answers
            _mark_used(self._results + key)
        return entry

    def write(self, key: str, owner: tuple[str, str], began: int, summary: bytes, parts: Sequence[memoryview]) -> None:
        places, size = [], 0
        for part in parts:
            places.append((size, part.nbytes, xxh3_64_intdigest(part)))
            size = _aligned(size + part.nbytes)
        head = marshal.dumps((began, summary, places))
        head = _HEADER.pack(xxh3_64_intdigest(head, seed=_seed(key)), len(head)) + head
        size += len(head)
        if size > settings.cache_size:
            raise CacheError(tr("Not kept: it is larger than jb.settings.cache_size."))
        try:
            claims = _flow_folder(self._folder, owner[0]) / _file_name(owner[1])
            with open(claims, "a", opener=_open_privately) as file:
                file.write(f"{key}\n")
            _write_whole(Path(self._results, key), [head, *parts])
            self._cache.count(self._folder, size)
        except OSError as error:
            raise _unusable(self._folder, error) from None


def _open_privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _mark_used(path: str | Path) -> None:
    now = time.time_ns()  # the file system's own clock ticks only every few milliseconds
    os.utime(path, ns=(now, now))


def _write_whole(path: Path, parts: Sequence[Any]) -> None:
    handle, unfinished = tempfile.mkstemp(_UNFINISHED, dir=path.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            for part in parts:
                file.write(bytes(_aligned(file.tell()) - file.tell()))
                file.write(part)
        _mark_used(unfinished)
        Path(unfinished).replace(path)
    except BaseException:
        Path(unfinished).unlink(missing_ok=True)
        raise


def _make_private(folder: Path) -> None:
    """A pickle is code, so a folder that is someone else's is not read."""
    found = folder.stat()
    if hasattr(os, "getuid") and found.st_uid != os.getuid():
        raise PermissionError(tr("it belongs to another user"))
    if found.st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        folder.chmod(found.st_mode & stat.S_IRWXU)


def _flow_folder(folder: Path, flow: str) -> Path:
    """It is made if need be, with the rest of the cache."""
    own = folder / "flows" / _file_name(flow)
    if not (own.is_dir() and (folder / "results").is_dir()):
        folder.mkdir(0o700, parents=True, exist_ok=True)
        _make_private(folder)
        for each in (folder / "results", own.parent, own):
            each.mkdir(0o700, exist_ok=True)
        _write_whole(own / "name", [flow.encode(errors="replace")])
    return own


def _results_in(folder: Path) -> Iterator[tuple[int, int, str]]:
    """When each file was last used, what it takes on disk, and its name."""
    with contextlib.suppress(FileNotFoundError), os.scandir(folder / "results") as files:
        for file in files:
            with contextlib.suppress(FileNotFoundError):  # another kernel has removed it
                found = file.stat()
                yield found.st_mtime_ns, -(-found.st_size // BLOCK) * BLOCK, file.name


def sizes_by_flow() -> dict[str, list[int]]:
    """What each kept result takes on disk, by the flow that made it, or "" if that is not known."""
    folder = cache_folder()
    sizes = {name: size for _, size, name in _results_in(folder) if not name.endswith(_UNFINISHED)}
    found = {}
    for name in folder.glob("flows/*/name"):
        keys = {key for claims in _claims_in(name.parent) for key in _keys_in(claims)}
        found[name.read_text("utf-8", "replace")] = [sizes.pop(key) for key in keys & sizes.keys()]
    return {flow: each for flow, each in {**found, "": [*sizes.values()]}.items() if each}


def _claims_in(flow_folder: Path) -> list[Path]:
    return [each for each in flow_folder.glob("*") if each.name != "name" and not each.suffix]


def _keys_in(claims: Path) -> set[str]:
    try:
        return {key for key in claims.read_text(errors="replace").split() if key.isalnum()}
    except OSError:
        return set()


class DiskCache:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._room: dict[tuple[Path, int], int] = {}
        """How much may be written before the folder is measured again."""
        self._forgotten: dict[tuple[Path, str], dict[str, int]] = {}
        """Also in memory, for a folder that cannot be written."""

    def shelf(self) -> Shelf:
        return Shelf(self)

    def is_empty(self) -> bool:
        return not os.path.isdir(cache_folder() / "results")  # noqa: PTH112 - never raises

    def forget(self, flow: str, node: str | None = None) -> None:
        """The time is noted too, since the node may have been answered from what another one wrote."""
        folder, now = cache_folder(), time.time_ns()
        name = _WHOLE_FLOW if node is None else _file_name(node)
        self._forgotten.setdefault((folder, flow), {})[name] = now
        with contextlib.suppress(OSError):
            if folder.is_dir():
                own = _flow_folder(folder, flow)
                _remove_claimed(folder, _claims_in(own) if node is None else [own / name])
                _write_whole(own / f"{name}.x", [])

    def forgotten_in(self, folder: Path, flow: str) -> dict[str, int]:
        times = self._forgotten.get((folder, flow), {}).copy()
        with contextlib.suppress(OSError):
            for file in (folder / "flows" / _file_name(flow)).glob("*.x"):
                times[file.stem] = max(times.get(file.stem, 0), file.stat().st_mtime_ns)
        return times

    def count(self, folder: Path, written: int) -> None:
        """Keep to the limit. Other kernels write too, so the folder is measured after each twentieth of it."""
        limit = settings.cache_size
        with self._lock:
            room = self._room.get((folder, limit), 0) - written - BLOCK
            if room < 0:
                room = min(limit - _trim(folder, limit), limit // 20)
            self._room[folder, limit] = room


def _remove_claimed(folder: Path, claims: Sequence[Path]) -> None:
    for each in claims:
        for key in _keys_in(each):
            with contextlib.suppress(PermissionError):  # on Windows, while it is being read
                (folder / "results" / key).unlink(missing_ok=True)
        each.unlink(missing_ok=True)


def _trim(folder: Path, limit: int) -> int:
    """Remove the least recently used, and give the size that is left."""
    files = sorted(_results_in(folder))
    total, removed = sum(size for _, size, _ in files), set()
    aim = limit * 0.9 if total > limit else limit  # with room to spare, or each write would measure again
    abandoned = time.time_ns() - ABANDONED_SECONDS * 10**9
    for used, size, name in files[:-1]:
        if used < abandoned if name.endswith(_UNFINISHED) else total > aim:
            with contextlib.suppress(OSError):  # on Windows, while another kernel reads it
                (folder / "results" / name).unlink(missing_ok=True)
                total -= size
                removed.add(name)
    for flow in (folder / "flows").iterdir() if removed else ():
        for claims in _claims_in(flow):
            keys = _keys_in(claims)
            if keys & removed:
                _write_whole(claims, ["".join(f"{key}\n" for key in keys - removed).encode()])
    return total
