"""The values that a run had, for its history: taking them down, telling two runs apart, and bringing them back."""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from ..core.block.kinds import BlockType
from ..core.schemas.fields import UNSET
from ..core.secrets.redaction import MASK, clip
from ..core.types.values import brief, same
from ..engine.planning.plan import Plan, Step
from ..graph.data import NodeData
from ..graph.edits.nodes import store_values
from ..graph.graph import Graph
from ..graph.widget_nodes import VALUE, WidgetBlock, is_hidden
from ..store.history import RecordedInputs
from .encoding.masking import masked, masking_nodes
from .encoding.storable import encode_all
from .encoding.values import SECRET, Decoder

MOST_NODES = 1_000
LONGEST_VALUE = 20_000  # characters of JSON
LONGEST_RUN = 100_000
LARGEST_READ = 20_000  # items, or hundreds of characters
LONGEST_SHOWN = 200
_LABELS = ("name", "secret")
"""Of an input or output node. Bringing these back would rename a pin, or lay a secret bare."""

Inputs = Mapping[str, RecordedInputs]


def steps_by_path(plan: Plan) -> dict[str, Step]:
    """With those in sub-flows, as `group/read`; the outer ones first."""
    found: dict[str, Step] = {}
    levels = [("", plan)]
    for prefix, level in levels:
        for step in level.steps.values():
            if len(found) < MOST_NODES and not step.is_note and not is_hidden(step.data):
                found[prefix + step.id] = step
                levels += [(f"{prefix}{step.id}/", step.inner)] if step.inner is not None else []
    return found


def inputs_of(plan: Plan, given: Mapping[str, Any]) -> dict[str, RecordedInputs]:
    """`given` are the run's values for the input nodes."""
    steps = steps_by_path(plan)
    nodes = {path: _as_run(step, given if plan.steps.get(path) is step else {}) for path, step in steps.items()}
    recorded, room = {}, LONGEST_RUN
    with masking_nodes([*nodes.values(), *(step.data for step in steps.values())]):
        for path, node in nodes.items():
            huge = {name: type(value).__name__ for name, value in node.values.items() if _is_huge(value)}
            values, left_out = encode_all(node, {name: each for name, each in node.values.items() if name not in huge})
            left_out |= huge
            left_out |= dict.fromkeys(_hidden_pins(steps[path], node), SECRET)
            for name in [name for name in values if name not in left_out]:
                text = json.dumps(values[name])
                if len(text) > min(LONGEST_VALUE, room):  # its digest still tells whether two runs differ
                    left_out[name] = f"{type(node.values[name]).__name__} #{_digest(text)}"
                else:
                    room -= len(text)
            whole = {name: value for name, value in values.items() if name not in left_out}
            recorded[path] = RecordedInputs(node.block.name, whole, left_out, _wires(steps[path]))
    return recorded


def _is_huge(value: Any) -> bool:
    """Too large even to be written out for its digest, which would hold up the end of each run."""
    pending, size = [value], 0
    while pending and size <= LARGEST_READ:
        each = pending.pop()
        if isinstance(each, str | bytes):
            size += len(each) // 100
        elif isinstance(each, list | tuple | set | frozenset | dict):
            size += len(each)
            pending += itertools.islice(each.values() if isinstance(each, dict) else each, LARGEST_READ)
    return size > LARGEST_READ


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _widgets(step: Step) -> Iterator[tuple[str, NodeData]]:
    """The pins that a widget gives their whole value, each with the widget's node."""
    for route in step.inbound:
        if is_hidden(route.source.data) and route.link.target.pin and not route.link.target.path:
            yield route.link.target.pin, route.source.data


def _as_run(step: Step, given: Mapping[str, Any]) -> NodeData:
    values = step.stored | {pin: source.values.get(VALUE) for pin, source in _widgets(step)}
    if step.input_name is not None and step.input_name in given:
        values["value"] = given[step.input_name]
    return replace(step.data, values=values)


def _hidden_pins(step: Step, node: NodeData) -> list[str]:
    """Those that may hold a secret though their types do not say so."""
    if any(route.slot and route.slot.spec.name in _secret_pins(route.target) for route in step.outbound):
        return [name for name in node.values if not _is_label(node, name)]
    blocks = ((pin, source.block) for pin, source in _widgets(step))
    return [pin for pin, block in blocks if isinstance(block, WidgetBlock) and block.is_password]


