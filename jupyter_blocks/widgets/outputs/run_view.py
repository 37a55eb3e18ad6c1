"""A `Run` shown in a cell: its nodes, and the outputs of the one picked."""

from __future__ import annotations

from ...core.language import tr, translate
from ...engine.results.records import NodeRecord
from ...engine.run import Run
from ...flow import Flow, workspace_of
from ...graph.widget_nodes import is_hidden
from ..live import Follower
from ..markup import join, tag
from ..page import PageSupport, Panel
from ..parts import Stack, shared
from .record_view import RecordView
from .snippets import lines_for, node_code, variable_of
from .status import STATUS_NAMES, shown_status, warnings_html

MOST_NODES_LISTED = 60


class RunView(Stack):
    def __init__(self, run: Run) -> None:
        self._run = run
        self._records = {
            id: each
            for id, each in run._state.records.items()
            if not is_hidden(each.step.data) and not each.step.is_note
        }
        self._picked: str | None = None
        self._list, self._view = Panel(pick=self._pick), RecordView()
        super().__init__([shared(PageSupport), self._list, self._view], "jb-root", "jb-form")
        self._follower = Follower(None, self._draw, is_moving=lambda: run.status in ("running", "review"))
        self._follower.draw_now()

    def _pick(self, node_id: str) -> None:
        self._picked = node_id
        self._follower.draw_now()

    def _of_most_interest(self) -> list[NodeRecord]:
        """Failures and reviews first, then what is meant for the user, then the end of the flow."""
        records = reversed(self._records.values())
        return sorted(records, key=lambda each: (each.status not in ("failed", "review"), not each.step.block.to_user))

    def _draw(self) -> None:
        listed = {record.step.id for record in self._of_most_interest()[:MOST_NODES_LISTED]}
        picked = self._picked or next((record.step.id for record in self._of_most_interest()), None)
        chips = [
            self._list.button(
                "pick",
                node_id,
                node_id,
                class_="jb-chip jb-status",
                data_state=shown_status(record, record.status),
                title=translate(STATUS_NAMES[shown_status(record, record.status)]),
                aria_pressed=str(node_id == picked).lower(),
            )
            for node_id, record in self._records.items()
            if node_id in listed
        ]
        rest = len(self._records) - len(listed)
        counts = tr("{fired} of {count} nodes ran", fired=len(self._run.fired), count=len(self._records))
        if self._run.cached:
            counts += f" · {tr('{count} from the cache', count=len(self._run.cached))}"
        name = tag("span", translate(STATUS_NAMES[self._run.status]), class_="jb-status", data_state=self._run.status)
        self._list.value = join(
            tag("div", name, tag("span", counts), class_="jb-status-line"),
            warnings_html(self._run.warnings),
            tag("div", *chips, rest > 0 and tr("and {count} more", count=f"{rest:,}"), class_="jb-chips"),
        )
        if picked is not None:
            record = self._records[picked]
            reviews = [review for review in self._run.reviews if (review.node_id or "").split("/")[0] == picked]
            self._view.draw(record, record.status, reviews, lambda pin: self._code(picked, pin))

    def _code(self, node_id: str, pin: str) -> tuple[str, str]:
        identity = self._run._state.plan.flow_identity
        flow = variable_of(lambda value: type(value) is Flow and workspace_of(value).graph.identity is identity, "flow")
        run = variable_of(lambda value: value is self._run, f"{flow}.last_run")
        return lines_for(run, node_code(flow, node_id), self._records[node_id], pin)

    def close(self) -> None:
        self._follower.stop()
        super().close()

    def __repr__(self) -> str:
        return repr(self._run)
