"""Controls for dates and times.

They are text boxes, because a browser's own date input tells nobody of text that it cannot read.
"""

from __future__ import annotations

import datetime
import re
import zoneinfo
from functools import cache
from typing import Any

import ipywidgets

from ....core.errors import suggest
from ....core.language import tr
from ....core.schemas.drafts import Draft
from ...parts import make
from ..control import Request
from .date_codecs import DATES, MOMENTS, TIMES
from .text_boxes import LineBox, TextWithPicker
from .text_codecs import half_width

_IN_ZONE = " in "
_OFFSET = re.compile(r"(?:UTC|GMT)?\s*([+-]\d\d:?\d\d(?::\d\d(?:\.\d+)?)?)", re.IGNORECASE)


class Date(TextWithPicker):
    def __init__(self, request: Request) -> None:
        calendar = make(ipywidgets.DatePicker, "jb-redundant", "jb-calendar")
        super().__init__(LineBox(request, DATES), calendar, "jb-with-button")
        calendar.observe(lambda change: self.fill(DATES.write(change.new)), "value")

    def follow(self, value: Any) -> None:
        self.companion.value = value if type(value) is datetime.date else None


def time_control(request: Request) -> Any:
    return LineBox(request, TIMES)


@cache
def _zone_names() -> dict[str, str]:
    return {name.lower(): name for name in sorted(zoneinfo.available_timezones() | {"UTC"})}


def _read_zone(text: str) -> datetime.tzinfo | None:
    """Raises KeyError or ValueError for text that names no zone."""
    offset = _OFFSET.fullmatch(text)
    if offset:
        return datetime.datetime.strptime(offset[1], "%z").tzinfo
    if text.upper() in ("", "UTC"):
        return datetime.UTC if text else None
    return zoneinfo.ZoneInfo(_zone_names()[text.lower().replace(" ", "_")])


def _write_zone(moment: datetime.datetime) -> str:
    offset = moment.utcoffset()
    if offset is None:
        return ""
    return str(getattr(moment.tzinfo, "key", None) or datetime.timezone(offset))


class DateTime(TextWithPicker):
    """A date and time as a clock in its zone shows them. With no zone, the value is naive."""

    def __init__(self, request: Request) -> None:
        zones = list(_zone_names().values())
        self._zone = make(ipywidgets.Combobox, "jb-input", "jb-minor", description=tr("Time zone"), options=zones)
        calendar = make(ipywidgets.NaiveDatetimePicker, "jb-redundant", "jb-calendar")
        super().__init__(LineBox(request, MOMENTS), calendar, "jb-with-button", "jb-wraps")
        self.children = [*self.children, self._zone]
        calendar.observe(lambda change: self.fill(MOMENTS.write(change.new)), "value")
        self._zone.observe(lambda _: self.edited(self.read()), "value")

    def draw(self, value: Any) -> None:
        clock, zone = value, ""
        if isinstance(value, datetime.datetime):
            clock, zone = value.replace(tzinfo=None), _write_zone(value)
        elif isinstance(value, Draft) and isinstance(value.shown, str):
            text, _, zone = value.shown.partition(_IN_ZONE)
            clock = self.box.read(text)
        self.box.value, self._zone.value = clock, zone

    def follow(self, value: Any) -> None:
        self.companion.value = value.replace(tzinfo=None) if isinstance(value, datetime.datetime) else None

    def read(self) -> Any:
        clock, zone = self.box.value, self._zone.value.strip()
        if not zone or not isinstance(clock, datetime.datetime | Draft):
            return clock
        shown = f"{self.box.text_for(clock)}{_IN_ZONE}{zone}"
        if isinstance(clock, Draft):
            return Draft(shown, clock.reason)
        if clock.tzinfo is not None:
            return Draft(shown, tr("The time has an offset already. Remove that, or the time zone."))
        try:
            return clock.replace(tzinfo=_read_zone(half_width(zone)))
        except (KeyError, ValueError):
            return Draft(shown, f"{tr('There is no such time zone.')} {suggest(zone, _zone_names().values())}".strip())
