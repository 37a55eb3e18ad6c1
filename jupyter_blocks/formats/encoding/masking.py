"""Masking a flow's secrets in all its text, such as a note that one was pasted into."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable, Iterator
from contextvars import ContextVar

from ...core.block.kinds import BlockType
from ...core.schemas.secret_values import secrets_in
from ...core.secrets.redaction import redact
from ...graph.data import NodeData
from ...graph.graph import Graph

SECRET_NAME = re.compile(r"(^|_)(api_?key|access_key|private_key|token|secret|secret_key|password|creds)$", re.I)
"""Decides where no schema says what is secret."""

# Not remembered for good: a flow is saved while a secret is half typed, and "pass" must not garble "passenger".
_secrets: ContextVar[frozenset[str]] = ContextVar("secrets of the flow being written", default=frozenset())


def is_all_secret(node: NodeData, name: str) -> bool:
    block = node.block
    has_switch = block.block_type in (BlockType.INPUT, BlockType.OUTPUT) or block.disabled
    if name == "value" and has_switch and node.values.get("secret"):
        return True
    spec = block.input_pins.get(name)
    return spec is not None and (spec.secret or spec.has_secret_items)


def secret_texts(node: NodeData) -> set[str]:
    pins = node.block.input_pins
    texts: set[str] = set()
    for name, value in node.values.items():
        whole = is_all_secret(node, name)
        if whole or (name in pins and pins[name].holds_secret):
            texts.update(secrets_in(value, pins.get(name), whole=whole))
    return texts


def masking(graphs: Iterable[Graph]) -> contextlib.AbstractContextManager[None]:
    return masking_nodes(node for graph in graphs for node in list(graph.nodes.values()))


@contextlib.contextmanager
def masking_nodes(nodes: Iterable[NodeData]) -> Iterator[None]:
    token = _secrets.set(frozenset(text for node in nodes for text in secret_texts(node)))
    try:
        yield
    finally:
        _secrets.reset(token)


def masked(text: str) -> str:
    """`redact`, which inside `masking` also knows the secrets of those graphs."""
    return redact(text, _secrets.get())
