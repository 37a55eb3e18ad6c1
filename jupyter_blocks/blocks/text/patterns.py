"""Blocks that search text by regular expressions."""

from __future__ import annotations

from typing import Any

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
from .._shared.plain import as_text, is_empty
from ._sandbox import find

MOST_MATCHES = 100_000


class MatchTextPatternBlock(Block):
    """Sends a value one way or the other, by whether a text matches a pattern."""

    class Input(BlockSchemaInput):
        text: Any = SchemaField(description="The text to search; other values are searched as JSON")
        match: str = SchemaField(title="Pattern", description="A regular expression")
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

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        text, data = input_data.text, input_data.data
        found = find(
            input_data.match, as_text(text), case_sensitive=input_data.case_sensitive, dot_all=input_data.dot_all
        )
        yield "positive" if found else "negative", text if is_empty(data) else data


class ExtractTextInformationBlock(Block):
    """Picks out the parts of a text that match a pattern."""

    class Input(BlockSchemaInput):
        text: Any = SchemaField(description="The text to search; other values are searched as JSON")
        pattern: str = SchemaField(description="A regular expression")
        group: int = SchemaField(default=0, ge=0, description="Which bracketed part to take; 0 is the whole match")
        case_sensitive: bool = SchemaField(default=True, description="Tell capitals from small letters")
        dot_all: bool = SchemaField(default=True, description="Let a dot match a line break too")
        find_all: bool = SchemaField(default=False, description="Take every match, not only the first", advanced=False)

    class Output(BlockSchemaOutput):
        positive: str = SchemaField(description="Each match in turn")
        negative: str = SchemaField(description="The text, if nothing matched")
        matched_results: list[str] = SchemaField(description="The matches as a list")
        matched_count: int = SchemaField(description="How many matches were taken")

    def __init__(self) -> None:
        super().__init__(
            id="3146e4fe-2cdd-4f29-bd12-0c9d5bb4deb0",
            categories={BlockCategory.TEXT},
            test_input={"text": "3 kg, 5 kg", "pattern": r"(\d) kg", "group": 1, "find_all": True},
            test_output=[("positive", "3"), ("positive", "5"), ("matched_results", ["3", "5"]), ("matched_count", 2)],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        text = as_text(input_data.text)
        options = input_data.model_dump(include={"group", "case_sensitive", "dot_all"})
        most = MOST_MATCHES + 1 if input_data.find_all else 1
        found = await in_thread(find, input_data.pattern, text, most=most, **options)
        if len(found) > MOST_MATCHES:
            raise BlockExecutionError(tr("The pattern matches more than {most} times.", most=f"{MOST_MATCHES:,}"))
        matches = [each for each in found if each is not None]
        for each in matches:
            yield "positive", each
        if not matches:
            yield "negative", text
        yield "matched_results", matches
        yield "matched_count", len(matches)
