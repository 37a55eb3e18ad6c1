"""Whether some nodes would do the same from inside a sub-flow."""

from __future__ import annotations

from collections.abc import Collection

from ...core.block.kinds import BlockType
from ...core.errors import EditError
from ...core.language import tr
from ...graph.widget_nodes import is_hidden
from .plan import Plan
from .reach import with_all_above


def refuse_unless_separable(plan: Plan, node_ids: Collection[str]) -> None:
    steps = [step for step in plan.steps.values() if step.id in node_ids and not is_hidden(step.data)]
    inside = {step.id for step in steps}
    if not steps:
        raise EditError(tr("Select the nodes to group first."))
    for step in steps:
        if step.block.block_type in (BlockType.INPUT, BlockType.OUTPUT):
            raise EditError(tr("{node} is an input or output of this flow, so it must stay outside.", node=step.id))
    feeders = [route.source for step in steps for route in step.inbound if route.source.id not in inside]
    for feeder in feeders:
        if with_all_above([feeder]) & inside:
            raise EditError(tr("{node} lies between the selected nodes. Select it too.", node=feeder.id))
    waits = (s for s in steps for route in s.inbound if route.slot is None or route.slot.gathers)
    for step in waits:
        for feeder in feeders:
            if not feeder.once and feeder.id in with_all_above([step]):
                raise EditError(
                    tr(
                        "{node} waits for the whole stream of {source}, but a sub-flow runs once for each item.",
                        node=step.id,
                        source=feeder.id,
                    )
                )
