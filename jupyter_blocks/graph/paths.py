"""Relative paths in a flow that has a file. They are stored as they were given, and mean "from the file's folder"."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path, PurePath
from typing import Any, TypeAlias

from ..core.block.base import Block
from ..core.schemas.fitting import item_type
from ..core.types.annotations import class_of, members
from ..core.types.conversion import MAPPINGS, SEQUENCES

Rebase: TypeAlias = Callable[[str], str]


def is_address(text: str) -> bool:
    """Whether it is a URL or a data URI, which some Path pins take too."""
    return re.match(r"\s*([a-z][a-z0-9+.-]+://|data:[^,]*,)", text, re.IGNORECASE) is not None


def shortened(path: Path, folder: Path) -> Path:
    """`path` from `folder`, if it lies inside it."""
    return path.relative_to(folder) if path.is_relative_to(folder) else path


def anchored(block: Block, values: dict[str, Any], folder: Path | None) -> dict[str, Any]:
    """`values` with the relative paths of Path pins, their defaults too, starting from `folder`."""
    if folder is None or not block.path_pins:
        return values
    defaults = {spec.name: spec.default() for spec in block.path_pins}
    defaults = {name: default for name, default in defaults.items() if isinstance(default, PurePath)}
    return map_paths(block, defaults | values, lambda text: str(folder / text))


def moving(old: Path | None, new: Path) -> Rebase | None:
    """What keeps a path on its file when the flow moves from `old` to `new`, unless the file is there as well."""
    start = old or Path.cwd()

    def rebase(text: str) -> str:
        if os.path.lexists(new / text) or not os.path.lexists(start / text):
            return text
        try:
            return Path(os.path.relpath(start / text, new)).as_posix()
        except ValueError:  # on another drive
            return str(start / text)

    return None if start == new else rebase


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
