"""A Python node's block: a function that was written on the canvas."""

from __future__ import annotations

import re

from ..core.block.base import Block
from ..core.errors import EditError
from ..core.language import tr
from ..store import trust
from .code.recipes import Recipe, came_from
from .code.secret_scan import secret_in, without_secrets
from .code.sources import last_function_in
from .encoding.document import BlockEntry
from .placeholder import Fault, MissingBlock

LONGEST_CODE = 200_000  # characters
FIRST_CODE = "def transform(value):\n    return value\n"


def python_block(code: str, earlier: Block | None = None) -> Block:
    """Run the code, and make a block of its last function.

    Code that gives none makes a placeholder with the `earlier` block's pins, so it is saved but stops a run.
    """
    if len(code) > LONGEST_CODE:
        raise EditError(tr("The code is longer than the limit of {limit:,} characters.", limit=LONGEST_CODE))
    safe, secret = without_secrets(code), secret_in(code)
    function = last_function_in(safe)
    name = function or (re.sub(r"\W", "_", earlier.name) if earlier else "transform")
    recipe = Recipe(script=safe, defines=name, is_editable=True)
    trust.remember([recipe.digest])
    inputs, outputs = (earlier.input_pins, earlier.output_pins) if earlier else ((), ("result",))
    hidden = sorted(earlier.secret_inputs({})) if earlier else []
    entry = BlockEntry(id=recipe.node_block_id, made_in_code=True, secret_inputs=hidden)
    placeholder = MissingBlock(name, entry.id, inputs, outputs, entry, recipe)
    return placeholder.with_fault(Fault(secret.reason, secret.line)) if secret else placeholder.made_if_trusted()


def code_of(block: Block) -> str | None:
    """The code, if it is a Python node's. Code that waits for trust is not for editing, since an edit runs it."""
    recipe = (block.recipe if block.fault else None) if isinstance(block, MissingBlock) else came_from.get(block)
    return recipe.script if recipe and recipe.is_editable else None


def fault_of(block: Block) -> Fault | None:
    return block.fault if isinstance(block, MissingBlock) else None
