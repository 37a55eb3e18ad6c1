"""The names in a function's bytecode."""

from __future__ import annotations

import dis
import re
from functools import lru_cache
from types import CodeType
from typing import NamedTuple

_WORD = re.compile(r"(@?)([^\W\d]\w*)")


class CodeNames(NamedTuple):
    """Of a function, with the functions, classes and comprehensions inside it."""

    globals: frozenset[str]
    assigned: frozenset[str]
    """The globals and closure variables that it sets."""
    attributes: frozenset[str]
    imports: frozenset[str]
    texts: frozenset[str]


@lru_cache(maxsize=4096)
def names_in(code: CodeType) -> CodeNames:
    read, assigned, attributes, imports, texts = (set[str]() for _ in range(5))
    constants: list[object] = [code]
    for each in constants:
        if isinstance(each, str):
            texts.add(each)
        elif isinstance(each, tuple | frozenset):
            constants += each
        elif isinstance(each, CodeType):
            constants += each.co_consts
            for instruction in dis.get_instructions(each):
                if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                    read.add(instruction.argval)
                elif instruction.opname in ("STORE_GLOBAL", "STORE_DEREF"):
                    assigned.add(instruction.argval)
                elif instruction.opname in ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM"):
                    attributes.add(instruction.argval)
                elif instruction.opname == "IMPORT_NAME":
                    imports.add(instruction.argval)
    attributes.update(filter(str.isidentifier, texts))  # for getattr(config, "RATE")
    return CodeNames(*map(frozenset, (read, assigned, attributes, imports, texts)))


def variables_in(text: str, *, is_code: bool) -> set[str]:
    """The variables that a text may name: any word if it is code, and else those marked as in `df.query("@limit")`."""
    if not is_code and "@" not in text:
        return set()
    return {word for mark, word in _WORD.findall(text) if mark or is_code}
