"""Marks as a Vega-Lite spec. Its fields have fixed names; users' text is only a title or a parameter's value."""

from __future__ import annotations

import math
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ....core.language import later, translate
from ..._authoring import tr
from .axes import Categories, Continuous, label_of
from .bins import Array, Span
from .channels import Channels
from .logarithms import ticks
from .marks import Marks
from .room import FACET_GAP, FACET_HEADING, SLANT, WIDEST_LABEL, WIDEST_SHADE_TITLE, are_slanted, panels_in, tick_labels

Spec: TypeAlias = dict[str, Any]

# Tableau's ten colours, then their light twins. They read on white and on black.
COLORS = [
    *("#4c78a8", "#f58518", "#54a24b", "#e45756", "#72b7b2", "#eeca3b", "#b279a2", "#ff9da6", "#9d755d", "#79706e"),
    *("#9ecae9", "#ffbf79", "#88d27a", "#d67195", "#439894", "#b79a20", "#d6a5c9", "#fcbfd2", "#d8b5a5", "#bab0ac"),
]
_DIMMED, _DIMMED_RULE, _DIMMED_CROWD = 0.3, 0.5, 0.14  # any fainter, and marks are lost on a dark page
_AGGREGATES = {
    "sum": later("Sum of {name}"),
    "mean": later("Mean of {name}"),
    "median": later("Median of {name}"),
    "min": later("Least of {name}"),
    "max": later("Greatest of {name}"),
}
_DATE_FORMATS = {
    **dict.fromkeys(("quarter", "month"), "%Y-%m"),
    **dict.fromkeys(("week", "date"), "%Y-%m-%d"),
    **dict.fromkeys(("hours", "minutes"), "%m-%d %H:%M"),
    "seconds": "%H:%M:%S",
    "milliseconds": "%M:%S.%L",
}


def measure_title(channels: Channels, marks: Marks) -> str:
    """What the height of a bar, or the shade of a cell, stands for."""
    axis = channels.shade if channels.kind == "heat map" else channels.y
    if axis is None:
        return tr("Rows")
    return (
        translate(_AGGREGATES[channels.aggregate]).format(name=axis.title)
        if (marks.table["n"] > 1).any()
        else axis.title
    )


def spec_of(
    channels: Channels, marks: Marks, lit: str, size: tuple[float, float], title: str, notes: list[str]
) -> Spec:
    """`lit` has a 0 for each mark that is dimmed. The browser sets it, and the spans, without drawing anew."""
    facets = channels.facet.count if channels.facet else 0
    columns, width, height = panels_in(size, channels, marks, has_title=bool(title))
    params: Spec = {"lit": lit, "xSpan": list(marks.x), "ySpan": list(marks.y)}
    encoding = {
        "x": _position("x", channels, marks.x, width, params),
        "y": _position("y", channels, marks.y, height, params),
    }
    if channels.kind in ("bar", "histogram"):
        encoding["y"]["axis"]["title"] = measure_title(channels, marks)
    for role in channels.logarithmic:
        guide = encoding[role]["axis"]
        guide["title"] = tr("{name} (log scale)", name=guide["title"])
    panel = {"width": width, "height": height, "encoding": encoding, "layer": _layers(channels, marks, params)}
    spec: Spec = {**panel, "autosize": {"type": "fit", "contains": "padding"}}
    if channels.facet and facets:
        # A bare 1 or True above a panel does not say what it is.
        prefix = "" if channels.facet.kind in ("text", "date") else f"{channels.facet.title}: "
        params["facetLabels"] = [prefix + channels.facet.label(each) for each in range(facets)]
        header = {"title": None, "labelExpr": "facetLabels[datum.value]", "labelLimit": width, "labelPadding": 3}
        facet = {"field": "f", "type": "ordinal", "header": header}
        # A shared X axis would lie under the last row, even where that has no facet. So each facet has its own,
        # which takes no room, and has texts only if no facet is below.
        guide, is_lowest = encoding["x"]["axis"], f"parent.f >= {facets - columns}"
        if guide:
            guide["labelExpr"] = f"{is_lowest} ? {guide.get('labelExpr', 'datum.label')} : ''"
            guide["titleOpacity"] = {"expr": f"{is_lowest} ? 1 : 0"}
        grid = {"columns": columns, "bounds": "flush", "spacing": {"row": FACET_HEADING, "column": FACET_GAP}}
        spec = {"facet": facet, **grid, "resolve": {"axis": {"x": "independent"}}, "spec": panel}
    data = _data(channels, marks, facets)
    if title:
        spec["title"] = {"text": label_of(title), "subtitle": notes, "anchor": "start", "limit": size[0]}
    elif notes:
        spec["title"] = {"text": notes, "fontSize": 12, "fontWeight": "normal", "anchor": "start", "limit": size[0]}
    return spec | {
        "data": {"values": [data]},
        "transform": [{"flatten": list(data)}],  # as columns, the names are not sent with every mark
        "params": [{"name": name, "value": value} for name, value in params.items()],
        "config": {
            "aria": False,
            "view": {"stroke": None},
            "axis": {"labelFontSize": 11, "titleFontSize": 12, "titleFontWeight": 500, "gridColor": "#8882"},
            "legend": {"labelFontSize": 11, "titleFontSize": 12, "titleFontWeight": 500},
            "header": {"labelFontSize": 12},
        },
    }


