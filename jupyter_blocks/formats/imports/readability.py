"""Making another tool's flow easy to read on the canvas."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from statistics import median

from ...graph.edits.nodes import change_node
from ...graph.graph import Graph

CARD_WIDTH = 184
WIRED_CARDS_APART, STACKED_CARDS_APART = 240, 290  # from corner to corner
LEAST_SCALE_ACROSS, LEAST_SCALE_DOWN = 0.4, 0.7  # AutoGPT's cards are 2.5 times as wide as ours, but not as tall


def numbered(names: Mapping[str, str]) -> dict[str, str]:
    """Each node's name, followed by a number where several have the same."""
    totals, seen = Counter(names.values()), Counter[str]()
    titles = {}
    for node_id, name in names.items():
        seen[name] += 1
        titles[node_id] = f"{name} {seen[name]}" if totals[name] > 1 else name
    return titles


def _scale_down(places: list[tuple[float, float]]) -> float:
    """As far as leaves room for the cards that stand above each other."""
    gaps = []
    for shift in (0, CARD_WIDTH):  # two cards that share a column fall in one band, in one of these two cuttings
        banded = sorted(((x + shift) // (2 * CARD_WIDTH), y, x) for x, y in places)
        gaps += [b[1] - a[1] for a, b in pairwise(banded) if a[0] == b[0] and abs(a[2] - b[2]) < CARD_WIDTH]
    return max(LEAST_SCALE_DOWN, STACKED_CARDS_APART / max(STACKED_CARDS_APART, min(gaps, default=math.inf)))


def draw_closer(graph: Graph) -> None:
    """Shrink a layout that was made for larger cards, and keep its shape."""
    with graph.edit(by_user=False, starts_runs=False):
        places = {node.id: node.position for node in graph.nodes.values() if node.position}
        wired = [(source.node_id, target.node_id) for source, target in graph.links]
        spans = [abs(places[one][0] - places[other][0]) for one, other in wired if one in places and other in places]
        if not spans or median(spans) < 2 * WIRED_CARDS_APART:
            return
        across = max(LEAST_SCALE_ACROSS, WIRED_CARDS_APART / median(spans))
        down = _scale_down([(x * across, y) for x, y in places.values()])
        for node_id, (x, y) in places.items():
            change_node(graph, node_id, position=(round(x * across), round(y * down)))
