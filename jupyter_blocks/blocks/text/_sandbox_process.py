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
from typing import Any

from jinja2 import Template, TemplateSyntaxError
from jinja2.exceptions import SecurityError
from jinja2.sandbox import SandboxedEnvironment

MOST_MEMORY = 2**30


class _Environment(SandboxedEnvironment):
    def unsafe_undefined(self, obj: Any, attribute: str) -> Any:
        raise SecurityError(attribute)  # Jinja would render it as nothing


@functools.lru_cache(maxsize=256)
def _compile(template: str, escape_html: bool) -> Template:
    environment = _Environment(autoescape=escape_html, keep_trailing_newline=True)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "default": str}
    return environment.from_string(template)


def render(template: str, values: dict[str, Any], escape_html: bool, most_characters: int) -> str:
    pieces, size = [], 0
    for piece in _compile(template, escape_html).generate(values):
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


def _answer(job: str, arguments: tuple[Any, ...]) -> tuple[str, Any]:
    try:
        return "done", (render if job == "render" else find)(*arguments)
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
