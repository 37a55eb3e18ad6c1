"""Keeping what a block does to its inputs from the rest of the flow."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...core.types.isolation import isolate, own_array
from ..planning.plan import Step
from ..results.records import NodeRecord

LARGE_ARRAY = 16_000  # bytes


class ArrayCopies:
    """The large arrays that were copied for one firing.

    Results are kept, and `matrix[i]` would keep a whole copy of the matrix alive for each item of a stream.
    """

    def __init__(self) -> None:
        self.originals: dict[int, tuple[Any, Any]] = {}

    def make(self, array: Any) -> Any:
        copy = own_array(array)
        if copy.nbytes >= LARGE_ARRAY and copy.flags.owndata and not copy.dtype.hasobject:
            self.originals[id(copy)] = array, copy
        return copy

    def taken_out_of(self, output: Any) -> Any:
        return isolate(output, copy_array=self._without_copy)

    def _without_copy(self, array: Any) -> Any:
        if id(array) in self.originals:
            original = self.originals[id(array)][0]
            return original if _has_same_bytes(original, array) else array
        is_part = id(array.base) in self.originals and array.nbytes < array.base.nbytes
        return array.copy(order="K") if is_part else array


def _has_same_bytes(one: Any, other: Any) -> bool:
    is_alike = one.shape == other.shape and one.dtype == other.dtype
    return is_alike and bool((one.ravel().view("u1") == other.ravel().view("u1")).all())


def seal_sources(step: Step, records: Mapping[str, NodeRecord]) -> None:
    """Call it before `step` may edit what arrived. A block that edits nothing may have passed it on from above."""
    pending = [step]
    for each in pending:
        for route in each.inbound:
            source = route.source
            kept = records[source.id].kept.get(route.link.source.pin or "") if source.id in records else None
            if kept is not None and kept.seal_new_values() and not source.may_edit_inputs and source not in pending:
                pending.append(source)
