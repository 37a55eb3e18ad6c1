"""Which fields can be given several values, and which outputs are worth collecting."""

from __future__ import annotations

import enum
import numbers
from collections.abc import Collection
from typing import Any

from ...core.block.kinds import BlockType
from ...core.language import tr
from ...core.schemas.fields import UNSET
from ...core.schemas.schema import ERROR_PIN
from ...core.types.annotations import NoneType, class_of, is_literal, members
from ...core.types.values import COMPARED_BY_VALUE
from ...engine.planning.plan import Plan, Step
from ...engine.planning.reach import with_all_below
from ...engine.sweep.grid import is_secret
from ...engine.sweep.typed import as_typed
from ...graph.data import End
from ...graph.titles import short_name
from ...graph.widget_nodes import is_hidden

MOST_CHOICES = 12


def can_vary(step: Step, pin: str) -> bool:
    """Whether the field has no wire, and takes something that can be typed in a list."""
    spec = step.block.input_pins.get(pin)
    if spec is None or spec.hidden or step.is_note or is_hidden(step.data) or is_secret(step.data, pin):
        return False
    if step.output_name is not None or (step.block.block_type is BlockType.INPUT and pin != "value"):
        return False
    classes = {class_of(option) for option in members(spec.annotation)} - {NoneType}
    is_typed = any(cls is object or issubclass(cls, COMPARED_BY_VALUE) for cls in classes)
    return is_typed and all(slot.end.pin != pin for slot in step.slots)


def varied_fields(plan: Plan) -> list[End]:
    return [End(step.id, pin) for step in plan.steps.values() for pin in step.block.input_pins if can_vary(step, pin)]


def field_name(plan: Plan, end: End, *, is_output: bool = False) -> str:
    step = plan.steps[end.node_id]
    if step.input_name is not None or step.output_name is not None:
        return short_name(step.data)
    spec = (step.block.output_pins if is_output else step.block.input_pins)[end.pin or ""]
    return f"{short_name(step.data)} › {step.block.in_language(spec.title)}"


def first_text(step: Step, pin: str) -> str:
    """All the choices of a field that has few; else its value."""
    spec = step.block.input_pins[pin]
    wanted = step.block.run_input_type(step.stored) if step.input_name is not None else spec.annotation
    choices = [choice for option in members(wanted) for choice in _choices(option)]
    value = step.stored.get(pin, spec.default())
    return as_typed(choices if 1 < len(choices) <= MOST_CHOICES else [] if value is UNSET or value is None else [value])


def _choices(option: Any) -> list[Any]:
    if is_literal(option):
        return list(option.__args__)
    kind = class_of(option)
    return [False, True] if kind is bool else list(kind) if issubclass(kind, enum.Enum) else []


def collections(plan: Plan, swept: Collection[End]) -> list[tuple[str, tuple[End, ...]]]:
    """What may be collected below the swept fields, each with its name; the likeliest first."""
    node_ids = {end.node_id for end in swept}
    below = with_all_below(plan, lambda step: step.id in node_ids)
    writing = with_all_below(plan, lambda step: "writes_files" in step.effects or step.block.may_need_review)
    steps = [step for step in plan.steps.values() if step.id in below and not is_hidden(step.data)]
    ends = [End(step.id, pin) for step in reversed(steps) for pin in step.block.output_pins if pin != ERROR_PIN]
    outputs = tuple(End(step.id, "output") for step in steps if step.output_name is not None)
    ends = [end for end in ends if end in outputs or plan.steps[end.node_id].output_name is None]

    def rank(end: End) -> tuple[bool, ...]:
        kind = class_of(plan.steps[end.node_id].block.output_pins[end.pin or ""].annotation)
        is_drawn = kind.__name__ in ("Figure", "Chart")
        return end.node_id in writing, end not in outputs, is_drawn, not issubclass(kind, numbers.Real)

    offered: list[tuple[str, tuple[End, ...]]]
    offered = [(field_name(plan, end, is_output=True), (end,)) for end in sorted(ends, key=rank)]
    if len(outputs) > 1:
        is_harmless = all(end.node_id not in writing for end in outputs)
        offered.insert(0 if is_harmless else len(offered), (tr("All output nodes"), outputs))
    return offered
