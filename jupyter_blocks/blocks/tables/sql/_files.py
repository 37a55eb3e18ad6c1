"""Files as tables that DuckDB scans itself, so that they need not fit in memory."""

from __future__ import annotations

import glob
import re
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ....core.types.file_patterns import files_matching, is_pattern
from ..._authoring import BlockExecutionError, tr
from ..._shared.sources import require_file
from ._sandbox import Sandbox, literal

_PARQUET = re.compile(r".*\.parquet", re.IGNORECASE)
_DELIMITED = re.compile(r".*\.[ct]sv(\.gz|\.zst)?", re.IGNORECASE)
# Left to guess, DuckDB takes 01/02/2026 for the first of February without a word.
_ISO_DATES_ONLY = "dateformat = '%Y-%m-%d'"


def add_files(sandbox: Sandbox, name: str, source: Path) -> None:
    """Let a query call a file, or those of a folder or a pattern, by `name`. Columns are matched by their names."""
    files = [file.absolute() for file in _files_of(source)]
    patterns = [glob.escape(str(file)) for file in files]  # DuckDB takes any name for a pattern
    sandbox.allow([*map(str, files), *patterns])
    arguments = f"[{', '.join(map(literal, patterns))}]"
    if all(_PARQUET.fullmatch(file.name) for file in files):
        first = _schema_of(files[0])
        differ = any(_schema_of(file) != first for file in files[1:])  # matching by name slows a query by a quarter
        sandbox.add_scan(name, f"read_parquet({arguments}, union_by_name = {differ})", first)
    elif all(_DELIMITED.fullmatch(file.name) for file in files):
        # Types come of all rows: by a sample, a late 1.5 would be rounded. Naming them spares each later look.
        arguments += f", union_by_name = true, header = true, skip = 0, comment = '', {_ISO_DATES_ONLY}"
        columns = sandbox.execute(f"DESCRIBE FROM read_csv({arguments}, sample_size = -1)")
        types = ", ".join(f"{literal(column)}: {literal(kind)}" for column, kind, *_ in columns)
        sandbox.add_scan(name, f"read_csv({arguments}, types = {{{types}}})", pa.schema([]))
    else:
        message = tr(
            "{path} must be only Parquet files or only CSV files. For any other, use 'Read table'.",
            path=repr(str(source)),
        )
        raise BlockExecutionError(message)


def _files_of(source: Path) -> list[Path]:
    if not is_pattern(source) and not source.is_dir():
        require_file(source)
        return [source]
    files = [file for file in files_matching(source) if file.name != "_SUCCESS"]  # Spark's empty marker
    if not files:
        raise BlockExecutionError(tr("No file fits {pattern}.", pattern=repr(str(source))))
    return files


def _schema_of(file: Path) -> pa.Schema:
    """It names a column's time zone, which DuckDB does not read."""
    try:
        return pq.read_schema(file)
    except (pa.ArrowException, OSError) as error:
        raise BlockExecutionError(
            tr("{path} cannot be opened: {reason}.", path=repr(str(file)), reason=error)
        ) from None
