"""The glimpse of a result on a node's card: a few rows, a thumbnail, or a line of text."""

from __future__ import annotations

import base64
from pathlib import Path, PurePath
from typing import Any

from ....core.language import tr
from ....core.schemas.schema import ERROR_PIN
from ....core.secrets.redaction import MASK, clip
from ....core.types.annotations import is_instance
from ....core.types.values import brief
from ....engine.results.records import NodeRecord
from ...messages import Glimpse, PartView
from ...outputs.status import is_secret_output
from ...outputs.viewers.cells import cell_text
from ...outputs.viewers.frames import Frame, is_tabular, shows_labels_unasked
from ...outputs.viewers.media.gallery import is_gallery
from ...outputs.viewers.pictures import THUMBNAIL, address_of, is_picture
from ...outputs.viewers.rich import RichViewer
from ...outputs.viewers.texts import plain_text
from .row_counts import with_row_counts

ROWS, COLUMNS = 3, 3
LONGEST_CELL = 24
LONGEST_TEXT = 110
MOST_PINS = 3
MOST_PARTS = 12


def glimpse_of(record: NodeRecord) -> Glimpse:
    on_disk = [kept.on_disk for kept in list(record.kept.values()) if kept.on_disk]
    if on_disk or not all(kept.entries for kept in list(record.kept.values())):  # a card is no reason to load it
        return Glimpse(text="\n".join(on_disk[:MOST_PINS])) if on_disk else Glimpse()
    glimpse = _of_chart(record) or with_row_counts(_of_outputs(record), record)
    for pin, kept in list(record.kept.items()):
        parts = [] if is_secret_output(record, pin) else _parts_of(kept.entries[-1][0])
        if parts:
            glimpse.setdefault("parts", {})[pin] = parts
    return glimpse


def _of_chart(record: NodeRecord) -> Glimpse | None:
    """Its rows are those of the node above, so the card says what it draws and what is selected."""
    kept = record.kept.get("chart")
    chart = kept.entries[-1][0] if kept and not is_secret_output(record, "chart") else None
    if chart is None or not is_instance(chart, "jupyter_blocks.blocks.tables.charts.chart", "Chart"):
        return None
    selection = chart.with_exact_names(chart.selection)
    lines = [f"{chart.kind}: {chart.description}", chart.describe(selection) if selection else tr("Nothing selected")]
    return Glimpse(text="\n".join(clip(line, LONGEST_TEXT) for line in lines))


def _parts_of(value: Any) -> list[PartView]:
    if not isinstance(value, tuple | list) or len(value) > MOST_PARTS:
        return []
    names = getattr(value, "_fields", ())
    keys = names if len(names) == len(value) else range(len(value))
    return [PartView(key=key, detail=brief(item)) for key, item in zip(keys, value, strict=True)]


def _of_outputs(record: NodeRecord) -> Glimpse:
    latest = {
        pin: MASK if is_secret_output(record, pin) else record.kept[pin].entries[-1][0]
        for pin in record.step.block.output_pins
        if pin != ERROR_PIN and pin in record.kept
    }
    if record.step.output_name is not None:
        latest.pop("name", None)
    try:
        for value in latest.values():
            if is_picture(value) or is_gallery(value):
                return Glimpse(image=address_of(value[0] if is_gallery(value) else value, THUMBNAIL))
            if is_tabular(value):
                with_labels = shows_labels_unasked(value, record.step)
                return _of_table(Frame(value, with_labels=with_labels))
        shown = record.displays and record.displays.shown
        displayed = shown and shown[-1].bundle()[0].get("image/png")
        if displayed:
            return Glimpse(image=address_of(base64.b64decode(displayed), THUMBNAIL))
        lines = [(f"{pin}: " if len(latest) > 1 else "") + _line(value) for pin, value in latest.items()]
    except Exception:  # the inspector says why the value cannot be shown
        return Glimpse()
    return Glimpse(text="\n".join(lines[:MOST_PINS])) if lines else Glimpse()


def _line(value: Any) -> str:
    if RichViewer.takes(value) and "\n" in brief(value):  # such as a chart, whose repr is its whole specification
        return type(value).__name__
    if isinstance(value, Path) and value.is_relative_to(Path.cwd()):  # a card cuts off the end, which is the name
        value = value.relative_to(Path.cwd())
    is_plain = isinstance(value, str | int | float | PurePath) or type(value).__module__ in (
        "datetime",
        "decimal",
        "numpy",
    )
    return " ".join(clip(plain_text(value), LONGEST_TEXT).split()) if is_plain else brief(value)


def _of_table(frame: Frame) -> Glimpse:
    columns = range(min(COLUMNS, len(frame.labels)))
    rows = [frame.labels[:COLUMNS], *([cell_text(cell) for cell in row] for row in frame.rows(0, ROWS, columns))]
    return Glimpse(
        rows=[[clip(cell, LONGEST_CELL) for cell in row] for row in rows],
        text=frame.shape_text,
    )
