"""What a sweep tries and what it collects, checked before anything runs."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ...core.errors import BlockInputError, EditError, suggest
from ...core.language import tr
from ...core.schemas.fields import UNSET
from ...core.schemas.schema import ERROR_PIN
from ...core.types.annotations import is_instance
from ...core.types.conversion import Misfit
from ...core.types.values import snapshot
from ...graph.data import End, NodeData, input_name
from ...graph.edits.links import links_into, unlink
from ...graph.edits.nodes import check_nesting, store_values, wires_in
from ...graph.graph import Graph
from ...graph.parts import place
from ...graph.pins import Pin
from ...graph.widget_nodes import is_hidden
from ..planning.plan import Plan

MOST_COMBINATIONS = 10_000
ERROR_COLUMN = "error"


class Axis(NamedTuple):
    column: str
    end: End
    values: list[Any]


class Grid:
    def __init__(self, plan: Plan, tried: Mapping[Any, Iterable[Any]], collect: Mapping[str, Pin] | None) -> None:
        """`tried` is by input pin, or by the name of one of the flow's inputs."""
        if not isinstance(tried, Mapping) or not tried:
            raise BlockInputError("A sweep takes a dict of values to try, such as {node.inputs.size: [1, 10]}.")
        self.collected = _collected(plan, collect)
        ends = [_swept_end(plan, key) for key in tried]
        for one, other in itertools.permutations(ends, 2):
            if one[:2] == other[:2] and one.path[: len(other.path)] == other.path:
                raise BlockInputError(tr("{pin} is swept twice.", pin=one))
        names = [key if isinstance(key, str) else end.label for key, end in zip(tried, ends, strict=True)]
        uses = Counter([*names, *self.collected, ERROR_COLUMN])
        self.axes = [
            Axis(name if uses[name] == 1 else str(end), end, _listed(end, values))
            for name, end, values in zip(names, ends, tried.values(), strict=True)
        ]
        for name in self.collected.keys() & {ERROR_COLUMN, *(axis.column for axis in self.axes)}:
            raise BlockInputError(tr("The table has a column {name} already. Collect under another name.", name=name))
        self.size = math.prod(len(axis.values) for axis in self.axes)
        if self.size > MOST_COMBINATIONS:
            raise too_many(f"{self.size:,}")

    def combinations(self) -> Iterator[tuple[int, ...]]:
        """Each as the position of its value on each axis."""
        return itertools.product(*(range(len(axis.values)) for axis in self.axes))

    def values_at(self, positions: Sequence[int]) -> list[Any]:
        return [axis.values[position] for axis, position in zip(self.axes, positions, strict=True)]

    def apply(self, graph: Graph, positions: Sequence[int]) -> None:
        """Store a combination's values, in place of any wires, as one edit."""
        with graph.edit():
            for axis, value in zip(self.axes, self.values_at(positions), strict=True):
                node, pin = graph.node(axis.end.node_id), axis.end.pin or ""
                unlink(graph, links_into(graph, axis.end))
                store_values(graph, node.id, {pin: _placed(node, axis.end, value) if axis.end.path else value})


def too_many(count: str) -> BlockInputError:
    limit = f"{MOST_COMBINATIONS:,}"
    return BlockInputError(tr("A sweep takes {limit} combinations at most, not {count}.", limit=limit, count=count))


def is_secret(node: NodeData, pin: str) -> bool:
    return pin in node.block.secret_inputs(node.values)


def results_of(plan: Plan) -> dict[str, End]:
    """What is collected unless a person chooses: the output nodes, or else the outputs of the last nodes."""
    steps = [step for step in plan.steps.values() if not step.is_note and not is_hidden(step.data)]
    named = [(step.output_name, End(step.id, "output")) for step in steps if step.output_name is not None]
    if not named:
        last = [step for step in steps if all(is_hidden(route.target.data) for route in step.outbound)]
        named = [(pin, End(step.id, pin)) for step in last for pin in step.block.output_pins if pin != ERROR_PIN]
    uses = Counter([ERROR_COLUMN, *(name for name, _ in named)])
    return {name if uses[name] == 1 else str(end): end for name, end in named}


