"""Reading cells as dates, however they are spelled."""

from __future__ import annotations

import datetime
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..._authoring import BlockExecutionError, tr
from ..._shared.text_columns import TEXT
from ._spellings import AmbiguousColumnError, Cells, Conventions, cast_or_none, first_example, matches, once_each, some

_ZONE = r"(?:Z|UTC|[-+]\d\d(?::?\d\d)?)"
_TIME = rf"((?:T|,?\pZ+)\d\d?:\d\d(?::\d\d(?:\.\d+)?)?\pZ?(?i:[ap]m)? ?{_ZONE}?)?$"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_YEAR_FIRST = rf"^(\d{{4}}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)日?{_TIME}"
_YEAR_LAST = rf"^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{{4}}){_TIME}"
_NAMED = rf"^(?:[A-Za-z]+day,? |[A-Za-z]{{3}}, )?(?:{_DAY}[-\pZ]{_MONTH}|{_MONTH}\pZ{_DAY}),?[-\pZ]\d{{4}}{_TIME}"
_SHORT_YEAR = (
    rf"^(?P<day>\d\d?/\d\d?/|\d\d[.]\d\d[.]|\d\d-\d\d-|\d\d?[- ]{_MONTH}[- ])(?P<year>\d\d)(?P<time>{_TIME[1:]}"
)
_MONTH_AND_DAY = r"(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])"
_PACKED_DAY = rf"^([12]\d{{3}}){_MONTH_AND_DAY}"
_HOUR, _SIXTY = r"([01]\d|2[0-3])", r"([0-5]\d)"
_PACKED = {
    r"^(\d{4})(\d\d)(\d\d)$": r"\1-\2-\3",
    rf"^((?:19|20)\d\d){_MONTH_AND_DAY}{_HOUR}$": r"\1-\2-\3 \4:00",  # 1701011210 is a Unix time
    rf"{_PACKED_DAY}{_HOUR}{_SIXTY}$": r"\1-\2-\3 \4:\5",
    rf"{_PACKED_DAY}{_HOUR}{_SIXTY}{_SIXTY}$": r"\1-\2-\3 \4:\5:\6",
}
# By the digits below a second. From 1973 to 2096, a count's length tells its unit.
_UNIX_TIMES = {
    digits: rf"^(?P<whole>[1-9]\d{{{8 + digits}}}|[1-3]\d{{{9 + digits}}})(?:\.(?P<part>\d+))?$"
    for digits in (0, 3, 6, 9)
}
# A column has one zone. For times that change with the season, these are tried in turn.
_SUMMER_TIME_ZONES = (
    *("Europe/London", "Europe/Paris", "Europe/Athens", "Australia/Sydney", "Australia/Adelaide", "Pacific/Auckland"),
    *(f"America/{town}" for town in ("New_York", "Chicago", "Denver", "Los_Angeles", "Anchorage", "Halifax")),
)


def may_be_date(cells: Cells) -> Cells:
    return matches(cells, f"{_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED}|{_SHORT_YEAR}")


def read_dates(cells: Cells, name: str, conventions: Conventions, notes: list[str]) -> Cells | None:
    """With a missing value for a cell that is no date. None if only some have a zone, since no one type holds both."""
    plain = cast_or_none(cells, pa.timestamp("us"))
    return once_each(cells, lambda each: _spelled_dates(each, name, conventions, notes)) if plain is None else plain


def read_asked_dates(cells: Cells, name: str, conventions: Conventions, notes: list[str]) -> Cells | None:
    """For a column that is said to hold dates, where 20260131 and a Unix time are dates too."""
    if not some(matches(cells, r"^\d{8}")):
        return read_dates(cells, name, conventions, notes)
    spelled = cells
    for pattern, replacement in _PACKED.items():
        spelled = pc.replace_substring_regex(spelled, pattern, replacement)
    # A column is read in one way, or an odd cell would become a date that nobody meant.
    counts = {digits: pc.sum(matches(cells, pattern)).as_py() for digits, pattern in _UNIX_TIMES.items()}
    digits = max(counts, key=counts.__getitem__)
    if counts[digits] <= pc.sum(may_be_date(spelled)).as_py():
        return read_dates(spelled, name, conventions, notes)
    notes.append(tr("Column {name} was read as Unix time, which counts from 1970 in UTC.", name=repr(name)))
    return _unix_times(cells, digits)


def _unix_times(cells: Cells, digits: int) -> Cells:
    parts = pc.extract_regex(cells, _UNIX_TIMES[digits])
    fraction = pc.utf8_slice_codeunits(pc.utf8_rpad(pc.struct_field(parts, "part"), 9, "0"), 0, 9 - digits)
    nanoseconds = pc.binary_join_element_wise(pc.struct_field(parts, "whole"), fraction, pa.scalar("", cells.type))
    moments = nanoseconds.cast(pa.int64()).cast(pa.timestamp("ns"))
    try:
        return moments.cast(pa.timestamp("us"))
    except pa.ArrowInvalid:
        return moments


