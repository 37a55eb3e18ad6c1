"""Finding the block that a file names."""

from __future__ import annotations

from .. import blocks as built_in
from ..core.block.base import Block
from ..core.block.instances import as_block
from ..core.registry.registry import registry
from .encoding.document import BlockEntry
from .placeholder import stands_for


def find_block(entry: BlockEntry, name: str) -> Block | None:
    """The known block that `entry` names. Packages are loaded only if it is not at hand without them."""
    found = registry.defined().get(entry.id or "")
    if found:
        return found
    if entry.id and name in built_in.__all__:  # spares a small flow the import of pandas and matplotlib
        block = as_block(getattr(built_in, name))
        if block.id == entry.id:
            return block
    for blocks_by_id in (registry.at_hand, registry.everything):
        known = blocks_by_id()
        if entry.id in known:
            return known[entry.id]
        candidates = [block for block in known.values() if stands_for(entry, name, block)]
        if candidates:
            return ([block for block in candidates if block.name == name] or candidates)[-1]
    return None
