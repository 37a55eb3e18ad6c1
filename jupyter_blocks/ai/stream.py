"""A reply, put together from the chunks that it arrives in."""

from __future__ import annotations

import json
import uuid
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..core.errors import BlockExecutionError
from ..core.firing.model_use import Tokens
from ..core.language import tr
from .replies import LONGEST_REPLY, without_thoughts

Message = dict[str, Any]


class Call(NamedTuple):
    id: str
    name: str
    arguments: Any
    """As the model wrote them: JSON text, or what was found in it."""


class Reply(NamedTuple):
    text: str
    calls: tuple[Call, ...] = ()
    is_cut: bool = False
    """It reached the length limit."""
    prompt_tokens: int = 0

    @property
    def said(self) -> str:
        return without_thoughts(self.text)


@dataclass
class _PartialCall:
    id: str
    name: str = ""
    arguments: list[str] = field(default_factory=list)


class ReplyBuilder:
    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.chunks = 0
        self.finish_reason: str | None = None
        self.tokens = Tokens()
        self._refusal = ""
        self._calls: list[_PartialCall] = []
        self._by_index: dict[object, _PartialCall] = {}
        self._length = 0

    def add(self, chunk: Any) -> None:
        """The client checks no chunk against its type, and servers leave out whatever they like."""
        self.chunks += 1
        usage = getattr(chunk, "usage", None)
        if usage:  # some servers send a running total with every chunk
            self.tokens = Tokens(usage.prompt_tokens or 0, usage.completion_tokens or 0)
        for choice in (getattr(chunk, "choices", None) or ())[:1]:
            self.finish_reason = choice.finish_reason or self.finish_reason
            delta = choice.delta
            if delta:
                self._refusal += self._counted(delta.refusal or "")
                if delta.content:
                    self.pieces.append(self._counted(delta.content))
                for part in delta.tool_calls or ():
                    self._add_to_call(part)

    def _add_to_call(self, part: Any) -> None:
        call, name = self._by_index.get(part.index), part.function and part.function.name
        # Some servers give every call the same index, or none. Then a second name starts the next call.
        if call is None or (name and call.name and part.id and part.id != call.id):
            call = self._by_index[part.index] = _PartialCall(part.id or "")
            self._calls.append(call)
        if name and name != call.name:
            call.name += self._counted(name)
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
        if self._refusal or self.finish_reason == "content_filter":
            raise BlockExecutionError(f"{tr('The model declined to answer.')} {self._refusal}".strip())
        ids = [call.id for call in self._calls]
        are_ids_usable = all(ids) and len(set(ids)) == len(ids)
        calls = (
            Call(call.id if are_ids_usable else f"call_{uuid.uuid4().hex[:12]}", call.name, "".join(call.arguments))
            for call in self._calls
        )
        return Reply("".join(self.pieces), tuple(calls), self.finish_reason == "length", self.tokens.prompt)
