"""What one node did in one run: status, failures, outputs and logs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ...core.errors import BlocksError
from ...core.firing.review import Review
from ...core.language import tr
from ...core.schemas.schema import ERROR_PIN
from ...core.secrets.redaction import clip
from ...engine.results.records import Failure, NodeRecord, NodeStatus
from ...graph.graph import Graph
from ..markup import join, tag
from ..page import Panel
from ..parts import Stack, set_class
from .explanations import note_text
from .failures import Failures
from .firings import Firings
from .kept import kept_sentence
from .model_use import model_html
from .pin_output import PinOutput
from .review_card import ReviewCard
from .status import LONGEST_WARNING, is_secret_output, log_html, source_of, status_html
from .viewer import Source
from .viewers.rich import DisplaysView

CodeFor = Callable[[str], tuple[str, str]]


class RecordView(Stack):
    _is_stale = False
    graph: Graph | None = None
    """With it, a note calls other nodes by their titles."""

    def __init__(self, *, shows_status: bool = True, shows_firings: bool = True, only: Sequence[str] = ()) -> None:
        super().__init__([], "jb-outputs", "jb-invisible")
        self._shows_status, self._shows_firings, self._only = shows_status, shows_firings, only
        self._outputs: dict[tuple[Any, ...], PinOutput] = {}
        self._drawn: dict[str, object] = {}
        self._repeat: Callable[[], object] | None = None
        """Runs the node again with the calls that were done, where a view can start a run."""
        self._run_afresh: Callable[[], object] | None = None
        """Runs the node again without its kept results."""
        self._run_item: Callable[[Failure], object] | None = None
        """Runs one failed item again."""
        self._record: NodeRecord | None = None
        self._refusal: tuple[object, str] = (None, "")
        """Why that could not start, and for which state of the record that holds."""

    def _build(self) -> None:
        """Not until there is something to show: a form that never runs costs less."""
        self._status, self._failures, self._log = Panel(), Failures(self._run_item), Panel("jb-log")
        self._model = Panel("jb-model")
        self._skipped, self._warnings = Panel(repeat=self._ask_to_repeat, afresh=self._ask_to_run_afresh), Panel()
        self._review, self._pins = Stack(), Stack([], "jb-pins")
        self._firings = Firings() if self._shows_firings else None
        notes = [self._status, self._review, self._skipped, self._warnings, self._failures, self._model]
        self._displays = DisplaysView()
        parts = [*notes, self._displays, self._pins, self._log, self._firings]
        self.replace([part for part in parts if part is not None])

    def _is_new(self, part: str, *state: object) -> bool:
        before, self._drawn[part] = self._drawn.get(part), state
        return before != state

    def draw(self, record: NodeRecord | None, status: NodeStatus, reviews: Sequence[Review], code: CodeFor) -> None:
        set_class(self, "jb-invisible", record is None)
        self._record = record
        if record is None:
            return
        if not self.children:
            self._build()
        if self._shows_status or status != "completed":
            self._status.value = status_html(record, status)
        else:
            self._status.value = ""
        if self._is_new("review", *reviews[:1]):
            self._review.replace([ReviewCard(review) for review in reviews[:1]])
        for card in self._review.children:
            card.draw()
        self._is_stale = status == "stale"
        self._draw_skipped(record)
        self._failures.show(record, note_text(record, self.graph))
        self._model.value = model_html(record.model_use)
        if self._is_new("log", record, record.logged):
            self._log.value = log_html(record)
        if self._firings is not None:
            self._firings.show(record)
        # While a node runs again its last values stay, dimmed, so that a dragged slider does not make them flicker.
        is_pending = not record.kept and record.status in ("stale", "running")
        set_class(self._pins, "jb-dimmed", is_pending or status == "stale")
        set_class(self._displays, "jb-dimmed", status == "stale" or (is_pending and record.displays is None))
        if not is_pending or record.displays is not None:
            self._displays.show(record.displays, has_ended=record.ended is not None)
        if not is_pending:
            self._draw_pins(record, code)

    def _draw_skipped(self, record: NodeRecord) -> None:
        note = record.calls and record.calls.note
        again = self._repeat and self._skipped.button("repeat", "", tr("Offer them again"), class_="jb-link")
        refusal = self._refusal[1] if self._refusal[0] == (record, record.status) else ""
        is_kept = record.cached > 0 and record.ended is not None and not self._is_stale
        afresh = self._run_afresh and self._skipped.button("afresh", "", tr("Run again"), class_="jb-link")
        self._skipped.value = join(
            is_kept and tag("div", kept_sentence(record), " ", afresh, class_="jb-remark jb-filled"),
            record.cache_note and tag("div", clip(record.cache_note, LONGEST_WARNING), class_="jb-remark"),
            note and tag("div", note, " ", again, class_="jb-remark"),
            refusal and tag("div", refusal, class_="jb-error", role="alert"),
        )

    def _ask_to_repeat(self, _: str) -> None:
        self._start(self._repeat)

    def _ask_to_run_afresh(self, _: str) -> None:
        self._start(self._run_afresh)

    def _start(self, start: Callable[[], object] | None) -> None:
        try:
            if start is not None:
                start()
        except BlocksError as error:
            if self._record is not None:
                self._refusal = (self._record, self._record.status), str(error)
                self._draw_skipped(self._record)

    def _draw_pins(self, record: NodeRecord, code: CodeFor) -> None:
        block, outputs = record.step.block, {}
        for name, spec in block.output_pins.items():
            kept = record.kept.get(name)
            if name == ERROR_PIN or kept is None or not kept.entries or (self._only and name not in self._only):
                continue
            title = block.in_language(spec.title)
            if name == "output" and record.step.output_name is not None:
                title = str(record.step.stored.get("title") or record.step.output_name)
            key = (name, title, is_secret := is_secret_output(record, name))
            outputs[key] = self._outputs.get(key) or PinOutput(title, f"{record.step.id}-{name}", is_secret=is_secret)
            outputs[key].show(kept, code(name), self._source_of(record, name))
        self._outputs = outputs
        self._pins.replace(outputs.values())

    def _source_of(self, record: NodeRecord, pin: str) -> Source:
        return source_of(record, pin)
