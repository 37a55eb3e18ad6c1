"""A chart with its notes, kept in step with the selection that its node stores."""

from __future__ import annotations

import json
import threading
import uuid

from markupsafe import Markup

from ...blocks.tables.charts.axes import Continuous, label_of
from ...blocks.tables.charts.channels import Channels
from ...blocks.tables.charts.chart import Chart
from ...blocks.tables.charts.drawing import Drawing
from ...blocks.tables.charts.marks import Window
from ...blocks.tables.charts.selection import Selection, cells_in
from ...blocks.tables.charts.spec import COLORS, spec_of
from ...core.errors import BlocksError
from ...core.language import tr
from ...core.secrets.redaction import shows_secret
from ...graph.graph import Change
from ..markup import tag
from ..messages import ChartArea, ChartDrawing, ChartLegend, ChartMarking, ChartReply, ChartRequest
from ..outputs.downloads import file_name
from ..outputs.viewer import Origin
from ..page import Panel
from ..parts import Stack, set_class
from .stored_selection import StoredSelection
from .surface import Surface

DEEPEST_ZOOM = 1e-12  # of a position; beyond it, floats have no digits left for the pixels


class ChartView(Stack):
    def __init__(self, chart: Chart, origin: Origin | None) -> None:
        self._lock = threading.RLock()
        """Requests come on the kernel's thread, and new charts on that of the views."""
        self._chart, self._drawing = chart, Drawing(chart.channels(), {})
        self._stored: StoredSelection | None = None
        self._marking: ChartMarking | None = None
        self._problem = ""
        self._data_version = 0
        """Positions in drawings before this one meant other values."""
        self.surface = Surface(self._answer)
        self._footer = Panel("jb-chart-footer", clear=self._clear, download=self._download)
        super().__init__([self.surface, self._footer], "jb-chart-view")
        self._publish(self._drawing, is_new_data=True)
        self.show(chart, origin)

    def show(self, chart: Chart, origin: Origin | None) -> None:
        if origin != (self._stored and self._stored.origin):
            self._stored = StoredSelection(origin) if origin else None
            if origin:
                origin.workspace.graph.on_change.add(self._graph_changed)
        # A new selection alone leaves the drawing as it is, and with it a drag that is under way.
        channels = None if chart is self._chart or chart.draws_like(self._chart) else chart.channels()
        with self._lock:
            if channels is not None:
                window = self._drawing.window if _have_same_axes(channels, self._drawing.channels) else {}
                drawing, self._chart = Drawing(channels, window), chart
                self._publish(drawing, is_new_data=True)
            self._chart = chart
            self._mark()

    def _publish(self, drawing: Drawing, *, is_new_data: bool) -> None:
        self._drawing, color = drawing, drawing.channels.color
        entries = [(color.label(each), COLORS[each]) for each in range(color.count)] if color else []
        with self.surface.hold_sync():
            self.surface.legend = ChartLegend(title=color.title, entries=entries) if color else None
            self.surface.label = label_of(self._chart.description)
            self.surface.version += 1
        if is_new_data:
            self._data_version = self.surface.version

    def _graph_changed(self, change: Change) -> None:
        if self.comm is not None and self._stored is not None and not change.only_moves:
            with self._lock:
                self._mark()

    @property
    def _can_select(self) -> bool:
        return self._stored is not None and self._stored.node_id is not None

    def _selection(self) -> Selection:
        """The stored one, which is ahead of the chart's until the node has run again."""
        stored = self._stored.value if self._stored else None
        if isinstance(stored, dict) and all(isinstance(chosen, list | tuple) for chosen in stored.values()):
            try:
                selection = self._chart.with_exact_names({name: list(chosen) for name, chosen in stored.items()})
                for column in self._chart.columns.values():
                    if str(column.name) in selection:
                        cells_in(column.head(1), selection[str(column.name)])
                self._drawing.spans(selection)
            except BlocksError:
                pass  # the node says what is wrong with it when it runs
            else:
                return selection
        return self._chart.with_exact_names(self._chart.selection)

    def _mark(self) -> None:
        selection, drawing = self._selection(), self._drawing
        marking = ChartMarking(
            version=self.surface.version,
            lit=drawing.lit(selection),
            spans=drawing.spans(selection),
            can_select=self._can_select,
        )
        if marking != self._marking:
            self._marking = marking
            self.surface.send(ChartReply(marking=marking))
        set_class(self, "jb-selecting", selection != self._chart.with_exact_names(self._chart.selection))
        self._footer.value = self._footer_html(selection)

    def _footer_html(self, selection: Selection) -> Markup:
        how = tr("Drag or click to select.") if self._can_select else tr("Drag to zoom.")
        said = self._chart.describe(selection) if selection else f"{how} {tr('Ctrl+wheel zooms, Shift+drag moves.')}"
        clear = bool(selection) and self._can_select and self._footer.button("clear", "", tr("Clear"), class_="jb-link")
        saves = (
            self._footer.button("download", kind, kind.upper(), class_="jb-link", title=tr("Download"))
            for kind in ("png", "svg")
        )
        unseen = self._drawing.unseen(selection)
        return tag(
            "div",
            tag("div", tag("span", said, title=said), clear, tag("span", *saves), class_="jb-bar"),
            bool(unseen) and tag("div", unseen, class_="jb-chart-unseen"),
            *(tag("div", note, class_="jb-help") for note in self._drawing.notes),
            bool(self._problem) and tag("div", self._problem, class_="jb-error", role="alert"),
        )

    def _answer(self, request: ChartRequest) -> ChartReply:
        with self._lock:
            is_current = request.get("version") == self.surface.version
            if request["type"] == "draw":
                assert self._marking is not None
                return ChartReply(drawing=self._drawn(request["size"]), marking=self._marking)
            if request["type"] == "tooltip":
                return ChartReply(tooltip=self._drawing.tooltip(request["index"]) if is_current else [])
            if request["version"] < self._data_version or (request["type"] == "click" and not is_current):
                return ChartReply()
            if request["type"] == "zoom":
                self._zoom(request.get("area"))
                return ChartReply()
            try:
                selection, self._problem = _without_secret(self._selection_after(request)), ""
            except BlocksError as error:
                selection, self._problem = None, str(error)
        self._store(selection, request.get("gesture", request["id"]), is_held=request.get("is_held", False))
        return ChartReply()

    def _drawn(self, size: tuple[float, float]) -> ChartDrawing:
        channels, marks = self._drawing.channels, self._drawing.marks
        spec = spec_of(channels, marks, "", size, self._chart.title, [])
        return ChartDrawing(
            version=self.surface.version,
            spec=json.dumps(spec, separators=(",", ":")),
            area=ChartArea(x=marks.x, y=marks.y),
            directions=list(channels.directions),
            is_zoomed=bool(self._drawing.window),
            is_upside_down=channels.y is not None and not isinstance(channels.y, Continuous),
        )

    def _zoom(self, area: ChartArea | None) -> None:
        channels, window = self._drawing.channels, {}
        for role, (low, high) in _window_of(area).items() if area else ():
            axis = channels.directions.get(role)
            if axis is not None and (low > axis.extent[0] or high < axis.extent[1]):
                margin = max(max(abs(low), abs(high), 1e-280) * DEEPEST_ZOOM - (high - low), 0)
                window[role] = (low - margin, high + margin)
        self._publish(Drawing(channels, window), is_new_data=False)
        self._mark()

    def _selection_after(self, request: ChartRequest) -> Selection:
        before, drawing = self._selection(), self._drawing
        match request["type"]:
            case "drag":
                return drawing.dragged(before, _window_of(request["area"]), request["facet"])
            case "click":
                return drawing.clicked(before, request["index"], adds=request["adds"])
            case "color":
                return drawing.clicked_color(before, request["index"], adds=request["adds"])
        return {}

    def _store(self, selection: Selection | None, gesture: str, *, is_held: bool = False) -> None:
        """Without the lock, since an edit calls on every other view."""
        if selection is not None and self._stored is not None:
            self._stored.store(selection, gesture)
            if not is_held:
                self._stored.pick_rows()
        with self._lock:
            self._mark()

    def _clear(self, _: str) -> None:
        self._problem = ""
        self._store({}, uuid.uuid4().hex)

    def as_shown(self) -> Chart:
        """With the zoom and the selection that are on the page."""
        with self._lock:
            return self._chart.seen_as(self._drawing.window, self._selection())

    def _download(self, kind: str) -> tuple[str, bytes]:
        chart = self.as_shown()
        return file_name(label_of(chart.description), f".{kind}"), chart.to_bytes(kind)


def _without_secret(selection: Selection) -> Selection:
    """The flow's file would hold it masked, and so select other rows tomorrow."""
    texts = (each for name, chosen in selection.items() for each in (name, *chosen) if isinstance(each, str))
    if any(map(shows_secret, texts)):
        raise BlocksError(tr("This cannot be selected, as it holds a secret."))
    return selection


def _window_of(area: ChartArea) -> Window:
    return {"x": (min(area["x"]), max(area["x"])), "y": (min(area["y"]), max(area["y"]))}


def _have_same_axes(one: Channels, other: Channels) -> bool:
    """Whether a zoom means the same in both. Categories move when the table changes."""
    titles = [
        [isinstance(axis, Continuous) and axis.title for axis in each.directions.values()] for each in (one, other)
    ]
    is_rescaled = any(role in one.directions for role in one.logarithmic ^ other.logarithmic)
    return one.kind == other.kind and not is_rescaled and titles[0] == titles[1] and all(titles[0])
