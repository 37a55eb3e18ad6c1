"""Which release of a package a name comes from."""

from __future__ import annotations

import sys
from functools import cache
from pathlib import Path

from xxhash import xxh3_128

from ...core.block.origins import LOOSE_MODULE_PREFIX, is_library

_PACKAGE = Path(__file__).parents[2]
_UNDER_THE_LIBRARY = ("duckdb", "numpy", "pandas", "pyarrow", "pydantic")


def version_of(module_name: str) -> str:
    """Of a module that is imported. After an upgrade, only the module itself knows that it is still the old one."""
    package = module_name.partition(".")[0]
    if package == "__main__" or package.startswith(LOOSE_MODULE_PREFIX) or package not in sys.modules:
        return ""
    if package == _PACKAGE.name:
        return own_version()
    stated = getattr(sys.modules.get(package), "__dict__", {}).get("__version__")
    return f"{installed_version(package, is_library(module_name))} {stated if isinstance(stated, str) else ''}".strip()


@cache
def installed_version(package: str, is_installed: bool = True) -> str:
    if package in sys.stdlib_module_names:
        return ""  # Python's own version is in every key
    from importlib import metadata

    try:
        return metadata.version(package)
    except (metadata.PackageNotFoundError, ValueError):  # as scikit-learn, it may have another name
        names = _distributions().get(package, ()) if is_installed else ()
        return " ".join(sorted({each.version for name in names for each in metadata.distributions(name=name)}))


@cache
def _distributions() -> dict[str, list[str]]:
    from importlib import metadata

    return dict(metadata.packages_distributions())


@cache
def own_version() -> str:
    """By the code that makes results, which a checkout changes without a new number."""
    hasher = xxh3_128(" ".join(map(installed_version, _UNDER_THE_LIBRARY)).encode())
    for layer in ("ai", "blocks", "core"):
        for file in sorted((_PACKAGE / layer).rglob("*.py")):
            hasher.update(file.read_bytes())
    return hasher.hexdigest()
