"""What installed packages' blocks look like, so that they can be shown without importing the packages."""

from __future__ import annotations

import dataclasses
import functools
import json
import sqlite3
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from importlib.metadata import EntryPoint
from typing import Any

from pydantic import TypeAdapter

from ..core.block.base import Block, is_loose
from ..core.block.kinds import BlockCategory
from ..core.registry.registry import BUILT_IN, packages, registry
from ..core.schemas.fields import FieldSpec
from ..core.schemas.schema import BlockSchema
from ..core.secrets.redaction import redact
from ..core.types.annotations import type_name
from . import database


@dataclass(frozen=True)
class CataloguePin:
    type: str
    """As people read it, such as `list[str]`."""
    description: str
    required: bool
    advanced: bool
    secret: bool


@dataclass(frozen=True)
class CatalogueEntry:
    """A block as the catalogue has it. `registry.get(entry.id)` gives the block itself, and imports its package."""

    id: str
    name: str
    title: str
    description: str
    categories: tuple[BlockCategory, ...]
    inputs: Mapping[str, CataloguePin]
    outputs: Mapping[str, CataloguePin]

    @property
    def secret_inputs(self) -> list[str]:
        return [name for name, pin in self.inputs.items() if pin.secret]

    @classmethod
    def of(cls, block: Block, language: str | None = None) -> CatalogueEntry:
        categories = tuple(each for each in BlockCategory if each in block.categories)
        inputs, outputs = _pins(block.input_pins), _pins(block.output_pins)
        return cls(block.id, block.name, *block.info(language), categories, inputs, outputs)


def _pins(specs: Mapping[str, FieldSpec]) -> dict[str, CataloguePin]:
    return {
        name: CataloguePin(
            type_name(s.annotation), s.description, s.required, s.advanced, s.secret or s.has_secret_items
        )
        for name, s in specs.items()
    }


def _details(block: Block) -> str:
    entry = CatalogueEntry.of(block, "en")
    return json.dumps({**dataclasses.asdict(entry), "categories": [each.name for each in entry.categories]})


def _entry(details: str) -> CatalogueEntry:
    fields = json.loads(details)
    categories = [each for each in BlockCategory if each.name in fields["categories"]]
    return _adapter().validate_python(fields | {"categories": categories})


@functools.cache
def _adapter() -> TypeAdapter[CatalogueEntry]:
    return TypeAdapter(CatalogueEntry)


def _schema_text(schema: type[BlockSchema]) -> str:
    try:
        return redact(json.dumps(schema.jsonschema(), default=lambda value: type(value).__name__))
    except Exception:  # an author's own schema hook; the pins are recorded all the same
        return "{}"


def _key(point: EntryPoint) -> str:
    return f"{point.name} = {point.value}"


def _release(point: EntryPoint) -> str:
    return f"{point.dist.name} {point.dist.version}" if point.dist else ""


def initialize_blocks() -> list[str]:
    """Record every installed block's id, name and schemas in the store, and give the ids of those that changed.

    A package that cannot be imported is reported by a warning. Blocks from cells and lone files are left out.
    """
    loaded = {point: registry.blocks_of(point) for point in packages()}
    in_packages = {block.id for blocks in loaded.values() for block in blocks or ()}
    imported = [block for block in registry if block.id not in in_packages and not is_loose(block.defined_by)]
    return _record(loaded, imported)


def _record(loaded: Mapping[EntryPoint, list[Block] | None], others: Iterable[Block] = ()) -> list[str]:
    owned = [(_key(point), block) for point, blocks in loaded.items() for block in blocks or () if not block.disabled]
    rows: list[tuple[Any, ...]] = [
        (
            block.id,
            block.name,
            key,
            _details(block),
            _schema_text(block.input_schema),
            _schema_text(block.output_schema),
        )
        for key, block in (*owned, *(("", block) for block in others))
    ]

    def upsert(connection: sqlite3.Connection) -> list[str]:
        before = {row[0]: row for row in connection.execute("SELECT * FROM blocks")}
        changed = [row for row in rows if before.get(row[0]) != row]
        connection.executemany("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?, ?, ?)", changed)
        releases = {_key(point): _release(point) for point, blocks in loaded.items() if blocks is not None}
        # A block that its package dropped is no longer offered, but still gives placeholders their pins.
        ids = {row[0] for row in rows}
        dropped = [(id,) for id, row in before.items() if row[2] in releases and id not in ids]
        connection.executemany("UPDATE blocks SET entry_point = '' WHERE id = ?", dropped)
        known = set(connection.execute("SELECT * FROM packages"))
        connection.executemany("INSERT OR REPLACE INTO packages VALUES (?, ?)", releases.items() - known)
        broken = [(_key(point),) for point, blocks in loaded.items() if blocks is None]
        connection.executemany("DELETE FROM packages WHERE entry_point = ?", broken)
        return [row[0] for row in changed]

    return database.write(upsert) or []


def package_entries() -> list[CatalogueEntry]:
    """The blocks of installed packages that are not in `registry.at_hand()`.

    Only a package that the catalogue does not know in its installed version is imported, and is then recorded.
    """
    points = [point for point in packages() if point.name != BUILT_IN]
    if not points:
        return []

    def select(connection: sqlite3.Connection) -> tuple[set[Any], list[tuple[str, str]]]:
        rows = connection.execute("SELECT entry_point, details FROM blocks ORDER BY name").fetchall()
        return set(connection.execute("SELECT * FROM packages")), rows

    known, rows = database.read(select) or (set(), [])
    entries, damaged = [], set()
    for key, details in rows:
        try:
            entries.append((key, _entry(details)))
        except database.DAMAGE:  # nothing is lost: its package is recorded again
            damaged.add(key)
    current = {_key(point) for point in points if (_key(point), _release(point)) in known} - damaged
    unknown = {point: registry.blocks_of(point) for point in points if _key(point) not in current}
    if unknown:
        _record(unknown)
    at_hand = registry.at_hand()
    return [entry for key, entry in entries if key in current and entry.id not in at_hand]


def entries_by_id(ids: Collection[str]) -> dict[str, CatalogueEntry]:
    """What was once recorded of these blocks, whether or not they are still installed."""

    def select(connection: sqlite3.Connection) -> list[tuple[str]]:
        wanted = set(ids)
        return [(details,) for id, details in connection.execute("SELECT id, details FROM blocks") if id in wanted]

    rows = database.read(select) if ids else None
    return {entry.id: entry for entry in database.intact(rows or (), _entry)}
