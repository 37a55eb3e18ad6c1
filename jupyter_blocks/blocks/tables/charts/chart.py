"""The value that the block 'Chart' gives."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping

import pandas as pd

from ..._authoring import tr
from .._shared.columns import column_of, kind_of
from .channels import Aggregate, Channels, ChartKind
from .drawing import Drawing, selection_text
from .marks import Window
from .selection import Selection
from .spec import Spec, spec_of

FILE_SIZE = (720, 400)
FILE_KINDS = ("png", "svg", "pdf", "jpg", "jpeg")


class Chart:
    """Columns of a table, and how to draw them. Nothing is worked out until it is shown or saved.

    Path("rain.png").write_bytes(run[node.outputs.chart].to_bytes("png"))
    """

    logarithmic: frozenset[str] = frozenset()  # a chart among a flow's kept results may lack its own

    def __init__(
        self,
        table: pd.DataFrame,
        kind: ChartKind,
        names: Mapping[str, str],
        aggregate: Aggregate,
        title: str,
        selection: Selection,
        selected_count: int | None,
        logarithmic: Iterable[str] = (),
    ) -> None:
        """`names` has a column's name for `x`, and perhaps for `y`, `color` and `facet`.

        `logarithmic` has those of `x` and `y` whose axes are.
        """
        self.kind, self.aggregate, self.title, self.logarithmic = kind, aggregate, title, frozenset(logarithmic)
        self.columns = {role: column_of(table, name) for role, name in names.items()}
        self.selection, self.selected_count = selection, selected_count
        self._window: Window = {}
        self._head = table.head(1).copy()  # for the names and types of the other columns, without keeping those alive

    def draws_like(self, other: Chart) -> bool:
        """Whether the two differ in nothing but their selections."""
        if any(getattr(self, name) != getattr(other, name) for name in ("kind", "aggregate", "title", "logarithmic")):
            return False
        return self.names == other.names and all(
            each.equals(other.columns[role]) for role, each in self.columns.items()
        )

    @property
    def names(self) -> dict[str, str]:
        return {role: str(column.name) for role, column in self.columns.items()}

    def channels(self) -> Channels:
        return Channels(self.kind, self.columns, self.aggregate, self.logarithmic)

    def with_exact_names(self, selection: Selection) -> Selection:
        return {str(column_of(self._head, name).name): chosen for name, chosen in selection.items()}

    def describe(self, selection: Selection) -> str:
        """A selection in words, with the number of its rows if it is the one that this chart was made with."""
        drawn = {str(column.name): column for column in self.columns.values()}
        kinds = {name: kind_of(drawn.get(name, column_of(self._head, name))) for name in selection}
        words = selection_text(selection, kinds)
        if self.selected_count is None or selection != self.with_exact_names(self.selection):
            return words
        counts = {"selected": f"{self.selected_count:,}", "count": f"{len(self.columns['x']):,}"}
        return f"{tr('{selected} of {count} rows', **counts)} · {words}"

    def seen_as(self, window: Window, selection: Selection) -> Chart:
        """A copy that is zoomed, and may have a selection whose rows are not counted yet."""
        seen = copy.copy(self)
        seen._window = window
        if selection != self.with_exact_names(self.selection):
            seen.selection, seen.selected_count = selection, None
        return seen

    def to_spec(self) -> Spec:
        """As Vega-Lite, with its data. It says what is selected, and what is left out."""
        drawing, selection = Drawing(self.channels(), self._window), self.with_exact_names(self.selection)
        said = (self.describe(selection), drawing.unseen(selection)) if selection else ()
        notes = [*filter(None, said), *drawing.notes]
        return spec_of(drawing.channels, drawing.marks, drawing.lit(selection), FILE_SIZE, self.title, notes)

    def to_bytes(self, kind: str = "png") -> bytes:
        """As a file of one of the `FILE_KINDS`."""
        import vl_convert

        if kind not in FILE_KINDS:
            raise ValueError(f"A chart is saved as one of {', '.join(FILE_KINDS)}, not as {kind!r}.")
        if kind == "svg":
            return vl_convert.vegalite_to_svg(self.to_spec(), allowed_base_urls=[]).encode()
        if kind == "pdf":
            return vl_convert.vegalite_to_pdf(self.to_spec(), allowed_base_urls=[])
        convert = vl_convert.vegalite_to_png if kind == "png" else vl_convert.vegalite_to_jpeg
        return convert(self.to_spec(), scale=2, allowed_base_urls=[])

    @property
    def description(self) -> str:
        """For those who cannot see it."""
        return ", ".join(filter(None, (self.title, *self.names.values())))

    def __repr__(self) -> str:
        return f"<Chart: {self.kind} of {', '.join(self.names.values())}>"
