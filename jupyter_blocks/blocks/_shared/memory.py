"""Refusing a result that would not fit in memory. The system would end the kernel, and all its variables with it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path

import psutil

from .._authoring import BlockExecutionError, tr

NEVER_REFUSED = 20 * 10**6  # asking the system would take longer than making so small a result

_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")
# By the controller's name, which is empty in cgroup v2: the limit, the use, and the part of it that is a spare cache.
_GROUP_FILES = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def require_memory(needed: float, rows: int, advice: str = "") -> None:
    """Fail unless `needed` bytes are free for making a result of so many rows."""
    if needed <= NEVER_REFUSED:
        return
    free = free_memory()
    if needed > free:
        message = tr(
            "The result would have {rows} rows and need about {needed} of memory, but only {free} is free.",
            rows=f"{rows:,}",
            needed=_in_units(needed),
            free=_in_units(free),
        )
        raise BlockExecutionError(f"{message} {advice}".strip())


def free_memory() -> int:
    """The bytes that this process can still take. JupyterHub and containers allow less than the machine has."""
    return max(0, min([psutil.virtual_memory().available, *_room_in_groups(), *_room_in_address_space()]))


def _room_in_groups() -> Iterator[int]:
    """What each Linux control group around this process has left."""
    try:
        memberships = [line.split(":", 2) for line in _OWN_GROUPS.read_text().splitlines()]
    except OSError:
        return
    for _, controller, name in memberships:
        if controller not in _GROUP_FILES:
            continue
        limit, use, cache = _GROUP_FILES[controller]
        group = Path(name.lstrip("/"))
        for each in (group, *group.parents):
            folder = _GROUPS / controller / each
            with contextlib.suppress(OSError, ValueError):  # a group that is hidden from us, or whose limit is "max"
                room = int((folder / limit).read_text()) - int((folder / use).read_text())
                statistics = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
                yield room + int(statistics.get(cache, 0))


def _room_in_address_space() -> Iterator[int]:
    """What `ulimit -v` has left."""
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        limit, _ = process.rlimit(psutil.RLIMIT_AS)
        if limit != psutil.RLIM_INFINITY:
            yield limit - process.memory_info().vms


def _in_units(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