def _listed(values: Array, span: Span | None = None) -> list[Any]:
    if span is not None:  # digits far finer than a pixel would be most of the message
        values = np.round(values, min(5 - math.floor(math.log10(span[1] - span[0])), 300))
    return [each if math.isfinite(each) else None for each in values.tolist()]


def _data(channels: Channels, marks: Marks, facets: int) -> dict[str, list[Any]]:
    table = marks.table
    spans = {**dict.fromkeys(("x", "x2"), marks.x), **dict.fromkeys(("y", "y2", "q1", "median", "q3"), marks.y)}
    data = {name: _listed(table[name].to_numpy(dtype=float), span) for name, span in spans.items() if name in table}
    data |= {name: _listed(table[name].to_numpy()) for name in ("shade", "dot", "joined") if name in table}
    data["i"] = list(range(len(table)))
    facet, color = np.divmod(table["group"].to_numpy(dtype=int), channels.color_count)
    if channels.color:
        data["c"] = color.tolist()
    if channels.kind == "scatter" and marks.note:
        weights = np.log1p(table["n"].to_numpy())
        data["o"] = np.round(0.3 + 0.7 * weights / weights.max(), 2).tolist()
    if facets:
        data["f"] = [*facet.tolist(), *range(facets)]  # a facet stays when nothing of it is in view
    return data


