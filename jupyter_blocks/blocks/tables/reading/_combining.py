"""The files' parts as one table. Types are judged afterwards, over all the files together."""

from __future__ import annotations

import functools
from collections import defaultdict
from pathlib import Path

import pandas as pd

from ....core.firing.context import Context
from ..._authoring import BlockExecutionError, tr
from ..._shared.sources import Content
from .._shared.columns import with_nullable_types
from .._shared.limits import check_size
from ._columns import typed_table
from ._files import files_of, listed
from ._formats import Part, read_part
from ._options import ReadOptions
from ._spellings import Conventions


def read_table(source: Path | Content, options: ReadOptions, context: Context) -> pd.DataFrame:
    parts = _read_parts(source, options, context)
    table = parts[0].table.reset_index(drop=True) if len(parts) == 1 else _stacked(parts, context)
    separators = {part.separator for part in parts if part.format == "delimited"}
    conventions = Conventions.of(options, comma_separated=separators <= {","}, separators_differ=len(separators) > 1)
    formats = {str(part.format) for part in parts}
    table = typed_table(table, formats, conventions, options, functools.partial(_place_of, parts), context.log)
    name = options.source_column.strip()
    if name in table:
        raise BlockExecutionError(
            tr("The table has a column {name} already: choose another 'Source column'.", name=repr(name))
        )
    if name:
        table[name] = pd.Series([part.file_name for part in parts]).array.repeat([len(part.table) for part in parts])
    return table


def _read_parts(source: Path | Content, options: ReadOptions, context: Context) -> list[Part]:
    parts: list[Part] = []
    notes: dict[str, dict[str, None]] = defaultdict(dict)  # each once, with the files that it is about
    for file in files_of(source, context):
        try:
            parts.append(read_part(file, options, lambda note, name=file.name: notes[note].setdefault(name)))  # type: ignore[misc]
        except BlockExecutionError as error:
            if not file.is_one_of_many or repr(file.name) in str(error):
                raise
            raise BlockExecutionError(f"{file.name!r}: {error}") from error
    for note, names in notes.items():
        context.log(f"{listed(list(names))}: {note}" if len(parts) > 1 else note)
    return parts


def _stacked(parts: list[Part], context: Context) -> pd.DataFrame:
    """Columns are matched by name, which may differ in letter case and spacing. The first spelling is kept."""
    spellings: dict[str, str] = {}
    tables: list[pd.DataFrame] = []
    for part in parts:
        keys = [" ".join(name.casefold().split()) for name in part.table.columns]
        if spellings and keys and not spellings.keys() & keys:
            message = tr(
                "{path} has none of the columns of the files before it, but {names}: "
                "choose a pattern that leaves it out.",
                path=repr(part.file_name),
                names=listed(list(part.table.columns)),
            )
            raise BlockExecutionError(message)
        names = [spellings.setdefault(key, name) for key, name in zip(keys, part.table.columns, strict=True)]
        tables.append(part.table.set_axis(names, axis="columns") if len(set(names)) == len(names) else part.table)
    names = list(dict.fromkeys(name for table in tables for name in table.columns))
    check_size(sum(map(len, tables)), len(names))
    context.log(
        tr("{count} files were read: {names}.", count=len(parts), names=listed([part.file_name for part in parts]))
    )
    for name in names:
        lacking = [part.file_name for part, table in zip(parts, tables, strict=True) if name not in table]
        if lacking:
            about = {"name": repr(name), "files": listed(lacking)}
            context.log(tr("Column {name} is not in {files}, and is empty for their rows.", **about))
    by_kind = {(part.format, part.separator): part.file_name for part in parts}
    if len(by_kind) > 1:
        message = tr(
            "{files} differ in format or separator, but numbers and dates are read alike in all, even from text.",
            files=listed(list(by_kind.values())),
        )
        context.log(message)
    # A column with no values has no type to speak of, and must not change that of the others.
    filled = [with_nullable_types(table.dropna(axis="columns", how="all")) for table in tables]
    return pd.concat(filled, ignore_index=True).reindex(columns=names)


def _place_of(parts: list[Part], row: int) -> str:
    for part in parts:
        if row < len(part.table):
            break
        row -= len(part.table)
    if part.format == "data":
        return tr("It is in row {row} of {path}.", row=row + 1, path=repr(part.file_name))
    return tr("It is on line {line} of {path}.", line=part.table.index[row], path=repr(part.file_name))
