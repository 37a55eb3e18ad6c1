"""How fast many requests go to one server, and how many may go at all."""

from __future__ import annotations

import asyncio
import contextlib
import email.utils
import math
import time
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass

from ..core.language import tr

FIRST_PAUSE, LONGEST_PAUSE = 0.5, 30.0  # seconds, where the server names none
LEAST_SHARE = 0.05  # of that pause, for a server that keeps asking for no wait at all


class LimitError(Exception):
    """No further request may be sent. Its text names the limit."""


@dataclass
class Budget:
    most_requests: int | None = None
    most_tokens: int | None = None
    requests: int = 0
    tokens: int = 0
    is_estimate: bool = False
    """The server did not count some of the tokens."""

    def require_room(self) -> None:
        if self.most_requests is not None and self.requests >= self.most_requests:
            raise LimitError(tr("Stopped at the limit of {count:,} requests.", count=self.most_requests))
        if self.most_tokens is not None and self.tokens >= self.most_tokens:
            raise LimitError(tr("Stopped at the limit of {count:,} tokens.", count=self.most_tokens))


class Pace:
    """When the server pushes back, every request waits, and half as many go at once. Answers win the width back."""

    def __init__(self, most_at_once: int) -> None:
        self.most_at_once, self._width = most_at_once, float(most_at_once)
        self._under_way = 0
        self._room = asyncio.Event()
        self._resume_at = self._slowed_at = -math.inf
        self.answers = self.setbacks = 0
        """The setbacks are those since the last answer."""

    @property
    def pause_left(self) -> float:
        return max(self._resume_at - time.monotonic(), 0.0)

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[float]:
        """Wait until a request may go. Gives the time, for `slow_down`."""
        while self.pause_left or self._under_way >= int(self._width):
            if self.pause_left:
                await asyncio.sleep(self.pause_left)
            else:
                self._room.clear()
                await self._room.wait()
        self._under_way += 1
        try:
            yield time.monotonic()
        finally:
            self._under_way -= 1
            self._room.set()

    def speed_up(self) -> None:
        self.answers, self.setbacks = self.answers + 1, 0
        self._width = min(self._width + 1 / self._width, self.most_at_once)

    def slow_down(self, sent_at: float, seconds: float | None) -> None:
        now = time.monotonic()
        if sent_at >= self._slowed_at:  # requests that were under way together are one setback
            self._slowed_at, self._width = now, max(self._width / 2, 1)
            self.setbacks += 1
        pause = backoff(self.setbacks) if seconds is None else max(seconds, backoff(self.setbacks) * LEAST_SHARE)
        self._resume_at = max(self._resume_at, now + pause)


def backoff(failures: int) -> float:
    return float(min(FIRST_PAUSE * 2 ** (failures - 1), LONGEST_PAUSE))


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a server asks for: in Azure's and OpenAI's milliseconds, in seconds, or as a date."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with contextlib.suppress(KeyError, ValueError):
            seconds = float(headers[name]) * unit
            return max(seconds, 0.0) if math.isfinite(seconds) else None
    date = email.utils.parsedate_tz(headers.get("retry-after", ""))
    return None if date is None else max(email.utils.mktime_tz(date) - time.time(), 0.0)
