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
from typing import Any

from pydantic import ConfigDict, TypeAdapter, with_config

from . import database

MOST_RUNS_OF_A_FLOW = 100
LARGEST_HISTORY = 20 * 2**20  # bytes, for all flows together
_ROW_OVERHEAD = 200
# Made on first use and not by a new version of the store, so that earlier releases go on using the same file.
# The trigger also works for them, when they forget a run.
_INPUTS_TABLE = (
    "CREATE TABLE IF NOT EXISTS run_inputs (number INTEGER PRIMARY KEY, inputs TEXT NOT NULL)",
    """CREATE TRIGGER IF NOT EXISTS forget_run_inputs AFTER DELETE ON runs
        BEGIN DELETE FROM run_inputs WHERE number = old.number; END""",
)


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
class RecordedInputs:
    block: str
    values: Mapping[str, Any]
    """By pin, in the JSON of a flow file."""
    left_out: Mapping[str, str]
    """What the other pins held: "secret", or the type of a value that is too large or has no JSON."""
    wires: Mapping[str, str]


@dataclass(frozen=True)
class RecordedRun:
    id: str
    status: str
    started: datetime
    ended: datetime
    nodes: Mapping[str, RecordedNode] = dataclasses.field(repr=False)
    """By id. A node whose earlier results were reused is absent."""
    inputs: Mapping[str, RecordedInputs] | None = dataclasses.field(default=None, repr=False)
    """Of every node, by id, or as `group/read` in a sub-flow. None if an earlier release recorded the run."""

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
    inputs = json.dumps(run.inputs, default=vars)
    size = len(nodes) + len(inputs) + 2 * len(key) + _ROW_OVERHEAD

    def insert(connection: sqlite3.Connection) -> None:
        row = (run.id, key, run.status, run.started.timestamp(), run.ended.timestamp(), size, nodes)
        for statement in _INPUTS_TABLE:
            connection.execute(statement)
        added = connection.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)
        connection.execute("INSERT OR REPLACE INTO run_inputs VALUES (?, ?)", (added.lastrowid, inputs))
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

    def select(connection: sqlite3.Connection) -> list[Any]:
        has_table = connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'run_inputs'").fetchone()
        inputs = "(SELECT inputs FROM run_inputs WHERE run_inputs.number = runs.number)" if has_table else "NULL"
        columns = f"id, status, started, ended, nodes, {inputs}"
        query = f"SELECT {columns} FROM runs WHERE flow = ? ORDER BY started DESC, number DESC"
        return connection.execute(query, (_flow_key(flow),)).fetchall()

    return database.intact(database.read(select) or (), _run)


def _run(id: str, status: str, started: float, ended: float, nodes: str, inputs: str | None) -> RecordedRun:
    times = {
        "started": datetime.fromtimestamp(started).astimezone(),
        "ended": datetime.fromtimestamp(ended).astimezone(),
    }
    parsed = {"nodes": json.loads(nodes), "inputs": json.loads(inputs or "null")}
    return _adapter().validate_python({"id": id, "status": status, **parsed, **times})


@functools.cache
def _adapter() -> TypeAdapter[RecordedRun]:
    return TypeAdapter(RecordedRun)
