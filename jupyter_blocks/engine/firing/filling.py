"""Filling a firing's missing inputs: what a model is told, and what it never is."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any

from ...core.block.kinds import BlockType
from ...core.errors import BlockExecutionError, BlockInputError
from ...core.language import tr
from ...core.schemas.complaints import Complaint
from ...core.schemas.fields import UNSET
from ...core.schemas.schema import check_values
from ...core.secrets.redaction import secrets_in
from ...graph.paths import anchored
from ...graph.problems import input_default
from ...graph.widget_nodes import is_hidden
from ..planning.plan import Plan, Route, Step, Tags
from ..results.records import Kept, NodeRecord

if TYPE_CHECKING:
    from .attempt import Attempt

MOST_VALUES_TOLD = 20  # of one pin


class Filler:
    propose: Callable[..., Awaitable[dict[str, Any]]]
    """Takes the block, the inputs' names, what is known, the secrets, a check and the host. `flow.py` supplies it."""


filler = Filler()


async def filled_inputs(attempt: Attempt, values: Mapping[str, Any], tags: Tags) -> dict[str, Any]:
    step, scheduler = attempt.node.step, attempt.node.scheduler
    block, plan, pins = step.block, scheduler.plan, ", ".join(step.to_fill)
    known = {f"Run input {name}": value for name, value in open_inputs(plan, scheduler.inputs).items()}
    known |= known_fields(step, values) | _results_above(plan, scheduler.records, step, tags)
    secrets = secrets_of(plan, scheduler.records)
    for name, value in scheduler.visible_inputs.items():
        if f"Run input {name}" not in known:
            secrets += secrets_in(value, whole=True)
    if not known:
        raise BlockInputError(
            tr("There is nothing to fill {pins} from: give the flow an input, or link a node to this one.", pins=pins)
        )

    def check(proposed: Mapping[str, Any]) -> list[Complaint]:
        return check_values(block.input_schema, anchored(block, {**values, **proposed}, step.folder))

    try:
        filled = await filler.propose(block, step.to_fill, known, secrets, check, attempt)
    except BlockExecutionError as error:
        kind = BlockInputError if isinstance(error, BlockInputError) else BlockExecutionError
        raise kind(tr("{pins} could not be filled. {reason}", pins=pins, reason=error)) from None
    unknown = [name for name in step.to_fill if name not in filled]
    if unknown:
        raise BlockInputError(
            tr("The model found no value for {pins} in the run's inputs or the results above.", pins=", ".join(unknown))
        )
    return filled


def open_inputs(plan: Plan, given: Mapping[str, Any]) -> dict[str, Any]:
    """The run's inputs that are no secret, which a filled node's result depends on."""
    private = _private_nodes(plan)
    closed = {step.input_name for step in plan.input_steps if step.id in private}
    steps = [step for step in plan.input_steps if step.input_name not in closed]
    values = {step.input_name or "": given.get(step.input_name or "", input_default(step.data)) for step in steps}
    return {name: value for name, value in values.items() if value is not None}


def known_fields(step: Step, values: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a node's `values` that a model may be told."""
    closed = {route.slot.spec.name for route in step.inbound if route.slot and _is_marked(route.source)}
    return {
        f"Field {name}": values[name]
        for name, spec in step.block.input_pins.items()
        if name in values and name not in closed and not _is_private_pin(step, name) and not spec.hidden
    }


def _results_above(plan: Plan, records: Mapping[str, NodeRecord], step: Step, tags: Tags) -> dict[str, Any]:
    """Nearest first."""
    known, private = {}, _private_nodes(plan)
    for above in _above(step):
        record = records.get(above.id)
        if record is None or above.id in private or above.input_name is not None or is_hidden(above.data):
            continue
        for pin, kept in list(record.kept.items()):
            if not above.block.output_pins[pin].holds_secret and (value := _for_item(kept, tags)) is not UNSET:
                known[f"Result {above.id}.{pin}"] = value
    return known


def _is_private_pin(step: Step, name: str) -> bool:
    return name in step.block.credential_pins or name in step.block.secret_inputs(step.stored)


def _feeds_secret(route: Route) -> bool:
    return route.slot is not None and _is_private_pin(route.target, route.slot.spec.name)


def _is_marked(step: Step) -> bool:
    if step.block.block_type in (BlockType.INPUT, BlockType.OUTPUT):
        return bool(step.stored.get("secret"))
    return any(cls.__name__ == "Password" for cls in type(getattr(step.block, "widget", None)).__mro__)


def _private_nodes(plan: Plan) -> set[str]:
    """Those that are marked secret, and those whose output is used as a secret."""
    return {step.id for step in plan.steps.values() if _is_marked(step) or any(map(_feeds_secret, step.outbound))}


def secrets_of(plan: Plan, records: Mapping[str, NodeRecord]) -> list[str]:
    """The flow's secrets. `redact` learns one only when its node fires, which may be yet to come."""
    secrets: list[str] = []
    for step in plan.steps.values():
        for name in step.block.secret_inputs(step.stored) if step.block.may_hold_secrets else ():
            spec = step.block.input_pins.get(name)
            secrets += secrets_in(step.stored.get(name), spec, whole=spec is None or not spec.holds_secret)
        if is_hidden(step.data) and (_is_marked(step) or any(map(_feeds_secret, step.outbound))):
            secrets += secrets_in(dict(step.data.values), whole=True)
        for route in filter(_feeds_secret, step.outbound):
            if step.id in records and (kept := records[step.id].kept.get(route.link.source.pin or "")):
                assert route.slot is not None
                secrets += secrets_in(kept.entries[-1][0], route.slot.spec)
    return secrets


def _above(step: Step) -> list[Step]:
    found, seen = [step], {step}
    for each in found:
        for route in each.inbound:
            if route.source not in seen and not _feeds_secret(route):
                seen.add(route.source)
                found.append(route.source)
    return found[1:]


def _for_item(kept: Kept, tags: Tags) -> Any:
    """A source runs ahead of its consumers, so its last value may belong to another item than this firing's."""
    values = []
    for value, own in reversed(kept.entries.copy()):
        shared = own.keys() & tags.keys() if own and tags else ()
        if not shared:
            values.append(value)
        elif own and tags and all(own[stream] == tags[stream] for stream in shared):
            return value
        if len(values) == MOST_VALUES_TOLD:
            break
    return UNSET if not values else values[0] if kept.count == 1 else values[::-1]
