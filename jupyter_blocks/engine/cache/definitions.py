"""The digest of a block or a function, with all that `CodeReads` finds it to read."""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import os
import sys
from collections.abc import Iterable
from functools import cached_property, lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

from ...core.block.base import Block
from ...core.block.origins import is_library, is_library_file, is_loose
from ...core.schemas.fields import UNSET
from ...core.types.annotations import is_instance
from ...core.types.values import SCALARS, is_table
from ..results.code_names import names_in
from ..results.code_reads import CodeReads
from ..results.readings import Reading, members_of, variable_of
from .digests import CODE, LARGE, Digester, NoDigestError, digest_of_scalars
from .tallies import tallies_in
from .versions import installed_version, own_version, version_of

_BOOKKEEPING = ("_abc_impl", "_value2member_map_", "_hashable_values_", "__signature__", "__annotate_func__")
_ENGINE_ATTRIBUTES = ("input_pins", "output_pins", "constructor_arguments", "is_set_up", "replaced_by_setup")


class Definition:
    """Raises `NoDigestError` if the code reads something whose content cannot be read."""

    def __init__(self, subject: Any, *, may_import: bool = True) -> None:
        self._subject, self._may_import = subject, may_import
        self._large: dict[int, tuple[Any, bytes]] = {}
        self._read()

    def _read(self) -> None:
        subject = self._subject
        reads = CodeReads(subject) if isinstance(subject, Block) else CodeReads(None, [subject])
        while _import_authors_modules(reads, self._may_import):
            reads.follow()
        self.reads = reads
        self.tallies = tallies_in(reads.functions) - reads.texts
        self._walk()

    def _walk(self) -> None:
        walk = _Walk(self.reads, self.tallies, self._large)
        self.digest = walk.digest(self._subject)
        self.code, self.paths = walk.code, walk.paths
        self._readings = [each for each in self.reads.readings if walk.depends_on(each)]
        self._quick_readings = [each for each in self._readings if not _is_slow_to_compare(each.holder)]

    def add_texts(self, texts: Iterable[str]) -> None:
        """Inputs that the code may evaluate."""
        count = len(self.reads.readings)
        for text in texts:
            self.reads.add_text(text)
        if len(self.reads.readings) > count:
            self._walk()

    def seems_changed(self) -> bool:
        """Quick enough to ask before each firing, as another node may have set a variable."""
        return any(each.changed_keys() for each in self._quick_readings)

    def renew(self) -> None:
        """Take in all that has changed, also inside a library's object, such as a generator of random numbers."""
        if any(each.changed_keys() for each in self._readings):
            self._large = {}
            self._read()
        else:
            self._walk()


def _is_slow_to_compare(value: Any) -> bool:
    return is_table(value) or is_instance(value, "numpy", "ndarray")


def _import_authors_modules(reads: CodeReads, may_import: bool) -> bool:
    """Those that the code imports as it runs, which could not be read before. Gives whether there were any."""
    count = len(sys.modules)
    for name in sorted(reads.imports):
        if not _is_authors_package(name.partition(".")[0]):
            continue
        if not may_import and name not in sys.modules:
            raise NoDigestError(name)
        with contextlib.suppress(Exception):  # the firing will tell of it
            module = importlib.import_module(name)
            for inner in sorted(reads.attributes - vars(module).keys()) if hasattr(module, "__path__") else ():
                if may_import and importlib.util.find_spec(f"{name}.{inner}"):
                    importlib.import_module(f"{name}.{inner}")
    return len(sys.modules) > count


def _is_authors_package(name: str) -> bool:
    if name in sys.modules:
        return not is_library(name)
    spec = importlib.util.find_spec(name) if name and name not in sys.stdlib_module_names else None
    places = [spec.origin or "", *(spec.submodule_search_locations or ())] if spec else []
    return bool(places) and not any(map(is_library_file, places))


