"""What to say of a node's latest run."""

from __future__ import annotations

import time
from collections.abc import Sequence

from markupsafe import Markup

from ...core.block.built_in import BuiltInBlock
from ...core.block.kinds import BlockType
from ...core.language import later, tr, translate
from ...core.secrets.redaction import clip
from ...engine.results.records import NodeRecord, NodeStatus
from ..markup import LONGEST_PREVIEW, join, tag
from ..messages import ShownStatus
from .kept import kept_detail
from .model_use import tokens_text, total_text
from .viewer import Source

MOST_WARNINGS_SHOWN = 5
LONGEST_WARNING = 300
STATUS_NAMES: dict[ShownStatus, str] = {
    "idle": later("Not run"),
    "stale": later("Stale"),
    "waiting": later("Waiting"),
    "running": later("Running"),
    "review": later("Needs review"),
    "completed": later("Done"),
    "failed": later("Failed"),
    "skipped": later("Skipped"),
    "cancelled": later("Stopped"),
}


def shown_status(record: NodeRecord | None, status: NodeStatus) -> ShownStatus:
    """A node whose turn in a run has not come is `stale` to code, but to a person that would ask for another Run."""
    return "waiting" if status == "stale" and record is not None and record.status == "stale" else status


def is_secret_output(record: NodeRecord, pin: str) -> bool:
    block = record.step.block
    is_marked = block.block_type in (BlockType.INPUT, BlockType.OUTPUT) and bool(record.step.stored.get("secret"))
    return is_marked or (pin in block.output_pins and block.output_pins[pin].secret)


def source_of(record: NodeRecord, pin: str) -> Source:
    block = record.step.block
    is_from_library = isinstance(block, BuiltInBlock)
    passes_on = block.block_type in (BlockType.OUTPUT, BlockType.AGENT)  # whatever it gets, pieces of a text too
    gives_items = not passes_on and (is_from_library or record.fired > 1)
    return Source(block.output_pins[pin].format == "markdown", record.step, gives_items)


def duration_text(seconds: float) -> str:
    if seconds < 1:
        return f"{max(1, round(seconds * 1000))} ms"
    return f"{seconds:.1f} s" if seconds < 60 else f"{int(seconds // 60)} min {int(seconds % 60)} s"


def detail_of(record: NodeRecord, *, in_full: bool = False) -> str:
    """How long it took, how many items it gave, and how many tokens it used."""
    if record.cached and not in_full:
        return kept_detail(record)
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
    shown = shown_status(record, status)
    name = tag("span", translate(STATUS_NAMES[shown]), class_="jb-status", data_state=shown)
    fraction, doing = record.progress if record.progress and status == "running" else (None, "")
    bar = fraction is not None and tag("progress", value=round(fraction, 3), aria_label=tr("Progress"))
    return tag("div", name, tag("span", detail), bar, doing and tag("span", clip(doing, 200)), class_="jb-status-line")


def warnings_html(warnings: Sequence[str]) -> Markup:
    text = tr("Some items dropped out on the way, and are missing from the results below them.")
    lines = [tag("div", clip(each, LONGEST_WARNING), class_="jb-help") for each in warnings[:MOST_WARNINGS_SHOWN]]
    rest = len(warnings) - len(lines)
    more = rest > 0 and tag("div", tr("and {count} more", count=f"{rest:,}"), class_="jb-help")
    return join(bool(warnings) and tag("div", text, *lines, more, class_="jb-remark", role="status"))


def log_html(record: NodeRecord) -> Markup:
    text = tag("pre", clip(record.log, LONGEST_PREVIEW, keep_end=True))
    body = tag("div", text, class_="jb-scroll jb-follows")
    return tag("details", tag("summary", tr("Prints and logs")), body, open=True) if record.logged else join()
