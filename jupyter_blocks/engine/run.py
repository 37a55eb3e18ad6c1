"""`Run`: one run of a flow, while it goes on and afterwards."""

from __future__ import annotations

import asyncio
import concurrent.futures
import contextlib
import threading
import time
from collections.abc import Callable, Generator
from typing import Any, Literal, TypeAlias

from ..core.errors import BlocksError, FlowError, NotFoundError, WaitError, WaitTimeoutError
from ..core.firing import loop as background
from ..core.firing.capture import route_prints
from ..core.firing.displays.routing import route_displays
from ..core.firing.model_use import Tokens
from ..core.firing.review import Review
from ..core.kernel import is_cell_waiting, shell
from ..core.schemas.schema import ERROR_PIN
from ..core.secrets.redaction import Values
from ..graph.parts import select
from ..graph.pins import Pin
from ..graph.widget_nodes import is_hidden
from .results.dropouts import dropouts_of, warnings_of
from .results.records import Failure, Kept, NodeRecord
from .scheduling.scheduler import Scheduler

RunStatus: TypeAlias = Literal["running", "review", "completed", "failed", "cancelled"]

STOP_DEADLINE = 0.6  # seconds after which a stopped run ends without the blocks that ignore the stop
POLL_SECONDS = 0.1  # waits are short, so that an interrupt is noticed
MOST_ERRORS_NAMED = 5


