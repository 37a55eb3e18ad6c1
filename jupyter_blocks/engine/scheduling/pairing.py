"""Matching values from several pins into rows, one row a firing."""

from __future__ import annotations

from collections import OrderedDict, deque
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from ..planning.lineage import Lineage, Match, Pairing, Stream, Tags
from ..planning.plan import Slot

Row: TypeAlias = tuple[dict[Slot, Any], Tags]
Key: TypeAlias = tuple[Any, ...]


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


class Parents:
    """Values that have served an item of an inner stream, kept for as long as another such item may come."""

    __slots__ = ("_in_order", "_position", "rows")

    def __init__(self, streams: Sequence[Stream], children: Lineage) -> None:
        self.rows: dict[Key, Row] = {}
        self._in_order = [index for index, stream in enumerate(streams) if stream in children.in_order]
        self._position: list[Any] | None = None

    def move_to(self, key: Key) -> None:
        """A child with this key has come. In the streams that keep their order, no earlier one will."""
        position = [key[index] for index in self._in_order]
        if position != self._position:
            self._position = position
            self.rows.clear()

    def keep(self, key: Key, row: Row) -> None:
        if [key[index] for index in self._in_order] == self._position:
            self.rows[key] = row


def _joined(one: Row, other: Row) -> Row:
    return one[0] | other[0], ({**one[1], **other[1]} if one[1] and other[1] else one[1] or other[1])


class Pairer:
    """Joins the rows of two sides, one to one."""

    def __init__(self, match: Match) -> None:
        self.shelves = [Shelf(streams) for streams in match.keys]
        self.onward: tuple[Pairer, int] | None = None

    def offer(self, side: int, row: Row) -> Sequence[Row]:
        """The joined rows, if partners were waiting; otherwise the row waits."""
        mine, theirs = self.shelves[side], self.shelves[1 - side]
        key = key_of(row[1], mine.streams)
        if key in theirs:
            return (_joined(theirs.take(key), row),)
        mine.put(key, row)
        return ()


class NestedPairer(Pairer):
    """Joins each row of an inner stream with the row of the item that it came from."""

    def __init__(self, match: Match, parent_side: int) -> None:
        super().__init__(match)
        self._parent_side = parent_side
        self._served = Parents(match.keys[1 - parent_side], match.sides[1 - parent_side])

    def offer(self, side: int, row: Row) -> Sequence[Row]:
        mine, theirs, served = self.shelves[side], self.shelves[1 - side], self._served
        key = key_of(row[1], mine.streams)
        if side != self._parent_side:
            served.move_to(key)
            if key not in served.rows and key in theirs:
                served.keep(key, theirs.take(key))
            if key in served.rows:
                return (_joined(served.rows[key], row),)
        elif key in theirs:
            served.keep(key, row)
            rows = []
            while key in theirs:
                rows.append(_joined(row, theirs.take(key)))
            return rows
        mine.put(key, row)
        return ()


class Join:
    """Pairs the values of a node's ordinary pins: by item where they share a stream, then first in, first out."""

    def __init__(self, slots: list[Slot], pairings: Sequence[Pairing]) -> None:
        self._pairers: list[Pairer] = []
        self._entries: dict[Slot, tuple[Pairer, int]] = {}
        for left, right, match in pairings:
            pairer = Pairer(match) if match.parent is None else NestedPairer(match, match.parent)
            for side, feeder in enumerate((left, right)):
                if feeder < len(slots):
                    self._entries[slots[feeder]] = (pairer, side)
                else:
                    self._pairers[feeder - len(slots)].onward = (pairer, side)
            self._pairers.append(pairer)

    def offer(self, slot: Slot, row: Row) -> Sequence[Row]:
        """The whole rows that this value completes."""
        entry = self._entries.get(slot)
        rows: Sequence[Row] = (row,)
        while entry is not None and rows:
            pairer, side = entry
            rows, entry = [joined for each in rows for joined in pairer.offer(side, each)], pairer.onward
        return rows

    def unpaired(self) -> Iterator[Row]:
        return (row for pairer in self._pairers for shelf in pairer.shelves for row in shelf)
