"""The order of a graph's nodes, with each loop as one unit."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence


def components(sources: Mapping[str, Sequence[str]]) -> list[list[str]]:
    """The strongly connected components, each after all that feed it. `sources` gives each node's feeders.

    Tarjan's algorithm, with its own stack since a chain may be longer than Python's recursion limit.
    networkx has it too, but takes longer to import than this whole package.
    """
    found: list[list[str]] = []
    depth: dict[str, int] = {}
    lowest: dict[str, int] = {}
    unplaced: list[str] = []
    placed: set[str] = set()
    for root in sources:
        if root in placed:
            continue
        path: list[tuple[str, Iterator[str]]] = [(root, iter(sources[root]))]
        depth[root] = lowest[root] = len(unplaced)
        unplaced.append(root)
        while path:
            node, feeders = path[-1]
            for feeder in feeders:
                if feeder in placed:
                    continue
                if feeder not in depth:
                    depth[feeder] = lowest[feeder] = len(unplaced)
                    unplaced.append(feeder)
                    path.append((feeder, iter(sources[feeder])))
                    break
                lowest[node] = min(lowest[node], depth[feeder])
            else:
                path.pop()
                if lowest[node] == depth[node]:
                    found.append(unplaced[depth[node] :])
                    placed.update(found[-1])
                    del unplaced[depth[node] :]
                else:
                    lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[node])
    return found
