"""What the kernel and a worker tell each other about one attempt at a firing.

The kernel submits an `Order` as a Dask task. The worker answers with `Report`s. The last is the task's result; any
before it go through the run's queue, and each of those waits for a receipt, which keeps them in order and holds a fast
generator back. If the worker dies, Dask gives the order to another, whose reports have another `execution`.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from ...core.firing.displays.bundles import Display


@dataclass(repr=False)  # Dask may log a task's arguments, and this holds secrets
class Order:
    """Its parcels are the task's other arguments: the block, then the `pins`, then the `run_inputs`."""

    key: str
    queue: str
    run_id: str | None
    node_id: str | None
    block_key: str
    """Tells the block from other instances, and from its own earlier and later states."""
    pins: list[str]
    run_inputs: list[str]
    secrets: dict[str, Any]
    language: str
    folder: str
    asks_to_start: bool
    """The worker sends an empty report first, and starts only on its receipt."""


class Output(NamedTuple):
    pin: str
    pickled: bytes


class Printed(NamedTuple):
    text: str


class Progress(NamedTuple):
    fraction: float | None
    message: str


class Failed(NamedTuple):
    message: str
    is_about_inputs: bool
    pickled: bytes
    """The error, with what the block raised. Empty if it cannot be pickled."""
    traceback: str


class Abandoned(NamedTuple):
    """The block's code could not be stopped."""


Entry: TypeAlias = Output | Printed | Display | Progress | Failed | Abandoned


@dataclass(repr=False)
class Report:
    key: str
    execution: str
    """Tells one worker's go at the order from another's."""
    entries: list[Entry]
    receipt: str | None
    """The name of the event that the worker waits for. None in its last report."""
    was_stopped: bool = False
    """The block did not reach its end: the task was cancelled, or its worker is closing."""