def _position(role: str, channels: Channels, span: Span, room: float, params: Spec) -> Spec:
    axis = channels.x if role == "x" else channels.y
    scale = {"domain": {"expr": f"{role}Span"}, "nice": False, "zero": False}
    guide: Spec = {
        "title": axis and axis.title,
        "titleLimit": room,
        "tickCount": max(room // (90 if role == "x" else 45), 2),
    }
    encoding = {"field": role, "type": "quantitative", "scale": scale, "axis": guide}
    if axis is None and role == "x":
        return encoding | {"axis": None}
    if role in channels.logarithmic:
        guide |= _logarithmic_ticks(span, int(guide["tickCount"])) | {"labelSeparation": 4}
    elif isinstance(axis, Categories):
        labels = tick_labels(role, axis, span, room)
        params[f"{role}Labels"] = {str(position): label for position, label in labels.items()}
        guide |= {"values": list(labels), "labelExpr": f"{role}Labels[datum.value]", "grid": False}
        guide |= {"labelLimit": WIDEST_LABEL, "labelOverlap": False, "labelFlush": False, "tickCount": 1000}
        guide |= {"labelAngle": -SLANT} if role == "x" and are_slanted(labels, room) else {}
        scale["reverse"] = role == "y"
    elif axis is not None and axis.kind == "date":
        encoding["type"] = "temporal"
        guide |= {"format": _DATE_FORMATS, "labelSeparation": 8}
        scale = encoding["scale"] = {"domain": scale["domain"], "type": "utc"}
    elif not 1e-5 < max(map(abs, span)) < 1e13:
        guide["format"] = "~e"
    elif axis is None or (axis.grain and span[1] - span[0] > 1):  # no year 2,007.5
        guide |= {"tickMinStep": 1, "format": "d" if max(map(abs, span)) < 10_000 else ",d"}
    return encoding


def _logarithmic_ticks(span: Span, count: int) -> Spec:
    style = ",.12~r" if span[0] > -6 and span[1] < 13 else ".12~e"
    return {"values": ticks(span, count), "labelExpr": f"format(pow(10, datum.value), '{style}')", "tickCount": 1000}


def _color(channels: Channels, marks: Marks, params: Spec) -> Spec:
    if "shade" in marks.table:
        return _shade(
            channels.shade, measure_title(channels, marks) if channels.kind == "heat map" else None, marks.table
        )
    if not channels.color or not channels.color.count:
        return {"value": COLORS[0]}
    count = channels.color.count
    params["colorLabels"] = [channels.color.label(each) for each in range(count)]
    scale = {"domain": list(range(count)), "range": COLORS[:count]}
    legend = {"labelExpr": "colorLabels[datum.value]", "symbolOpacity": 1, "symbolType": "circle"}
    return {"field": "c", "type": "nominal", "title": channels.color.title, "scale": scale, "legend": legend}


def _shade(axis: Continuous | None, title: str | None, table: pd.DataFrame) -> Spec:
    is_date = axis is not None and axis.kind == "date"
    scheme = {"name": "viridis", "extent": [0.2, 1]}  # its darkest end is lost on a dark page
    scale = {"scheme": scheme, "zero": False, "nice": False}
    dates = {"labelExpr": "utcFormat(datum.value, '%Y-%m-%d')"} if is_date else {}
    legend = {"title": title or (axis and axis.title), "gradientLength": 110, "titleLimit": WIDEST_SHADE_TITLE}
    return {
        "condition": {"test": "!isValid(datum.shade)", "value": "#999"},
        "field": "shade",
        "type": "quantitative",
        "scale": scale,
        "legend": legend | dates if table["shade"].notna().any() else None,
    }


def _layers(channels: Channels, marks: Marks, params: Spec) -> list[Spec]:
    color, count = _color(channels, marks, params), len(marks.table)
    is_crowd = channels.kind == "scatter" and count > 500  # points pile up, and would look lit again

    def layer(mark: Spec, only: str = "isValid(datum.y)", opacity: object = 1, **fields: str) -> Spec:
        dimmed = _DIMMED_CROWD if is_crowd else _DIMMED_RULE if mark["type"] == "rule" else _DIMMED
        dimming = {"value": {"expr": f"lit[datum.i] == '0' ? {dimmed} : {opacity}"}}
        places = {name: {"field": field} for name, field in fields.items()}
        encoding = {"color": color, "opacity": dimming, **places}
        return {"transform": [{"filter": only}], "mark": {"clip": True, **mark}, "encoding": encoding}

    if channels.kind == "scatter":
        point = {"type": "circle", "size": 40 if count <= 500 else 22 if count <= 3000 else 14, "invalid": None}
        return [layer(point, opacity="datum.o" if marks.note else 0.75)]
    if channels.kind == "line":
        line = {"type": "line", "strokeWidth": 1.8 if count <= 500 else 1.1, "strokeJoin": "round"}
        return [layer(line, "datum.joined"), layer({"type": "circle", "size": 26}, "datum.dot && isValid(datum.y)")]
    if channels.kind == "box":
        is_box, middle = "isValid(datum.median)", {"calculate": "(datum.x + datum.x2) / 2", "as": "middle"}
        whisker = layer({"type": "rule"}, is_box, x="middle", y2="y2")
        whisker["transform"].append(middle)
        return [
            whisker,
            layer({"type": "rect", "xOffset": 1, "x2Offset": -1}, is_box, 0.65, x2="x2", y="q1", y2="q3"),
            layer({"type": "rule", "strokeWidth": 3, "xOffset": 1, "x2Offset": -1}, is_box, x2="x2", y="median"),
            layer({"type": "circle", "size": 18}, f"isValid(datum.y) && !{is_box}", 0.75),
        ]
    # Bins get a hairline between them; one of very many bars is widened, or it would fade away.
    gap = (-0.4 if marks.x[1] - marks.x[0] > 200 else 0) if channels.kind == "bar" else 0.3
    return [layer({"type": "rect", "xOffset": gap, "x2Offset": -gap}, x2="x2", y2="y2")]
