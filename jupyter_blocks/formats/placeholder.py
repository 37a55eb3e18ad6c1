"""What stands in for a block that is not known, and its replacement once the block is defined."""

from __future__ import annotations

import re
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ..core.block.base import ID_NAMESPACE, Block, BlockInfo, is_loose
from ..core.block.built_in import BuiltInBlock
from ..core.credential_reference import CredentialsMetaInput
from ..core.language import tr
from ..core.registry.registry import registry
from ..core.schemas.fields import UNSET, SchemaField, build_model
from ..core.schemas.schema import ERROR_PIN, BlockSchemaInput, BlockSchemaOutput
from ..core.secrets.redaction import remember
from ..graph.data import NodeData
from ..graph.graph import Change, Graph
from .encoding.document import BlockEntry
from .encoding.masking import secret_texts
from .encoding.notices import orphans_of, pin_differences, warn
from .encoding.values import Decoder, Encoder, Unread, Unstorable


class MissingBlock(BuiltInBlock):
    """A placeholder. It has the missing block's pins, which take anything, and it keeps its flow from running."""

    def __init__(
        self,
        name: str,
        id: str | None = None,
        inputs: Iterable[str] = (),
        outputs: Iterable[str] = (),
        entry: BlockEntry | None = None,
    ) -> None:
        self.entry = entry or BlockEntry(id=id)
        """What the file said of the block, to be saved again."""
        secret = self.entry.secret_inputs
        super().__init__(
            disabled=True,
            auto_run=False,
            input_schema=build_model("Input", BlockSchemaInput, {pin: _field(pin, pin in secret) for pin in inputs}),
            output_schema=build_model(
                "Output", BlockSchemaOutput, {pin: _field(pin, False) for pin in outputs if pin != ERROR_PIN}
            ),
        )
        self.name, self.id = name, id or name
        self.description = self.why_disabled

    @property
    def why_disabled(self) -> str:
        if self.entry.made_in_code:
            return tr("The block {name} is made by code. Run the cell that adds this node.", name=self.name)
        return tr(
            "The block {name} is missing. Run the cell that defines it, or install its package. "
            "On the command line, give its .py file with --blocks.",
            name=self.name,
        )

    def info(self, language: str | None = None) -> BlockInfo:
        return BlockInfo(self.name, self.why_disabled)


def _field(pin: str, is_secret: bool) -> tuple[Any, Any]:
    is_credentials = pin == "credentials" or pin.endswith("_credentials")
    annotation = CredentialsMetaInput | Any if is_credentials else Any
    return annotation, SchemaField(default_factory=lambda: UNSET, advanced=False, secret=is_secret)


def _simplified(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold().removesuffix("block")


def stands_for(entry: BlockEntry, name: str, block: Block) -> bool:
    """Whether `block` is the one that a file names, although their ids differ or the file gives none."""
    if entry.id is None:
        names = block.name, block.id, block.english_title, block.info("zh").name
        return _simplified(name) in map(_simplified, names)
    if block.name != name or block.has_own_id:
        return False
    # One function gets two ids: from its module when it is imported, and from its name in a cell or a lone file.
    try:
        is_derived = uuid.UUID(entry.id).version == 5
    except ValueError:
        return False
    return is_derived and (is_loose(block.defined_by) or entry.id == str(uuid.uuid5(ID_NAMESPACE, name)))


class Reviver:
    """Replaces a graph's placeholders as their blocks are defined."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        graph.on_change.add(self._graph_changed)
        registry.on_define.add(self._block_defined)

    def _block_defined(self, block: Block | type[Block], replaces: bool) -> None:
        if not isinstance(block, Block):
            return
        with self._graph.edit(by_user=False, starts_runs=False):
            for node in list(self._graph.nodes.values()):
                missing = node.block
                if not isinstance(missing, MissingBlock) or missing.entry.made_in_code:
                    continue
                if missing.id == block.id or stands_for(missing.entry, missing.name, block):
                    self._graph.swap(node, _with_values_read(replace(node, block=block), self._graph))

    def _graph_changed(self, change: Change) -> None:
        notes: list[str] = []
        for before, after in change.steps:
            if not isinstance(before, NodeData) or not isinstance(after, NodeData) or before.block is after.block:
                continue
            if before.block.may_hold_secrets:  # they stay secret, also if the new block has no such pin
                remember(secret_texts(before) - secret_texts(after))
            node = self._graph.nodes.get(after.id)
            if node and isinstance(before.block, MissingBlock):
                if _holds_unread([node.values, node.passed]):  # the block came by `flow.add`
                    with self._graph.edit(by_user=False, starts_runs=False):
                        self._graph.swap(node, _with_values_read(node, self._graph))
                notes += [*pin_differences(before.block.entry, node.block), *orphans_of(node, self._graph)]
        warn(notes)


def _holds_unread(value: Any) -> bool:
    if isinstance(value, Mapping):
        value = list(value.items())
    return (
        any(map(_holds_unread, value)) if isinstance(value, list | tuple | set | frozenset) else type(value) is Unread
    )


def _with_values_read(node: NodeData, graph: Graph) -> NodeData:
    def read(name: str, value: Any) -> Any:
        if not _holds_unread(value):
            return value
        try:
            return Decoder(node.block.input_pins.get(name), graph.identity).decode(Encoder(None).encode(value))
        except Unstorable:  # code put something of its own beside it
            return value

    values, passed = ({name: read(name, value) for name, value in each.items()} for each in (node.values, node.passed))
    return replace(node, values=values, passed=passed)
