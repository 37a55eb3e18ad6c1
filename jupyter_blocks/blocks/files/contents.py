"""Blocks that read and write files other than tables."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from ...core.block.kinds import Effect
from .._authoring import (
    Block,
    BlockCategory,
    BlockExecutionError,
    BlockOutput,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    ThreadedOutput,
    in_thread,
    tr,
)
from .._shared.saving import SavingInput, SavingOutput, save
from .._shared.sources import MOST_FILE_BYTES, FileOrUrl, decode, effects_of_reading, encoding_field, read_source
from ._content import write_content


class FileReadBlock(Block):
    """Reads a text file, whole or in pieces."""

    class Input(BlockSchemaInput):
        file_input: FileOrUrl = SchemaField(title="File", description="A file or a web address")
        delimiter: str = SchemaField(default="", description="What ends a row; a line break if left empty")
        size_limit: int = SchemaField(default=0, ge=0, description="Send pieces of this many characters; 0 for one")
        row_limit: int = SchemaField(default=0, ge=0, description="Read at most this many rows; 0 for all")
        skip_size: int = SchemaField(default=0, ge=0, description="Leave out this many characters at the start")
        skip_rows: int = SchemaField(default=0, ge=0, description="Then leave out this many rows")
        encoding: str = encoding_field()

    class Output(BlockSchemaOutput):
        content: str = SchemaField(description="The text, or each piece in turn")

    def __init__(self) -> None:
        super().__init__(
            id="3735a31f-7e18-4aca-9e90-08a7120674bc",
            categories={BlockCategory.FILES},
            is_common=True,
            effects={"network"},
            needs_kernel=True,
            test_input={
                "file_input": "data:,a;bb;cc;d",
                "delimiter": ";",
                "skip_rows": 1,
                "row_limit": 2,
                "size_limit": 3,
            },
            test_output=[("content", "bb;"), ("content", "cc")],
        )

    def effects_for(self, values: Mapping[str, Any]) -> frozenset[Effect]:
        return effects_of_reading(values, "file_input")

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        content = await read_source(input_data.file_input, kwargs["context"], MOST_FILE_BYTES)
        text = await in_thread(decode, content.data, input_data.encoding.strip() or content.charset or "utf-8")
        text = text.replace("\r\n", "\n") if "\r" not in input_data.delimiter else text
        text, delimiter = text[input_data.skip_size :], input_data.delimiter or "\n"
        if input_data.skip_rows or input_data.row_limit:
            text = delimiter.join(text.split(delimiter)[input_data.skip_rows :][: input_data.row_limit or None])
        size = input_data.size_limit or len(text) or 1
        for start in range(0, len(text) or 1, size):
            yield "content", text[start : start + size]


class _FileContent(BlockSchemaInput):
    content: Any = SchemaField(description="Text, bytes, a chart or a picture; other values are written as JSON")


class WriteFileBlock(Block):
    """Saves a text or a chart as a file."""

    class Input(SavingInput, _FileContent):
        pass

    Output = SavingOutput
    save = staticmethod(save)

    def __init__(self) -> None:
        super().__init__(
            id="91c0d7e2-48af-4b39-b6d5-7e2a0c4f8d13",
            categories={BlockCategory.FILES},
            streams=False,
            auto_run=False,
            effects={"writes_files"},
            needs_kernel=True,
            test_input={"content": "Hello", "path": "hello.txt"},
            test_output=[("path", Path("hello.txt"))],
            test_mock={"save": lambda *_: None},
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        self.save(input_data, kwargs["context"], lambda file: write_content(file, input_data.content, input_data.path))
        yield "path", input_data.path


class _ReportContent(BlockSchemaInput):
    title: str = SchemaField(description="The report's heading")
    parts: Annotated[list[Any], list.append] = SchemaField(
        description="Wire Markdown texts, tables and charts here, in the order wanted"
    )


class WriteReportBlock(Block):
    """Saves texts, tables and charts as one web page that needs no other file."""

    class Input(SavingInput, _ReportContent):
        pass

    Output = SavingOutput
    save = staticmethod(save)

    def __init__(self) -> None:
        super().__init__(
            id="3d8e5a76-b1c4-4e92-a07f-6b9d2f1c5e38",
            categories={BlockCategory.FILES},
            streams=False,
            auto_run=False,
            is_common=True,
            effects={"writes_files"},
            needs_kernel=True,
            test_input={"title": "Sales", "parts": ["All is *well*."], "path": "sales.html"},
            test_output=[("path", Path("sales.html"))],
            test_mock={"save": lambda *_: None},
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        from ._report import page

        if input_data.path.suffix.lower() not in (".html", ".htm"):
            raise BlockExecutionError(tr("The name must end in one of {endings}.", endings=".html, .htm"))
        html = page(input_data.title, input_data.parts)
        self.save(input_data, kwargs["context"], lambda file: file.write(html.encode()))
        yield "path", input_data.path
