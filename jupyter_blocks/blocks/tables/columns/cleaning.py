"""A block that tidies the cells of some columns."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ....core.types.isolation import own_table
from ....core.types.values import brief
from ..._authoring import (
    Block,
    BlockCategory,
    BlockExecutionError,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    ThreadedOutput,
    tr,
)
from ..._shared.rows import require_distinct
from ..._shared.text_columns import TEXT, as_usual
from .._shared.columns import cells_at, is_empty, kind_of, positions_of, texts_of, with_index_columns
from .._shared.fields import ColumnNames, Record, columns_field
from .._shared.limits import check_size
from ..reading._spellings import Conventions
from ._retyping import ColumnType, retyped

_BETWEEN_ITEMS = "\uffff"  # Unicode keeps it out of texts


class Replacement(Record):
    old: str = SchemaField(min_length=1, description="What to look for, exactly as written")
    new: str = SchemaField(default="", description="What to put in its place", advanced=False)
    whole_cell: bool = SchemaField(
        default=False, description="Only where it is all that the cell holds", advanced=False
    )


class CleanColumnsBlock(Block):
    """Trims, replaces and splits the text in columns, and changes its case or its type, in that order."""

    class Input(BlockSchemaInput):
        table: pd.DataFrame = SchemaField(description="The table to change")
        columns: ColumnNames = columns_field("The columns to clean; all that hold text if empty")
        trim: bool = SchemaField(
            default=True, description="Take spaces off both ends; a cell of only spaces becomes empty", advanced=False
        )
        replace: list[Replacement] = SchemaField(
            default_factory=list, description="Texts to replace, one after the other", advanced=False
        )
        split_at: str = SchemaField(
            default="", description="Split each cell into new columns wherever it has this text", advanced=False
        )
        split_into: list[str] = SchemaField(
            default_factory=list, description="Names for those columns, of which the last gets the rest; else numbered"
        )
        case: Literal["lower", "upper", "title"] | None = SchemaField(
            default=None, description="Write the text as new york, NEW YORK or New York", advanced=False
        )
        type: ColumnType | None = SchemaField(
            default=None, title="Change type to", description="What the cells should be", advanced=False
        )
        decimal_mark: Literal["auto", "point", "comma"] = SchemaField(
            default="auto",
            description="Whether one and a half is 1.5 or 1,5",
            depends_on={"type": ["number", "whole number", "exact decimal"]},
        )
        date_order: Literal["auto", "day first", "month first"] = SchemaField(
            default="auto",
            description="Whether 01/02/2026 is in February (day first) or January",
            depends_on={"type": ["date"]},
        )
        latest_year: int | None = SchemaField(
            default=None,
            ge=1800,
            le=2200,
            description="The latest year that two digits can mean: with 2030, 61 is 1961",
            depends_on={"type": ["date"]},
        )
        on_misfit: Literal["stop", "leave empty"] = SchemaField(
            default="stop",
            title="If a cell does not fit",
            description="What to do if a cell cannot have the new type",
            depends_on={"type": get_args(ColumnType)},
        )

    class Output(BlockSchemaOutput):
        table: pd.DataFrame = SchemaField(description="The changed table")

    def __init__(self) -> None:
        super().__init__(
            id="511962b7-d84c-4ffa-aced-7d11cfd1266b",
            categories={BlockCategory.DATA},
            streams=False,
            test_input={"table": pd.DataFrame({"town": [" new york", "OSLO "]}), "columns": ["town"], "case": "title"},
            test_output=[("table", pd.DataFrame({"town": ["New York", "Oslo"]}))],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        table, log = own_table(with_index_columns(input_data.table, *input_data.columns)), kwargs["context"].log
        positions = set(positions_of(table.columns, input_data.columns)) or {
            position for position, (_, column) in enumerate(table.items()) if _holds_text(column)
        }
        if input_data.split_into and not (input_data.split_at and len(positions) == 1):
            raise BlockExecutionError(tr("To split into named columns, choose one column and fill in 'Split at'."))
        for position in sorted(positions, reverse=True):  # new columns move those after them
            column, separator = table.iloc[:, position], input_data.split_at
            if separator and _holds_lists(column):
                column, separator = _joined(column), _BETWEEN_ITEMS
            column = _tidied(column, input_data, log)
            if not input_data.split_at:
                table.isetitem(position, as_usual(_finished(column, input_data, log)))
                continue
            parts = _split(column, separator, input_data, table.shape[1])
            parts = [as_usual(_finished(part, input_data, log)) for part in parts]
            require_distinct([*(part.name for part in parts), *{str(label) for label in table.columns}])
            table = pd.concat([table.iloc[:, : position + 1], *parts, table.iloc[:, position + 1 :]], axis="columns")
        yield "table", table


def _holds_text(column: pd.Series[Any]) -> bool:
    """Lists, bytes and the like only count as text, and stay as they are."""
    if kind_of(column) != "text":
        return False
    cells = column.dropna()
    return any(isinstance(cell, str) for cell in (cells if cells.dtype == object else cells.head(1)))


def _holds_lists(column: pd.Series[Any]) -> bool:
    cells = column.dropna()
    return not cells.empty and all(isinstance(cell, list | tuple | np.ndarray) for cell in cells)


def _joined(lists: pd.Series[Any]) -> pd.Series[Any]:
    """A list splits into its items, with no brackets or quotes, and whatever an item holds."""
    cells = lists.astype(object).reset_index(drop=True)
    items = iter(texts_of(cells.dropna().explode()).fillna("").tolist())  # an empty list gives one item
    joined = cells.map(lambda cell: _BETWEEN_ITEMS.join(islice(items, len(cell) or 1)), na_action="ignore")
    return joined.astype(TEXT).set_axis(lists.index)


def _tidied(column: pd.Series[Any], options: CleanColumnsBlock.Input, log: Callable[[str], object]) -> pd.Series[Any]:
    if not (options.replace or options.split_at or _holds_text(column)):
        return column
    texts = _trimmed(texts_of(column), options)
    for each in options.replace:
        before = texts
        if each.whole_cell:
            texts = texts.mask(texts == each.old, each.new)
        else:
            texts = texts.str.replace(each.old, each.new, regex=False)
        is_changed = (texts != before) & before.notna()
        texts = texts.mask(is_changed & (texts == ""))
        about = {"name": repr(str(column.name)), "old": repr(each.old), "count": f"{is_changed.sum():,}"}
        log(tr("Cells of column {name} in which {old} was replaced: {count}.", **about))
    if not (_holds_text(column) or options.split_at or options.type):
        if texts.equals(texts_of(column)):
            return column
        log(tr("Column {name} is now text: 'Change type to' turns it back.", name=repr(str(column.name))))
    return _trimmed(texts, options) if options.replace else texts


def _trimmed(texts: pd.Series[Any], options: CleanColumnsBlock.Input) -> pd.Series[Any]:
    if not options.trim:
        return texts
    texts = texts.str.strip()
    return texts.mask(texts == "")


def _split(texts: pd.Series[Any], separator: str, options: CleanColumnsBlock.Input, width: int) -> list[pd.Series[Any]]:
    cells = pa.array(texts, pa.large_string())
    most = len(options.split_into) - 1 if options.split_into else None
    pieces = pc.split_pattern(cells, separator, max_splits=most)
    counts = pc.list_value_length(pieces).fill_null(0).to_numpy()
    starts, flattened = counts.cumsum() - counts, pd.Series(pc.list_flatten(pieces), dtype=TEXT)
    # Flows refer to these names, so they are the same in every language.
    count = len(options.split_into) or int(counts.max(initial=1))
    check_size(len(texts), width + count)
    names = options.split_into or [f"{texts.name} {number}" for number in range(1, count + 1)]
    if separator != options.split_at:  # the last column gets the rest of a list
        flattened = flattened.str.replace(separator, options.split_at, regex=False)
    flattened = _trimmed(flattened.mask(flattened == ""), options)
    return [
        cells_at(flattened, np.where(place < counts, starts + place, -1)).set_axis(texts.index).rename(name)
        for place, name in enumerate(names)
    ]


def _finished(column: pd.Series[Any], options: CleanColumnsBlock.Input, log: Callable[[str], object]) -> pd.Series[Any]:
    if options.case and _holds_text(column):
        column = getattr(column.str, options.case)()
    if options.type is None:
        return column
    conventions = Conventions.of(options, comma_separated=True, all_seen=True)
    notes: list[str] = []
    converted = retyped(column, options.type, conventions, notes)
    for note in notes:
        log(note)
    misfits = np.flatnonzero(is_empty(converted) & ~is_empty(column))
    if len(misfits):
        message = tr(
            "Cells of column {name} that cannot become {type}: {count}, such as {value} in row {row}.",
            name=repr(str(column.name)),
            type=repr(options.type),
            count=f"{len(misfits):,}",
            value=brief(texts_of(column.iloc[misfits[:1]]).iloc[0]),
            row=f"{misfits[0] + 1:,}",
        )
        if options.on_misfit == "stop":
            raise BlockExecutionError(f"{message} {tr('Replace them, or under Advanced choose to leave them empty.')}")
        log(f"{message} {tr('They are left empty.')}")
    return converted
