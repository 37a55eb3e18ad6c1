"""Filling a firing's missing inputs: what a model is told, and what it never is."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...core.errors import BlockExecutionError, BlockInputError
from ...core.language import tr
from ...core.schemas.complaints import Complaint
from ...core.schemas.fields import UNSET
from ...core.schemas.schema import check_values
from ...core.schemas.secret_values import secrets_in
from ...graph.paths import anchored
from ...graph.widget_nodes import is_hidden
from ..planning.lineage import Stream, Tags, all_tags
from ..planning.plan import Plan, Step
from ..planning.privacy import feeds_secret, is_marked_secret, known_fields, open_inputs, private_nodes
from ..results.records import Kept, NodeRecord
from .reporter import Reporter

MOST_VALUES_TOLD = 20  # of one pin


async def filled_inputs(reporter: Reporter, values: Mapping[str, Any]) -> dict[str, Any]:
    step, tags, run = reporter.firing.step, reporter.firing.tags, reporter.run
    block, plan, pins = step.block, run.plan, ", ".join(step.to_fill)
    known = {f"Run input {name}": value for name, value in open_inputs(plan, run.inputs).items()}
    known |= known_fields(step, values) | _results_above(plan, run.records, step, tags)
    secrets = secrets_of(plan, run.records)
    for name, value in run.visible_inputs.items():
        if f"Run input {name}" not in known:
            secrets += secrets_in(value, whole=True)
    if not known:
        raise BlockInputError(
            tr("There is nothing to fill {pins} from: give the flow an input, or link a node to this one.", pins=pins)
        )

    def check(proposed: Mapping[str, Any]) -> list[Complaint]:
        return check_values(block.input_schema, anchored(block, {**values, **proposed}, step.folder))

    try:
        filled = await run.services.fill(block, step.to_fill, known, secrets, check, reporter)
    except BlockExecutionError as error:
        kind = BlockInputError if isinstance(error, BlockInputError) else BlockExecutionError
        raise kind(tr("{pins} could not be filled. {reason}", pins=pins, reason=error)) from None
    unknown = [name for name in step.to_fill if name not in filled]
    if unknown:
        raise BlockInputError(
            tr("The model found no value for {pins} in the run's inputs or the results above.", pins=", ".join(unknown))
        )
    return filled


def _results_above(plan: Plan, records: Mapping[str, NodeRecord], step: Step, tags: Tags) -> dict[str, Any]:
    """Nearest first."""
    known, private, numbers = {}, private_nodes(plan), all_tags(tags)
    for above in _above(step):
        record = records.get(above.id)
        if record is None or above.id in private or above.input_name is not None or is_hidden(above.data):
            continue
        for pin, kept in list(record.kept.items()):
            value = UNSET if above.block.output_pins[pin].holds_secret else _for_item(kept, numbers)
            if value is not UNSET:
                known[f"Result {above.id}.{pin}"] = value
    return known


def secrets_of(plan: Plan, records: Mapping[str, NodeRecord], only: list[Step] | None = None) -> list[str]:
    """The flow's secrets. `redact` learns one only when its node fires, which may be yet to come."""
    secrets: list[str] = []
    for step in plan.steps.values() if only is None else only:
        for name in step.block.secret_inputs(step.stored) if step.block.may_hold_secrets else ():
            spec = step.block.input_pins.get(name)
            secrets += secrets_in(step.stored.get(name), spec, whole=spec is None or not spec.holds_secret)
        if is_hidden(step.data) and (is_marked_secret(step) or any(map(feeds_secret, step.outbound))):
            secrets += secrets_in(dict(step.data.values), whole=True)
        for route in filter(feeds_secret, step.outbound):
            kept = records[step.id].kept.get(route.link.source.pin or "") if step.id in records else None
            if kept:
                assert route.slot is not None
                secrets += secrets_in(kept.entries[-1][0], route.slot.spec)
    return secrets


def _above(step: Step) -> list[Step]:
    found, seen = [step], {step}
    for each in found:
        for route in each.inbound:
            if route.source not in seen and not feeds_secret(route):
                seen.add(route.source)
                found.append(route.source)
    return found[1:]


def _for_item(kept: Kept, numbers: Mapping[Stream, Any]) -> Any:
    """A source runs ahead of its consumers, so its last value may belong to another item than this firing's."""
    values = []
    for value, tags in reversed(kept.entries.copy()):
        own = all_tags(tags)
        shared = own.keys() & numbers.keys()
        if not shared:
            values.append(value)
        elif all(own[stream] == numbers[stream] for stream in shared):
            return value
        if len(values) == MOST_VALUES_TOLD:
            break
    return UNSET if not values else values[0] if kept.count == 1 else values[::-1]
