"""A stream's results, each beside the inputs that made it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from markupsafe import Markup

from ...core.language import tr
from ...core.secrets.redaction import MASK
from ...core.types.values import brief
from ...engine.planning.lineage import Tags, all_tags
from ...engine.planning.plan import Route
from ...engine.results.records import FiringRecord, Kept, NodeRecord
from ...graph.parts import select
from ...graph.titles import short_name
from ..markup import join, tag
from ..outputs.viewer import Origin
from ..outputs.viewers.paging import arrows, last_start, moved
from ..outputs.viewers.trees import TreeViewer
from ..page import Panel
from ..parts import Stack

PAGE = 10
MOST_NODES_TRACED = 20


def masked_inputs(firing: FiringRecord) -> dict[str, Any]:
    inputs = firing.inputs
    secret = firing.step.block.secret_inputs(inputs)
    return {name: MASK if name in secret else value for name, value in inputs.items()}


def varying_inputs(firing: FiringRecord) -> dict[str, Any]:
    """Those that differ from item to item."""
    inputs = masked_inputs(firing)
    return {
        slot.spec.name: inputs[slot.spec.name]
        for slot in firing.step.slots
        if not slot.once and slot.spec.name in inputs
    }


def inputs_line(firing: FiringRecord) -> str:
    return ", ".join(f"{name} = {brief(value)}" for name, value in varying_inputs(firing).items())


def trace(firing: FiringRecord, records: Mapping[str, NodeRecord]) -> list[FiringRecord]:
    """The firing, and those further up the stream that made its inputs, as far as they are kept."""
    found = [firing]
    for each in found:
        for route in (route for slot in each.step.slots if not slot.once for route in slot.routes):
            maker = _maker_of(each, route, records)
            if maker and maker.position is not None and maker not in found and len(found) < MOST_NODES_TRACED:
                found.append(maker)
    return found


def _maker_of(firing: FiringRecord, route: Route, records: Mapping[str, NodeRecord]) -> FiringRecord | None:
    record, own = records.get(route.source.id), records.get(firing.step.id)
    kept = record.kept.get(route.link.source.pin or "") if record else None
    if record is None or own is None or kept is None or route.slot is None or record.stamp > own.stamp:
        return None
    if record.ended is None:  # its values are still moving
        return None
    arrived, makers = firing.arrived[route.slot], kept.firings()
    found = {
        makers.get(item)
        for item, (value, tags) in enumerate(kept.entries, kept.count - len(kept.entries) + 1)
        if _agree(tags, firing.tags) and select(value, route.selector) is arrived
    }
    return found.pop() if len(found) == 1 else None


def _agree(one: Tags, other: Tags) -> bool:
    """Whether both descend from the same items of the streams that they share."""
    first, second = all_tags(one), all_tags(other)
    return all(first[stream] == second[stream] for stream in first.keys() & second.keys())


def has_item_inputs(kept: Kept) -> bool:
    """Not where one firing gave the whole stream."""
    return bool(kept.makers) and kept.makers[-1][1].position is not None


class Items(Stack):
    """A page of the stream, and under it all the inputs of the item that is picked."""

    def __init__(self, pick: Callable[[str], None]) -> None:
        self._panel = Panel("jb-stream-rows", item=pick, items=self._turn)
        self._heading = Panel()
        super().__init__([self._panel, self._heading], "jb-stream")
        self._start = 0
        self._shown: tuple[Kept, list[Any], int, int | None, Origin | None] | None = None
        self._traced: FiringRecord | None = None

    def show(self, kept: Kept, values: list[Any], first: int, picked: int | None, origin: Origin | None) -> None:
        """`first` is the number of the first of the `values`."""
        if picked is not None and (self._shown is None or self._shown[3] != picked):
            self._start = last_start(picked - first + 1, PAGE)
        self._shown = kept, values, first, picked, origin
        self._draw()

    def _turn(self, argument: str) -> None:
        self._start = moved(self._start, argument, 0, last_start(len(self._shown[1]) if self._shown else 0, PAGE))
        self._draw()

    def _draw(self) -> None:
        assert self._shown is not None
        kept, values, first, picked, origin = self._shown
        makers = kept.firings()
        start = self._start = min(self._start, last_start(len(values), PAGE))
        page = list(enumerate(values[start : start + PAGE], first + start))
        names = (tr("Result"), tr("Value"), tr("Inputs"))
        rows = (self._row(number, value, makers.get(number), number == picked) for number, value in page)
        table = tag(
            "table", tag("thead", tag("tr", *(tag("th", name, scope="col") for name in names))), tag("tbody", *rows)
        )
        labels = tr("Previous page"), tr("Next page")
        pager = (
            arrows(self._panel, "items", PAGE, labels, at_start=not start, at_end=start + PAGE >= len(values)),
            tr(
                "{first}–{last} of {count}",
                first=f"{page[0][0]:,}",
                last=f"{page[-1][0]:,}",
                count=f"{first + len(values) - 1:,}",
            ),
        )
        self._panel.value = join(
            tag("div", table, class_="jb-scroll"),
            len(values) > PAGE and tag("div", tag("span", *pager, class_="jb-pager"), class_="jb-bar"),
        )
        self._draw_inputs(makers.get(picked or 0), picked, origin)

    def _row(self, number: int, value: Any, firing: FiringRecord | None, is_picked: bool) -> Markup:
        pick = self._panel.button("item", number, f"{number:,}", class_="jb-link", aria_pressed=str(is_picked).lower())
        inputs = inputs_line(firing) if firing else tr("no longer kept")
        return tag("tr", tag("td", pick), tag("td", brief(value)), tag("td", inputs))

    def _draw_inputs(self, firing: FiringRecord | None, picked: int | None, origin: Origin | None) -> None:
        if firing is self._traced:
            return
        self._traced = firing
        if firing is None:
            self._heading.value = ""
            self.replace([self._panel, self._heading])
            return
        heading = tr("What made result {number}, node by node:", number=f"{picked:,}")
        self._heading.value = tag("div", heading, class_="jb-help")
        levels = {
            tr("{name}: item {number}", name=short_name(each.step.data), number=each.position): masked_inputs(each)
            for each in trace(firing, origin.workspace.records if origin else {})
        }
        tree = TreeViewer(opened=[(level,) for level in range(len(levels))])
        tree.show(levels)
        self.replace([self._panel, self._heading, tree])
