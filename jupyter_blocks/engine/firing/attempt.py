"""One attempt at a firing in a flow: put its inputs together, and fire its block within the node's timeout."""

from __future__ import annotations

from collections.abc import Awaitable, Mapping
from typing import Any

from ...core.firing.capture import current_host
from ...core.firing.executors import Executor
from ...core.firing.lifecycle import fire
from ...core.types.isolation import SHARES, isolate
from ...core.types.values import SCALARS
from ...graph.paths import anchored
from ..planning.inputs import assemble
from .deadline import Deadline
from .filling import filled_inputs
from .isolation import ArrayCopies, seal_sources
from .reporter import Reporter


def attempt(reporter: Reporter, executor: Executor) -> Awaitable[None]:
    # These functions hand back an awaitable instead of awaiting it, which spares each firing two coroutines.
    timeout = reporter.firing.step.data.options.timeout
    return _start(reporter, executor) if timeout is None else _within(timeout, reporter, executor)


async def _within(timeout: float, reporter: Reporter, executor: Executor) -> None:
    deadline = reporter.deadline = Deadline(timeout)
    await deadline.run(lambda: _start(reporter, executor), reporter.abandoned)
    if deadline.is_over:
        raise reporter.timed_out()


def _start(reporter: Reporter, executor: Executor) -> Awaitable[None]:
    firing = reporter.firing
    step = firing.step
    block = step.block
    current_host.set(reporter)
    values = assemble(step, firing.arrived)
    if step.to_fill:
        if firing.filled is None:  # another attempt at the same firing keeps what was filled
            return _fill_and_start(reporter, executor, values)
        values.update(firing.filled)
    if step.input_name is not None and step.input_name in reporter.run.inputs:
        firing.overrides = {"value": reporter.run.inputs[step.input_name]}
        values.update(firing.overrides)
    if step.folder is not None:
        values = anchored(block, values, step.folder)
    if reporter.run.watches_text:
        reporter.watch_text(values.values())
    for value in values.values():
        if type(value) not in SCALARS:
            if step.may_edit_inputs and executor.runs_here:
                _isolate_inputs(reporter, values)
            break
    return fire(block, values, reporter, executor)


def _isolate_inputs(reporter: Reporter, values: dict[str, Any]) -> None:
    step, run = reporter.firing.step, reporter.run
    shares_objects = not step.block.edits_inputs
    if step.block.edits_inputs:
        arrays = ArrayCopies()
        for name, value in values.items():
            copies: dict[int, Any] = {}
            values[name] = isolate(value, copies, arrays.make)
            shares_objects |= SHARES in copies
        if arrays.originals:
            reporter.array_copies = arrays
    if shares_objects and run.parent is None:  # the results inside a sub-flow are never reused
        seal_sources(step, run.records)


async def _fill_and_start(reporter: Reporter, executor: Executor, values: Mapping[str, Any]) -> None:
    filled = reporter.firing.filled = await filled_inputs(reporter, values)
    prefix = reporter.path.partition("/")[2]
    reporter.model_use.filled = {f"{prefix}.{name}" if prefix else name: value for name, value in filled.items()}
    await _start(reporter, executor)
