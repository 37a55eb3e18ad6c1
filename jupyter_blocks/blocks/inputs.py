"""A flow's named inputs."""

from __future__ import annotations

from typing import Any

from ._authoring import Block, BlockCategory, BlockOutput, BlockSchemaInput, BlockSchemaOutput, BlockType, SchemaField


class AgentInputBlock(Block):
    """A named input of the flow. It takes the run's value, or else its own."""

    class Input(BlockSchemaInput):
        name: str = SchemaField(description="The name by which a run gives this input")
        value: Any = SchemaField(default=None, description="Used when the run gives no value", advanced=False)
        title: str | None = SchemaField(default=None, description="Its label in the flow's form")
        description: str | None = SchemaField(default=None, description="Its help text in the flow's form")
        advanced: bool = SchemaField(default=False, description="Fold it away in the flow's form")
        secret: bool = SchemaField(default=False, description="Mask the value, and never save it")

    class Output(BlockSchemaOutput):
        result: Any = SchemaField(description="The input's value")

    def __init__(self) -> None:
        super().__init__(
            id="c0a8e994-ebf1-4a9c-a4d8-89d09c86741b",
            categories={BlockCategory.INPUT},
            block_type=BlockType.INPUT,
            static_output=True,
            streams=False,
            test_input={"name": "city", "value": "Oslo"},
            test_output=[("result", "Oslo")],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        yield "result", input_data.value
