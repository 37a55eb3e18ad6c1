"""How dates and times are typed. Pydantic is not asked: it would take a number for a timestamp."""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable
from typing import Any

from ....core.language import later, tr, translate
from ....core.schemas.complaints import DATE, DATE_AND_TIME, TIME
from ....core.schemas.drafts import Draft
from .text_codecs import TextCodec, half_width, write_plainly

_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)日?|(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4})")
_CLOCK = re.compile(
    r"(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.(?P<fraction>\d{1,6}))?)?)?"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<offset>z|[+-]\d\d:?\d\d)?",
    re.IGNORECASE,
)
_DAY_AND_CLOCK = re.compile(r"(.+?)(?:[Tt]|,? |(?<=日))(\d\d?(?::| ?[APap]).*)")


class _Unreadable(Exception):
    """Its text, if it has one, says more than an example of the spelling would."""


def _read_date(text: str) -> datetime.date:
    year_first, year_last = _YEAR_FIRST.fullmatch(text), _YEAR_LAST.fullmatch(text)
    if year_first:
        readings = [[int(part) for part in year_first.groups() if part]]
    elif year_last:
        one, other, year = map(int, year_last.groups())
        readings = [[year, one, other], [year, other, one]]
    else:
        raise _Unreadable
    days = sorted({day for day in map(_day, readings) if day})
    if len(days) == 2:
        raise _Unreadable(tr("This may be {one} or {other}. Type the one that you mean.", one=days[0], other=days[1]))
    if not days:
        raise _Unreadable("" if text.isdigit() else tr("There is no such date."))
    return days[0]


def _day(parts: list[int]) -> datetime.date | None:
    try:
        return datetime.date(*parts)
    except ValueError:
        return None


def _read_time(text: str) -> datetime.time:
    clock = _CLOCK.fullmatch(text)
    if not clock or not (clock["minute"] or clock["half"]):
        raise _Unreadable
    hour, minute, second = (int(clock[name] or 0) for name in ("hour", "minute", "second"))
    if clock["half"] and 1 <= hour <= 12:
        hour = hour % 12 + (12 if clock["half"] in "pP" else 0)
    elif clock["half"]:
        raise _Unreadable(tr("There is no such time."))
    try:
        zone = datetime.datetime.strptime(clock["offset"].upper(), "%z").tzinfo if clock["offset"] else None
        return datetime.time(hour, minute, second, int((clock["fraction"] or "").ljust(6, "0")), zone)
    except ValueError:
        raise _Unreadable(tr("There is no such time.")) from None


def _read_moment(text: str) -> datetime.datetime:
    parts = _DAY_AND_CLOCK.fullmatch(text)
    day = _read_date(parts[1] if parts else text)
    return datetime.datetime.combine(day, _read_time(parts[2]) if parts else datetime.time())


def _write(value: Any) -> str:
    if not isinstance(value, datetime.datetime | datetime.time):
        return write_plainly(value)
    text = value.isoformat(timespec="auto" if value.second or value.microsecond else "minutes")
    return text.replace("T", " ")


def _codec(parse: Callable[[str], Any], example: str, pattern: str) -> TextCodec:
    def read(text: str) -> Any:
        try:
            return parse(" ".join(half_width(text).split()))
        except _Unreadable as error:
            return Draft(text, str(error) or translate(example))

    return TextCodec(read, _write, pattern=pattern)


DATES = _codec(_read_date, DATE, later("YYYY-MM-DD"))
TIMES = _codec(_read_time, TIME, later("HH:MM"))
MOMENTS = _codec(_read_moment, DATE_AND_TIME, later("YYYY-MM-DD HH:MM"))
