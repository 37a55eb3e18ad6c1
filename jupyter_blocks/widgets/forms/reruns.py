"""Which form a cell made the last time that it ran."""

from __future__ import annotations

import weakref
from dataclasses import dataclass, field
from typing import Any

from ...core.kernel import shell


@dataclass
class _CellRun:
    request_id: str
    earlier: list[tuple[str, weakref.ref[Any]]]
    made: list[tuple[str, weakref.ref[Any]]] = field(default_factory=list)


_latest: dict[str, _CellRun] = {}


def predecessor_of(form: Any, block_id: str) -> Any:
    """Note that the running cell made `form`, and give the form of that block which it stands in for, or None."""
    request = getattr(shell(), "parent_header", {})
    cell_id = request.get("metadata", {}).get("cellId")
    if not cell_id:
        return None
    run, request_id = _latest.get(cell_id), request["header"]["msg_id"]
    if run is None or run.request_id != request_id:
        run = _latest[cell_id] = _CellRun(request_id, run.made if run else [])
    number = sum(each == block_id for each, _ in run.made)
    run.made.append((block_id, weakref.ref(form)))
    earlier = [reference for each, reference in run.earlier if each == block_id]
    return earlier[number]() if number < len(earlier) else None
