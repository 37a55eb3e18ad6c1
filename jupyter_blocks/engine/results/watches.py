"""Whether the variables, objects and tools that a node's code read are still as they were."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

from ...core.block.base import Block
from ...core.registry.registry import registry
from .code_reads import CodeReads, Contents
from .readings import Look, Reading


class OwnEdits:
    """The places that a flow's runs write to: counters, logs and caches. They must not keep its nodes stale."""

    def __init__(self) -> None:
        self._keys: dict[int, tuple[Any, set[Any]]] = {}

    def add(self, reading: Reading, keys: Collection[Any]) -> None:
        if keys:
            self._keys.setdefault(id(reading.holder), (reading.holder, set()))[1].update(keys)

    def explain(self, reading: Reading, keys: Collection[Any]) -> bool:
        return id(reading.holder) in self._keys and self._keys[id(reading.holder)][1].issuperset(keys)

    def keep_only(self, watches: Iterable[CodeWatch]) -> None:
        if self._keys:
            holders = {id(reading.holder) for watch in watches for reading in watch.reads.readings}
            self._keys = {holder: keys for holder, keys in self._keys.items() if holder in holders}


class CodeWatch:
    def __init__(self, block: Block, values: Iterable[Any] = (), contents: Contents | None = None) -> None:
        self.reads = CodeReads(block, values, contents)
        self._own_edits: OwnEdits | None = None
        """None until the run has ended, as only then is it known what the run itself writes to."""

    def add_inputs(self, values: Iterable[Any]) -> None:
        for value in values if self.reads.evaluates_text else ():
            parts = value.values() if type(value) is dict else value if type(value) in (list, tuple) else [value]
            for part in parts:
                if type(part) is str:
                    self.reads.add_text(part)

    def end_run(self, own_edits: OwnEdits, look: Look) -> None:
        self.reads.follow()
        for reading in self.reads.readings:
            if self._may_be_own_edit(reading):
                own_edits.add(reading, look[reading])
        self._own_edits = own_edits

    def _may_be_own_edit(self, reading: Reading) -> bool:
        return not reading.is_variable or self.reads.assigned.issuperset(reading.entries)

    def changed(self, look: Look) -> bool:
        own_edits = self._own_edits
        for reading in self.reads.readings.copy():
            if not self._may_be_own_edit(reading):
                if look[reading]:
                    return True
            elif own_edits is not None:
                keys = look[reading]
                if keys and not own_edits.explain(reading, keys):
                    return True
        return False


class ToolWatch:
    """The blocks and flows that a node could call: their definitions, and what their code reads."""

    def __init__(self) -> None:
        self._tools: dict[Block, tuple[object, CodeWatch]] = {}

    def add(self, block: Block) -> None:
        if block not in self._tools:
            self._tools[block] = _version_of(block), CodeWatch(block)

    @property
    def code(self) -> list[CodeWatch]:
        return [watch for _, watch in self._tools.copy().values()]

    def changed(self, look: Look) -> bool:
        watched = self._tools.copy().items()
        return any(_version_of(block) != version or code.changed(look) for block, (version, code) in watched)


def _version_of(block: Block) -> object:
    """Read without catching up, since the caller may hold a flow's lock."""
    graph = getattr(block, "graph", None)
    if graph is not None:
        return graph.version, [_version_of(inner) for inner in list(graph.sub_flows)]
    return registry._defined.get(block.id)
