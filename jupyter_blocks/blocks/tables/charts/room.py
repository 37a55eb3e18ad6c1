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
FACET_GAP, FACET_HEADING = 14, 28
_LETTER_WIDTH, _LINE_HEIGHT = 6.5, 15
_LONGEST_TICK = 20
_ROOMY_FACET, _NARROWEST_FACET, _LOWEST_FACET = 170, 120, 100
_TITLE, _AXIS = 28, 45


class Panels(NamedTuple):
    columns: int
    width: float
    height: float


def tick_labels(role: str, axis: Categories, span: Span, room: float) -> dict[int, str]:
    """By position, as many as there is room for."""
    first, last = max(math.ceil(span[0]), 0), min(math.floor(span[1]), axis.count - 1)
    step = max(math.ceil((last - first + 1) * _LINE_HEIGHT * (1.3 if role == "x" else 1) / (room * 0.85)), 1)

    def labels(step: int) -> dict[int, str]:
        return {each: _shortened(axis.label(each)) for each in range(first, last + 1, step)}

    # Single letters stand closer together than slanted labels can.
    return labels(1 if role == "x" and step == 2 and not are_slanted(labels(1), room) else step)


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
    height = size[1] - _AXIS - _TITLE * has_title

    def panels_at_least(wide: float) -> Panels:
        rows = math.ceil(facets / max(int((width - left) // wide), 1))
        return _in_rows(rows, facets, (width, height), left, channels, marks)

    # Facets get narrower only if all are then in sight, and no category loses its label by it.
    roomy, narrow = panels_at_least(_ROOMY_FACET), panels_at_least(_NARROWEST_FACET)
    keeps_labels = _labels_below(channels, marks, narrow.width) == _labels_below(channels, marks, roomy.width)
    panels = narrow if keeps_labels and roomy.height < _LOWEST_FACET <= narrow.height else roomy
    return panels._replace(height=max(panels.height, _LOWEST_FACET))


def _in_rows(
    rows: int, facets: int, size: tuple[float, float], left: float, channels: Channels, marks: Marks
) -> Panels:
    columns = math.ceil(facets / rows)

    def width_beside(margin: float) -> float:
        return max((size[0] - margin) // columns - FACET_GAP, 60)

    # The first slanted label may reach further left than the axis does, which in turn crowds the labels.
    for _ in range(2):
        labels = _labels_below(channels, marks, width_beside(left))
        length = _widest(labels.values()) if are_slanted(labels, width_beside(left)) else 0
        left = max(left, length * math.cos(math.radians(SLANT)))
    below = math.ceil(length * math.sin(math.radians(SLANT)))
    return Panels(columns, width_beside(left), (size[1] - below) // rows - FACET_HEADING)


def _labels_below(channels: Channels, marks: Marks, room: float) -> dict[int, str]:
    return tick_labels("x", channels.x, marks.x, room) if isinstance(channels.x, Categories) else {}


def _side_labels(channels: Channels, span: Span, room: float) -> Iterable[str]:
    """The labels up the side, or texts about as long."""
    if isinstance(channels.y, Categories):
        return tick_labels("y", channels.y, span, room).values()
    if channels.y and channels.y.kind == "date":
        return ["2026-01-31"]
    ends = [power(each) for each in span] if "y" in channels.logarithmic else span
    return [number_text(float(f"{each:.2g}")) for each in ends]
