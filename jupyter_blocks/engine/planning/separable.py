"""Whether some nodes give the same results from inside a sub-flow. When in doubt, they do not.

A sub-flow fires as one node: once for each row of all its inputs together, afresh each time. And the values that leave
it have lost their item numbers from inside. Each check here looks for one way in which that shows.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator

from ...core.block.kinds import BlockType
from ...core.language import tr
from ...graph.data import Link
from ...graph.titles import short_name
from .conditions import NONE, FiringConditions
from .plan import Plan, Route, Slot, Step
from .reach import with_all_above, with_all_below


def _name(step: Step) -> str:
    return short_name(step.data)


def _varying(step: Step) -> list[Slot]:
    return [slot for slot in step.slots if not slot.once]


def _has_merge(step: Step) -> bool:
    return any(len(slot.routes) > 1 and not slot.gathers for slot in step.slots)


def reasons_to_stay(flat: Plan, node_ids: Collection[str]) -> Iterator[str]:
    """Why these nodes of a flow would fire otherwise from inside a sub-flow."""
    inside = set(node_ids)
    steps = [step for step in flat.steps.values() if step.id in inside and not step.is_note]
    entering = [route for step in steps for route in step.inbound if route.source.id not in inside]
    below = with_all_below(flat, lambda step: step.id in inside)
    for step in steps:
        if step.block.block_type in (BlockType.INPUT, BlockType.OUTPUT):
            yield tr("{node} is an input or output of this flow, so it must stay outside.", node=_name(step))
        if step.to_fill or step.block.depends_on_its_flow(step.stored):
            yield tr("{node} uses the inputs or kept values of its flow, and a sub-flow has its own.", node=_name(step))
    for route in entering:
        if route.source.id in below:
            yield tr("{node} lies between the selected nodes. Select it too.", node=_name(route.source))
    entering = [route for route in entering if route.slot is not None]
    yield from _ways_in(steps, entering)
    yield from _other_conditions(flat, steps, entering)


def _ways_in(steps: list[Step], entering: list[Route]) -> Iterator[str]:
    """Inside, each input is a static value, and nothing lasts from one firing of the sub-flow to the next."""
    from_outside = set(entering)
    stream = None
    for route in entering:
        slot, step = route.slot, route.target
        assert slot is not None
        outside = [each for each in slot.routes if each in from_outside]
        if not route.source.once or (len(outside) > 1 and not slot.gathers):
            stream = stream or route.source
        # A pin that also has a wire from inside, or that pairs its one value, would turn static.
        turns_static = not slot.static and (len(outside) < len(slot.routes) or slot.once)
        if turns_static and any(other is not slot and not (other.once and other.static) for other in step.slots):
            yield _pairs_otherwise(step)
    if stream is None:
        return
    repeating: set[Step] = set()  # the nodes that a merge inside may fire twice for one item
    for step in steps:
        waits = any(route.slot.gathers if route.slot else route.source in steps for route in step.inbound)
        if waits or step.in_loop:
            yield tr(
                "{node} works on the whole stream of {source}, but a sub-flow runs once for each item.",
                node=_name(step),
                source=_name(stream),
            )
        merges = any(len(slot.routes) > 1 and not from_outside.issuperset(slot.routes) for slot in step.slots)
        if merges or any(route.source in repeating for route in step.inbound):
            repeating.add(step)
        varying = _varying(step)
        if len(varying) > 1 and (step in repeating or any(slot.static for slot in varying)):
            yield _pairs_otherwise(step)


def _other_conditions(flat: Plan, steps: list[Step], entering: list[Route]) -> Iterator[str]:
    """The sub-flow fires only when all its inputs have a value, so each node in it must need them all."""
    conditions, from_outside = FiringConditions(flat), set(entering)
    needed = NONE
    for route in entering:
        assert route.slot is not None
        is_whole = not route.slot.gathers and from_outside.issuperset(route.slot.routes)
        needed |= conditions.of_slot(route.slot) if is_whole else conditions.of_route(route)
    for step in steps:
        for end, repeats in sorted(needed - conditions.of_step[step.id], key=lambda each: (not each[1], str(each[0]))):
            words = {"node": _name(step), "source": end._replace(node_id=_name(flat.steps[end.node_id]))}
            if repeats:
                yield tr("{node} does not follow the items of {source}, but a sub-flow runs once for each.", **words)
            else:
                yield tr(
                    "{node} runs also when {source} gives nothing, but a sub-flow waits for all its inputs.", **words
                )


def _pairs_otherwise(step: Step) -> str:
    return tr(
        "{node} would pair its values in another way. Select more of the nodes around it, or fewer.", node=_name(step)
    )


def links_to_make_static(flat: Plan, grouped: Plan, group_id: str) -> list[Link]:
    """The links out of a sub-flow that were static, by their source, before that went inside."""
    return [
        route.link
        for route in grouped.steps[group_id].outbound
        if route.slot and not route.slot.static and _slot_like(route.slot, flat).static
    ]


def _slot_like(slot: Slot, plan: Plan) -> Slot:
    return next(each for each in plan.steps[slot.end.node_id].slots if each.end == slot.end)


def reasons_from_below(flat: Plan, grouped: Plan, group_id: str, inner: Plan) -> Iterator[str]:
    """Why the nodes below a sub-flow would pair its values in another way than with its nodes in the open."""
    group = grouped.steps[group_id]
    pins = _pins_reaching(group)
    sources = {
        step.output_name: step.inbound[0].source if len(step.inbound) == 1 else step
        for step in inner.steps.values()
        if step.output_name is not None
    }
    is_per_item = bool(_varying(group))
    for step in grouped.steps.values():
        if step is group or len(step.slots) < 2:
            continue
        twins = [(slot, _slot_like(slot, flat)) for slot in step.slots]
        if all(one.once and other.once for one, other in twins):
            continue
        if any(one.static != other.static for one, other in twins):
            yield _pairs_otherwise(step)
        varying = [slot for slot, before in twins if not before.once]
        reached = [sources[pin] for slot in varying for pin in pins[slot] if pin in sources]
        if group.block.streams and len(varying) > 1 and reached:
            # Outside, the nth values of two pins meet. That holds only for two pins of one streaming node.
            is_one_stream = len({pin for slot in varying for pin in pins[slot]}) == 1 or (
                len(set(reached)) == 1 and reached[0].block.streams
            )
            above = [inner.steps[node_id] for node_id in with_all_above(reached)]
            is_renumbered = any(each.once for each in reached) or any(map(_has_merge, above))
            if not is_one_stream or (is_per_item and is_renumbered):
                yield _pairs_otherwise(step)


def _pins_reaching(group: Step) -> dict[Slot, set[str]]:
    """For each slot below a node, the node's pins whose values arrive there item by item."""
    found: dict[Slot, set[str]] = defaultdict(set)
    for pin, routes in group.routes_by_pin.items():
        pending, seen = list(routes), set(routes)
        for route in pending:
            if route.slot is not None and not route.slot.gathers:
                found[route.slot].add(pin)
                pending += [each for each in route.target.outbound if each not in seen]
                seen.update(route.target.outbound)
    return found
