"""Writing HTML in which users' text stays text and secrets stay masked."""

from __future__ import annotations

from typing import Any

from markupsafe import Markup, escape

from ..core.secrets.redaction import redact

LONGEST_PREVIEW = 50_000  # characters; a megabyte of text freezes the page for seconds


def tag(name: str, /, *content: object, **attributes: Any) -> Markup:
    """An element. Content that is not itself `Markup` is redacted and escaped, and None or False is left out.

    In attribute names `_` stands for `-`, and a trailing one is dropped, as in `class_`.
    """
    written = "".join(
        f" {key.rstrip('_').replace('_', '-')}" + ("" if value is True else f'="{_text(value)}"')
        for key, value in attributes.items()
        if value is not None and value is not False
    )
    end = "" if name in ("img", "input") else f"</{name}>"
    return Markup(f"<{name}{written}>{join(*content)}{end}")


def join(*content: object) -> Markup:
    return Markup("".join(_text(each) for each in content if each is not None and each is not False))


def _text(value: object) -> Markup:
    if isinstance(value, Markup):
        return value
    return escape(redact(str(value)).encode(errors="replace").decode())  # a lone surrogate cannot be sent