class Run:
    """Get one from `flow.run()`, `flow.update()`, `flow.start()` or `flow.last_run`.

    run[mean.outputs.table]          # the pin's last value
    run.values(mean.outputs.table)   # all of them
    """

    def __init__(self, scheduler: Scheduler, refusals: list[Failure] | None = None) -> None:
        self._scheduler, self._state = scheduler, scheduler.state
        self._refusals = refusals or []
        self._loop = background.engine_loop()

    def _launch(self) -> None:
        route_prints()
        if shell() is not None:
            route_displays()
        background.call_soon(self._loop, self._scheduler.begin)

    @property
    def id(self) -> str:
        return self._state.id

    @property
    def status(self) -> RunStatus:
        if not self._scheduler.ended.done():
            return "review" if self.reviews else "running"
        if self._state.is_stopping:
            return "cancelled"
        return "failed" if self.errors else "completed"

    def _own_records(self) -> list[NodeRecord]:
        scheduler = self._scheduler
        if len(scheduler.to_run) == len(self._state.records):
            return list(self._state.records.values())
        return [record for node_id, record in self._state.records.items() if node_id in scheduler.to_run]

    def _unended(self) -> set[str]:
        return {record.step.id for record in self._own_records() if record.ended is None}

    @property
    def errors(self) -> list[Failure]:
        """The failures that no wired `error` pin handled: up to 1,000 for each node."""
        unhandled = (record for record in self._own_records() if record.failed and not record.step.handles_errors)
        return [*self._refusals, *(failure for record in unhandled for failure in record.failures)]

    @property
    def fired(self) -> dict[str, int]:
        """How often each node fired in this run. A node that was reused or skipped is absent."""
        records = (each for each in self._own_records() if each.fired_now > 0 and not is_hidden(each.step.data))
        return {each.step.id: each.fired_now for each in records}

    @property
    def cached(self) -> dict[str, int]:
        """How many of each node's firings were answered from the cache. They are not in `fired`."""
        return {each.step.id: each.cached for each in self._own_records() if each.cached}

    @property
    def outputs(self) -> dict[str, list[Any]]:
        """The values of the flow's output nodes, by name."""
        outputs: dict[str, list[Any]] = {}
        secret = []
        for record in self._state.records.values():
            name = record.step.output_name
            kept = record.kept.get("output")
            if name is not None and kept:
                outputs.setdefault(name, []).extend(kept.values())
                secret += [name] if record.step.stored.get("secret") else []
            elif record.step.id == self._state.output_node:
                pins = {pin: spec for pin, spec in record.step.block.output_pins.items() if pin != ERROR_PIN}
                outputs.update({pin: record.kept[pin].values() for pin in pins if pin in record.kept})
                secret += [pin for pin, spec in pins.items() if spec.secret]
        return Values(outputs, secret)

    @property
    def waiting(self) -> dict[str, list[Any]]:
        """The values that reached each node and never found a partner."""
        return Values({id: list(each.waiting) for id, each in self._state.records.items() if each.waiting})

    @property
    def notes(self) -> dict[str, str]:
        """A sentence for each node that was skipped, left values waiting, could not be stopped, or changed model."""
        return {node_id: record.all_notes for node_id, record in self._state.records.items() if record.all_notes}

    @property
    def warnings(self) -> list[str]:
        """A sentence for each place where items or answers are missing, also in the nodes that were reused."""
        return warnings_of(self._state.records.values(), lambda record: record.step.id)

    @property
    def tokens(self) -> dict[str, Tokens]:
        """The `prompt` and `reply` tokens of each node that asked a language model in this run."""
        return {each.step.id: each.model_use.tokens for each in self._own_records() if each.model_use}

    @property
    def filled(self) -> dict[str, dict[str, Any]]:
        """The inputs that a language model supplied to each node's latest firing."""
        uses = ((node_id, record.model_use) for node_id, record in self._state.records.items())
        return {node_id: dict(use.filled) for node_id, use in uses if use and use.filled}

    @property
    def logs(self) -> dict[str, str]:
        """What each node printed or logged: its last 100,000 characters."""
        return {node_id: record.log for node_id, record in self._state.records.items() if record.logged}

    @property
    def reviews(self) -> list[Review]:
        """The firings that wait for approval."""
        return [review for review in list(self._state.reviews) if review.pending and not self._state.is_stopping]

    def __getitem__(self, pin: Pin) -> Any:
        kept = self._kept(pin)
        if kept and kept.entries and not pin.end.path:
            return kept.entries[-1][0]
        found = _selected(kept, pin)
        if found:
            return found[-1]
        record = self._state.records[pin.end.node_id]
        reason = record.failures[0].message if record.failures else record.note or record.cache_note
        raise NotFoundError(
            f"{pin.end} has no value in this run. The node's status is {record.status}. {reason}".strip()
        )

    __iter__ = None

    def __contains__(self, pin: Pin) -> bool:
        with contextlib.suppress(NotFoundError):
            return bool(_selected(self._kept(pin), pin))
        return False

    def values(self, pin: Pin) -> list[Any]:
        """Every value that the pin yielded. Raises rather than return a list that was cut."""
        kept = self._kept(pin)
        if kept is not None and not kept.entries:  # it was left on disk, and is damaged
            raise NotFoundError(f"{pin.end}: {self._state.records[pin.end.node_id].cache_note}")
        if kept is not None and not kept.is_whole:
            raise BlocksError(
                f"{pin.end} yielded {kept.count:,} values, and the run kept only the last {len(kept.entries):,}. "
                "Raise jb.settings.kept_values, or wire the pin to an output node or a gathering pin."
            )
        return _selected(kept, pin)

    def _kept(self, pin: Pin) -> Kept | None:
        if not isinstance(pin, Pin) or not pin.is_output:
            raise NotFoundError(
                f"A run's values are looked up by output pin, such as node.outputs.name; not by {pin!r}."
            )
        if pin.flow_identity is not self._state.plan.flow_identity:
            raise NotFoundError(f"{pin.end} belongs to another flow than this run.")
        record = self._state.records.get(pin.end.node_id)
        if record is None:
            raise NotFoundError(f"{pin.end.node_id} was not part of this run. Call flow.update() to run it.")
        return record.kept.get(pin.end.pin or "")

    def cancel(self) -> None:
        """Stop the run. It ends within a second; `wait()` for that."""
        scheduler, loop = self._scheduler, self._loop
        if self._state.is_stopping or scheduler.ended.done():
            return
        scheduler.request_stop()
        background.call_soon(loop, scheduler.stop)

        def give_up() -> None:
            if not scheduler.saw_stop:
                background.retire(loop)
            scheduler.end(abandon=True)

        deadline = threading.Timer(STOP_DEADLINE, give_up)
        deadline.daemon = True
        deadline.start()
        scheduler.ended.add_done_callback(lambda _: deadline.cancel())

    def wait(self, timeout: float | None = None) -> Run:
        """Wait for the end, and return the run however it ended. An interrupt stops the run."""
        return self._wait(timeout, lambda: None)

    def _wait(self, timeout: float | None, tick: Callable[[], None]) -> Run:
        ended = self._scheduler.ended
        if not ended.done():
            background.refuse_to_wait_on_the_loop()
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        try:
            while not concurrent.futures.wait([ended], min(POLL_SECONDS, deadline - time.monotonic())).done:
                if time.monotonic() >= deadline:
                    raise WaitTimeoutError(f"The run has not ended after {timeout:g} s. It goes on.")
                reviews = self.reviews
                if timeout is None and reviews and is_cell_waiting():
                    raise WaitError(
                        f"{reviews[0].node_id} needs approval, which a waiting cell cannot receive. "
                        "The run goes on: decide in its form, or through run.reviews."
                    )
                tick()
        except KeyboardInterrupt:
            self.cancel()
            concurrent.futures.wait([ended], 2 * STOP_DEADLINE)
            raise
        return self

    def __await__(self) -> Generator[Any, None, Run]:
        return self._await(lambda: None).__await__()

    async def _await(self, tick: Callable[[], None]) -> Run:
        ended = asyncio.wrap_future(self._scheduler.ended)
        try:
            while not (await asyncio.wait([ended], timeout=POLL_SECONDS))[0]:
                tick()
        except (asyncio.CancelledError, KeyboardInterrupt):
            self.cancel()
            await asyncio.wait([ended], timeout=2 * STOP_DEADLINE)
            raise
        return self

    def _raise_if_failed(self) -> None:
        if self.status == "failed":
            errors = self.errors
            raise FlowError(
                "\n".join(["The run failed.", *_listed([each.with_position for each in errors])]), self
            ) from errors[0].exception

    def __repr__(self) -> str:
        notes = [f"{node_id}: {note}" for node_id, note in self.notes.items()]
        notes += [
            f"{record.step.id}: {each.text}"
            for record in self._state.records.values()
            for each in dropouts_of(record)
            if each.text != record.note
        ]
        fired = f"{len(self.fired)} of {sum(not is_hidden(s.data) for s in self._state.plan.steps.values())}"
        cached = f", {len(self.cached)} from the cache" if self.cached else ""
        return "\n".join([f"<Run {self.status}: {fired} nodes fired{cached}>", *_listed(self.errors), *_listed(notes)])


def _selected(kept: Kept | None, pin: Pin) -> list[Any]:
    values = kept.values() if kept else []
    if not pin.end.path:
        return values
    parts = (select(value, pin.end.path) for value in values)
    return [part for part in parts if part is not None]


def _listed(items: list[Any]) -> list[str]:
    lines = [f"  {item}" for item in items[:MOST_ERRORS_NAMED]]
    return lines if len(items) <= MOST_ERRORS_NAMED else [*lines, f"  and {len(items) - len(lines):,} more"]
