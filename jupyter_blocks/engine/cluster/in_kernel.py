"""The kernel's side of a firing on the cluster. To the scheduler it looks like any other firing."""

from __future__ import annotations

import asyncio
import concurrent.futures
import contextlib
import dataclasses
import uuid
from collections import Counter
from collections.abc import AsyncGenerator, Awaitable, Mapping
from pathlib import Path
from typing import Any

import distributed

from ...core.errors import BlockExecutionError, BlockInputError
from ...core.firing.displays.bundles import Display
from ...core.firing.failures import as_execution_error
from ...core.firing.host import Host
from ...core.firing.runnable import Runnable
from ...core.language import tr
from ...core.schemas.secret_values import secrets_in
from ...core.secrets.redaction import redact, remember
from ...core.settings import settings
from ..firing.reporter import Reporter
from .connection import Connection, Mailbox
from .messages import Abandoned, Entry, Failed, Order, Output, Printed, Progress, Report
from .packing import Packer, Shipment
from .parcels import from_worker
from .refusals import cannot_arrive

FIRINGS_PER_THREAD = 4  # so that a worker's next task is there before it ends the last
MOST_SUBMISSIONS = 4
LAST_WORDS_SECONDS = 0.4  # how long a stopped firing waits to hear how its block ended


class DaskExecutor:
    """The cluster, for one run."""

    runs_here = False

    def __init__(self, client: distributed.Client) -> None:
        self._connection = Connection(client)
        self._packer = Packer(self._connection)

    @property
    def threads(self) -> int:
        return self._connection.threads

    def execute(
        self, block: Runnable, values: Mapping[str, Any], data: Any, secrets: Mapping[str, Any], host: Host
    ) -> Awaitable[None]:
        assert isinstance(host, Reporter)  # only a flow's firings go to a cluster
        return _RemoteAttempt(self._connection, self._packer, host).run(values, secrets)

    def close(self) -> None:
        self._connection.close()
        self._packer.clear()


