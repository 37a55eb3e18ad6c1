"""Which files the blocks of a visitor's run get. The rules are in docs/app.md.

Paths are checked as a block is about to get them, so it does not matter how they were put together on the way.
"""

from __future__ import annotations

import contextlib
import glob
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from ...core.block.base import Block
from ...core.block.kinds import BlockType
from ...core.errors import BlockInputError
from ...core.language import tr
from ...engine.planning.plan import Step
from ...engine.results.file_watch import paths_in
from ...graph.paths import is_address, shortened
from .visit import Visit

_SITE = re.compile(r"\s*(https?://[^/?#\s]+)", re.IGNORECASE)


class _Named(NamedTuple):
    """What the flow's author wrote into a node and the nodes above it."""

    paths: set[Path]
    folders: set[Path]
    addresses: set[str]


class VisitorFence:
    def __init__(self, visit: Visit, home: Path, shared: Sequence[Path] = ()) -> None:
        """`home` is the flow's folder. Every block may read in the `shared` folders."""
        self._visit, self._home = visit, home.resolve()
        self._shared = [folder.resolve() for folder in shared]
        self._named: dict[tuple[Step, ...], _Named] = {}
        self._stand_ins: set[tuple[Path, Path]] = set()

    def admit(self, block: Block, data: Any, steps: tuple[Step, ...]) -> dict[str, Any]:
        if block.block_type is BlockType.AGENT:  # each of its nodes comes here by itself
            return {}
        if steps not in self._named:
            self._named[steps] = _named_by(steps)
        given = {spec.name: getattr(data, spec.attribute) for spec in block.path_pins}
        writes = "writes_files" in block.effects
        return {name: self._admitted(value, block, self._named[steps], writes) for name, value in given.items()}

    def _admitted(self, value: Any, block: Block, named: _Named, writes: bool) -> Any:
        admitted = partial(self._admitted, block=block, named=named, writes=writes)
        if isinstance(value, str) and is_address(value):
            if not (value[:5].lower() == "data:" or {value.strip(), _site_of(value)} & named.addresses):
                raise _refusal(value)
            return value
        # On a pin that also takes text, text is a path if there is such a file.
        if isinstance(value, PurePath) or (isinstance(value, str) and os.path.lexists(os.path.expanduser(value))):  # noqa: PTH111
            path = self._path_for(_real(value), block, named, writes)
            return str(path) if isinstance(value, str) else path
        if type(value) in (list, tuple, set, frozenset):
            return type(value)(map(admitted, value))
        if isinstance(value, dict):
            return {key: admitted(item) for key, item in value.items()}
        for inner in paths_in(value):  # in a record, which cannot be given another path
            if not self._may_read(_real(inner), named) or (
                writes and not _real(inner).is_relative_to(self._visit.folder)
            ):
                raise _refusal(inner.name)
        return value

    def _path_for(self, path: Path, block: Block, named: _Named, writes: bool) -> Path:
        if path.is_relative_to(self._visit.written):
            return path
        own, may_read = self._own(path), self._may_read(path, named)
        if (path, own) in self._stand_ins and own.is_file():  # this run wrote it
            return own
        if block.is_built_in and not writes:
            if not may_read:
                raise _refusal(path.name)
            if not (path.exists() or _is_pattern(path)):  # the block's own message would list the files beside it
                raise BlockInputError(tr("There is no file {path}.", path=repr(path.name)))
            return path
        # Nothing says which pins of someone's own block are read, and which are written.
        is_there = may_read and not block.is_built_in and (path.exists() or _is_pattern(path))
        if is_there and (not writes or path.is_relative_to(self._visit.folder)):
            return path
        self._stand_ins.add((path, own))
        own.parent.mkdir(parents=True, exist_ok=True)
        if is_there and path.is_file():
            self._visit.copy_in(path, own)
        elif is_there and path.is_dir():
            own.mkdir(exist_ok=True)
        return own

    def _own(self, path: Path) -> Path:
        """The visitor's stand-in for a file."""
        is_at_home = path.is_relative_to(self._home) and not path.is_relative_to(self._visit.folder.parent)
        return self._visit.written / (shortened(path, self._home) if is_at_home else path.name)

    def _may_read(self, path: Path, named: _Named) -> bool:
        if path.is_relative_to(self._visit.folder.parent):  # where the other visitors' files are too
            return path.is_relative_to(self._visit.folder)
        return path in named.paths or any(path.is_relative_to(each) for each in (*self._shared, *named.folders))


def _refusal(name: str) -> BlockInputError:
    return BlockInputError(tr("This page may not open {name}. It can use the files that you upload.", name=repr(name)))


def _real(path: str | PurePath, folder: Path | None = None) -> Path:
    return Path(os.path.realpath((folder or Path.cwd()) / os.path.expanduser(path)))  # noqa: PTH111 - never raises


def _is_pattern(path: Path) -> bool:
    return glob.escape(path.name) != path.name or "*" in str(path)


def _site_of(text: str) -> str:
    found = _SITE.match(text)
    return found[1].lower() if found else text.strip()


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str | PurePath):
        yield str(value)
    elif isinstance(value, list | tuple | set | frozenset | Mapping):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts_in(item)


def _with_those_above(steps: Sequence[Step]) -> list[Step]:
    found = list(steps)
    for step in found:
        found += {route.source for route in step.inbound}.difference(found)
    return found


def _named_by(steps: Sequence[Step]) -> _Named:
    named = _Named(set(), set(), set())
    for step in _with_those_above(steps):
        defaults = {spec.name: spec.default() for spec in step.block.path_pins}
        is_input = step.input_name is not None
        for pin, value in {**defaults, **step.stored}.items():
            if is_input and pin not in ("value", "options"):
                continue
            for text in _texts_in([value, _as_validated(step, pin, value) if pin in defaults else None]):
                _note(named, text, step.folder, is_path=pin in defaults, is_direct=is_input or step in steps)
    return named


def _as_validated(step: Step, pin: str, value: Any) -> Any:
    """An address such as `sqlite:///shop.db` reaches its block as a path."""
    if isinstance(value, str) and is_address(value):
        with contextlib.suppress(ValueError):
            found = step.block.input_pins[pin].adapter.validate_python(value)
            return _real(found) if isinstance(found, PurePath) else None
    return None


def _note(named: _Named, text: str, folder: Path | None, *, is_path: bool, is_direct: bool) -> None:
    """A file that a node further up reads is that node's alone. Other text up there may be a name passed down."""
    if is_address(text):
        named.addresses.add(_site_of(text))
    elif "\0" not in text and (is_path or re.search(r"\w", text)):  # "/" and "." are separators too
        path = _real(text, folder)
        if is_path and os.path.isdir(path):  # noqa: PTH112 - Path's own raises for a long text
            named.folders.add(path)
        elif is_direct or (not is_path and os.path.isfile(path)):  # noqa: PTH113
            named.paths.add(path)
