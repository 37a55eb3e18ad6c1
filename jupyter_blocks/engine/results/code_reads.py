"""What a block's code reads besides its inputs. It is found by following names, and none of that code runs.

The author's functions, classes and objects are read whole. Of a library's, only the attributes that the author's code
names are read, and the rest is searched for more of the author's code, such as the function inside a decorator.
"""

from __future__ import annotations

import gc
import os
import sys
from collections import ChainMap, UserDict, UserList, deque
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType, MappingProxyType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple, TypeAlias

from ...core.block.base import Block
from ...core.block.origins import is_library
from ...core.schemas.fields import UNSET
from ...core.types.annotations import is_instance
from ...core.types.values import SCALARS
from .code_names import names_in, variables_in
from .readings import (
    MOST_ENTRIES,
    Entries,
    Reading,
    attributes_of,
    content_of,
    file_at,
    has_content,
    members_of,
    namespace_of,
    variable_of,
)

MOST_OBJECTS = 10_000  # read for one block, nearest first; functions and classes do not count
MOST_SEARCHED, DEEPEST_SEARCH = 500, 6  # parts of one object of a library

_CONTAINERS = (list, tuple, set, frozenset, deque)
_VIEWS: tuple[type, ...] = (
    MappingProxyType,
    ChainMap,
    UserDict,
    UserList,
    type({}.keys()),
    type({}.values()),
    type({}.items()),
)
_NEVER_SEARCHED = (ModuleType, CodeType, FrameType, BuiltinFunctionType)
_RUN_TEXT_AS_CODE = frozenset({"eval", "exec", "globals"})
_READ_VARIABLES = {"pandas": {"eval"}, "numexpr": {"evaluate"}, "duckdb": {"sql", "query", "execute"}}


class Content(NamedTuple):
    """A list, dict, table or array as it was read, with the texts and the other objects in it."""

    readings: list[Reading]
    texts: set[str]
    objects: list[Any]


Contents: TypeAlias = dict[int, Content]
"""By id, for the blocks that are read at the same moment."""


def _read_content(value: Any) -> Content:
    try:
        reading = Reading(value, content_of)
    except Exception:  # another thread is editing it, or it only poses as a list or table
        return Content([], set(), [])
    parts = _parts_in(value)
    texts = {part for part in parts if type(part) is str}
    return Content([reading], texts, [part for part in parts if type(part) not in SCALARS])


def _parts_in(value: Any) -> list[Any]:
    """With a dict's keys, and a defaultdict's factory."""
    if not issubclass(type(value), (dict, *_CONTAINERS)) or len(value) > MOST_ENTRIES:
        return []
    return list(value) if type(value) in _CONTAINERS else gc.get_referents(value)


