"""What all the firings of one run share."""

from __future__ import annotations

import threading
import uuid
from collections.abc import Callable, Collection, Mapping
from pathlib import PurePath
from types import MappingProxyType
from typing import Any, Protocol

from ...core.firing.executors import Executor
from ...core.firing.host import Approver, Host
from ...core.firing.review import Review, decision_on
from ...core.firing.workers import ThreadLimit
from ...core.secrets.redaction import Values
from ...core.services import Services
from ...core.settings import settings
from ...graph.data import input_default
from ..planning.plan import Plan, Step
from ..results.records import NodeRecord


class Cluster(Executor, Protocol):
    """An executor that holds on to other machines for as long as a run lasts."""

    @property
    def threads(self) -> int:
        """0 until a firing has gone there."""

    def close(self) -> None: ...


def is_cached(step: Step, flow_says: bool | None) -> bool:
    """The node's own switch decides, then its block's, then `RunState.cache`."""
    chosen = step.data.options.cache
    chosen = step.block.keeps_results if chosen is None else chosen
    return flow_says is not False and bool(flow_says if chosen is None else chosen)


def cache_inside(step: Step, flow_says: bool | None, inner: Plan) -> bool | None:
    """`RunState.cache` for the flow behind a sub-flow node."""
    if flow_says is False or step.data.options.cache is False:
        return False
    return is_cached(step, flow_says) or inner.cache or None


class RunState:
    def __init__(
        self,
        plan: Plan,
        records: Mapping[str, NodeRecord],
        inputs: Mapping[str, Any],
        services: Services,
        *,
        approver: Approver = None,
        cluster: Cluster | None = None,
        parent: Host | None = None,
    ) -> None:
        """`records` has an empty record for each node to run, and the finished ones of the nodes reused.

        The run of a sub-flow has a `parent`: the host of the firing that it is a part of.
        """
        self.plan, self.records, self.inputs, self.services = plan, records, inputs, services
        self.cluster, self.parent, self._approver = cluster, parent, approver
        self.id = (parent and parent.run_id) or str(uuid.uuid4())
        stored = {step.input_name or "": input_default(step.data) for step in plan.input_steps}
        self.secret_inputs = [step.input_name or "" for step in plan.input_steps if step.data.values.get("secret")]
        self.visible_inputs = MappingProxyType(Values({**stored, **inputs}, self.secret_inputs))
        self.kept_values, self.loop_limit = settings.kept_values, settings.loop_limit
        self.thread_limit = ThreadLimit(settings.worker_threads)
        """Each run has its own, so that a block may wait for another run. A sub-flow node shares that of its flow."""
        self.cache: bool | None = plan.cache or None
        """For the nodes that do not say. False, from the sub-flow node around, overrules those that do."""
        self.restores = False
        """Only the cache answers. A firing that it does not hold fails."""
        self.cache_work: Any = None
        """What the cache has worked out so far, until the run ends."""
        self.output_node: str | None = None
        """A sub-flow node whose outputs are the run's."""
        self.kept_whole: Collection[str] = ()
        """The nodes that keep every value, whatever the limit."""
        self.watches_text: bool = False
        """Some block evaluates text, so its inputs may name variables."""
        self.writers: dict[PurePath, str] = {}
        """The node that last set out to write each file."""
        self.writers_lock = threading.Lock()
        self.reviews: list[Review] = []
        self.is_stopping = False
        self.on_stop: set[Callable[[], None]] = set()
        """Passes a request to stop on to the runs of sub-flows that are going on."""

    async def review(self, review: Review, host: Host) -> Mapping[str, Any]:
        if self._approver is not None or not review.pending:
            return await decision_on(review, self._approver, host)
        self.reviews.append(review)
        try:
            return await decision_on(review, None, host)
        finally:
            self.reviews.remove(review)
