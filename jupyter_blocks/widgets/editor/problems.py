"""What keeps a flow from running, as the editor words it."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TypeAlias

from ...engine.planning.plan import problems_of
from ...formats.placeholder import MissingBlock
from ...graph.data import NodeData
from ...graph.graph import Graph
from ...graph.problems import Problem, node_complaints
from ...graph.titles import full_name
from ...workspace import Workspace
from ..messages import ProblemKind
from .levels import levels_down_to, locate

_Unfilled: TypeAlias = Callable[[Graph, NodeData], set[Problem]]
_MOST_TELLING_FIRST: list[ProblemKind] = ["missing_block", "untrusted", "needs_value", "has_problem", "problem_inside"]


class Problems:
    """Those of one level and the sub-flows under it. They are looked for again only after an edit."""

    def __init__(self, level: Workspace) -> None:
        self._level = level
        self._plan: object = None
        self._found: list[Problem] = []
        self._kinds: dict[str, ProblemKind] = {}

    def all(self) -> list[Problem]:
        level, plan = self._level, self._level.runner.plan()
        if plan is not self._plan:
            from_outside = [step.input_name or "" for step in plan.input_steps if level is not level.outermost]
            self._found = problems_of(plan.steps.values(), dict.fromkeys(from_outside))
            self._plan, self._kinds = plan, {}
            unfilled = functools.cache(_unfilled)  # a node may have many problems, and is validated once
            for problem in self._found:
                self._mark(problem, unfilled)
        return self._found

    def kinds(self) -> dict[str, ProblemKind]:
        """What each troubled node's card says."""
        self.all()
        return self._kinds

    def _mark(self, problem: Problem, unfilled: _Unfilled) -> None:
        level, node_id = locate(self._level, problem.node_id) or (self._level, problem.node_id)
        below = levels_down_to(level)[len(levels_down_to(self._level)) :]
        node = level.graph.nodes.get(node_id)
        if node is None:
            return
        node_id = below[0].node_id if below else node_id
        kind = "problem_inside" if below else _kind_of(level.graph, node, problem, unfilled)
        self._kinds[node_id] = min(kind, self._kinds.get(node_id, kind), key=_MOST_TELLING_FIRST.index)


def _kind_of(graph: Graph, node: NodeData, problem: Problem, unfilled: _Unfilled) -> ProblemKind:
    if isinstance(node.block, MissingBlock):
        return "untrusted" if node.block.awaits_trust else "has_problem" if node.block.fault else "missing_block"
    field = problem.field
    if field and node.values.get(field) is None and all(link.target.pin != field for link in graph.inbound(node.id)):
        return "needs_value"
    return "needs_value" if problem._replace(node_id=node.id) in unfilled(graph, node) else "has_problem"


def _unfilled(graph: Graph, node: NodeData) -> set[Problem]:
    complaints = node_complaints(node, [link.target for link in graph.inbound(node.id)], graph.folder)
    return {Problem.of(node.id, each) for each in complaints if each.missing}


def place_of(root: Workspace, problem: Problem) -> str:
    """The titles of its sub-flows, its node and its field."""
    level, node_id = locate(root, problem.node_id) or (root, problem.node_id)
    node = level.graph.nodes.get(node_id)
    if node is None:
        return node_id
    spec = node.block.input_pins.get(problem.field)
    field = node.block.in_language(spec.title) if spec else problem.field
    return " › ".join(filter(None, [*(each.title for each in levels_down_to(level)), full_name(node), field]))
