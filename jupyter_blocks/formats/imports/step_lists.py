"""Step lists, as openEuler Intelligence writes them: a step's `type` names a block, and edges only order."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pydantic import AliasChoices, Field

from ...core.language import tr
from ..encoding.document import BlockEntry, fault_at
from ..lookup import find_block
from .common import LenientModel, Position, imported_values, refuse_duplicate_ids

_MARKERS = ("start", "end")  # they do nothing but give the edges somewhere to begin and end


class _Step(LenientModel):
    id: str
    type: str = Field(min_length=1)
    name: str | None = None
    description: str | None = None
    values: dict[str, Any] | None = Field(default=None, validation_alias=AliasChoices("params", "parameters"))
    position: Position | None = None


class _Edge(LenientModel):
    source: str = Field(alias="from")
    target: str = Field(alias="to")


class _StepList(LenientModel):
    name: str | None = None
    description: str | None = None
    nodes: list[_Step]
    edges: list[_Edge] | None = None


def from_step_list(data: Mapping[str, Any], notes: list[str]) -> dict[str, Any]:
    steps = _StepList.model_validate(data)
    ids = refuse_duplicate_ids([step.id for step in steps.nodes], ())
    for number, edge in enumerate(steps.edges or ()):
        for key, node_id in (("from", edge.source), ("to", edge.target)):
            if node_id not in ids:
                raise fault_at(("edges", number, key), tr("There is no node {id}.", id=repr(node_id[:80])))
    nodes = {}
    for step in steps.nodes:
        name = "EmptyBlock" if step.type.casefold() in _MARKERS else step.type
        values = step.values and imported_values(step.values, find_block(BlockEntry(), name), step.id, notes)
        nodes[step.id] = {
            "block": name,
            "title": step.name,
            "description": step.description or "",
            "values": values or {},
        }
    return {
        "name": steps.name or "Flow",
        "description": steps.description or "",
        "nodes": nodes,
        "links": [{"from": [edge.source], "to": [edge.target]} for edge in steps.edges or ()],
        "positions": {step.id: (step.position.x, step.position.y) for step in steps.nodes if step.position},
    }
