"""Blocks that give a flow its shape."""

from __future__ import annotations

from typing import Any

from .._authoring import Block, BlockCategory, BlockOutput, BlockSchemaOutput, SchemaField


class EmptyBlock(Block):
    """Holds the place of a step that is not decided yet. It does nothing."""

    class Output(BlockSchemaOutput):
        data: dict[str, Any] = SchemaField(description="Always empty")

    def __init__(self) -> None:
        super().__init__(
            id="5e0d7c1a-8b43-4f6e-9a27-c4d1b6f30e58",
            categories={BlockCategory.BASIC},
            streams=False,
            test_input={},
            test_output=[("data", {})],
        )

    async def run(self, input_data: Any, **kwargs: Any) -> BlockOutput:
        yield "data", {}
