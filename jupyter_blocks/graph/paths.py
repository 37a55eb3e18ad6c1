"""Relative paths in a flow that has a file. They are stored as they were given, and mean "from the file's folder"."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any, TypeAlias

from ..core.block.base import Block
from ..core.schemas.fitting import item_type
from ..core.types.annotations import class_of, members
from ..core.types.conversion import MAPPINGS, SEQUENCES
from ..core.types.file_patterns import files_matching
from ..core.types.values import same
from .data import End, NodeData
from .graph import Graph

Rebase: TypeAlias = Callable[[str], str]


def is_address(text: str) -> bool:
    """Whether it is a URL or a data URI, which some Path pins take too."""
    return re.match(r"\s*([a-z][a-z0-9+.-]+://|data:[^,]*,)", text, re.IGNORECASE) is not None


def shortened(path: Path, folder: Path) -> Path:
    """`path` from `folder`, if it lies inside it."""
    return path.relative_to(folder) if path.is_relative_to(folder) else path


def _with_defaults(block: Block, values: Mapping[str, Any]) -> dict[str, Any]:
    defaults = {spec.name: spec.default() for spec in block.path_pins}
    return {**{name: default for name, default in defaults.items() if isinstance(default, PurePath)}, **values}


def anchored(block: Block, values: dict[str, Any], folder: Path | None) -> dict[str, Any]:
    """`values` with the relative paths of Path pins, their defaults too, starting from `folder`."""
    if folder is None or not block.path_pins:
        return values
    return map_paths(block, _with_defaults(block, values), lambda text: str(folder / text))


def _seen_from(folder: Path, path: Path) -> str:
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # on another drive
        return str(path)


def _is_there(path: Path) -> bool:
    return os.path.lexists(path) or bool(files_matching(path))


def moving(old: Path | None, new: Path) -> Rebase | None:
    """What keeps a path on its file when a whole flow moves from `old` to `new`, unless the file is there as well."""
    start = old or Path.cwd()

    def rebase(text: str) -> str:
        is_left_behind = _is_there(start / text) and not _is_there(new / text)
        return _seen_from(new, start / text) if is_left_behind else text

    return None if start == new else rebase


def is_same_folder(one: Path | None, other: Path | None) -> bool:
    return (one or Path.cwd()) == (other or Path.cwd())


def relocated(node: NodeData, old: Path | None, new: Path | None) -> NodeData:
    """The node for a flow in the folder `new`, with each path meaning the same file as from `old`."""
    if not node.block.path_pins or is_same_folder(old, new):
        return node
    absolute = anchored(node.block, dict(node.values), old or Path.cwd())
    given = _with_defaults(node.block, node.values)
    start, end = old or Path.cwd(), new or Path.cwd()
    # Anchoring tells which values are paths at all, on a pin that also takes text.
    paths = {spec.name: given[spec.name] for spec in node.block.path_pins if spec.name in given}
    paths = {name: value for name, value in paths.items() if not same(value, absolute[name])}
    moved = map_paths(node.block, paths, lambda text: _seen_from(end, start / text))
    return replace(node, values={**node.values, **moved})


def wired_paths(graph: Graph, node_ids: Iterable[str]) -> list[End]:
    """The Path pins that get text on a wire. If it is a relative path, no edit can make it mean the same elsewhere."""
    return [
        link.target
        for node_id in node_ids
        for link in graph.inbound(node_id)
        if any(spec.name == link.target.pin for spec in graph.nodes[node_id].block.path_pins)
        and not _gives_paths(graph.nodes[link.source.node_id].block, link.source.pin)
    ]


def _gives_paths(block: Block, pin: str | None) -> bool:
    """A block that takes a path and gives one, as the writers do, gives it anchored."""
    spec = block.output_pins.get(pin or "")
    return bool(block.path_pins) and spec is not None and issubclass(class_of(spec.annotation), PurePath)


def map_paths(block: Block, values: Mapping[str, Any], change: Rebase) -> dict[str, Any]:
    """`values` with `change` applied to each relative path. Text stays text, and a path a path."""
    pins = [spec for spec in block.path_pins if spec.name in values]
    return {**values, **{spec.name: _mapped(values[spec.name], spec.annotation, change) for spec in pins}}


def _mapped(value: Any, annotation: Any, change: Rebase) -> Any:
    options = {class_of(option): option for option in members(annotation)}
    if isinstance(value, str | PurePath):
        is_path = any(issubclass(cls, PurePath) for cls in options)
        text = str(value)
        if not is_path or not text.strip() or text.startswith("~") or is_address(text) or Path(text).is_absolute():
            return value
        changed = change(text)
        if isinstance(value, PurePath):
            return type(value)(changed)
        # On a pin that also takes text, text is a path only if there is such a file.
        return value if str in options and Path(changed).is_absolute() and not os.path.lexists(changed) else changed
    for cls, option in options.items():
        if cls in SEQUENCES and type(value) in (list, tuple, set, frozenset):
            return type(value)(_mapped(item, item_type(option, index), change) for index, item in enumerate(value))
        if cls in MAPPINGS and isinstance(value, dict):
            return {key: _mapped(item, item_type(option, key), change) for key, item in value.items()}
    return value
