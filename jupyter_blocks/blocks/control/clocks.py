"""Blocks that tell the time or wait."""

from __future__ import annotations

import asyncio
import datetime
import zoneinfo
from typing import Any, Literal

from pydantic import BaseModel, field_validator

from ...core.errors import suggest
from .._authoring import (
    Block,
    BlockCategory,
    BlockExecutionError,
    BlockOutput,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    tr,
)


class _TimeZoneFormat(BaseModel):
    timezone: str = SchemaField(default="UTC", title="Time zone", description="A name such as Asia/Shanghai")
    use_user_timezone: bool = SchemaField(
        default=False, title="Local time", description="Use the time zone of the kernel's machine instead"
    )

    @field_validator("timezone")
    @classmethod
    def _is_known(cls, name: str) -> str:
        try:
            zoneinfo.ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            hint = suggest(name, sorted(zoneinfo.available_timezones()))
            raise ValueError(f"{tr('There is no time zone {name}.', name=repr(name))} {hint}") from None
        return name

    def now(self) -> datetime.datetime:
        zone = None if self.use_user_timezone else zoneinfo.ZoneInfo(self.timezone)
        return datetime.datetime.now(datetime.UTC).astimezone(zone)


def _pattern(default: str) -> Any:
    return SchemaField(default, description="%Y is the year, %m the month, %d the day, %H:%M the time", advanced=False)


class DatePattern(_TimeZoneFormat):
    discriminator: Literal["strftime"] = "strftime"
    format: str = _pattern("%Y-%m-%d")


class TimePattern(_TimeZoneFormat):
    discriminator: Literal["strftime"] = "strftime"
    format: str = _pattern("%Y-%m-%d %H:%M:%S")


class IsoDate(_TimeZoneFormat):
    discriminator: Literal["iso8601"] = "iso8601"


class IsoTime(IsoDate):
    include_microseconds: bool = SchemaField(default=False, description="Add fractions of a second")


class _TriggerInput(BlockSchemaInput):
    trigger: Any = SchemaField(default="", description="Wire anything here to set when this runs", advanced=False)


class GetCurrentDateBlock(Block):
    """Gives today's date, or that of some days ago, as text."""

    class Input(_TriggerInput):
        offset: int = SchemaField(default=0, description="How many days ago; negative for days to come")
        format_type: DatePattern | IsoDate = SchemaField(
            default_factory=DatePattern, discriminator="discriminator", title="Format", description="How to write it"
        )

    class Output(BlockSchemaOutput):
        date: str = SchemaField(description="The date as text")

    needs_kernel = True
    keeps_results = False

    def __init__(self) -> None:
        super().__init__(
            id="b29c1b50-5d0e-4d9f-8f9d-1b0e6fcbf0b1",
            categories={BlockCategory.TEXT},
            streams=False,
            test_input={"offset": 7},
            test_output=[("date", lambda text: datetime.date.fromisoformat(text) < datetime.date.today())],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        style = input_data.format_type
        try:
            day = style.now() - datetime.timedelta(days=input_data.offset)
        except OverflowError:
            raise BlockExecutionError(tr("The offset leads to a date outside the years 1 to 9999.")) from None
        yield "date", day.strftime(style.format) if isinstance(style, DatePattern) else day.date().isoformat()


class GetCurrentDateAndTimeBlock(Block):
    """Gives the present date and time as text."""

    class Input(_TriggerInput):
        format_type: TimePattern | IsoTime = SchemaField(
            default_factory=TimePattern, discriminator="discriminator", title="Format", description="How to write it"
        )

    class Output(BlockSchemaOutput):
        date_time: str = SchemaField(title="Date and time", description="The date and time as text")

    needs_kernel = True
    keeps_results = False

    def __init__(self) -> None:
        super().__init__(
            id="716a67b3-6760-42e7-86dc-18645c6e00fc",
            categories={BlockCategory.TEXT},
            streams=False,
            test_input={"format_type": {"discriminator": "iso8601", "timezone": "Asia/Shanghai"}},
            test_output=[("date_time", lambda text: text[19:] == "+08:00")],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        style = input_data.format_type
        if isinstance(style, TimePattern):
            yield "date_time", style.now().strftime(style.format)
        else:
            yield (
                "date_time",
                style.now().isoformat(timespec="microseconds" if style.include_microseconds else "seconds"),
            )


def _duration_field(**options: Any) -> Any:
    return SchemaField(default=0, ge=0, allow_inf_nan=False, description="Adds to the wait", **options)


class CountdownTimerBlock(Block):
    """Waits for a while and then sends a value, once or several times."""

    class Input(BlockSchemaInput):
        input_message: Any = SchemaField(default="timer finished", description="What to send", advanced=False)
        seconds: float = _duration_field(advanced=False)
        minutes: float = _duration_field()
        hours: float = _duration_field()
        days: float = _duration_field()
        repeat: int = SchemaField(default=1, ge=0, description="How often to wait and send")

    class Output(BlockSchemaOutput):
        output_message: Any = SchemaField(description="The value, after each wait")

    needs_kernel = True
    keeps_results = False

    def __init__(self) -> None:
        super().__init__(
            id="d67a9c52-5e4e-11e2-bcfd-0800200c9a71",
            categories={BlockCategory.LOGIC},
            test_input={"input_message": "go", "seconds": 0.01, "repeat": 2},
            test_output=[("output_message", "go"), ("output_message", "go")],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        wait = ((input_data.days * 24 + input_data.hours) * 60 + input_data.minutes) * 60 + input_data.seconds
        for _ in range(input_data.repeat):
            await asyncio.sleep(wait)
            yield "output_message", input_data.input_message
