"""Group and Ungroup. Each is tried on a draft first, and made only if the flow is sure to give the same results."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from .core.errors import EditError
from .core.language import tr
from .engine.planning.conditions import FiringConditions
from .engine.planning.plan import Plan
from .engine.planning.separable import links_to_make_static, reasons_from_below, reasons_to_stay
from .graph.edits.grouping import Grouping
from .graph.edits.ungrouping import Ungrouping
from .graph.graph import Graph, SubFlowMaker
from .graph.nesting import inner_graph
from .graph.titles import short_name
from .graph.widget_nodes import is_hidden


def group(graph: Graph, node_ids: Collection[str], make_sub_flow: SubFlowMaker) -> str:
    """Move the nodes into a sub-flow, and give its node's id."""
    inside = [node.id for node in map(graph.node, node_ids) if not is_hidden(node)]
    if not inside:
        raise EditError(tr("Select the nodes to group first."))
    refusal = tr("These nodes cannot be grouped.")
    flat = Plan(graph.draft())
    _refuse_for(refusal, _broken_wires(flat, inside))
    _refuse_for(refusal, reasons_to_stay(flat, inside))
    grouping = Grouping(graph, inside, make_sub_flow)
    lost = links_to_make_static(flat, _plan_after(grouping, graph), grouping.node_id)
    grouping.crossing = [link._replace(static=True) if link in lost else link for link in grouping.crossing]
    _refuse_for(refusal, reasons_from_below(flat, _plan_after(grouping, graph), grouping.node_id, Plan(grouping.inner)))
    grouping.apply(graph)
    return grouping.node_id


def ungroup(graph: Graph, node_id: str, make_sub_flow: SubFlowMaker) -> list[str]:
    """Put a sub-flow's nodes in its place, and give their ids."""
    node = graph.node(node_id)
    refusal = tr("{node} cannot be ungrouped.", node=short_name(node))
    inner = inner_graph(node.block)
    if inner is None:
        raise EditError(tr("{node} is not a sub-flow.", node=short_name(node)))
    grouped, inner_plan = Plan(graph.draft()), Plan(inner.draft())
    _refuse_for(refusal, [*_broken_wires(grouped, [node_id]), *_broken_wires(inner_plan, inner.nodes)])
    try:
        ungrouping = Ungrouping(graph, node_id, make_sub_flow)
    except EditError as error:
        raise EditError(f"{refusal} {error}") from None
    flat = _plan_after(ungrouping, graph)
    _refuse_for(refusal, reasons_to_stay(flat, ungrouping.inside))
    _refuse_for(refusal, _unused_inputs(grouped, node_id, inner_plan))
    _refuse_for(refusal, reasons_from_below(flat, grouped, node_id, inner_plan))
    ungrouping.apply(graph)
    return ungrouping.inside


def _plan_after(edit: Grouping | Ungrouping, graph: Graph) -> Plan:
    draft = graph.draft()
    edit.apply(draft)
    return Plan(draft)


def _refuse_for(refusal: str, reasons: Iterable[str]) -> None:
    for reason in reasons:
        raise EditError(f"{refusal} {reason}")


def _broken_wires(plan: Plan, node_ids: Collection[str]) -> Iterable[str]:
    """Nothing can be said of a wire to a pin that is gone."""
    steps = [plan.steps[node_id] for node_id in node_ids]
    targets = [route.target for step in steps for route in step.outbound]
    for step in (*steps, *targets):
        yield from (str(problem) for problem in step.structural_problems if problem.field)


def _unused_inputs(grouped: Plan, node_id: str, inner: Plan) -> Iterable[str]:
    """An input decides when the sub-flow fires, also if no node inside takes it, or it only passes through."""
    conditions = FiringConditions(grouped)
    deciding = {slot.end.pin for slot in grouped.steps[node_id].slots if conditions.of_slot(slot)}
    for step in inner.input_steps:
        passes_through = any(route.target.output_name is not None for route in step.outbound)
        if (step.input_name in deciding and not step.outbound) or (passes_through and deciding - {step.input_name}):
            yield tr("{node} does more than pass its value on.", node=short_name(step.data))
