"""Reading cells as numbers or dates, however they are spelled. Each reader gives a missing value for other cells."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..._authoring import BlockExecutionError, tr
from .._shared.limits import MOST_DIGITS

_CURRENCY = "[$€£¥￥₹]"
_RESPELLINGS = (
    (rf"^([-−(]?) ?{_CURRENCY} ?| ?{_CURRENCY}$", r"\1"),
    (r"^[−–]", "-"),
    (r"^\((.*)\)$", r"-\1"),
    (r"^([\d.,' ]+)-$", r"-\1"),
    ("’", "'"),
)
_NUMBER = {
    mark: rf"^[-+]?(((\d+|[1-9]\d{{0,2}}([{group}' ]\d{{3}})+|[1-9]\d?([{group}]\d\d)+[{group}]\d{{3}})([{mark}]\d*)?"
    rf"|[{mark}]\d+)([eE][-+]?\d+)?|(?i:inf|infinity))$"
    for mark, group in (".,", ",.")
}
_ID = rf"^(-?0[\dxX]|\+\d{{8,}}$|-?\d{{{MOST_DIGITS + 1},}}(\.0*)?$)"

_TIME = r"((?:T|,? +)\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?i:[ap]m)? ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)?)?$"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_YEAR_FIRST = rf"^(\d{{4}}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)日?{_TIME}"
_YEAR_LAST = rf"^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{{4}}){_TIME}"
_NAMED = rf"^(?:[A-Za-z]+day,? |[A-Za-z]{{3}}, )?(?:{_DAY}[- ]{_MONTH}|{_MONTH} {_DAY}),?[- ]\d{{4}}{_TIME}"
_SHORT_YEAR = rf"^(\d\d?/\d\d?/|\d\d[.]\d\d[.]|\d\d-\d\d-|\d\d?[- ]{_MONTH}[- ])"


class AmbiguousColumnError(BlockExecutionError):
    """A column can be read in two ways. The file's other columns may yet settle it."""


@dataclass
class Conventions:
    """How a file spells things: what the user said, and what its columns have shown so far."""

    decimal_mark: str | None
    day_first: bool | None
    comma_separated: bool
    seen_marks: set[str] = field(default_factory=set)
    seen_day_first: set[bool] = field(default_factory=set)
    all_seen: bool = False