class CodeReads:
    def __init__(self, block: Block | None, values: Iterable[Any] = (), contents: Contents | None = None) -> None:
        """`values` are objects that the block is given, such as a function to call."""
        self.readings: list[Reading] = []
        self.functions: list[FunctionType] = []
        """The author's functions that the block may call, its own first."""
        self.assigned: set[str] = set()
        """The variables that those functions set, such as a counter."""
        self.attributes: set[str] = set()
        self.texts: set[str] = set()
        self.imports: set[str] = set()
        self._evaluating: dict[int, tuple[dict[str, Any], bool]] = {}
        """The globals of functions that take variables from text, and whether any word may be one."""
        self._read_by_name: list[Any] = []
        self._seen: dict[int, Any] = {}
        self.named: dict[int, dict[str, Any]] = {}
        """By the id of a namespace or a widget, what the code names in it."""
        self._objects_left = MOST_OBJECTS
        self._home = block and block.authors_module
        self._pending = deque([block, *values])
        self._contents = {} if contents is None else contents
        self.follow()
        self._contents = {}  # what is found later may have changed since another block read it

    @property
    def evaluates_text(self) -> bool:
        return bool(self._evaluating)

    def variables(self) -> list[tuple[str, Any]]:
        return [entry for reading in self.readings if reading.is_variable for entry in reading.entries.items()]

    def add_text(self, text: str) -> None:
        """Take in a text that the code may evaluate, such as a query that it got as an input."""
        self._read_variables_in(text)
        if self._pending:
            self.follow()

    def follow(self) -> None:
        """Read all that can be reached. Call it again after the code has run, for the modules that it imported."""
        pending = self._pending
        while True:
            while pending:
                self._visit(pending.popleft())
            # A name in one function may be looked up on what another one passes to it.
            for holder in self._read_by_name:
                self._read_named_attributes(holder)
            for text in self.texts if self._evaluating else ():
                self._read_variables_in(text)
            for name in self.imports:
                if name in sys.modules and id(sys.modules[name]) not in self._seen:
                    pending.append(sys.modules[name])
            if not pending:
                return

    def _visit(self, value: Any) -> None:
        kind = type(value)  # not isinstance(), which asks a proxy for its class
        if kind is str:
            self.texts.add(value)
        if kind in SCALARS or value is UNSET or id(value) in self._seen:
            return
        self._seen[id(value)] = value
        if kind is FunctionType:
            self._visit_function(value)
        elif issubclass(kind, type):
            self._visit_class(value)
        elif issubclass(kind, ModuleType):
            self._read_by_name.append(value)
        elif issubclass(kind, Block):
            self._visit_block(value)
        elif self._objects_left > 0:
            self._objects_left -= 1
            self._visit_object(value)
        elif self.is_authors(kind.__module__):
            self._pending.append(kind)

    def is_authors(self, module_name: object) -> bool:
        return module_name == self._home or not is_library(module_name)

    def _read(self, holder: Any, look: Any, *, is_variable: bool = False) -> Reading | None:
        try:
            reading = Reading(holder, look, is_variable=is_variable)
        except Exception:  # another thread is editing it, or it only poses as a list or table
            return None
        self.readings.append(reading)
        self._pending.extend(reading.entries.values())
        return reading

    def _read_name(self, namespace: Any, name: str, *, is_variable: bool = False) -> None:
        named = self.named.setdefault(id(namespace), {})
        if name not in named:
            named[name] = namespace.get(name, UNSET)
            self._read(namespace, lambda each: {name: each.get(name, UNSET)}, is_variable=is_variable)

    # Code

    def _visit_block(self, block: Block) -> None:
        self._pending.extend(block.author_functions())
        if self.is_authors(type(block).__module__):
            self._read_by_name.append(block)
            self._pending.append(type(block))

    def _visit_function(self, function: FunctionType) -> None:
        namespace = function.__globals__  # `__module__` is copied by `functools.wraps`
        if not self.is_authors(namespace.get("__name__")):
            self._search(function)
            return
        names = names_in(function.__code__)
        self.functions.append(function)
        self.assigned |= names.assigned
        self.attributes |= names.attributes
        self.texts |= names.texts
        self.imports |= names.imports
        if names.imports and namespace.get("__package__"):  # they may be relative
            self.imports.update(f"{namespace['__package__']}.{name}".rstrip(".") for name in names.imports)
        self._read(function, _parts_of_function)
        for name in sorted(names.globals):
            self._read_name(namespace, name, is_variable=True)
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            self._read(cell, partial(_closure_variable, name), is_variable=True)
        if {"environ", "getenv"} & (names.attributes | names.globals):
            for text in filter(str.isidentifier, names.texts):
                self._read_name(os.environ, text)
        if "globals" in names.globals:  # the name may be put together at run time
            for name, value in list(namespace.items()):
                if type(value) in SCALARS and not name.startswith("_"):
                    self._read_name(namespace, name, is_variable=True)
        is_code = _runs_text_as_code(function)
        if is_code or {"query", "eval"} & names.attributes:
            was_code = self._evaluating.get(id(namespace), (None, False))[1]
            self._evaluating[id(namespace)] = namespace, is_code or was_code

    def _read_variables_in(self, text: str) -> None:
        for namespace, is_code in self._evaluating.values():
            for name in variables_in(text, is_code=is_code):
                if name in namespace:
                    self._read_name(namespace, name, is_variable=True)

    def _visit_class(self, cls: type) -> None:
        if self.is_authors(cls.__module__):
            self._read(cls, members_of)
            self._pending.extend([*cls.__bases__, type(cls)])
            self._pending.extend(field.default_factory for field in vars(cls).get("__pydantic_fields__", {}).values())

    # Data

    def _visit_object(self, value: Any) -> None:
        kind = type(value)
        is_authors = self.is_authors(kind.__module__)
        if has_content(value):
            content = self._contents[id(value)] = self._contents.get(id(value)) or _read_content(value)
            self.readings += content.readings
            self.texts |= content.texts
            self._pending += content.objects
        elif issubclass(kind, _CONTAINERS):
            self._pending += _parts_in(value)
        elif issubclass(kind, Path):
            self._read(value, file_at)
        elif issubclass(kind, _VIEWS):  # of a list or dict that holds the content
            self._pending.extend(gc.get_referents(value))
        elif not is_authors:
            self._search(value)
            self._read_by_name.append(value)
        if is_authors or kind is SimpleNamespace or is_instance(value, "argparse", "Namespace"):
            self._read(value, attributes_of)
            self._pending.append(kind)

    def _read_named_attributes(self, holder: Any) -> None:
        namespace = namespace_of(holder)
        is_module = issubclass(type(holder), ModuleType)
        is_authors = self.is_authors(namespace.get("__name__") if is_module else type(holder).__module__)
        if is_authors:
            names = self.attributes | self.texts.intersection(namespace)
        else:
            names = self.attributes.intersection(namespace)
        for name in sorted(names):
            # A library swaps its own objects at will, as a kernel does `sys.stdout`.
            if is_authors or not is_module or type(namespace.get(name)) in SCALARS:
                self._read_name(namespace, name)
        if not is_module and is_instance(holder, "traitlets", "HasTraits"):  # a widget's `value`
            for name in self.attributes:
                if holder.has_trait(name) and name not in self.named.setdefault(id(holder), {}):
                    reading = self._read(holder, lambda each, name=name: {name: getattr(each, name)})
                    self.named[id(holder)][name] = reading.entries[name] if reading else UNSET

    def _search(self, start: Any) -> None:
        """Look for the author's code inside a library's object: a partial, a bound method, a cache, a pipeline."""
        if type(start) is partial:
            self._pending.extend([start.args, start.keywords])
        elif issubclass(type(start), (BuiltinFunctionType, type(self.follow))):  # a bound method, as `RATES.get`
            self._pending.append(start.__self__)
        found, seen = [(start, 0)], {id(start)}
        for value, depth in found:
            for part in _parts_of(value) if depth < DEEPEST_SEARCH and len(found) < MOST_SEARCHED else ():
                if type(part) in SCALARS or id(part) in seen:
                    continue
                seen.add(id(part))
                if issubclass(type(part), Block) or self.is_authors(_module_of(part)):
                    self._pending.append(part)
                else:
                    found.append((part, depth + 1))


