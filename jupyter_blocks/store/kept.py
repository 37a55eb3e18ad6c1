"""Values that blocks keep between runs. Unlike the history they are results, so a store that fails raises."""

from __future__ import annotations

from typing import Any

from ..core.errors import BlockExecutionError
from ..core.language import tr
from . import database


def keep(scope: str, key: str, text: str) -> None:
    _execute("INSERT OR REPLACE INTO kept (scope, key, value) VALUES (?, ?, ?)", scope, key, text, is_write=True)


def recall(scope: str, key: str) -> str | None:
    row = _execute("SELECT value FROM kept WHERE scope = ? AND key = ?", scope, key, is_write=False)
    if row is None:
        return None
    if not isinstance(row[0], str):
        raise damaged(key)
    return row[0]


def damaged(key: str) -> BlockExecutionError:
    message = tr(
        "The value kept under {key} in the store {path} is damaged. Keep it again.",
        key=repr(key),
        path=database.store_path(),
    )
    return BlockExecutionError(message)


def _execute(statement: str, *parameters: str, is_write: bool) -> Any:
    """The statement's first row, if it has one."""
    path = database.store_path()
    try:
        return database.transaction(
            path, lambda each: each.execute(statement, parameters).fetchone(), is_write=is_write
        )
    except database.FAILURES as error:
        message = tr(
            "The store {path} cannot be used ({reason}). Set JUPYTER_BLOCKS_HOME to keep it elsewhere.",
            path=path,
            reason=error,
        )
        raise BlockExecutionError(message) from None
