"""How much room a chart's labels take, and how much they leave to each facet."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from .axes import Categories, number_text
from .bins import Span
from .channels import Channels
from .logarithms import power
from .marks import Marks

SLANT = 40  # degrees
WIDEST_LABEL = 150
WIDEST_SHADE_TITLE = 110
FACET_GAP = 14
_LETTER_WIDTH, _LINE_HEIGHT = 6.5, 15
_LONGEST_TICK = 20
_NARROWEST_FACET, _LOWEST_FACET = 170, 110
_FACET_HEADING, _TITLE, _AXIS = 30, 28, 45


class Panels(NamedTuple):
    columns: int
    width: float
    height: float


def tick_labels(role: str, axis: Categories, span: Span, room: float) -> dict[int, str]:
    """By position, as many as there is room for."""
    first, last = max(math.ceil(span[0]), 0), min(math.floor(span[1]), axis.count - 1)
    step = max(math.ceil((last - first + 1) * _LINE_HEIGHT * (1.3 if role == "x" else 1) / (room * 0.85)), 1)
    return {each: _shortened(axis.label(each)) for each in range(first, last + 1, step)}


def _shortened(label: str) -> str:
    half = _LONGEST_TICK // 2  # long labels often differ only at the end
    return label if len(label) <= _LONGEST_TICK else f"{label[:half]}…{label[1 - half :]}"


def _widest(labels: Iterable[str]) -> float:
    """In pixels. A Chinese character is as wide as two letters."""
    lengths = (sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in label) for label in labels)
    return min(max(lengths, default=0) * _LETTER_WIDTH, WIDEST_LABEL)


def are_slanted(labels: dict[int, str], room: float) -> bool:
    return len(labels) * (_widest(labels.values()) + _LETTER_WIDTH) > room * 0.85


def panels_in(size: tuple[float, float], channels: Channels, marks: Marks, *, has_title: bool) -> Panels:
    """Vega-Lite cannot fit facets into a size, so the room for all around them is worked out here."""
    facets = channels.facet.count if channels.facet else 0
    if not facets:
        return Panels(1, *size)
    width = size[0] - (WIDEST_SHADE_TITLE + 20 if "shade" in marks.table else 0)
    left = max(_AXIS + _widest(_side_labels(channels, marks.y, size[1])), 70)
    rows = math.ceil(facets / max(int((width - left) // _NARROWEST_FACET), 1))
    columns = math.ceil(facets / rows)
    below = _AXIS + _TITLE * has_title

    def width_beside(margin: float) -> float:
        return max((width - margin) // columns - FACET_GAP, 60)

    # The first slanted label may reach further left than the axis does, which in turn crowds the labels.
    for _ in range(2):
        labels = tick_labels("x", channels.x, marks.x, width_beside(left)) if isinstance(channels.x, Categories) else {}
        length = _widest(labels.values()) if are_slanted(labels, width_beside(left)) else 0
        left = max(left, length * math.cos(math.radians(SLANT)))
    below += math.ceil(length * math.sin(math.radians(SLANT)))
    return Panels(columns, width_beside(left), max((size[1] - below) // rows - _FACET_HEADING, _LOWEST_FACET))


def _side_labels(channels: Channels, span: Span, room: float) -> Iterable[str]:
    """The labels up the side, or texts about as long."""
    if isinstance(channels.y, Categories):
        return tick_labels("y", channels.y, span, room).values()
    if channels.y and channels.y.kind == "date":
        return ["2026-01-31"]
    ends = [power(each) for each in span] if "y" in channels.logarithmic else span
    return [number_text(float(f"{each:.2g}")) for each in ends]
