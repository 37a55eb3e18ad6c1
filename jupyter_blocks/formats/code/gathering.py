"""A function or a class as a script that stands alone: with the imports, helpers and plain constants that it names."""

from __future__ import annotations
import __future__

import ast
import builtins
import contextlib
import inspect
import re
import sys
import typing
from collections import ChainMap
from collections.abc import Mapping
from types import FunctionType, ModuleType, UnionType
from typing import Any, Literal, NamedTuple

from ...core.block.base import Block, is_loose
from ...core.block.import_paths import import_path_of
from ...core.block.origins import is_library
from ...core.language import tr
from ...core.types.values import same
from ..encoding.spelling import ExpressionWriter, Namespace, quoted
from ..encoding.values import SECRET, Encoder, Unstorable
from .secret_scan import Secret, secret_in
from .sources import Source, own_functions, source_of, uses_of, written_name

LONGEST_CONSTANT = 1_000_000  # characters
_PLAIN_TYPES = (str, int, float, bool, bytes, list, dict, type(None), Any)
_FUTURE = "from __future__ import annotations"


class CannotTravel(Exception):
    """Its text says why, as a sentence."""


class _Statement(NamedTuple):
    kind: Literal["import", "constant", "definition"]
    text: str
    value: Any = None
    needs: frozenset[str] = frozenset()
    """The names that must be bound before it."""


class Script:
    """Statements by the name that each binds."""

    def __init__(self) -> None:
        self._statements: dict[str, _Statement] = {}

    def take(self, other: Script) -> bool:
        """Add the other's statements, unless one of its names means something else here."""
        for name in self._statements.keys() & other._statements.keys():
            ours, theirs = self._statements[name], other._statements[name]
            if ours.text != theirs.text or ours.value is not theirs.value:
                return False
        self._statements |= other._statements
        return True

    def makes_block(self, name: str) -> bool:
        """Whether the definition has `@jb.block` on it, and so gives its own options."""
        return re.match(r"@(\w+\.)?block\b", self._statements[name].text) is not None

    @property
    def texts(self) -> list[str]:
        return [each.text for each in self._statements.values()]

    @property
    def text(self) -> str:
        ordered: dict[str, _Statement] = {}
        seen: set[str] = set()

        def put(name: str) -> None:
            if name in self._statements and name not in seen:
                seen.add(name)
                for each in sorted(self._statements[name].needs):
                    put(each)
                ordered[name] = self._statements[name]

        for name in self._statements:
            put(name)
        imports, constants, definitions = (
            [each.text for each in ordered.values() if each.kind == kind]
            for kind in ("import", "constant", "definition")
        )
        imports = sorted(set(imports), key=lambda line: (line != _FUTURE, line.startswith("from"), line))
        head = "\n\n".join("\n".join(lines) for lines in (imports, constants) if lines)
        return "\n\n\n".join(filter(None, [head, *definitions]))


def gather(origin: Any) -> tuple[Script, str]:
    """The script, and what it calls `origin`."""
    inner = _written(origin)
    if inner is None:
        raise CannotTravel(tr("It is not a function or a class with source of its own."))
    gatherer = _Gatherer(inner.__module__)
    name = "function" if written_name(inner) == "<lambda>" else written_name(inner)
    gatherer.define(name, inner)
    gatherer.check_wrapping(name, origin, inner)
    found = secret_in(gatherer.script.text)
    if found:
        raise CannotTravel(found.reason)
    return gatherer.script, name


def _written(value: Any) -> Any:
    """The function or class that someone wrote, under its decorators."""
    if isinstance(value, Block):
        return None if isinstance(value.defined_by, type) else _written(value.defined_by)
    if callable(value) and not isinstance(value, type) and not inspect.ismethod(value):
        value = inspect.unwrap(value)
    return value if isinstance(value, FunctionType | type) else None


