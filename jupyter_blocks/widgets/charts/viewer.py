"""The viewer of charts. It imports what draws them, and so pandas, only when it meets one."""

from __future__ import annotations

from typing import Any

from ...core.types.annotations import is_instance
from ...core.types.values import is_chart
from ...engine.planning.plan import Step
from ..outputs.viewer import Viewer
from ..page import PageSupport
from ..parts import Stack, shared


def gives_chart(step: Step) -> bool:
    return is_instance(step.block, "jupyter_blocks.blocks.tables.charts.block", "ChartBlock")


class ChartViewer(Viewer):
    takes = staticmethod(is_chart)

    def show(self, value: Any) -> None:
        from .chart_view import ChartView

        if self.children:
            self.children[0].show(value, self.source.origin)
        else:
            self.replace([ChartView(value, self.source.origin)])

    def as_shown(self, value: Any) -> tuple[Any, str]:
        return self.children[0].as_shown(), ""


class LoneChart(Stack):
    """A chart as the output of a cell."""

    def __init__(self, chart: Any) -> None:
        viewer = ChartViewer()
        viewer.show(chart)
        super().__init__([shared(PageSupport), viewer], "jb-root")
        self._text = repr(chart)

    def __repr__(self) -> str:
        return self._text