def _end_of(plan: Plan, pin: Any, *, is_output: bool) -> End:
    if not isinstance(pin, Pin) or pin.is_output != is_output:
        given = repr(pin) if isinstance(pin, Pin) else type(pin).__name__
        wanted = "collects output pins, such as node.outputs" if is_output else "varies input pins, such as node.inputs"
        raise EditError(f"A sweep {wanted}.name; not {given}.")
    if pin.flow_identity is not plan.flow_identity:
        raise EditError(f"{pin.end} belongs to another flow.")
    step = plan.steps.get(pin.end.node_id)
    if step is None or pin.end.pin not in (step.block.output_pins if is_output else step.block.input_pins):
        raise EditError(tr("{pin} is no longer in the flow.", pin=pin.end))
    return pin.end


def _collected(plan: Plan, collect: Mapping[str, Pin] | None) -> dict[str, End]:
    if collect is None:
        collected = results_of(plan)
    elif isinstance(collect, Mapping):
        collected = {name: _end_of(plan, pin, is_output=True) for name, pin in collect.items()}
    else:
        raise BlockInputError('collect is a dict of output pins by column, such as {"score": node.outputs.result}.')
    if not collected:
        raise BlockInputError(tr("There is no output to collect."))
    return collected


def _swept_end(plan: Plan, key: Any) -> End:
    if isinstance(key, str):
        inputs = {input_name(step.data) or "": step.id for step in plan.input_steps}
        if key not in inputs:
            raise BlockInputError(f"{tr('The flow has no input {name}.', name=repr(key))} {suggest(key, inputs)}")
        end = End(inputs[key], "value")
    else:
        end = _end_of(plan, key, is_output=False)
    for slot in plan.steps[end.node_id].slots:
        if slot.end.pin == end.pin and slot.end != end and end.path[: len(slot.end.path)] == slot.end.path:
            raise BlockInputError(f"{end} is a part of what arrives on a wire. Sweep all of {slot.end}.")
    if is_secret(plan.steps[end.node_id].data, end.pin or ""):
        raise BlockInputError(tr("{pin} holds a secret, which the table would show.", pin=end))
    return end


def _listed(end: End, values: Any) -> list[Any]:
    is_one_value = isinstance(values, str | bytes | Mapping | Pin) or is_instance(values, "pandas", "DataFrame")
    if is_one_value or not isinstance(values, Iterable):
        raise BlockInputError(f"{end}: give a list of the values to try, not {type(values).__name__}.")
    listed = list(itertools.islice(values, MOST_COMBINATIONS + 1))  # it may be endless
    if len(listed) > MOST_COMBINATIONS:
        count = tr("more")
        with contextlib.suppress(TypeError, OverflowError):
            count = f"{len(values):,}"  # type: ignore[arg-type]
        raise too_many(count)
    if not listed:
        raise BlockInputError(tr("{pin} has no values to try.", pin=end))
    check_nesting(end.node_id, {end.label: listed})
    if any(wires_in(listed)):
        raise BlockInputError(f"{end}: a sweep tries values, not pins or widgets.")
    return [each.item() if _is_numpy_number(each) else snapshot(each) for each in listed]


def _is_numpy_number(value: Any) -> bool:
    return is_instance(value, "numpy", "generic") and value.dtype.kind in "biufU"


def _placed(node: NodeData, end: End, part: Any) -> Any:
    whole = node.values.get(end.pin or "", node.block.input_pins[end.pin or ""].default())
    try:
        return place(None if whole is UNSET else whole, end.path, part)
    except Misfit:
        raise BlockInputError(tr("The value of {pin} has no such part.", pin=end)) from None
