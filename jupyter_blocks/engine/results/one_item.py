"""The record of a node that runs one failed item again, and keeps what its other items gave."""

from __future__ import annotations

import copy
from collections import deque
from collections.abc import Sequence
from typing import Any

from ...core.firing.model_use import ModelUse
from ...core.language import tr
from ..planning.lineage import Tags
from ..planning.plan import Plan
from ..planning.reach import with_all_below
from .latest import LatestResults
from .records import Failure, FiringRecord, Kept, NodeRecord
from .staleness import edited_sources
from .watches import CodeWatch, ToolWatch


def obstacle(plan: Plan, results: LatestResults, failure: Failure) -> str:
    """Why the result of this item alone could not stand beside those of the others. Empty if it could."""
    record, step = results.records.get(failure.node_id), plan.steps.get(failure.node_id)
    if record is None or step is None or not any(each is failure for each in record.failures):
        return tr("This item has run again since.")
    if failure.position is None or step.in_loop:
        return tr("Only an item of a stream can run alone, and not inside a loop.")
    if step.id in results.changed_now(plan) or edited_sources(plan, results.records, {step.id}):
        return tr("This node or its inputs have changed, so all of its items must run again: press Run.")
    if not record.has_seen_all:
        return tr("The run was stopped before the last item: press Run.")
    if not all(kept.is_whole for kept in record.kept.values()):
        return tr("Not all results of the other items were kept. Raise jb.settings.kept_values, and press Run.")
    return ""


def begin_one_item(
    plan: Plan, results: LatestResults, node_id: str
) -> tuple[dict[str, NodeRecord], list[CodeWatch | ToolWatch]]:
    """As `begin_run`. The nodes below are left out of the run, and the node's new stamp makes them stale."""
    earlier = results.records[node_id]
    outdated = results.changed(plan) | with_all_below(plan, lambda step: step.id == node_id)
    records, watches = results.begin_run(plan, outdated, {node_id}, results.inputs)
    records[node_id] = results.records[node_id] = _carried_on(earlier, records[node_id])
    return records, [*watches, *([earlier.tools] if earlier.tools else [])]


def _carried_on(earlier: NodeRecord, fresh: NodeRecord) -> NodeRecord:
    """A record with the results of `earlier`, which stays as it is for the run that made it."""
    record = copy.copy(earlier)
    record.step, record.stamp, record.code = fresh.step, fresh.stamp, fresh.code
    record.status, record.started, record.ended, record.is_finished = "stale", None, None, False
    record.carried = earlier.fired - earlier.cached - 1
    record.firings, record.waiting = [*earlier.firings], [*earlier.waiting]
    record.lost, record.written = copy.copy(earlier.lost), copy.copy(earlier.written)
    record._log = copy.copy(earlier._log)
    if earlier.model_use is not None:  # tokens are counted by the run
        record.model_use = ModelUse()
        record.model_use.remarks = earlier.model_use.remarks
    return record


def replace_outputs(record: NodeRecord, firing: FiringRecord, outputs: Sequence[tuple[str, Any, Tags]]) -> None:
    """Put the outputs where those of the firing with the same number were, or would have been."""
    kept = {}
    for pin in dict.fromkeys([*record.kept, *(pin for pin, _, _ in outputs)]):
        before = record.kept.get(pin)
        numbered = [each for each in before.numbered() if each[0] != firing.number] if before else []
        numbered += [(firing.number, (value, tags)) for name, value, tags in outputs if name == pin]
        if numbered:
            kept[pin] = _kept_of(sorted(numbered, key=lambda each: each[0]), before, firing)
    record.kept = kept  # a new dict, as views may be reading the old one


def _kept_of(numbered: list[tuple[int, tuple[Any, Tags]]], before: Kept | None, firing: FiringRecord) -> Kept:
    known = {each.number: each for _, each in (before.makers if before else ())} | {firing.number: firing}
    kept = Kept(numbered[0][1])
    kept.count, kept.entries = len(numbered), deque(entry for _, entry in numbered)
    kept.numbers = deque(number for number, _ in numbered)
    kept.makers = deque((item, known[number]) for item, number in enumerate(kept.numbers, 1) if number in known)
    kept.seal = before.seal.carried_on() if before and before.seal else None
    return kept
