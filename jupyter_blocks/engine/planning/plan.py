"""A graph, frozen and analysed for running: order, loops, static pins, and which pins pair by item."""

from __future__ import annotations

import weakref
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...core.block.kinds import BlockType, Effect
from ...core.language import tr
from ...core.schemas.fields import FieldSpec
from ...core.schemas.schema import ERROR_PIN
from ...core.types.values import SCALARS
from ...graph.data import End, Link, NodeData, input_default, input_name
from ...graph.fixed_values import is_fixed
from ...graph.graph import Graph
from ...graph.problems import Problem, link_problems, node_complaints, pins_to_fill
from ...graph.topology import components
from .lineage import NO_LINEAGE, Lineage, Pairing, merged, pairings_of

_STANDARD = BlockType.STANDARD  # looking up an enum's member is slow
_SCALAR_TYPES = {id(kind): kind for kind in SCALARS}  # by id, since an annotation may not be hashable


class Slot:
    """A linked pin, or a linked part of one."""

    __slots__ = (
        "end",
        "fed_by_loop",
        "gathers",
        "lineage",
        "once",
        "retags",
        "routes",
        "scalar_type",
        "spec",
        "static",
    )

    def __init__(self, end: End, spec: FieldSpec) -> None:
        self.end, self.spec = end, spec
        self.gathers = spec.reducer is not None and not end.path
        self.scalar_type = None if end.path or self.gathers else _SCALAR_TYPES.get(id(spec.annotation))
        """A value of just this type needs no conversion."""
        self.routes: list[Route] = []
        self.static = self.gathers
        self.fed_by_loop = False
        self.once = self.gathers
        """At most one value arrives in a run."""
        self.lineage = NO_LINEAGE
        self.retags = False
        """Arrivals get just the tags of `lineage`, spelled out: for pairing, after a merge, and in a loop."""


class Route:
    """A link, with its ends resolved. An ordering link has no slot."""

    __slots__ = ("link", "selector", "slot", "source", "target", "within_loop")

    def __init__(self, link: Link, source: Step, target: Step, slot: Slot | None) -> None:
        self.link, self.source, self.target, self.slot = link, source, target, slot
        self.selector = link.source.path
        self.within_loop = source.unit is target.unit


class Step:
    """A node, with what its links mean."""

    __slots__ = (
        "block",
        "data",
        "folder",
        "id",
        "in_loop",
        "inbound",
        "inner",
        "input_name",
        "is_note",
        "is_sound",
        "lineage",
        "needs_inbox",
        "numbers_firings",
        "once",
        "outbound",
        "output_name",
        "pairings",
        "routes_by_pin",
        "row_lineage",
        "slots",
        "stored",
        "structural_problems",
        "to_fill",
        "unit",
    )

    def __init__(self, data: NodeData, unit: list[Step], folder: Path | None) -> None:
        self.data, self.id, self.block = data, data.id, data.block
        self.folder = folder
        self.unit = unit
        """The nodes that finish and go stale together: a whole loop, or this one alone."""
        self.in_loop = False
        self.slots: list[Slot] = []
        self.inbound: list[Route] = []
        self.outbound: list[Route] = []
        self.routes_by_pin: dict[str, list[Route]] = {}
        self.stored: dict[str, Any] = {}
        self.to_fill: tuple[str, ...] = ()
        self.once = False
        """Each pin yields at most once in a run."""
        self.pairings: Sequence[Pairing] = ()
        """How the pins that are not static are joined into rows."""
        self.row_lineage = self.lineage = NO_LINEAGE
        """Of the rows, and of the firings, which may have numbers of their own."""
        self.numbers_firings = False
        self.structural_problems: Sequence[Problem] = ()
        self.is_sound = False
        """Known to have no problems of its own, whatever the run's inputs."""
        self.needs_inbox = False
        """False where each arrival simply is a firing."""
        self.is_note = False
        self.input_name: str | None = None
        self.output_name: str | None = None
        self.inner: Plan | None = None
        """The flow behind a sub-flow node."""
        block = data.block
        if block.block_type is not _STANDARD:
            self.is_note = block.block_type is BlockType.NOTE
            self.input_name = input_name(data)
            self.inner = getattr(block, "plan", None) if block.block_type is BlockType.AGENT else None
            if block.block_type is BlockType.OUTPUT:
                self.output_name = str(data.values.get("name", data.id))

    @property
    def wiring(self) -> list[object]:
        return [(route.link.source, route.link.target, route.slot and route.slot.static) for route in self.inbound]

    @property
    def handles_errors(self) -> bool:
        return ERROR_PIN in self.routes_by_pin

    @property
    def starts_unasked(self) -> bool:
        """Whether an edit may start this node."""
        return self.data.options.auto_run and self.is_harmless

    @property
    def is_harmless(self) -> bool:
        """Whether firing costs nothing and needs nobody's leave."""
        return self.block.auto_run and not self.block.may_need_review and not self.to_fill

    @property
    def may_edit_inputs(self) -> bool:
        return self.block.edits_inputs or self.inner is not None

    @property
    def may_leave_kernel(self) -> bool:
        return not (self.block.needs_kernel or self.block.block_type is not _STANDARD or self.data.options.local)

    @property
    def effects(self) -> frozenset[Effect]:
        effects = self.block.effects_for(self.stored)
        return effects | {"network"} if self.to_fill else effects

    @property
    def needs_run_input(self) -> bool:
        if self.input_name is None or any(slot.end.pin == "value" for slot in self.slots):
            return False
        return input_default(self.data) is None

    def lineage_of(self, pin: str) -> Lineage:
        return self.lineage.with_inner((self.id, pin)) if self.block.streams else self.lineage

    def problems(self, run_inputs: Mapping[str, Any]) -> list[Problem]:
        """What keeps this node from running, with what is inside it."""
        return problems_of([self], run_inputs)

    def has_values_of(self, before: Step) -> bool:
        """Whether a check of its values would be given just what that of `before` was. A file may come and go."""
        return (
            before.data is self.data
            and not self.block.path_pins
            and [slot.end for slot in before.slots] == [slot.end for slot in self.slots]
            and all(map(is_fixed, self.data.values.values()))
        )

    def own_problems(self, run_inputs: Mapping[str, Any]) -> list[Problem]:
        """Values that passed once are not checked again."""
        if self.is_note or self.is_sound:
            return []
        complaints = node_complaints(self.data, [slot.end for slot in self.slots], self.folder)
        found = [*self.structural_problems, *(Problem.of(self.id, complaint) for complaint in complaints)]
        if not self.needs_run_input:
            self.is_sound = not found
        elif self.input_name not in run_inputs:
            found.append(Problem(self.id, "value", tr("The input {name} has no value.", name=repr(self.input_name))))
        return found


