"""The box for a formula: it completes names, shows the first results, and marks what is wrong."""

from __future__ import annotations

import time
import weakref
from typing import Any

from markupsafe import Markup

from ....core.errors import BlocksError
from ....core.language import tr
from ....core.secrets.redaction import clip, shows_secret
from ....core.types.values import is_table
from ...markup import join, tag
from ...messages import Question, Suggestions
from ...outputs.viewers.cells import cell_text
from ...outputs.viewers.frames import Frame
from ...page import Panel
from ..control import Request
from ..controls.text_boxes import MultilineBox, blank_text
from ..controls.text_codecs import text_codec
from .arrivals import Arrival
from .background import LatestJob
from .completion import columns_named, completions
from .suggesting import SuggestingBox

ROWS_TRIED = 20_000
ROWS_SHOWN = 5
COLUMNS_SHOWN = 3
LONGEST_CELL = 40
LONGEST_MESSAGE = 500
AROUND_A_FAULT = 40  # characters
PAUSE = 0.25  # seconds without a key before a formula is tried
TIMEOUT = 3.0


class FormulaBox(SuggestingBox):
    rows = 2

    def __init__(self, request: Request) -> None:
        box = MultilineBox(request, text_codec(blank_text(request)), rows=self.rows)
        self._preview = Panel("jb-preview", run=self._run_upstream)
        self._previewing = LatestJob()
        self._shown_for: object = None
        self._table: weakref.ref[Any] | None = None
        self._typed_at = 0.0
        super().__init__(request, box)
        self.children = [*self.children, self._preview]
        self.add_class("jb-formula")
        if request.scope.arrivals is not None:
            request.scope.arrivals.on_change.add(self._refresh)
        self._refresh()

    def suggest(self, question: Question) -> Suggestions:
        return completions(question, self.arrival())

    def results(self, table: Any, text: str) -> Markup:
        """What to show under the box. Called on a thread of its own."""
        return _results(table, text)

    def follow(self, value: Any) -> None:
        self._typed_at = time.monotonic()
        self._refresh()

    def _run_upstream(self, _: str) -> None:
        try:
            self.take_offer()
        except BlocksError as error:
            self._preview.value = tag("div", clip(str(error), LONGEST_MESSAGE), class_="jb-error", role="alert")

    def _refresh(self) -> None:
        self._previewing.submit(self._draw_preview)

    def _draw_preview(self) -> None:
        time.sleep(max(0, self._typed_at + PAUSE - time.monotonic()))
        arrivals = self.request.scope.arrivals
        if arrivals is None or self.comm is None or (self._previewing.is_superseded and self._is_being_typed):
            return
        arrival = self.arrival()
        formula = self.box.value if isinstance(self.box.value, str) and not self.disabled else ""
        # A formula in someone else's file is not worked out just because its node was clicked.
        table = arrival.table if is_table(arrival.table) and not arrivals.is_unconfirmed else None
        subject = formula, arrival.note, table is None
        if subject == self._shown_for and (table is None or (self._table and self._table() is table)):
            return
        self._shown_for, self._table = subject, None if table is None else weakref.ref(table)
        results = table is not None and bool(formula.strip()) and self.results(table, formula)
        if self.comm is not None:
            self._preview.value = join(results, self._advice(arrival))

    @property
    def _is_being_typed(self) -> bool:
        return time.monotonic() < self._typed_at + PAUSE

    def _advice(self, arrival: Arrival) -> Markup | None:
        if not arrival.note:
            return None
        offer = arrival.to_run and self._preview.button("run", "", arrival.run_label, class_="jb-link")
        return tag("div", arrival.note, " ", offer, class_="jb-help")


def _results(table: Any, formula: str) -> Markup:
    from ....blocks.tables.sql.formulas import FormulaError, evaluate_formula

    sample, started = table.head(ROWS_TRIED), time.monotonic()
    try:
        column = evaluate_formula(sample, formula, timeout=TIMEOUT)
    except FormulaError as error:
        if time.monotonic() - started >= TIMEOUT:
            return tag("div", tr("The formula is too slow for a preview. Run the node to see."), class_="jb-help")
        message = tag("div", clip(str(error), LONGEST_MESSAGE), class_="jb-error")
        return tag("div", error.span and _marked(formula, *error.span), message, class_="jb-fault", role="status")
    shown = sample.iloc[:ROWS_SHOWN, columns_named(formula, table)[:COLUMNS_SHOWN]].reset_index(drop=True)
    shown.insert(shown.shape[1], tr("Result"), column.head(ROWS_SHOWN).reset_index(drop=True), allow_duplicates=True)
    frame = Frame(shown)
    head = tag("tr", *(tag("th", clip(label, LONGEST_CELL)) for label in frame.labels))
    rows = (
        tag("tr", *(tag("td", clip(cell_text(cell), LONGEST_CELL)) for cell in row))
        for row in frame.rows(0, ROWS_SHOWN, range(len(frame.labels)))
    )
    empty = int(column.isna().sum())
    notes = (
        len(sample) < len(table) and tr("Tried on the first {count} rows only.", count=f"{len(sample):,}"),
        empty and tr("Empty results: {count} of {total}.", count=f"{empty:,}", total=f"{len(sample):,}"),
    )
    remarks = any(notes) and tag("div", " ".join(note for note in notes if note), class_="jb-help")
    return join(tag("table", head, *rows, aria_label=tr("First results")), remarks)


def _marked(formula: str, start: int, end: int) -> Markup | None:
    if shows_secret(formula):  # the parts of a secret would not be masked
        return None
    before = "…" * (start > AROUND_A_FAULT) + formula[max(0, start - AROUND_A_FAULT) : start]
    culprit = clip(formula[start:end], LONGEST_MESSAGE) or " "
    return tag("code", before, tag("mark", culprit), clip(formula[end:], AROUND_A_FAULT))
