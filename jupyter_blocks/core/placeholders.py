"""How a template names a column: `{{ unit price }}` by itself, and `row["unit price"]` in an expression."""

from __future__ import annotations

import json
import re
from collections.abc import Collection

ROW = "row"
_PLACEHOLDER = re.compile(r"\{%[-+]?\s*raw\s*[-+]?%\}.*?(?:endraw|\Z)|\{\{((?:(?!\{\{|\}\}).)*+)\}\}", re.DOTALL)
# Words side by side, which no expression is, unless one of them is an operator.
_WORDS = re.compile(r"\w+(?: +\w+)+")
_OPERATORS = frozenset({"and", "else", "if", "in", "is", "not", "or"})


def placeholder_for(name: str) -> str:
    is_plain = bool(name) and name == name.strip() and name.isprintable() and not {"{", "}"} & {*name}
    return f"{{{{ {name if is_plain else _lookup(name)} }}}}"


def with_names_quoted(template: str, columns: Collection[str]) -> str:
    """Jinja's spelling of it. A column's name wins over what Jinja would make of it, as of `a-b`, `2024` or `none`."""

    def quoted(found: re.Match[str]) -> str:
        name = (found[1] or "").strip()
        is_name = name in columns or (_WORDS.fullmatch(name) and _OPERATORS.isdisjoint(name.split()))
        return f"{{{{ {_lookup(name)} }}}}" if name and is_name else found[0]

    return _PLACEHOLDER.sub(quoted, template)


def _lookup(name: str) -> str:
    return f"{ROW}[{json.dumps(name, ensure_ascii=False)}]"