def problems_of(steps: Iterable[Step], run_inputs: Mapping[str, Any]) -> list[Problem]:
    """What keeps the nodes from running. A sub-flow's are named `node/inner`, under the first node that uses it."""
    found: list[Problem] = []
    seen: set[object] = set()

    def visit(steps: Iterable[Step], inputs: Mapping[str, Any], prefix: str) -> None:
        for step in steps:
            if not step.is_sound:
                found.extend(each._replace(node_id=prefix + each.node_id) for each in step.own_problems(inputs))
            if step.inner is not None and step.inner.flow_identity not in seen:
                seen.add(step.inner.flow_identity)
                visit(step.inner.steps.values(), step.block.input_pins, f"{prefix}{step.id}/")

    visit(steps, run_inputs, "")
    return found


class Plan:
    def __init__(self, graph: Graph, earlier: Plan | None = None) -> None:
        """Call it with the graph's lock held. Values that passed in the `earlier` plan are not checked again."""
        self.version = graph.version
        self.flow_identity = graph.identity
        self.graph = weakref.ref(graph)
        """As it is now. A kept run must not keep its flow alive."""
        self.flow_key = graph.key
        self.cache = graph.cache
        self.units: list[list[Step]] = []
        """Each after the units that feed it."""
        self.steps: dict[str, Step] = {}
        steps = self.steps
        unplaced: dict[str, list[Link]] = {}
        for node_id, data in graph.nodes.items():
            links = graph.inbound(node_id)
            for link in links:
                if link.source.node_id not in steps:
                    unplaced[node_id] = links
                    break
            else:  # the usual case: it was added after its sources
                unit: list[Step] = []
                step = steps[node_id] = Step(data, unit, graph.folder)
                unit.append(step)
                self.units.append(unit)
                self._wire(graph, step, links, ())
        self._place(graph, unplaced)
        for before in earlier.steps.values() if earlier else ():
            now = steps.get(before.id)
            if now and before.is_sound and not now.structural_problems and now.has_values_of(before):
                now.is_sound = True
        self.input_steps = [step for step in steps.values() if step.input_name is not None]
        self.blocks = {step.block for step in steps.values()}

    @property
    def may_need_review(self) -> bool:
        return any(block.may_need_review for block in self.blocks)

    def _place(self, graph: Graph, inbound: dict[str, list[Link]]) -> None:
        """Add nodes that may lie on loops, or were added before their sources."""
        sources = {
            node_id: [link.source.node_id for link in links if link.source.node_id in inbound]
            for node_id, links in inbound.items()
        }
        for node_ids in components(sources):
            unit: list[Step] = []
            self.units.append(unit)
            in_loop = len(node_ids) > 1 or node_ids[0] in sources[node_ids[0]]
            for node_id in node_ids:
                step = self.steps[node_id] = Step(graph.nodes[node_id], unit, graph.folder)
                unit.append(step)
                if in_loop:
                    step.in_loop = step.numbers_firings = True
                    step.lineage = NO_LINEAGE.numbered_in((node_id, ""))
            loop = frozenset(node_ids) if in_loop else ()
            for step in unit:
                self._wire(graph, step, inbound[step.id], loop)

    def _wire(self, graph: Graph, step: Step, links: list[Link], loop: Collection[str]) -> None:
        block = step.block
        pins = block.input_pins
        slots: dict[End, Slot] = {}
        is_doubtful = step.in_loop  # elsewhere, a link between whole pins of one type cannot be at fault
        for link in links:
            start, end, slot = link.source, link.target, None
            source = self.steps[start.node_id]
            if end.pin is not None:
                slot = slots.get(end)
                if slot is None:
                    if end.pin not in pins:
                        is_doubtful = True
                        continue
                    slot = slots[end] = Slot(end, pins[end.pin])
                    step.slots.append(slot)
                given = source.block.output_pins.get(start.pin or "")
                if given is None or given.annotation is not slot.spec.annotation or start.path or end.path:
                    is_doubtful = True
            route = Route(link, source, step, slot)
            step.inbound.append(route)
            source.outbound.append(route)
            if slot is not None:
                slot.routes.append(route)
                source.routes_by_pin.setdefault(start.pin or "", []).append(route)
            if slot is None or slot.gathers:
                step.needs_inbox = True
        if is_doubtful:
            step.structural_problems = link_problems(graph, step.data, links, loop)
        if block.disabled:
            step.structural_problems = [*step.structural_problems, Problem(step.id, "", step.block.why_disabled)]
        if len(slots) > 1:
            step.needs_inbox = True
            step.slots.sort(key=lambda slot: len(slot.end.path))  # a whole before its parts
        is_once = True
        for slot in step.slots:
            if not slot.gathers:
                _analyse_slot(slot)
                is_once = is_once and slot.once
        if block.enable_filling or step.data.options.enable_filling:
            step.to_fill = pins_to_fill(step.data, {end.pin or "" for end in slots})
        values = step.data.values
        if values:
            wired = [end.pin for end in slots if not end.path]
            step.stored = {name: values[name] for name in values if name in pins and name not in wired}
        elif len(slots) == len(pins) and not is_doubtful and not block.disabled:
            step.is_sound = True  # every pin is wired, so there is no value to check
        step.once = is_once and not step.in_loop and not block.streams
        if len(slots) > 1 or not is_once:
            _analyse_firings(step)


