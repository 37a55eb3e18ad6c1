"""A reply, put together from the chunks that it arrives in."""

from __future__ import annotations

import json
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..core.errors import BlockExecutionError
from ..core.firing.model_use import Tokens
from ..core.language import tr
from .replies import LONGEST_REPLY, without_thoughts

Message = dict[str, Any]

# Why a reply ended. The protocol has four reasons, and servers add their own.
_WHOLE = {"stop", "tool_calls", "function_call", "eos", "eos_token", "end_turn", "stop_sequence", "tool_use"}
_CUT = {"length", "model_length", "max_tokens", "model_context_window_exceeded"}
_DECLINED = {"content_filter", "refusal", "safety", "recitation"}
_ABANDONED = {"error", "abort", "aborted", "cancelled", "insufficient_system_resource"}
_REASONING = ("reasoning_content", "reasoning")


def text_of(content: Any) -> str:
    """A message's content is text, or a list of parts, among which are reasoning and images."""
    if isinstance(content, list):
        return "".join(str(part.get("text") or "") for part in content if _is_text_part(part))
    return str(content or "")


def _is_text_part(part: Any) -> bool:
    return isinstance(part, dict) and part.get("type") == "text"


class Call(NamedTuple):
    id: str
    name: str
    arguments: Any
    """As the model wrote them: JSON text, or what was found in it."""
    attached: Mapping[str, Any] = {}
    """What the server added to the call and wants back with its result, such as Gemini's signature."""


class Reply(NamedTuple):
    text: str
    calls: tuple[Call, ...] = ()
    is_cut: bool = False
    """It reached the length limit."""
    prompt_tokens: int = 0
    attached: Mapping[str, Any] = {}
    """The reasoning that came beside the text. Some servers refuse the results of calls without it."""
    odd_ending: str = ""
    """The server's reason for ending it, if that is an unknown one."""

    @property
    def said(self) -> str:
        return without_thoughts(self.text)


def ended(reply: Reply, reason: str | None, refusal: str) -> Reply:
    """The reply, marked with the server's reason for ending it. Raises if that makes it no answer."""
    reason = (reason or "stop").lower()
    if refusal or reason in _DECLINED:
        raise BlockExecutionError(f"{tr('The model declined to answer.')} {refusal}".strip())
    if reason in _ABANDONED:
        raise BlockExecutionError(tr("The server gave up before the reply ended ({reason}).", reason=reason))
    return reply._replace(is_cut=reason in _CUT, odd_ending="" if reason in _WHOLE | _CUT else reason[:40])


@dataclass
class _PartialCall:
    id: str
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    attached: dict[str, Any] = field(default_factory=dict)


class ReplyBuilder:
    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.chunks = 0
        self.finish_reason: str | None = None
        self.tokens = Tokens()
        self.model = ""
        self._refusal = ""
        self._reasoning: dict[str, list[str]] = {}
        self._details: list[dict[str, Any]] = []
        self._calls: list[_PartialCall] = []
        self._by_index: dict[object, _PartialCall] = {}
        self._length = 0

    def add(self, chunk: Any) -> None:
        """The client checks no chunk against its type, and servers leave out whatever they like."""
        self.chunks += 1
        self.model = str(getattr(chunk, "model", None) or self.model)
        usage = getattr(chunk, "usage", None)
        if usage:  # some servers send a running total with every chunk
            self.tokens = Tokens(usage.prompt_tokens or 0, usage.completion_tokens or 0)
        for choice in (getattr(chunk, "choices", None) or ())[:1]:
            self.finish_reason = (choice.finish_reason or "").lower() or self.finish_reason
            delta = choice.delta
            if delta:
                self._refusal += self._counted(delta.refusal or "")
                if delta.content:
                    self.pieces.append(self._counted(text_of(delta.content)))
                self._add_reasoning(delta.model_extra or {})
                for part in delta.tool_calls or ():
                    self._add_to_call(part)

    @property
    def was_abandoned(self) -> bool:
        return self.finish_reason in _ABANDONED

    def _add_reasoning(self, extras: Mapping[str, Any]) -> None:
        for name in _REASONING:
            if isinstance(extras.get(name), str):
                self._reasoning.setdefault(name, []).append(self._counted(extras[name]))
        for detail in extras.get("reasoning_details") or ():  # OpenRouter's, which come in pieces too
            last = self._details[-1] if self._details else {}
            key = str(detail.get("type")).removeprefix("reasoning.")
            if key in ("text", "summary") and all(last.get(each) == detail.get(each) for each in ("type", "index")):
                whole = (last.get(key) or "") + self._counted(detail.get(key) or "")
                last |= {name: value for name, value in detail.items() if value} | {key: whole}
            else:
                self._counted(json.dumps(detail))
                self._details.append(dict(detail))

    def _add_to_call(self, part: Any) -> None:
        call, name = self._by_index.get(part.index), part.function and part.function.name
        # Some servers give every call the same index, or none. Then a second name starts the next call.
        if call is None or (name and call.name and part.id and part.id != call.id):
            call = self._by_index[part.index] = _PartialCall(part.id or "")
            self._calls.append(call)
        if name and name != call.name:
            call.name += self._counted(name)
        call.attached |= {key: value for key, value in (part.model_extra or {}).items() if value is not None}
        arguments = part.function and part.function.arguments
        if arguments:
            call.arguments.append(self._counted(arguments if isinstance(arguments, str) else json.dumps(arguments)))

    def _counted(self, piece: str) -> str:
        self._length += len(piece)
        if self._length > LONGEST_REPLY:
            raise BlockExecutionError(
                tr("The reply is longer than the limit of {limit:,} characters.", limit=LONGEST_REPLY)
            )
        return piece

    def reply(self) -> Reply:
        ids = [call.id for call in self._calls]
        are_ids_usable = all(ids) and len(set(ids)) == len(ids)
        if not are_ids_usable:
            ids = [f"call_{uuid.uuid4().hex[:12]}" for _ in ids]
        calls = (
            Call(id, call.name, "".join(call.arguments), call.attached)
            for id, call in zip(ids, self._calls, strict=True)
        )
        attached: dict[str, Any] = {name: "".join(pieces) for name, pieces in self._reasoning.items()}
        if self._details:
            attached["reasoning_details"] = self._details
        reply = Reply("".join(self.pieces), tuple(calls), prompt_tokens=self.tokens.prompt, attached=attached)
        return ended(reply, self.finish_reason, self._refusal)
