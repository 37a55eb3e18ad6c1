"""`Node`: one placement of a block in a flow."""

from __future__ import annotations

from typing import Any

from .core.block.base import Block
from .core.errors import EditError
from .core.registry.registry import registry
from .core.schemas.fields import UNSET
from .core.types.values import snapshot
from .engine.results.records import NodeStatus
from .graph.data import NodeData
from .graph.edits.nodes import change_node, set_inputs
from .graph.pins import Pins
from .workspace import Workspace


class Node:
    """Get one from `flow.add(...)` or `flow["id"]`. Showing it in a cell shows its form and outputs."""

    def __init__(self, workspace: Workspace, node_id: str) -> None:
        self._workspace, self._runner, self._graph = workspace, workspace.runner, workspace.graph
        self._id = node_id

    @property
    def _data(self) -> NodeData:
        registry.settle()
        return self._graph.node(self._id)

    @property
    def id(self) -> str:
        return self._id

    @property
    def block(self) -> Block:
        return self._data.block.current_version()

    @property
    def values(self) -> dict[str, Any]:
        """A copy of the stored values. Defaults are not among them."""
        data = self._data
        return data.block.shown_values(snapshot(dict(data.values)))

    @property
    def status(self) -> NodeStatus:
        """One of idle, stale, running, review, completed, failed, skipped and cancelled."""
        restoring = self._runner.restore()
        if restoring is not None:
            restoring.wait()
        return self._workspace.statuses([self._data.id])[self._id]

    @property
    def inputs(self) -> Any:
        self._runner.catch_up()
        return Pins(self._graph, self._id, is_output=False)

    @property
    def outputs(self) -> Any:
        self._runner.catch_up()
        return Pins(self._graph, self._id, is_output=True)

    def set(self, /, **inputs: Any) -> Node:
        """Give pins values, output pins or widgets, in place of their links. `...` removes a value."""
        with self._workspace.code_edit():
            set_inputs(self._graph, self._id, inputs)
        return self

    def configure(
        self,
        *,
        concurrency: Any = UNSET,
        retries: Any = UNSET,
        timeout: Any = UNSET,
        enable_filling: Any = UNSET,
        local: Any = UNSET,
        auto_run: Any = UNSET,
        cache: Any = UNSET,
    ) -> Node:
        """Set how many firings run at once, how often a failed one is tried again, and the seconds an attempt has.

        With `enable_filling`, a language model supplies the required inputs that have no value. With `local`, the
        node stays in the kernel when the flow runs on a cluster. With `auto_run=False`, no edit starts it. With
        `cache`, its results are kept on disk; None leaves that to its block and its flow.
        """
        for name, value in (("enable_filling", enable_filling), ("cache", cache)):
            if value is not UNSET and not isinstance(value, bool | None):
                raise EditError(f"{self._id}: {name} must be True, False or None, not {value!r}.")
        for name, value in (("local", local), ("auto_run", auto_run)):
            if value is not UNSET and not isinstance(value, bool):
                raise EditError(f"{self._id}: {name} must be True or False, not {value!r}.")
        for name, value, least in (("concurrency", concurrency, 1), ("retries", retries, 0)):
            if value is not UNSET and (type(value) is not int or value < least):
                raise EditError(f"{self._id}: {name} must be a whole number of at least {least}, not {value!r}.")
        if timeout is not UNSET and timeout is not None and not (isinstance(timeout, int | float) and timeout > 0):
            raise EditError(f"{self._id}: timeout must be a positive number of seconds or None, not {timeout!r}.")
        given = {
            "concurrency": concurrency,
            "retries": retries,
            "timeout": timeout,
            "enable_filling": enable_filling,
            "local": local,
            "auto_run": auto_run,
            "cache": cache,
        }
        options = self._data.options._replace(**{name: value for name, value in given.items() if value is not UNSET})
        with self._workspace.code_edit():
            change_node(self._graph, self._id, options=options)
        return self

    def invalidate(self) -> None:
        """Make the node stale and forget its kept results, for a change that the flow cannot see."""
        self._runner.forget_kept(self._data.id)
        with self._workspace.code_edit():
            change_node(self._graph, self._id, revision=self._data.revision + 1)

    def __repr__(self) -> str:
        if self._id not in self._graph.nodes:
            return f"<Node {self._id}, removed>"
        return f"<Node {self._id}: {self.block.name}, {self.status}>"
