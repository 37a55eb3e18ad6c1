"""What the blocks that ask a language model share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ...ai.describing import describe, redacted
from ...ai.model import ATTEMPTS, LONGEST_PROMPT, Model
from ...ai.server import OPENAI_URL, configured_model, configured_url
from ...ai.stream import Message, Reply
from ...core.credential_reference import CredentialsMetaInput
from ...core.errors import BlockInputError, suggest
from ...core.firing.host import Host
from ...core.language import later
from ...core.schemas.complaints import Complaint, refusal
from ...core.schemas.fields import CredentialsField
from .._authoring import Block, BlockCategory, BlockSchemaInput, BlockSchemaOutput, SchemaField, in_thread, tr
from ..text._sandbox import render_with_gaps

AT_ONCE = 4
MOST_ATTEMPTS = 20
MOST_GAPS = 5
ROLES = ("system", "developer", "user", "assistant", "tool")


class ModelInput(BlockSchemaInput):
    model: str = SchemaField(default="", description="The model to ask; if empty, the one in the settings")
    credentials: CredentialsMetaInput | None = CredentialsField(
        default=None, advanced=True, description="A key stored under the server's host name; if empty, the usual key"
    )


class LegacyHostInput(BlockSchemaInput):
    ollama_host: str = SchemaField(default="", hidden=True, description="Not used: only the settings name the server")


class MaxTokensInput(BlockSchemaInput):
    max_tokens: int | None = SchemaField(default=None, ge=1, description="The most tokens that a reply may have")


class PromptOutput(BlockSchemaOutput):
    prompt: list[Any] = SchemaField(description="The messages that were exchanged")


def retries_field(description: str) -> Any:
    return SchemaField(default=ATTEMPTS - 1, ge=0, le=MOST_ATTEMPTS - 1, description=description)


def older_retries_field() -> Any:
    description = later("The older way to set the retries, which counts the first attempt too")
    return SchemaField(default=ATTEMPTS, ge=0, le=MOST_ATTEMPTS, title="Attempts", hidden=True, description=description)


def attempts_of(values: Any, older_pin: str, keywords: Mapping[str, Any]) -> int:
    """One more than `retries`, unless only the older pin was given. The form hides that one, so the log names it."""
    given = values.model_fields_set
    if "retries" in given or older_pin not in given:
        return int(values.retries) + 1
    attempts = max(int(getattr(values, older_pin)), 1)
    if attempts != ATTEMPTS:
        note = tr("The input {pin} allows {count} attempts; 'Retries' replaces it.", pin=older_pin, count=attempts)
        keywords["context"].log(note)
    return attempts


class _ExampleModel(Model):
    def __init__(self, reply: str) -> None:
        super().__init__(Host())
        self._reply = reply

    async def ask(self, messages: Sequence[Message], **options: Any) -> Reply:
        return Reply(self._reply)


class ModelBase(Block):
    def __init__(
        self, id: str, example_reply: str, *, streams: bool = False, concurrency: int = AT_ONCE, **options: Any
    ) -> None:
        super().__init__(
            id=id,
            categories={BlockCategory.AI},
            streams=streams,
            auto_run=False,
            effects={"network"},
            needs_kernel=True,
            concurrency=concurrency,
            test_mock={"model_for": lambda *_, **__: _ExampleModel(example_reply)},
            **options,
        )

    def gives_live_results(self, values: Mapping[str, Any]) -> bool:
        return False  # not asking again is what the cache is for

    def outside_state(self, values: Mapping[str, Any]) -> Any:
        return configured_url().rstrip("/") or OPENAI_URL, configured_model()

    def model_for(
        self, choice: ModelInput, keywords: Mapping[str, Any], max_tokens: int | None = None, attempts: int = ATTEMPTS
    ) -> Model:
        return Model(host_of(keywords), choice.model, choice.credentials, max_tokens, attempts)


def host_of(keywords: Mapping[str, Any]) -> Host:
    """`keywords` are those of `run`."""
    host: Host = keywords["context"]._host
    return host


def message(role: str, content: str) -> list[Message]:
    """One message, or none for blank content."""
    return [{"role": role, "content": content}] if content.strip() else []


async def rendered(template: str, values: Mapping[str, Any], model: Model) -> str:
    """With no values it is no template, so braces in it stay as they are."""
    if not values or "{" not in template:
        return template
    text, gaps = await in_thread(render_with_gaps, template, values, escape_html=False)
    for name in gaps[:MOST_GAPS]:
        gap = tr("The prompt has a gap, as Prompt values has no {name}.", name=repr(name))
        model.remark(redacted(f"{gap} {suggest(name, values)}".strip()))
    return text


def require_messages(messages: list[Message]) -> list[Message]:
    if not messages:
        raise BlockInputError(tr("There is nothing to ask: the prompt is empty."))
    return messages


def history_of(pin: str, items: Sequence[Any]) -> list[Message]:
    """Earlier messages in the protocol's form. Plain text is the user's."""
    messages = []
    for number, item in enumerate(items):
        if isinstance(item, str):
            messages += message("user", item)
        elif not isinstance(item, Mapping) or not (item.get("content") is not None or item.get("tool_calls")):
            complaint = tr('A message is text, or has a "role" and a "content".')
            raise refusal([Complaint((pin, number), complaint)])
        elif item.get("role") not in ROLES:
            complaint = tr("There is no role {role}.", role=repr(item.get("role")))
            raise refusal([Complaint((pin, number), f"{complaint} {suggest(item.get('role'), ROLES)}")])
        else:
            content = item.get("content")
            is_sendable = content is None or isinstance(content, str | list)
            messages.append({**item, "content": content if is_sendable else describe(content, longest=LONGEST_PROMPT)})
    return messages


def as_sent(messages: list[Message], reply: str = "") -> list[Message]:
    return list(redacted([*messages, *message("assistant", reply)]))
