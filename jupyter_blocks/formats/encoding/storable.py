"""The part of a node's values that may leave the kernel: no secret, no widget, nothing that cannot be read back."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from ...core.schemas.fields import FieldSpec
from ...core.types.conversion import Misfit
from ...core.types.values import same
from ...graph.data import NodeData
from ...graph.graph import Graph
from ...graph.parts import place
from ...graph.paths import Rebase, map_paths
from ...graph.widget_nodes import VALUE, WidgetBlock, is_hidden
from .masking import is_all_secret
from .notices import WIDGET
from .values import SECRET, SIMPLIFIED, Decoder, Encoder, Unstorable


class Storable(NamedTuple):
    values: dict[str, Any]
    """Encoded, by pin."""
    left_out: dict[str, str]


def encode_all(node: NodeData, values: Mapping[str, Any]) -> Storable:
    stored = Storable({}, {})
    for name, value in sorted(values.items()):
        spec = node.block.input_pins.get(name)
        encoder = Encoder(spec)
        try:
            if is_all_secret(node, name) and value is not None and not (type(value) is str and not value):
                raise Unstorable(SECRET)
            stored.values[name] = encoder.encode(value)
        except Unstorable as error:
            stored.left_out[name] = str(error)
        else:
            if encoder.had_secret:
                stored.left_out[name] = SECRET
            elif encoder.simplified and not _arrives_the_same(spec, value, stored.values[name]):
                stored.left_out[name] = SIMPLIFIED + encoder.simplified
    return stored


def _arrives_the_same(spec: FieldSpec | None, value: Any, encoded: Any) -> bool:
    """Whether the pin's type evens out the difference: `dict[str, int]` makes a dict of a Counter in any case."""
    if spec is None:
        return False
    try:
        before, after = (spec.adapter.validate_python(each) for each in (value, Decoder(spec).decode(encoded)))
    except Exception:
        return False
    return same(before, after)


def storable(node: NodeData, graph: Graph, rebase: Rebase | None = None, skip: Collection[str] = ()) -> Storable:
    """A wired widget, unless its node is in `skip`, is stored as its value, so the flow runs the same without it."""
    values, widgets = dict(node.values), {}
    for link in graph.inbound(node.id):
        source = graph.nodes[link.source.node_id]
        pin = link.target.pin
        if isinstance(source.block, WidgetBlock) and source.id not in skip and pin:
            widgets[pin] = WIDGET
            if not source.block.is_password:
                with contextlib.suppress(Misfit):
                    values[pin] = place(values.get(pin), link.target.path, source.values.get(VALUE))
    for link in graph.outbound(node.id):
        if link.source.pin and link.target.node_id not in skip and is_hidden(graph.nodes[link.target.node_id]):
            widgets[link.source.pin] = WIDGET
    stored = encode_all(node, map_paths(node.block, values, rebase) if rebase else values)
    return Storable(stored.values, widgets | stored.left_out)
