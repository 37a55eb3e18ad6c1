"""`Flow`: nodes, links and runs. Cells, forms and the canvas are all views of it."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from .core.block.base import Block
from .core.errors import EditError, NotFoundError, suggest
from .core.firing.host import Approver
from .core.registry.callables import block_for, is_block
from .core.registry.registry import registry
from .core.services import Filler, Services
from .engine.dask_client import checked_executor
from .engine.planning.plan import problems_of
from .engine.progress import ProgressBar, progress_of
from .engine.run import Run
from .engine.sub_flow import refuse_to_contain_itself
from .engine.sweep.running import Sweep
from .engine.sweep.table import table_of
from .formats.exports.python_code import to_python
from .formats.exports.svg import to_svg
from .formats.flow_file.disk import resolved
from .formats.flow_file.file import AnyPath
from .formats.flow_file.opening import opened
from .formats.run_inputs import inputs_of
from .graph.data import End, Link
from .graph.edits.links import connect, end_of, links_into, unlink
from .graph.edits.nodes import remove_node
from .graph.graph import Graph
from .graph.pins import Pin
from .graph.problems import Problem
from .graph.widget_nodes import is_hidden
from .node import Node
from .store.cache import DiskCache
from .store.history import RecordedRun
from .store.recording import StoreRecorder, recorded_runs
from .workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")


async def _fill(*arguments: Any) -> dict[str, Any]:
    from .ai.filling import propose  # which most flows never need

    return await propose(*arguments)


_SERVICES = Services(fill=cast(Filler, _fill), recorder=StoreRecorder(inputs_of), cache=DiskCache())


class _View(Collection[T], Generic[T]):
    """A live, read-only collection."""

    def __init__(self, items: Callable[[], list[T]]) -> None:
        self._items = items

    def __len__(self) -> int:
        return len(self._items())

    def __iter__(self) -> Iterator[T]:
        return iter(self._items())

    def __contains__(self, wanted: object) -> bool:
        return any(wanted in (item, getattr(item, "id", item)) for item in self._items())

    def __repr__(self) -> str:
        return repr(self._items())


class Flow:
    """Blocks wired into a pipeline. Showing it in a cell shows the editor.

    flow = jb.Flow("Penguins")
    read = flow.add(blocks.ReadTableBlock, "read", path="penguins.csv")
    plot = flow.add(blocks.PlotBlock, "plot", table=read.outputs.table, x="species", y="body_mass_g")
    figure = flow.run()[plot.outputs.figure]
    """

    def __init__(self, name: str = "Flow") -> None:
        workspace = self._workspace = Workspace(Graph(name), _SERVICES)
        self._graph, self._runner, self._file = workspace.graph, workspace.runner, workspace.file
        self._nodes: dict[str, Node] = {}
        self._file.flow = self

    @property
    def name(self) -> str:
        return self._graph.name

    # Editing

    def add(self, block: Any, id: str | None = None, /, **inputs: Any) -> Node:
        """Add a block (class, instance or name), any callable or a form. An output pin or a widget wires its input.

        With an id that exists this updates that node, and applies only the keywords that differ from the last
        call's, so that running a cell again does not undo edits made on the canvas. A keyword that is left out this
        time goes back to its default.
        """
        registry.settle()
        if hasattr(block, "_join_flow"):
            return block._join_flow(self, id, inputs)  # type: ignore[no-any-return]
        block = (
            registry.get(block) if isinstance(block, str) else block.as_block() if isinstance(block, Flow) else block
        )
        # Reading `f_locals` leaves a copy on the caller's frame, which keeps what it deletes later alive.
        local_names = {} if is_block(block) else sys._getframe(1).f_locals
        block = block_for(block, local_names).current_version()
        refuse_to_contain_itself(self._graph, block)
        node = self[self._workspace.add(block, id, inputs)]
        self._workspace.news.warn()
        return node

    def remove(self, node: Node | str) -> None:
        """Remove a node and its links."""
        with self._workspace.code_edit():
            remove_node(self._graph, self._id_of(node))

    def connect(self, source: Any, target: Any, static: bool | None = None) -> None:
        """Link an output pin or a widget to an input pin or a widget. Given two nodes, only order them."""
        with self._workspace.code_edit():
            connect(self._graph, *self._ends(source, target, create=True), static)

    def disconnect(self, source: Any, target: Any = None) -> None:
        """Remove the link from `source` to `target`. Given one input pin, remove all its links."""
        graph = self._graph
        with self._workspace.code_edit():
            if target is None and not isinstance(source, Link):
                unlink(graph, links_into(graph, end_of(graph, source, is_source=False)))
                return
            ends = (source.source, source.target) if target is None else self._ends(source, target, create=False)
            if ends not in graph.links:
                raise EditError(f"There is no link from {ends[0]} to {ends[1]}.")
            unlink(graph, [graph.links[ends]])

    def _ends(self, source: Any, target: Any, *, create: bool) -> tuple[End, End]:
        if isinstance(source, Node) and isinstance(target, Node):
            return End(self._id_of(source)), End(self._id_of(target))
        return (
            end_of(self._graph, source, is_source=True, create=create),
            end_of(self._graph, target, is_source=False, create=create),
        )

    def _id_of(self, node: Node | str) -> str:
        if isinstance(node, Node) and node._graph is not self._graph:
            raise EditError(f"The node {node.id} belongs to another flow.")
        return self._graph.node(node.id if isinstance(node, Node) else node).id

    # Reading

    def __getitem__(self, id: str) -> Node:
        self._graph.node(id)
        return self._nodes.get(id) or self._nodes.setdefault(id, Node(self._workspace, id))

    __iter__ = None

    def __contains__(self, node: object) -> bool:
        node_id = node.id if isinstance(node, Node) and node._graph is self._graph else node
        data = self._graph.nodes.get(node_id) if isinstance(node_id, str) else None
        return data is not None and not is_hidden(data)

    @property
    def nodes(self) -> Collection[Node]:
        return _View(lambda: [self[node.id] for node in list(self._graph.nodes.values()) if not is_hidden(node)])

    @property
    def links(self) -> Collection[Link]:
        """The links between nodes, each with `source`, `target` and `static`. Wired widgets are not listed."""

        def between_nodes() -> list[Link]:
            with self._graph.lock:
                hidden = {node.id for node in self._graph.nodes.values() if is_hidden(node)}
                links = self._graph.links.values()
                return [link for link in links if hidden.isdisjoint((link.source.node_id, link.target.node_id))]

        return _View(between_nodes)

    def as_block(self) -> Block:
        """This flow as a block, whose pins are its input and output nodes. It follows later edits."""
        return self._workspace.as_block()

    def problems(self, inputs: Mapping[str, Any] | None = None) -> list[Problem]:
        """What keeps the flow from running with these inputs, each with `node_id`, `field` and `message`."""
        return problems_of(self._runner.plan().steps.values(), inputs or {})

    # Files

    @classmethod
    def open(cls, path: AnyPath, *, trust: bool = False) -> Flow:
        """Load the file or create it, and save to it after every edit. One path gives one object."""
        flow = opened(resolved(path), cls)
        flow._workspace.opened()
        return flow._trusted() if trust else flow

    @classmethod
    def load(cls, path: AnyPath, *, trust: bool = False) -> Flow:
        """Read a flow file, an AutoGPT Platform export or a step list. Edits are saved only by `save`.

        Code and imports in the file are placeholders until they are trusted. `trust=True` runs them, and is remembered.
        """
        flow = cls()
        flow._file.load(resolved(path))
        return flow._trusted() if trust else flow

    @classmethod
    def from_dict(cls, data: Mapping[str, Any] | str, *, trust: bool = False) -> Flow:
        """As `load`, for the JSON of such a file."""
        flow = cls()
        flow._file.load_data(data)
        return flow._trusted() if trust else flow

    def _trusted(self) -> Flow:
        self._workspace.trust()
        return self

    @property
    def path(self) -> Path | None:
        """The flow's file, if it has one. Relative paths start from its folder."""
        return self._file.path

    def save(self, path: AnyPath | None = None, *, overwrite: bool = False, with_code: bool | None = None) -> None:
        """Write a flow file. If the flow's own was changed by someone else, that takes `overwrite=True`.

        `with_code=True` stores the source of the blocks from cells, now and from now on. False takes it out again.
        """
        self._runner.catch_up()
        self._file.save(path, overwrite=overwrite, with_code=with_code)

    def to_python(self) -> str:
        """The code that builds this flow, as `flow`."""
        self._runner.catch_up()
        return to_python(self._graph)

    def to_svg(self) -> str:
        """A picture of the nodes and wires."""
        self._runner.catch_up()
        return to_svg(self._graph)

    def history(self) -> list[RecordedRun]:
        """The recorded runs of the flow's file, newest first, from every kernel."""
        return recorded_runs(self.path)

    # Running

    @property
    def last_run(self) -> Run | None:
        """The latest run, however it was started. It also holds the values of the nodes that it reused."""
        return self._runner.last_run

    def kept_values(self, *node_ids: str, pin: str) -> list[Any]:
        """What a pin gave when its node last ran, even if that is stale: all values, or the last of a long stream.

        For a node inside a sub-flow, give the sub-flow's node first: `flow.kept_values("group", "read", pin="table")`.
        """
        records, record = self._workspace.records, None
        for node_id in node_ids:
            record = records.get(node_id)
            if record is None:
                raise NotFoundError(f"No node {node_id!r} has run there. {suggest(node_id, records)}")
            records = record.inner_run.records if record.inner_run else {}
        if record is None or pin not in record.kept:
            known = record.kept if record else ()
            raise NotFoundError(f"{'/'.join(node_ids)} has no value on {pin!r}. {suggest(pin, known)}")
        return record.kept[pin].values()

    @property
    def auto_run(self) -> bool:
        """Whether each edit is followed by an update. It leaves out sensitive and `auto_run=False` blocks."""
        return self._runner.auto_run

    @auto_run.setter
    def auto_run(self, enabled: bool) -> None:
        self._runner.auto_run = bool(enabled)
        self._runner.on_activity.notify()

    @property
    def cache(self) -> bool:
        """Whether results are kept on disk, so that a firing with the same code and inputs is not repeated."""
        return self._graph.cache

    @cache.setter
    def cache(self, enabled: bool) -> None:
        if not isinstance(enabled, bool):
            raise EditError(f"cache must be True or False, not {enabled!r}.")
        with self._workspace.code_edit():
            self._graph.set_cache(enabled)

    def clear_cache(self) -> None:
        """Forget the kept results of every node, so that the next `run()` fires them all."""
        self._runner.forget_kept()

    @property
    def executor(self) -> Any:
        """The `dask.distributed.Client` of every run that names none, the editor's too. None runs in the kernel."""
        return self._runner.executor

    @executor.setter
    def executor(self, client: Any) -> None:
        self._runner.executor = checked_executor(client)

    def run(
        self,
        inputs: Mapping[str, Any] | None = None,
        *,
        check: bool = True,
        approve: Approver = None,
        executor: Any = None,
    ) -> Run:
        """Run every node and wait. `inputs` are for the input nodes, by name.

        Raises `FlowError` if the run fails, unless `check=False`. `approve` decides reviews: True, or a function
        that takes the `Review` and returns True, False or a dict of changes. `executor` is a Dask client.
        """
        self._tell_news()
        return self._runner.run(inputs, everything=True, check=check, approve=approve, executor=executor)

    def update(
        self,
        inputs: Mapping[str, Any] | None = None,
        *,
        upto: Node | str | None = None,
        check: bool = True,
        approve: Approver = None,
        executor: Any = None,
    ) -> Run:
        """As `run`, but only for the stale nodes; with `upto`, only for that node and those above it."""
        last = None if upto is None else self._id_of(upto)
        self._tell_news()
        return self._runner.run(inputs, upto=last, check=check, approve=approve, executor=executor)

    def start(self, inputs: Mapping[str, Any] | None = None, *, approve: Approver = None, executor: Any = None) -> Run:
        """Start running every node, and return at once."""
        self._tell_news()
        return self._runner.start(inputs, everything=True, approve=approve, executor=executor)

    async def arun(
        self,
        inputs: Mapping[str, Any] | None = None,
        *,
        check: bool = True,
        approve: Approver = None,
        executor: Any = None,
    ) -> Run:
        """As `run`, for `await`."""
        self._tell_news()
        run = self._runner.start(inputs, everything=True, approve=approve, can_review=False, executor=executor)
        with ProgressBar(lambda: progress_of(run), self.name) as bar:
            await run._await(bar.tick)
        return self._runner.conclude(run, check=check)

    def sweep(
        self,
        values: Mapping[Any, Iterable[Any]],
        collect: Mapping[str, Pin] | None = None,
        *,
        inputs: Mapping[str, Any] | None = None,
        approve: Approver = None,
        executor: Any = None,
    ) -> pd.DataFrame:
        """Run each combination of the `values`, which are by input pin or input name, and give a row for each.

        `collect` names the output pins for the table; by default, the output nodes. A failed combination has its
        message in the column `error`. The flow's own values and results stay as they were.
        """
        self._tell_news()
        sweep = Sweep(self._runner, values, collect, inputs, approve=approve, executor=executor)
        with ProgressBar(sweep.progress, self.name) as bar:
            sweep.run(bar.tick)
        return table_of(sweep.grid, sweep.rows)

    def _tell_news(self) -> None:
        self._runner.catch_up()
        self._workspace.news.warn()

    def __repr__(self) -> str:
        return f"<Flow {self.name!r}: {len(self.nodes)} nodes, {len(self.links)} links>"


def workspace_of(face: Flow | Node) -> Workspace:
    """The one way in for the views and the command line."""
    return face._workspace
