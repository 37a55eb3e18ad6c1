"""`Recipe`: what a flow file says of a block that takes code to make. Only `build` runs or imports anything."""

from __future__ import annotations

import functools
import hashlib
import json
import linecache
import re
import sys
import uuid
import weakref
from collections.abc import Mapping
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

from ...core.block.base import ID_NAMESPACE, LOOSE_MODULE_PREFIX, Block, is_loose
from ...core.block.function import FunctionBlock
from ...core.block.import_paths import import_object
from ...core.block.instances import as_block
from ...core.block.kinds import BlockCategory
from ...core.block.subclasses import discovering
from ...core.errors import NotFoundError
from ...core.language import tr
from ...core.registry.decorator import block as block_of
from ..encoding.document import BlockEntry
from ..encoding.values import Decoder

_LABELS = ("name", "description")


@dataclass(frozen=True)
class Recipe:
    """With neither an import path nor a script, `defines` names a class of block that this kernel knows."""

    import_path: str = ""
    script: str = ""
    defines: str = ""
    is_editable: bool = False
    """Whether it is a Python node's."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Those of `jb.block`. This and the next two are encoded."""
    arguments: tuple[Any, ...] = ()
    keywords: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, entry: BlockEntry, scripts: Mapping[str, str]) -> Recipe | None:
        if not (entry.import_path or entry.defines):
            return None
        script = scripts[entry.code] if entry.code else ""
        origin = entry.import_path or "", script, entry.defines or "", entry.editable
        return cls(*origin, entry.options, tuple(entry.arguments), entry.keywords)

    @functools.cached_property
    def digest(self) -> str:
        """Of all that bears on what runs. It is what a person trusts."""
        options = {name: value for name, value in self.options.items() if name not in _LABELS}
        parts = [self.import_path, self.script, self.defines, options, self.arguments, self.keywords]
        return _hash(json.dumps(parts, sort_keys=True))

    @property
    def node_block_id(self) -> str:
        """A Python node's is not made of its name, or a cell's function of that name would take its place."""
        return str(uuid.uuid5(ID_NAMESPACE, _hash(self.script)))

    def build(self) -> Block:
        """Raises whatever the code does."""
        key = repr(self)
        block = _built.get(key)
        if block is None:
            origin = self._origin()
            with discovering():  # a file's block stays out of the registry, and so out of other flows
                block = self._block_from(origin)
            if self.script:
                _built[key], came_from[block] = block, self
        return block

    def _origin(self) -> Any:
        if self.import_path:
            return import_object(self.import_path)
        if self.script:
            names = vars(run_script(self.script))
            if self.defines not in names:
                raise NotFoundError(tr("Write a function, with def. Its parameters are the node's inputs."))
            return names[self.defines]
        known = block_class_named(self.defines)
        if known is None:
            raise NotFoundError(tr("Run the cell that defines {name}.", name=self.defines))
        return known

    def _block_from(self, origin: Any) -> Block:
        arguments, keywords, options = map(
            Decoder(None).decode, (list(self.arguments), dict(self.keywords), dict(self.options))
        )
        if isinstance(origin, type) and issubclass(origin, Block):
            return as_block(origin(*arguments, **keywords) if arguments or keywords else origin)
        if "categories" in options:
            options["categories"] = {BlockCategory[name] for name in options["categories"]}
        if self.is_editable:
            options["id"] = self.node_block_id
        if arguments or keywords:
            origin = functools.partial(origin, *arguments, **keywords)
        if isinstance(origin, FunctionBlock):
            if not options:
                return origin
            origin, options = origin.defined_by, {**origin.options, **options}
        return block_of(origin, **options)


_built: weakref.WeakValueDictionary[str, Block] = weakref.WeakValueDictionary()
came_from: weakref.WeakKeyDictionary[Block, Recipe] = weakref.WeakKeyDictionary()
"""The blocks that were made from a script. It is saved again as it was."""


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def file_name_of(script: str) -> str:
    """What tracebacks call it."""
    return f"<flow code {_hash(script)[:8]}>"


def run_script(script: str) -> ModuleType:
    """Once in a process, so that its blocks share its classes and its state."""
    name, file = LOOSE_MODULE_PREFIX + _hash(script)[:16], file_name_of(script)
    if name not in sys.modules:
        linecache.cache[file] = (len(script), None, [f"{line}\n" for line in script.split("\n")], file)
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = file
        try:
            with discovering():
                exec(compile(script, file, "exec", dont_inherit=True), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def block_class_named(name: str) -> type[Block] | None:
    """The one defined last, in a cell or a module. Those of other flow files do not count."""
    classes: list[type[Block]] = [Block]
    for each in classes:
        classes += each.__subclasses__()
    return next((each for each in reversed(classes) if each.__name__ == name and not _is_from_script(each)), None)


def _is_from_script(cls: type) -> bool:
    return is_loose(cls) and str(getattr(sys.modules.get(cls.__module__), "__file__", "")).startswith("<flow code")


def line_in(traceback: str, script: str) -> int | None:
    """The line of the script that was running last. It is read from text, as a Dask worker's frames come as that."""
    lines = re.findall(rf'File "{file_name_of(script)}", line (\d+)', traceback)
    return int(lines[-1]) if lines else None
