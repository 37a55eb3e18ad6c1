"""What keeps a flow from running, in its sub-flows too."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ..engine.planning.plan import Plan
from ..engine.sub_flow import SubFlowBlock
from ..graph.graph import Graph
from ..graph.problems import Problem


def problems_of(plan: Plan, inputs: Mapping[str, Any]) -> list[Problem]:
    """A sub-flow's are named as `node/inner`, under the first node that uses it."""
    seen: set[Graph] = set()

    def visit(plan: Plan, inputs: Mapping[str, Any], prefix: str) -> Iterator[Problem]:
        for step in plan.steps.values():
            yield from (each._replace(node_id=prefix + each.node_id) for each in step.problems(inputs))
            block = step.block
            if isinstance(block, SubFlowBlock) and block.graph not in seen:
                seen.add(block.graph)
                yield from visit(block._plan, block.input_pins, f"{prefix}{step.id}/")

    return list(visit(plan, inputs, ""))
