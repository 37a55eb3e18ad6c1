"""The nodes above and below some nodes."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from .plan import Plan, Route, Step


def with_all_below(plan: Plan, test: Callable[[Step], bool]) -> set[str]:
    found: set[str] = set()
    for unit in plan.units:
        for step in unit:
            if any(route.source.id in found for route in step.inbound) or test(step):
                found.update([each.id for each in unit])
                break
    return found


def with_all_above(steps: Iterable[Step], follow: Callable[[Route], bool] = lambda route: True) -> set[str]:
    return {step.id for step in steps_above(steps, follow)}


def steps_above(steps: Iterable[Step], follow: Callable[[Route], bool] = lambda route: True) -> set[Step]:
    """With `steps` themselves."""
    pending = list(steps)
    found = set(pending)
    while pending:
        for route in pending.pop().inbound:
            if route.source not in found and (route.within_loop or follow(route)):
                found.add(route.source)
                pending.append(route.source)
    return found
