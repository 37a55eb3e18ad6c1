"""What a person is told when a flow and its file are not quite the same."""

from __future__ import annotations

import contextlib
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextvars import ContextVar
from pathlib import Path
from types import FrameType
from typing import NamedTuple

from ...core.block.base import Block
from ...core.errors import FlowFileWarning
from ...core.language import tr
from ...core.schemas.fields import FieldSpec
from ...core.schemas.schema import ERROR_PIN
from ...core.types.annotations import type_name
from ...graph.data import End, NodeData
from ...graph.graph import Graph
from .document import BlockEntry
from .values import SECRET, SIMPLIFIED

WIDGET = "widget"
CODE = "code"
MOST_NOTES = 50

_caught: ContextVar[list[str] | None] = ContextVar("caught_notes", default=None)


class Omission(NamedTuple):
    field: str
    """As `node.pin`, or `node/inner.pin` in a sub-flow."""
    what: str

    def __str__(self) -> str:
        if self.what == SECRET:
            return tr("{field}: a secret is never stored. Give it again, or use a credential.", field=self.field)
        if self.what == CODE:  # `field` names the block, and says why
            return tr("Code was left out of the file. {reason}", reason=self.field)
        if self.what == WIDGET:
            return tr("{field}: a wire to a widget is not stored. Running its cell makes it again.", field=self.field)
        if self.what.startswith(SIMPLIFIED):
            return tr(
                "{field}: the content is stored, but not the type {type}, so it comes back as a plainer value.",
                field=self.field,
                type=self.what.removeprefix(SIMPLIFIED),
            )
        return tr("{field}: a value of type {type} cannot be stored.", field=self.field, type=self.what)


def warn(notes: Iterable[object], category: type[Warning] = FlowFileWarning) -> None:
    """Give one warning for all of `notes`, at the line of the caller's own code."""
    lines = list(dict.fromkeys(map(str, notes)))
    if len(lines) > MOST_NOTES:
        lines[MOST_NOTES:] = [tr("and {count:,} more", count=len(lines) - MOST_NOTES)]
    if not lines:
        return
    caught = _caught.get()
    if caught is not None and category is FlowFileWarning:
        caught.append("\n".join(lines))
        return
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and str(frame.f_globals.get("__name__")).startswith(("jupyter_blocks.", "contextlib")):
        frame, level = frame.f_back, level + 1
    warnings.warn("\n".join(lines), category, stacklevel=level)


@contextlib.contextmanager
def caught_notes() -> Iterator[list[str]]:
    """Gathers what would be a `FlowFileWarning`. `warnings.catch_warnings` would act on every thread."""
    caught: list[str] = []
    token = _caught.set(caught)
    try:
        yield caught
    finally:
        _caught.reset(token)


def pin_types(pins: Mapping[str, FieldSpec]) -> dict[str, str]:
    return {name: type_name(pins[name].annotation) for name in sorted(pins) if name != ERROR_PIN}


def pin_differences(entry: BlockEntry, block: Block) -> Iterator[str]:
    """A note if the block's pins are not those that the file recorded."""
    changed: list[str] = []
    for recorded, pins in ((entry.inputs, block.input_pins), (entry.outputs, block.output_pins)):
        if recorded is not None:
            now = pin_types(pins)
            changed += [name for name in sorted({*recorded, *now}) if recorded.get(name) != now.get(name)]
    if changed:
        yield tr(
            "{block} has other pins than when the flow was saved: {pins}.", block=block.name, pins=", ".join(changed)
        )


def orphans_of(node: NodeData, graph: Graph, prefix: str = "") -> Iterator[str]:
    """Notes on the values and wires of pins that the node's block does not have."""
    block = node.block
    inputs = [*node.values, *(link.target.pin for link in graph.inbound(node.id))]
    outputs = [link.source.pin for link in graph.outbound(node.id)]
    for names, pins in ((inputs, block.input_pins), (outputs, block.output_pins)):
        unknown = sorted({name for name in names if name is not None and name not in pins})
        if unknown:
            field = ", ".join(f"{prefix}{node.id}.{name}" for name in unknown)
            yield tr("{field}: {block} has no such pin. What it had is kept.", field=field, block=block.name)


def wired_path_notes(ends: Iterable[End], folder: Path | None) -> list[str]:
    """For nodes that leave `folder`."""
    return [
        tr(
            "{field}: a relative path that arrives on its wire no longer starts from {folder}.",
            field=end,
            folder=folder or Path.cwd(),
        )
        for end in ends
    ]
