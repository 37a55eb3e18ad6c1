"""What has to happen for a node to fire: an item of this stream, a value on that arm of a condition."""

from __future__ import annotations

from typing import NamedTuple

from ...core.schemas.schema import ERROR_PIN
from ...graph.data import End
from .plan import Plan, Route, Slot, Step


class Condition(NamedTuple):
    end: End
    """The pin where a value has to appear."""
    repeats: bool
    """It may appear many times in a run."""


Conditions = frozenset[Condition]
NONE: Conditions = frozenset()


class FiringConditions:
    """Two nodes with equal conditions fire equally often, and for the same items."""

    def __init__(self, plan: Plan) -> None:
        self.of_step: dict[str, Conditions] = {}
        for unit in plan.units:
            found = self._of_loop(unit) if unit[0].in_loop else NONE.union(*map(self.of_slot, unit[0].slots))
            self.of_step.update((step.id, found) for step in unit)

    def of_route(self, route: Route) -> Conditions:
        source, start = route.source, route.link.source
        block, pin = source.block, start.pin or ""
        own = set()
        if block.streams or pin == ERROR_PIN or not block.always_gives(pin):
            own.add(Condition(End(source.id, pin), block.streams))
        elif source.handles_errors:  # a failure keeps back the values of all pins, and the run goes on
            own.add(Condition(End(source.id), False))
        if start.path:  # a part that is missing sends nothing
            own.add(Condition(start, False))
        return self.of_step[source.id] | own

    def of_slot(self, slot: Slot) -> Conditions:
        if slot.gathers:
            return NONE
        shared = frozenset.intersection(*map(self.of_route, slot.routes))
        return shared if len(slot.routes) == 1 else shared | {Condition(slot.end, True)}

    def _of_loop(self, unit: list[Step]) -> Conditions:
        ways_in = [route for step in unit for route in step.inbound if route.slot and not route.within_loop]
        shared = frozenset.intersection(*map(self.of_route, ways_in)) if ways_in else NONE
        return shared | {Condition(End(unit[0].id), True)}