def _scope_of(thing: Any) -> Mapping[str, Any]:
    functions, enclosed = own_functions(thing), {}
    for function in functions:
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # not bound yet
                enclosed[name] = cell.cell_contents
    module = functions[0].__globals__ if functions else getattr(sys.modules.get(thing.__module__), "__dict__", {})
    return ChainMap(enclosed, module, vars(builtins))


class _Gatherer:
    def __init__(self, module: str) -> None:
        self.script = Script()
        self._sources: dict[str, Source] = {}
        self._module = module
        self._statements = self.script._statements
        self._meanings: dict[str, Any] = {}

    def _is_new(self, name: str, meaning: Any) -> bool:
        if name in self._meanings and self._meanings[name] is not meaning:
            raise CannotTravel(tr("The name {name} stands for two things in its code. Run its cell again.", name=name))
        is_new = name not in self._meanings
        self._meanings[name] = meaning
        return is_new

    def define(self, name: str, thing: Any) -> None:
        if not self._is_new(name, thing):
            return
        source = source_of(thing)
        if source is None:
            raise CannotTravel(tr("The source of {name} cannot be found.", name=name))
        self._sources[name] = source
        text = f"{name} = {source.text}" if isinstance(source.tree, ast.Lambda) else source.text
        try:
            uses = uses_of(text)
        except SyntaxError as error:
            raise CannotTravel(tr("{name} cannot stand alone: {reason}.", name=name, reason=error.msg)) from None
        scope = _scope_of(thing)
        _check_defaults(name, thing, source, scope)
        if any(each.__code__.co_flags & __future__.annotations.compiler_flag for each in own_functions(thing)):
            self._import(_FUTURE)
        for used in sorted(uses.at_once | uses.later | uses.optional):
            if used in scope:
                self._bind(used, scope[used], scope, uses.dotted)
            elif used not in uses.optional and used != name:
                raise CannotTravel(tr("{name} uses {other}, which is not defined.", name=name, other=used))
        self._statements[name] = _Statement("definition", text, thing, uses.at_once)

    def _import(self, line: str, name: str = "") -> None:
        self._statements[name or line] = _Statement("import", line)

    def _bind(self, name: str, value: Any, scope: Mapping[str, Any], dotted: frozenset[str] = frozenset()) -> None:
        # IPython adds `display` to the built-ins, which a plain Python lacks.
        if value is vars(builtins).get(name, ...) and not str(getattr(value, "__module__", "")).startswith("IPython"):
            return
        inner = _written(value)
        is_own = inner is not None and (inner.__module__ == self._module or is_loose(inner))
        if is_own and inner is not vars(builtins).get(inner.__name__):
            self._bind_definition(name, value, inner)
        elif isinstance(value, ModuleType):
            self._is_new(name, value)
            self._bind_module(name, value.__name__, dotted)
        elif self._is_new(name, value):
            self._bind_value(name, value, scope)

    def _bind_definition(self, name: str, value: Any, inner: Any) -> None:
        own = name if written_name(inner) == "<lambda>" else written_name(inner)
        self.define(own, inner)
        self.check_wrapping(own, value, inner)
        if own != name and self._is_new(name, value):
            self._statements[name] = _Statement("definition", f"{name} = {own}", value, frozenset({own}))

    def check_wrapping(self, name: str, value: Any, inner: Any) -> None:
        is_wrapped = (value.defined_by if isinstance(value, Block) else value) is not inner
        if is_wrapped and not getattr(self._sources[name].tree, "decorator_list", None):
            raise CannotTravel(tr("{name} was wrapped by a call. Write the wrapper as a decorator.", name=name))

    def _bind_module(self, name: str, path: str, dotted: frozenset[str]) -> None:
        self._import(f"import {path}" if path == name else f"import {path} as {name}", name)
        for chain in dotted:
            submodule = path + chain.removeprefix(name)
            if chain.startswith(f"{name}.") and submodule in sys.modules:
                self._import(f"import {submodule}")

    def _bind_value(self, name: str, value: Any, scope: Mapping[str, Any]) -> None:
        try:
            text = self._spelled(value, scope)
        except Unstorable as error:
            if str(error) == SECRET:
                raise CannotTravel(Secret(name, 0).reason) from None
            path = import_path_of(value) or _path_by_name(name, value)
            if path is None:
                message = tr(
                    "It uses the global {name}, a {type}, which cannot be written as source. Make it an input.",
                    name=name,
                    type=error,
                )
                raise CannotTravel(message) from None
            self._import(_import_line(path, name), name)
            return
        if len(text) > LONGEST_CONSTANT:
            raise CannotTravel(tr("It uses the global {name}, which is too large. Make it an input.", name=name))
        self._statements[name] = _Statement("constant", f"{name} = {text}", value)

    def _spelled(self, value: Any, scope: Mapping[str, Any]) -> str:
        if isinstance(value, re.Pattern) and isinstance(value.pattern, str):
            self._bind("re", re, scope)
            flags = re.RegexFlag(value.flags & ~re.UNICODE)
            return f"re.compile({quoted(value.pattern)}{f', {flags!r}' if flags else ''})"
        if _is_plain_alias(value):
            self._bind("typing", typing, scope)
            return repr(value)
        encoder = Encoder(None)
        encoded = encoder.encode(value)
        if encoder.had_secret or encoder.simplified:
            raise Unstorable(encoder.simplified or SECRET)
        names = Namespace(name for name, each in scope.items() if not _is_standard_class(name, each))
        text = ExpressionWriter(names, None).spell(encoded)
        for (module, name), alias in names.imports.items():
            self._bind(alias, getattr(sys.modules[module], name), scope)
        if "$record" in repr(encoded):  # a reference to a credential
            self._bind("jb", sys.modules["jupyter_blocks"], scope)
        return text