class _Walk(Digester):
    def __init__(self, reads: CodeReads, tallies: set[str], large: dict[int, tuple[Any, bytes]]) -> None:
        super().__init__(self._digest_of_code)
        self._reads, self._tallies, self._large = reads, tallies, large
        self.code: dict[str, Any] = {}
        """The author's classes and functions by name, which a kept value may refer to."""
        self._numbers: dict[int, tuple[int, Any]] = {}
        self._met: dict[int, Any] = {}

    def depends_on(self, reading: Reading) -> bool:
        if reading.is_variable:
            return not self._tallies.issuperset(reading.entries)
        return id(reading.holder) in self._met or id(reading.holder) in self._reads.named

    def _digest(self, value: Any) -> bytes:
        if type(value) in SCALARS:
            return super()._digest(value)
        self._met[id(value)] = value
        if issubclass(type(value), Block) or is_instance(value, "traitlets", "HasTraits"):
            return self._digest_of_code(value)
        if id(value) in self._large:
            return self._large[id(value)][1]
        before, code_met = self.size, len(self._numbers)
        digest = super()._digest(value)
        if self.size - before >= LARGE and len(self._numbers) == code_met and _is_slow_to_compare(value):
            self._large[id(value)] = value, digest
        return digest

    def _parts(self, value: Any) -> Iterable[Any]:
        if value is os.environ:  # the variables that the code names are added to its function
            return []
        if type(value) is cached_property:
            return [value.func]
        return super()._parts(value)

    def _digest_of_code(self, value: Any) -> bytes:
        """In full where it is first met, and from then on by its number, as functions call each other in circles."""
        kind = type(value)
        if issubclass(kind, type) and not self._reads.is_authors(value.__module__):
            return digest_of_scalars((value.__module__, value.__qualname__, version_of(str(value.__module__))))
        if id(value) in self._numbers:
            return digest_of_scalars(("again", self._numbers[id(value)][0]))
        self._numbers[id(value)] = len(self._numbers), value
        if kind is FunctionType:
            parts = self._parts_of_function(value)
        elif issubclass(kind, type):
            parts = self._parts_of_class(value)
        elif issubclass(kind, ModuleType):
            parts = [version_of(value.__name__), self._named_in(vars(value))]
            parts += [value.__name__] if is_library(value.__name__) else []
        elif issubclass(kind, Block):
            parts = self._parts_of_block(value)
        else:  # a widget
            parts = [kind, self._named_in(value)]
        return self._items(parts)

    def _named_in(self, holder: Any, names: Iterable[str] | None = None) -> dict[str, Any]:
        entries = {} if holder is None else self._reads.named.get(id(holder), {})
        return self._relevant({name: entries.get(name, UNSET) for name in (entries if names is None else names)})

    def _relevant(self, entries: Any) -> dict[str, Any]:
        names = sorted(entries.keys() - self._tallies)
        return {name: entries[name] for name in names if entries[name] is not UNSET}

    def _parts_of_function(self, function: FunctionType) -> list[Any]:
        namespace, code = function.__globals__, function.__code__
        module = str(namespace.get("__name__"))
        closure = dict(zip(code.co_freevars, map(variable_of, function.__closure__ or ()), strict=True))
        if not self._reads.is_authors(module):
            own = [module, code.co_qualname, version_of(module), _digest_of_bytecode(code)]
            inside = {name: each for name, each in closure.items() if _may_configure(each)}
            return [*own, inside, vars(function).get("__wrapped__")]
        self.code[name_of(function)] = function
        names = names_in(code)
        variables = {name: namespace.get(name, UNSET) for name in names.globals}
        if self._reads.evaluates_text:
            variables |= self._named_in(namespace)
        return [
            _digest_of_bytecode(code),
            version_of(module),
            function.__defaults__,
            function.__kwdefaults__,
            *map(self._relevant, (vars(function), closure, variables)),
            self._named_in(os.environ, filter(str.isidentifier, names.texts)),
            [self._imported(name, namespace.get("__package__")) for name in sorted(names.imports)],
        ]

    def _imported(self, name: str, package: str | None) -> list[Any]:
        """A library counts the same before and after the first firing has imported it."""
        top = name.partition(".")[0]
        found = [sys.modules.get(each) for each in (top, name, f"{package}.{name}".rstrip("."))]
        modules = [module for module in found if module is not None and not is_library(module.__name__)]
        return modules or [installed_version(top) if top else ""]

    def _parts_of_class(self, cls: type) -> list[Any]:
        self.code[name_of(cls)] = cls
        members = {name: each for name, each in members_of(cls).items() if name not in _BOOKKEEPING}
        own = {name: each for name, each in members.items() if type(each).__name__ != "member_descriptor"}
        fields = vars(cls).get("__pydantic_fields__", {})
        return [cls.__qualname__, cls.__bases__, self._relevant(own), [*map(_parts_of_field, fields.items())]]

    def _parts_of_block(self, block: Block) -> list[Any]:
        if block.is_built_in:
            if hasattr(block, "graph"):  # a flow
                raise NoDigestError(block.name)
            return [block.id, own_version(), block.constructor_arguments]
        named = {**self._named_in(vars(block)), **block.replaced_by_setup}
        attributes = {name: each for name, each in named.items() if name not in _ENGINE_ATTRIBUTES}
        pins = [[_parts_of_field((name, spec.info)) for name, spec in each.items()] for each in _pins_of(block)]
        is_class = block.defined_by is type(block)
        schemas = [block.input_schema, block.output_schema] if is_class else []
        given = block.constructor_arguments if is_class and is_library(type(block).__module__) else None
        return [block.defined_by, *block.author_functions(), self._relevant(attributes), pins, schemas, given]


def _pins_of(block: Block) -> list[Any]:
    return [block.input_pins, block.output_pins]


def _parts_of_field(field: tuple[str, Any]) -> list[Any]:
    name, info = field
    return [name, info.annotation, info.metadata, None if info.is_required() else info.default, info.default_factory]


def _may_configure(value: Any) -> bool:
    """Of what a library's function closes over. The rest is its own business, such as a cache."""
    return type(value) in SCALARS or type(value) in (tuple, frozenset) or issubclass(type(value), CODE)


def name_of(code: Any) -> str:
    """Of a class or a function. A cell's or a lone file's module may be called otherwise in another process."""
    return code.__qualname__ if is_loose(code) else f"{code.__module__}:{code.__qualname__}"


@lru_cache(maxsize=4096)
def _digest_of_bytecode(code: CodeType) -> bytes:
    """Without its file and its line numbers, so that a comment or another cell changes nothing."""
    constants = [_digest_of_bytecode(each) if type(each) is CodeType else each for each in code.co_consts]
    shape = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags & 0x3AF
    names = code.co_name, code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars
    return Digester(lambda each: each.__name__.encode()).digest(
        [code.co_code, code.co_exceptiontable, constants, shape, names]
    )
