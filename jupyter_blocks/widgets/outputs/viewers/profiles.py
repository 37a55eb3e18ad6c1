"""What a column's header says of its cells: the share that is missing, and a small picture of the rest."""

from __future__ import annotations

import contextlib
from typing import Any, NamedTuple

from markupsafe import Markup

from ....core.language import tr
from ....core.secrets.redaction import clip
from ....core.types.values import is_table
from ...markup import join, tag
from .cells import cell_text
from .frames import SAMPLE, Frame

BARS = 12
HEIGHT = 16


class Profile(NamedTuple):
    missing: str
    has_gaps: bool
    picture: Markup


def profile_of(frame: Frame, position: int) -> Profile:
    """Of a large table, only a sample is looked at; but gaps are counted in full where that reads no Python objects."""
    column, sample, is_sampled = frame.column(position), frame.sample[str(position)], frame.total > SAMPLE
    is_estimate = is_sampled and is_table(frame.native) and frame.types[position] in ("object", "string")
    counted = sample if is_estimate else column
    gaps = counted.null_count()
    missing = tr("{share} missing", share="≈" * is_estimate + _share_text(gaps, len(counted)))
    bars: list[int] = []
    words = ""
    with contextlib.suppress(Exception):  # lists in cells cannot be counted
        present = sample.drop_nulls()
        bars, words = _histogram(present) if _is_measured(present) else _commonest(present)
    about = [words, missing, tr("From a sample of {count} rows", count=f"{SAMPLE:,}") if is_sampled else ""]
    return Profile(missing if gaps or is_estimate else "", gaps > 0, _picture(bars, "\n".join(filter(None, about))))


def _share_text(part: int, whole: int) -> str:
    """Never 0% or 100% by rounding."""
    percent = round(100 * part / whole) if whole else 0
    return "<1%" if part and not percent else ">99%" if part < whole and percent == 100 else f"{percent}%"


def _is_measured(cells: Any) -> bool:
    return bool(cells.dtype.is_numeric() or cells.dtype.is_temporal()) and str(cells.dtype) != "Time"


def _histogram(cells: Any) -> tuple[list[int], str]:
    import numpy as np

    is_zoned = getattr(cells.dtype, "time_zone", None) is not None
    values = (cells.dt.replace_time_zone(None) if is_zoned else cells).to_numpy()
    if cells.dtype.is_temporal():
        values = (values.astype("M8[us]") if values.dtype == object else values).view("int64")
    numbers = values.astype("float64")
    numbers = numbers[np.isfinite(numbers)] / 2  # halved, so that the width of the range is finite too
    least, width = numbers.min(), numbers.max() - numbers.min()
    # A few whole numbers get a bar each, since more bars would show gaps that the data does not have.
    count = min(BARS, int(2 * width) + 1) if cells.dtype.is_integer() or not width else BARS
    places = np.minimum(((numbers - least) / (width or 1) * count).astype(int), count - 1)
    words = tr("From {least} to {greatest}", least=cell_text(cells.min()), greatest=cell_text(cells.max()))
    return np.bincount(places, minlength=count).tolist(), words


def _commonest(cells: Any) -> tuple[list[int], str]:
    counted = [each for each in cells.value_counts(sort=True, name="count").head(BARS).rows() if each[1]]
    lines = (f"{clip(cell_text(value), 30)}: {_share_text(count, len(cells))}" for value, count in counted[:5])
    return [count for _, count in counted], "\n".join(lines)


def _picture(bars: list[int], about: str) -> Markup:
    if not bars:
        return join()
    step = 72 // max(len(bars), 4)
    heights = (max(1, round(HEIGHT * count / max(bars))) if count else 0 for count in bars)
    path = "".join(f"M{number * step} {HEIGHT}v-{tall}h{step - 1}v{tall}z" for number, tall in enumerate(heights))
    drawing = tag("svg", tag("path", d=path), width=step * len(bars), height=HEIGHT)
    return tag("div", drawing, class_="jb-spread", role="img", title=about, aria_label=about)
