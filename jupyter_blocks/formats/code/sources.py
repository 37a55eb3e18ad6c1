"""Finding the source of a function or a class, also in a notebook's cells, and the names that it uses."""

from __future__ import annotations

import ast
import contextlib
import inspect
import linecache
import symtable
import sys
from collections.abc import Iterator
from functools import lru_cache
from types import FunctionType
from typing import Any, NamedTuple

from ...core.kernel import shell
from ...engine.results.code_names import variables_in

_Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = _Function | ast.ClassDef | ast.Lambda


class Source(NamedTuple):
    text: str
    """With its decorators, at the left margin."""
    tree: Definition


class Uses(NamedTuple):
    at_once: frozenset[str]
    """The globals that must exist when the definition is run: decorators, bases, defaults and annotations."""
    later: frozenset[str]
    optional: frozenset[str]
    """Those that it may do without: the ones that it sets, and the words of quoted annotations and of queries."""
    dotted: frozenset[str]
    """Chains such as `scipy.signal.welch`, which may need a submodule imported."""


def own_functions(thing: Any) -> list[FunctionType]:
    """The function itself, or the methods that are written in a class's body."""
    if not isinstance(thing, type):
        return [thing]
    members = (getattr(each, "__func__", getattr(each, "fget", each)) for each in vars(thing).values())
    functions = (inspect.unwrap(each) for each in members if isinstance(each, FunctionType))
    prefix = f"{thing.__qualname__}."
    return [
        each for each in functions if isinstance(each, FunctionType) and each.__code__.co_qualname.startswith(prefix)
    ]


def source_of(thing: Any) -> Source | None:
    """`inspect.getsource` would not do: it finds no class of a cell, and takes a lambda with its whole line."""
    functions = own_functions(thing)
    code = functions[0].__code__ if functions else None
    for text in [_text_of(code.co_filename)] if code else _texts_of(thing.__module__):
        found = [node for node in _definitions(text) if getattr(node, "name", "<lambda>") == written_name(thing)]
        if code and isinstance(thing, type):
            found = [node for node in found if node.lineno <= code.co_firstlineno <= (node.end_lineno or 0)]
        elif code:
            found = [node for node in found if _first_line(node) == code.co_firstlineno]
        if len(found) == 1 or (found and isinstance(thing, type)):
            return Source(_cut(text, found[-1]), found[-1])
    return None


def written_name(thing: Any) -> str:
    return thing.__name__ if isinstance(thing, type) else str(thing.__code__.co_name)


def _text_of(filename: str) -> str:
    return "".join(linecache.getlines(filename))


def _texts_of(module: str) -> Iterator[str]:
    """Where a class without methods may be, the latest first."""
    file = getattr(sys.modules.get(module), "__file__", None)
    if file:
        yield _text_of(file)
    elif shell() is not None:
        yield from reversed(shell().history_manager.input_hist_parsed)


@lru_cache(maxsize=512)
def _definitions(text: str) -> list[Definition]:
    try:
        found = [node for node in ast.walk(ast.parse(text)) if isinstance(node, Definition)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # a cell that never ran
        return []
    return sorted(found, key=_first_line)


def _first_line(node: Definition) -> int:
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))


def _cut(text: str, node: Definition) -> str:
    if isinstance(node, ast.Lambda):
        return ast.unparse(node)
    # Lines inside a string keep their margin, or the string would change.
    strings = (each for each in ast.walk(node) if isinstance(each, ast.Constant | ast.JoinedStr))
    verbatim = {number for each in strings for number in range(each.lineno + 1, (each.end_lineno or 0) + 1)}
    first, lines = _first_line(node), text.split("\n")
    margin = lines[node.lineno - 1][: node.col_offset]
    own = enumerate(lines[first - 1 : node.end_lineno], first)
    return "\n".join(line if number in verbatim else line.removeprefix(margin) for number, line in own)


@lru_cache(maxsize=512)
def uses_of(text: str) -> Uses:
    """Raises SyntaxError for a definition that cannot stand alone, such as one that says `nonlocal`."""
    at_once, later, optional = set[str](), set[str](), set[str]()
    tables = [(symtable.symtable(text, "<definition>", "exec"), True)]
    for table, is_at_once in tables:
        for symbol in table.get_symbols():
            is_outermost = table is tables[0][0]
            # A class body that says `rate = rate` reads the global too.
            if symbol.is_referenced() and (is_outermost or symbol.is_global()):
                (at_once if is_at_once else later).add(symbol.get_name())
            elif symbol.is_referenced() and isinstance(table, symtable.Class):
                optional.add(symbol.get_name())
            if symbol.is_declared_global() and symbol.is_assigned():
                optional.add(symbol.get_name())
        tables += [(each, is_at_once and isinstance(each, symtable.Class)) for each in table.get_children()]
    nodes = list(ast.walk(ast.parse(text)))
    for node in nodes:
        optional |= _quoted_names(node)
    dotted = frozenset(ast.unparse(node) for node in nodes if isinstance(node, ast.Attribute))
    return Uses(frozenset(at_once), frozenset(later), frozenset(optional), dotted)


def _quoted_names(node: ast.AST) -> set[str]:
    names: set[str] = set()
    annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
    if isinstance(annotation, ast.Constant) and isinstance(annotation.value, str):
        names = variables_in(annotation.value, is_code=True)
    elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("query", "eval"):
        names = variables_in(ast.unparse(node), is_code=False)
    return names


def imports_in(text: str) -> set[str]:
    """The top-level packages that a script imports anywhere."""
    found: set[str] = set()
    with contextlib.suppress(SyntaxError, ValueError, RecursionError):
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                found |= {each.name for each in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                found.add(node.module)
    return {name.partition(".")[0] for name in found}


def last_function_in(text: str) -> str | None:
    """The name of the last one at the margin. None too if the text does not parse."""
    names = [node.name for node in _definitions(text) if isinstance(node, _Function) and not node.col_offset]
    return names[-1] if names else None
