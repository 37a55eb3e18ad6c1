"""Moving nodes into a sub-flow that does what they did."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from statistics import fmean

from ...core.block.kinds import BlockType
from ...core.errors import EditError
from ...core.language import tr
from ...core.registry.registry import registry
from ...core.schemas.schema import ERROR_PIN
from ...engine.planning.plan import Plan, Step
from ...engine.results.staleness import with_all_above
from ...engine.runner import Runner
from ...engine.sub_flow import SubFlowBlock
from ...graph import edits, wiring
from ...graph.data import End, Link
from ...graph.graph import Graph
from ...graph.widget_nodes import is_hidden


def group(runner: Runner, node_ids: Collection[str]) -> str:
    """Replace the nodes by one, and return its id."""
    plan, outer = runner.plan(), runner.graph
    steps = [step for step in plan.steps.values() if step.id in node_ids and not is_hidden(step.data)]
    _refuse_unless_separable(plan, steps)
    node_id = outer.free_id("group")
    builder = _Builder(outer, node_id, steps)
    places = [position for step in steps if (position := outer.nodes[step.id].position)]
    with outer.edit():
        edits.add_node(outer, SubFlowBlock(builder.inner), node_id, {})
        if places:
            edits.change_node(outer, node_id, position=(fmean(x for x, _ in places), fmean(y for _, y in places)))
        for link in builder.crossing:
            wiring.connect(outer, link.source, link.target, link.static)
        for step in steps:
            edits.remove_node(outer, step.id)
    return node_id


def _refuse_unless_separable(plan: Plan, steps: list[Step]) -> None:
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


class _Builder:
    """The inner flow, with an input or output node wherever a wire crosses its border."""

    def __init__(self, outer: Graph, node_id: str, steps: list[Step]) -> None:
        self.inner = Graph(node_id)
        self.crossing: list[Link] = []
        self._outer, self._node_id = outer, node_id
        self._pins: dict[object, End] = {}
        self._names: dict[bool, set[str]] = {True: set(), False: {ERROR_PIN}}
        inside = {step.id for step in steps}
        with self.inner.edit():
            for step in steps:
                self.inner.swap(None, replace(outer.nodes[step.id], passed={}))
            for link in sorted(outer.links.values(), key=lambda link: link.serial):
                source, target = link.source, link.target
                if source.node_id in inside and target.node_id in inside:
                    wiring.connect(self.inner, source, target, link.static)
                elif target.node_id in inside:
                    self.crossing.append(link._replace(target=self._input_for(link)))
                elif source.node_id in inside:
                    self.crossing.append(link._replace(source=self._output_for(source)))
            for step in steps:  # what the last nodes give would otherwise be out of sight
                for pin in step.block.output_pins if not step.outbound and not step.is_note else ():
                    if pin != ERROR_PIN:
                        self._output_for(End(step.id, pin))

    def _input_for(self, link: Link) -> End:
        target = link.target
        if target.pin is None:
            return End(self._node_id)
        spec = self._outer.nodes[target.node_id].block.input_pins[target.pin]
        key = link if spec.reducer else (True, target)  # a gathering pin takes each of its links apart
        if key not in self._pins:
            border = self._border_node(key, target.pin, is_input=True, is_secret=spec.holds_secret)
            wiring.connect(self.inner, End(border, "result"), target)
        return self._pins[key]

    def _output_for(self, source: End) -> End:
        if source.pin is None:
            return End(self._node_id)
        key = (False, source)
        if key not in self._pins:
            spec = self._outer.nodes[source.node_id].block.output_pins[source.pin]
            border = self._border_node(key, source.pin, is_input=False, is_secret=spec.holds_secret)
            wiring.connect(self.inner, source, End(border, "value"))
        return self._pins[key]

    def _border_node(self, key: object, pin: str, *, is_input: bool, is_secret: bool) -> str:
        taken = self._names[is_input]
        name = next(each for each in (pin, *(f"{pin}_{n}" for n in range(2, len(taken) + 3))) if each not in taken)
        taken.add(name)
        self._pins[key] = End(self._node_id, name)
        block = registry.get("AgentInputBlock" if is_input else "AgentOutputBlock")
        node_id = edits.add_node(self.inner, block, self.inner.free_id(f"{name}_{'in' if is_input else 'out'}"), {})
        edits.store_values(self.inner, node_id, {"name": name, **({"secret": True} if is_secret else {})})
        return node_id
