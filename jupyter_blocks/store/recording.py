"""Recording runs as they end, without holding up the engine."""

from __future__ import annotations

import atexit
import contextlib
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeAlias

from ..core.block.kinds import BlockType
from ..core.secrets.redaction import MASK, redact
from ..core.types.values import brief
from ..engine.planning.plan import Plan, Step
from ..engine.results.records import NodeRecord
from ..engine.run import Run
from ..graph.widget_nodes import is_hidden
from . import database
from .history import RecordedInputs, RecordedNode, RecordedRun, add_run, runs_of

MOST_NODES = 1_000
MOST_PINS = 20
LONGEST_PREVIEW = 200
LONGEST_ERROR = 1_000

InputsReader: TypeAlias = Callable[[Plan, Mapping[str, Any]], Mapping[str, RecordedInputs]]
"""Writing values as JSON is the business of a higher layer, which passes this down."""


@dataclass(eq=False)
class _Pending:
    run: Run
    flow: Path
    store: Path
    started: datetime
    inputs_of: InputsReader
    ended: datetime | None = None


_pending: list[_Pending] = []
_writing = threading.RLock()


@atexit.register
def flush() -> None:
    """Record the runs that have ended. When it returns, so has any recording that was under way."""
    with _writing:
        for each in [each for each in _pending if each.run._scheduler.ended.done()]:
            _pending.remove(each)
            run, ended = each.run, each.ended or datetime.now(UTC)
            inputs = each.inputs_of(run._state.plan, run._state.inputs)
            recorded = RecordedRun(run.id, run.status, each.started, ended, _nodes_of(run), inputs)
            add_run(each.flow, recorded, each.store)


class StoreRecorder:
    """Keeps the history of runs in the user's store."""

    def __init__(self, inputs_of: InputsReader) -> None:
        self._inputs_of = inputs_of

    def record(self, run: Run, file: Path) -> None:
        pending = _Pending(run, file, database.store_path(), datetime.now(UTC), self._inputs_of)
        _pending.append(pending)
        noted = [pending]  # emptied at the end, since the run keeps its callbacks

        def ended(_: object) -> None:
            noted.pop().ended = datetime.now(UTC)
            with contextlib.suppress(RuntimeError):  # Python is exiting, and flushes by itself
                threading.Thread(target=flush, name="jupyter_blocks history", daemon=True).start()

        run._scheduler.ended.add_done_callback(ended)

    def flush(self) -> None:
        flush()


def recorded_runs(file: Path | None) -> list[RecordedRun]:
    flush()
    return runs_of(file) if file else []


def _nodes_of(run: Run) -> dict[str, RecordedNode]:
    records = [record for record in run._own_records() if not is_hidden(record.step.data) and not record.step.is_note]
    if len(records) > MOST_NODES:
        records = sorted(records, key=lambda record: not record.failures)[:MOST_NODES]
    return {record.step.id: _node(record) for record in records}


def _node(record: NodeRecord) -> RecordedNode:
    duration = None if record.started is None or record.ended is None else record.ended - record.started
    error = _cut(redact(record.failures[0].message), LONGEST_ERROR) if record.failures else None
    previews = {
        pin: MASK if _is_secret(record.step, pin) else _preview(kept.entries[-1][0])
        for pin, kept in list(record.kept.items())[:MOST_PINS]
        if kept.entries
    }
    return RecordedNode(record.status, duration, error, previews)


def _preview(value: object) -> str:
    try:
        return _cut(brief(value), LONGEST_PREVIEW)
    except Exception:  # such as an int with more digits than Python prints
        return type(value).__name__


def _has_secret_switch(step: Step) -> bool:
    return step.block.block_type in (BlockType.INPUT, BlockType.OUTPUT) and bool(step.data.values.get("secret"))


def _is_secret(step: Step, pin: str) -> bool:
    """Whether the pin is secret, or feeds one that is."""
    spec = step.block.output_pins.get(pin)
    if _has_secret_switch(step) or (spec is not None and spec.holds_secret):
        return True
    routes = step.routes_by_pin.get(pin, ())
    return any(_has_secret_switch(each.target) or (each.slot and each.slot.spec.holds_secret) for each in routes)


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