class _RemoteAttempt:
    def __init__(self, connection: Connection, packer: Packer, reporter: Reporter) -> None:
        self._connection, self._packer, self._reporter = connection, packer, reporter
        self._block = reporter.firing.step.block
        self._may_repeat = self._block.auto_run and not self._block.is_sensitive_action
        self._outputs_by_execution: Counter[str] = Counter()
        self._delivered = 0
        self._until_started = contextlib.ExitStack()

    async def run(self, values: Mapping[str, Any], secrets: Mapping[str, Any]) -> None:
        reporter = self._reporter
        with self._until_started:
            self._until_started.enter_context(reporter.paused())  # a timeout leaves out the wait for a worker
            await self._connection.open()
            reporter.node.widen(FIRINGS_PER_THREAD * self._connection.threads)
            order, shipments = self._pack(values, secrets)
            async with contextlib.aclosing(self._reports(order, shipments)) as reports:
                async for report in reports:
                    self._meet(report.execution)
                    for entry in report.entries:
                        if not isinstance(entry, Output):
                            self._note(entry)
                        elif self._is_new(report.execution):
                            reporter.send(entry.pin, self._value_of(entry))
                            await reporter.drain()

    def _pack(self, values: Mapping[str, Any], secrets: Mapping[str, Any]) -> tuple[Order, list[Shipment]]:
        run, firing = self._reporter.run, self._reporter.firing
        step = firing.step
        block_key, block = self._packer.block(self._block)
        may_come_again = not (firing.overrides or (step.once and run.parent is None))
        inputs = self._packer.inputs(step, values, firing.arrived if may_come_again else None)
        readable = run.visible_inputs.items() if self._block.may_read_run_inputs else ()
        public = {name: value for name, value in readable if name not in run.secret_inputs}
        run_inputs = self._packer.run_inputs(public)
        order = Order(
            key="",
            queue=self._connection.queue_name,
            run_id=run.id,
            node_id=step.id,
            block_key=block_key,
            pins=list(inputs),
            run_inputs=list(run_inputs),
            secrets=dict(secrets),
            language=settings.language,
            folder=str(Path.cwd()),
            asks_to_start=not self._may_repeat or step.data.options.timeout is not None,
        )
        return order, [block, *inputs.values(), *run_inputs.values()]

    async def _reports(self, order: Order, shipments: list[Shipment]) -> AsyncGenerator[Report, None]:
        connection = self._connection
        for _ in range(MOST_SUBMISSIONS):
            await connection.open()
            if not connection.threads:
                self._reporter.progress(None, tr("Waiting for a worker"))
            arguments = [await shipment.argument(connection) for shipment in shipments]
            order = dataclasses.replace(order, key=f"{self._block.name}-{uuid.uuid4().hex}")
            with connection.mailbox(order.key) as mailbox:
                task = connection.submit(order, arguments)
                try:
                    while True:
                        news = await connection.patiently(mailbox.get())
                        if not isinstance(news, Report) or news.was_stopped:
                            break
                        yield news
                        if news.receipt is None:
                            return
                        connection.give_receipt(news.receipt)
                except asyncio.CancelledError:
                    if task.cancel():
                        await self._hear_last_words(mailbox)
                    raise
                finally:
                    task.cancel()
            if isinstance(news, distributed.KilledWorker):
                raise BlockExecutionError(tr("Each worker that took this firing died, perhaps for lack of memory."))
            if not isinstance(news, Report | concurrent.futures.CancelledError):
                break
            # Its worker closed, or a parcel died with another.
            for shipment, argument in zip(shipments, arguments, strict=True):
                shipment.forget(argument)
        raise BlockExecutionError(tr("The cluster could not run this firing: {reason}", reason=redact(repr(news))))

    async def _hear_last_words(self, mailbox: Mailbox) -> None:
        with contextlib.suppress(TimeoutError):  # a task that had not started has none
            async with asyncio.timeout(LAST_WORDS_SECONDS):
                while isinstance(report := await mailbox.get(), Report):
                    for entry in report.entries:
                        if isinstance(entry, Printed | Display | Abandoned):
                            self._note(entry)
                    if report.receipt is None:
                        return

    def _meet(self, execution: str) -> None:
        """A second execution means that the worker of the first one died."""
        if execution in self._outputs_by_execution:
            return
        if self._outputs_by_execution and not self._may_repeat:
            message = tr("The worker died during this firing. It may have had its effect, so it was not run again.")
            raise BlockExecutionError(message)
        if self._delivered:
            self._reporter.node.record.note = tr(
                "A worker died, so a firing ran again, and as many values as it had already given were skipped."
            )
        self._outputs_by_execution[execution] = 0
        self._until_started.close()

    def _is_new(self, execution: str) -> bool:
        self._outputs_by_execution[execution] += 1
        is_new = self._outputs_by_execution[execution] > self._delivered
        self._delivered += is_new
        return is_new

    def _value_of(self, output: Output) -> Any:
        try:
            value = from_worker(output.pickled)
        except Exception as error:
            raise cannot_arrive(tr("The output {pin}", pin=output.pin), error) from None
        spec = self._block.output_pins[output.pin]
        if spec.holds_secret:
            remember(list(secrets_in(value, spec)))
        return value

    def _note(self, entry: Entry) -> None:
        match entry:
            case Printed(text):
                self._reporter.log(text)
            case Display():
                self._reporter.display(entry)
            case Progress(fraction, message):
                self._reporter.progress(fraction, message)
            case Abandoned():
                self._reporter.abandoned()
            case Failed():
                raise _error_of(entry)


def _error_of(failed: Failed) -> BlockExecutionError:
    """Wrapped here as it would be for a firing in the kernel, which knows secrets that the worker does not."""
    with contextlib.suppress(Exception):
        return as_execution_error(from_worker(failed.pickled))
    error = (BlockInputError if failed.is_about_inputs else BlockExecutionError)(redact(failed.message))
    error.add_note(redact(failed.traceback))
    return error
