"""Blocks for text."""

from __future__ import annotations

import re
import textwrap
from typing import Any

from .._authoring import (
    Block,
    BlockCategory,
    BlockOutput,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    ThreadedOutput,
)
from ._sandbox import render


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
            is_common=True,
            test_input={"text": "Hello, how are you?"},
            test_output=[("word_count", 4), ("character_count", 19)],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        yield "word_count", len(input_data.text.split())
        yield "character_count", len(input_data.text)


class FillTextTemplateBlock(Block):
    """Fills a template with named values."""

    class Input(BlockSchemaInput):
        values: dict[str, Any] = SchemaField(default_factory=dict, description="The values, by name", advanced=False)
        format: str = SchemaField(description="A Jinja template, such as Hello {{ name }}", format="long-text")
        escape_html: bool = SchemaField(default=False, title="Escape HTML", description="Make values safe in a page")

    class Output(BlockSchemaOutput):
        output: str = SchemaField(description="The filled template")

    def __init__(self) -> None:
        super().__init__(
            id="db7d8f02-2f44-4c55-ab7a-eae0941f0c30",
            categories={BlockCategory.TEXT},
            streams=False,
            is_common=True,
            test_input={"values": {"name": "Ada"}, "format": "Hello {{ name }}"},
            test_output=[("output", "Hello Ada")],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        yield "output", render(input_data.format, input_data.values, escape_html=input_data.escape_html)


class TextReplaceBlock(Block):
    """Replaces every occurrence of one text with another."""

    class Input(BlockSchemaInput):
        text: str = SchemaField(description="The text to change", format="long-text")
        old: str = SchemaField(min_length=1, description="What to look for, exactly as written")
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


class CombineTextsBlock(Block):
    """Joins a list of texts into one."""

    class Input(BlockSchemaInput):
        input: list[str] = SchemaField(title="Texts", description="The texts to join")
        delimiter: str = SchemaField(default="", description="What to put between them", advanced=False)

    class Output(BlockSchemaOutput):
        output: str = SchemaField(description="The joined text")

    def __init__(self) -> None:
        super().__init__(
            id="e30a4d42-7b7d-4e6a-b36e-1f9b8e3b7d85",
            categories={BlockCategory.TEXT},
            streams=False,
            is_common=True,
            test_input={"input": ["salt", "pepper"], "delimiter": " and "},
            test_output=[("output", "salt and pepper")],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        yield "output", input_data.delimiter.join(input_data.input)


class TextSplitBlock(Block):
    """Splits a text into a list of pieces."""

    class Input(BlockSchemaInput):
        text: str = SchemaField(description="The text to split", format="long-text")
        delimiter: str = SchemaField(min_length=1, description="What stands between the pieces, exactly as written")
        strip: bool = SchemaField(default=True, description="Take white space off both ends of each piece")

    class Output(BlockSchemaOutput):
        texts: list[str] = SchemaField(description="The pieces")

    def __init__(self) -> None:
        super().__init__(
            id="d5ea33c8-a575-477a-b42f-2fe3be5055ec",
            categories={BlockCategory.TEXT},
            streams=False,
            test_input=[{"text": "red, green", "delimiter": ","}, {"text": "", "delimiter": ","}],
            test_output=[("texts", ["red", "green"]), ("texts", [])],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        pieces = input_data.text.split(input_data.delimiter) if input_data.text else []
        yield "texts", [piece.strip() for piece in pieces] if input_data.strip else pieces


_LANGUAGES = {
    "html": ("htm",),
    "css": (),
    "javascript": ("js",),
    "python": ("py", "python3"),
    "sql": (),
    "java": (),
    "cpp": ("c++",),
    "csharp": ("c#", "cs"),
    "json_code": ("json",),
    "bash": ("sh", "shell"),
    "php": (),
    "ruby": ("rb",),
    "yaml": ("yml",),
    "markdown": ("md",),
    "typescript": ("ts",),
    "xml": (),
}
_PIN_OF_LANGUAGE = {name: pin for pin, others in _LANGUAGES.items() for name in (pin, *others)}
_FENCE = re.compile(r"(?<!`)(`{3,}+)[ \t]*+([\w+#]*+)[^`\n]*+\n(.*?)(?:(?<!`)\1`*|\Z)", re.DOTALL)


def _code(title: str) -> Any:
    return SchemaField(title=title, description="The code in this language")


class CodeExtractionBlock(Block):
    """Takes the fenced code out of a Markdown text, and sorts it by language."""

    class Input(BlockSchemaInput):
        text: str = SchemaField(description="Text with code between lines of three backticks", format="long-text")

    class Output(BlockSchemaOutput):
        html: str = _code("HTML")
        css: str = _code("CSS")
        javascript: str = _code("JavaScript")
        python: str = _code("Python")
        sql: str = _code("SQL")
        java: str = _code("Java")
        cpp: str = _code("C++")
        csharp: str = _code("C#")
        json_code: str = _code("JSON")
        bash: str = _code("Bash")
        php: str = _code("PHP")
        ruby: str = _code("Ruby")
        yaml: str = _code("YAML")
        markdown: str = _code("Markdown")
        typescript: str = _code("TypeScript")
        xml: str = _code("XML")
        remaining_text: str = SchemaField(description="The rest of the text, if there is any")

    def __init__(self) -> None:
        super().__init__(
            id="d3a7d896-3b78-4f44-8b4b-48fbf4f0bcd8",
            categories={BlockCategory.TEXT},
            streams=False,
            test_input={"text": "Try:\n```py\nx = 1\n```\n```python\nprint(x)\n```"},
            test_output=[("python", "x = 1\n\nprint(x)"), ("remaining_text", "Try:")],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        found: dict[str, list[str]] = {pin: [] for pin in _LANGUAGES}

        def take(fence: re.Match[str]) -> str:
            pin = _PIN_OF_LANGUAGE.get(fence[2].lower())
            if pin is None:
                return fence[0]
            found[pin].append(textwrap.dedent(fence[3]).strip("\r\n").rstrip())
            return ""

        rest = _FENCE.sub(take, input_data.text).strip()
        yield from ((pin, "\n\n".join(parts)) for pin, parts in found.items() if parts)
        if rest:
            yield "remaining_text", rest
