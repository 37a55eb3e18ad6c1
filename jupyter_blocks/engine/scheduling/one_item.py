"""A run of one failed item of one node. Its outputs take their place among those that the other items gave."""

from __future__ import annotations

from time import perf_counter
from typing import Any

from ...core.errors import BlockExecutionError
from ...core.schemas.schema import ERROR_PIN
from ..firing.run_state import RunState
from ..planning.lineage import Tags
from ..planning.reach import with_all_above
from ..results.one_item import replace_outputs
from ..results.records import Failure, FiringRecord
from .active_node import ActiveNode, Firing, Unit
from .scheduler import Scheduler


class OneItemScheduler(Scheduler):
    def __init__(self, state: RunState, failure: Failure) -> None:
        super().__init__(state, {failure.node_id})
        self._failure = failure

    def begin(self) -> None:
        record, failed = self.state.records[self._failure.node_id], self._failure.firing
        assert failed is not None
        self._pool.start(self._task_ended)
        unit = Unit([record.step])
        above = (self.state.records[each] for each in with_all_above([record.step]) - {record.step.id})
        unit.failed_node = next((each.step.id for each in above if each.failed and not each.step.handles_errors), None)
        node = self._nodes[record.step.id] = _OneItemNode(self.state, self._pool, self._nodes, record, unit, None)
        node.prepare(failed)
        # The plan may be a newer one, with the same wires.
        arrived = {slot.end: value for slot, value in failed.arrived.items()}
        node.add_row(({slot: arrived[slot.end] for slot in record.step.slots}, failed.tags))


class _OneItemNode(ActiveNode):
    """The record's results change only once the firing has ended, so a stop loses none."""

    __slots__ = ("_failed", "_firings", "_outputs")

    def prepare(self, failed: FiringRecord) -> None:
        self._failed, self._firings = failed, self.record.firings.copy()
        self._outputs: list[tuple[str, Any, Tags]] = []
        self.inbox = self._order = None

    def take_firing(self) -> Firing:
        record, (arrived, tags) = self.record, self.ready.popleft()
        record.started, record.status = perf_counter(), "running"
        record.fired -= 1  # it is about to be counted again
        if record.inner_run is not None and record.inner_run.number == self._failed.number:
            record.inner_run_failed = False
        self.running += 1
        return Firing(self.step, self._failed.number, arrived, tags)

    def emit(self, firing: Firing, pin: str, value: Any) -> None:
        self._outputs.append((pin, value, firing.tag_inner_item(pin) if self.step.block.streams else firing.tags))

    def _fail(self, firing: Firing, error: BlockExecutionError) -> None:
        firing.failure = Failure(self.step.id, str(error), error.__cause__ or error, firing)
        self.emit(firing, ERROR_PIN, str(error))

    def _end_firing(self, firing: Firing) -> None:
        record = self.record
        replace_outputs(record, firing, self._outputs)
        record.firings = [firing if each is self._failed else each for each in self._firings]
        failures = (firing.failure if each.firing is self._failed else each for each in record.failures)
        record.failures = tuple(each for each in failures if each is not None)
        record.failed -= firing.failure is None
        if record.failed and not self.step.handles_errors:
            self.unit.failed_node = self.unit.failed_node or self.step.id
        super()._end_firing(firing)
