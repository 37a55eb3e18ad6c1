"""Blocks in which a language model gives data: fields, a list, or a verdict."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from ...ai.describing import describe
from ...ai.model import TooLongError
from ...ai.replies import ReplyError
from ...core.errors import BlockInputError
from ...core.types.values import brief
from .._authoring import BlockExecutionError, BlockOutput, BlockSchemaInput, BlockSchemaOutput, SchemaField, tr
from ._asking import (
    LegacyHostInput,
    MaxTokensInput,
    ModelBase,
    ModelInput,
    PromptOutput,
    as_sent,
    attempts_of,
    history_of,
    message,
    older_retries_field,
    rendered,
    require_messages,
    retries_field,
)
from ._field_types import as_described
from .text import _PromptInput

LONGEST_JUDGED = 200_000  # characters
_VERDICT = re.compile(r"\W*+(?:(?:answer|result|verdict)\W++)?(true|yes|false|no)\b(?!\s+[^\W\d]|/)", re.IGNORECASE)
_TRUTH = re.compile(r"\b(true|false)\b", re.IGNORECASE)
_LAST_LINE = re.compile(r"\W*+(?:(?:final )?(?:answer|result|verdict)\W++)?(true|false)\W*+", re.IGNORECASE)


class _JsonModeInput(BlockSchemaInput):
    force_json_output: bool = SchemaField(default=False, title="JSON mode", description="Have the server enforce JSON")


class _StructuredInput(_PromptInput):
    expected_format: dict[str, str] = SchemaField(
        title="Fields", description="The name of each field that the reply must have, and what goes in it"
    )
    list_result: bool = SchemaField(default=False, description="Ask for a list of such records")
    conversation_history: list[dict[str, Any]] | None = SchemaField(default=None, description="Earlier messages")
    compress_prompt_to_fit: bool = SchemaField(
        default=True, title="Shorten history", description="Drop the oldest messages if the prompt is too long"
    )
    retry: int = older_retries_field()
    retries: int = retries_field("How often to ask again if a reply does not fit")


class _StructuredOutput(BlockSchemaOutput):
    response: dict[str, Any] | list[dict[str, Any]] = SchemaField(description="The fields, or a list of records")


class AIStructuredResponseGeneratorBlock(ModelBase):
    """Asks a language model for named fields, and asks again until its reply has them all."""

    class Input(LegacyHostInput, _JsonModeInput, MaxTokensInput, ModelInput, _StructuredInput):
        pass

    class Output(PromptOutput, _StructuredOutput):
        pass

    def __init__(self) -> None:
        super().__init__(
            "ed55ac19-356e-4243-a6cb-bc599e9b716f",
            example_reply='{"name": "Ada", "age": 36}',
            test_input={"prompt": "Ada is 36.", "expected_format": {"name": "Who", "age": "Years, as a number"}},
            test_output=[("response", {"name": "Ada", "age": 36}), ("prompt", list)],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        fields, is_list = input_data.expected_format, input_data.list_result
        model = self.model_for(input_data, kwargs, input_data.max_tokens)
        system, prompt = [
            await rendered(t, input_data.prompt_values, model) for t in (input_data.sys_prompt, input_data.prompt)
        ]
        history = history_of("conversation_history", input_data.conversation_history or ())
        require_messages([*message("system", system), *history, *message("user", prompt)])
        shape = _list_shape("objects", input_data.force_json_output) if is_list else "one JSON object"
        # With its braces, since a small model copies the form that it is shown.
        keys = ", ".join(f"{json.dumps(name, ensure_ascii=False)}: <{meaning}>" for name, meaning in fields.items())
        rules = [f"Reply with {shape}, and nothing else.", *([f"An object has this form: {{{keys}}}"] if keys else [])]
        system = "\n".join([system, *rules]).strip()

        def accept(value: Any) -> Any:
            if not is_list:
                return _record(value, fields, "")
            return [_record(item, fields, f"{number}: ") for number, item in enumerate(_items(value, fields))]

        tries = attempts_of(input_data, "retry", kwargs)
        while True:
            messages = [*message("system", system), *history, *message("user", prompt)]
            try:
                response = await model.json(messages, accept, tries=tries, force=input_data.force_json_output)
                break
            except TooLongError:
                if not input_data.compress_prompt_to_fit or len(history) <= (0 if prompt.strip() else 1):
                    raise
            history = history[(len(history) + 1) // 2 :]
            while history and history[0]["role"] == "tool":  # its call is gone
                del history[0]
            model.remark(tr("The oldest messages were left out, as the prompt was too long."))
        yield "response", response
        yield "prompt", as_sent(messages)


def _list_shape(items: str, is_forced: bool) -> str:
    """JSON mode gives only objects."""
    return f'a JSON object whose key "items" holds an array of {items}' if is_forced else f"a JSON array of {items}"


def _items(value: Any, fields: Mapping[str, str]) -> list[Any]:
    if isinstance(value, dict) and len(value) == 1 and not (fields and fields.keys() <= value.keys()):
        (value,) = value.values()
    if not isinstance(value, list):
        raise ReplyError(tr("Must be a list."))
    return value


def _record(value: Any, fields: Mapping[str, str], place: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ReplyError(place + tr("Must be a JSON object."))
    missing = [json.dumps(name, ensure_ascii=False) for name in fields if name not in value]
    if missing:
        raise ReplyError(place + tr("These keys are missing: {keys}.", keys=", ".join(missing)))
    return {name: as_described(value[name], fields[name], f"{place}{name}: ") for name in fields} or value


class _ListInput(BlockSchemaInput):
    focus: str | None = SchemaField(default=None, description="What the list is of", advanced=False)
    source_data: str | None = SchemaField(
        default=None, description="A text to take the items from", format="long-text", advanced=False
    )
    max_retries: int = older_retries_field()
    retries: int = retries_field("How often to ask again if a reply does not fit")


class _ListOutput(BlockSchemaOutput):
    generated_list: list[str] = SchemaField(description="The whole list")
    list_item: str = SchemaField(description="Each item in turn")


class AIListGeneratorBlock(ModelBase):
    """Has a language model make a list, on a topic or out of a text."""

    class Input(LegacyHostInput, _JsonModeInput, MaxTokensInput, ModelInput, _ListInput):
        pass

    class Output(PromptOutput, _ListOutput):
        pass

    def __init__(self) -> None:
        super().__init__(
            "9c0b0450-d199-458b-a731-072189dd6593",
            example_reply='["Gentoo"]',
            streams=True,
            test_input={"focus": "kinds of penguin"},
            test_output=[("generated_list", ["Gentoo"]), ("prompt", list), ("list_item", "Gentoo")],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        focus, source = (input_data.focus or "").strip(), (input_data.source_data or "").strip()
        if not focus and not source:
            raise BlockInputError(tr("There is nothing to list: give a focus, source data or both."))
        wish = f"List: {focus or 'the main items'}" + (f"\nTake the items from this text:\n{source}" if source else "")
        rule = f"Reply with {_list_shape('strings', input_data.force_json_output)}, and nothing else."
        messages = [*message("system", rule), *message("user", wish)]
        model = self.model_for(input_data, kwargs, input_data.max_tokens)
        tries = attempts_of(input_data, "max_retries", kwargs)
        items = await model.json(messages, _texts, tries=tries, force=input_data.force_json_output)
        yield "generated_list", items
        yield "prompt", as_sent(messages)
        for item in items:
            yield "list_item", item


def _texts(value: Any) -> list[str]:
    items = _items(value, {})
    for number, item in enumerate(items):
        if type(item) not in (str, int, float):
            raise ReplyError(f"{number}: {tr('Must be text.')}")
    return [str(item) for item in items]


class _ConditionInput(BlockSchemaInput):
    input_value: Any = SchemaField(description="The value to judge")
    condition: str = SchemaField(description="What should hold, in plain words", placeholder="It is a complaint")
    yes_value: Any = SchemaField(default=None, description="What to send if it holds; if empty, the value itself")
    no_value: Any = SchemaField(default=None, description="What to send if it does not; if empty, the value itself")


class AIConditionBlock(ModelBase):
    """Has a language model judge whether a condition holds, and sends a value one way or the other."""

    class Input(ModelInput, _ConditionInput):
        pass

    class Output(BlockSchemaOutput):
        result: bool = SchemaField(description="Whether the condition holds")
        yes_output: Any = SchemaField(description="Sent if it holds")
        no_output: Any = SchemaField(description="Sent if it does not hold")

    def __init__(self) -> None:
        super().__init__(
            "553ec5b8-6c45-4299-8d75-b394d05f72ff",
            example_reply="true",
            test_input={"input_value": "Gentoo", "condition": "It is a bird"},
            test_output=[("result", True), ("yes_output", "Gentoo")],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        value = describe(input_data.input_value, longest=LONGEST_JUDGED)
        require_messages(message("user", input_data.condition))
        messages = [
            *message("system", "Judge whether the condition holds for the value. Reply with one word: true or false."),
            *message("user", f"Value: {value}\nCondition: {input_data.condition}\nTrue or false?"),
        ]
        holds = _verdict(await self.model_for(input_data, kwargs).text(messages))
        chosen = input_data.yes_value if holds else input_data.no_value
        yield "result", holds
        yield "yes_output" if holds else "no_output", input_data.input_value if chosen is None else chosen


def _verdict(reply: str) -> bool:
    """The reply must open or end with the word by itself: "not true" and "no idea" are no verdicts."""
    lines = reply.strip().splitlines()
    found = _VERDICT.match(lines[0]) or _LAST_LINE.fullmatch(lines[-1])
    if found:
        holds = found[1].lower() in ("true", "yes")
        others = _TRUTH.findall(reply) if found.re is _VERDICT else []
        if all((word.lower() == "true") == holds for word in others):
            return holds
    raise BlockExecutionError(tr("The model said neither true nor false, but {reply}.", reply=brief(reply)))
