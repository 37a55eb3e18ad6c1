"""Reading cells as numbers, however they are spelled."""

from __future__ import annotations

import pyarrow as pa
import pyarrow.compute as pc

from ..._authoring import tr
from .._shared.limits import MOST_DIGITS
from ._spellings import (
    AmbiguousColumnError,
    Cells,
    Conventions,
    bytes_of,
    cast_or_none,
    first_example,
    matches,
    once_each,
    some,
)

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
# A leading zero, a telephone number, or too many digits for a quantity.
ID = rf"^(-?0[\dxX]|\+\d{{8,}}$|-?\d{{{MOST_DIGITS + 1},}}(\.0*)?$)"
_HUGE = 10**MOST_DIGITS
_CODE = r"^(\d+E\d+|\d\d+e\d+|\de\d{3,})$"  # programs write a power of ten as 1.2E+04 or 1e4
_LIST = r"^[1-9]\d?,[1-9]\d?$"


def may_be_number(cells: Cells) -> Cells:
    return matches(cells, rf"^[-+−–－(.,\pZ]*{_CURRENCY}?[-−\pZ]*\.?\p{{Nd}}[-+\p{{Nd}}.,．，'’\pZeE)]*{_CURRENCY}?$")


def read_numbers(cells: Cells, name: str, conventions: Conventions, is_asked: bool) -> Cells | None:
    """With a missing value for a cell that is no number. None for ids and codes, unless numbers were asked for."""
    numbers = cast_or_none(cells, pa.int64())
    head = cells[:1000]
    shows_point = numbers is None and some(pc.and_not(matches(head, r"\."), matches(head, _NUMBER[","])))
    if shows_point and conventions.decimal_mark != "," and not conventions.separators_differ:
        numbers = cast_or_none(cells, pa.float64())
    if numbers is None or _has_ids(cells, numbers):
        return once_each(cells, lambda distinct: _spelled_numbers(distinct, name, conventions, is_asked))
    conventions.seen_marks |= {"."} if shows_point else set()
    return numbers


def _has_ids(cells: Cells, numbers: Cells) -> bool:
    """Of plain numbers. Only those that start with a sign or a zero, or are huge, are worth the pattern's cost."""
    values = (chunk.to_numpy(zero_copy_only=False) for chunk in numbers.chunks)
    if any(((each >= _HUGE) | (each <= -_HUGE)).any() for each in values):
        return some(matches(cells, ID))
    suspects = []
    for chunk in filter(len, cells.chunks):
        codes, bounds = bytes_of(chunk)
        starts = bounds[:-1]
        first = codes.take(starts, mode="clip")
        if (first == ord("-")).any():
            starts = starts + (first == ord("-"))
            first = codes.take(starts, mode="clip")
        if first.min() <= ord("0"):
            is_odd = (first <= ord("0")) & (codes.take(starts + 1, mode="clip") != ord("."))
            suspects += [chunk.filter(is_odd & (bounds[1:] - starts > 1))] if is_odd.any() else []
    return some(matches(pa.chunked_array(suspects, cells.type), ID))


def _spelled_numbers(written: Cells, name: str, conventions: Conventions, is_asked: bool) -> Cells | None:
    if not is_asked and (
        some(matches(written, ID)) or (some(matches(written, _CODE)) and not some(matches(written, "[.,]")))
    ):
        return None
    digits = plain_digits(written, name, conventions)
    if digits is None or (not is_asked and some(matches(digits, ID))):
        return None
    return digits.cast(pa.float64() if some(matches(digits, r"[^-\d]|\d{19}")) else pa.int64())


def plain_digits(written: Cells, name: str, conventions: Conventions) -> Cells | None:
    """The numbers spelled as programs do, with every digit kept. None if they are of several currencies."""
    cells = pc.utf8_normalize(written, "NFKC")  # for full-width digits and no-break spaces
    if pc.count_distinct(pc.struct_field(pc.extract_regex(cells, f"(?P<sign>{_CURRENCY})"), "sign")).as_py() > 1:
        return None  # dollars and euros do not add up
    for pattern, replacement in _RESPELLINGS:
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    fits = {mark: matches(cells, pattern) for mark, pattern in _NUMBER.items()}
    mark = conventions.decimal_mark or _decimal_mark(written, fits, name, conventions)
    digits = pc.replace_substring_regex(
        pc.if_else(fits[mark], cells, None), r"^\+|[,' ]" if mark == "." else r"^\+|[.' ]", ""
    )
    return pc.replace_substring(digits, ",", ".")


def _decimal_mark(cells: Cells, fits: dict[str, Cells], name: str, conventions: Conventions) -> str:
    only = {mark: pc.and_not(fits[mark], fits[other]) for mark, other in (".,", ",.")}
    shown, seen = {mark for mark in only if some(only[mark])}, conventions.seen_marks
    if len(shown) == 2:
        message = tr(
            "Column {name} has both {one} and {other}: use one decimal mark throughout.",
            name=repr(name),
            one=first_example(cells, only["."]),
            other=first_example(cells, only[","]),
        )
        raise AmbiguousColumnError(message)
    may_be_lists = shown == {","} and not some(pc.and_not(only[","], matches(cells, _LIST)))
    is_comma_usual = conventions.all_seen and "." not in seen and ("," in seen or not conventions.comma_separated)
    if may_be_lists and conventions.may_be_lists and not is_comma_usual:
        message = tr(
            "In column {name}, {value} may be one number or a list of two: under Advanced, choose the 'Decimal mark'.",
            name=repr(name),
            value=first_example(cells, only[","]),
        )
        # Between semicolons a decimal comma is usual, and the other columns may go by it.
        seen |= set() if conventions.comma_separated else shown
        raise AmbiguousColumnError(message)
    seen |= shown
    doubtful = pc.and_(pc.and_(fits["."], fits[","]), matches(cells, "[.,]"))
    if not some(doubtful) or (shown and not conventions.separators_differ):
        return next(iter(shown), ".")
    if conventions.all_seen and not conventions.separators_differ:
        if len(seen) == 1 and not (conventions.comma_separated and "," in seen):
            return next(iter(seen))
        if conventions.comma_separated and not seen and not some(matches(cells, ",")):
            return "."  # plain CSV, as programs write it
    message = tr(
        "In column {name}, {value} may have decimals or be in the thousands: "
        "under Advanced, choose the 'Decimal mark'.",
        name=repr(name),
        value=first_example(cells, doubtful),
    )
    raise AmbiguousColumnError(message)
