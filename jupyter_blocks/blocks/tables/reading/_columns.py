"""Giving each column its type. A cell's own type wins, and text that has none is read by how it is spelled."""

from __future__ import annotations

import contextlib
import datetime
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ....core.secrets.redaction import clip
from ..._authoring import BlockExecutionError, tr
from ..._shared.text_columns import TEXT, TEXT_BY_ARROW_TYPE, as_usual, is_text
from .._shared.columns import labels_of
from ._dates import may_be_date, read_asked_dates, read_dates
from ._numbers import ID, may_be_number, read_numbers
from ._options import ReadOptions
from ._spellings import (
    MISSING,
    MISSING_UNLESS_TEXT,
    AmbiguousColumnError,
    Cells,
    Conventions,
    bytes_of,
    every,
    first_example,
    matches,
    some,
    without,
)

SAMPLE_CELLS = 1000
MOST_STRAYS = 0.02  # with a greater share of other cells, a column is text that often happens to be digits

_NUMBERS, _DATES = {int, float}, {datetime.date, datetime.datetime, pd.Timestamp}
_DURATIONS = {datetime.time, datetime.timedelta}
_DAY_NUMBER = r"^[1-6]\d{4}([.,]\d+)?$"  # a date that lost its format: days since a year that differs by program
_DATE_NAME = re.compile(r"(?i)(?<![a-z])(date|day|datum|fecha)(?![a-z])|日期")
_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]*\s?([%°]|[^\W\d_])([^\W\d_]|/){0,7}")  # Arrow is slow to compile \pL
_LOOK_ALIKE = r"^\pZ|\pZ$|[\x{a0}\x{202f}\x{300}-\x{36f}\x{1160}-\x{11ff}\x{3099}\x{309a}]"


def typed_table(
    table: pd.DataFrame,
    formats: set[str],
    conventions: Conventions,
    options: ReadOptions,
    place_of: Callable[[int], str],
    log: Callable[[str], None],
) -> pd.DataFrame:
    lists = {"number": options.number_columns, "date": options.date_columns, "text": options.text_columns}
    asked = {name: kind for kind, names in lists.items() for name in labels_of(table, names)}
    columns = [
        _Column(str(name), cells, asked.get(str(name)), formats, conventions, options, place_of)
        for name, cells in table.items()
    ]

    def attempt(column: _Column) -> pd.Series[Any] | None:
        with contextlib.suppress(AmbiguousColumnError):
            return column.typed()
        return None

    with ThreadPoolExecutor(pa.cpu_count()) as pool:  # Arrow works without the GIL
        attempts = list(pool.map(attempt, columns))
    conventions.all_seen = True
    try:
        typed = {each.name: each.typed() if got is None else got for each, got in zip(columns, attempts, strict=True)}
    except AmbiguousColumnError as error:
        advice = tr("To keep it as written, add the column to 'Text columns' under Advanced.")
        raise BlockExecutionError(f"{error} {advice}") from None
    for note in dict.fromkeys(note for column in columns for note in column.notes):
        log(note)
    return pd.DataFrame({name: as_usual(cells) for name, cells in typed.items()}, table.index, copy=False)


