"""What to write in a formula in place of a spreadsheet's function that DuckDB lacks."""

from __future__ import annotations

import re

INSTEAD = {
    "AND": "x > 0 AND x < 9",
    "AVERAGE": "avg(x) OVER ()",
    "CONCATENATE": "concat(name, ' ', x)",
    "COUNTA": "count(x) OVER ()",
    "DATEDIF": "date_sub('day', since, until)",
    "DATEVALUE": "CAST('2026-01-31' AS DATE)",
    "EDATE": "since + INTERVAL 3 MONTH",
    "EOMONTH": "last_day(since)",
    "FIND": "instr(name, 'a')",
    "IFERROR": "coalesce(TRY_CAST(name AS DOUBLE), 0)",
    "IFS": "CASE WHEN x > 9 THEN 'high' ELSE 'low' END",
    "INT": "floor(x)",
    "ISBLANK": "x IS NULL",
    "MID": "substring(name, 2, 3)",
    "OR": "x < 0 OR x > 9",
    "ROUNDDOWN": "trunc(x)",
    "ROUNDUP": "sign(x) * ceil(abs(x))",
    "SUBSTITUTE": "replace(name, 'old', 'new')",
    "SUMIF": "sum(x) OVER (PARTITION BY name)",
    "TEXT": "CAST(x AS VARCHAR)",
    "VALUE": "CAST('1.5' AS DOUBLE)",
}
# Between two conditions, AND and OR are right even before a bracket.
_CALL = re.compile(r"(?:^|[(,])\s*(AND|OR)\s*\(|\b(?!AND\b|OR\b)(\w+)(?=\s*\()", re.IGNORECASE | re.ASCII)


def spreadsheet_call(bare_formula: str) -> tuple[int, int] | None:
    """Where the first such function is named, in a formula whose quoted parts are blanked."""
    for call in _CALL.finditer(bare_formula):
        group = 1 if call[1] else 2
        if call[group].upper() in INSTEAD:
            return call.span(group)
    return None
