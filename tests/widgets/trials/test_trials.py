import datetime
import threading

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.flow import workspace_of
from tests.widgets.helpers import act, alerts_in, command, html_of, press, type_into, wait_until, words_of

gate = threading.Event()


def power(base: int = 2, exponent: int = 1, key: str = jb.SchemaField("", secret=True)) -> int:
    if exponent == 9:
        gate.wait(30)
    return base**exponent


def test_a_sweep_is_refused_stopped_applied_and_outdated():
    flow = jb.Flow()
    node = flow.add(power, "power")
    editor = jb.FlowEditor(flow)
    pane = editor.children[-1]
    command(editor, "select", nodes=["power"])
    assert html_of(editor).count('data-action="vary"') == 2  # none for the secret
    press(editor, "Try several values")
    type_into(pane, "Power › Base", "1..20000")
    press(pane, "Try them")
    assert alerts_in(pane) == ["A sweep takes 10,000 combinations at most, not 20,000."]

    type_into(pane, "Power › Base", "3, 4")
    pane.open_for("power", "exponent")
    type_into(pane, "Power › Exponent", "2, 9")
    press(pane, "Try them")
    wait_until(lambda: "1 of 4 combinations done" in words_of(pane))
    press(pane, "Stop trying")
    wait_until(lambda: "3 2 9 3 9 Not run 4 2 Not run" in words_of(pane))
    gate.set()

    act(pane, "apply", 0)
    act(pane, "apply", 2)
    assert (node.values, "has changed" in words_of(pane)) == ({"base": 4, "exponent": 2}, False)
    command(editor, "undo")
    assert node.values == {"base": 3, "exponent": 2}
    command(editor, "undo")
    assert node.values == {}
    flow.remove(node)
    wait_until(lambda: "The flow has changed since these ran." in words_of(pane))
    act(pane, "apply", 0)
    assert not flow.nodes


@pytest.mark.filterwarnings("ignore::jupyter_blocks.FlowFileWarning")
def test_runs_are_compared_and_their_inputs_come_back_as_one_step(tmp_path):
    flow = jb.Flow.open(tmp_path / "a.flow.json")
    day = flow.add(blocks.AgentDateInputBlock, "day", name="day", value=datetime.date(2026, 1, 1))
    inner = flow.add(power, "inner", base=3)
    outer = flow.add(power, "outer", base=inner.outputs.result, key="hush-then")
    workspace = workspace_of(flow)
    group = workspace.group(["inner"])
    graph = workspace.sub_flow(group).graph
    first = flow.run({"day": datetime.date(2026, 2, 2)})
    editor = jb.FlowEditor(flow)
    command(editor, "enter", nodes=[group])
    command(editor, "select", nodes=["inner"])
    type_into(editor, "Base", "5")
    outer.set(exponent=2, key="hush-now")
    flow.add(power, "late")
    second = flow.run()

    editor = jb.FlowEditor(flow)
    runs = editor.children[2].children[0].children[0].children[-1]
    for action, argument in [("toggle", ""), ("pick", first.id), ("compare", ""), ("pick", second.id)]:
        act(runs, action, argument)
    for difference in [
        "day › value: 2026-02-02 → 2026-01-01",
        "inner › base: 3 → 5",
        "outer › exponent: (not set) → 2",
        "late: (not in the flow) → power",
        "outer › result: 3 → 25",
        "perhaps different: outer › key",
    ]:
        assert difference in words_of(runs)

    def state():
        return day.values["value"].month, graph.nodes["inner"].values["base"], dict(outer.values)

    now, then = state(), (2, 3, {"key": "hush-now"})
    act(runs, "bring_back", first.id)
    assert (state(), "Still not as in that run: late." in words_of(runs)) == (then, True)
    command(editor, "undo")
    assert state() == now
    command(editor, "redo")
    assert (state(), flow.run()[outer.outputs.result]) == (then, 3)
