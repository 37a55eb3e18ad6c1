"""A DuckDB that sees only the tables and files that it is given."""

from __future__ import annotations

import contextlib
import datetime
import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import psutil
import pyarrow as pa

from ..._authoring import BlockExecutionError, tr
from ..._shared.memory import free_memory
from ._arrow import Log, as_plain_numbers, gather, to_arrow, to_frame
from ._stopping import Interrupter

ATTACHED = "jupyter_blocks_file"
"""What SQL calls the database of `Sandbox.attach`."""

_SETTINGS: dict[str, Any] = {
    "python_enable_replacements": False,  # or a query could name the kernel's variables
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_persistent_secrets": False,
    "temp_directory": "",
}
_WORD = re.compile(r'"[^"]*"|(?:::)?\w+|\S')
_ROWS_AT_ONCE = 1_000_000
_EXPLAIN = "EXPLAIN (FORMAT json) "
# Arrow would get these as their inner bytes, or without their zone or their highest bit.
_SENT_AS_TEXT = {"BIT", "BIGNUM", "UHUGEINT", "TIME WITH TIME ZONE", "VARIANT"}


@dataclass
class SqlFault(Exception):
    """What DuckDB found wrong. `span` is the start and the end in the query, in characters."""

    reason: str
    kind: str = ""
    name: str = ""
    span: tuple[int, int] | None = None

    @classmethod
    def of(cls, details: Mapping[str, Any], query: str, skipped: int = 0) -> SqlFault:
        reason = str(details.get("exception_message") or details.get("error_message"))
        reason = " ".join(reason.partition("\n\tCandidate functions")[0].partition("\n\nLINE")[0].split())
        span = None
        if "position" in details:
            length = json.loads(details["location"])[1] if "location" in details else None
            span = span_in(query, int(details["position"]) - skipped, length)
        kind = details.get("error_subtype") or details.get("exception_type", "")
        return cls(reason, kind, details.get("name", ""), span)


def span_in(query: str, start: int, length: int | None) -> tuple[int, int] | None:
    """DuckDB counts bytes. DuckDB 1 gives no length, so there the span is one word or sign."""
    data = query.encode()
    if not 0 <= start <= len(data):
        return None
    first = len(data[:start].decode(errors="ignore"))
    if length is None:
        word = _WORD.match(query, first)
        return first, word.end() if word else first
    return first, len(data[: start + length].decode(errors="ignore"))


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def folded(name: str) -> bytes:
    """A name as DuckDB and SQLite compare it: only ASCII letters have a case."""
    return name.encode().lower()


def alike(names: list[str]) -> BlockExecutionError:
    message = tr("SQL cannot tell {names} apart, as it ignores case: rename one.", names=", ".join(map(repr, names)))
    return BlockExecutionError(message)


@contextlib.contextmanager
def faults_in(query: str = "", skipped: int = 0) -> Iterator[None]:
    """Raise DuckDB's errors as `SqlFault`. `skipped` bytes were sent before the query."""
    import duckdb

    try:
        yield
    except (duckdb.Error, OSError) as error:  # Arrow passes on a late failure as an OSError
        text = str(error)
        try:
            details = json.JSONDecoder().raw_decode(text, text.index('{"exception_type"'))[0]
        except ValueError:
            details = {"exception_message": text, "exception_type": type(error).__name__.removesuffix("Exception")}
        raise SqlFault.of(details, query, skipped) from None


@contextlib.contextmanager
def open_sandbox(interrupter: Interrupter, log: Log) -> Iterator[Sandbox]:
    import duckdb

    # DuckDB's own limit is most of the machine's memory, however much of that is in use.
    settings = {"memory_limit": f"{int(free_memory() * 0.8)}B", **_SETTINGS}
    with (
        contextlib.ExitStack() as afterwards,
        duckdb.connect(config=settings) as connection,
        interrupter.cancelling_by(connection.interrupt),
    ):
        connection.execute("SET enable_progress_bar = false")  # it would draw itself in whichever cell ran last
        connection.execute("SET errors_as_json = true")  # which tells where in the query a fault is
        yield Sandbox(connection, log, lambda: afterwards.enter_context(tempfile.TemporaryDirectory()))


