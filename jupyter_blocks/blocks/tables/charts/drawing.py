"""A part of a chart, drawn: what its marks say, which of them a selection lights, and what pointing at them selects."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ....core.secrets.redaction import clip
from ..._authoring import tr
from .axes import Axis, Categories, Continuous, label_of, number_text
from .bins import Array, Span
from .channels import Channels
from .logarithms import power
from .marks import Window, marks_of
from .selection import RANGED, Selection, cells_in
from .spec import measure_title

PIXELS = 1000
MOST_NAMED = 4


def _key(axis: Axis) -> str:
    return str(axis.column.name)


class Drawing:
    """Selections here name their columns exactly as the table does."""

    def __init__(self, channels: Channels, window: Window) -> None:
        self.channels, self.window, self.marks = channels, window, marks_of(channels, window)
        self._is_binned = channels.kind in ("histogram", "heat map")

    @property
    def notes(self) -> list[str]:
        channels = self.channels
        count = channels.not_positive + self.marks.not_positive
        notes = (
            not channels.rows and tr("The table has no rows."),
            self.marks.note,
            channels.ignores_log_x and tr("Logarithmic X does not apply to bars and boxes."),
            channels.missing and tr("Rows not drawn for lack of a value: {count}", count=f"{channels.missing:,}"),
            count
            and tr("Rows not drawn, as a logarithmic axis has no zero or negative values: {count}", count=f"{count:,}"),
        )
        return [each for each in notes if each]

    def unseen(self, selection: Selection) -> str:
        """A warning if the selection names columns that dim no mark, so that more looks selected than is."""
        seen = {_key(axis) for axis in self.channels.selectable.values()}
        names = clip(", ".join(label_of(name) for name in selection if name not in seen), 200)
        return names and tr("The chart does not show that rows are selected by {names}.", names=names)

    def spans(self, selection: Selection) -> dict[str, list[Span]]:
        """Where the selection lies, along each axis that it names."""
        axes = self.channels.selectable
        return {role: axis.spans(selection[_key(axis)]) for role, axis in axes.items() if _key(axis) in selection}

    def lit(self, selection: Selection) -> str:
        """For each mark a 1, or a 0 if it lies outside the selection."""
        table, channels = self.marks.table, self.channels
        lit = np.ones(len(table), dtype=bool)
        facet, color = np.divmod(table["group"].to_numpy(dtype=int), channels.color_count)
        for role, spans in self.spans(selection).items():
            axis = channels.selectable[role]
            if role in ("color", "facet"):
                positions = color if role == "color" else facet
                lit &= _overlap(positions, positions, spans)
            elif channels.kind == "scatter":
                lit &= cells_in(axis.column.iloc[table["row"].to_numpy()], selection[_key(axis)])
            elif channels.kind != "line":  # which is lit or dimmed as a whole
                ends = ("at", "at") if role == "x" and "at" in table else (role, f"{role}2")
                lit &= _overlap(table[ends[0]].to_numpy(), table[ends[1]].to_numpy(), spans)
        return "" if lit.all() else (lit + ord("0")).astype("uint8").tobytes().decode()

    def dragged(self, selection: Selection, window: Window, facet: int) -> Selection:
        """The selection after a drag over this window. Of the one before, the colours picked in the legend stay."""
        color = self.channels.color
        made = {name: chosen for name, chosen in selection.items() if color and name == _key(color)} | self._facet(
            facet
        )
        for role, axis in self.channels.directions.items():
            low, high = window[role]
            shown = self.marks.x if role == "x" else self.marks.y
            if self._is_binned:
                starts, ends = (self.marks.table[name] for name in (role, f"{role}2"))
                touched = (ends > low) & (starts <= high)
                if touched.any():
                    made[_key(axis)] = axis.chosen_bins((starts[touched].min(), ends[touched].max()))
                    continue
            if self.channels.kind in ("bar", "box") and role == "x":  # touching one is enough
                low, high = low - 0.4, high + 0.4
            made[_key(axis)] = axis.chosen((low, high), (shown[1] - shown[0]) / PIXELS)
        return made

    def clicked(self, selection: Selection, index: int, *, adds: bool) -> Selection:
        """The selection after a click on a mark. A second click takes it back."""
        mark, channels = self.marks.table.iloc[index], self.channels
        if "at" in mark and mark.get("row", -1) < 0 and isinstance(channels.x, Categories):
            kept = {name: each for name, each in selection.items() if channels.color and name == _key(channels.color)}
            before = selection if adds else {name: each for name, each in selection.items() if name == _key(channels.x)}
            made = _toggled(channels.x, before, int(mark["at"]), adds=adds)
            kept.pop(_key(channels.x), None)
            facet = self._facet(int(mark["group"]) // channels.color_count)
            return made if adds else kept | (facet if made else {}) | made
        made = self._facet(int(mark["group"]) // channels.color_count)
        row = int(mark.get("row", -1))
        for role, axis in channels.directions.items():
            if self._is_binned:
                made[_key(axis)] = axis.chosen_bins((mark[role], mark[f"{role}2"]))
            elif row >= 0 and isinstance(axis, Continuous):
                made[_key(axis)] = [axis.value_of(row)] * 2
            elif row >= 0 and isinstance(axis, Categories):
                made[_key(axis)] = axis.chosen_at(axis.positions[row : row + 1])
        return {} if made == selection else made

    def clicked_color(self, selection: Selection, position: int, *, adds: bool) -> Selection:
        assert self.channels.color
        return _toggled(self.channels.color, selection, position, adds=adds)

    def _facet(self, position: int) -> Selection:
        facet = self.channels.facet
        return {_key(facet): facet.chosen_at(np.array([position]))} if facet and facet.count else {}

    def tooltip(self, index: int) -> list[tuple[str, str]]:
        mark, channels = self.marks.table.iloc[index], self.channels
        row, count = int(mark.get("row", -1)), int(mark["n"])
        if row >= 0:
            axes = channels.x, channels.y, channels.shade, channels.color, channels.facet
            lines = [(label_of(axis.column.name), axis.text_of(row)) for axis in axes if axis]
            return list(dict.fromkeys(lines + [(tr("Rows around here"), f"{count:,}")] * (count > 1)))
        if self._is_binned:
            directions = channels.directions.items()
            lines = [
                (label_of(axis.column.name), axis.bin_text((mark[role], mark[f"{role}2"]))) for role, axis in directions
            ]
        else:
            lines = (
                [(channels.x.title, channels.x.label(int(mark["at"])))] if isinstance(channels.x, Categories) else []
            )
        groups = zip((channels.facet, channels.color), divmod(int(mark["group"]), channels.color_count), strict=True)
        lines += [(axis.title, axis.label(position)) for axis, position in groups if axis]
        if channels.kind == "box":
            names = {
                "y2": tr("Upper whisker"),
                "q3": "75%",
                "median": tr("Median"),
                "q1": "25%",
                "y": tr("Lower whisker"),
            }
            number_at = power if "y" in channels.logarithmic else float
            lines += [(name, number_text(number_at(mark[field]))) for field, name in names.items()]
        elif channels.shade or (channels.kind == "bar" and channels.y):
            measure = mark["shade" if channels.shade else "value"]
            lines.append((measure_title(channels, self.marks), number_text(measure)))
        return list(dict.fromkeys([*lines, (tr("Rows"), f"{count:,}")]))


def _overlap(starts: Array, ends: Array, spans: Sequence[Span]) -> Array:
    """A mark that only shares an edge with a span is outside, unless one of the two has no width."""
    found = np.zeros(len(starts), dtype=bool)
    for low, high in spans:
        is_point = (starts == ends) & (starts >= low) & (starts <= high)
        found |= is_point | ((ends > low) & ((starts < high) | (starts <= low)))
    return found


def _toggled(axis: Categories, selection: Selection, position: int, *, adds: bool) -> Selection:
    before = axis.positions_in(selection[_key(axis)]) if _key(axis) in selection else np.empty(0, dtype=int)
    after = np.setxor1d(before, [position]) if adds or before.tolist() == [position] else np.array([position])
    others = {name: chosen for name, chosen in selection.items() if name != _key(axis)}
    return others | ({_key(axis): axis.chosen_at(after)} if len(after) else {})


def selection_text(selection: Selection, kinds: Mapping[str, str]) -> str:
    """Such as `wind: 4 to 8; weather: fog, sun`."""

    def part(each: Any) -> str:
        if not isinstance(each, list | tuple) or len(each) != 2:
            return tr("(missing)") if each is None else label_of(each)
        low, high = ("…" if end is None else label_of(end) for end in each)
        return low if low == high else tr("{low} to {high}", low=low, high=high)

    lines = []
    for name, chosen in selection.items():
        is_range = kinds[name] in RANGED and len(chosen) == 2 and not any(isinstance(e, list | tuple) for e in chosen)
        parts = [chosen] if is_range else chosen
        rest = [tr("and {count} more", count=f"{len(parts) - MOST_NAMED:,}")] * (len(parts) > MOST_NAMED)
        lines.append(f"{label_of(name)}: {', '.join([*map(part, parts[:MOST_NAMED]), *rest]) or '–'}")
    return clip("; ".join(lines), 400)
