"""Which of a flow's values are private, and which a language model may be told."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...core.block.kinds import BlockType
from ...graph.data import input_default
from .plan import Plan, Route, Step


def open_inputs(plan: Plan, given: Mapping[str, Any]) -> dict[str, Any]:
    """The run's inputs that are no secret, which a filled node's result depends on."""
    private = private_nodes(plan)
    closed = {step.input_name for step in plan.input_steps if step.id in private}
    steps = [step for step in plan.input_steps if step.input_name not in closed]
    values = {step.input_name or "": given.get(step.input_name or "", input_default(step.data)) for step in steps}
    return {name: value for name, value in values.items() if value is not None}


def known_fields(step: Step, values: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a node's `values` that a model may be told."""
    closed = {route.slot.spec.name for route in step.inbound if route.slot and is_marked_secret(route.source)}
    return {
        f"Field {name}": values[name]
        for name, spec in step.block.input_pins.items()
        if name in values and name not in closed and not _is_private_pin(step, name) and not spec.hidden
    }


def _is_private_pin(step: Step, name: str) -> bool:
    return name in step.block.credential_pins or name in step.block.secret_inputs(step.stored)


def feeds_secret(route: Route) -> bool:
    return route.slot is not None and _is_private_pin(route.target, route.slot.spec.name)


def is_marked_secret(step: Step) -> bool:
    if step.block.block_type in (BlockType.INPUT, BlockType.OUTPUT):
        return bool(step.stored.get("secret"))
    return any(cls.__name__ == "Password" for cls in type(getattr(step.block, "widget", None)).__mro__)


def private_nodes(plan: Plan) -> set[str]:
    """Those that are marked secret, and those whose output is used as a secret."""
    return {step.id for step in plan.steps.values() if is_marked_secret(step) or any(map(feeds_secret, step.outbound))}
