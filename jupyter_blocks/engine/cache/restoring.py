"""A run in which only the cache answers, which brings back the results of a flow that was opened again."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...core.block.kinds import BlockType
from ...core.firing.executors import Executor
from ...graph.widget_nodes import is_hidden
from ..firing.attempt import attempt
from ..firing.reporter import Reporter
from ..firing.run_state import cache_inside, is_cached
from ..planning.inputs import assemble
from ..planning.plan import Plan, Slot, Step
from ..planning.reach import with_all_below
from .executor import CachingExecutor
from .stored import Stored


def restorable(plan: Plan) -> set[str]:
    """The nodes that the cache could answer with nothing firing above them. Empty if none of them is cached."""
    cache = plan.cache or None
    found = plan.steps.keys() - with_all_below(plan, lambda step: not _is_restorable(step, cache, {}))
    return found if any(not _passes_on(plan.steps[node_id]) for node_id in found) else set()


def uses_cache(plan: Plan) -> bool:
    return plan.cache or any(
        is_cached(step, None) or (step.inner is not None and uses_cache(step.inner)) for step in plan.steps.values()
    )


def _is_restorable(step: Step, cache: bool | None, inputs: Mapping[str, Any]) -> bool:
    block = step.block
    if step.to_fill or block.may_need_review or step.own_problems(inputs):
        return False
    if step.inner is not None:
        inside = cache_inside(step, cache, step.inner)
        return all(_is_restorable(each, inside, block.input_pins) for each in step.inner.steps.values())
    if _passes_on(step):
        return not step.effects
    # Looking up a credential may ask for the keyring's password.
    needs_credential = any(step.stored.get(name) for name in block.credential_pins)
    return block.block_type is BlockType.STANDARD and is_cached(step, cache) and not needs_credential


def _passes_on(step: Step) -> bool:
    """An input, an output, a note or a wired widget, which only hands over what it has."""
    is_border = step.block.block_type is not BlockType.STANDARD and step.inner is None
    return (is_border and step.block.is_built_in) or is_hidden(step.data)


async def attempt_to_restore(reporter: Reporter, executor: Executor) -> None:
    """As `attempt`, and leaves on disk what arrived there, unless the firing has to look into it."""
    firing = reporter.firing
    step = firing.step
    is_keyed = isinstance(executor, CachingExecutor) and not step.block.path_pins
    stored = {slot: value for slot, value in firing.arrived.items() if type(value) is Stored}
    for slot, value in list(stored.items()):
        is_whole = not slot.end.path and sum(each.spec is slot.spec for each in step.slots) == 1
        if not (is_whole and (is_keyed or _hands_over(step, slot))):
            firing.arrived[slot] = value.value()
            del stored[slot]
    if stored and is_keyed:
        values = assemble(step, firing.arrived, [slot for slot in step.slots if slot not in stored])
        values |= {slot.spec.name: value for slot, value in stored.items()}
        await executor.execute(step.block, values, None, {}, reporter)
    else:
        await attempt(reporter, executor)


def _hands_over(step: Step, slot: Slot) -> bool:
    is_plain_output = step.output_name is not None and slot.spec.name == "value" and not step.stored.get("format")
    if step.inner is not None:  # its input nodes get it as a run's input, and do not convert it
        inputs = [each for each in step.inner.input_steps if each.input_name == slot.spec.name]
        return all(type(each.block).__name__ == "AgentInputBlock" for each in inputs) and slot.spec.annotation is Any
    return is_plain_output and len(step.slots) == 1
