"""Opening a database of whichever kind its address or its first bytes tell."""

from __future__ import annotations

import contextlib
import importlib.util
import threading
import weakref
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeAlias

from ...._authoring import BlockExecutionError, tr
from ...._shared.saving import folder_for
from ...._shared.sources import require_file
from .._arrow import Log
from .._stopping import Interrupter
from ._database import Database
from ._duckdb import open_duckdb
from ._sqlite import is_sqlite, open_sqlite

_Opener: TypeAlias = Callable[..., contextlib.AbstractContextManager[Database]]
_BY_ENDING: dict[str, _Opener] = {
    ".sqlite": open_sqlite,
    ".sqlite3": open_sqlite,
    ".db": open_sqlite,
    ".duckdb": open_duckdb,
}

_turns: weakref.WeakValueDictionary[Path, threading.Semaphore] = weakref.WeakValueDictionary()
_turns_lock = threading.Lock()


@contextlib.contextmanager
def open_database(
    database: Path | str, credential: tuple[str, str] | None, interrupter: Interrupter, log: Log, *, is_writing: bool
) -> Iterator[Database]:
    """What was written is committed if the body ends well. `credential` is a name and its secret."""
    if isinstance(database, str):
        if not importlib.util.find_spec("sqlalchemy"):  # installed with the driver, as only servers need it
            raise BlockExecutionError(tr("A database server needs SQLAlchemy and a driver: pip install sqlalchemy"))
        from ._server import open_server

        with open_server(database, credential, is_writing, interrupter, log) as server:
            yield server
        return
    path = database.resolve()
    try:
        with _in_turn(path, interrupter):
            if not is_writing or path.exists():
                require_file(database)
            open_file = _BY_ENDING[_ending_of(path)]
            with _unmade_on_failure(path), open_file(path, is_writing, interrupter, log) as file:
                yield file
    except OSError as error:
        message = tr("{path} cannot be opened: {reason}.", path=repr(str(database)), reason=error.strerror)
        raise BlockExecutionError(message) from None


@contextlib.contextmanager
def _in_turn(path: Path, interrupter: Interrupter) -> Iterator[None]:
    """Nodes wait for each other, since a file that is being written refuses all others."""
    with _turns_lock:
        turn = _turns.setdefault(path, threading.Semaphore())
    while not turn.acquire(timeout=0.05):
        interrupter.check()
    try:
        yield
    finally:
        turn.release()


@contextlib.contextmanager
def _unmade_on_failure(path: Path) -> Iterator[None]:
    is_new = not path.exists()
    with folder_for(path):
        try:
            yield
        except BaseException:
            if is_new:
                path.unlink(missing_ok=True)
            raise


def _ending_of(path: Path) -> str:
    """The ending that the file deserves: both kinds are often called .db."""
    ending = path.suffix.lower()
    if not path.exists() or not path.stat().st_size:
        if ending not in _BY_ENDING:
            raise BlockExecutionError(tr("The name must end in one of {endings}.", endings=", ".join(_BY_ENDING)))
        return ending
    # Reading the first bytes comes last: closing a file drops the locks that the user's own connection holds on it.
    if ending in _BY_ENDING and ending != ".db":
        return ending
    if is_sqlite(path):
        return ".sqlite"
    with path.open("rb") as file:
        if file.read(12).endswith(b"DUCK"):
            return ".duckdb"
    raise BlockExecutionError(tr("{path} is neither a SQLite nor a DuckDB database.", path=repr(path.name)))
