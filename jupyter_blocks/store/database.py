"""The store's file and tables. The store is a convenience: whatever goes wrong with it costs one warning."""

from __future__ import annotations

import contextlib
import os
import sqlite3
import sys
import threading
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from ..core.errors import StoreWarning
from ..core.language import tr

T = TypeVar("T")

SCHEMA_VERSION = 1
PATIENCE = 3.0  # seconds to wait for another kernel's write
PATIENCE_AFTER_FAILURE = 0.05

FAILURES = (sqlite3.Error, OSError, ValueError)
DAMAGE = (ArithmeticError, LookupError, OSError, RecursionError, TypeError, ValueError)  # from parsing a bad row

_TABLES = (
    """CREATE TABLE packages (
        entry_point TEXT PRIMARY KEY,
        release TEXT NOT NULL
    )""",
    """CREATE TABLE blocks (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        entry_point TEXT NOT NULL,
        details TEXT NOT NULL,
        input_schema TEXT NOT NULL,
        output_schema TEXT NOT NULL
    )""",
    """CREATE TABLE runs (
        number INTEGER PRIMARY KEY,
        id TEXT NOT NULL,
        flow TEXT NOT NULL,
        status TEXT NOT NULL,
        started REAL NOT NULL,
        ended REAL NOT NULL,
        size INTEGER NOT NULL,
        nodes TEXT NOT NULL
    )""",
    "CREATE TABLE kept (scope TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (scope, key))",
    "CREATE INDEX runs_by_flow ON runs (flow, started, size)",
)

_failing: set[Path] = set()
_warned: set[tuple[Path, str]] = set()
_warning_lock = threading.Lock()


def store_path() -> Path:
    home = os.environ.get("JUPYTER_BLOCKS_HOME")
    if home:
        return Path(os.path.expanduser(home)).absolute() / "store.sqlite"  # noqa: PTH111 - Path's own may raise
    from jupyter_core.paths import jupyter_data_dir

    return Path(jupyter_data_dir()) / "jupyter_blocks" / "store.sqlite"


def read(work: Callable[[sqlite3.Connection], T]) -> T | None:
    """What `work` gives; None if there is no store yet, or it cannot be read."""
    return _or_warn(store_path(), work, is_write=False)


def write(work: Callable[[sqlite3.Connection], T], path: Path | None = None) -> T | None:
    """Do all of `work` or none of it. Gives None if the store cannot be written."""
    return _or_warn(path or store_path(), work, is_write=True)


def _or_warn(path: Path, work: Callable[[sqlite3.Connection], T], *, is_write: bool) -> T | None:
    try:
        result = transaction(path, work, is_write=is_write, is_patient=path not in _failing)
    except FAILURES as error:
        _failing.add(path)
        message = tr(
            "The store {path} cannot be used ({reason}). Flows run as usual, but are not recorded while that lasts. "
            "Set JUPYTER_BLOCKS_HOME to keep the store elsewhere.",
            path=path,
            reason=error,
        )
        _warn_once((path, "unusable"), message)
        return None
    if is_write:
        _failing.discard(path)
    return result


def transaction(
    path: Path, work: Callable[[sqlite3.Connection], T], *, is_write: bool, is_patient: bool = True
) -> T | None:
    """What `work` gives, or None if there is no store to read. Raises one of `FAILURES`."""
    try:
        path.stat()
    except FileNotFoundError:
        if not is_write:
            return None
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)  # previews are the user's data
    patience = PATIENCE if is_patient else PATIENCE_AFTER_FAILURE
    # The default journal, not WAL, which does not work in a home folder on a network.
    with contextlib.closing(sqlite3.connect(path, timeout=patience, isolation_level=None)) as connection:
        connection.text_factory = _text_or_bytes
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("BEGIN IMMEDIATE" if is_write else "BEGIN")
        if not _has_tables(connection, create=is_write):
            return None
        result = work(connection)
        connection.execute("COMMIT")
    return result


def _text_or_bytes(cell: bytes) -> str | bytes:
    """A cell that is not UTF-8 must spoil only its own row. sqlite3 would end the whole query."""
    try:
        return cell.decode()
    except UnicodeDecodeError:
        return cell


def intact(rows: Iterable[tuple[Any, ...]], parse: Callable[..., T]) -> list[T]:
    """What `parse` makes of each row's cells. Rows that it cannot read are left out, with one warning."""
    parsed = []
    for row in rows:
        try:
            parsed.append(parse(*row))
        except DAMAGE:
            path = store_path()
            _warn_once((path, "damaged"), tr("The store {path} has damaged rows, which are left out.", path=path))
    return parsed


def _has_tables(connection: sqlite3.Connection, *, create: bool) -> bool:
    [version] = connection.execute("PRAGMA user_version").fetchone()
    if version > SCHEMA_VERSION:
        raise sqlite3.DatabaseError(tr("it was made by a newer jupyter_blocks"))
    if version == 0 and create:
        for statement in (*_TABLES, f"PRAGMA user_version = {SCHEMA_VERSION}"):
            connection.execute(statement)
    return bool(version) or create


def _warn_once(subject: tuple[Path, str], message: str) -> None:
    with _warning_lock:
        if subject in _warned:
            return
        _warned.add(subject)
    try:
        warnings.warn(message, StoreWarning, stacklevel=2)
    except StoreWarning:  # warnings were made errors, and still the run must not fail
        print(message, file=sys.stderr)
