"""Keeping secrets out of the text that people and files see."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Mapping
from typing import Any
from urllib.parse import quote, quote_plus

import pydantic

from .connection_strings import password_spans

SECRET_TYPES = (pydantic.SecretStr, pydantic.SecretBytes, pydantic.Secret)
MASK = "**********"
SHORTEST_REDACTED = 4  # masking every "1" or "a" would garble all text, and give the secret away
SHORTEST_START = 12  # characters of a secret that are known for its start

_spellings: tuple[str, ...] = ()  # longest first; replaced whole, so any thread may read it


class SecretText(str):
    """A secret that works as a string, and shows as stars in a repr."""

    __slots__ = ()

    def __repr__(self) -> str:
        return repr(MASK)

    def get_secret_value(self) -> str:
        return str(self)


class Values(dict[str, Any]):
    """Field values by name. A plain dict, except that its repr masks the secret ones."""

    def __init__(self, values: Mapping[str, Any] | None = None, secret_names: Collection[str] = ()) -> None:
        super().__init__(values or {})
        self._secret_names = secret_names

    def __repr__(self) -> str:
        masked = {name: MASK for name in self._secret_names if self.get(name) is not None}
        return redact(repr({**self, **masked}))

    def copy(self) -> Values:
        return Values(self, self._secret_names)

    def __or__(self, other: Any) -> Any:
        return Values({**self, **other}, self._secret_names)


def _spell(secrets: Collection[str]) -> set[str]:
    long_enough = [secret for each in secrets for secret in (each, each.strip()) if len(secret) >= SHORTEST_REDACTED]
    return {
        spelling
        for secret in long_enough
        for spelling in (
            secret,
            repr(str(secret))[1:-1],  # that of a `SecretText` is the mask
            ascii(str(secret))[1:-1],
            json.dumps(secret)[1:-1],
            json.dumps(secret, ensure_ascii=False)[1:-1],
            quote(secret, safe="", errors="replace"),
            quote_plus(secret, errors="replace"),
        )
    }


def remember(secrets: Collection[str]) -> None:
    """From now on `redact` masks these, wherever they turn up."""
    global _spellings
    unknown = [secret for secret in secrets if secret not in _spellings]
    if unknown:
        _spellings = tuple(sorted(_spell(unknown).union(_spellings), key=len, reverse=True))


def known_spellings(also: Collection[str] = ()) -> set[str]:
    """What `redact` looks for."""
    return _spell(also).union(_spellings)


def redact(text: str, also: Collection[str] = ()) -> str:
    """`text` with every known secret masked. Call it before cutting or escaping the text."""
    spellings = (*sorted(_spell(also), key=len, reverse=True), *_spellings)
    for spelling in spellings:
        text = text.replace(spelling, MASK)
    if "..." in text or "…" in text:
        text = _mask_starts(text, spellings)
    parts, end = [], 0
    for start, stop in password_spans(text):
        if start >= end:
            parts += [text[end:start], MASK]
        end = max(end, stop)
    return "".join([*parts, text[end:]]) if parts else text


def shows_secret(text: str) -> bool:
    return redact(text) != text


def _mask_starts(text: str, secrets: Collection[str]) -> str:
    """A table's repr cuts a long cell short, and what is left of a key is most of it."""
    for secret in secrets:
        start = secret[:SHORTEST_START]
        if start in text:
            for cut in set(re.findall(rf"({re.escape(start)}.{{0,{len(secret)}}}?)(?:\.\.\.|…)", text)):
                text = re.sub(rf"{re.escape(cut)}(?=\.\.\.|…)", MASK, text) if secret.startswith(cut) else text
    return text


def has_masked_password(text: str) -> bool:
    return MASK in text and any(text.startswith(MASK, start) for start, _ in password_spans(text))


def clip(text: str, limit: int, *, keep_end: bool = False) -> str:
    """Redacted first, since half a secret would no longer be recognised."""
    margin = limit + 10_000
    text = redact(text[-margin:] if keep_end else text[:margin]).encode(errors="replace").decode()
    if len(text) <= limit:
        return text
    return "…" + text[-limit:] if keep_end else text[:limit] + "…"
