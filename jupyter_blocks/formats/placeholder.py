"""What stands in for a block that is not known, and its replacement once the block is defined."""

from __future__ import annotations

import copy
import re
import traceback
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from ..core.block.base import ID_NAMESPACE, Block, BlockInfo, is_loose
from ..core.block.built_in import BuiltInBlock
from ..core.block.callables import name_of
from ..core.credential_reference import CredentialsMetaInput
from ..core.errors import BlocksError
from ..core.language import tr
from ..core.registry.registry import registry
from ..core.schemas.fields import UNSET, SchemaField, build_model
from ..core.schemas.schema import ERROR_PIN, BlockSchemaInput, BlockSchemaOutput
from ..core.secrets.redaction import redact, remember
from ..graph.data import NodeData
from ..graph.graph import Change, Graph
from ..store.trust import is_trusted
from .code.comparing import code_differences, fits
from .code.packages import missing_of
from .code.recipes import Recipe, line_in
from .encoding.document import BlockEntry
from .encoding.masking import secret_texts
from .encoding.notices import orphans_of, pin_differences, warn
from .encoding.values import Decoder, Encoder, Unread, Unstorable


class Fault(NamedTuple):
    reason: str
    line: int | None = None

    def __str__(self) -> str:
        return tr("Line {number}: {reason}", number=self.line, reason=self.reason) if self.line else self.reason


class MissingBlock(BuiltInBlock):
    """A placeholder. It has the missing block's pins, which take anything, and it keeps its flow from running."""

    def __init__(
        self,
        name: str,
        id: str | None = None,
        inputs: Iterable[str] = (),
        outputs: Iterable[str] = (),
        entry: BlockEntry | None = None,
        recipe: Recipe | None = None,
    ) -> None:
        self.recipe = recipe
        self.fault: Fault | None = None
        """Why the recipe, although trusted, gave no block."""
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
    def awaits_trust(self) -> bool:
        return self.recipe is not None and self.fault is None

    def made_if_trusted(self) -> Block:
        """The real block, or else a placeholder that says why not."""
        if self.recipe is None or not is_trusted(self.recipe.digest):
            return self
        try:
            return self.recipe.build()
        except (Exception, SystemExit) as error:
            reason = f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}"
            line = line_in("".join(traceback.format_exception(error)), self.recipe.script)
            return self.with_fault(Fault(redact(str(error) if isinstance(error, BlocksError) else reason), line))

    def with_fault(self, fault: Fault) -> MissingBlock:
        failed = copy.copy(self)
        failed.fault = fault
        failed.description = failed.why_disabled
        return failed

    @property
    def why_disabled(self) -> str:
        to_install = missing_of(self.entry.packages)
        if self.fault:
            return tr("The block {name} cannot be made. {reason}", name=self.name, reason=to_install or self.fault)
        if self.recipe:
            text = tr(
                "The block {name} takes code from the file, which has not been trusted. Read it in the editor, "
                "or pass trust=True, or --trust on the command line.",
                name=self.name,
            )
            return f"{text} {to_install}".rstrip()
        if to_install:
            return tr("The block {name} cannot be made. {reason}", name=self.name, reason=to_install)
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
    if block.name != name or block.has_own_id or isinstance(block.defined_by, partial):
        return False
    # One function gets two ids: from its module when it is imported, and from its name in a cell or a lone file.
    try:
        is_derived = uuid.UUID(entry.id).version == 5
    except ValueError:
        return False
    return is_derived and (is_loose(block.defined_by) or entry.id == str(uuid.uuid5(ID_NAMESPACE, name)))


def _revived(missing: MissingBlock, defined: Block | type[Block]) -> Block | None:
    recipe, origin = missing.recipe, defined if isinstance(defined, type) else defined.defined_by
    if missing.entry.made_in_code:
        waits_for_class = recipe and not recipe.script and recipe.defines == name_of(origin)
        return missing.made_if_trusted() if waits_for_class else None
    if isinstance(defined, Block) and (missing.id == defined.id or stands_for(missing.entry, missing.name, defined)):
        return defined if recipe is None or fits(recipe, defined) else None
    return None


class Reviver:
    """Replaces a graph's placeholders as their blocks are defined."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        graph.on_change.add(self._graph_changed)
        registry.on_define.add(self._block_defined)

    def _block_defined(self, block: Block | type[Block], replaces: bool) -> None:
        with self._graph.edit(by_user=False, starts_runs=False):
            for node in list(self._graph.nodes.values()):
                real = isinstance(node.block, MissingBlock) and _revived(node.block, block)
                if real:
                    self._graph.swap(node, with_values_read(replace(node, block=real), self._graph))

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
                        self._graph.swap(node, with_values_read(node, self._graph))
                if not isinstance(node.block, MissingBlock):
                    notes += pin_differences(before.block.entry, node.block)
                    notes += code_differences(before.block.recipe, node.block)
                notes += orphans_of(node, self._graph)
        warn(notes)


def _holds_unread(value: Any) -> bool:
    if isinstance(value, Mapping):
        value = list(value.items())
    return (
        any(map(_holds_unread, value)) if isinstance(value, list | tuple | set | frozenset) else type(value) is Unread
    )


def with_values_read(node: NodeData, graph: Graph) -> NodeData:
    def read(name: str, value: Any) -> Any:
        if not _holds_unread(value):
            return value
        try:
            return Decoder(node.block.input_pins.get(name), graph.identity).decode(Encoder(None).encode(value))
        except Unstorable:  # code put something of its own beside it
            return value

    values, passed = ({name: read(name, value) for name, value in each.items()} for each in (node.values, node.passed))
    return replace(node, values=values, passed=passed)
