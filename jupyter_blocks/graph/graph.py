"""The graph, and the transactions that change it."""

from __future__ import annotations

import contextlib
import itertools
import threading
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

from ..core.block.base import Block
from ..core.block.kinds import BlockType
from ..core.errors import NotFoundError, suggest
from ..core.listeners import Listeners
from .containment import Containment
from .data import End, Link, NodeData
from .secret_inputs import exposed_inputs

_Item: TypeAlias = NodeData | Link
_serials = itertools.count(1)  # one count for all graphs, as links move between them


@dataclass(slots=True)
class Change:
    """What one edit did, as `(before, after)` steps; None stands for absent."""

    steps: list[tuple[_Item | None, _Item | None]] = field(default_factory=list)
    by_user: bool = True
    """False when the graph only caught up with something else, such as a wired widget."""
    starts_runs: bool = True
    by_code: bool = False
    """Made by a call in a cell or a script, and not on the canvas or in a form."""
    cache: bool | None = None
    """What the flow's own switch was turned to, if it was."""

    def inverse(self) -> Change:
        cache = None if self.cache is None else not self.cache
        return Change([(after, before) for before, after in reversed(self.steps)], cache=cache)

    @property
    def node_ids(self) -> set[str]:
        """The nodes that changed, or whose inbound links did."""
        items = (item for step in self.steps for item in step if item is not None)
        return {item.id if isinstance(item, NodeData) else item.target.node_id for item in items}

    @property
    def only_moves(self) -> bool:
        """Whether nodes were only moved or renamed, which bears on no run."""
        return self.cache is None and all(
            isinstance(before, NodeData)
            and isinstance(after, NodeData)
            and (before.position, before.title) != (after.position, after.title)
            and before.revision == after.revision
            and all(getattr(before, name) is getattr(after, name) for name in ("block", "values", "options"))
            for before, after in self.steps
        )


class Graph:
    def __init__(self, name: str = "") -> None:
        self.name = name
        self.description = ""
        self.cache = False
        """Whether results are kept on disk, for the nodes that do not say."""
        self.file: Path | None = None
        self.folder: Path | None = None
        """Where relative paths start: the folder of its file, or of the file that it is a sub-flow in."""
        self.with_code: bool | None = None
        """Whether its file stores the code of cells' blocks. None keeps only code that came from a file."""
        self.nodes: dict[str, NodeData] = {}
        self.links: dict[tuple[End, End], Link] = {}
        self.sub_flows: dict[Block, set[str]] = {}
        """The ids of the nodes that use each sub-flow."""
        self.containment = Containment()
        self.version = 0
        """Counts the changes that bear on a run."""
        self.identity = object()
        """Tells this graph's pins from another's without keeping the graph alive."""
        self.lock = threading.RLock()
        self.on_change: Listeners[[Change]] = Listeners()
        self._inbound: dict[str, dict[tuple[End, End], Link]] = {}
        self._outbound: dict[str, dict[tuple[End, End], Link]] = {}
        self._name_counts: dict[str, int] = {}
        self._open_change: Change | None = None

    @property
    def key(self) -> str:
        """What tells the flow from others, also after a restart."""
        return f"{self.folder or Path.cwd()}/{self.name}"

    def draft(self) -> Graph:
        """A copy to try an edit on. Nothing listens to it."""
        copy = Graph(self.name)
        copy.description, copy.folder, copy.cache = self.description, self.folder, self.cache
        with self.lock:
            for item in (*self.nodes.values(), *self.links.values()):
                copy._store(None, item)  # type: ignore[arg-type]
        return copy

    def node(self, node_id: str) -> NodeData:
        try:
            return self.nodes[node_id]
        except KeyError:
            raise NotFoundError(f"The flow has no node {node_id!r}. {suggest(node_id, self.nodes)}") from None

    def some_nodes(self, only: Collection[str] | None = None) -> list[NodeData]:
        """All of them, or those with these ids. They are listed in one step, so it needs no lock."""
        nodes = list(self.nodes.values())
        return nodes if only is None else [node for node in nodes if node.id in only]

    def inbound(self, node_id: str) -> list[Link]:
        links = [*self._inbound[node_id].values()] if node_id in self._inbound else []
        if len(links) > 1:
            links.sort(key=lambda link: link.serial)
        return links

    def outbound(self, node_id: str) -> list[Link]:
        return list(self._outbound.get(node_id, {}).values())

    def is_linked(self, node_id: str) -> bool:
        return bool(self._inbound.get(node_id) or self._outbound.get(node_id))

    def free_id(self, stem: str) -> str:
        """`stem`, or `stem_2`, `stem_3` and so on if that is taken."""
        node_id = stem
        while node_id in self.nodes:
            count = self._name_counts[stem] = self._name_counts.get(stem, 1) + 1
            node_id = f"{stem}_{count}"
        return node_id

    def next_serial(self) -> int:
        return next(_serials)

    @contextlib.contextmanager
    def edit(self, *, by_user: bool = True, starts_runs: bool = True, by_code: bool = False) -> Iterator[None]:
        """Make the `swap`s inside one change: all of them, or none if one raises. Edits inside it join it."""
        with self.lock:
            if self._open_change is not None:
                yield
                return
            change = self._open_change = Change([], by_user, starts_runs, by_code)
            try:
                yield
                self._mark_secret_inputs(change)
            except BaseException:
                for before, after in change.inverse().steps:
                    self._store(before, after)
                self.cache ^= change.cache is not None
                raise
            finally:
                self._open_change = None
            self.version += not change.only_moves
        if change.steps or change.cache is not None:
            self.on_change.notify(change)

    def set_cache(self, enabled: bool) -> None:
        with self.edit(starts_runs=False):
            assert self._open_change is not None
            if enabled != self.cache:
                self.cache = self._open_change.cache = enabled

    def _mark_secret_inputs(self, change: Change) -> None:
        for node_id in change.node_ids:
            if node_id in self.nodes and self.nodes[node_id].block.may_hold_secrets:
                for node in exposed_inputs(self.nodes, self.inbound(node_id) + self.outbound(node_id)):
                    self.swap(node, replace(node, values={**node.values, "secret": True}))

    def swap(self, before: _Item | None, after: _Item | None) -> None:
        """Add, replace or remove one node or link, inside `edit`."""
        assert self._open_change is not None
        if isinstance(after, NodeData) and after.block.block_type is BlockType.AGENT:
            self.containment.check(after.block)
        self._store(before, after)
        self._open_change.steps.append((before, after))

    def _store(self, before: _Item | None, after: _Item | None) -> None:
        if isinstance(before, NodeData) and before.block in self.sub_flows:
            users = self.sub_flows[before.block]
            users.discard(before.id)
            self.containment.count(before.block, -1)
            if not users:
                del self.sub_flows[before.block]
        if isinstance(after, NodeData):
            self.nodes[after.id] = after
            if after.block.block_type is BlockType.AGENT:
                self.sub_flows.setdefault(after.block, set()).add(after.id)
                self.containment.count(after.block, 1)
        elif isinstance(after, Link):
            key = after.source, after.target
            self.links[key] = after
            self._inbound.setdefault(after.target.node_id, {})[key] = after
            self._outbound.setdefault(after.source.node_id, {})[key] = after
        elif isinstance(before, NodeData):
            del self.nodes[before.id]
        elif isinstance(before, Link):
            key = before.source, before.target
            del self.links[key], self._inbound[before.target.node_id][key], self._outbound[before.source.node_id][key]


SubFlowMaker: TypeAlias = Callable[[Graph], Block]
"""Gives the block that runs a new graph. Running is the business of a higher layer, which passes this down."""
