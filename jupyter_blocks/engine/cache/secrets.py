"""Where a flow's secrets are, which the cache must not keep."""

from __future__ import annotations

from weakref import WeakKeyDictionary

from ..firing.filling import secrets_of
from ..firing.run_state import RunState
from ..planning.plan import Plan
from ..planning.privacy import private_nodes
from ..planning.reach import with_all_above


class _Places:
    def __init__(self, plan: Plan) -> None:
        private = private_nodes(plan)
        self.above = with_all_above(plan.steps[node_id] for node_id in private)
        self.holders = [step for step in plan.steps.values() if step.block.may_hold_secrets or step.id in private]


_places: WeakKeyDictionary[Plan, _Places] = WeakKeyDictionary()


def _places_in(plan: Plan) -> _Places:
    return _places.get(plan) or _places.setdefault(plan, _Places(plan))


def leads_to_secret(node_id: str, plan: Plan) -> bool:
    """A secret may be picked out of any value on the way to its pin, and is not known as one until it gets there."""
    return node_id in _places_in(plan).above


def secrets_in_run(run: RunState) -> list[str]:
    given = [run.visible_inputs[name] for name in run.secret_inputs]
    held = secrets_of(run.plan, run.records, _places_in(run.plan).holders)
    return [*held, *(each for each in given if isinstance(each, str))]
