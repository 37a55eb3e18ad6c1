"""Finding the JSON in a model's reply."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, overload

from pydantic import ValidationError

from ..core.errors import BlockExecutionError
from ..core.language import tr
from ..core.schemas.complaints import complaints_of, joined
from ..core.types.annotations import adapter_for
from .lenient_json import DEEPEST, ParseResult, parse_value

T = TypeVar("T")

LONGEST_REPLY = 5_000_000  # characters
MOST_COMPLAINTS = 10
NEARBY = 80  # characters around a candidate that say how it is set off

_TAGS = "think|thinking|reasoning"
_DELIMITER = re.compile(rf"[{{}}\[\]]|</?(?:{_TAGS})>")
_THOUGHT_END = re.compile(rf"</(?:{_TAGS})>")
_THOUGHT_START = re.compile(rf"\s*+<(?:{_TAGS})>")
_ANY_THOUGHT_TAG = re.compile(rf"</?(?:{_TAGS})>")
_LINE_END = re.compile(r"[ \t\r]*+(?:\n|\Z|```)")
_AS_A_MEMBER = re.compile(r"""(?:["']\s*:|["'\]}\d]\s*,|\[)\Z""")
_FENCE = re.compile(r"\A```(?:json)?|```\Z")


class ReplyError(BlockExecutionError, ValueError):
    """A reply holds no JSON, or none that fits."""


class _Candidate(NamedTuple):
    rank: tuple[int, int, int]
    """How it is set off from the prose, how much it looks like an answer, and how late it comes."""
    parsed: ParseResult


@overload
def extract_json(text: str, schema: type[T]) -> T: ...
@overload
def extract_json(text: str, schema: Any = None) -> Any: ...
def extract_json(text: str, schema: Any = None) -> Any:
    """The JSON value in a model's reply. Raises `ReplyError` if there is none, or if the reply was cut off in it.

        extract_json("Use {braces}? Here: {'ok': True,}")    # {"ok": True}

    Of several, a fenced one wins, then one on lines of its own, then the last. `schema` is a pydantic model, or
    any type that pydantic validates: the best candidate that fits is returned, as that type.
    """
    if schema is None:
        return first_that_fits(text, lambda value: value)
    adapter = adapter_for(schema)

    def validated(value: Any) -> Any:
        try:
            return adapter.validate_json(json.dumps(value))  # as JSON, where a strict schema takes text for a date
        except ValidationError as error:
            raise ReplyError(joined(complaints_of(error)[:MOST_COMPLAINTS])) from None

    return first_that_fits(text, validated)


def first_that_fits(text: str, accept: Callable[[Any], T]) -> T:
    """What `accept` makes of the best candidate for which it raises no `ReplyError`."""
    if not isinstance(text, str):
        raise ReplyError(tr("A reply is text, not {type}.", type=type(text).__name__))
    if len(text) > LONGEST_REPLY:
        raise ReplyError(tr("The reply is longer than the limit of {limit:,} characters.", limit=LONGEST_REPLY))
    complaint = ""
    for _, parsed in _lone_scalar(text) or sorted(_candidates(text), key=lambda each: each.rank, reverse=True):
        if parsed.outcome != "whole":  # what ranks under a broken answer is a draft or an example
            line, column = text.count("\n", 0, parsed.end) + 1, parsed.end - text.rfind("\n", 0, parsed.end)
            broken = tr("The JSON in the reply is broken at line {line}, column {column}.", line=line, column=column)
            raise ReplyError(complaint or broken)
        try:
            return accept(parsed.value)
        except ReplyError as error:
            complaint = complaint or tr("The JSON in the reply does not fit. {reason}", reason=error)
    raise ReplyError(complaint or tr("The reply holds no JSON."))


def without_thoughts(text: str) -> str:
    """What follows the reasoning that a reply opens with."""
    if not _THOUGHT_START.match(text):
        return _after_unopened_thought(text)
    end = _THOUGHT_END.search(text)
    return text[end.end() :].lstrip() if end else ""


def _after_unopened_thought(text: str) -> str:
    """Some templates put the opening tag in the prompt. A tag in code or amid a sentence is only spoken of."""
    tag = _ANY_THOUGHT_TAG.search(text)
    if tag is None or not tag[0].startswith("</"):
        return text
    before, after = text[: tag.start()], text[tag.end() :]
    is_set_apart = not before or before.endswith(("\n", ".", "!", "?", "。")) or after.startswith("\n")
    return after.lstrip() if is_set_apart and before.count("```") % 2 == 0 else text


def _lone_scalar(text: str) -> list[_Candidate]:
    """A number, string or word counts only when it is all that the reply says."""
    said = _FENCE.sub("", without_thoughts(text).strip()).strip()
    if said.startswith(("{", "[")):
        return []
    parsed = parse_value(said, 0)
    return [_Candidate((0, 0, 0), parsed)] if parsed.outcome == "whole" and parsed.end == len(said) else []


def _candidates(text: str) -> list[_Candidate]:
    found: list[_Candidate] = []
    position = broken_depth = 0
    has_thought_end = True
    while delimiter := _DELIMITER.search(text, position):
        start, position, mark = delimiter.start(), delimiter.end(), delimiter[0]
        if mark in ("}", "]"):
            broken_depth = max(broken_depth - 1, 0)
        elif mark.startswith("</"):  # some servers put the opening tag in the prompt
            found, broken_depth = [], 0
        elif mark.startswith("<"):
            # Once a search has failed it is not repeated, which keeps the time linear.
            end = _THOUGHT_END.search(text, position) if has_thought_end else None
            if end:
                position = end.end()
            elif text[max(start - 1, 0) : start] in ("", "\n") or (has_thought_end and not text[:start].strip()):
                if found:
                    break
                raise ReplyError(tr("The reply is cut off while the model is still reasoning."))
            else:  # prose that only mentions the tag
                has_thought_end = False
        else:
            parsed = parse_value(text, start)
            if parsed.outcome == "open string" and has_thought_end:  # reasoning may leave a quote open
                end = _THOUGHT_END.search(text, parsed.end)
                if end:
                    position = end.start()
                    continue
                has_thought_end = False
            before = text[max(start - NEARBY, 0) : start]
            prominence = _prominence(before, is_first=start <= NEARBY)
            _refuse_if_unfinished(text, start, parsed, prominence)
            is_member = broken_depth > 0 and _AS_A_MEMBER.search(before.rstrip()) is not None
            position = parsed.end
            if parsed.outcome == "whole":
                if not is_member:
                    prominence = prominence if _LINE_END.match(text, position) else 0
                    found.append(_Candidate((prominence, _weight(parsed), start), parsed))
                continue
            if parsed.looks_like_json and not is_member:
                found.append(_Candidate((prominence, 2 if not prominence else -1, -1), parsed))
            if parsed.looks_like_json or broken_depth:
                broken_depth += parsed.depth
            elif parsed.last_string is not None:
                position = parsed.last_string + 1
    return found


def _prominence(before: str, *, is_first: bool) -> int:
    """3 in a JSON fence, 2 in a plain one, 1 at the start of a line, 0 amid prose."""
    written = before.rstrip()
    if written.lower().endswith("```json"):
        return 3
    if written.endswith("```"):
        return 2
    return int("\n" in before[len(written) :] or (is_first and not written) or written.endswith(">"))


def _weight(parsed: ParseResult) -> int:
    """Prose has its own `{}`, `[1]` and `{x: 1}`, but seldom a quoted key."""
    value = parsed.value
    if parsed.looks_like_json or (isinstance(value, list) and value and isinstance(value[0], str | dict | list)):
        return 3
    return int(bool(value))


def _refuse_if_unfinished(text: str, start: int, parsed: ParseResult, prominence: int) -> None:
    if parsed.outcome == "too deep":
        raise ReplyError(tr("The JSON in the reply is nested over {limit} deep.", limit=DEEPEST))
    if parsed.outcome == "open string":
        is_quoted_bracket = text[start - 1 : start] == text[parsed.end]
        is_cut = parsed.looks_like_json or bool(prominence) or (text[parsed.end] == '"' and not is_quoted_bracket)
    else:
        has_begun = parsed.looks_like_json or bool(prominence) or parsed.last_string is not None or parsed.depth > 1
        is_cut = parsed.outcome == "cut" and (has_begun or "," in text[start : parsed.end])
    if is_cut:
        raise ReplyError(tr("The reply is cut off in the middle of its JSON."))
