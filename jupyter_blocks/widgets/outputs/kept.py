"""What to say of results that came from the cache, or could not go into it."""

from __future__ import annotations

import datetime

from ...core.language import tr
from ...engine.results.records import NodeRecord


def _when(record: NodeRecord, *, in_full: bool) -> str:
    made = datetime.datetime.fromtimestamp(record.kept_since or 0)
    if in_full:
        return f"{made:%Y-%m-%d %H:%M}"
    return f"{made:%H:%M}" if made.date() == datetime.date.today() else f"{made:%Y-%m-%d}"


def kept_detail(record: NodeRecord) -> str:
    """For a card."""
    if record.cached < record.fired:
        return tr("{kept} of {count} kept", kept=f"{record.cached:,}", count=f"{record.fired:,}")
    return tr("kept from {time}", time=_when(record, in_full=False))


def kept_sentence(record: NodeRecord) -> str:
    time = _when(record, in_full=True)
    if record.fired == 1:
        return tr("This result was kept from {time}, and not worked out again.", time=time)
    counts = {"kept": f"{record.cached:,}", "count": f"{record.fired:,}"}
    return tr("{kept} of {count} results were kept from earlier, the oldest from {time}.", time=time, **counts)
