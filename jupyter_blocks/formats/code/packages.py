"""The packages that code imports, and how to get those that are missing."""

from __future__ import annotations

import functools
import importlib.metadata
import importlib.util
import sys
from collections.abc import Iterable, Mapping

from ...core.language import tr


@functools.cache
def _distributions() -> Mapping[str, list[str]]:
    return importlib.metadata.packages_distributions()


@functools.cache
def _distribution_of(module: str) -> str | None:
    if module not in _distributions():
        _distributions.cache_clear()  # it may have been installed since
    return next(iter(_distributions().get(module, ())), None)


def packages_of(modules: Iterable[str]) -> dict[str, str | None]:
    """What pip calls each top-level module; None for a file of the user's own."""
    outside = set(modules) - sys.stdlib_module_names - {"jupyter_blocks"}
    return {module: _distribution_of(module) for module in sorted(outside)}


def missing_of(packages: Mapping[str, str | None]) -> str:
    """What to do about those that are missing, if any is. Looking for a top-level module imports nothing."""
    missing = {
        module: package
        for module, package in packages.items()
        if module not in sys.modules and importlib.util.find_spec(module) is None
    }
    names = sorted(set(filter(None, missing.values())))
    sentences = [
        tr("The module {name} is missing. Ask the flow's author for it.", name=module)
        for module, package in missing.items()
        if package is None
    ]
    if names:
        command = " ".join(["pip", "install", *names])
        sentences.append(tr("Install what it needs with: {command}", command=command))
    return " ".join(sentences)
