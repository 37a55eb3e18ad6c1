"""A flow used as a block."""

from __future__ import annotations

import asyncio
import uuid
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, Protocol

from ..core.block.base import ID_NAMESPACE, Block
from ..core.block.built_in import BuiltInBlock
from ..core.block.kinds import BlockCategory, BlockType, Effect
from ..core.errors import BlockExecutionError, BlockInputError, EditError
from ..core.firing.host import Host
from ..core.language import tr
from ..core.schemas.fields import UNSET, SchemaField, build_model
from ..core.schemas.schema import BlockOutput, BlockSchemaInput, BlockSchemaOutput
from ..core.services import Services
from ..graph.data import input_default
from ..graph.edits.renaming import Renames, pin_names, renamed, swap_block
from ..graph.graph import Graph
from .firing.reporter import Reporter
from .firing.run_state import RunState, cache_inside
from .planning.conditions import FiringConditions
from .planning.plan import Plan, Step, problems_of
from .results.dropouts import pass_on_losses
from .results.records import NodeRecord
from .scheduling.active_node import BACKLOG
from .scheduling.endings import pass_on_leftovers
from .scheduling.scheduler import Scheduler
from .scheduling.tap import Tap


class GraphOwner(Protocol):
    """What keeps a graph alive and up to date, for as long as a block stands for it."""

    graph: Graph
    services: Services


class SubFlowBlock(BuiltInBlock):
    """The flow as it was when this was made. `current_version()` gives the block for the flow as it is now."""

    def __init__(self, owner: GraphOwner, earlier: SubFlowBlock | None = None) -> None:
        self.owner, graph = owner, owner.graph
        refresh_sub_flows(graph)
        with graph.lock:
            self.graph, self.plan = graph, Plan(graph)
            steps = [self.plan.steps[node_id] for node_id in graph.nodes]  # pins in the order that they were added
        self._newest = self
        self.input_names: dict[str, str] = pin_names(
            {step.id: step.input_name for step in steps}, earlier.input_names if earlier else {}
        )
        self.output_names: dict[str, str] = pin_names(
            {step.id: step.output_name for step in steps}, earlier.output_names if earlier else {}
        )
        outputs = [step for step in steps if step.output_name is not None]
        input_fields = {step.input_name or "": _input_field(step) for step in steps if step.input_name is not None}
        output_fields = {step.output_name or "": (Any, _field(step)) for step in outputs}
        super().__init__(
            id=str(uuid.uuid5(ID_NAMESPACE, f"flow:{graph.name}")),
            description=tr("Runs the flow {name}.", name=graph.name) if steps else tr("This flow is empty"),
            categories={BlockCategory.AGENT},
            block_type=BlockType.AGENT,
            input_schema=build_model("Input", BlockSchemaInput, input_fields),
            output_schema=build_model("Output", BlockSchemaOutput, output_fields),
            streams=len(output_fields) < len(outputs) or not all(step.once for step in outputs),
            auto_run=all(step.block.auto_run and step.data.options.auto_run and not step.to_fill for step in steps),
        )
        self.name = graph.name
        self.may_call_tools = any(step.block.may_call_tools for step in steps)
        self._may_need_review = any(step.block.may_need_review for step in steps)

    @property
    def may_need_review(self) -> bool:
        return self._may_need_review

    def needs_review(self, values: Mapping[str, Any]) -> bool:
        steps = self.plan.steps.values() if self._may_need_review else ()
        return any(step.block.needs_review(step.stored) for step in steps)

    def always_gives(self, pin: str) -> bool:
        conditions = FiringConditions(self.plan).of_step
        return any(step.output_name == pin and not conditions[step.id] for step in self.plan.steps.values())

    def depends_on_its_flow(self, values: Mapping[str, Any]) -> bool:
        return False

    def effects_for(self, values: Mapping[str, Any]) -> frozenset[Effect]:
        return self.effects.union(*(step.effects for step in self.plan.steps.values()))

    def current_version(self) -> Block:
        refresh_sub_flows(self.graph)
        if self._newest.plan.version != self.graph.version:
            self._newest = SubFlowBlock(self.owner, self._newest)
        return self._newest

    def author_functions(self) -> Iterable[Any]:
        return [
            function
            for block in {step.block for step in self.plan.steps.values()}
            for function in block.author_functions()
        ]

    async def start_firing(self, data: Any, secrets: Mapping[str, Any], host: Host) -> BlockOutput:
        given = {name: getattr(data, spec.attribute) for name, spec in self.input_pins.items()}
        inputs = {name: value for name, value in given.items() if value is not UNSET}
        outer = host if isinstance(host, Reporter) else None
        prefix = f"{outer.path}/" if outer else ""
        steps = self.plan.steps
        problems = problems_of(steps.values(), inputs)
        if problems:
            raise BlockInputError(" ".join(f"{prefix}{problem}" for problem in problems))
        records = {node_id: NodeRecord(step) for node_id, step in steps.items()}
        if outer:
            outer.note_inner_run(records)
        cluster = outer.run.cluster if outer and not outer.firing.step.data.options.local else None
        services = outer.run.services if outer else self.owner.services
        state = RunState(self.plan, records, inputs, services, cluster=cluster, parent=host)
        state.watches_text = outer is not None and outer.run.watches_text
        if outer:
            state.cache = cache_inside(outer.firing.step, outer.run.cache, self.plan)
            state.restores, state.thread_limit = outer.run.restores, outer.run.thread_limit
        tap = Tap(BACKLOG)
        scheduler = Scheduler(state, records.keys(), tap)
        scheduler.ended.add_done_callback(lambda _: tap.close())
        on_stop = outer.run.on_stop if outer else set()
        on_stop.add(scheduler.request_stop)
        scheduler.begin()
        try:
            async for entry in tap:
                yield entry
        finally:
            on_stop.remove(scheduler.request_stop)
            if not scheduler.ended.done():
                scheduler.stop()
                await asyncio.wrap_future(scheduler.ended)
        if state.is_stopping:
            raise BlockExecutionError(tr("The flow {name} was stopped before its end.", name=self.name))
        for record in records.values():
            if record.waiting and outer:
                pass_on_leftovers(record, outer.node.record)
            if (record.failed or record.lost or record.shortfalls) and outer:
                pass_on_losses(record, outer.node.record)
        for record in records.values():
            if record.failures and not record.step.handles_errors:
                failure = record.failures[0]
                is_placed = failure.message.startswith(f"{prefix}{failure.node_id}/")  # by a flow further in
                raise BlockExecutionError(failure.message if is_placed else f"{prefix}{failure}") from failure.exception
        if outer and any(record.cached for record in records.values()):
            _pass_on_cached(records.values(), outer)


