"""`jupyter blocks sweep`"""

from __future__ import annotations

import contextlib
import csv
import io
import json
import sys
from pathlib import Path, PurePath
from typing import Any

from ..core.errors import BlockInputError, suggest
from ..core.firing.displays.routing import open_no_windows, route_displays
from ..core.formulas import CSV_LINE_END, escape_formula
from ..core.language import tr
from ..core.secrets.redaction import redact
from ..engine.sweep.running import Sweep
from ..engine.sweep.table import table_of
from ..engine.sweep.typed import classes_taken, typed_values
from ..flow import Flow, workspace_of
from ..graph.pins import Pin
from .inputs import from_shell, read_inputs
from .printing import output_to_stderr, plain_json, print_json, print_text
from .running import client_of


def sweep(
    path: Path,
    varied: list[str],
    collected: list[str],
    inputs: list[str],
    *,
    approve: bool,
    cache: bool,
    trust: bool,
    quiet: bool,
    scheduler: str | None,
    as_json: bool,
) -> int:
    route_displays()
    open_no_windows()
    with output_to_stderr(), contextlib.ExitStack() as stack:
        flow = Flow.load(path, trust=trust)
        flow.cache = flow.cache or cache
        tried, collect, given = _tried(flow, varied), _collect(flow, collected), read_inputs(flow, inputs)
        client = stack.enter_context(client_of(scheduler))
        started = Sweep(workspace_of(flow).runner, tried, collect, given, approve=approve or None, executor=client)
        said: set[str] = set()

        def tick() -> None:
            line = started.progress()[1]
            if not quiet and line not in said:
                said.add(line)
                print(line, file=sys.stderr, flush=True)

        try:
            started.run(tick)
        except KeyboardInterrupt:  # the rows that it has are worth printing
            print(tr("Interrupted."), file=sys.stderr)
        tick()
    table = table_of(started.grid, started.rows)
    if as_json:
        print_json(table)
    else:
        print_text(_csv(table))
    for warning in table.attrs.get("warnings", ()):
        print(redact(tr("Warning: {text}", text=warning)), file=sys.stderr)
    return 130 if started.is_stopping else int(table["error"].notna().any())


def _pin(flow: Flow, name: str, *, is_output: bool) -> Pin:
    node_id, dot, pin = name.rpartition(".")
    if not dot:
        names = [step.input_name for step in workspace_of(flow).runner.plan().input_steps if not is_output]
        text = tr("{name} names no pin. Write NODE.PIN.", name=repr(name))
        raise BlockInputError(f"{text} {suggest(name, names)}" if names else text)
    found: Pin = (flow[node_id].outputs if is_output else flow[node_id].inputs)[pin]
    return found


def _tried(flow: Flow, pairs: list[str]) -> dict[Any, list[Any]]:
    plan = workspace_of(flow).runner.plan()
    inputs = {step.input_name: step for step in plan.input_steps}
    tried: dict[Any, list[Any]] = {}
    for number, pair in enumerate(pairs, 1):
        name, equals, text = pair.partition("=")
        if not equals:
            raise BlockInputError(tr("Write --vary number {number} as NODE.PIN=VALUES.", number=number))
        key = name if name in inputs else _pin(flow, name, is_output=False)
        if key in tried:
            raise BlockInputError(tr("{pin} is swept twice.", pin=name))
        step, pin = (inputs[key], "value") if isinstance(key, str) else (plan.steps[key.end.node_id], key.end.pin or "")
        tried[key] = typed_values(text, step, pin)
        if any(issubclass(cls, PurePath) for cls in classes_taken(step, pin)):
            tried[key] = [from_shell(str(each)) if isinstance(each, str | PurePath) else each for each in tried[key]]
    return tried


def _collect(flow: Flow, pairs: list[str]) -> dict[str, Pin] | None:
    collect = {}
    for pair in pairs:
        name, equals, pin = pair.partition("=")
        if name in collect:
            raise BlockInputError(tr("The table has a column {name} already. Collect under another name.", name=name))
        collect[name] = _pin(flow, pin if equals else name, is_output=True)
    return collect or None


def _csv(table: Any) -> str:
    """A cell that holds more than one value is JSON."""

    def cell(value: Any) -> Any:
        return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else escape_formula(value)

    text = io.StringIO()
    writer = csv.writer(text, lineterminator=CSV_LINE_END)
    writer.writerow(map(cell, table.columns))
    writer.writerows(map(cell, row.values()) for row in plain_json(table))
    return text.getvalue()
