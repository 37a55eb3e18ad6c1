"""What a flow shows: its named outputs, printed lines and notes."""

from __future__ import annotations

from typing import Any

from ...core.secrets.redaction import redact
from .._authoring import (
    Block,
    BlockCategory,
    BlockOutput,
    BlockSchemaInput,
    BlockSchemaOutput,
    BlockType,
    SchemaField,
    in_thread,
)
from ..text._sandbox import render


class AgentOutputBlock(Block):
    """A named output of the flow."""

    titled = "Flow output"

    class Input(BlockSchemaInput):
        value: Any = SchemaField(default=None, description="The value to give out", advanced=False)
        name: str = SchemaField(description="The name under which the run lists it")
        title: str | None = SchemaField(default=None, description="Its label in the flow's form")
        description: str | None = SchemaField(default=None, description="Its help text in the flow's form")
        format: str = SchemaField(
            default="", description="A template with the output's name in it, such as {{ total }}", format="long-text"
        )
        escape_html: bool = SchemaField(default=False, title="Escape HTML", description="Make values safe in a page")
        advanced: bool = SchemaField(default=False, description="Fold it away in the flow's form")
        secret: bool = SchemaField(default=False, description="Mask the value, and never save it")

    class Output(BlockSchemaOutput):
        output: Any = SchemaField(description="The value, formatted if a format is given")
        name: Any = SchemaField(description="The output's name, unless a format is given")

    def __init__(self) -> None:
        super().__init__(
            id="363ae599-353e-4804-937e-b2ee3cef3da4",
            categories={BlockCategory.OUTPUT},
            block_type=BlockType.OUTPUT,
            static_output=True,
            streams=False,
            to_user=True,
            is_common=True,
            test_input=[{"name": "total", "value": 3}, {"name": "total", "value": 3, "format": "{{ total }} kg"}],
            test_output=[("output", 3), ("name", "total"), ("output", "3 kg")],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        if input_data.format:
            values = {input_data.name: input_data.value}
            yield "output", await in_thread(render, input_data.format, values, escape_html=input_data.escape_html)
        else:
            yield "output", input_data.value
            yield "name", input_data.name


class NoteBlock(Block):
    """A note on the canvas. It never runs."""

    class Input(BlockSchemaInput):
        text: str = SchemaField(default="", description="What the note says", format="long-text", advanced=False)

    class Output(BlockSchemaOutput):
        output: str = SchemaField(description="What the note says")

    def __init__(self) -> None:
        super().__init__(
            id="cc10ff7b-7753-4ff2-9af6-9399b1a7eddc",
            categories={BlockCategory.BASIC},
            block_type=BlockType.NOTE,
            streams=False,
            is_common=True,
            test_input={"text": "Check the totals"},
            test_output=[("output", "Check the totals")],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        yield "output", input_data.text


class PrintToConsoleBlock(Block):
    """Prints a value to the node's log, and passes it on."""

    class Input(BlockSchemaInput):
        text: Any = SchemaField(description="What to print")

    class Output(BlockSchemaOutput):
        output: Any = SchemaField(description="The same value")
        status: str = SchemaField(description="The word 'printed'")

    def __init__(self) -> None:
        super().__init__(
            id="f3b1c1b2-4c4f-4f0d-8d2f-4c4f0d8d2f4c",
            categories={BlockCategory.OUTPUT},
            streams=False,
            test_input={"text": "Hello"},
            test_output=[("output", "Hello"), ("status", "printed")],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        kwargs["context"].log(redact(str(input_data.text)))
        yield "output", input_data.text
        yield "status", "printed"
