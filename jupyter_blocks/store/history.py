"""The recorded runs of flows that have a file."""

from __future__ import annotations

import dataclasses
import functools
import json
import os
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pydantic import ConfigDict, TypeAdapter, with_config

from . import database

MOST_RUNS_OF_A_FLOW = 100
LARGEST_HISTORY = 20 * 2**20  # bytes, for all flows together
_ROW_OVERHEAD = 200


@with_config(ConfigDict(allow_inf_nan=False))
@dataclass(frozen=True)
class RecordedNode:
    status: str
    duration: float | None
    """In seconds; None if the node never started."""
    error: str | None
    """The message of its first failure, handled or not."""
    previews: Mapping[str, str]
    """A line about each pin's last value."""


@dataclass(frozen=True)
class RecordedRun:
    id: str
    status: str
    started: datetime
    ended: datetime
    nodes: Mapping[str, RecordedNode] = dataclasses.field(repr=False)
    """By id. A node whose earlier results were reused is absent."""

    @property
    def duration(self) -> float:
        return (self.ended - self.started).total_seconds()

    @property
    def errors(self) -> dict[str, str]:
        return {node_id: node.error for node_id, node in self.nodes.items() if node.error is not None}


def _flow_key(flow: Path) -> str:
    return os.fsencode(flow).decode(errors="backslashreplace")  # SQLite takes only valid UTF-8


def add_run(flow: Path, run: RecordedRun, store: Path | None = None) -> None:
    """Record a run, and forget the oldest ones that no longer fit."""
    key, nodes = _flow_key(flow), json.dumps({node_id: vars(node) for node_id, node in run.nodes.items()})
    size = len(nodes) + 2 * len(key) + _ROW_OVERHEAD

    def insert(connection: sqlite3.Connection) -> None:
        row = (run.id, key, run.status, run.started.timestamp(), run.ended.timestamp(), size, nodes)
        connection.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)
        connection.execute(
            "DELETE FROM runs WHERE number IN "
            "(SELECT number FROM runs WHERE flow = ? ORDER BY started DESC LIMIT -1 OFFSET ?)",
            (key, MOST_RUNS_OF_A_FLOW),
        )
        if connection.execute("SELECT total(size) FROM runs").fetchone()[0] > LARGEST_HISTORY:
            # A damaged size would take all the older runs with it.
            connection.execute("DELETE FROM runs WHERE size NOT BETWEEN 0 AND ?", (LARGEST_HISTORY,))
            connection.execute(
                "DELETE FROM runs WHERE number IN (SELECT number FROM "
                "(SELECT number, sum(size) OVER (ORDER BY number DESC) AS newer FROM runs) WHERE newer > ?)",
                (LARGEST_HISTORY * 0.9,),  # with room to spare, so that this is not due after every run
            )

    database.write(insert, store)


def runs_of(flow: Path) -> list[RecordedRun]:
    """Newest first."""
    query = "SELECT id, status, started, ended, nodes FROM runs WHERE flow = ? ORDER BY started DESC, number DESC"
    rows = database.read(lambda connection: connection.execute(query, (_flow_key(flow),)).fetchall())
    return database.intact(rows or (), _run)


def _run(id: str, status: str, started: float, ended: float, nodes: str) -> RecordedRun:
    times = {
        "started": datetime.fromtimestamp(started).astimezone(),
        "ended": datetime.fromtimestamp(ended).astimezone(),
    }
    return _adapter().validate_python({"id": id, "status": status, "nodes": json.loads(nodes), **times})


@functools.cache
def _adapter() -> TypeAdapter[RecordedRun]:
    return TypeAdapter(RecordedRun)
