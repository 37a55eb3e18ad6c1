"""Matching values from several pins into rows, one row a firing."""

from __future__ import annotations

from collections import OrderedDict, deque
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from ..planning.plan import Slot, Stream, Tags

Row: TypeAlias = tuple[dict[Slot, Any], Tags]
Key: TypeAlias = tuple[int | None, ...]


def pairing_streams(one: frozenset[Stream], other: frozenset[Stream]) -> tuple[list[Stream], list[Stream]]:
    """The streams whose item numbers must agree, as each side names them. None means first in, first out.

    Two pins of one streaming block, such as `item` and `key`, count as one stream: the nth value of each.
    """
    common = sorted(one & other)
    if common:
        return common, common
    origin = min({stream[0] for stream in one} & {stream[0] for stream in other}, default=None)
    if origin:
        return [min(each for each in one if each[0] == origin)], [min(each for each in other if each[0] == origin)]
    return [], []


def key_of(tags: Tags, streams: Sequence[Stream]) -> Key:
    if not streams:
        return ()
    return tuple([tags.get(stream) for stream in streams]) if tags else (None,)


class Shelf:
    """Rows that wait for a partner, by item number and then in order of arrival."""

    __slots__ = ("_rows", "streams")

    def __init__(self, streams: Sequence[Stream]) -> None:
        self.streams = streams
        self._rows: OrderedDict[Key, Row | deque[Row]] = OrderedDict()  # a deque takes 600 bytes: only when needed

    def __bool__(self) -> bool:
        return bool(self._rows)

    def __contains__(self, key: Key) -> bool:
        return key in self._rows

    def __iter__(self) -> Iterator[Row]:
        for rows in self._rows.values():
            yield from rows if isinstance(rows, deque) else [rows]

    def put(self, key: Key, row: Row) -> None:
        rows = self._rows.setdefault(key, row)
        if isinstance(rows, deque):
            rows.append(row)
        elif rows is not row:
            self._rows[key] = deque((rows, row))

    def take(self, key: Key) -> Row:
        rows = self._rows[key]
        if isinstance(rows, deque) and len(rows) > 1:
            return rows.popleft()
        del self._rows[key]
        return rows[0] if isinstance(rows, deque) else rows


class Pairer:
    """Joins the rows of two sides."""

    def __init__(self, left: frozenset[Stream], right: frozenset[Stream]) -> None:
        self.shelves = [Shelf(streams) for streams in pairing_streams(left, right)]
        self.onward: tuple[Pairer, int] | None = None

    def offer(self, side: int, row: Row) -> Row | None:
        """The joined row if its partner was waiting; otherwise the row waits."""
        mine, theirs = self.shelves[side], self.shelves[1 - side]
        key = key_of(row[1], mine.streams)
        if key not in theirs:
            mine.put(key, row)
            return None
        values, tags = theirs.take(key)
        values.update(row[0])
        return values, ({**tags, **row[1]} if tags and row[1] else tags or row[1])


_Group: TypeAlias = tuple[frozenset[Stream], Slot | Pairer]


class Join:
    """Pairs the values of a node's ordinary pins: by item where they share a stream, then first in, first out."""

    def __init__(self, slots: list[Slot]) -> None:
        self.pairers: list[Pairer] = []
        self._entries: dict[Slot, tuple[Pairer, int]] = {}
        groups: dict[int, _Group] = {}
        by_origin: dict[str, int] = {}
        for index, slot in enumerate(slots):
            group: _Group = (slot.streams, slot)
            for related in sorted({by_origin[origin] for origin, _ in slot.streams if origin in by_origin}):
                group = self._pair(groups.pop(related), group)
            groups[index] = group
            by_origin.update((origin, index) for origin, _ in group[0])
        unrelated = deque(groups.values())
        while len(unrelated) > 1:  # as a balanced tree, which keeps a node with many pins cheap
            unrelated.append(self._pair(unrelated.popleft(), unrelated.popleft()))
        self.streams = unrelated[0][0]

    def _pair(self, *sides: _Group) -> _Group:
        pairer = Pairer(sides[0][0], sides[1][0])
        self.pairers.append(pairer)
        for side, (_, feeder) in enumerate(sides):
            if isinstance(feeder, Pairer):
                feeder.onward = (pairer, side)
            else:
                self._entries[feeder] = (pairer, side)
        return sides[0][0] | sides[1][0], pairer

    def offer(self, slot: Slot, row: Row) -> Row | None:
        """The whole row, if this value completes one."""
        entry = self._entries.get(slot)
        while entry is not None:
            joined = entry[0].offer(entry[1], row)
            if joined is None:
                return None
            row, entry = joined, entry[0].onward
        return row

    def unpaired(self) -> Iterator[Row]:
        return (row for pairer in self.pairers for shelf in pairer.shelves for row in shelf)
