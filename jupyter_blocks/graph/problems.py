"""What keeps a node from running."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from ..core.errors import EditError
from ..core.language import tr
from ..core.schemas.complaints import Complaint
from ..core.schemas.drafts import draft_complaints
from ..core.schemas.model_pins import is_open_to_models
from ..core.schemas.schema import check_values
from .data import End, Link, NodeData
from .graph import Graph
from .paths import anchored
from .wiring import check_link


class Problem(NamedTuple):
    node_id: str
    field: str
    """Empty when the problem is with the node as a whole."""
    message: str

    def __str__(self) -> str:
        return f"{self.node_id}{'.' if self.field else ''}{self.field}: {self.message}"

    @classmethod
    def of(cls, node_id: str, complaint: Complaint) -> Problem:
        field = str(complaint.place[0]) if complaint.place else ""
        return cls(node_id, field, str(complaint._replace(place=complaint.place[1:])))


def _value_complaints(node: NodeData, wired: Collection[str], folder: Path | None) -> list[Complaint]:
    pins = node.block.input_pins
    known = {name: value for name, value in node.values.items() if name in pins}
    coming = {*wired, *pins_to_fill(node, wired)} if node.is_filling else wired
    return check_values(node.block.input_schema, anchored(node.block, known, folder), coming)


def node_complaints(node: NodeData, targets: Collection[End], folder: Path | None) -> list[Complaint]:
    """Given where its wires end. A pin that is wired only in parts is checked later, but may not hold a draft."""
    wired = {each.pin for each in targets if each.pin}
    places = [(each.pin, *each.path) for each in targets]
    drafts = draft_complaints({name: value for name, value in node.values.items() if name in wired})
    left = [each for each in drafts if not any(each.place[: len(place)] == place for place in places)]
    return _value_complaints(node, wired, folder) + left


def pins_to_fill(node: NodeData, wired: Collection[str]) -> tuple[str, ...]:
    """The inputs that a model supplies when the node fires."""
    pins = node.block.input_pins.items() if node.is_filling else ()
    missing = (spec for name, spec in pins if spec.required and name not in node.values and name not in wired)
    return tuple(spec.name for spec in missing if is_open_to_models(spec))


def link_problems(graph: Graph, node: NodeData, inbound: list[Link], loop: Collection[str]) -> list[Problem]:
    """Links into `node` that a redefinition broke, or that may not lie on the `loop` that the node is in."""
    found = []
    for link in inbound:
        pin = link.target.pin
        try:
            check_link(graph, link.source, link.target)
        except EditError as error:
            found.append(Problem(node.id, pin or "", str(error)))
            continue
        if link.source.node_id not in loop:
            continue
        if pin is None:
            message = tr("The ordering link from {node} lies on a loop, so it would wait for ever.", node=link.source)
            found.append(Problem(node.id, "", message))
        elif node.block.input_pins[pin].reducer and not link.target.path:
            found.append(Problem(node.id, pin, tr("A gathering pin cannot lie on a loop: it would wait for itself.")))
    return found