def _secret_pins(step: Step) -> list[str]:
    is_marked = step.output_name is not None and bool(step.stored.get("secret"))
    return [*step.block.secret_inputs(step.stored), *["value"] * is_marked]


def _is_label(node: NodeData, name: str) -> bool:
    return node.block.block_type in (BlockType.INPUT, BlockType.OUTPUT) and name in _LABELS


def _wires(step: Step) -> dict[str, str]:
    sources: dict[str, list[str]] = {}
    for route in step.inbound:
        source = "widget" if is_hidden(route.source.data) else str(route.link.source)
        sources.setdefault(masked(route.link.target.label), []).append(masked(source))
    return {pin: ", ".join(each) for pin, each in sources.items()}


# Comparing


class Difference(NamedTuple):
    path: str
    pin: str | None
    """None where the node itself was added, removed or replaced."""
    before: str | None
    after: str | None
    """A line about the value; None where there was none."""


def shown_inputs(node: RecordedInputs) -> dict[str, str]:
    """A line for each pin that had a value or a wire."""
    lines = {pin: f"← {source}" for pin, source in node.wires.items()}
    lines |= {pin: MASK if what == SECRET else f"<{what}>" for pin, what in node.left_out.items()}
    return lines | {pin: _shown(value) for pin, value in node.values.items()}


def _shown(encoded: Any) -> str:
    try:
        value = Decoder(None).decode(encoded)
    except ValueError:
        value = encoded
    value = getattr(value, "encoded", {}).get("value", value)  # of a class that is not at hand
    return clip(brief(value) if isinstance(value, bytes) else str(value) or '""', LONGEST_SHOWN)


def differences(before: Inputs, after: Inputs) -> list[Difference]:
    found = []
    for path in {**before, **after}:
        one, other = before.get(path), after.get(path)
        if one is None or other is None or one.block != other.block:
            found.append(Difference(path, None, one.block if one else None, other.block if other else None))
        elif not same(one, other):
            lines = shown_inputs(one), shown_inputs(other)
            changed = [pin for pin in {**lines[0], **lines[1]} if not same(_state(one, pin), _state(other, pin))]
            found += [Difference(path, pin, lines[0].get(pin), lines[1].get(pin)) for pin in changed]
    return found


def unknown(inputs: Inputs) -> list[tuple[str, str]]:
    """The nodes and pins whose values were left out, so that no difference in them would show."""
    return [(path, pin) for path, node in inputs.items() for pin, what in node.left_out.items() if "#" not in what]


def _state(node: RecordedInputs, pin: str) -> tuple[Any, ...]:
    return node.values.get(pin, UNSET), node.left_out.get(pin), node.wires.get(pin)


# Bringing back


def bring_back(plan: Plan, recorded: Inputs) -> None:
    """Store the recorded values in the nodes that are still there, as one edit of each flow or sub-flow.

    Wires, secrets and values that were not recorded stay as they are.
    """
    steps = steps_by_path(plan)
    edits: dict[Graph, dict[str, dict[str, Any]]] = {}
    for path, step in steps.items():
        graph = _graph_of(plan, steps, path)
        if graph is not None and path in recorded and recorded[path].block == step.block.name:
            edits.setdefault(graph, {})[step.id] = _values_for(step, recorded[path])
    for graph, nodes in edits.items():
        with graph.edit():
            for node_id, values in nodes.items():
                store_values(graph, node_id, values)


def _graph_of(plan: Plan, steps: Mapping[str, Step], path: str) -> Graph | None:
    step = steps[path]
    level = plan if plan.steps.get(path) is step else steps[path.removesuffix(f"/{step.id}")].inner
    return None if level is None else level.graph()


def _values_for(step: Step, recorded: RecordedInputs) -> dict[str, Any]:
    node = step.data
    now = encode_all(node, node.values)
    wired = {slot.end.pin for slot in step.slots if not slot.end.path}
    secret = {name for name, what in now.left_out.items() if what == SECRET}
    values = {}
    for name, spec in node.block.input_pins.items():
        is_kept = name in wired or name in secret or name in recorded.left_out or _is_label(node, name)
        if is_kept or (name in recorded.wires and name not in recorded.values):
            continue
        encoded = recorded.values.get(name, UNSET)
        if name in now.left_out or not same(encoded, now.values.get(name, UNSET)):
            with contextlib.suppress(ValueError):  # a damaged value; it still shows as a difference
                values[name] = UNSET if encoded is UNSET else Decoder(spec).decode(encoded)
    return values
