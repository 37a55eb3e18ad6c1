"""Texts, tables and charts as one HTML page."""

from __future__ import annotations

import base64
import io
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from markdown_it import MarkdownIt

from ...core.types.annotations import is_instance
from .._authoring import tr
from .._shared.plain import to_json
from .._shared.saving import with_row_labels
from .._shared.text_columns import TEXT
from ..tables._shared.columns import kind_of
from ..tables.charts.chart import Chart
from ._content import encoded, is_picture

MOST_ROWS = 1000

_HEAD = """<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #222; max-width: 48rem; margin: 2rem auto; padding: 0 1rem }
table { display: block; overflow-x: auto; border-collapse: collapse; margin: 1.5rem 0 }
th, td { padding: .25rem .75rem; border-bottom: 1px solid #ddd; text-align: left }
.number { text-align: right; font-variant-numeric: tabular-nums }
img { max-width: 100% }
</style>"""


def page(title: str, parts: list[Any]) -> str:
    return "\n".join([_HEAD, f"<title>{escape(title)}</title>", f"<h1>{escape(title)}</h1>", *map(_html_of, parts), ""])


def _html_of(value: Any) -> str:
    if isinstance(value, str):
        return str(MarkdownIt("js-default").render(value))  # this preset shows HTML as text
    if isinstance(value, pd.DataFrame | pd.Series):
        return _table(with_row_labels(pd.DataFrame(value)))
    if is_instance(value, "matplotlib.figure", "Figure"):
        picture = io.BytesIO()
        value.savefig(picture, format="png", dpi=200)
        about = ", ".join(
            filter(None, (each for a in value.axes for each in (a.get_title(), a.get_ylabel(), a.get_xlabel())))
        )
        source = f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
        return f'<p><img alt="{escape(about)}" width="{value.get_figwidth() * 100:.0f}" src="{source}"></p>'
    if isinstance(value, Chart):
        source = f"data:image/png;base64,{base64.b64encode(value.to_bytes()).decode()}"
        return f'<p><img alt="{escape(value.description)}" src="{source}"></p>'
    if is_picture(value):
        return f'<p><img alt="" src="data:image/png;base64,{base64.b64encode(encoded(value, "PNG")).decode()}"></p>'
    return f"<pre>{escape(to_json(value, indent=2))}</pre>"


def _table(table: pd.DataFrame) -> str:
    shown = table.head(MOST_ROWS)
    styles = [' class="number"' if kind_of(column) == "number" else "" for _, column in shown.items()]

    def row(tag: str, cells: Any) -> str:
        return "<tr>" + "".join(f"<{tag}{s}>{escape(c)}</{tag}>" for s, c in zip(styles, cells, strict=True)) + "</tr>"

    rows = zip(*(_texts(column) for _, column in shown.items()), strict=True)
    lines = ["<table>", row("th", shown.columns), *(row("td", cells) for cells in rows), "</table>"]
    if len(table) > MOST_ROWS:
        note = tr("The first {shown} of {count} rows.", shown=f"{MOST_ROWS:,}", count=f"{len(table):,}")
        lines.append(f"<p>{note}</p>")
    return "\n".join(lines)


def _texts(column: pd.Series[Any]) -> pd.Series[Any]:
    """Fractions get one number of decimals for the whole column: two, or more if the values are small."""
    if not pd.api.types.is_float_dtype(column):
        return column.astype(TEXT).fillna("")
    sizes = column[np.isfinite(column) & (column != 0)].abs()
    if len(sizes):
        decimals = 0 if (sizes % 1 == 0).all() else min(max(2, 2 - int(np.floor(np.log10(sizes.median())))), 12)
        column = column.map(lambda number: f"{number:.{decimals}f}", na_action="ignore")
    return column.astype(TEXT).fillna("")
