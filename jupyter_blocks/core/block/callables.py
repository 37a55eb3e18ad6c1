"""What any callable is called and what it takes, though a ufunc, a builtin or a partial may not say."""

from __future__ import annotations

import inspect
import re
from collections.abc import Mapping
from functools import partial
from inspect import Parameter
from types import FunctionType, ModuleType
from typing import Any

from ..types.annotations import is_instance
from .import_paths import import_path_of
from .origins import is_from_cell, is_library, is_loose, module_of, without_partials

_SECRET_NAME = re.compile(
    r"(^|_)(credentials|password|passwd|secret|secret_key|api_?key|(access|api|auth)_token)$", re.IGNORECASE
)
_WORD_BREAK = re.compile(r"[-. ]|(?<=[a-z])(?=[A-Z])")
_ANY_ARGUMENTS = [Parameter("args", Parameter.VAR_POSITIONAL), Parameter("kwargs", Parameter.VAR_KEYWORD)]


def is_function(given: Any) -> bool:
    """Whether it is written as a function or method in Python, perhaps under a decorator."""
    return not isinstance(given, type | partial) and hasattr(inspect.unwrap(given), "__code__")


def is_library_callable(given: Any) -> bool:
    """Whether it comes from an installed package, and was not written to be a block."""
    inner = without_partials(given)
    if is_from_cell(inner) or not is_library(module_of(inner)):
        return False
    if inspect.isfunction(inner) and import_path_of(inner) is None:  # as while a package's own decorator runs
        return False
    names = getattr(inspect.unwrap(code_of(inner)), "__globals__", {})
    return not any(map(_is_ours, list(names.values())))


def _is_ours(value: Any) -> bool:
    kind = type(value)  # not isinstance(), which would wake a lazy proxy
    is_named = issubclass(kind, type | FunctionType)
    name = vars(value).get("__name__") if kind is ModuleType else (value if is_named else kind).__module__
    return str(name).partition(".")[0] == "jupyter_blocks"


def is_same(one: Any, other: Any) -> bool:
    """As `is`, though each look-up of a method and each `partial(...)` makes a new object."""
    if isinstance(one, partial) and isinstance(other, partial):
        are_alike = is_same(one.func, other.func) and one.keywords.keys() == other.keywords.keys()
        mine, theirs = ([*each.args, *(value for _, value in sorted(each.keywords.items()))] for each in (one, other))
        return are_alike and len(mine) == len(theirs) and all(map(_is_same_argument, mine, theirs))
    return one is other or (inspect.isroutine(one) and inspect.isroutine(other) and one == other)


def _is_same_argument(one: Any, other: Any) -> bool:
    return one is other or (is_plain(one) and is_plain(other) and repr(one) == repr(other))


def name_of(given: Any) -> str:
    inner = without_partials(given)
    name = getattr(inner, "__name__", None)
    return name if isinstance(name, str) else (import_path_of(inner) or type(inner).__name__).rpartition(".")[2]


def lasting_name(given: Any) -> str:
    """A text that stands for the callable in any process. A block's id is made from it."""
    if isinstance(given, partial):
        keywords = sorted(given.keywords.items())
        named = (f"{name}={'' if is_secret_name(name) else _spelled(value)}" for name, value in keywords)
        return f"{lasting_name(given.func)}({', '.join([*map(_spelled, given.args), *named])})"
    if is_loose(given):
        return name_of(given)
    # A function goes by where it is defined, even one that has a shorter path: flow files hold ids made that way.
    is_routine = is_function(given) or inspect.isroutine(given)
    path = None if is_routine and not _is_shared_by_instances(given) else import_path_of(given)
    return path or f"{module_of(given)}.{getattr(given, '__qualname__', name_of(given))}"


def _is_shared_by_instances(function: Any) -> bool:
    """As `norm.pdf` and `gamma.pdf`, which are one function."""
    if not inspect.ismethod(function) or isinstance(function.__self__, type):
        return False
    owner = import_path_of(function.__self__)
    return owner is not None and "._" not in owner


def _spelled(value: Any) -> str:
    if is_plain(value):
        return repr(value)
    return lasting_name(value) if callable(value) else type(value).__name__


def is_plain(value: Any) -> bool:
    """Whether it is text, a number or None, or a list, tuple or dict of those."""
    if type(value) is dict:
        return is_plain(list(value.items()))
    if type(value) in (list, tuple):
        return all(map(is_plain, value))
    return value is None or type(value) in (bool, int, float, str)


def is_secret_name(name: str) -> bool:
    return any(_SECRET_NAME.search(each) for each in (name, _WORD_BREAK.sub("_", name)))


def code_of(given: Any) -> Any:
    """The function that runs when it is called, as far as that is known."""
    inner = without_partials(given)
    if isinstance(inner, type):
        return inner.__init__  # type: ignore[misc]
    return inner if inspect.isroutine(inner) or is_function(inner) else type(inner).__call__


def parameters_of(given: Any) -> Mapping[str, Parameter]:
    if isinstance(given, partial):

        def stand_in() -> None: ...

        stand_in.__signature__ = inspect.Signature(list(parameters_of(given.func).values()))  # type: ignore[attr-defined]
        return inspect.signature(partial(stand_in, *given.args, **given.keywords)).parameters
    if is_instance(given, "numpy", "ufunc"):  # whose signature, if it has one, differs between releases
        names = ["x"] if given.nin == 1 else [f"x{number + 1}" for number in range(given.nin)]
        found = [*(Parameter(name, Parameter.POSITIONAL_ONLY) for name in names), _ANY_ARGUMENTS[1]]
        return inspect.Signature(found).parameters
    try:
        return inspect.signature(given).parameters
    except ValueError:  # `max` and `range` can be called in several ways, so they have no signature
        return inspect.Signature(_ANY_ARGUMENTS).parameters
