"""Reading one JSON value as models write it. It forgives spelling, and never supplies what is not there.

Forgiven: single and curly quotes, bare keys, trailing commas, `//` comments, line breaks and stray backslashes in
strings, and Python's True, False and None.

json-repair is not used, as it completes a reply that was cut off; nor json5, which refuses True and curly quotes.
"""

from __future__ import annotations

import json
import math
import re
from typing import Any, Literal, NamedTuple

DEEPEST = 200

# Every repeat is possessive, and a string ends at the next quote of its kind, so nothing is read over and over.
_GAP = re.compile(r"(?:\s++|//[^\n]*+)*+")
_TOKEN = re.compile(
    r"""(?P<mark>[{}\[\]:,])
    | (?P<string>"(?:[^"\\]++|\\.)*+" | '(?:[^'\\]++|\\.)*+' | “[^“”]*+”)
    | (?P<number>-?[0-9]++(?:\.[0-9]++)?+(?:[eE][-+]?[0-9]++)?+)
    | (?P<word>[^\W\d]\w*+)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"""\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt'])?|\"""")
_RESPELLED = {'"': '\\"', "\\'": "'", "\\": "\\\\"}
_WORDS = {"true": True, "false": False, "null": None, "True": True, "False": False, "None": None}
_HALF_A_TOKEN = re.compile(r"[\w.+-]{0,40}\s*+\Z")
_CLOSERS = {"{": "}", "[": "]"}
_NOTHING: Any = object()


class ParseResult(NamedTuple):
    outcome: Literal["whole", "broken", "cut", "open string", "too deep"]
    end: int
    """Where the value ends, or where reading stopped."""
    value: Any = None
    depth: int = 0
    """How many brackets were open when reading stopped."""
    looks_like_json: bool = False
    """It had a quoted key, or items that prose would not have."""
    last_string: int | None = None
    """Where the string just before the stop starts. Its quote may have been one of the prose."""


def parse_value(text: str, position: int) -> ParseResult:
    stack: list[Any] = []
    keys: list[str] = []
    closers: list[str] = []
    wanted, looks_like_json, last_string = "value", False, None

    def stop(outcome: Any) -> ParseResult:
        return ParseResult(outcome, position, None, len(stack), looks_like_json, last_string)

    while True:
        position = _GAP.match(text, position).end()  # type: ignore[union-attr]
        token = _TOKEN.match(text, position)
        if token is None:
            if wanted in ("key", "value") and text.startswith(('"', "'"), position):
                return stop("open string")
            return stop("cut" if _HALF_A_TOKEN.match(text, position) else "broken")
        spelled, kind, value = token[0], token.lastgroup, _NOTHING
        may_close = wanted in ("key", ",") or (wanted == "value" and closers[-1:] == ["]"])
        if may_close and spelled == closers[-1]:
            value = stack.pop()
            del closers[-1], keys[-1]
        elif wanted in (",", ":") and spelled == wanted:
            looks_like_json = (
                looks_like_json or last_string is not None or (wanted == "," and _holds_containers(stack[-1]))
            )
            wanted = "key" if wanted == "," and closers[-1] == "}" else "value"
        elif wanted == "key" and kind != "mark":
            keys[-1], wanted = _string(spelled) if kind == "string" else spelled, ":"
        elif wanted == "value" and spelled in _CLOSERS:
            if len(stack) >= DEEPEST:
                return stop("too deep")
            stack.append({} if spelled == "{" else [])
            closers.append(_CLOSERS[spelled])
            keys.append("")
            wanted = "key" if spelled == "{" else "value"
        else:
            value = _scalar(kind, spelled) if wanted == "value" else _NOTHING
            if value is _NOTHING:
                return stop("cut" if _is_cut_word(text, position, wanted) else "broken")
        last_string, position = position if kind == "string" else None, token.end()
        if value is _NOTHING:
            continue
        if not stack:
            return ParseResult("whole", position, value, 0, looks_like_json)
        if closers[-1] == "}":
            stack[-1][keys[-1]] = value
        else:
            stack[-1].append(value)
        wanted = ","


def _holds_containers(container: Any) -> bool:
    return isinstance(container, list) and isinstance(container[-1], dict | list)


def _is_cut_word(text: str, position: int, wanted: str) -> bool:
    rest = _HALF_A_TOKEN.match(text, position)
    if rest is None:
        return False
    return rest[0].strip() in ("e", "E", "e+", "e-") if wanted == "," else any(w.startswith(rest[0]) for w in _WORDS)


def _scalar(kind: str | None, spelled: str) -> Any:
    if kind == "string":
        return _string(spelled)
    if kind != "number":
        return _WORDS.get(spelled, _NOTHING)
    try:
        number = json.loads(spelled)
    except ValueError:  # a leading zero, or more digits than Python reads
        return _NOTHING
    return number if isinstance(number, int) or math.isfinite(number) else _NOTHING


def _string(spelled: str) -> str:
    body = spelled[1:-1]
    if "\\" not in body:
        return body
    strict = _ESCAPE.sub(lambda found: _RESPELLED.get(found[0], found[0]), body)
    return str(json.loads(f'"{strict}"', strict=False))