def _module_of(value: Any) -> object:
    if type(value) is FunctionType:
        return value.__globals__.get("__name__")
    return (value if issubclass(type(value), type) else type(value)).__module__


def _parts_of(value: Any) -> list[Any]:
    kind = type(value)
    if kind is FunctionType:
        return [*map(variable_of, value.__closure__ or ()), *_parts_of_function(value).values()]
    if issubclass(kind, (type, *_NEVER_SEARCHED)) or (kind in (dict, *_CONTAINERS) and len(value) > MOST_SEARCHED):
        return []
    if kind is dict and "__builtins__" in value:  # a module's globals
        return []
    return gc.get_referents(value)


def _parts_of_function(function: FunctionType) -> Entries:
    """A reloaded module's functions get new code in place."""
    code = {"__code__": function.__code__, "__defaults__": function.__defaults__}
    return {**code, "__kwdefaults__": function.__kwdefaults__, **vars(function)}


def _closure_variable(name: str, cell: Any) -> Entries:
    return {name: variable_of(cell)}


def _runs_text_as_code(function: FunctionType) -> bool:
    names = names_in(function.__code__)
    values = (function.__globals__.get(name) for name in names.globals)
    modules = [*names.imports, *(value.__name__ for value in values if type(value) is ModuleType)]
    return bool(_RUN_TEXT_AS_CODE & names.globals) or any(
        names.attributes.intersection(_READ_VARIABLES.get(module, ())) for module in modules
    )
