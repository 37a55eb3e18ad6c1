"""Translation of the interface, from the gettext catalogues in `locales/`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from .settings import settings

LOCALES = Path(__file__).parent / "locales"


def tr(text: str, /, **values: object) -> str:
    """`text` in the current language, with its `{fields}` filled in."""
    return translate(text).format(**values)


def tr_in(context: str, text: str, /) -> str:
    """For a word that English uses in two senses. `context` is the entry's `msgctxt`."""
    return catalogue(LOCALES, base_language()).get(_key(text, context), text)


def _key(text: object, context: object) -> str:
    return f"{context}\x04{text}" if context else str(text)  # as gettext joins them


def later(text: str) -> str:
    """Mark `text` for the catalogues; it is translated when it is shown."""
    return text


def translate(text: str, language: str | None = None) -> str:
    return catalogue(LOCALES, base_language(language)).get(text, text)


def base_language(language: str | None = None) -> str:
    """The language without region or encoding: zh for zh-CN and zh_CN.UTF-8."""
    return re.split(r"[^a-z]", (language or settings.language).lower())[0]


@cache
def catalogue(folder: Path, language: str) -> Mapping[str, str]:
    """The translations in `<folder>/<language>.po`; none if there is no such file."""
    path = folder / f"{language}.po"
    if not path.is_file():
        return {}
    from babel.messages.pofile import read_po

    with path.open("rb") as file:
        return {_key(each.id, each.context): str(each.string) for each in read_po(file) if each.id and each.string}
