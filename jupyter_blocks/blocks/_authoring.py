"""What every module of built-in blocks imports."""

from ..core.block import Block
from ..core.errors import BlockExecutionError
from ..core.fields import SchemaField
from ..core.kinds import BlockCategory, BlockType
from ..core.language import tr
from ..core.schema import BlockOutput, BlockSchemaInput, BlockSchemaOutput

__all__ = [
    "Block",
    "BlockCategory",
    "BlockExecutionError",
    "BlockOutput",
    "BlockSchemaInput",
    "BlockSchemaOutput",
    "BlockType",
    "SchemaField",
    "tr",
]
