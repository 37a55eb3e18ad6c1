"""A node's inbox: where arrivals wait until the node can fire. The rules of static, gathering and ordering links."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from typing import Any

from ..planning.inputs import Gathered
from ..planning.plan import Route, Slot, Step, Stream, Tags, shared_streams
from .pairing import Join, Row, Shelf, key_of, pairing_streams


class _StaticPin:
    __slots__ = ("fresh", "last", "open_links", "row_streams", "slot")

    def __init__(self, slot: Slot, row_streams: Sequence[Stream], own_streams: Sequence[Stream]) -> None:
        self.slot = slot
        self.row_streams = row_streams
        self.fresh = Shelf(own_streams)
        self.last: Row | None = None
        self.open_links = len(slot.routes)

    @property
    def reusable(self) -> bool:
        return self.last is not None and (self.slot.fed_by_loop or not self.open_links)


class Inbox:
    def __init__(self, step: Step) -> None:
        self.blocked_by: str | None = None
        """The failed node that keeps a gathering pin or an ordering link from ever being satisfied."""
        self.received: Counter[Slot] = Counter()
        self._holds = sum(route.slot is None for route in step.inbound)
        self._gathered: dict[Route, list[Any]] = {r: [] for r in step.inbound if r.slot and r.slot.gathers}
        ordinary = [slot for slot in step.slots if not slot.static]
        static = sorted((slot for slot in step.slots if slot.static), key=lambda slot: (not slot.streams, slot.once))
        self._join = Join(ordinary) if ordinary else None
        self._rows: deque[Row] = deque([] if step.slots else [({}, None)])
        self._shared = shared_streams(static)
        row_streams = self._join.streams if self._join else self._shared
        self._static = {slot: _StaticPin(slot, *pairing_streams(row_streams, slot.streams)) for slot in static}
        self._empty_static_pins = len(static)

    def gather(self, route: Route, value: Any) -> None:
        self._gathered[route].append(value)

    def receive(self, slot: Slot, value: Any, tags: Tags) -> None:
        self.received[slot] += 1
        if slot.static:
            self._shelve(self._static[slot], value, tags)
        elif self._join:
            row = self._join.offer(slot, ({slot: value}, tags))
            if row:
                self._rows.append(row)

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
                tags = first_fresh[1] and {stream: n for stream, n in first_fresh[1].items() if stream in self._shared}
            keys = [key_of(tags, pin.row_streams) for pin in pins]
            if not all(key in pin.fresh or pin.reusable for pin, key in zip(pins, keys, strict=True)):
                return
            values = self._rows.popleft()[0] if self._rows else {}
            for pin, key in zip(pins, keys, strict=True):
                values.update((pin.fresh.take(key) if key in pin.fresh else pin.last or ({},))[0])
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