def _pass_on_cached(records: Collection[NodeRecord], outer: Reporter) -> None:
    """A sub-flow's firing counts as cached if nothing fired in it but its inputs and outputs."""
    working = (each for each in records if each.step.input_name is None and each.step.output_name is None)
    if all(each.fired == each.cached for each in working):
        outer.note_cached(min(each.kept_since for each in records if each.kept_since))


def _field(step: Step, **options: Any) -> Any:
    stored = step.stored
    texts: dict[str, Any] = {key: str(stored[key]) for key in ("title", "description") if stored.get(key)}
    return SchemaField(secret=bool(stored.get("secret")), advanced=bool(stored.get("advanced")), **texts, **options)


def _input_field(step: Step) -> tuple[Any, Any]:
    annotation = step.block.run_input_type(step.stored)
    if step.needs_run_input:
        return annotation, _field(step)
    default = input_default(step.data)
    is_wired = any(slot.end.pin == "value" for slot in step.slots)
    return annotation, _field(step, default_factory=lambda: UNSET) if is_wired else _field(step, default=default)


def refresh_sub_flows(graph: Graph) -> None:
    """Bring the graph's sub-flow nodes up to date with edits made to their flows."""
    for block in list(graph.sub_flows):
        current = block.current_version()
        if current is not block:
            assert isinstance(block, SubFlowBlock) and isinstance(current, SubFlowBlock)
            renames = Renames(
                renamed(block.input_names, current.input_names), renamed(block.output_names, current.output_names)
            )
            with graph.edit(by_user=False, starts_runs=False):
                for node_id in list(graph.sub_flows.get(block, ())):
                    swap_block(graph, node_id, current, renames)


def refuse_to_contain_itself(graph: Graph, block: Block) -> None:
    for path in _paths_to(graph, block):
        raise EditError(f"A flow cannot contain itself: {' > '.join(each.name for each in (graph, *path))}.")


def _paths_to(graph: Graph, block: Block) -> Iterator[tuple[Graph, ...]]:
    if not isinstance(block, SubFlowBlock):
        return
    inner = block.graph
    if inner is graph:
        yield (inner,)
    for further in list(inner.sub_flows):
        yield from ((inner, *path) for path in _paths_to(graph, further))
