"""Which nodes' results still hold, and which nodes an update must therefore run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from ...core.schemas.fields import UNSET
from ...core.types.values import same
from ..planning.plan import Plan, Route, Slot, Step
from ..planning.privacy import open_inputs
from ..planning.reach import with_all_above, with_all_below
from .records import NodeRecord

Records = Mapping[str, NodeRecord]


def changed_nodes(plan: Plan, records: Records, inputs: Mapping[str, Any], moved: Collection[object]) -> set[str]:
    """The nodes that changed since their record was made, and all below them. `moved` are the watches that fired."""

    def changed(step: Step) -> bool:
        record = records.get(step.id)
        if record is None or record.files in moved or record.code in moved or record.tools in moved:
            return True
        if step.input_name is not None and not same(record.run_input, inputs.get(step.input_name, UNSET)):
            return True
        if step.to_fill and not same(record.run_input, open_inputs(plan, inputs)):
            return True
        for route in step.inbound:
            source = records.get(route.source.id)
            if source is None or source.stamp > record.stamp:
                return True
        if record.failed and record.step.handles_errors != step.handles_errors:
            return True
        return record.step is not step and not _same_definition(record.step, step)

    return with_all_below(plan, changed)


def _same_definition(before: Step, now: Step) -> bool:
    return (
        before.block is now.block
        and before.data.revision == now.data.revision
        and before.to_fill == now.to_fill
        and before.wiring == now.wiring
        and (not now.block.path_pins or (before.folder or Path.cwd()) == (now.folder or Path.cwd()))
        and before.stored.keys() == now.stored.keys()
        and all(same(value, now.stored[name]) for name, value in before.stored.items())
    )


def _was_dropped(route: Route, records: Records) -> bool:
    record = records.get(route.source.id)
    kept = record.kept.get(route.link.source.pin or "") if record else None
    return kept is not None and not kept.is_whole


def edited_sources(plan: Plan, records: Records, stale: set[str]) -> set[str]:
    """The nodes whose values the `stale` ones would reuse, though a block has edited an object in them since."""
    needing = with_all_above((plan.steps[node_id] for node_id in stale), lambda route: _was_dropped(route, records))
    routes = (route for node_id in needing for route in plan.steps[node_id].inbound if route.source.id not in stale)
    edited = set()
    for node_id, pin in {(route.source.id, route.link.source.pin or "") for route in routes}:
        kept = records[node_id].kept.get(pin)
        if kept is not None and kept.seal is not None and kept.seal.is_broken():
            edited.add(node_id)
    return edited


def outdated_readers(plan: Plan, records: Records, stale: set[str]) -> set[str]:
    """The nodes that retrieved a value which a `stale` one below them has replaced since, and would replace again.

    If their results were reused, a chat that keeps its history would lose each turn to the next.
    """
    outdated = set()
    for writer_id in stale:
        writer = records.get(writer_id)
        if writer is None or not writer.keys_written:
            continue
        for node_id in with_all_above([plan.steps[writer_id]]) - stale:
            reader = records[node_id]
            if reader.keys_read and reader.stamp <= writer.stamp and reader.keys_read & writer.keys_written:
                outdated.add(node_id)
    return outdated


def _origins(slot: Slot) -> set[str]:
    return {origin for origin, _ in slot.lineage.spelled_out().streams}


def _shuffled_origins(plan: Plan) -> set[str]:
    """The nodes whose item numbers are used for pairing, and come out in whatever order a merge above took."""
    paired: set[str] = set()
    for step in plan.steps.values():
        if sum(slot.retags for slot in step.slots) > 1:
            origins = Counter(origin for slot in step.slots for origin in _origins(slot))
            paired.update(origin for origin, pins in origins.items() if pins > 1)
    if not paired:
        return paired
    return paired & with_all_below(plan, lambda step: any(len(s.routes) > 1 and not s.gathers for s in step.slots))


def nodes_to_run(
    plan: Plan, records: Records, stale: set[str], wanted: set[str], may_start: Callable[[Step], bool] | None
) -> set[str]:
    """The `wanted` nodes, and those above whose values they need but lack.

    With `may_start`, nodes that it refuses are left out, as are those that cannot run without them.
    """
    shuffled = _shuffled_origins(plan) - stale
    renumbering: set[str] = set()

    def has_old_numbers(route: Route) -> bool:
        """Whether the kept values are numbered by another run of a merge than their partners will be."""
        made = records[route.source.id].ended or 0
        origins = shuffled & _origins(route.slot) if route.slot else ()
        return any(origin in renumbering or (records[origin].ended or 0) > made for origin in origins)

    def lacks_values(route: Route) -> bool:
        return route.source.id in stale or _was_dropped(route, records) or (bool(shuffled) and has_old_numbers(route))

    while True:
        held = _held_back(plan, wanted, lacks_values, may_start) if may_start else set()
        to_run = with_all_above((plan.steps[node_id] for node_id in wanted - held), lacks_values)
        if shuffled & to_run <= renumbering:
            return to_run
        renumbering |= shuffled & to_run


def _held_back(
    plan: Plan, wanted: set[str], lacks_values: Callable[[Route], bool], may_start: Callable[[Step], bool]
) -> set[str]:
    held: set[str] = set()
    needed = with_all_above((plan.steps[node_id] for node_id in wanted), lacks_values)
    for unit in plan.units:
        if unit[0].id in needed and any(
            not may_start(step) or any(route.source.id in held and lacks_values(route) for route in step.inbound)
            for step in unit
        ):
            held.update(step.id for step in unit)
    return held
