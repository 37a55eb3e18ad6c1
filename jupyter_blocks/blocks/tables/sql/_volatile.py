"""SQL that may give something else each time, which a flow's cache must leave alone."""

from __future__ import annotations

import re

_CLOCK_OR_CHANCE = re.compile(
    r"\b(now|today|age|random|randomblob|gen_random_uuid|uuid(v\d)?|get_current_\w+|transaction_timestamp)\s*\("
    r"|\b(current_|local)(date|time|timestamp|localtime|localtimestamp)\b"
    r"|\b(using\s+sample|tablesample)\b|'now'",
    re.IGNORECASE,
)


def is_volatile(sql: object) -> bool:
    return _CLOCK_OR_CHANCE.search(str(sql)) is not None
