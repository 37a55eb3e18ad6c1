"""`jupyter blocks list`, `show` and `test`"""

from __future__ import annotations

import textwrap
from collections.abc import Mapping
from pathlib import Path

from ..core.block.base import Block
from ..core.block.examples import check_block
from ..core.errors import BlocksError
from ..core.language import tr, translate
from ..core.registry.registry import registry
from ..core.schemas.fields import UNSET, FieldSpec
from ..core.secrets.redaction import redact
from ..core.types.values import brief
from ..store.catalogue import CatalogueEntry, CataloguePin, initialize_blocks, package_entries
from .printing import output_to_stderr, print_json, print_rows


def _categories(entry: CatalogueEntry) -> str:
    return ", ".join(translate(each.value) for each in entry.categories)


def list_blocks(words: list[str], *, refresh: bool, as_json: bool) -> int:
    with output_to_stderr():
        if refresh:
            initialize_blocks()
        entries = package_entries()
        entries += [CatalogueEntry.of(block) for block in registry.at_hand().values() if not block.disabled]

    def matches(entry: CatalogueEntry) -> bool:
        text = f"{entry.name} {entry.title} {entry.description} {_categories(entry)}".casefold()
        return all(word.casefold() in text for word in words)

    entries = sorted(filter(matches, entries), key=lambda entry: entry.name.casefold())
    if as_json:
        print_json(entries)
    else:
        print_rows((e.name, _categories(e), textwrap.shorten(e.description, 80, placeholder="...")) for e in entries)
    return 0


def _pin_rows(pins: Mapping[str, CataloguePin], specs: Mapping[str, FieldSpec] | None) -> list[tuple[str, ...]]:
    def default(name: str) -> str:
        if specs is None or pins[name].required:
            return tr("required") if specs else ""
        value = specs[name].default()
        return "" if value is UNSET or specs[name].holds_secret else f"= {brief(getattr(value, 'value', value))}"

    return [(name, pin.type, default(name), pin.description) for name, pin in pins.items()]


def show(name: str, *, as_json: bool) -> int:
    with output_to_stderr():
        block = registry.get(name)
    entry = CatalogueEntry.of(block)
    if as_json:
        schemas = {"input_schema": block.input_schema.jsonschema(), "output_schema": block.output_schema.jsonschema()}
        print_json({**vars(entry), **schemas})
        return 0
    print(f"{entry.name}: {entry.title}\n{entry.description}\n")
    print_rows([(tr("Id"), entry.id), (tr("Categories"), _categories(entry))])
    for heading, pins, specs in ((tr("Inputs"), entry.inputs, block.input_pins), (tr("Outputs"), entry.outputs, None)):
        if pins:
            print(f"\n{heading}")
            print_rows(_pin_rows(pins, specs), "  ")
    return 0


def test(names: list[str], found: list[Block]) -> int:
    with output_to_stderr():
        asked = [
            block
            for name in names
            for block in (
                registry.discover(name) if name not in registry and Path(name).exists() else [registry.get(name)]
            )
        ]
        blocks = asked if names else found or list(registry)
    passed = failed = 0
    for block in blocks:
        if block.test_input is None and block.name not in names and block.id not in names:
            print(tr("{block}: has no example", block=block.name))
            continue
        try:
            with output_to_stderr():
                check_block(block)
        except Exception as error:  # a predicate of the example may raise anything
            failed += 1
            reason = str(error) if isinstance(error, BlocksError) else repr(error)
            print(tr("{block}: FAILED. {reason}", block=block.name, reason=redact(reason)))
        else:
            passed += 1
            print(tr("{block}: passed", block=block.name))
    other = len(blocks) - passed - failed
    print(
        tr("{passed} passed, {failed} failed, {other} without an example.", passed=passed, failed=failed, other=other)
    )
    return 1 if failed else 0
