"""Which items of which streams a value descends from, and how the values of two pins therefore meet."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

Stream: TypeAlias = tuple[str, str]
"""Where items get their numbers: `(node id, pin)` for a streaming block, `(node id, "")` for a node's firings."""
Tags: TypeAlias = Mapping[Stream, Any] | None
"""Which item of each stream a value descends from."""

OUTER: Stream = ("", "")
"""In an item's tags, those of the firing that yielded it. A copy would make a chain of streaming blocks quadratic."""


def all_tags(tags: Tags) -> dict[Stream, Any]:
    """`tags` with the outer ones spelled out."""
    found: dict[Stream, Any] = {}
    while tags:
        found.update(tags)
        tags = found.pop(OUTER, None)
    return found


class Lineage(NamedTuple):
    """What is known before a run about the tags of the values at one place."""

    streams: frozenset[Stream] = frozenset()
    distinct: frozenset[Stream] = frozenset()
    """The streams that have one value here for each item, where the others may have a whole inner stream."""
    in_order: frozenset[Stream] = frozenset()
    """The streams whose numbers never go back."""
    outer: Lineage | None = None
    """Of the tags under `OUTER`."""

    def spelled_out(self) -> Lineage:
        if self.outer is None:
            return self
        levels = [self]
        for level in levels:
            if level.outer is not None:
                levels.append(level.outer)
        streams = frozenset[Stream]().union(*(level.streams for level in levels))
        return Lineage(streams, self.distinct, frozenset[Stream]().union(*(level.in_order for level in levels)))

    def numbered_in(self, stream: Stream) -> Lineage:
        own = {stream}
        return Lineage(self.streams | own, self.distinct | own, self.in_order | own, self.outer)

    def with_inner(self, stream: Stream) -> Lineage:
        own = frozenset((stream,))
        return Lineage(own, own, own, self if self.streams else None)


NO_LINEAGE = Lineage()


def merged(lineages: Sequence[Lineage]) -> Lineage:
    """Of values that come from any of several places, in any order."""
    whole = [lineage.spelled_out() for lineage in lineages]
    streams = frozenset.intersection(*(each.streams for each in whole))
    return Lineage(streams, frozenset.intersection(*(each.distinct for each in whole)))


class Match:
    """How the values of two sides meet: by their numbers in the streams of `keys`, and then in order of arrival."""

    __slots__ = ("common", "is_single", "keys", "parent", "sides")

    def __init__(self, left: Lineage, right: Lineage) -> None:
        self.sides = left, right
        self.common = sorted(left.streams & right.streams)
        # Two pins of one streaming block, such as `item` and `key`, count as one stream: the nth value of each.
        shared = {origin for origin, pin in self.common if pin}
        pins = [
            {origin: pin for origin, pin in sorted(side.streams - other.streams, reverse=True) if pin}
            for side, other in ((left, right), (right, left))
        ]
        origins = sorted((pins[0].keys() & pins[1].keys()) - shared)
        self.keys = [[*self.common, *((origin, own[origin]) for origin in origins)] for own in pins]
        """As each side names them."""
        self.is_single = [not side.distinct.isdisjoint(key) for side, key in zip(self.sides, self.keys, strict=True)]
        """Whether each side has one value for a key."""
        self.parent = self.is_single.index(True) if sum(self.is_single) == 1 else None
        """The side whose value serves a whole inner stream of the other."""

    @property
    def joined(self) -> Lineage:
        left, right = self.sides
        distinct = left.distinct | right.distinct if self.parent is None else self.sides[1 - self.parent].distinct
        keeps_order = left.in_order.issuperset(self.keys[0]) and right.in_order.issuperset(self.keys[1])
        in_order = left.in_order | right.in_order if keeps_order else frozenset()
        return Lineage(left.streams | right.streams, distinct, in_order, left.outer or right.outer)


class Pairing(NamedTuple):
    """One step in joining a node's pins. Its sides are numbered: first the pins, then the earlier steps' results."""

    left: int
    right: int
    match: Match


def pairings_of(pins: Sequence[Lineage]) -> tuple[list[Pairing], Lineage]:
    """The steps that join the pins, and the lineage of the rows. The closest relatives meet first."""
    lineages, pairings = list(pins), list[Pairing]()
    joined_into: dict[int, int] = {}

    def pair(left: int, right: int) -> int:
        match = Match(lineages[left], lineages[right])
        pairings.append(Pairing(left, right, match))
        joined_into[left] = joined_into[right] = len(lineages)
        lineages.append(match.joined)
        return len(lineages) - 1

    def latest(side: int) -> int:
        while side in joined_into:
            side = joined_into[side]
        return side

    by_origin: dict[str, list[int]] = {}
    for index, lineage in enumerate(pins):
        for origin in {origin for origin, _ in lineage.streams}:
            by_origin.setdefault(origin, []).append(index)
    # An inner stream reaches some of the pins that its outer stream reaches, so the smaller families come first.
    families = sorted({tuple(family) for family in by_origin.values()}, key=lambda family: (len(family), family))
    for family in [*families, range(len(pins))]:
        sides = deque(dict.fromkeys(map(latest, family)))
        while len(sides) > 1:  # as a balanced tree, which keeps a node with many pins cheap
            sides.append(pair(sides.popleft(), sides.popleft()))
    return pairings, lineages[-1]
