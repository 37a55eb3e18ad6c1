"""A node's inbox: where arrivals wait until the node can fire. The rules of static, gathering and ordering links."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterator
from typing import Any

from ..planning.inputs import Gathered
from ..planning.lineage import Lineage, Match, Tags
from ..planning.plan import Route, Slot, Step
from .pairing import Join, Key, Parents, Row, Shelf, key_of


class _StaticPin:
    __slots__ = ("_common", "_is_parent", "_served", "fresh", "last", "open_links", "row_streams", "slot")

    def __init__(self, slot: Slot, rows: Lineage) -> None:
        self.slot = slot
        self.last: Row | None = None
        self.open_links = len(slot.routes)
        self._served: Parents | None = None
        """Where the rows are those of an inner stream: the pin's last value for each outer item."""
        if not slot.retags:  # no other pin has a stream
            self.row_streams, self.fresh = [], Shelf(())
            return
        match = Match(rows, slot.lineage)
        self.row_streams, self.fresh = match.keys[0], Shelf(match.keys[1])
        self._is_parent = match.parent == 1
        self._common = self.row_streams if self._is_parent else match.common
        if self._common and rows.distinct.isdisjoint(self._common):
            self._served = Parents(self._common, rows)

    def can_serve(self, key: Key, tags: Tags) -> bool:
        if key in self.fresh or (self.last is not None and (self.slot.fed_by_loop or not self.open_links)):
            return True
        return self._served is not None and self._is_parent and key_of(tags, self._common) in self._served.rows

    def serve(self, key: Key, tags: Tags) -> dict[Slot, Any]:
        assert self.last is not None
        served = self._served
        if served is None:
            return (self.fresh.take(key) if key in self.fresh else self.last)[0]
        outer_item = key_of(tags, self._common)
        served.move_to(outer_item)
        if key in self.fresh:
            served.keep(outer_item, self.fresh.take(key))
        return served.rows.get(outer_item, self.last)[0]


class Inbox:
    def __init__(self, step: Step) -> None:
        self.blocked_by: str | None = None
        """The failed node that keeps a gathering pin or an ordering link from ever being satisfied."""
        self.received: Counter[Slot] = Counter()
        self._holds = sum(route.slot is None for route in step.inbound)
        self._gathered: dict[Route, list[Any]] = {r: [] for r in step.inbound if r.slot and r.slot.gathers}
        ordinary = [slot for slot in step.slots if not slot.static]
        rows = step.row_lineage
        static = [slot for slot in step.slots if slot.static]
        # Where all pins are static, the first with a fresh value leads: the innermost stream.
        static.sort(key=lambda slot: (not slot.lineage.streams, slot.once, bool(slot.lineage.distinct & rows.streams)))
        self._join = Join(ordinary, step.pairings) if ordinary else None
        self._rows: deque[Row] = deque([] if step.slots else [({}, None)])
        self._shared = rows.streams if static and static[0].retags else None
        self._static = {slot: _StaticPin(slot, rows) for slot in static}
        self._empty_static_pins = len(static)

    def gather(self, route: Route, value: Any) -> None:
        self._gathered[route].append(value)

    def receive(self, slot: Slot, value: Any, tags: Tags) -> None:
        self.received[slot] += 1
        if slot.static:
            self._shelve(self._static[slot], value, tags)
        elif self._join:
            self._rows.extend(self._join.offer(slot, ({slot: value}, tags)))

    def _shelve(self, pin: _StaticPin, value: Any, tags: Tags) -> None:
        self._empty_static_pins -= pin.last is None
        pin.last = ({pin.slot: value}, tags)
        pin.fresh.put(key_of(tags, pin.fresh.streams), pin.last)

    def close(self, route: Route, failed_above: str | None) -> None:
        """Nothing more will come along `route`."""
        slot = route.slot
        if slot is None or slot.gathers:
            self.blocked_by = self.blocked_by or failed_above
        if slot is None:
            self._holds -= 1
        elif slot.static:
            pin = self._static[slot]
            pin.open_links -= 1
            if slot.gathers and not pin.open_links:
                self.received[slot] += 1
                self._shelve(pin, Gathered([value for each in slot.routes for value in self._gathered.pop(each)]), None)

    def ready_rows(self) -> Iterator[Row]:
        """Take out the rows that can fire now."""
        if self._holds or self._empty_static_pins or self.blocked_by:
            return
        pins = self._static.values()
        while True:
            if self._join or not pins:
                if not self._rows:
                    return
                tags = self._rows[0][1]
            else:
                first_fresh = next((row for pin in pins for row in pin.fresh), None)
                if first_fresh is None:
                    return
                tags = first_fresh[1]
                if tags and self._shared is not None:
                    tags = {stream: tags[stream] for stream in self._shared}
            keys = [key_of(tags, pin.row_streams) for pin in pins]
            if not all(pin.can_serve(key, tags) for pin, key in zip(pins, keys, strict=True)):
                return
            values = self._rows.popleft()[0] if self._rows else {}
            for pin, key in zip(pins, keys, strict=True):
                values.update(pin.serve(key, tags))
            yield values, tags

    def leftovers(self) -> dict[Slot, list[Any]]:
        """The values that never took part in a firing."""
        rows = [*self._rows, *(self._join.unpaired() if self._join else ())]
        rows += [row for pin in self._static.values() if not pin.slot.gathers for row in pin.fresh]
        left: dict[Slot, list[Any]] = {}
        for values, _ in rows:
            for slot, value in values.items():
                left.setdefault(slot, []).append(value)
        return left
