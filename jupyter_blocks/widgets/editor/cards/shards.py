"""A graph dealt out to several traits, so that a small edit of a large flow is a small message.

Unlike a base with patches, they hold nothing that was removed or made secret, which a notebook would save.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, TypeVar

import traitlets

from ...messages import GraphOutline, GraphShard, GraphView, LinkView, NodeView

SHARDS = 16

_View = TypeVar("_View")
_NAMES = [f"shard_{index}" for index in range(SHARDS)]

HasShards: type = type(
    "HasShards",
    (traitlets.HasTraits,),
    {name: traitlets.Dict({"revision": 0, "nodes": [], "links": []}).tag(sync=True) for name in _NAMES},
)


class _Deal(Generic[_View]):
    """A list in shards. An item goes by its node's id, so it stays in its shard whatever happens around it."""

    def __init__(self, node_id: Callable[[_View], str]) -> None:
        self._node_id = node_id
        self._views: list[_View] | None = None
        self.indexes: list[int] = []
        self.shards: list[list[_View]] = []

    def update(self, views: list[_View]) -> None:
        if views == self._views:
            return
        self._views, self.shards = views, [[] for _ in range(SHARDS)]
        self.indexes = [hash(node_id) % SHARDS for node_id in map(self._node_id, views)]
        for view, index in zip(views, self.indexes, strict=True):
            self.shards[index].append(view)


class Dealer:
    def __init__(self) -> None:
        self._nodes = _Deal[NodeView](lambda node: node["id"])
        self._links = _Deal[LinkView](lambda link: link["target"]["node"])

    def changed_traits(self, holder: traitlets.HasTraits, graph: GraphView) -> dict[str, GraphShard | GraphOutline]:
        """The outline, and the shards that differ from the holder's."""
        self._nodes.update(graph["nodes"])
        self._links.update(graph["links"])
        changed: dict[str, GraphShard | GraphOutline] = {}
        revisions = []
        for name, nodes, links in zip(_NAMES, self._nodes.shards, self._links.shards, strict=True):
            shard: GraphShard = getattr(holder, name)
            if shard["nodes"] != nodes or shard["links"] != links:
                shard = changed[name] = GraphShard(revision=shard["revision"] + 1, nodes=nodes, links=links)
            revisions.append(shard["revision"])
        changed["outline"] = GraphOutline(
            scene=graph["scene"],
            is_import=graph["is_import"],
            trail=graph["trail"],
            blocks=graph["blocks"],
            node_shards=self._nodes.indexes,
            link_shards=self._links.indexes,
            revisions=revisions,
        )
        return changed
