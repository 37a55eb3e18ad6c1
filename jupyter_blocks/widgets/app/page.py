"""`AppPage`: a flow's title, form, progress and results."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path, PurePath
from typing import Any

from markupsafe import Markup

from ...blocks.control.inputs import FilesInputBlock, FolderInputBlock
from ...core.errors import BlocksError
from ...core.language import tr, translate
from ...core.schemas.complaints import Complaint
from ...core.schemas.fields import UNSET
from ...core.schemas.schema import check_values
from ...core.secrets.redaction import clip
from ...core.types.annotations import class_of
from ...engine.planning.plan import Step
from ...engine.run import Run
from ...graph.edits.nodes import store_values
from ...workspace import Workspace
from ..charts.viewer import gives_chart
from ..forms.choosing import control_for
from ..forms.control import Request, Scope
from ..forms.field_rows import FieldRows
from ..forms.focus import focus
from ..live import Follower
from ..markup import join, tag
from ..outputs.failures import MOST_FAILURES_SHOWN
from ..outputs.status import STATUS_NAMES
from ..outputs.viewers.texts import markdown_html
from ..page import PageSupport, Panel
from ..parts import Stack, button, set_class, shared
from .approval import Approval
from .fence import VisitorFence
from .results import Results
from .uploads import Kind, UploadControl
from .visit import Visit
from .wording import culprits, failure_lines, title_for


def _upload_kind(step: Step) -> Kind | None:
    """An input of any type is a file too, if it goes straight to a pin that reads one."""
    if isinstance(step.block, FilesInputBlock | FolderInputBlock):
        return "files" if isinstance(step.block, FilesInputBlock) else "folder"
    wanted = step.block.run_input_type(step.stored)
    if wanted is Any:
        readers = (each for each in step.outbound if each.slot and "writes_files" not in each.target.block.effects)
        kinds = [class_of(each.slot.spec.annotation) for each in readers if each.slot]
    else:
        kinds = [class_of(wanted)]
    return "file" if any(issubclass(kind, PurePath) for kind in kinds) else None


def broken_html() -> Markup:
    text = tr("This page is not ready to run. Tell the person who made it.")
    return tag("div", text, class_="jb-failure", role="alert")


class AppPage(Stack):
    """It runs a copy of the flow as it is now, so a visitor changes nothing in the flow or in its history."""

    def __init__(
        self,
        source: Workspace,
        visit: Visit,
        *,
        shared_folders: Sequence[Path] = (),
        log: Callable[[str], object] = lambda text: None,
    ) -> None:
        """`log` is told what the visitor is not: why a run failed, in full."""
        source.runner.catch_up()
        graph = source.graph.draft()
        self._visit, self._home, self._log = visit, graph.folder or Path.cwd(), log
        fence = VisitorFence(visit, self._home, shared_folders)
        # With a cache, what a visitor gave would outlive the visit.
        self._workspace = Workspace(graph, source.services._replace(fence=fence, cache=None))
        self._block = self._workspace.as_block()
        self._kinds = {step.input_name: _upload_kind(step) for step in self._workspace.runner.plan().input_steps}
        self._authored = {node.id: node.values for node in graph.nodes.values()}
        self._run: Run | None = None
        self._concluded: Run | None = None
        self._is_revealed = self._is_outdated = False

        self._fields = FieldRows(self._block.input_pins, Scope(str), self._edited, {}, self._control_for)
        self._run_button = button(tr("Run"), self._start, "jb-primary", "jb-icon-run")
        self._stop_button = button(tr("Stop"), self._workspace.runner.stop, "jb-icon-stop", disabled=True)
        self._status, self._failures, self._approval = Panel("jb-app-status"), Panel("jb-app-failures"), Stack()
        self._results = Results(visit, self._home, self._workspace)
        about = graph.description and markdown_html(graph.description)
        title = Panel("jb-app-title", value=join(tag("h1", graph.name), about))
        actions = Stack([self._run_button, self._stop_button, self._status], "jb-actions")
        form = Stack([self._fields, actions, self._failures, self._approval], "jb-app-form")
        super().__init__([shared(PageSupport), title, form, self._results], "jb-root", "jb-app")
        self._follower = Follower(self._workspace, self._draw)

    def _control_for(self, request: Request) -> tuple[Any, str]:
        kind = self._kinds.get(request.spec.name)
        return (UploadControl(request, kind, self._visit), "") if kind else control_for(request)

    def _check(self) -> list[Complaint]:
        complaints = check_values(self._block.input_schema, self._fields.given)
        self._fields.complain(complaints, self._is_revealed)
        return complaints

    def _edited(self, name: str, value: Any) -> None:
        self._check()
        self._is_outdated = True
        self._follower.draw_now()

    def _start(self) -> None:
        if self._workspace.runner.active:
            return
        self._is_revealed = True
        if self._check():
            focus(self._fields.first_error() or self._fields)
            return
        inputs = {name: value for name, value in self._fields.given.items() if value is not UNSET}
        with self._follower.lock:
            shutil.rmtree(self._visit.begin_run(), ignore_errors=True)
            self._run, self._is_outdated, self._failures.value = None, False, ""
            self._results.draw({}, has_ended=False)
            try:
                self._run = self._workspace.runner.start(inputs, everything=True)
                self._workspace.runner.auto_run = True  # from now on the results follow a selection in a chart
            except BlocksError as error:
                self._log(str(error))
                self._status.value, self._failures.value = "", broken_html()
        self._follower.draw_now()

    def _draw(self) -> None:
        run = self._run and self._workspace.runner.last_run
        if run is None:
            return
        status = run.status
        has_ended = status not in ("running", "review")
        self._run_button.disabled, self._stop_button.disabled = not has_ended, has_ended
        self._status.value = self._status_html(run, has_ended=has_ended)
        set_class(self._results, "jb-dimmed", self._is_outdated)
        reviews = run.reviews[:1]
        if reviews != [card.review for card in self._approval.children]:
            self._approval.replace(map(Approval, reviews))
        if self._concluded is not run:
            self._results.draw(run._state.records, has_ended=has_ended)
            if has_ended:
                self._conclude(run)

    def _status_html(self, run: Run, *, has_ended: bool) -> Markup:
        name = tag(
            "span", translate(STATUS_NAMES[run.status]), class_="jb-status", data_state=run.status, role="status"
        )
        if has_ended:
            outdated = self._is_outdated and tr("The form has changed since. Run again to update.")
            if not outdated and run is not self._run and self._workspace.runner.results.held_back:
                outdated = tr("The selection has changed since. Run again to update the rest.")
            return tag("div", name, outdated and tag("span", outdated), class_="jb-status-line")
        records = [each for each in run._state.records.values() if not each.step.is_note]
        running = [each for each in records if each.status == "running" and each.ended is None]
        fractions = [(each.progress and each.progress[0]) or 0 for each in running]
        done = sum(each.ended is not None for each in records) + sum(fractions)
        bar = tag("progress", value=round(done / max(len(records), 1), 3), aria_label=tr("Progress"))
        doing = next(((each.progress and each.progress[1]) or title_for(each.step) for each in running), "")
        return tag(
            "div", name, bar, tag("span", clip(self._visit.without_folders(doing), 200)), class_="jb-status-line"
        )

    def _conclude(self, run: Run) -> None:
        self._concluded = run
        lines = {
            line: None
            for record, others in culprits(run._state.records)
            for failure in record.failures[:MOST_FAILURES_SHOWN]
            for line in failure_lines(record.step, failure, others, self._visit, self._home)
        }
        self._failures.value = join(
            *(
                tag("div", tag("b", title), ": ", text, class_="jb-failure", role="alert")
                for title, text in list(lines)[:MOST_FAILURES_SHOWN]
            )
        )
        for failure in run.errors[:MOST_FAILURES_SHOWN]:
            self._log(f"{failure}\n{failure.traceback}".strip())
        self._drop_selections_that_fail(run)

    def _drop_selections_that_fail(self, run: Run) -> None:
        """One may not fit the visitor's next file, and then there is no chart in which to clear it."""
        graph = self._workspace.graph
        for node_id, values in self._authored.items():
            record = run._state.records.get(node_id)
            if record is not None and record.failures and gives_chart(record.step):
                with graph.edit(by_user=False, starts_runs=False):
                    store_values(graph, node_id, {"selection": values.get("selection", UNSET)})

    def close(self) -> None:
        if self.comm is not None and hasattr(self, "_follower"):
            self._follower.stop()
            self._workspace.runner.stop()
        super().close()
