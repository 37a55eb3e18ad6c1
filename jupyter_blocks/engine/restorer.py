"""Bringing back the kept results of a flow that has not run in this kernel, once somebody looks at it."""

from __future__ import annotations

import weakref
from collections.abc import Callable

from ..core.listeners import Listeners
from ..core.services import Services
from ..graph.graph import Change, Graph
from .cache.restoring import restorable, uses_cache
from .cache.stored import leave_on_disk
from .firing.run_state import RunState
from .planning.plan import Plan
from .planning.reach import with_all_below
from .results.latest import LatestResults
from .results.watches import CodeWatch, ToolWatch
from .run import Run
from .scheduling.scheduler import Scheduler


class Restorer:
    def __init__(
        self, graph: Graph, services: Services, adopt: Callable[[Run, list[CodeWatch | ToolWatch]], None]
    ) -> None:
        """`adopt` is a method. It gets a run that holds only the nodes that came back whole, under the graph's lock."""
        self._graph, self._services, self._adopt = graph, services, weakref.WeakMethod(adopt)
        self.on_miss: Listeners[[]] = Listeners()
        self.open()
        self._run: Run | None = None
        graph.on_change.add(self._graph_changed)

    def _graph_changed(self, change: Change) -> None:
        """A file was opened, or a cell went on building the flow, or defined a block that it lacked."""
        self._is_due |= (change.by_code or not change.by_user) and not change.only_moves

    def open(self) -> None:
        """The flow is new, or another file has taken its place."""
        self.missed: list[str] = []
        """The nodes that the cache was asked about, and had nothing for."""
        self._is_due = True
        self._is_closed = self._services.cache is None

    def close(self) -> None:
        """A real run takes over."""
        self._is_closed = True
        self._give_up()

    def _give_up(self) -> None:
        run, self._run = self._run, None
        if run is not None:
            run.cancel()

    def start(self, plan: Plan) -> Run | None:
        if self._is_closed or not self._is_due:
            return self._run
        with self._graph.lock:
            self._is_due = False
            cache = self._services.cache
            node_ids = restorable(plan) if cache and uses_cache(plan) and not cache.is_empty() else None
            if not node_ids or self._is_closed:
                return self._run
            self._give_up()
            records, watches = LatestResults(self._graph).begin_run(plan, set(plan.steps), node_ids, {})
            state = RunState(plan, records, {}, self._services)
            state.restores = True
            run = self._run = Run(Scheduler(state, node_ids))
            run._scheduler.before_end = lambda: self._ending(run, watches)
        run._launch()
        return run

    def _ending(self, run: Run, watches: list[CodeWatch | ToolWatch]) -> None:
        state, adopt = run._state, self._adopt()
        records = state.records
        lacking = with_all_below(state.plan, lambda step: step.id not in records or records[step.id].failed > 0)
        whole = {node_id: record for node_id, record in records.items() if node_id not in lacking}
        with self._graph.lock:
            if run is not self._run:
                return
            self._run = None
            if state.is_stopping:
                return
            self.missed = [node_id for node_id, record in records.items() if record.has_missed]
            if adopt and any(record.cached for record in whole.values()):
                for record in whole.values():
                    leave_on_disk(record)
                state.records, run._scheduler.to_run = whole, whole.keys()
                adopt(run, watches)
            else:
                self.on_miss.notify()
