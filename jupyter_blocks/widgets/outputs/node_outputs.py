"""A node's latest outputs, kept up to date."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...engine.planning.reach import with_all_above
from ...engine.results.dropouts import warnings_of
from ...engine.results.records import NodeRecord
from ...graph.titles import short_name
from ...workspace import Workspace
from ..live import Follower
from .record_view import RecordView
from .snippets import lines_for, lines_in_flow, variable_of
from .status import warnings_html
from .viewer import Origin, Source


class NodeOutputs(RecordView):
    def __init__(
        self,
        workspace: Workspace,
        node_id: str,
        *,
        form: Any = None,
        shows_status: bool = True,
        only: Sequence[str] = (),
        warns: bool = False,
    ) -> None:
        """`form` is the form that stands for the node, if that belongs to no flow of the user's.

        It `warns` of the items that dropped out above the node, where there is no canvas to do so.
        """
        self._warns = warns
        super().__init__(shows_status=shows_status, shows_firings=shows_status and form is None, only=only)
        self._workspace, self._node_id, self._form = workspace, node_id, form
        if workspace is workspace.outermost:  # a sub-flow is repeated as a whole, from its own node
            self._repeat = lambda: workspace.runner.start_or_join(from_node=node_id, repeats=True)
            self._run_afresh = lambda: workspace.runner.run_afresh(node_id)
            self._run_item = workspace.runner.run_item
        self.graph = workspace.graph
        self._follower = Follower(workspace, self._follow)
        self._follower.draw_now()

    def _follow(self) -> None:
        workspace, node_id = self._workspace, self._node_id
        record = workspace.records.get(node_id)
        if record is None:
            self.draw(None, "idle", (), self._code)
            return
        runs, path = list(workspace.outermost.runner.active), workspace.path_of(node_id)
        reviews = [each for run in runs for each in run.reviews if _is_of(each.node_id, path)]
        self.draw(record, workspace.statuses([node_id])[node_id], reviews, self._code)
        if self._warns:
            above = with_all_above([record.step]) - {node_id}
            records = (each for id, each in workspace.records.items() if id in above)
            self._warnings.value = warnings_html(warnings_of(records, lambda each: short_name(each.step.data)))

    def _source_of(self, record: NodeRecord, pin: str) -> Source:
        origin = Origin(self._workspace, self._node_id, pin, takes_steps=self._form is None)
        return super()._source_of(record, pin)._replace(origin=origin)

    def _code(self, pin: str) -> tuple[str, str]:
        assert self._record is not None
        if self._form is not None:
            form = variable_of(lambda value: value is self._form, "form")
            return lines_for(f"{form}.last_run", form, self._record, pin)
        return lines_in_flow(self._workspace, self._record, pin)

    def close(self) -> None:
        self._follower.stop()
        super().close()


def _is_of(path: str | None, node_id: str) -> bool:
    """A review inside a sub-flow is placed by its path."""
    return path == node_id or (path or "").startswith(f"{node_id}/")
