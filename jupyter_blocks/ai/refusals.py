"""What a server's answer tells of a request that went wrong. Servers agree on no codes, so it is mostly in words."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .describing import redacted
from .stream import Message, text_of

if TYPE_CHECKING:
    from openai import APIStatusError

LONGEST_QUOTE = 400
SMALLEST_WINDOW = 1_000  # tokens; no server cuts a shorter prompt
LONGEST_COUNTED = 1_000_000  # characters

_NO_SUCH_MODEL = re.compile(
    r"not.{0,20}(found|exist|available|valid|supported|loaded)|(unknown|invalid|no such) model|pinned|decommissioned"
    r"|no endpoints found for",
    re.IGNORECASE,
)
_OTHER_ENDPOINT = re.compile(r"/(responses|completions)|responses api|not a chat model", re.IGNORECASE)
_TOO_LONG = re.compile(r"context.(length|size|window)|too many tokens|prompt is too long", re.IGNORECASE)
_NO_TOOLS = re.compile(r"support.{0,30}(tool|function)|tool.{0,60}(support|requires|not permitted)", re.IGNORECASE)
_NO_SUCH_PATH = re.compile(r"\A(\S+ ){0,2}not (found|allowed)\W*\Z|\b(url|path|route)\b|cannot post", re.IGNORECASE)
# No tokenizer joins two of these: a word, three digits, or three characters of Chinese, Japanese or Korean.
_A_TOKEN_AT_LEAST = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]{1,3}|[^\W\d_]{1,16}|\d{1,3}")


def reason_of(error: Any) -> str:
    """The server's own words."""
    body = error.body
    if isinstance(body, list) and body and isinstance(body[0], dict):  # Gemini
        body = body[0].get("error", body)
    if isinstance(body, dict):
        details = body.get("metadata")  # where OpenRouter puts the words of the server behind it
        behind = details.get("raw") if isinstance(details, dict) else None
        body = f"{body.get('message') or body.get('detail') or body} {behind or ''}"
    elif hasattr(error, "response") and (not body or str(body).startswith("<")):  # nothing, or a web page
        body = error.response.reason_phrase
    return " ".join(redacted(str(body or error.message)).split())[:LONGEST_QUOTE]


def _mentions(reason: str, name: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", reason) is not None


def lacks_model(error: APIStatusError, name: str, reason: str) -> bool:
    is_said = error.status_code in (400, 404, 422, 500) and _mentions(reason, name) and _NO_SUCH_MODEL.search(reason)
    return bool(is_said) and not _OTHER_ENDPOINT.search(reason)


def refuses_model(error: APIStatusError, name: str, reason: str) -> bool:
    """For whatever cause, so another model may do."""
    if error.code in ("model_not_found", "DeploymentNotFound") or lacks_model(error, name, reason):
        return True
    if error.status_code == 404:
        return "model" in reason.lower()
    return error.status_code == 400 and _mentions(reason, name) and _OTHER_ENDPOINT.search(reason) is not None


def refuses_tools(error: APIStatusError, reason: str) -> bool:
    return error.status_code in (400, 404, 422, 500, 501) and _NO_TOOLS.search(reason) is not None


def is_too_long(error: APIStatusError, reason: str) -> bool:
    return error.status_code == 413 or error.code == "context_length_exceeded" or _TOO_LONG.search(reason) is not None


def lacks_path(reason: str) -> bool:
    return _NO_SUCH_PATH.search(reason) is not None


def fewest_tokens(messages: Sequence[Message]) -> int:
    """What any server would count at least; 0 for a prompt that is too short to be cut."""
    text = " ".join(text_of(message.get("content")) for message in messages)
    if len(text) < SMALLEST_WINDOW:
        return 0
    fewest = len(_A_TOKEN_AT_LEAST.findall(text, 0, LONGEST_COUNTED)) * 9 // 10
    return fewest if fewest > SMALLEST_WINDOW else 0


def was_cut(messages: Sequence[Message], counted: int) -> bool:
    """Ollama cuts a prompt to its window, a power of two, and only the count of tokens shows it."""
    fewest = fewest_tokens(messages) if counted else 0
    fills_a_window = counted.bit_count() == 1  # among a table's many rows, one may do so by chance
    return fewest > counted * (0.8 if fills_a_window else 1)
