"""Rendering users' Jinja templates."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from ._authoring import BlockExecutionError, tr


@lru_cache(maxsize=256)
def _compile(template: str, escape_html: bool) -> Any:
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    return ImmutableSandboxedEnvironment(autoescape=escape_html, keep_trailing_newline=True).from_string(template)


def render(template: str, values: Mapping[str, Any], *, escape_html: bool) -> str:
    from jinja2 import TemplateError, TemplateSyntaxError

    try:
        return str(_compile(template, escape_html).render(values))
    except TemplateSyntaxError as error:
        message = tr("The template has a mistake on line {line}: {reason}", line=error.lineno, reason=error.message)
    except TemplateError as error:
        message = tr("The template cannot be filled: {reason}", reason=error)
    raise BlockExecutionError(message)
