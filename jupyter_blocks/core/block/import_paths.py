"""From an object to the dotted path that imports it, and back."""

from __future__ import annotations

import inspect
import os
import pkgutil
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from ..errors import NotFoundError, suggest
from ..language import tr
from .origins import LOOSE_MODULE_PREFIX, is_library, module_of


def import_object(path: str) -> Any:
    """What a path such as `scipy.signal.savgol_filter` names. It imports the modules on the way, so their code runs."""
    names = path.split(".")
    if not all(name.isidentifier() for name in names):
        raise NotFoundError(tr("{path} is not an import path such as statistics.median.", path=repr(path)))
    found: Any = None
    for count, name in enumerate(names, 1):
        so_far = ".".join(names[:count])
        try:
            if count > 1 and hasattr(found, name) and (count == len(names) or so_far not in sys.modules):
                found = getattr(found, name)
            elif count == 1 or so_far in sys.modules or hasattr(found, "__path__"):
                found = pkgutil.resolve_name(f"{so_far}:")  # with the colon, a failed import is not passed over
            else:
                raise ModuleNotFoundError(name=so_far)
        except (Exception, SystemExit) as error:
            raise NotFoundError(f"{path}: {_why_missing(error, so_far, found)}") from error
    return found


def _why_missing(error: BaseException, path: str, parent: Any) -> str:
    above, _, name = path.rpartition(".")
    if not isinstance(error, ModuleNotFoundError) or error.name != path:
        return tr("Importing {module} failed: {reason}", module=path, reason=f"{type(error).__name__}: {error}")
    if not above:
        return tr("No package called {name} is installed. Check the spelling, or install it.", name=repr(name))
    public = [each for each in dir(parent) if not each.startswith("_")]
    return f"{tr('{module} has nothing called {name}.', module=above, name=repr(name))} {suggest(name, public)}"


def import_path_of(obj: Any) -> str | None:
    """The shortest public path that gives `obj` back. Only modules that are imported already are looked at.

    A cell's objects and lambdas have none. Nor has a method of an instance, unless a library offers that instance,
    as with `scipy.stats.norm.pdf`.
    """
    paths = [path for path in _paths_to(obj) if all(name.isidentifier() for name in path.split("."))]
    home = module_of(obj)
    return min(paths, key=lambda path: _rank(path, home), default=None)


def _rank(path: str, home: str) -> tuple[bool, int, bool, int, str]:
    is_above_home = f"{home}.".startswith(f"{path.rpartition('.')[0]}.")
    return "._" in f".{path}", path.count("."), not is_above_home, len(path), path


def _paths_to(obj: Any) -> Iterator[str]:
    home = module_of(obj)
    if home == "__main__" or home.startswith(LOOSE_MODULE_PREFIX):
        return
    if home == os.path.__name__:  # which is posixpath or ntpath, by the platform
        home = "os.path"
    owner = getattr(obj, "__self__", None) if inspect.isroutine(obj) else None
    is_bound = owner is not None and not isinstance(owner, ModuleType)
    if is_bound and not isinstance(owner, type) and not is_library(home):
        return
    name = getattr(obj, "__name__", None)
    if name == "<lambda>":
        return
    if not isinstance(name, str):  # an instance, such as `scipy.stats.norm`, does not know what it is called
        for module_name, module in _modules_near(home):
            yield from (f"{module_name}.{key}" for key, value in list(vars(module).items()) if value is obj)
        return
    # A ufunc from outside NumPy does not say where it is from.
    says_module = isinstance(getattr(obj, "__module__", None), str) or inspect.isroutine(obj)
    for dotted in {name, getattr(obj, "__qualname__", name)}:
        for module_name, module in _modules_near(home if says_module else None):
            if _offers(module, dotted, obj, is_parent=f"{home}.".startswith(f"{module_name}.")):
                yield f"{module_name}.{dotted}"
    owner_path = import_path_of(owner) if is_bound else None
    if owner_path and getattr(owner, name, None) == obj:  # each look-up makes a new method
        yield f"{owner_path}.{name}"


def _modules_near(home: str | None) -> Iterator[tuple[str, ModuleType]]:
    """The imported modules of a package, or of all. `_operator` and `operator` count as one."""
    package = home and home.partition(".")[0].lstrip("_")
    for name, module in list(sys.modules.items()):
        is_near = package is None or name.partition(".")[0].lstrip("_") == package
        if is_near and name != "__main__" and issubclass(type(module), ModuleType):
            yield name, module


def _offers(module: ModuleType, dotted: str, obj: Any, *, is_parent: bool) -> bool:
    """Whether the module has `obj` for others to use, and did not just import it for itself."""
    first, *rest = dotted.split(".")
    namespace = vars(module)
    is_listed = first in (namespace.get("__all__") or ())
    if not (is_parent or is_listed):
        return False
    found = getattr(module, first, None) if is_parent and is_listed else namespace.get(first)  # it may load lazily
    for name in rest:
        found = getattr(found, name, None)
    return found is obj
