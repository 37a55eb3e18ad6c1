"""Values that blocks keep between runs. Unlike the history they are results, so a store that fails raises."""

from __future__ import annotations

import sqlite3

from ..core.errors import BlockExecutionError
from ..core.language import tr
from . import database


def keep(scope: str, key: str, text: str) -> None:
    statement = "INSERT OR REPLACE INTO kept (scope, key, value) VALUES (?, ?, ?)"
    if not database.write(lambda connection: connection.execute(statement, (scope, key, text)).rowcount):
        raise _unusable()


def recall(scope: str, key: str) -> str | None:
    def look_up(connection: sqlite3.Connection) -> tuple[str | None]:
        row = connection.execute("SELECT value FROM kept WHERE scope = ? AND key = ?", (scope, key)).fetchone()
        return row or (None,)

    # Reading cannot tell a store that is not there yet from one that fails; writing can.
    row = database.read(look_up) or database.write(look_up)
    if row is None:
        raise _unusable()
    return row[0]


def _unusable() -> BlockExecutionError:
    message = tr(
        "The store {path} cannot be used. Set JUPYTER_BLOCKS_HOME to keep it elsewhere.", path=database.store_path()
    )
    return BlockExecutionError(message)
