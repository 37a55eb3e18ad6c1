"""A graph dealt out to several traits, so that a small edit of a large flow is a small message.

Unlike a base with patches, they hold nothing that was removed or made secret, which a notebook would save.
"""

from __future__ import annotations

from typing import TypeVar

import traitlets

from ...messages import GraphOutline, GraphShard, GraphView

SHARDS = 16

_View = TypeVar("_View")
_NAMES = [f"shard_{index}" for index in range(SHARDS)]

HasShards: type = type(
    "HasShards",
    (traitlets.HasTraits,),
    {name: traitlets.Dict({"revision": 0, "nodes": [], "links": []}).tag(sync=True) for name in _NAMES},
)


def changed_traits(holder: traitlets.HasTraits, graph: GraphView) -> dict[str, GraphShard | GraphOutline]:
    """The outline, and the shards that differ from the holder's."""
    node_shards = [hash(node["id"]) % SHARDS for node in graph["nodes"]]
    link_shards = [hash(link["target"]["node"]) % SHARDS for link in graph["links"]]
    dealt = zip(_NAMES, _dealt(graph["nodes"], node_shards), _dealt(graph["links"], link_shards), strict=True)
    changed: dict[str, GraphShard | GraphOutline] = {}
    revisions = []
    for name, nodes, links in dealt:
        shard: GraphShard = getattr(holder, name)
        if shard["nodes"] != nodes or shard["links"] != links:
            shard = changed[name] = GraphShard(revision=shard["revision"] + 1, nodes=nodes, links=links)
        revisions.append(shard["revision"])
    changed["outline"] = GraphOutline(
        scene=graph["scene"],
        is_import=graph["is_import"],
        trail=graph["trail"],
        blocks=graph["blocks"],
        node_shards=node_shards,
        link_shards=link_shards,
        revisions=revisions,
    )
    return changed


def _dealt(views: list[_View], indexes: list[int]) -> list[list[_View]]:
    shards: list[list[_View]] = [[] for _ in range(SHARDS)]
    for view, index in zip(views, indexes, strict=True):
        shards[index].append(view)
    return shards
