"""The `blocks` and the `code` of a flow file that is being written."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from functools import partial
from typing import Any

from ...ai.mcp.block import ToolBlock
from ...core.block.base import Block, is_loose
from ...core.block.origins import module_of
from ...store import trust
from ..code.describing import Recipes
from ..code.packages import packages_of
from ..code.recipes import Recipe, came_from
from ..code.sources import imports_in
from ..encoding.notices import pin_types
from ..placeholder import MissingBlock

_RECIPE_KEYS = {"import_path", "code", "defines", "editable", "options", "arguments", "keywords"}


def free_key(name: str, taken: Collection[str]) -> str:
    keys = (name if number == 1 else f"{name} {number}" for number in range(1, len(taken) + 2))
    return next(key for key in keys if key not in taken)


def present(**entries: Any) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if value}


class BlockTable:
    def __init__(self, blocks: Collection[Block], *, with_code: bool | None) -> None:
        self.entries: dict[str, dict[str, Any]] = {}
        self.code: dict[str, list[str]] = {}
        self._with_code = with_code
        self._keys: dict[Block, str] = {}
        self._script_keys: dict[str, str] = {}
        recipes = Recipes((each for each in blocks if not isinstance(each, MissingBlock)), with_code=with_code)
        self._recipes, self.refusals = recipes.of, list(recipes.refusals.values())
        counts = Counter(block.id for block in blocks if block.defined_by is not type(block))
        self._shared_ids = {id for id, count in counts.items() if count > 1}  # closures from one factory

    def can_make(self, block: Block) -> bool:
        return block in self._recipes or isinstance(block, MissingBlock | ToolBlock)

    def trust_own_code(self) -> None:
        """Whatever has made a block in this kernel is the user's own, or was trusted by them."""
        trust.remember([recipe.digest for recipe in self._recipes.values()])

    def key_of(self, block: Block) -> str:
        if block not in self._keys:
            entry = self._placeholder_entry(block) if isinstance(block, MissingBlock) else self._entry(block)
            key = block.name
            if self.entries.get(key, entry) != entry:
                key, entry = free_key(key, self.entries), {**entry, "name": block.name}
            self._keys[block], self.entries[key] = key, entry
        return self._keys[block]

    def _entry(self, block: Block) -> dict[str, Any]:
        if isinstance(block, ToolBlock):
            return {"mcp": block.definition.model_dump(exclude_defaults=True)}
        recipe = self._recipes.get(block)
        has_arguments = block.defined_by is type(block) and any(block.constructor_arguments)
        is_special = isinstance(block.defined_by, partial) or (recipe is not None and recipe.is_editable)
        is_unnamed = block.id in self._shared_ids or getattr(block.defined_by, "__name__", "") == "<lambda>"
        made = present(made_in_code=has_arguments or is_special or is_unnamed) | self._recipe_entry(recipe)
        if block.is_built_in:
            return {"id": block.id, **made}
        secret = sorted(name for name, spec in block.input_pins.items() if spec.secret or spec.has_secret_items)
        pins = {"inputs": pin_types(block.input_pins), "outputs": pin_types(block.output_pins)}
        packages = packages_of(self._modules_of(block, recipe))
        return {"id": block.id, **pins, **present(secret_inputs=secret), **made, **present(packages=packages)}

    def _modules_of(self, block: Block, recipe: Recipe | None) -> set[str]:
        if recipe is not None:
            return {recipe.import_path.partition(".")[0]} if recipe.import_path else imports_in(recipe.script)
        is_listed = self._with_code and block not in came_from and not is_loose(block.defined_by)
        return {module_of(block.defined_by).partition(".")[0]} if is_listed else set()

    def _placeholder_entry(self, block: MissingBlock) -> dict[str, Any]:
        entry, recipe = block.entry, block.recipe
        kept = entry.model_dump(exclude_defaults=True, exclude={"name", "packages", *_RECIPE_KEYS})
        if recipe and recipe.script and self._with_code is False and not recipe.is_editable:
            return kept
        return kept | self._recipe_entry(recipe) | present(packages=entry.packages)

    def _recipe_entry(self, recipe: Recipe | None) -> dict[str, Any]:
        if recipe is None:
            return {}
        if recipe.script and recipe.script not in self._script_keys:
            key = free_key(recipe.defines if recipe.is_editable else "cells", self.code)
            self._script_keys[recipe.script], self.code[key] = key, recipe.script.split("\n")
        return present(**{"import": recipe.import_path}) | present(
            code=self._script_keys.get(recipe.script),
            defines=recipe.defines,
            editable=recipe.is_editable,
            options=dict(recipe.options),
            arguments=list(recipe.arguments),
            keywords=dict(recipe.keywords),
        )
