"""The flow's recorded runs: to look through, to compare, and to take inputs back from."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence

from markupsafe import Markup

from ...core.language import tr, translate
from ...core.secrets.redaction import clip
from ...flow import Flow, workspace_of
from ...formats.run_inputs import Difference, bring_back, differences, inputs_of, shown_inputs, steps_by_path, unknown
from ...graph.titles import short_name, without_uuids
from ...store.history import RecordedNode, RecordedRun
from ..markup import join, tag
from ..outputs.status import STATUS_NAMES, duration_text
from ..page import Panel

MOST_NODES_SHOWN = 100
MOST_NAMED = 5
LONGEST_GLANCE = 90
_NAMES = {str(status): name for status, name in STATUS_NAMES.items()}


class EarlierRuns(Panel):
    """It reads the store only while it is open."""

    def __init__(self, flow: Flow) -> None:
        super().__init__(
            "jb-history",
            toggle=self._toggle,
            pick=self._pick,
            compare=self._toggle_comparison,
            bring_back=self._bring_back,
        )
        self._flow, self._workspace = flow, workspace_of(flow)
        self._is_open = False
        self._picked = ""
        self._other: str | None = None
        """The run that the picked one is compared with; empty while it is being chosen."""
        self._said: tuple[int, str] = (0, "")
        """About the inputs that were brought back, with the version of the graph that it holds for."""
        self._drawn_for: object = None
        self._names: dict[str, str] = {}

    def _toggle(self, _: str) -> None:
        self._is_open = not self._is_open
        self.draw()

    def _pick(self, run_id: str) -> None:
        if self._other is not None and run_id != self._picked:
            self._other = run_id
        else:
            self._picked, self._other, self._said = "" if run_id == self._picked else run_id, None, (0, "")
        self.draw()

    def _toggle_comparison(self, _: str) -> None:
        self._other = "" if self._other is None else None
        self.draw()

    def _bring_back(self, run_id: str) -> None:
        workspace = self._workspace
        recorded = next((run.inputs for run in self._flow.history() if run.id == run_id), None)
        if recorded is None:
            return
        before = workspace.runner.plan()
        with workspace.history().one_step():
            bring_back(before, recorded)
        plan = workspace.runner.plan()
        now = inputs_of(plan, {})
        is_changed = bool(differences(inputs_of(before, {}), now))
        text = tr("The inputs are back. You can undo this.") if is_changed else tr("No value had to change.")
        left = [self._place(each.path, each.pin) for each in differences(recorded, now)]
        if left:
            text += " " + tr("Still not as in that run: {places}.", places=_some(left))
        self._said = (plan.version, " ".join(filter(None, [text, self._unknown_text(unknown(recorded))])))
        self.draw()

    def draw(self) -> None:
        flow, workspace = self._flow, self._workspace
        said = self._said[1] if self._said[0] == workspace.graph.version else ""
        shown = (self._is_open, self._picked, self._other, said)
        state = (shown, flow.path, flow.last_run, bool(workspace.runner.active))
        if state == self._drawn_for:
            return
        self._drawn_for = state
        toggle = self._disclosure("toggle", "", self._is_open, tr("Earlier runs"))
        if not self._is_open:
            self.value = toggle
            return
        self._names = {path: short_name(step.data) for path, step in steps_by_path(workspace.runner.plan()).items()}
        runs = flow.history()
        none = tr("No run is recorded yet.") if flow.path else tr("Runs are recorded once the flow has a file.")
        lines = [self._run(run, earlier, runs, said) for run, earlier in itertools.zip_longest(runs, runs[1:])]
        self.value = join(toggle, *lines or [tag("div", none, class_="jb-help")])

    def _disclosure(self, action: str, argument: str, is_open: bool, *content: object, **more: object) -> Markup:
        expanded = str(is_open).lower()
        return self.button(action, argument, *content, class_="jb-disclosure", aria_expanded=expanded, **more)

    def _run(self, run: RecordedRun, earlier: RecordedRun | None, runs: list[RecordedRun], said: str) -> Markup:
        is_open = run.id == self._picked
        status, is_other = _status(run.status, run.duration), run.id == self._other
        line = self._disclosure("pick", run.id, is_open, _time(run), status, aria_current=is_other and "true")
        if not is_open:
            return tag("div", line, self._glance(run, earlier), class_="jb-history-run")
        actions = tag(
            "div",
            run.inputs is not None and self.button("bring_back", run.id, tr("Bring back its inputs"), class_="jb-link"),
            len(runs) > 1 and self.switch("compare", tr("Compare"), self._other is not None),
            class_="jb-bar",
        )
        other = next((each for each in runs if each.id == self._other), None)
        if other is not None:
            body = self._comparison(*sorted([run, other], key=lambda each: each.started))
        elif self._other is not None:
            body = tag("div", tr("Click the run to compare it with."), class_="jb-help")
        else:
            body = self._details(run)
        remark = bool(said) and tag("div", said, class_="jb-remark jb-filled", role="status")
        return tag("div", line, actions, remark, body, class_="jb-history-run")

    def _glance(self, run: RecordedRun, earlier: RecordedRun | None) -> Markup | None:
        """What was changed for this run, by which a person knows it."""
        if run.inputs is None or earlier is None or earlier.inputs is None:
            return None
        changes = differences(earlier.inputs, run.inputs)[:MOST_NAMED]
        text = ", ".join(f"{self._place(each.path, each.pin)}: {each.after or _absent(each)}" for each in changes)
        return tag("div", clip(text, LONGEST_GLANCE), class_="jb-help jb-glance") if text else None

    def _details(self, run: RecordedRun) -> Markup:
        inputs = run.inputs or {}
        nodes = (
            _node(self._place(path), shown_inputs(inputs[path]) if path in inputs else {}, run.nodes.get(path))
            for path in list({**inputs, **run.nodes})[:MOST_NODES_SHOWN]
        )
        return join(run.inputs is None and tag("div", _no_inputs(), class_="jb-help"), *nodes)

    def _comparison(self, older: RecordedRun, newer: RecordedRun) -> Markup:
        if older.inputs is None or newer.inputs is None:
            changes, note = [], _no_inputs()
        else:
            changes = differences(older.inputs, newer.inputs)
            note = "" if changes else tr("The recorded inputs are the same.")
            note += " " + self._unknown_text(dict.fromkeys([*unknown(older.inputs), *unknown(newer.inputs)]))
        outcomes = _outcomes(older, newer)
        return tag(
            "div",
            tag("div", tag("del", _time(older)), " → ", tag("ins", _time(newer)), class_="jb-help"),
            tag("b", tr("Inputs")),
            *map(self._difference, changes[:MOST_NODES_SHOWN]),
            tag("div", note, class_="jb-help"),
            tag("b", tr("Results")),
            *map(self._difference, outcomes[:MOST_NODES_SHOWN]),
            not outcomes and tag("div", tr("No recorded preview differs."), class_="jb-help"),
            class_="jb-nested jb-comparison",
        )

    def _difference(self, change: Difference) -> Markup:
        before, after = (self._readable(each or _absent(change)) for each in (change.before, change.after))
        place = tag("span", self._place(change.path, change.pin), ": ", class_="jb-help")
        return tag("div", place, tag("del", before), " → ", tag("ins", after))

    def _unknown_text(self, pins: Iterable[tuple[str, str]]) -> str:
        places = [self._place(*each) for each in pins]
        return tr("Not recorded, so perhaps different: {places}.", places=_some(places)) if places else ""

    def _place(self, path: str, pin: str | None = None) -> str:
        outer, _, _ = path.rpartition("/")
        name = self._names.get(path, path)
        name = f"{self._place(outer)} › {name}" if outer in self._names and path in self._names else name
        return f"{name} › {pin}" if pin else name

    def _readable(self, text: str) -> str:
        return without_uuids(text, self._workspace.graph)


def _outcomes(older: RecordedRun, newer: RecordedRun) -> list[Difference]:
    """Of the nodes that both runs recorded."""
    found = []
    for node_id in [node_id for node_id in newer.nodes if node_id in older.nodes]:
        one, other = older.nodes[node_id], newer.nodes[node_id]
        if (one.status, one.error) != (other.status, other.error):
            found.append(Difference(node_id, None, *(each.error or _word(each.status) for each in (one, other))))
        changed = [pin for pin, line in one.previews.items() if other.previews.get(pin, line) != line]
        found += [Difference(node_id, pin, one.previews[pin], other.previews[pin]) for pin in changed]
    return found


def _absent(change: Difference) -> str:
    return tr("(not in the flow)") if change.pin is None else tr("(not set)")


def _no_inputs() -> str:
    return tr("An earlier release recorded this run, without its inputs.")


def _some(places: Sequence[str]) -> str:
    return ", ".join(places[:MOST_NAMED]) + ", …" * (len(places) > MOST_NAMED)


def _time(run: RecordedRun) -> str:
    return f"{run.started:%Y-%m-%d %H:%M:%S}"


def _word(status: str) -> str:
    return translate(_NAMES.get(status, status))


def _status(status: str, duration: float | None) -> Markup:
    words = [_word(status), *([] if duration is None else [duration_text(duration)])]
    return tag("span", " · ".join(words), class_="jb-status jb-help", data_state=status)


def _node(name: str, inputs: dict[str, str], node: RecordedNode | None) -> Markup:
    """`node` is None where earlier results were reused, and inside a sub-flow."""
    given = {pin: line for pin, line in inputs.items() if not line.startswith("← ")}
    if node is None and not given:
        return join()
    return tag(
        "div",
        tag("div", tag("b", name), node and _status(node.status, node.duration), class_="jb-status-line"),
        *(tag("div", f"{pin} = {line}", class_="jb-given") for pin, line in given.items()),
        node and node.error and tag("div", node.error, class_="jb-error"),
        *(tag("div", f"{pin}: {line}", class_="jb-arrived") for pin, line in (node.previews if node else {}).items()),
        class_="jb-nested",
    )
