"""Blocks in which a language model writes text."""

from __future__ import annotations

import re
from typing import Any, Literal

from ...ai.model import LONGEST_PROMPT
from ...core.errors import BlockInputError
from .._authoring import (
    BlockExecutionError,
    BlockOutput,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    in_thread,
    tr,
)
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

MOST_PIECES = 500
# Roughly a token: a short word, a part of a long one, or one character of a script that has no spaces.
_TOKEN = re.compile(r"[!-\u024f]{1,5}|[\u0250-\u07ff]{1,3}|\S")


class _ResponseOutput(BlockSchemaOutput):
    response: str = SchemaField(description="The model's reply")


class _PromptInput(BlockSchemaInput):
    prompt: str = SchemaField(description="What to ask", format="long-text")
    sys_prompt: str = SchemaField(
        default="", title="System prompt", description="How the model should behave", format="long-text"
    )
    prompt_values: dict[str, Any] = SchemaField(
        default_factory=dict, description="Values for names such as {{ topic }} in the prompts"
    )


class AITextGeneratorBlock(ModelBase):
    """Asks a language model, and gives its reply as text."""

    class Input(LegacyHostInput, MaxTokensInput, ModelInput, _PromptInput):
        retry: int = older_retries_field()
        retries: int = retries_field("How often to try again if the server is busy or cannot be reached")

    class Output(PromptOutput, _ResponseOutput):
        pass

    def __init__(self) -> None:
        super().__init__(
            "1f292d4a-41a4-4977-9684-7c8d560b9f91",
            example_reply="Antarctica.",
            test_input={"prompt": "Where do emperor penguins live?"},
            test_output=[("response", "Antarctica."), ("prompt", list)],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        model = self.model_for(input_data, kwargs, input_data.max_tokens, attempts_of(input_data, "retry", kwargs))
        system, prompt = [
            await rendered(t, input_data.prompt_values, model) for t in (input_data.sys_prompt, input_data.prompt)
        ]
        messages = require_messages([*message("system", system), *message("user", prompt)])
        response = await model.text(messages)
        yield "response", response
        yield "prompt", as_sent(messages, response)


class _ConversationInput(BlockSchemaInput):
    prompt: str = SchemaField(default="", description="What to say next", format="long-text", advanced=False)
    messages: list[Any] = SchemaField(
        default_factory=list, description="The conversation so far, each with a role and a content", advanced=False
    )


class AIConversationBlock(ModelBase):
    """Continues a conversation with a language model."""

    class Input(LegacyHostInput, MaxTokensInput, ModelInput, _ConversationInput):
        pass

    class Output(PromptOutput, _ResponseOutput):
        pass

    def __init__(self) -> None:
        super().__init__(
            "32a87eab-381e-4dd4-bdb8-4c47151be35a",
            example_reply="Ada.",
            test_input={"messages": [{"role": "user", "content": "I am Ada."}], "prompt": "What is my name?"},
            test_output=[("response", "Ada."), ("prompt", lambda messages: len(messages) == 3)],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        messages = require_messages([*history_of("messages", input_data.messages), *message("user", input_data.prompt)])
        response = await self.model_for(input_data, kwargs, input_data.max_tokens).text(messages)
        yield "response", response
        yield "prompt", as_sent(messages, response)


class _SummaryInput(BlockSchemaInput):
    text: str = SchemaField(description="The text to summarise", format="long-text", max_length=LONGEST_PROMPT)
    focus: str = SchemaField(default="general information", description="What matters most", advanced=False)
    style: Literal["concise", "detailed", "bullet points", "numbered list"] = SchemaField(
        default="concise", description="The form of the summary", advanced=False
    )
    max_tokens: int = SchemaField(
        default=4096, ge=16, title="Piece size", description="About how many tokens of text the model reads at a time"
    )
    chunk_overlap: int = SchemaField(
        default=100, ge=0, title="Overlap", description="About how many tokens each piece repeats of the one before"
    )


class _SummaryOutput(BlockSchemaOutput):
    summary: str = SchemaField(description="The summary")


class AITextSummarizerBlock(ModelBase):
    """Has a language model summarise a text, piece by piece if it is long."""

    class Input(LegacyHostInput, ModelInput, _SummaryInput):
        pass

    class Output(PromptOutput, _SummaryOutput):
        pass

    def __init__(self) -> None:
        super().__init__(
            "a0a69be1-4528-491c-a85a-a4ab6873e3f0",
            example_reply="Penguins swim well.",
            test_input={"text": "Penguins cannot fly. Their wings are flippers, with which they swim fast and far."},
            test_output=[("summary", "Penguins swim well."), ("prompt", list)],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        model, text = self.model_for(input_data, kwargs), input_data.text
        task = f"Summarise the user's text, in its own language. Focus: {input_data.focus}. Form: {input_data.style}."
        pieces = await in_thread(_pieces, text, input_data.max_tokens, input_data.chunk_overlap)
        if not pieces:
            raise BlockInputError(tr("There is nothing to summarise: the text is empty."))
        while True:
            summaries: list[str] = []
            for piece in pieces:
                if len(pieces) > 1:
                    doing = tr("Piece {number} of {count}", number=len(summaries) + 1, count=len(pieces))
                    kwargs["context"].progress(len(summaries), len(pieces), doing)
                messages = [*message("system", task), *message("user", piece)]
                summaries.append(await model.text(messages))
            if len(pieces) == 1:
                break
            fewer = await in_thread(_pieces, "\n\n".join(summaries), input_data.max_tokens, 0)
            if len(fewer) >= len(pieces):
                raise BlockExecutionError(tr("The summaries are no shorter than the text: raise Piece size."))
            pieces = fewer
        yield "summary", summaries[0]
        yield "prompt", as_sent(messages, summaries[0])


def _pieces(text: str, size: int, overlap: int) -> list[str]:
    overlap = min(overlap, size // 2)
    stride, starts = size - overlap, list[int]()
    for token in _TOKEN.finditer(text):
        starts.append(token.start())
        if len(starts) > MOST_PIECES * stride + overlap:
            raise BlockInputError(
                tr("The text would take over {limit} requests: raise Piece size, or shorten it.", limit=MOST_PIECES)
            )
    firsts = range(0, max(len(starts) - overlap, 1), stride) if starts else ()
    return [text[starts[first] : starts[first + size] if first + size < len(starts) else None] for first in firsts]
