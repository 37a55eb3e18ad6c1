"""Users' templates and patterns, run in a process of their own.

Either can compute for ever inside one C call that holds the GIL, where no thread could stop it.
"""

from __future__ import annotations

import atexit
import contextlib
import json
import os
import pickle
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

from .._authoring import BlockExecutionError, tr
from .._shared.plain import as_data

MOST_SECONDS = 3
MOST_CHARACTERS = 20_000_000
MOST_IDLE = 4

_idle: list[subprocess.Popen[bytes]] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


def render(template: str, values: Mapping[str, Any], *, escape_html: bool) -> str:
    """Fill a Jinja template. It sees copies of the values as plain data, so no method of theirs is in its reach."""
    return render_with_gaps(template, values, escape_html=escape_html)[0]


def render_with_gaps(template: str, values: Mapping[str, Any], *, escape_html: bool) -> tuple[str, list[str]]:
    """The text, and the names that are left empty in it as they have no value."""
    named = {name: as_data(value, other=str) for name, value in values.items() if name in template}
    text, gaps = _result(_ask("render", template, named, escape_html, MOST_CHARACTERS))
    return text, gaps


class Names(NamedTuple):
    """What a template reads."""

    undeclared: list[str]
    shadowed: list[str]
    """Jinja's own, such as `range`, which a value of that name would replace."""
    keys: list[str]
    """Of the mapping that was asked about."""
    uses_whole: bool
    """It reads that mapping in some other way than by a fixed key."""


class RowError(BlockExecutionError):
    def __init__(self, text: str, index: int) -> None:
        super().__init__(text)
        self.index = index


def names_in(template: str, mapping: str) -> Names:
    return Names(*_result(_ask("names", template, mapping)))


def render_each(template: str, rows: Sequence[Mapping[str, Any]]) -> list[str]:
    """A text for each row of plain data. What a row lacks is an error, where `render` would leave a gap."""
    texts: list[str] = []
    while len(texts) < len(rows):
        try:
            texts += _result(_ask("render each", template, rows[len(texts) :], MOST_CHARACTERS))
        except BlockExecutionError as error:
            raise RowError(str(error), len(texts)) from None
    return texts


def _result(answer: tuple[str, Any]) -> Any:
    match answer:
        case "done", result:
            return result
        case "syntax", (line, reason):
            message = tr("The template has a mistake on line {line}: {reason}", line=line, reason=reason)
        case "unsafe", name:
            message = tr("A template may not use {name}: it can only work with the values given.", name=repr(name))
        case "time", _:
            message = tr("The template was stopped after {seconds} s: shorten its loops.", seconds=MOST_SECONDS)
        case "size", _:
            message = tr(
                "The template makes too much text: the limit is {most} characters.", most=f"{MOST_CHARACTERS:,}"
            )
        case _, reason:
            message = tr("The template cannot be filled: {reason}", reason=reason)
    raise BlockExecutionError(message)


def find(pattern: str, text: str, *, case_sensitive: bool, dot_all: bool, group: int = 0, most: int = 1) -> list[Any]:
    """The `group` of each of the first `most` matches; None where that group took no part."""
    flags = (0 if case_sensitive else re.IGNORECASE) | (re.DOTALL if dot_all else 0)
    match _ask("find", pattern, int(flags), text, group, most):
        case "done", None:
            message = tr("The pattern has no group {number}.", number=group)
        case "done", found:
            return list(found)
        case "time" | "size", _:
            message = tr(
                "The pattern was stopped, as it takes over {seconds} s or too much memory: look for a repeat inside "
                "a repeat, such as (a+)+.",
                seconds=MOST_SECONDS,
            )
        case _, reason:
            message = tr("The pattern has a mistake: {reason}", reason=reason)
    raise BlockExecutionError(message)


def _ask(job: str, *arguments: Any) -> tuple[str, Any]:
    request = pickle.dumps((job, MOST_SECONDS, arguments))
    process, started, line = _acquire_process(), monotonic(), b""
    assert process.stdin is not None and process.stdout is not None
    try:
        with contextlib.suppress(OSError):
            process.stdin.write(request)
            process.stdin.flush()
            line = process.stdout.readline()
    finally:
        if line and len(_idle) < MOST_IDLE:
            _idle.append(process)
        else:
            _kill(process)
    if line:
        outcome, value = json.loads(line)
        return outcome, value
    if monotonic() - started >= MOST_SECONDS:
        return "time", None
    raise BlockExecutionError(tr("The process for templates and patterns ended early: its input may be too large."))


def _acquire_process() -> subprocess.Popen[bytes]:
    with contextlib.suppress(IndexError):
        while (process := _idle.pop()).poll() is not None:
            _kill(process)
        return process
    return subprocess.Popen(
        [sys.executable, "-P", str(Path(__file__).with_name("_sandbox_process.py"))],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # Kernel Interrupt signals the kernel's whole group
    )


def _kill(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError), process:
        process.kill()


@atexit.register
def _kill_idle() -> None:
    while _idle:
        _kill(_idle.pop())