def _analyse_slot(slot: Slot) -> None:
    routes = slot.routes
    first = routes[0]
    slot.once = len(routes) == 1 and first.source.once
    slot.static = slot.once and first.link.static is None
    for route in routes:
        if route.link.static or route.source.block.static_output:
            slot.static = True
        if route.within_loop:
            slot.fed_by_loop = True
    if slot.once:
        return
    slot.retags = len(routes) > 1 or first.target.in_loop
    if not slot.retags:
        slot.lineage = first.source.lineage_of(first.link.source.pin or "")
    elif not first.target.in_loop:
        slot.lineage = merged([route.source.lineage_of(route.link.source.pin or "") for route in routes])


def _analyse_firings(step: Step) -> None:
    """Work out how the rows are made, and which streams the firings are numbered in."""
    if len(step.slots) == 1 and not step.slots[0].retags:  # the usual case: a link in a chain
        step.row_lineage = step.lineage = step.slots[0].lineage
        return
    varying = [slot for slot in step.slots if not slot.once]
    ordinary = [slot for slot in step.slots if not slot.static]
    if len(varying) > 1:
        for slot in varying:
            slot.lineage, slot.retags = slot.lineage.spelled_out(), True
    if len(ordinary) > 1:
        step.pairings, step.row_lineage = pairings_of([slot.lineage for slot in ordinary])
    elif ordinary or len(varying) == 1:
        step.row_lineage = (ordinary or varying)[0].lineage
    else:
        numbered = [slot.lineage for slot in varying if slot.lineage.streams]
        step.row_lineage = merged(numbered) if numbered else NO_LINEAGE
    if varying and not step.in_loop:
        # After a merge one item may come by twice, so the firings need numbers of their own.
        repeats = any(len(slot.routes) > 1 for slot in varying) or (not ordinary and len(varying) > 1)
        step.numbers_firings = repeats or not step.row_lineage.streams
        step.lineage = step.row_lineage.numbered_in((step.id, "")) if step.numbers_firings else step.row_lineage
