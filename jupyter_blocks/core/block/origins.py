"""Where a class, function or other callable comes from."""

from __future__ import annotations

import builtins
import os
import site
import sys
import sysconfig
from functools import partial
from pathlib import Path
from typing import Any

LOOSE_MODULE_PREFIX = "_jupyter_blocks_loose_"

_PACKAGE = str(Path(__file__).parents[2])
_LIBRARY_FOLDERS = tuple(each + os.sep for each in (sysconfig.get_path("stdlib"), *site.getsitepackages(), _PACKAGE))


def without_partials(origin: Any) -> Any:
    while isinstance(origin, partial):
        origin = origin.func
    return origin


def module_of(origin: Any) -> str:
    """The name of the module that defines it, or else its class."""
    origin = without_partials(origin)
    name = getattr(getattr(origin, "__objclass__", origin), "__module__", None)  # `str.upper` has none of its own
    if isinstance(name, str):
        return name
    owner = getattr(origin, "__self__", origin)
    return str((owner if isinstance(owner, type) else type(owner)).__module__)


def is_library(module_name: object) -> bool:
    """Whether a module came with Python or was installed, so that nobody edits it between two runs."""
    name = str(module_name)
    if name == "__main__":
        return False
    file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
    if isinstance(file, str):
        return is_library_file(file)
    return name.partition(".")[0] in sys.stdlib_module_names


def is_library_file(file: str) -> bool:
    return file.startswith(_LIBRARY_FOLDERS) or "site-packages" in file


def is_from_cell(origin: Any) -> bool:
    module = module_of(origin)
    if module == "builtins":  # which is also the module of code that `exec` ran without a name
        outermost = getattr(without_partials(origin), "__qualname__", "").partition(".")[0]
        return hasattr(origin, "__code__") or not hasattr(builtins, outermost)
    return module == "__main__" or module not in sys.modules


def is_loose(origin: Any) -> bool:
    """Whether a class or function comes from a cell or a lone file, and so has no lasting module name."""
    return is_from_cell(origin) or module_of(origin).startswith(LOOSE_MODULE_PREFIX)