def _is_standard_class(name: str, value: Any) -> bool:
    return isinstance(value, type) and value.__name__ == name and value.__module__ in sys.stdlib_module_names


def _is_plain_alias(value: Any) -> bool:
    """Such as `Literal["a", "b"]` or `list[int] | None`, whose repr is its source."""
    origin, parts = typing.get_origin(value), typing.get_args(value)
    if origin is Literal:
        return all(type(each) in (str, int, bool, type(None)) for each in parts)
    is_built_in = origin in (list, dict, tuple, set, typing.Union, UnionType)
    return is_built_in and all(_is_plain_alias(each) or each in _PLAIN_TYPES for each in parts)


def _path_by_name(name: str, value: Any) -> str | None:
    """For an object that was imported by name and does not know it, such as `norm` of `scipy.stats`."""
    parts = type(value).__module__.split(".")
    modules = (".".join(parts[:count]) for count in range(1, len(parts) + 1))
    found = (each for each in modules if is_library(each) and vars(sys.modules.get(each, sys)).get(name) is value)
    return next((f"{each}.{name}" for each in found), None)


def _import_line(path: str, name: str) -> str:
    module, _, last = path.rpartition(".")
    if module and module not in sys.modules:  # an attribute of a class
        raise CannotTravel(tr("It uses {name}, which cannot be imported. Write {path} instead.", name=name, path=path))
    return f"from {module or 'builtins'} import {last}" + ("" if last == name else f" as {name}")


def _check_defaults(name: str, thing: Any, source: Source, scope: Mapping[str, Any]) -> None:
    """A default was worked out when the function was defined, and its source would give another now."""
    if isinstance(source.tree, ast.ClassDef):
        return
    written = [*source.tree.args.defaults, *filter(None, source.tree.args.kw_defaults)]
    held = [*(thing.__defaults__ or ()), *(thing.__kwdefaults__ or {}).values()]
    for node, value in zip(written, held, strict=False):
        if isinstance(node, ast.Name) and node.id in scope and not same(scope[node.id], value):
            message = tr(
                "{other} has changed since {name} took it as a default. Run its cell again.", name=name, other=node.id
            )
            raise CannotTravel(message)
