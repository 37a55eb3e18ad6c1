"""Saying so when a block of this kernel stands in for other code in a file."""

from __future__ import annotations

from collections.abc import Iterator

from ...core.block.base import Block
from ...core.language import tr
from .describing import Recipes
from .gathering import CannotTravel, gather
from .recipes import Recipe, came_from


def fits(recipe: Recipe, block: Block) -> bool:
    """Whether a known block with the recipe's id may stand for it. A cell's own version wins over stored code."""
    return bool(recipe.script) or Recipes([block], with_code=None).of.get(block) in (recipe, None)


def code_differences(recipe: Recipe | None, block: Block) -> Iterator[str]:
    if recipe is None or not recipe.script or block in came_from:
        return
    try:
        is_same = all(f"\n{text}\n" in f"\n{recipe.script}\n" for text in gather(block.defined_by)[0].texts)
    except CannotTravel:
        is_same = False
    if not is_same:
        yield tr("{block} is defined here too, and runs in place of the different code in the file.", block=block.name)
