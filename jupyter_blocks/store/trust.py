"""The code that this user has written or agreed to, by its hash. A flow file has no way to add to it."""

from __future__ import annotations

import sqlite3
from collections.abc import Collection
from pathlib import Path

from . import database

# Made on first use and not by a new version of the store, so that earlier releases go on using the same file.
_TABLE = "CREATE TABLE IF NOT EXISTS trusted (digest TEXT PRIMARY KEY)"

_known: set[tuple[Path, str]] = set()
"""Spares each save a write, and holds trust for this process where the store cannot."""


def remember(digests: Collection[str]) -> None:
    path = database.store_path()
    new = [(digest,) for digest in digests if (path, digest) not in _known]

    def add(connection: sqlite3.Connection) -> None:
        connection.execute(_TABLE)
        connection.executemany("INSERT OR IGNORE INTO trusted VALUES (?)", new)

    if new:
        _known.update((path, digest) for digest in digests)
        database.write(add)


def is_trusted(digest: str) -> bool:
    def find(connection: sqlite3.Connection) -> bool:
        has_table = connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'trusted'").fetchone()
        return bool(has_table and connection.execute("SELECT 1 FROM trusted WHERE digest = ?", (digest,)).fetchone())

    return (database.store_path(), digest) in _known or bool(database.read(find))
