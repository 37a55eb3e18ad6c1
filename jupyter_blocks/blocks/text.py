"""Blocks for text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from ._authoring import (
    Block,
    BlockCategory,
    BlockExecutionError,
    BlockOutput,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    tr,
)
from ._templates import render


class WordCharacterCountBlock(Block):
    """Counts the words and the characters in a text."""

    class Input(BlockSchemaInput):
        text: str = SchemaField(description="The text to count", placeholder="Type or paste here", format="long-text")

    class Output(BlockSchemaOutput):
        word_count: int = SchemaField(description="How many words, as split by white space")
        character_count: int = SchemaField(description="How many characters, spaces included")

    def __init__(self) -> None:
        super().__init__(
            id="ab2a782d-22cf-4587-8a70-55b59b3f9f90",
            categories={BlockCategory.TEXT},
            streams=False,
            test_input={"text": "Hello, how are you?"},
            test_output=[("word_count", 4), ("character_count", 19)],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        yield "word_count", len(input_data.text.split())
        yield "character_count", len(input_data.text)


class FillTextTemplateBlock(Block):
    """Fills a template with named values."""

    class Input(BlockSchemaInput):
        values: dict[str, Any] = SchemaField(description="The values, by name")
        format: str = SchemaField(description="A Jinja template, such as Hello {{ name }}", format="long-text")
        escape_html: bool = SchemaField(default=False, title="Escape HTML", description="Make values safe in a page")

    class Output(BlockSchemaOutput):
        output: str = SchemaField(description="The filled template")

    def __init__(self) -> None:
        super().__init__(
            id="db7d8f02-2f44-4c55-ab7a-eae0941f0c30",
            categories={BlockCategory.TEXT},
            streams=False,
            test_input={"values": {"name": "Ada"}, "format": "Hello {{ name }}"},
            test_output=[("output", "Hello Ada")],
        )

    def run(self, input_data: Input, **kwargs: Any) -> Iterator[tuple[str, Any]]:
        yield "output", render(input_data.format, input_data.values, escape_html=input_data.escape_html)


class TextReplaceBlock(Block):
    """Replaces every occurrence of one text with another."""

    class Input(BlockSchemaInput):
        text: str = SchemaField(description="The text to change", format="long-text")
        old: str = SchemaField(description="What to look for, exactly as written")
        new: str = SchemaField(default="", description="What to put in its place", advanced=False)

    class Output(BlockSchemaOutput):
        output: str = SchemaField(description="The changed text")

    def __init__(self) -> None:
        super().__init__(
            id="7e7c87ab-3469-4bcc-9abe-67705091b713",
            categories={BlockCategory.TEXT},
            streams=False,
            test_input={"text": "one fish, two fish", "old": "fish", "new": "bird"},
            test_output=[("output", "one bird, two bird")],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        yield "output", input_data.text.replace(input_data.old, input_data.new)


class MatchTextPatternBlock(Block):
    """Sends a value one way or the other, by whether a text matches a pattern."""

    class Input(BlockSchemaInput):
        text: Any = SchemaField(description="The text to search; other values are searched as JSON")
        match: str = SchemaField(description="A regular expression")
        data: Any = SchemaField(default=None, description="What to send on; the text, if empty", advanced=False)
        case_sensitive: bool = SchemaField(default=True, description="Tell capitals from small letters")
        dot_all: bool = SchemaField(default=True, description="Let a dot match a line break too")

    class Output(BlockSchemaOutput):
        positive: Any = SchemaField(description="The data, if the pattern was found")
        negative: Any = SchemaField(description="The data, if the pattern was not found")

    def __init__(self) -> None:
        super().__init__(
            id="3060088f-6ed9-4928-9ba7-9c92823a7ccd",
            categories={BlockCategory.TEXT},
            streams=False,
            test_input=[{"text": "order 66", "match": r"\d+"}, {"text": "none", "match": r"\d+", "data": "no number"}],
            test_output=[("positive", "order 66"), ("negative", "no number")],
        )

    def run(self, input_data: Input, **kwargs: Any) -> Iterator[tuple[str, Any]]:
        text = input_data.text
        searched = text if isinstance(text, str) else json.dumps(text, ensure_ascii=False)
        flags = (0 if input_data.case_sensitive else re.IGNORECASE) | (re.DOTALL if input_data.dot_all else 0)
        try:
            found = re.search(input_data.match, searched, flags)
        except re.error as error:
            raise BlockExecutionError(tr("The pattern has a mistake: {reason}", reason=error)) from None
        yield "positive" if found else "negative", input_data.data or text
