"""Controls for dates and times."""

from __future__ import annotations

import datetime
import re
import zoneinfo
from functools import cache
from typing import Any

import ipywidgets

from ....core.errors import suggest
from ....core.language import tr
from ...parts import make
from ..control import Control, Request

_OFFSET = re.compile(r"(?:UTC|GMT)?\s*([+-]\d\d:?\d\d(?::\d\d(?:\.\d+)?)?)", re.IGNORECASE)


def date_control(request: Request) -> Any:
    return make(ipywidgets.DatePicker, "jb-input", description=request.label)


def time_control(request: Request) -> Any:
    return make(ipywidgets.TimePicker, "jb-input", description=request.label, step=1)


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


class DateTime(Control):
    """A date and time as a clock in its zone shows them. With no zone, the value is naive."""

    def __init__(self, request: Request) -> None:
        self._clock = make(ipywidgets.NaiveDatetimePicker, "jb-input", description=request.label)
        zones = list(_zone_names().values())
        self._zone = make(ipywidgets.Combobox, "jb-input", "jb-minor", description=tr("Time zone"), options=zones)
        super().__init__([self._clock, self._zone], "jb-beside", "jb-wraps")
        for part in self.children:
            part.observe(self._changed, "value")

    def draw(self, value: Any) -> None:
        is_moment = isinstance(value, datetime.datetime)
        self._clock.value = value.replace(tzinfo=None) if is_moment else None
        self._zone.value = _write_zone(value) if is_moment else ""

    def _changed(self, _: Any) -> None:
        clock, typed = self._clock.value, self._zone.value.strip()
        self.complaint = ""
        try:
            self.edited(clock and clock.replace(tzinfo=_read_zone(typed)))
        except (KeyError, ValueError):
            self.complaint = f"{tr('There is no such time zone.')} {suggest(typed, _zone_names().values())}"
            self.edited(f"{clock} in {typed}")
