"""The files that a path stands for, when it is a folder or a pattern such as `sales/2026-*.csv`."""

from __future__ import annotations

import glob
import os
import re
from pathlib import Path, PurePath

_WILDCARD = re.compile(r"[*?[]")
_NOT_DATA = re.compile(r"(\.|~\$).*|.*\.(ipynb|flow\.json)")  # hidden files, Office's locks, and the work itself


def is_pattern(path: PurePath) -> bool:
    """A file that really has such a name, as `report [1].csv` may, is no pattern."""
    return bool(_WILDCARD.search(str(path))) and not os.path.lexists(path)


def fixed_folder(path: PurePath) -> Path:
    """The folder itself, or the one in which a pattern starts."""
    return next(Path(each) for each in (path, *path.parents) if not is_pattern(each))


def files_matching(path: PurePath) -> list[Path]:
    """The files that fit a pattern or lie right in a folder, with `2.csv` before `10.csv`. None for any other path."""
    folder = fixed_folder(path)
    pattern = str(path.relative_to(folder)) if is_pattern(path) else "*"
    if not os.path.isdir(folder):  # noqa: PTH112 - never raises
        return []
    names = sorted(set(glob.glob(pattern, root_dir=folder, recursive=True)), key=_in_counting_order)  # noqa: PTH207
    files = (folder / name for name in names)
    return [file for file in files if not _NOT_DATA.fullmatch(file.name) and os.path.isfile(file)]  # noqa: PTH113


def _in_counting_order(name: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name
