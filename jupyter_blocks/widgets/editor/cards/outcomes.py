"""How the nodes of a flow stand, as the canvas draws it: their states, glimpses, and the items that dropped out."""

from __future__ import annotations

from ....core.language import tr
from ....core.secrets.redaction import clip
from ....engine.results.dropouts import dropouts_of
from ....engine.results.records import NodeRecord, NodeStatus
from ....engine.results.staleness import Records
from ....graph.graph import Graph
from ....graph.titles import short_name
from ....workspace import Workspace
from ...messages import Glimpse, NodeState, Notice, Offer, OnNodes, ProblemKind
from ...outputs.explanations import failure_text, note_text
from ...outputs.status import detail_of, shown_status
from ..problems import Problems
from .drawing import LONGEST_MESSAGE
from .glimpses import LONGEST_TEXT, glimpse_of


class Outcomes:
    def __init__(self, workspace: Workspace, problems: Problems) -> None:
        self._workspace, self._problems = workspace, problems
        self.states: dict[str, NodeState] = {}
        self.glimpses: dict[str, Glimpse] = {}
        self.warning: Notice | None = None
        self._marked_glimpses: dict[str, tuple[object, Glimpse]] = {}
        self._grounds: object = None

    def refresh(self, *, only_moved: bool) -> bool:
        """False if they still hold: after a mere move, with no run at work, and no file or variable changed."""
        runner = self._workspace.outermost.runner
        plan, results = runner.plan(), runner.results
        grounds = None if runner.active else (plan, runner.last_run, results.records and results.changed(plan))
        if only_moved and grounds is not None and grounds == self._grounds:
            return False
        records, statuses = self._read()
        self.states, self.warning = self._states(records, statuses), self._warning(records, statuses)
        self.glimpses = self._glimpses(records)
        self._grounds = grounds
        return True

    def _read(self) -> tuple[Records, dict[str, NodeStatus]]:
        """Both of one run, though another thread may start the next, or bring back kept results."""
        workspace, results = self._workspace, self._workspace.outermost.runner.results
        while True:
            latest = results.records
            found = dict(workspace.records), workspace.statuses(list(workspace.graph.nodes))
            if results.records is latest:
                return found

    def _states(self, records: Records, statuses: dict[str, NodeStatus]) -> dict[str, NodeState]:
        kinds, graph = self._problems.kinds(), self._workspace.graph
        states = {id: _state(records.get(id), status, kinds.get(id), graph) for id, status in statuses.items()}
        for node_id in self._left_to_run() & states.keys():
            if states[node_id]["status"] == "stale":
                states[node_id]["message"] = tr("Auto-run never starts this node: press Run.")
        return states

    def _left_to_run(self) -> set[str]:
        runner = self._workspace.runner
        steps = runner.plan().steps if runner.auto_run else {}
        return {node_id for node_id in runner.results.held_back & steps.keys() if not steps[node_id].starts_unasked}

    def _warning(self, records: Records, statuses: dict[str, NodeStatus]) -> Notice | None:
        """That items dropped out somewhere, which a card far from the results would tell to nobody."""
        nodes = self._workspace.graph.nodes
        found = [each for record in records.values() for each in dropouts_of(record)]
        places = {each.node_id: nodes.get(each.node_id) for each in found}
        names = {node_id: short_name(node) for node_id, node in places.items() if node}
        found = [each for each in found if each.node_id in names and statuses.get(each.node_id, "stale") != "stale"]
        if not found:
            return None
        first = found[0]
        text = tr("Items dropped out at {node}. {reason}", node=names[first.node_id], reason=first.text)
        others = [names[node_id] for node_id in dict.fromkeys(each.node_id for each in found)][1:]
        also = f" · {tr('Also at: {nodes}', nodes=', '.join(others))}" if others else ""
        show = Offer(label=tr("Show"), command=OnNodes(type="select", nodes=[first.node_id]))
        return Notice(text=clip(text, LONGEST_MESSAGE) + clip(also, LONGEST_MESSAGE), is_error=False, offers=[show])

    def _glimpses(self, records: Records) -> dict[str, Glimpse]:
        drawn: dict[str, tuple[object, Glimpse]] = {}
        for node_id, record in records.items():
            mark = (record, [(kept.count, kept.on_disk) for kept in list(record.kept.values())])
            arriving = record.model_use and record.model_use.text_so_far
            if arriving:
                drawn[node_id] = None, Glimpse(text=" ".join(clip(arriving, LONGEST_TEXT // 2, keep_end=True).split()))
                continue
            earlier = self._marked_glimpses.get(node_id)
            # While a node runs again its last glimpse stays, so that a dragged slider does not make it flicker.
            is_pending = not record.kept and record.status in ("stale", "running")
            drawn[node_id] = earlier if earlier and (earlier[0] == mark or is_pending) else (mark, glimpse_of(record))
        self._marked_glimpses = drawn
        return {node_id: glimpse for node_id, (_, glimpse) in drawn.items() if glimpse}


def _state(record: NodeRecord | None, status: NodeStatus, problem: ProblemKind | None, graph: Graph) -> NodeState:
    state: NodeState = {"status": shown_status(record, status)}
    if problem:
        state["problem"] = problem
    if record is None or status == "stale":
        return state
    state["detail"] = detail_of(record)
    counts = {pin: kept.count for pin, kept in list(record.kept.items()) if kept.count > 1}
    if counts:
        state["counts"] = counts
    if status == "running" and record.progress and record.progress[0] is not None:
        state["progress"] = round(record.progress[0], 2)
    note = " ".join(filter(None, [*record.shortfalls[:1], note_text(record, graph), record.cache_note]))
    if status != "running" and record.model_use:  # its remarks would hide a reply as it arrives
        note = " ".join([note, *record.model_use.remarks]).strip()
    message = failure_text(record, record.failures[0]) if status == "failed" and record.failures else note
    if message:
        state["message"] = clip(message, LONGEST_MESSAGE)
    return state
