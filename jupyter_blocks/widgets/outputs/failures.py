"""A node's failures: each distinct one, the items that it befell, and what else dropped out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from markupsafe import Markup

from ...core.errors import BlocksError
from ...core.language import tr
from ...core.secrets.redaction import MASK, clip
from ...core.types.values import brief
from ...engine.results.dropouts import dropouts_of, failed_text
from ...engine.results.records import Failure, NodeRecord
from ..markup import LONGEST_PREVIEW, join, tag
from ..page import Panel
from ..parts import Stack
from .downloads import file_of
from .explanations import failure_text
from .viewers.trees import TreeViewer

MOST_FAILURES_SHOWN = 5
MOST_ITEMS_SHOWN = 3  # under each failure
LONGEST_MESSAGE = 2_000


class Failures(Stack):
    def __init__(self) -> None:
        self._panel = Panel(failed=self._toggle, download_failed=self._download)
        super().__init__([self._panel], "jb-history")
        self._record: NodeRecord | None = None
        self._note = ""
        self._is_open = False
        self._drawn: object = None

    def show(self, record: NodeRecord, note: str) -> None:
        state = (record, record.failed, record.failed and record.fired, note, dict(record.lost or {}))
        if state != self._drawn:
            self._record, self._note, self._drawn = record, note, state
            self._draw()

    def _toggle(self, _: str) -> None:
        self._is_open = not self._is_open
        self._draw()

    def _download(self, _: str) -> tuple[str, bytes] | None:
        record = self._record
        if record is None:
            return None
        items = [{"item": each.position, **_details(record, each)} for each in record.failures]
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
            *_distinct(record, failures),
            is_counted and tag("div", failed_text(record), class_="jb-help"),
            *(tag("div", remark, class_="jb-remark") for remark in remarks if remark),
            has_items and tag("div", *tools, class_="jb-bar"),
            problem and tag("div", problem, class_="jb-error", role="alert"),
        )
        if not (has_items and self._is_open):
            self.replace([panel])
            return
        if len(self.children) == 1:
            self.replace([panel, TreeViewer()])
        self.children[1].show({_item_text(each): _details(record, each) for each in failures})


def _distinct(record: NodeRecord, failures: Sequence[Failure]) -> Iterator[Markup]:
    is_handled = record.step.handles_errors
    by_message: dict[str, list[Failure]] = {}
    for failure in failures:
        by_message.setdefault(failure.message, []).append(failure)
    for alike in list(by_message.values())[:MOST_FAILURES_SHOWN]:
        traceback = clip(alike[0].traceback, LONGEST_PREVIEW // MOST_FAILURES_SHOWN, keep_end=True)
        yield tag(
            "div",
            tag("div", clip(failure_text(record, alike[0]), LONGEST_MESSAGE), role=None if is_handled else "alert"),
            *(_item_line(record, each) for each in alike[:MOST_ITEMS_SHOWN] if each.position is not None),
            traceback and tag("details", tag("summary", tr("Traceback")), tag("pre", traceback)),
            class_="jb-remark" if is_handled else "jb-failure",
        )


def _item_text(failure: Failure) -> str:
    return tr("Item {number}", number=failure.position)


def _item_line(record: NodeRecord, failure: Failure) -> Markup:
    """With the inputs that differ from item to item."""
    inputs = _masked_inputs(record, failure)
    names = dict.fromkeys(slot.spec.name for slot in record.step.slots if not slot.once)
    values = ", ".join(f"{name} = {brief(inputs[name])}" for name in names if name in inputs)
    return tag("div", tag("b", _item_text(failure)), " ", tag("code", values), class_="jb-help")


def _details(record: NodeRecord, failure: Failure) -> dict[str, Any]:
    return {"error": failure.message, "inputs": _masked_inputs(record, failure)}


def _masked_inputs(record: NodeRecord, failure: Failure) -> dict[str, Any]:
    inputs = failure.inputs
    secret = record.step.block.secret_inputs(inputs)
    return {name: MASK if name in secret else value for name, value in inputs.items()}
