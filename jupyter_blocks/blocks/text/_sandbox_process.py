"""The process that fills templates and searches by patterns. It is run as a script, and imports none of the package.

It reads pickled requests and answers each with a line of JSON: `[outcome, value]`.
"""

from __future__ import annotations

import contextlib
import faulthandler
import functools
import itertools
import json
import pickle
import re
import sys
import time
from collections.abc import Iterator
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, Undefined, meta, nodes
from jinja2.exceptions import SecurityError
from jinja2.filters import do_format
from jinja2.sandbox import SandboxedEnvironment

MOST_MEMORY = 2**30
SHARE_SECONDS = 0.5

_gaps: dict[str, None] = {}


class _Gap(Undefined):
    """Notes a name that has no value where it is written out. Testing for it, or giving it a default, is no slip."""

    def __str__(self) -> str:
        _gaps[str(self._undefined_name or "")] = None
        return ""

    def __iter__(self) -> Iterator[Any]:
        return iter(str(self))


class _Environment(SandboxedEnvironment):
    def unsafe_undefined(self, obj: Any, attribute: str) -> Any:
        raise SecurityError(attribute)  # Jinja would render it as nothing


class _RowEnvironment(_Environment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """A column may be called `items` or `values`."""
        return obj[attribute] if isinstance(obj, dict) and attribute in obj else super().getattr(obj, attribute)


def _format(value: Any, *arguments: Any, **named: Any) -> str:
    """Jinja's filter has the pattern first. Imported templates have `price | format("%.2f")`, which it refuses."""
    try:
        return do_format(value, *arguments, **named)
    except TypeError:
        if len(arguments) != 1 or "%" not in str(arguments[0]):
            raise
    return do_format(arguments[0], float(value))


@functools.lru_cache(maxsize=256)
def _compile(template: str, escape_html: bool, for_rows: bool = False) -> Template:
    kind, undefined = (_RowEnvironment, StrictUndefined) if for_rows else (_Environment, _Gap)
    environment = kind(autoescape=escape_html, keep_trailing_newline=True, undefined=undefined)
    environment.filters["format"] = _format
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "default": str}
    return environment.from_string(template)


def render(template: str, values: dict[str, Any], escape_html: bool, most_characters: int) -> tuple[str, list[str]]:
    _gaps.clear()
    return _filled(_compile(template, escape_html), values, most_characters), list(filter(None, _gaps))


def render_each(template: str, rows: list[dict[str, Any]], most_characters: int) -> list[str]:
    """As many as it gets through in a short time. It fails only at the first, so the caller knows which is at fault."""
    compiled, until = _compile(template, False, for_rows=True), time.monotonic() + SHARE_SECONDS
    texts = [_filled(compiled, rows[0], most_characters)]
    size = len(texts[0])
    with contextlib.suppress(Exception):
        for row in rows[1:]:
            if size > most_characters or time.monotonic() > until:
                break
            texts.append(_filled(compiled, row, most_characters))
            size += len(texts[-1])
    return texts


def names(template: str, mapping: str) -> tuple[list[str], list[str], list[str], bool]:
    environment = _Environment()
    tree = environment.parse(template)
    read = [each.name for each in tree.find_all(nodes.Name) if each.ctx == "load"]
    keys = [
        each.arg.value
        for each in tree.find_all(nodes.Getitem)
        if each.node == nodes.Name(mapping, "load") and isinstance(each.arg, nodes.Const)
    ]
    undeclared = meta.find_undeclared_variables(tree)
    is_given = mapping in undeclared
    return (
        [name for name in read if name in undeclared and name != mapping],
        [name for name in read if name in environment.globals],
        [str(key) for key in keys] if is_given else [],
        is_given and read.count(mapping) > len(keys),
    )


def _filled(template: Template, values: dict[str, Any], most_characters: int) -> str:
    pieces, size = [], 0
    for piece in template.generate(values):
        size = size + len(piece)
        if size > most_characters:
            raise MemoryError
        pieces.append(piece)
    return "".join(pieces)


def find(pattern: str, flags: int, text: str, group: int, most: int) -> list[str | None] | None:
    """The group of the first `most` matches; None if the pattern has no such group."""
    compiled = re.compile(pattern, flags)
    if group > compiled.groups:
        return None
    return [match[group] for match in itertools.islice(compiled.finditer(text), most)]


_JOBS: dict[str, Any] = {"render": render, "render each": render_each, "names": names, "find": find}


def _answer(job: str, arguments: tuple[Any, ...]) -> tuple[str, Any]:
    try:
        return "done", _JOBS[job](*arguments)
    except TemplateSyntaxError as error:
        return "syntax", [error.lineno, error.message]
    except SecurityError as error:
        return "unsafe", str(error)
    except MemoryError:
        return "size", None
    except Exception as error:
        return "failed", str(error)


def main() -> None:
    if sys.platform != "win32":
        import resource

        with contextlib.suppress(ValueError, OSError):  # macOS refuses, as does a system with a lower limit
            resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
    while True:  # until the kernel closes the pipe, which raises
        job, seconds, arguments = pickle.load(sys.stdin.buffer)
        # This watchdog needs no GIL, and ends the process even when the kernel that started it is gone.
        faulthandler.dump_traceback_later(seconds, exit=True)
        answer = json.dumps(_answer(job, arguments))
        faulthandler.cancel_dump_traceback_later()
        print(answer, flush=True)


if __name__ == "__main__":
    main()
