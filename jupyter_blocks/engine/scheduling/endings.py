"""How a node's record is closed: its status, and a sentence on anything that it left undone."""

from __future__ import annotations

from collections.abc import Callable
from time import perf_counter
from typing import Any

from ...core.language import tr
from ..planning.lineage import Match
from ..planning.plan import Slot
from ..results.records import Blame, NodeRecord
from .inbox import Inbox


def write_ending(record: NodeRecord, inbox: Inbox | None, failed_node: str | None) -> None:
    """`failed_node` had an unhandled failure, and is this node or above it."""
    step = record.step
    record.ended = perf_counter()
    record.progress = None
    if record.files is not None and not step.is_harmless:
        record.files.accept_changes()
    left = inbox.leftovers() if inbox and not inbox.blocked_by else None
    if left or not record.fired:
        _explain(record, inbox, left or {}, failed_node)
    record.is_finished, record.has_seen_all = failed_node is None, True
    if record.failed and (record.failed >= record.fired or not step.handles_errors):
        record.status = "failed"
    else:
        record.status = "completed" if record.fired else "skipped"


def _explain(record: NodeRecord, inbox: Inbox | None, left: dict[Slot, list[Any]], failed_node: str | None) -> None:
    """Why the node never fired, or `left` values waiting."""
    step = record.step
    if left:
        record.waiting = [*record.waiting, *(value for values in left.values() for value in values)]
    if record.fired:
        if failed_node and failed_node != step.id:
            pins = _labels([*left])
            _blame(
                record,
                failed_node,
                lambda name: tr("Values on {pins} found no partner because {node} failed.", pins=pins, node=name),
            )
        else:
            _explain_leftovers(record, left)
    elif failed_node:
        _blame(record, failed_node, lambda name: tr("Skipped because {node} failed.", node=name))
    elif not step.is_note:
        silent = [slot for slot in step.slots if not (inbox and inbox.received[slot])]
        if silent:
            record.note = tr("Skipped because no value arrived on {pins}.", pins=_labels(silent))
        elif left:
            _explain_leftovers(record, left)


def _blame(record: NodeRecord, node_id: str, note: Callable[[str], str]) -> None:
    record.blame, record.note = Blame(node_id, note), note(node_id)


def pass_on_leftovers(inner: NodeRecord, outer: NodeRecord) -> None:
    """Report what was left waiting in a sub-flow as the leftovers of the node that ran it."""
    waiting = outer.waiting = outer.waiting or []
    waiting.extend(inner.waiting)
    outer.note = f"{inner.step.id}: {inner.note}"
    outer.suggests_static = inner.suggests_static


def _labels(slots: list[Slot]) -> str:
    return ", ".join(slot.end.label for slot in slots)


def _explain_leftovers(record: NodeRecord, left: dict[Slot, list[Any]]) -> None:
    record.note = tr("Values on {pins} found no partner: {count}.", pins=_labels([*left]), count=len(record.waiting))
    for slot in record.step.slots:
        by_item = any(any(Match(slot.lineage, other.lineage).is_single) for other in left)
        if slot not in left and not slot.static and not by_item:
            link = slot.routes[0].link
            fix = tr("To use the last value of {source} for each of them, make its link static.", source=link.source)
            record.note += f" {fix}"
            record.suggests_static = True
            return
