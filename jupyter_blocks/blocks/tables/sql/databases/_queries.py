"""What can be told of a query's text in any dialect: that it is one SELECT, and where its parameters stand."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

from ...._authoring import BlockExecutionError, tr

_COMMENT = r"--[^\n\r]*|/\*.*?\*/"
_PARTS = re.compile(
    rf"""(?P<comment>{_COMMENT})
    | (?P<quoted> \b[Ee]'(?:[^'\\]|\\.|'')*' | '[^']*' | "[^"]*" | `[^`]*` | \$(?P<tag>\w*)\$.*?\$(?P=tag)\$ )
    | (?<![\w:'"\])]) :(?P<parameter>[^\W\d]\w*)
    | [:;]""",
    re.VERBOSE | re.DOTALL,
)
_READING = re.compile(r"[\s(]*(select|with|values|table|from|pivot|unpivot|describe|summarize)\b", re.IGNORECASE)


def not_one_select() -> BlockExecutionError:
    return BlockExecutionError(tr("The query must be one SELECT statement."))


def one_select(query: str) -> str:
    """The query without the semicolon at its end. It is the database that keeps a SELECT from writing."""
    code = _PARTS.sub(_blanked, query)
    end = len(code.rstrip("; \t\r\n"))
    if ";" in code[:end] or not _READING.match(code):
        raise not_one_select()
    return query[:end]


def _blanked(part: re.Match[str]) -> str:
    if part["comment"]:
        return " " * len(part[0])
    return "x" * len(part[0]) if part["quoted"] else part[0]


def require_plain_semicolons(query: str) -> None:
    """Servers differ on where a text or a comment ends after these signs, and some run whatever follows a `;`."""
    if ";" in query and re.search(r"[\\$#`\[]|/\*|--\S|\b[qQ]'", query):
        raise BlockExecutionError(tr("The semicolon could start a second statement: put its text in a parameter."))


def bound(
    query: str, parameters: Mapping[str, Any], spell: Callable[[str], str], colon: str = ":"
) -> tuple[str, dict[str, Any]]:
    """The query with each `:name` as `spell` gives it and any other colon as `colon`, and the parameters it uses."""
    used = {}

    def rewrite(part: re.Match[str]) -> str:
        name = part["parameter"]
        if name in parameters:
            used[name] = parameters[name]
            return spell(name)
        if name and not query.endswith("[", 0, part.start()):  # list[:end] is a slice
            raise BlockExecutionError(tr("The query uses :{name}: add it to 'Parameters' under Advanced.", name=name))
        return part[0].replace(":", colon)

    return _PARTS.sub(rewrite, query), used


def is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | set | frozenset)
