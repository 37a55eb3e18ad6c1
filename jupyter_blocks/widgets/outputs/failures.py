"""A node's failures: each distinct one, the items that it befell, and what else dropped out."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from markupsafe import Markup

from ...core.errors import BlocksError
from ...core.language import tr
from ...core.secrets.redaction import clip
from ...engine.results.dropouts import dropouts_of, failed_text
from ...engine.results.records import Failure, NodeRecord
from ..markup import LONGEST_PREVIEW, join, tag
from ..page import Panel
from ..parts import Stack
from ..steps.items import inputs_line, masked_inputs
from .downloads import file_of
from .explanations import failure_text
from .viewers.trees import TreeViewer

MOST_FAILURES_SHOWN = 5
MOST_ITEMS_SHOWN = 3  # under each failure
LONGEST_MESSAGE = 2_000


class Failures(Stack):
    def __init__(self, run_item: Callable[[Failure], object] | None) -> None:
        self._run_item = run_item
        self._panel = Panel(failed=self._toggle, download_failed=self._download, run_item=self._run_again)
        super().__init__([self._panel], "jb-history")
        self._record: NodeRecord | None = None
        self._listed: list[Failure] = []
        self._note = ""
        self._is_open = False
        self._drawn: object = None

    def show(self, record: NodeRecord, note: str) -> None:
        state = (record, record.ended, record.failed, record.failed and record.fired, note, dict(record.lost or {}))
        if state != self._drawn:
            self._record, self._note, self._drawn = record, note, state
            self._draw()

    def _toggle(self, _: str) -> None:
        self._is_open = not self._is_open
        self._draw()

    def _run_again(self, number: str) -> None:
        failures = self._record.failures if self._record else ()
        failure = next((each for each in failures if each.firing and each.firing.number == int(number)), None)
        try:
            if failure is not None and self._run_item is not None:
                self._run_item(failure)
        except BlocksError as error:
            self._draw(str(error))

    def _again_button(self, failure: Failure) -> Markup | None:
        record = self._record
        if self._run_item is None or failure.firing is None or record is None or record.step.in_loop:
            return None
        return self._panel.button(
            "run_item",
            failure.firing.number,
            tr("Run again"),
            class_="jb-link jb-again",
            title=tr("Run only item {number} again", number=failure.position),
            disabled=record.ended is None,
        )

    def _download(self, _: str) -> tuple[str, bytes] | None:
        record = self._record
        if record is None:
            return None
        items = [{"item": each.position, **_details(each)} for each in record.failures]
        part = f"-first-{len(items)}-of-{record.failed}" if len(items) < record.failed else ""
        try:
            return file_of(items, f"{record.step.id}-failed{part}")
        except (BlocksError, ValueError) as error:
            self._draw(str(error))
            return None

    def _draw(self, problem: str = "") -> None:
        record, panel = self._record, self._panel
        if record is None:
            return
        failures = record.failures
        has_items = bool(failures) and failures[0].position is not None
        is_counted = has_items or (bool(failures) and record.step.handles_errors)
        remarks = [self._note, *(each.text for each in dropouts_of(record) if not each.is_in_record)]
        title = tr("Inputs of the failed items")
        if len(failures) < record.failed:
            title = tr("Inputs of the first {count} failed items", count=f"{len(failures):,}")
        tools = (
            panel.button("failed", "", title, class_="jb-disclosure", aria_expanded=str(self._is_open).lower()),
            panel.icon("download", tr("Download the failed items"), "download_failed"),
        )
        panel.value = join(
            *_distinct(record, failures, self._again_button),
            is_counted and tag("div", failed_text(record), class_="jb-help"),
            *(tag("div", remark, class_="jb-remark") for remark in remarks if remark),
            has_items and tag("div", *tools, class_="jb-bar"),
            problem and tag("div", problem, class_="jb-error", role="alert"),
        )
        if not (has_items and self._is_open):
            self.replace([panel])
            return
        if len(self.children) == 1:
            self.replace([panel, TreeViewer(beside=lambda position: self._again_button(self._listed[position]))])
        listed = {_item_text(each): each for each in failures}
        self._listed = list(listed.values())
        self.children[1].show({name: _details(each) for name, each in listed.items()})


def _distinct(record: NodeRecord, failures: Sequence[Failure], button: Callable[[Failure], object]) -> Iterator[Markup]:
    is_handled = record.step.handles_errors
    by_message: dict[str, list[Failure]] = {}
    for failure in failures:
        by_message.setdefault(failure.message, []).append(failure)
    for alike in list(by_message.values())[:MOST_FAILURES_SHOWN]:
        traceback = clip(alike[0].traceback, LONGEST_PREVIEW // MOST_FAILURES_SHOWN, keep_end=True)
        yield tag(
            "div",
            tag("div", clip(failure_text(record, alike[0]), LONGEST_MESSAGE), role=None if is_handled else "alert"),
            *(_item_line(each, button(each)) for each in alike[:MOST_ITEMS_SHOWN] if each.position is not None),
            traceback and tag("details", tag("summary", tr("Traceback")), tag("pre", traceback)),
            class_="jb-remark" if is_handled else "jb-failure",
        )


def _item_text(failure: Failure) -> str:
    return tr("Item {number}", number=failure.position)


def _item_line(failure: Failure, button: object) -> Markup:
    inputs = inputs_line(failure.firing) if failure.firing else ""
    return tag("div", tag("b", _item_text(failure)), " ", tag("code", inputs), button, class_="jb-help")


def _details(failure: Failure) -> dict[str, Any]:
    return {"error": failure.message, "inputs": masked_inputs(failure.firing) if failure.firing else {}}