def _spelled_dates(written: Cells, name: str, conventions: Conventions, notes: list[str]) -> Cells | None:
    cells = pc.if_else(may_be_date(written), written, None)
    zones = pc.struct_field(pc.extract_regex(cells, rf":\d\d[^-+ZU]*(?P<zone>{_ZONE})$"), "zone")
    if zones.null_count == len(zones):
        return _clock_times(cells, written, name, conventions, notes)
    if zones.null_count > cells.null_count:
        return None
    cells = pc.replace_substring_regex(cells, f" ?{_ZONE}$", "")
    clock = _clock_times(cells, written, name, conventions, notes).to_pandas()
    offsets = {zone: _offset_of(zone) for zone in pc.unique(zones).drop_null().to_pylist()}
    moments = (clock - zones.to_pandas().map(offsets)).dt.tz_localize("UTC")
    only = [datetime.timezone(offset) for offset in set(offsets.values()) if offset is not None]
    for zone in only if len(only) == 1 else _SUMMER_TIME_ZONES:
        if (moments.dt.tz_convert(zone).dt.tz_localize(None) == clock)[moments.notna()].all():
            return pa.chunked_array([pa.array(moments.dt.tz_convert(zone))])
    notes.append(tr("Column {name} has times of several zones, and shows them all in UTC.", name=repr(name)))
    return pa.chunked_array([pa.array(moments)])


def _offset_of(zone: str) -> datetime.timedelta | None:
    try:
        return datetime.datetime.fromisoformat("2000-01-01T00:00" + zone.replace("UTC", "Z")).utcoffset()
    except ValueError:
        return None


def _clock_times(cells: Cells, written: Cells, name: str, conventions: Conventions, notes: list[str]) -> Cells:
    unit: Any = "ns" if some(matches(cells, r"\.\d{6}0{0,2}[1-9]")) else "us"
    plain = cast_or_none(cells, pa.timestamp(unit))
    if plain is not None:
        return plain
    cells = _with_century(pc.replace_substring_regex(cells, r"\pZ", " "), name, conventions, notes)
    order = r"\3-\2-\1\4" if _is_day_first(written, cells, name, conventions) else r"\3-\1-\2\4"
    cells = pc.replace_substring_regex(cells, _YEAR_LAST, order)
    cells = pc.replace_substring_regex(cells, r"(\.\d{6})\d+" if unit == "us" else r"(\.\d{9})\d+", r"\1")
    cells = pc.replace_substring_regex(cells, _YEAR_FIRST, r"\1-\2-\3\4")
    plain = cast_or_none(pc.replace_substring_regex(cells, r"-(\d)\b", r"-0\1"), pa.timestamp(unit))
    if plain is not None:  # pandas 2 would lose the years before 1677 and after 2262
        return plain
    texts = pd.Series(cells, dtype=TEXT)
    moments = pd.to_datetime(texts, format="ISO8601", errors="coerce").dt.as_unit(unit)
    # The lenient parser would swap an impossible month with the day, so it gets only what has a possible one.
    worded = moments.isna() & texts.notna() & ~texts.str.match(r"\d{4}-(1[3-9]|[2-9]\d)")
    lenient = pd.to_datetime(texts.where(worded), format="mixed", errors="coerce").dt.as_unit(unit)
    return pa.chunked_array([pa.array(moments.mask(worded, lenient))])


def _with_century(cells: Cells, name: str, conventions: Conventions, notes: list[str]) -> Cells:
    parts = pc.extract_regex(cells, _SHORT_YEAR)
    day, short, time = (pc.struct_field(parts, part) for part in ("day", "year", "time"))
    latest = conventions.latest_year or 2068  # as strptime has it
    years = pa.array([latest - (latest - digits) % 100 for digits in range(100)]).take(short.cast(pa.int8()))
    last = pc.max(years).as_py() or 0
    years_ahead = last - datetime.date.today().year
    if not conventions.latest_year and years_ahead > 1:
        message = tr(
            "In column {name}, {value} may be in the last century or in the future: under Advanced, enter the "
            "'Latest year' that can be meant.",
            name=repr(name),
            value=first_example(cells, pc.equal(years, last)),
        )
        if years_ahead > 10:  # nearer ones are more likely due dates than a century old
            raise BlockExecutionError(message)
        notes.append(message)
    return pc.coalesce(pc.binary_join_element_wise(day, years.cast(cells.type), time, pa.scalar("", cells.type)), cells)


def _is_day_first(written: Cells, cells: Cells, name: str, conventions: Conventions) -> bool:
    if conventions.day_first is not None:
        return conventions.day_first
    parts = pc.extract_regex(cells, r"^(?P<one>\d\d?)[-/.] ?(?P<other>\d\d?)[-/.] ?\d{4}")
    one, other = (pc.struct_field(parts, part).cast(pa.int8()) for part in ("one", "other"))
    only = {
        day_first: pc.and_(pc.and_(pc.greater(day, 12), pc.less_equal(day, 31)), pc.less_equal(month, 12))
        for day_first, day, month in ((True, one, other), (False, other, one))
    }
    shown = {day_first for day_first in only if some(only[day_first])}
    if len(shown) == 2:
        message = tr(
            "Column {name} has both {one} and {other}: use one order of day and month throughout.",
            name=repr(name),
            one=first_example(written, only[True]),
            other=first_example(written, only[False]),
        )
        raise AmbiguousColumnError(message)
    conventions.seen_day_first |= shown
    doubtful = pc.and_(pc.not_equal(one, other), pc.less_equal(pc.max_element_wise(one, other), 12))
    if shown or not some(doubtful):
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
