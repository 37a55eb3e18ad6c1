"""Finding blocks in modules, packages and folders, and checking that they keep the rules."""

from __future__ import annotations

import hashlib
import importlib
import pkgutil
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from ..block.base import LOOSE_MODULE_PREFIX, Block, fresh_id
from ..block.function import FunctionBlock
from ..block.instances import is_concrete, shared_instance
from ..errors import BlockDefinitionError, NotFoundError


def modules_in_package(package: ModuleType) -> Iterator[ModuleType]:
    yield package
    for found in pkgutil.walk_packages(getattr(package, "__path__", ()), f"{package.__name__}."):
        if _is_scanned(found.name.rpartition(".")[2]):
            yield importlib.import_module(found.name)


def modules_at(path: Path) -> Iterator[ModuleType]:
    """Run a Python file, or each one in a folder and below it."""
    if not path.exists():
        raise NotFoundError(f"There is no file or folder {str(path)!r} to find blocks in.")
    if path.suffix.lower() == ".ipynb":
        raise BlockDefinitionError(f"{path} is a notebook. Copy the cells that define its blocks into a .py file.")
    if path.is_file():
        yield _load(path)
    for file in sorted(path.rglob("*.py")):
        if all(_is_scanned(part) for part in file.relative_to(path).parts):
            yield _load(file)


def _is_scanned(name: str) -> bool:
    return not name.startswith((".", "_", "test_")) and name not in ("conftest.py", "tests")


def _load(file: Path) -> ModuleType:
    name = LOOSE_MODULE_PREFIX + hashlib.sha256(bytes(file.resolve())).hexdigest()[:16]
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(file)
    try:  # compiled afresh: cached bytecode misses an edit made within the same second
        exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))
    except Exception as error:
        raise BlockDefinitionError(f"{file}: {type(error).__name__}: {error}") from error
    return module


def blocks_in(module: ModuleType) -> Iterator[Block]:
    """The blocks that a module defines. The first broken rule raises, naming the file."""
    for member in dict.fromkeys(each for each in vars(module).values() if isinstance(each, type | Block)):
        if getattr(member, "__module__", None) != module.__name__:
            continue
        if isinstance(member, Block):
            if isinstance(member, FunctionBlock):
                yield member
        elif issubclass(member, Block) and is_concrete(member):
            try:
                yield _checked(member)
            except Exception as error:
                raise BlockDefinitionError(f"{module.__file__}: {error}") from error


def _checked(cls: type[Block]) -> Block:
    if not cls.__name__.endswith("Block"):
        raise BlockDefinitionError(f"the class {cls.__name__} must have a name that ends in 'Block'.")
    block = shared_instance(cls)
    if not block.has_own_id:
        raise BlockDefinitionError(f"{block.name} needs an id that is a UUID. {fresh_id()}")
    for spec in (*block.input_pins.values(), *block.output_pins.values()):
        if not spec.is_schema_field:
            raise BlockDefinitionError(f"the field {spec.name!r} of {block.name} must be a SchemaField(...).")
    return block