def spelled(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return cell.isoformat(" ").removesuffix(" 00:00:00") if isinstance(cell, datetime.datetime) else str(cell)


@dataclass
class _Column:
    name: str
    cells: pd.Series[Any]
    asked: str | None
    formats: set[str]
    conventions: Conventions
    options: ReadOptions
    place_of: Callable[[int], str]
    notes: list[str] = field(default_factory=list)

    def typed(self) -> pd.Series[Any]:
        cells, marks = self.cells, self.options.missing_values
        if marks:
            cells = cells.mask(cells.astype(TEXT).isin([*marks, *(f"{mark}.0" for mark in marks)]))
        if is_text(cells):
            return self._from_text(_arrow(cells), is_untyped="delimited" in self.formats)
        if cells.dtype == object:
            return self._from_objects(cells)
        if self.asked == "text" or (self.asked == "date" and cells.dtype.kind in "iuf"):
            return self._from_text(_arrow(cells.convert_dtypes().astype(TEXT)), is_untyped=True)
        return self._of_numbers(cells)

    def _from_objects(self, cells: pd.Series[Any]) -> pd.Series[Any]:
        """The cells of a sheet, or of files or rows that differ in their types."""
        kinds = set(map(type, cells.dropna()))
        if self.asked != "text" and not kinds <= {str, bool} | _NUMBERS | _DATES | _DURATIONS:
            return cells  # lists, decimals and the like
        if self.asked != "text" and str in kinds and len(kinds) > 1:
            cells = cells.mask(cells.map(lambda cell: isinstance(cell, str) and cell in MISSING_UNLESS_TEXT))
            kinds = set(map(type, cells.dropna()))
        if self.asked != "text" and datetime.timedelta in kinds and kinds <= _DURATIONS:
            return pd.to_timedelta(cells.map(lambda cell: cell if type(cell) is not datetime.time else str(cell)))
        if self.asked is None and kinds == {datetime.time} and self.formats == {"data"}:
            return cells
        if self.asked in (None, "number") and kinds == {float}:
            numbers = cells.astype("float64")
            is_whole = ((numbers % 1 == 0) & (numbers.abs() < 2**53)).all()
            return self._of_numbers(numbers.astype("int64") if is_whole else numbers)
        texts = _arrow(cells.map(spelled, na_action="ignore").astype(TEXT))
        own = pa.chunked_array([pa.array(cells.where(cells.map(type).isin([float])), pa.float64(), from_pandas=True)])
        is_untyped = "delimited" in self.formats or kinds != {str}
        typed = self._from_text(texts, is_untyped, own if float in kinds else None)
        if str in kinds and is_untyped and not self.asked and typed.dtype != TEXT and "delimited" not in self.formats:
            message = tr(
                "In column {name}, text such as {value} is read like the numbers or dates around it. To keep it, add "
                "the column to 'Text columns' under Advanced.",
                name=repr(self.name),
                value=repr(clip(next(cell for cell in cells if isinstance(cell, str)), 40)),
            )
            self.notes.append(message)
        return typed

    def _from_text(self, cells: Cells, is_untyped: bool, own_numbers: Cells | None = None) -> pd.Series[Any]:
        if self.asked == "text":
            return _pandas(cells)
        if cells.null_count == len(cells) and (is_untyped or self.asked):
            return pd.Series(np.nan, self.cells.index)
        trimmed = pc.utf8_trim_whitespace(cells) if "data" in self.formats else cells
        sample = _sample(trimmed)
        kind = self.asked or _likely_kind(sample)
        # Someone who says how numbers or dates are spelled, and names no columns, asks for all of them.
        is_implied = {
            "number": self.conventions.decimal_mark and not self.options.number_columns,
            "date": self.conventions.day_first is not None and not self.options.date_columns,
        }
        if kind and (is_untyped or self.asked or is_implied.get(kind)):
            values = self._read(without(trimmed, [""]) if "data" in self.formats else trimmed, kind, own_numbers)
            if values is not None:
                is_gapped = values.type == pa.bool_() and values.null_count
                return self._of_numbers(values.to_pandas().astype("boolean") if is_gapped else values.to_pandas())
        if is_untyped:
            self._refuse_day_numbers(sample)
        self._note_text(cells, sample, kind)
        if self.formats != {"data"} and _may_have_marks(cells):  # JSON and Parquet have a missing value of their own
            is_code = every(matches(sample, "^[A-Z]{2}$"))  # NA is Namibia, or North America
            cells = without(cells, [mark for mark in MISSING if not (is_code and mark == "NA")])
        return _pandas(cells)

    def _read(self, cells: Cells, kind: str, own_numbers: Cells | None) -> Cells | None:
        """None if the column is text after all."""
        if kind == "truth":
            truths = pc.index_in(pc.ascii_lower(cells), pa.array(["false", "true"])).cast(pa.bool_())
            return truths if truths.null_count == without(cells, MISSING_UNLESS_TEXT).null_count else None
        if kind == "date":
            read = read_asked_dates if self.asked else read_dates
            values = read(cells, self.name, self.conventions, self.notes)
        else:
            texts = cells if own_numbers is None else pc.if_else(own_numbers.is_valid(), None, cells)
            has_fractions = own_numbers is not None and some(pc.not_equal(own_numbers, pc.floor(own_numbers)))
            conventions = replace(self.conventions, may_be_lists=not has_fractions)
            values = read_numbers(texts, self.name, conventions, bool(self.asked))
            if values is not None and own_numbers is not None:
                values = pc.coalesce(own_numbers, values.cast(pa.float64(), safe=False))
                with contextlib.suppress(pa.ArrowInvalid):
                    values = values.cast(pa.int64())
        return values if self._accepts(cells, values, kind) else None

    def _accepts(self, cells: Cells, values: Cells | None, kind: str) -> bool:
        """Whether every cell was read. A few that were not are a mistake in the file, and many make it text."""
        if values is None and self.asked:
            message = tr("Column {name} mixes currencies, or times with and without a zone.", name=repr(self.name))
            raise BlockExecutionError(message)
        if values is None or values.null_count == cells.null_count:
            return values is not None
        strays = pc.and_(without(cells, MISSING_UNLESS_TEXT).is_valid(), values.is_null())
        stray_count, read_count = pc.sum(strays).as_py(), len(values) - values.null_count
        if not stray_count or (not self.asked and (read_count < 3 or stray_count > max(1, read_count * MOST_STRAYS))):
            return not stray_count
        about = {"name": repr(self.name), "value": first_example(cells, strays)}
        if kind == "date":
            message = tr(
                "Column {name} holds dates, but {value} is not one: mend it, or under Advanced add it to "
                "'Missing values' or the column to 'Text columns'.",
                **about,
            )
        else:
            message = tr(
                "Column {name} holds numbers, but {value} is not one: mend it, or under Advanced add it to "
                "'Missing values' or the column to 'Text columns'.",
                **about,
            )
        raise BlockExecutionError(f"{message} {self.place_of(pc.index(strays, True).as_py())}")

    def _refuse_day_numbers(self, sample: Cells) -> None:
        is_day_number = matches(sample, _DAY_NUMBER)
        if some(is_day_number) and every(may_be_date(sample.filter(pc.invert(is_day_number)))):
            message = tr(
                "Column {name} has both dates and day numbers such as {value}: format those cells as dates in the "
                "spreadsheet, or add the column to 'Text columns' under Advanced.",
                name=repr(self.name),
                value=first_example(sample, is_day_number),
            )
            raise BlockExecutionError(message)

    def _of_numbers(self, cells: pd.Series[Any]) -> pd.Series[Any]:
        if (
            cells.dtype.kind in "if"
            and _DATE_NAME.search(self.name)
            and cells.count()
            and 20_000 < cells.min() <= cells.max() < 70_000
        ):
            message = tr(
                "Column {name} may hold dates as a spreadsheet's day numbers: format them as dates there.",
                name=repr(self.name),
            )
            self.notes.append(message)
        return cells

    def _note_text(self, cells: Cells, sample: Cells, kind: str | None) -> None:
        """Tell of text that is not what it looks like."""
        if not len(sample) or (some(matches(sample, ID)) and kind == "number"):
            return
        about = {"name": repr(self.name), "value": repr(clip(sample[0].as_py(), 40))}
        if kind == "number":
            note = tr(
                "Column {name} stays text. To read {value} as a number, add it to 'Number columns' under Advanced.",
                **about,
            )
        elif kind == "date":
            note = tr(
                "Column {name} stays text. To read {value} as a date, add it to 'Date columns' under Advanced.", **about
            )
        elif all(_WITH_UNIT.fullmatch(cell.as_py()) for cell in sample):
            note = tr("Column {name} stays text, as its numbers have units: {value}.", **about)
        else:
            self._note_look_alikes(_sample(cells) if "data" in self.formats else sample)
            return
        self.notes.append(note)

    def _note_look_alikes(self, sample: Cells) -> None:
        """Text is kept as written, so what a reader takes for one label may be two."""
        labels = pc.unique(sample)
        keys = pc.utf8_lower(pc.utf8_trim(pc.utf8_normalize(labels, "NFKC"), " .")).to_pylist()
        firsts: dict[str, str] = {}
        for key, label in zip(keys, labels.to_pylist(), strict=True):
            if firsts.setdefault(key, label) != label:
                both = {"one": repr(clip(firsts[key], 40)), "other": repr(clip(label, 40))}
                self.notes.append(tr("Column {name} has both {one} and {other}.", name=repr(self.name), **both))
                return
        is_odd = matches(sample, _LOOK_ALIKE)
        if some(is_odd):
            note = tr(
                "Column {name} has text such as {value}, whose spaces or accents keep it from matching "
                "text that looks the same.",
                name=repr(self.name),
                value=first_example(sample, is_odd),
            )
            self.notes.append(note)


def _arrow(texts: pd.Series[Any]) -> Cells:
    return pa.chunked_array(pa.table({"": texts})[0], pa.large_string())


def _pandas(texts: Cells) -> pd.Series[Any]:
    return pd.Series(texts.to_pandas(types_mapper=TEXT_BY_ARROW_TYPE.get))


def _may_have_marks(cells: Cells) -> bool:
    firsts = (codes.take(bounds[:-1], mode="clip").tobytes() for codes, bounds in map(bytes_of, cells.chunks))
    return any(ord(mark[0]) in each for each in firsts for mark in MISSING)


def _sample(cells: Cells) -> Cells:
    """Cells from all over the column, and from its few filled ones if it is mostly empty."""
    step = len(cells) // SAMPLE_CELLS + 1
    taken = pa.chunked_array([chunk.take(np.arange(0, len(chunk), step)) for chunk in cells.chunks], cells.type)
    sample = without(taken, ["", *MISSING_UNLESS_TEXT]).drop_null().combine_chunks()
    if step > 1 and len(sample) < 20:
        return without(cells, ["", *MISSING_UNLESS_TEXT]).drop_null()[:SAMPLE_CELLS]
    return pa.chunked_array([sample])


def _likely_kind(sample: Cells) -> str | None:
    if every(matches(sample, "(?i)^(true|false)$")):
        return "truth"
    kinds = (("date", may_be_date), ("number", may_be_number))
    return next((kind for kind, may_be in kinds if (pc.mean(may_be(sample)).as_py() or 0) >= 0.5), None)
