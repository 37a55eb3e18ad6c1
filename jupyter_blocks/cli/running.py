"""`jupyter blocks run`"""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..core.errors import BlocksError, FlowError
from ..core.firing.displays.routing import open_no_windows, route_displays
from ..core.language import tr, translate
from ..core.secrets.redaction import MASK, redact
from ..engine.dask_client import missing_extra
from ..engine.results.records import NodeRecord
from ..engine.run import Run
from ..flow import Flow, workspace_of
from ..formats.trusting import untrusted
from .inputs import read_inputs
from .printing import output_to_stderr, print_json

CONNECT_SECONDS = 10


class _Progress:
    """A line on standard error for each thing that a node reports, and one when it ends."""

    def __init__(self, run: Run) -> None:
        self._open = [record for record in run._own_records() if not record.step.is_note]
        self._total, self._done = len(self._open), 0
        self._said: dict[str, str] = {}
        self._logged: dict[str, int] = {}

    def tick(self) -> None:
        ended = sorted((record for record in self._open if record.ended is not None), key=lambda each: each.ended or 0)
        for record in ended:
            self._pass_on_log(record, is_last=True)
            self._done += 1
            took = f" ({(record.ended or 0) - record.started:.2f} s)" if record.started else ""
            kept = record.cached and tr("{kept} of {count} kept", kept=record.cached, count=record.fired)
            parts = (f"{translate(record.status)}{took}", kept, record.note, record.cache_note)
            self._say(record, " ".join(part for part in parts if part))
        reported = set(ended)
        self._open = [record for record in self._open if record not in reported]
        for record in self._open:
            if record.status == "running":
                self._pass_on_log(record, is_last=False)
                fraction, message = record.progress or (None, "")
                self._say(record, f"{'' if fraction is None else f'{fraction:.0%}'} {message}".strip() or tr("running"))

    def _say(self, record: NodeRecord, text: str) -> None:
        if self._said.get(record.step.id) != text:
            self._said[record.step.id] = text
            print(redact(f"[{self._done}/{self._total}] {record.step.id}: {text}"), file=sys.stderr, flush=True)

    def _pass_on_log(self, record: NodeRecord, *, is_last: bool) -> None:
        """Whole lines only, so that a secret printed in pieces is masked."""
        if record.logged:
            log, seen = record.log, self._logged.get(record.step.id, 0)
            if record.logged > len(log) and log.startswith("…") and not is_last:
                return  # its start was dropped, so what is new cannot be told until the end
            seen = 0 if log.startswith("…") else seen
            end = self._logged[record.step.id] = len(log) if is_last else log.rfind("\n") + 1
            for line in log[seen:end].splitlines():
                print(f"{record.step.id} | {line}", file=sys.stderr)


def client_of(scheduler: str | None) -> contextlib.AbstractContextManager[Any]:
    if scheduler is None:
        return contextlib.nullcontext()
    try:
        from distributed import Client
    except ImportError:
        raise BlocksError(missing_extra()) from None
    try:
        return Client(scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise BlocksError(
            tr("No Dask scheduler answers at {address}: {reason}", address=scheduler, reason=error)
        ) from None


def run(
    path: Path, inputs: list[str], *, approve: bool, cache: bool, trust: bool, quiet: bool, scheduler: str | None
) -> int:
    route_displays()
    open_no_windows()
    with output_to_stderr(), contextlib.ExitStack() as stack:
        flow = Flow.load(path, trust=trust)
        flow.cache |= cache
        runner = workspace_of(flow).runner
        steps = runner.plan().steps.values()
        # What keeps the flow from starting is said first: an agent's unknown tool counts as needing approval.
        is_held_up = bool(untrusted(workspace_of(flow).graph))
        waiting = [] if approve or is_held_up else [step.id for step in steps if step.block.needs_review(step.stored)]
        if waiting:
            raise FlowError(tr("These nodes need approval, so pass --approve: {nodes}.", nodes=", ".join(waiting)))
        values = read_inputs(flow, inputs)
        started = flow.start(values, approve=approve or None, executor=stack.enter_context(client_of(scheduler)))
        tick: Callable[[], None] = (lambda: None) if quiet else _Progress(started).tick
        try:
            started._wait(None, tick)
        finally:
            tick()
            runner.conclude(started, check=False)
    outputs: dict[str, list[Any]] = dict(started.outputs)
    for step in steps:
        if step.output_name in outputs and step.stored.get("secret"):
            outputs[step.output_name] = [MASK for _ in outputs[step.output_name]]
    print_json(outputs)
    if not quiet and all(step.output_name is None for step in steps):
        print(tr("The flow has no output nodes, so there is nothing to print."), file=sys.stderr)
    for warning in started.warnings:
        print(redact(tr("Warning: {text}", text=warning)), file=sys.stderr)
    started._raise_if_failed()
    return 0 if started.status == "completed" else 1
