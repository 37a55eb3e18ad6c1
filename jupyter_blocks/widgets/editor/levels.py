"""The flow and the sub-flows that were opened in it, each as the editor shows it."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from ...core.language import tr
from ...core.secrets.redaction import clip
from ...engine.results.records import NodeRecord, NodeStatus
from ...graph.graph import Graph
from ...graph.nesting import graphs_in, inner_graph
from ...graph.titles import short_name
from ...workspace import Workspace

LONGEST_TITLE = 80


class OpenedSubFlow(Workspace):
    """A sub-flow seen through one node that uses it: its own graph, with what it did in that node's last run."""

    def __init__(self, outer: Workspace, node_id: str, own: Workspace) -> None:
        vars(self).update(vars(own))  # the very same parts, so that an edit made here is an edit of the sub-flow
        self.outer, self.node_id = outer, node_id

    @property
    def outermost(self) -> Workspace:
        return self.outer.outermost

    def path_of(self, node_id: str) -> str:
        return f"{self.outer.path_of(self.node_id)}/{node_id}"

    def ids_down_to(self, node_id: str) -> tuple[str, ...]:
        return *self.outer.ids_down_to(self.node_id), node_id

    @property
    def is_still_there(self) -> bool:
        node = self.outer.graph.nodes.get(self.node_id)
        return node is not None and inner_graph(node.block) is self.graph

    @property
    def title(self) -> str:
        node = self.outer.graph.nodes.get(self.node_id)
        return clip(short_name(node) if node else self.graph.name, LONGEST_TITLE)

    @property
    def records(self) -> Mapping[str, NodeRecord]:
        record = self.outer.records.get(self.node_id)
        inner_run = record.inner_run if record else None
        return inner_run.records if inner_run else {}

    def statuses(self, node_ids: Collection[str]) -> dict[str, NodeStatus]:
        """A sub-flow runs as a whole, so all of it goes stale with its node."""
        outer_status, records = self.outer.statuses([self.node_id])[self.node_id], self.records
        if outer_status == "stale":
            return {node_id: "stale" if node_id in records else "idle" for node_id in node_ids}
        unrun: NodeStatus = "skipped" if outer_status == "skipped" else "idle"
        return {node_id: records[node_id].status if node_id in records else unrun for node_id in node_ids}

    @property
    def firing_shown(self) -> str:
        """Which one the records are of, if there were several."""
        record = self.outer.records.get(self.node_id)
        inner_run = record.inner_run if record else None
        if record is None or inner_run is None or record.fired < 2:
            return ""
        numbers = {"number": f"{inner_run.number:,}", "count": f"{record.fired:,}"}
        if record.inner_run_failed:
            return tr("{name}: item {number} of {count}, the first that failed", name=self.title, **numbers)
        return tr("{name}: item {number} of {count}", name=self.title, **numbers)


def opened(outer: Workspace, node_id: str) -> OpenedSubFlow | None:
    own = outer.sub_flow(node_id)
    return None if own is None else OpenedSubFlow(outer, node_id, own)


def levels_down_to(level: Workspace) -> list[OpenedSubFlow]:
    return [*levels_down_to(level.outer), level] if isinstance(level, OpenedSubFlow) else []


def level_of_graph(level: Workspace, graph: Graph) -> Workspace | None:
    """The first place at or under `level` where the graph is used."""
    if level.graph is graph:
        return level
    for node in list(level.graph.nodes.values()):
        inner = inner_graph(node.block)
        below = opened(level, node.id) if inner is not None and graph in graphs_in(inner) else None
        if below is not None:
            return level_of_graph(below, graph)
    return None


def locate(level: Workspace, path: str) -> tuple[Workspace, str] | None:
    """The level and the id of the node at a path such as `group/read`. An id may hold a slash itself."""
    if path in level.graph.nodes:
        return level, path
    for index in (index for index, character in enumerate(path) if character == "/"):
        below = opened(level, path[:index]) if path[:index] in level.graph.nodes else None
        found = below and locate(below, path[index + 1 :])
        if found:
            return found
    return None
