"""What to say of a node's latest run."""

from __future__ import annotations

import time
from collections.abc import Iterator

from markupsafe import Markup

from ...core.block.kinds import BlockType
from ...core.language import later, tr, translate
from ...core.secrets.redaction import clip
from ...engine.results.records import NodeRecord, NodeStatus
from ..markup import LONGEST_PREVIEW, join, tag
from .explanations import failure_text
from .model_use import tokens_text, total_text

MOST_FAILURES_SHOWN = 5
LONGEST_MESSAGE = 2_000
STATUS_NAMES: dict[NodeStatus, str] = {
    "idle": later("Not run"),
    "stale": later("Stale"),
    "running": later("Running"),
    "review": later("Needs review"),
    "completed": later("Done"),
    "failed": later("Failed"),
    "skipped": later("Skipped"),
    "cancelled": later("Stopped"),
}


def is_secret_output(record: NodeRecord, pin: str) -> bool:
    block = record.step.block
    is_marked = block.block_type in (BlockType.INPUT, BlockType.OUTPUT) and bool(record.step.stored.get("secret"))
    return is_marked or (pin in block.output_pins and block.output_pins[pin].secret)


def duration_text(seconds: float) -> str:
    if seconds < 1:
        return f"{max(1, round(seconds * 1000))} ms"
    return f"{seconds:.1f} s" if seconds < 60 else f"{int(seconds // 60)} min {int(seconds % 60)} s"


def detail_of(record: NodeRecord, *, in_full: bool = False) -> str:
    """How long it took, how many items it gave, and how many tokens it used."""
    parts = []
    if record.started is not None:
        elapsed = (record.ended or time.perf_counter()) - record.started
        parts += [duration_text(elapsed)] if record.ended else [f"{int(elapsed)} s"] * (elapsed >= 1)
    use = record.model_use
    filled = tr("filled") if use and use.filled else ""
    if use and not in_full and (total := total_text(use)):  # a card has room for only two parts
        return " · ".join([total, filled] if filled else [total, *parts])
    count = max([record.fired, *(kept.count for kept in list(record.kept.values()))])
    if count > 1:
        parts.append(tr("{count} items", count=f"{count:,}"))
    return " · ".join(filter(None, [*parts, tokens_text(use) if use and in_full else "", filled]))


def status_html(record: NodeRecord, status: NodeStatus) -> Markup:
    detail = tr("Changed since this ran") if status == "stale" and record.started else detail_of(record, in_full=True)
    name = tag("span", translate(STATUS_NAMES[status]), class_="jb-status", data_state=status)
    fraction, doing = record.progress if record.progress and status == "running" else (None, "")
    bar = fraction is not None and tag("progress", value=round(fraction, 3), aria_label=tr("Progress"))
    return tag("div", name, tag("span", detail), bar, doing and tag("span", clip(doing, 200)), class_="jb-status-line")


def failures_html(record: NodeRecord, note: str) -> Markup:
    return join(*_failures(record), note and tag("div", note, class_="jb-remark"))


def _failures(record: NodeRecord) -> Iterator[Markup]:
    is_handled = record.step.handles_errors
    distinct = list({failure.message: failure for failure in record.failures}.values())[:MOST_FAILURES_SHOWN]
    for failure in distinct:
        traceback = clip(failure.traceback, LONGEST_PREVIEW // MOST_FAILURES_SHOWN, keep_end=True)
        yield tag(
            "div",
            tag("div", clip(failure_text(record, failure), LONGEST_MESSAGE), role=None if is_handled else "alert"),
            traceback and tag("details", tag("summary", tr("Traceback")), tag("pre", traceback)),
            class_="jb-remark" if is_handled else "jb-failure",
        )
    counts = {"failed": f"{record.failed:,}", "fired": f"{record.fired:,}"}
    if record.failed and is_handled:
        yield tag("div", tr("{failed} of {fired} failed, and went to the error pin.", **counts), class_="jb-help")
    elif record.failed and record.fired > 1:
        yield tag("div", tr("{failed} of {fired} failed.", **counts), class_="jb-help")


def log_html(record: NodeRecord) -> Markup:
    text = tag("pre", clip(record.log, LONGEST_PREVIEW, keep_end=True))
    body = tag("div", text, class_="jb-scroll jb-follows")
    return tag("details", tag("summary", tr("Prints and logs")), body, open=True) if record.logged else join()
