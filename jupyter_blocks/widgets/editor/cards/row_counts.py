"""What a table node's card says of the rows that went in, and a join's of those without a partner."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ....core.language import tr
from ....core.types.values import is_table
from ....engine.planning.inputs import as_arrived
from ....engine.results.records import NodeRecord
from ...messages import Glimpse

MOST_TABLES = 3
LINES_LEFT = 3  # for the table's head and first rows, above the counts


def with_row_counts(glimpse: Glimpse, record: NodeRecord) -> Glimpse:
    """Like the glimpse itself, they are of the node's last firing."""
    firing = next(reversed(record.recent_firings), None)
    values = as_arrived(firing.step, firing.arrived) if firing else {}
    counts = [len(table) for pin in record.step.block.input_pins for table in _tables_in(values.get(pin))]
    if firing is None or not counts or "text" not in glimpse:
        return glimpse
    rows_in = tr("In: {rows}", rows=_rows(counts))
    given = [len(table) for kept in list(record.kept.values()) for table in _tables_in(kept.entries[-1][0])]
    if "rows" not in glimpse or not given:
        glimpse["text"] = f"{rows_in}\n{glimpse['text']}"
        return glimpse
    text = f"{rows_in}\n{tr('Out: {rows}', rows=_rows(given))}"

    from ....blocks.tables.combining.joining import JoinTablesBlock, matches_told_in  # it needs pandas

    if not isinstance(record.step.block, JoinTablesBlock):
        return Glimpse(rows=glimpse["rows"][:LINES_LEFT], text=text)
    left, right, repeated = matches_told_in(firing.log)
    alone = tr("No partner: {left} left, {right} right", left=f"{left:,}", right=f"{right:,}")
    joined = Glimpse(text=f"{text}\n{alone if left or right else tr('Every row has a partner')}")
    if repeated:
        joined["warning"] = tr("Multiplies rows: {count} with several partners", count=f"{repeated:,}")
    return joined


def _rows(counts: list[int]) -> str:
    added = " + ".join(f"{count:,}" for count in (counts if len(counts) <= MOST_TABLES else [sum(counts)]))
    return tr("1 row") if counts == [1] else tr("{count} rows", count=added)


def _tables_in(value: Any) -> list[Any]:
    """A pin may take several, as the sheets of a workbook."""
    items = list(value.values()) if isinstance(value, Mapping) else value if isinstance(value, list) else [value]
    return items if all(map(is_table, items)) else []