def matches(cells: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(cells, pattern).fill_null(False)


def first_example(cells: pa.Array, where: pa.Array) -> str:
    return repr(cells.filter(where)[0].as_py()[:40])


def _any(truths: pa.Array) -> bool:
    return bool(pc.any(truths).as_py())


def _only(cells: pa.Array, where: pa.Array) -> pa.Array:
    return pc.if_else(where, cells, None)


def may_be_number(cells: pa.Array) -> pa.Array:
    return matches(cells, rf"^[-+−–－(.,\pZ]*{_CURRENCY}?[-−\pZ]*\.?\p{{Nd}}[-+\p{{Nd}}.,．，'’\pZeE)]*{_CURRENCY}?$")


def read_numbers(cells: pa.Array, name: str, conventions: Conventions) -> pa.Array | None:
    """None if the cells are ids, which must stay as written."""
    plain = _plain_numbers(cells, conventions)
    if plain is not None:
        return None if _has_ids(_may_be_ids(cells, plain)) else plain
    written, cells = cells, pc.utf8_normalize(cells, "NFKC")
    if pc.count_distinct(pc.struct_field(pc.extract_regex(cells, f"(?P<sign>{_CURRENCY})"), "sign")).as_py() > 1:
        return None  # dollars and euros do not add up
    for pattern, replacement in _RESPELLINGS:
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    fits = {mark: matches(cells, pattern) for mark, pattern in _NUMBER.items()}
    if _has_ids(cells):
        return None
    mark = conventions.decimal_mark or _decimal_mark(written, fits, name, conventions)
    digits = pc.replace_substring_regex(_only(cells, fits[mark]), r"^\+|[,' ]" if mark == "." else r"^\+|[.' ]", "")
    digits = pc.replace_substring(digits, ",", ".")
    if _has_ids(digits):
        return None
    return digits.cast(pa.float64() if _any(matches(digits, r"[^-\d]")) else pa.int64())


def _plain_numbers(cells: pa.Array, conventions: Conventions) -> pa.Array | None:
    """The usual case, without a pattern's cost for each cell."""
    head = cells[:1000]
    try:
        head.cast(pa.int64())  # failing costs Arrow more than succeeding, so fail on a few
        return cells.cast(pa.int64())
    except pa.ArrowInvalid:
        pass
    shows_point = _any(pc.and_not(matches(head, r"\."), matches(head, _NUMBER[","])))
    if conventions.decimal_mark == "," or not (conventions.decimal_mark or shows_point):
        return None
    try:
        head.cast(pa.float64())
        numbers = cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    conventions.seen_marks.add(".")
    return numbers


def _has_ids(cells: pa.Array) -> bool:
    """Whether a cell has a leading zero, is a telephone number, or has too many digits to be a quantity."""
    return _any(matches(cells, _ID))


def _may_be_ids(cells: pa.Array, numbers: pa.Array) -> pa.Array:
    """The few plain numbers that are worth a pattern's cost. `cells` are large strings."""
    _, offsets, text = cells.buffers()
    starts = np.frombuffer(offsets, np.int64, len(cells), cells.offset * 8)
    codes = np.frombuffer(text, np.uint8)
    starts = starts + (codes.take(starts, mode="clip") == ord("-"))
    one, two = codes.take(starts, mode="clip"), codes.take(starts + 1, mode="clip")
    suspects = (one == ord("+")) | ((one == ord("0")) & (two != ord(".")))
    least, most = (each.as_py() for each in pc.min_max(numbers).values())
    return cells if max(-least, most) >= 10**MOST_DIGITS else cells.filter(suspects)


def _decimal_mark(cells: pa.Array, fits: dict[str, pa.Array], name: str, conventions: Conventions) -> str:
    only = {mark: pc.and_not(fits[mark], fits[other]) for mark, other in (".,", ",.")}
    shown = {mark for mark in only if _any(only[mark])}
    if len(shown) == 2:
        message = tr(
            "Column {name} has both {one} and {other}: use one decimal mark in the file, or add the column to "
            "'Text columns' under Advanced.",
            name=repr(name),
            one=first_example(cells, only["."]),
            other=first_example(cells, only[","]),
        )
        raise BlockExecutionError(message)
    conventions.seen_marks |= shown
    doubtful = pc.and_(fits["."], matches(cells, "[.,]"))
    if shown or not _any(doubtful):
        return next(iter(shown), ".")
    if (
        conventions.all_seen
        and len(conventions.seen_marks) == 1
        and not (conventions.comma_separated and "," in conventions.seen_marks)
    ):
        return next(iter(conventions.seen_marks))
    if (
        conventions.all_seen
        and conventions.comma_separated
        and not conventions.seen_marks
        and not _any(matches(cells, ","))
    ):
        return "."  # plain CSV, as programs write it
    raise AmbiguousColumnError(
        tr(
            "In column {name}, {value} may have decimals or be in the thousands: "
            "under Advanced, choose the 'Decimal mark'.",
            name=repr(name),
            value=first_example(cells, doubtful),
        )
    )


def may_be_date(cells: pa.Array) -> pa.Array:
    return matches(_with_century(cells), f"{_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED}")


def _with_century(cells: pa.Array) -> pa.Array:
    if not _any(matches(cells, rf"{_SHORT_YEAR}\d\d{_TIME}")):
        return cells
    # As strptime has it: 69 to 99 are in the 1900s. The mark keeps the century apart from the group's number.
    cells = pc.replace_substring_regex(cells, rf"{_SHORT_YEAR}(69|[7-9]\d){_TIME}", "\\1\x0119\\2\\3")
    cells = pc.replace_substring_regex(cells, rf"{_SHORT_YEAR}(\d\d){_TIME}", "\\1\x0120\\2\\3")
    return pc.replace_substring(cells, "\x01", "")


def read_dates(cells: pa.Array, name: str, conventions: Conventions) -> pa.Array | None:
    """None if only some have a time zone, since no one type holds both."""
    try:
        cells[:1000].cast(pa.timestamp("us"))
        return cells.cast(pa.timestamp("us"))
    except pa.ArrowInvalid:
        pass
    written, cells = cells, _with_century(_only(cells, may_be_date(cells)))
    zoned = matches(cells, r":\d\d.*(Z|UTC|[-+]\d\d(:?\d\d)?)$")
    if _any(zoned) and _any(pc.and_not(cells.is_valid(), zoned)):
        return None
    order = r"\3-\2-\1\4" if _is_day_first(written, cells, name, conventions) else r"\3-\1-\2\4"
    cells = pc.replace_substring_regex(cells, _YEAR_LAST, order)
    texts: pd.Series[Any] = pc.replace_substring_regex(cells, _YEAR_FIRST, r"\1-\2-\3\4").to_pandas()
    moments = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
    # The lenient parser would swap an impossible month with the day, so it gets only what has a possible one.
    worded = moments.isna() & texts.notna() & ~texts.str.match(r"\d{4}-(1[3-9]|[2-9]\d)")
    moments[worded] = pd.to_datetime(texts[worded], format="mixed", errors="coerce", utc=True).dt.as_unit("us")
    return pa.array(moments if _any(zoned) else moments.dt.tz_localize(None))


def _is_day_first(written: pa.Array, cells: pa.Array, name: str, conventions: Conventions) -> bool:
    if conventions.day_first is not None:
        return conventions.day_first
    parts = pc.extract_regex(cells, r"^(?P<one>\d\d?)[-/.] ?(?P<other>\d\d?)[-/.] ?\d{4}")
    one, other = (pc.struct_field(parts, part).cast(pa.int8()) for part in ("one", "other"))
    only = {
        day_first: pc.and_(pc.and_(pc.greater(day, 12), pc.less_equal(day, 31)), pc.less_equal(month, 12))
        for day_first, day, month in ((True, one, other), (False, other, one))
    }
    shown = {day_first for day_first in only if _any(only[day_first])}
    if len(shown) == 2:
        message = tr(
            "Column {name} has both {one} and {other}: use one order of day and month in the file, or add the column "
            "to 'Text columns' under Advanced.",
            name=repr(name),
            one=first_example(written, only[True]),
            other=first_example(written, only[False]),
        )
        raise BlockExecutionError(message)
    conventions.seen_day_first |= shown
    doubtful = pc.and_(pc.not_equal(one, other), pc.less_equal(pc.max_element_wise(one, other), 12))
    if shown or not _any(doubtful):
        return next(iter(shown), True)
    if conventions.all_seen and len(conventions.seen_day_first) == 1:
        return next(iter(conventions.seen_day_first))
    raise AmbiguousColumnError(
        tr(
            "In column {name}, {value} may have the day or the month first: under Advanced, choose the 'Date order'.",
            name=repr(name),
            value=first_example(written, doubtful),
        )
    )
