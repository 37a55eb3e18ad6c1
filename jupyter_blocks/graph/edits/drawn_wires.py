"""Wires that are drawn on the canvas, where it takes some judgement which pin is meant."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain, count

from ...core.block.kinds import BlockType
from ...core.errors import EditError
from ...core.language import tr
from ...core.schemas.drafts import draft_complaints
from ...core.schemas.fields import BOUND_PINS, FieldSpec
from ...core.schemas.schema import ERROR_PIN
from ...core.secrets.redaction import shows_secret
from ...core.types.annotations import bare, choices_in, class_of, members
from ...core.types.values import is_plain
from ..data import End, NodeData, input_name
from ..graph import Graph
from ..wiring import check_link, describe
from .links import connect, links_into, put_link
from .nodes import store_values


def draw_wire(graph: Graph, source: End, target: End, static: bool | None = None) -> End:
    """Return the link's target, which is a new entry if the pin is a dictionary of such values."""
    _refuse_notes(graph, source.node_id, target.node_id)
    if (source.pin is None) != (target.pin is None):
        raise EditError(tr("An ordering wire joins two title bars. To pass a value, join two pins."))
    try:
        check_link(graph, source, target, in_plain_words=True)
    except EditError:
        entry = _new_entry(graph, source, target)
        if entry is None:
            raise
        target = entry
    connect(graph, source, target, static)
    return target


def rename_entry(graph: Graph, entry: End, key: str) -> None:
    """Move the wires into an entry of a dictionary to another key. They keep their turn, and so the entry its place."""
    renamed = entry._replace(path=(key,))
    if renamed == entry:
        return
    with graph.edit():
        if _is_taken(graph, renamed):
            pin = describe(graph, entry._replace(path=()))
            raise EditError(tr("{pin} has an entry {key} already.", pin=pin, key=repr(key)))
        for link in links_into(graph, entry):
            target = entry._replace(path=(key, *link.target.path[1:]))
            check_link(graph, link.source, target, in_plain_words=True)
            graph.swap(link, None)
            put_link(graph, link._replace(target=target))


def _refuse_notes(graph: Graph, *node_ids: str) -> None:
    if any(graph.node(node_id).block.block_type is BlockType.NOTE for node_id in node_ids):
        raise EditError(tr("A note takes no wires."))


def likely_links(graph: Graph, loose: End, node_id: str, *, is_source: bool) -> Iterator[tuple[End, End]]:
    """The links that could join `loose` to a pin of the node, the likeliest first."""
    block, other = graph.node(node_id).block, graph.node(loose.node_id).block
    own = (other.output_pins if is_source else other.input_pins).get(loose.pin or "")
    taken = {link.target.pin for link in graph.inbound(node_id)} if is_source else {ERROR_PIN}
    specs = sorted(
        (block.input_pins if is_source else block.output_pins).values(),
        key=lambda spec: (
            spec.name in taken,
            is_source and (spec.advanced or spec.hidden),
            own is None or bare(spec.annotation) != bare(own.annotation),
            spec.name not in (loose.pin, "value"),
        ),
    )
    for spec in specs:
        ends = (loose, End(node_id, spec.name)) if is_source else (End(node_id, spec.name), loose)
        with contextlib.suppress(EditError):
            check_link(graph, *ends)
            yield ends


def _links_to_entries(graph: Graph, source: End, node_id: str) -> Iterator[tuple[End, End]]:
    """Into a dictionary in sight, such as a template's values."""
    for spec in graph.node(node_id).block.input_pins.values():
        entry = None if spec.advanced or spec.hidden else _new_entry(graph, source, End(node_id, spec.name))
        if entry is not None:
            yield source, entry


def _new_entry(graph: Graph, source: End, pin: End) -> End | None:
    """Named after the source's pin, or else its node. None unless `pin` is a dictionary that could hold the value."""
    spec = graph.node(pin.node_id).block.input_pins.get(pin.pin or "")
    if spec is None or pin.path or class_of(spec.annotation) is not dict:
        return None
    keys = chain((source.pin or "", source.node_id), (f"{source.node_id}_{number}" for number in count(2)))
    entries = (pin._replace(path=(key,)) for key in keys)
    entry = next(each for each in entries if not _is_taken(graph, each))
    try:
        check_link(graph, source, entry)
    except EditError:
        return None
    return entry


def _is_taken(graph: Graph, entry: End) -> bool:
    stored = graph.node(entry.node_id).values.get(entry.pin or "")
    return bool(links_into(graph, entry)) or (isinstance(stored, dict) and entry.path[0] in stored)


def attach(graph: Graph, loose: End, node_id: str, *, is_source: bool) -> End:
    """Wire `loose` to the node, and return the link's target."""
    _refuse_notes(graph, node_id)
    entries = _links_to_entries(graph, loose, node_id) if is_source else ()
    ends: tuple[End, End] | None
    if loose.pin is None:
        ends = (loose, End(node_id)) if is_source else (End(node_id), loose)
    else:
        ends = next(chain(likely_links(graph, loose, node_id, is_source=is_source), entries), None)
    if ends is None:
        raise EditError(
            tr("No pin of {node} fits {pin}.", node=describe(graph, End(node_id)), pin=describe(graph, loose))
        )
    connect(graph, *ends)
    return ends[1]


def describe_input(graph: Graph, node_id: str, target: End) -> None:
    """Give an input node that was made for `target` that pin's name, choices, bounds and value."""
    block, spec = graph.node(node_id).block, graph.node(target.node_id).block.input_pins.get(target.pin or "")
    if block.block_type is not BlockType.INPUT or spec is None or target.path:
        return
    values: dict[str, object] = {}
    if spec.name not in map(input_name, graph.nodes.values()):
        values["name"] = spec.name
    choices = choices_in(members(spec.annotation))
    if choices and "options" in block.input_pins:
        values["options"] = [getattr(each, "value", each) for each in choices]
    for name, pin in BOUND_PINS.items():
        bound = spec.limit(name)
        # A float would round a larger one, and an infinite one bounds nothing.
        if pin in block.input_pins and isinstance(bound, int | float | Decimal) and -(2**53) <= bound <= 2**53:
            values[pin] = bound if isinstance(bound, int) else float(bound)
    value = _value_to_pass_on(graph.node(target.node_id), spec, block.input_pins.get("value"))
    if value is not None:
        values["value"] = value
    store_values(graph, node_id, values)


def _value_to_pass_on(node: NodeData, pin: FieldSpec, wanted: FieldSpec | None) -> object:
    """None if the input cannot hold it, or if it has a secret, which the input would show on a page."""
    value = node.values.get(pin.name, None if pin.required else pin.default())
    is_secret = pin.holds_secret or node.values.get("secret") or shows_secret(repr(value))
    if wanted is None or is_secret or not is_plain(value) or draft_complaints({pin.name: value}):
        return None
    try:
        checked = wanted.adapter.validate_python(value)
    except ValueError:
        return None
    return checked if isinstance(checked, int | float) else value  # a field that takes anything holds "3500"


def name_output(graph: Graph, node_id: str, source: End) -> None:
    """Give an output node that was made for `source` that pin's name, if it is free."""
    block = graph.node(node_id).block
    taken = [each.values.get("name") for each in graph.nodes.values() if each.block.block_type is BlockType.OUTPUT]
    if block.block_type is BlockType.OUTPUT and "name" in block.input_pins and source.pin not in (None, *taken):
        store_values(graph, node_id, {"name": source.pin})
