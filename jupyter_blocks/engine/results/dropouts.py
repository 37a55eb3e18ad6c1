"""The items that entered a node and did not come out, so that what lies below it is short of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ...core.language import tr
from .records import NodeRecord

MOST_POSITIONS_NAMED = 10


class Dropout(NamedTuple):
    node_id: str
    text: str
    is_in_record: bool = False
    """The record's failures or its note tell of it already."""


def dropouts_of(record: NodeRecord) -> Iterator[Dropout]:
    node_id = record.step.id
    if record.failures and record.failures[0].position is not None:
        yield Dropout(node_id, failed_text(record), is_in_record=True)
    # What is left when a loop ends, or at a branch that was not taken, was not meant to go on.
    if record.waiting and record.fired and not record.step.in_loop:
        yield Dropout(node_id, record.note, is_in_record=True)
    for text in record.shortfalls:
        yield Dropout(node_id, text)
    for (path, part), count in list((record.lost or {}).items()):
        if part:
            text = tr("Items left out because {part} was missing or None: {count}.", part=part, count=f"{count:,}")
        else:
            text = tr("Items that failed and went to the error pin: {count}.", count=f"{count:,}")
        yield Dropout(node_id, f"{path}: {text}" if path else text)


def warnings_of(records: Iterable[NodeRecord], name_of: Callable[[NodeRecord], str]) -> list[str]:
    return [f"{name_of(record)}: {each.text}" for record in records for each in dropouts_of(record)]


def failed_text(record: NodeRecord) -> str:
    counts = {"failed": f"{record.failed:,}", "fired": f"{record.fired:,}"}
    if record.step.handles_errors:
        text = tr("{failed} of {fired} failed, and went to the error pin.", **counts)
    else:
        text = tr("{failed} of {fired} failed.", **counts)
    named = [str(each.position) for each in record.failures[:MOST_POSITIONS_NAMED] if each.position is not None]
    positions = ", ".join(named) + (", …" if record.failed > len(named) else "")
    return f"{text} {tr('Which: {positions}', positions=positions)}" if named else text


def pass_on_losses(inner: NodeRecord, outer: NodeRecord) -> None:
    """Count what a node in a sub-flow lost towards the node that ran the sub-flow."""
    if inner.failed and inner.step.handles_errors:
        outer.add_loss(inner.step.id, "", inner.failed)
    for text in inner.shortfalls:
        outer.add_shortfall(f"{inner.step.id}: {text}")
    for (path, part), count in (inner.lost or {}).items():
        outer.add_loss(f"{inner.step.id}/{path}" if path else inner.step.id, part, count)
