"""Masking a flow's secrets in all its text, such as a note that one was pasted into."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Collection, Iterable, Iterator
from contextvars import ContextVar

from ...core.block.base import Block
from ...core.block.kinds import BlockType
from ...core.schemas.secret_values import secrets_in
from ...core.secrets.redaction import known_spellings, redact
from ...graph.data import NodeData
from ...graph.graph import Graph

SECRET_NAME = re.compile(r"(^|_)(api_?key|access_key|private_key|token|secret|secret_key|password|creds)$", re.I)
"""Decides where no schema says what is secret."""

# Not remembered for good: a flow is saved while a secret is half typed, and "pass" must not garble "passenger".
_secrets: ContextVar[frozenset[str]] = ContextVar("secrets of the flow being written", default=frozenset())


def _has_secret_switch(block: Block) -> bool:
    return block.block_type in (BlockType.INPUT, BlockType.OUTPUT) or block.disabled


def _takes_secrets(block: Block) -> bool:
    return _has_secret_switch(block) or any(spec.holds_secret for spec in block.input_pins.values())


def is_all_secret(node: NodeData, name: str) -> bool:
    block = node.block
    if name == "value" and _has_secret_switch(block) and node.values.get("secret"):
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
    return masking_nodes([node for graph in graphs for node in graph.some_nodes()])


@contextlib.contextmanager
def masking_nodes(nodes: Collection[NodeData]) -> Iterator[None]:
    blocks = set(filter(_takes_secrets, {node.block for node in nodes}))
    token = _secrets.set(frozenset(text for node in nodes if node.block in blocks for text in secret_texts(node)))
    try:
        yield
    finally:
        _secrets.reset(token)


def masked_spellings() -> set[str]:
    """What `masked` looks for."""
    return known_spellings(_secrets.get())


def masked(text: str) -> str:
    """`redact`, which inside `masking` also knows the secrets of those graphs."""
    return redact(text, _secrets.get())
