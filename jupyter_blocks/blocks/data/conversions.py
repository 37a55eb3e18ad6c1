"""Blocks that turn a value into another type, or into and out of JSON and XML."""

from __future__ import annotations

import re
from typing import Any, Literal
from xml.etree.ElementTree import Element, ParseError
from xml.parsers.expat import ErrorString

from ...core.types.conversion import Misfit, converter_to
from ...core.types.values import brief
from .._authoring import (
    Block,
    BlockCategory,
    BlockExecutionError,
    BlockOutput,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    ThreadedOutput,
    tr,
)
from .._shared.plain import as_data, from_json, to_json

_TYPES = {"string": str, "number": float, "boolean": bool, "list": list, "dictionary": dict}
# Text that is only XML-like, as language models write it, has these unescaped.
_LOOSE_SIGN = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?\w++;)|<(?=[\s\d=])", re.DOTALL)


class UniversalTypeConverterBlock(Block):
    """Converts a value to another type, or fails if something would be lost."""

    class Input(BlockSchemaInput):
        value: Any = SchemaField(description="The value to convert")
        type: Literal["string", "number", "boolean", "list", "dictionary"] = SchemaField(description="The type wanted")

    class Output(BlockSchemaOutput):
        value: Any = SchemaField(description="The converted value")

    def __init__(self) -> None:
        super().__init__(
            id="95d1b990-ce13-4d88-9737-ba5c2070c97b",
            categories={BlockCategory.BASIC},
            streams=False,
            test_input=[{"value": "2.5", "type": "number"}, {"value": [1], "type": "string"}],
            test_output=[("value", 2.5), ("value", "[1]")],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        value, wanted = input_data.value, input_data.type
        if wanted == "boolean" and isinstance(value, str):
            value = value.strip().lower()
        elif wanted != "number":
            value = as_data(value, other=lambda each: each)
            value = str(value) if wanted == "string" and hasattr(value, "isoformat") else value
        try:
            converted = converter_to(_TYPES[wanted])(value)
        except Misfit:
            message = tr("{value} cannot be converted to {type}.", value=brief(input_data.value), type=wanted)
            raise BlockExecutionError(message) from None
        yield "value", converted


class JSONEncoderBlock(Block):
    """Writes a value as JSON text. A table becomes a list of its rows."""

    class Input(BlockSchemaInput):
        data: Any = SchemaField(description="The value to write")

    class Output(BlockSchemaOutput):
        json_str: str = SchemaField(title="JSON text", description="The value as JSON")

    def __init__(self) -> None:
        super().__init__(
            id="9a9d20c5-5b4d-4e94-8022-83b6cb72648a",
            categories={BlockCategory.TEXT},
            streams=False,
            test_input={"data": {"city": "Tromsø", "sunny": False}},
            test_output=[("json_str", '{"city":"Tromsø","sunny":false}')],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        yield "json_str", to_json(input_data.data)


class JSONDecoderBlock(Block):
    """Reads JSON text into lists, dictionaries and plain values."""

    class Input(BlockSchemaInput):
        json_str: str = SchemaField(title="JSON text", description="The text to read", format="long-text")

    class Output(BlockSchemaOutput):
        data: Any = SchemaField(description="What the text holds")

    def __init__(self) -> None:
        super().__init__(
            id="2b935639-65bc-48fd-9f88-823cd706fcd9",
            categories={BlockCategory.TEXT},
            streams=False,
            test_input={"json_str": '{"sizes": [1, 2.5]}'},
            test_output=[("data", {"sizes": [1, 2.5]})],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        yield "data", from_json(input_data.json_str)


class XMLParserBlock(Block):
    """Reads tagged text into nested dictionaries. Where a tag repeats, its parent becomes a list."""

    class Input(BlockSchemaInput):
        input_xml: str = SchemaField(
            title="XML text", description="One outer tag around all the rest, with no attributes", format="long-text"
        )

    class Output(BlockSchemaOutput):
        parsed_xml: dict[str, Any] = SchemaField(title="Data", description="The contents, by tag name in small letters")

    def __init__(self) -> None:
        super().__init__(
            id="286380af-9529-4b55-8be0-1d7c854abdb5",
            categories={BlockCategory.TEXT},
            streams=False,
            test_input={
                "input_xml": "<Menu><day>Mon</day><food><dish>Fish & chips</dish><dish>Pie</dish></food></Menu>"
            },
            test_output=[("parsed_xml", {"menu": {"day": "Mon", "food": [{"dish": "Fish & chips"}, {"dish": "Pie"}]}})],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        from defusedxml import DefusedXmlException, ElementTree

        text = _LOOSE_SIGN.sub(lambda sign: sign[1] or f"&#{ord(sign[0])};", input_data.input_xml.strip())
        try:
            parsed = dict([_entry(ElementTree.fromstring(text))])
        except DefusedXmlException:
            raise BlockExecutionError(tr("The XML declares entities, which are never expanded.")) from None
        except ParseError as error:
            about = {"line": error.position[0], "reason": ErrorString(error.code)}
            raise BlockExecutionError(tr("The XML has a mistake on line {line}: {reason}.", **about)) from None
        except RecursionError:
            raise BlockExecutionError(tr("The XML is nested too deeply.")) from None
        yield "parsed_xml", parsed


def _entry(element: Element) -> tuple[str, Any]:
    name, tag = element.tag.rpartition("}")[2].lower(), f"<{element.tag}>"
    if element.attrib:
        raise BlockExecutionError(tr("The tag {tag} has attributes, which this block does not read.", tag=tag))
    if len(element) == 0:
        return name, (element.text or "").strip()
    if any(text and text.strip() for text in (element.text, *(child.tail for child in element))):
        raise BlockExecutionError(tr("The tag {tag} holds text beside other tags, which would be lost.", tag=tag))
    entries = [_entry(child) for child in element]
    return name, dict(entries) if len(dict(entries)) == len(entries) else [dict([entry]) for entry in entries]