class Sandbox:
    """Give it tables, then `run` one query."""

    def __init__(self, connection: Any, log: Log, make_scratch: Callable[[], str]) -> None:
        self._connection = connection
        self._make_scratch = make_scratch
        self._allowed: list[str] = []
        self._log = log
        self._zones: dict[str, set[str]] = defaultdict(set)
        self._has_decimals = False
        self._real_names: dict[str, str] = {}
        self._clashes: dict[bytes, list[str]] = {}
        self._made = 0
        self._is_sealed = False

    def add_table(self, name: str, table: pd.DataFrame) -> None:
        """`table` has a distinct text for the name of each column."""
        if not table.shape[1]:
            raise BlockExecutionError(tr("The table {name} has no columns.", name=repr(name)))
        columns = [to_arrow(column, self._log) for _, column in table.items()]
        sql_names = self._sql_names(list(table.columns))
        self._note_types(pa.table(columns, list(table.columns)).schema)
        selected = [
            f"{self._typed(f'c{position}', table.iloc[:, position])} AS {quoted(sql_name)}"
            for position, sql_name in enumerate(sql_names)
        ]
        source = self.register(pa.table(columns, [f"c{position}" for position in range(len(columns))]))
        self.execute(f"CREATE VIEW {quoted(name)} AS SELECT {', '.join(selected)} FROM {source}")

    def allow(self, paths: list[str]) -> None:
        """Let queries read these files. What is worked out from them may then outgrow the memory too."""
        if not self._allowed:
            self.execute("SET temp_directory = ?", self._make_scratch())
        self._allowed += paths
        self.execute("SET allowed_paths = ?", self._allowed)

    def add_scan(self, name: str, scan: str, schema: pa.Schema) -> None:
        """`scan` is a table function that reads allowed files, and `schema` what is known of their columns."""
        self._note_types(schema)
        self.execute(f"CREATE VIEW {quoted(name)} AS FROM {scan}")

    def _note_types(self, schema: pa.Schema) -> None:
        for field in schema:
            self._has_decimals |= pa.types.is_decimal(field.type)
            if pa.types.is_timestamp(field.type) and field.type.tz:
                self._zones[field.name].add(field.type.tz)
                if field.type.unit == "ns" and _is_duckdb_1():
                    name = repr(field.name)
                    self._log(tr("SQL counts in microseconds, so column {name} loses its nanoseconds.", name=name))

    def attach(self, path: Path, *, is_writing: bool) -> None:
        """Make a DuckDB file the database that names are looked up in."""
        # Locks hold between processes, and DuckDB 1 would let a second connection of this one write as well.
        if _is_duckdb_1() and any(Path(each.path) == path for each in psutil.Process().open_files()):
            raise SqlFault("file handle conflict")
        self.execute(f"ATTACH {literal(str(path))} AS {ATTACHED} (TYPE duckdb, READ_ONLY {not is_writing})")
        self.execute(f"USE {ATTACHED}")
        self._seal()  # before anything in the file is evaluated, such as a view or a column's default
        query = "SELECT 1 FROM duckdb_columns() WHERE database_name = ? AND data_type LIKE 'DECIMAL%' LIMIT 1"
        self._has_decimals |= bool(self.execute(query, ATTACHED))

    def execute(self, statement: str, *values: Any) -> list[tuple[Any, ...]]:
        """For our own statements; a user's go through `run`."""
        with faults_in():
            return list(self._connection.execute(statement, values).fetchall())

    def register(self, table: pa.Table) -> str:
        self._made += 1
        name = f"jupyter_blocks_{self._made}"
        with faults_in():
            self._connection.register(name, table)
        return name

    def _typed(self, source: str, column: pd.Series[Any]) -> str:
        """Categories of text become an ENUM, which sorts in their order."""
        if not isinstance(column.dtype, pd.CategoricalDtype) or column.cat.categories.inferred_type != "string":
            return source
        name = self.register(pa.table({"label": pa.array(column.cat.categories)}))
        self.execute(f"CREATE TYPE {name}_enum AS ENUM (FROM {name})")
        return f"CAST({source} AS {name}_enum)"

    def _sql_names(self, names: list[str]) -> list[str]:
        """Names that differ only in case get stand-ins, so that `*` gives them all and naming one fails."""
        groups = defaultdict(list)
        for name in names:
            groups[folded(name)].append(name)
        self._clashes |= {key: group for key, group in groups.items() if len(group) > 1}
        sql_names = []
        for position, name in enumerate(names):
            is_usable = name and "\0" not in name and len(groups[folded(name)]) == 1
            sql_name = name if is_usable else f"jupyter_blocks_{self._made}_{position}"
            self._real_names[sql_name] = name
            sql_names.append(sql_name)
        return sql_names

    def syntax_tree(self, query: str) -> dict[str, Any]:
        [[text]] = self.execute("SELECT json_serialize_sql(?)", query)
        tree: dict[str, Any] = json.loads(text)
        if tree["error"]:
            raise SqlFault.of(tree, query)
        return tree

    def run(self, query: str, parameters: Mapping[str, Any]) -> pd.DataFrame:
        self._seal()
        try:
            with faults_in(query):
                statements = self._connection.extract_statements(query)
        except SqlFault:
            self.syntax_tree(query)  # in DuckDB 1, only this tells where the fault is
            raise
        kinds = [each.type.name for each in statements]
        # A PIVOT is several statements inside, which DuckDB 2 calls one MULTI.
        if kinds[-1:] not in (["SELECT"], ["MULTI"]) or (len(kinds) > 1 and _has_inner_semicolon(query)):
            raise BlockExecutionError(tr("The query must be one SELECT statement."))
        for name in statements[-1].named_parameters - parameters.keys():
            raise BlockExecutionError(tr("The query uses ${name}: add it to 'Parameters' under Advanced.", name=name))
        used = {name: parameters[name] for name in statements[-1].named_parameters}
        try:
            if kinds == ["SELECT"]:
                with faults_in(query, len(_EXPLAIN)):  # `sql` does not tell where an unknown name stands
                    self._connection.execute(_EXPLAIN + query, used).fetchall()
            with faults_in(query):
                return self._fetch(self._connection.sql(query, params=used))
        except SqlFault as fault:
            for name in [fault.name, *re.findall(r'[Cc]olumn (?:named )?"(.+?)"', fault.reason)]:
                if folded(name) in self._clashes:
                    raise alike(self._clashes[folded(name)]) from None
            raise

    def _seal(self) -> None:
        if self._is_sealed:
            return
        self._is_sealed = True
        zones = set().union(*self._zones.values())
        if len(zones) > 1:
            self._log(tr("The columns are in several time zones, so days and hours are counted in UTC."))
        # Left alone, both would follow the machine.
        self.execute("SET TimeZone = ?", _zone_for_sql(zones.pop()) if len(zones) == 1 else "UTC")
        self.execute("SET Calendar = 'gregorian'")
        self.execute("SET enable_external_access = false; SET lock_configuration = true")

    def _fetch(self, relation: Any) -> pd.DataFrame:
        names = [self._real_names.get(name, name) for name in relation.columns]
        kinds = [str(kind) for kind in relation.types]
        if _SENT_AS_TEXT.intersection(kinds):
            casts = ("::VARCHAR" if kind in _SENT_AS_TEXT else "" for kind in kinds)
            relation = relation.project(", ".join(f"#{number}{cast}" for number, cast in enumerate(casts, 1)))
        batches = relation.to_arrow_reader if hasattr(relation, "to_arrow_reader") else relation.fetch_arrow_reader
        result = gather(batches(_ROWS_AT_ONCE))
        return to_frame(pa.table(list(map(self._restored, names, kinds, result.columns)), names))

    def _restored(self, name: str, kind: str, cells: Any) -> Any:
        if pa.types.is_decimal(cells.type) and (kind == "HUGEINT" or not self._has_decimals):
            return as_plain_numbers(cells)  # they come of a sum of integers, or of a literal such as 1.5
        if pa.types.is_timestamp(cells.type) and cells.type.tz:
            zones = self._zones.get(name) or set().union(*self._zones.values())
            return cells.cast(pa.timestamp(cells.type.unit, next(iter(zones)) if len(zones) == 1 else "UTC"))
        return cells


def _has_inner_semicolon(query: str) -> bool:
    import duckdb

    data = query.encode()
    return b";" in bytes(data[start] for start, _ in duckdb.tokenize(query)).strip(b";")


def _is_duckdb_1() -> bool:
    import duckdb

    return duckdb.__version__.startswith("1.")


def _zone_for_sql(zone: str) -> str:
    """DuckDB knows a fixed offset as GMT+05:30. It would cut UTC+05:30 to whole hours."""
    if zone[0] not in "+-":
        return zone
    return f"GMT{zone}" if datetime.datetime.strptime(zone, "%z").utcoffset() else "UTC"
