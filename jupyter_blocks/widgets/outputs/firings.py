"""The inputs, prints and logs of a node's latest firings."""

from __future__ import annotations

from ...core.language import tr
from ...core.secrets.redaction import clip
from ...engine.results.records import FiringRecord, NodeRecord
from ..markup import LONGEST_PREVIEW, join, tag
from ..page import Panel
from ..parts import Stack
from ..steps.items import masked_inputs
from .viewers.paging import arrows, moved
from .viewers.trees import TreeViewer


class Firings(Stack):
    """Folded until it is asked for, so a stream costs it nothing."""

    def __init__(self) -> None:
        self._header = Panel("jb-history", toggle=self._toggle, step=self._step)
        super().__init__([self._header])
        self._record: NodeRecord | None = None
        self._is_open = False
        self._picked: FiringRecord | None = None
        """None follows the latest."""
        self._shown: object = None

    def show(self, record: NodeRecord) -> None:
        if record is not self._record:
            self._record, self._picked = record, None
        self._draw()

    def _toggle(self, _: str) -> None:
        self._is_open = not self._is_open
        self._draw()

    def _step(self, argument: str) -> None:
        firings = self._record.recent_firings if self._record else []
        if firings:
            number = moved((self._picked or firings[-1]).number, argument, firings[0].number, firings[-1].number)
            self._picked = next(each for each in firings if each.number >= number)
        self._draw()

    def _draw(self) -> None:
        header, firings = self._header, self._record.recent_firings if self._record else []
        expanded = str(self._is_open).lower()
        toggle = header.button(
            "toggle", "", tr("Inputs of each firing"), class_="jb-disclosure", aria_expanded=expanded
        )
        if not firings or not self._is_open:
            header.value, self._shown = toggle if firings else "", None
            self.replace([header])
            return
        firing, last = self._picked or firings[-1], firings[-1].number
        labels = tr("Previous firing"), tr("Next firing")
        pager = last > 1 and tag(
            "span",
            tag("span", tr("{number} of {count}", number=f"{firing.number:,}", count=f"{last:,}")),
            arrows(
                header, "step", 1, labels, at_start=firing.number <= firings[0].number, at_end=firing.number >= last
            ),
            class_="jb-pager",
        )
        header.value = tag("div", toggle, pager, class_="jb-bar")
        shown = (firing, firing.log)
        if self._shown != shown:
            self._shown = shown
            self._draw_firing(firing)

    def _draw_firing(self, firing: FiringRecord) -> None:
        if len(self.children) == 1:
            self.replace([self._header, TreeViewer(), Panel()])
        _, tree, log = self.children
        tree.show(masked_inputs(firing))
        log.value = join(firing.log and tag("div", tag("pre", clip(firing.log, LONGEST_PREVIEW)), class_="jb-scroll"))
