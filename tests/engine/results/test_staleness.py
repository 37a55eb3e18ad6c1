"""Rule 10, and running after edits."""

import gc
import itertools
import os
import weakref
from pathlib import Path
from typing import Any

import pandas as pd
import pytest
import traitlets

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.core.kernel import after_cell
from jupyter_blocks.engine.results import latest
from tests.engine.parts import add, costly, count, gather, held, plus, refuse, same, send, until


class Slider(traitlets.HasTraits):
    value = traitlets.Int()


def chain(flow: jb.Flow) -> Any:
    """a > b > c, and d by itself."""
    last = add(flow, plus, "c", x=add(flow, plus, "b", x=add(flow, plus, "a", x=0)))
    flow.add(plus, "d", x=5)
    return last


def statuses(flow: jb.Flow) -> dict[str, str]:
    return {node.id: node.status for node in flow.nodes}


def cell(source: str, notebook: dict[str, Any]) -> None:
    notebook.update(__name__="__main__", jb=jb)
    exec(source, notebook)


EDITS = {
    "value": (lambda flow: flow["b"].set(y=2), "bc"),
    "same value": (lambda flow: flow["a"].set(x=0), ""),
    "equal value of another type": (lambda flow: flow["a"].set(x=0.0), "abc"),
    "value changed and changed back": (lambda flow: flow["a"].set(x=1).set(x=0), ""),
    "new wire": (lambda flow: flow.connect(flow["d"].outputs.result, flow["c"].inputs.y), "c"),
    "moved wire": (lambda flow: flow["b"].set(x=flow["d"].outputs.result), "bc"),
    "wire replaced by a value": (lambda flow: flow["c"].set(x=2), "c"),
    "ordering link": (lambda flow: flow.connect(flow["c"], flow["d"]), "d"),
    "block": (lambda flow: flow.add(same, "b"), "bc"),
    "invalidate": (lambda flow: flow["b"].invalidate(), "bc"),
    "options": (lambda flow: flow["b"].configure(concurrency=2), ""),
    "node removed below": (lambda flow: flow.remove("c"), ""),
}


@pytest.mark.parametrize("name", EDITS)
def test_an_update_fires_what_changed_and_what_follows(flow, name):
    edit, stale = EDITS[name]
    chain(flow)
    assert set(statuses(flow).values()) == {"idle"}
    flow.run()
    edit(flow)
    assert {id for id, status in statuses(flow).items() if status == "stale"} == set(stale)
    assert flow.update().fired == dict.fromkeys(stale, 1)
    assert flow.update().fired == {}


def test_an_update_holds_reused_values_and_upto_stops_there(flow):
    last = chain(flow)
    flow.run()
    flow["a"].set(x=10)
    run = flow.update(upto=flow["b"])
    assert (run.fired, run[flow["d"].outputs.result], last in run) == ({"a": 1, "b": 1}, 6, False)
    assert flow["c"].status == "stale"
    assert (flow.update().fired, flow.last_run[last]) == ({"c": 1}, 13)


def test_a_failed_node_is_tried_again_and_a_handled_one_only_when_it_loses_its_handler(flow):
    node = flow.add(refuse, x=add(flow, same, x=1), bad=1)
    flow.run(check=False)
    assert flow.update(check=False).fired == {"refuse": 1}
    flow.add(same, "handler", x=node.outputs.error)
    flow.update()
    assert flow.update().fired == {}
    flow.remove("handler")
    assert flow.update(check=False).status == "failed"


def test_a_handler_removed_during_the_run_does_not_hide_the_failure(flow, gate):
    node = flow.add(refuse, x=add(flow, held, x=1, gate=gate), bad=1)
    flow.add(same, "handler", x=node.outputs.error)
    run = flow.start()
    flow.remove("handler")
    assert node.status == "stale"
    gate.open()
    assert run.wait().status == "completed"
    assert flow.update(check=False).status == "failed"


def test_run_inputs_make_their_nodes_stale(flow):
    a, b = (add(flow, blocks.AgentInputBlock, name, name=name, value=0) for name in "ab")
    flow.add(blocks.AgentOutputBlock, "out", name="sum", value=add(flow, plus, x=a, y=b))
    assert flow.run({"a": 1, "b": 2}).outputs == {"sum": [3]}
    run = flow.update({"a": 1, "b": 5})
    assert (run.outputs, set(run.fired)) == ({"sum": [6]}, {"b", "plus", "out"})
    assert flow.update().outputs == {"sum": [0]}
    with pytest.raises(jb.FlowError, match=r"no input 'aa'\. Did you mean 'a'"):
        flow.run({"aa": 1})


def test_an_overwritten_csv_is_read_again(flow, tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("a\n1\n")
    table = flow.add(blocks.ReadTableBlock, path=str(path)).outputs.table
    flow.run()
    assert flow.update().fired == {}
    path.write_text("a\n22\n")
    assert flow.update()[table]["a"].tolist() == [22]


def test_a_path_that_arrives_on_a_link_is_watched_by_its_time_too(flow, tmp_path):
    @jb.block
    def read(path: Path) -> str:
        return path.read_text()

    (path := tmp_path / "text").write_text("old")
    text = add(flow, read, path=add(flow, same, x=str(path)))
    flow.run()
    path.write_text("new")
    os.utime(path, (0, 0))
    run = flow.update()
    assert (run[text], run.fired) == ("new", {"read": 1})


def test_saving_a_flow_beside_another_file_of_the_same_name_makes_its_reader_stale(flow, tmp_path, monkeypatch):
    for folder, text in ((tmp_path, "a\n1\n"), (tmp_path / "other", "a\n2\n")):
        folder.mkdir(exist_ok=True)
        (folder / "data.csv").write_text(text)
    monkeypatch.chdir(tmp_path)
    table = flow.add(blocks.ReadTableBlock, path="data.csv").outputs.table
    flow.run()
    flow.save("flow.json")
    assert flow.update().fired == {}
    flow.save("other/flow.json")
    assert flow.update()[table]["a"].tolist() == [2]


def test_rebinding_a_global_that_the_function_or_its_helper_names_makes_it_stale(flow):
    cell("RATE = 2\ndef helper(x): return x * RATE\n@jb.block\ndef scale(x: int): return helper(x)", notebook := {})
    scaled = add(flow, notebook["scale"], x=5)
    flow.run()
    cell("RATE = 2; OTHER = 1", notebook)
    assert flow.update().fired == {}
    cell("RATE = 3", notebook)
    assert flow.update()[scaled] == 15
    cell("def helper(x): return -x", notebook)
    assert flow.update()[scaled] == -5


def test_a_slow_machine_does_not_keep_a_status_from_following_a_global(flow, monkeypatch):
    monkeypatch.setattr(latest, "perf_counter", itertools.count(step=0.05).__next__)
    cell("RATE = 2\n@jb.block\ndef scale(x: int): return x * RATE", notebook := {})
    node = flow.add(notebook["scale"], x=5)
    flow.run()
    assert node.status == "completed"
    notebook["RATE"] = 3
    assert node.status == "stale"

    for rate, status in [(2, "completed"), (4, "stale")]:
        for _ in range(15):  # so many slow looks in a row that their answers are kept for a while
            before = node.status
        notebook["RATE"] = rate
        after_cell.notify()
        assert before != node.status == status


def test_running_a_defining_cell_again_keeps_values_and_wires(flow):
    cell("@jb.block\ndef combine(x: int, y: int) -> int: return x + y", notebook := {})
    node = flow.add(notebook["combine"], x=add(flow, same, x=3), y=4)
    flow.run()
    cell("@jb.block\ndef combine(x: int, y: int) -> int: return x * y", notebook)
    assert node.status == "stale"
    run = flow.update()
    assert (run[node.outputs.result], run.fired) == (12, {"combine": 1})
    cell("@jb.block\ndef combine(y: int) -> int: return y", notebook)
    with pytest.raises(jb.FlowError, match=r"combine\.x: combine has no pin 'x'"):
        flow.update()


def test_setting_a_table_again_counts_as_a_change(flow):
    table = pd.DataFrame({"a": [1]})
    node = flow.add(same, x=table)
    flow.run()
    table.loc[0, "a"] = 2
    node.set(x=table)
    assert flow.update()[node.outputs.result]["a"].tolist() == [2]


def test_a_replaced_result_is_freed_without_the_garbage_collector(flow):
    @jb.block
    def load(n: int) -> pd.DataFrame:
        return pd.DataFrame({"a": [n]})

    node = flow.add(load, n=1)
    flow.add(same, x=node.outputs.result)
    gc.disable()
    try:
        first = weakref.ref(flow.run()[node.outputs.result])
        node.set(n=2)
        flow.update()
        until(lambda: first() is None)
    finally:
        gc.enable()


def test_a_run_keeps_the_flow_as_it_was_at_its_start(flow, gate):
    node = flow.add(plus, x=add(flow, held, x=1, gate=gate), y=10)
    result, doomed = node.outputs.result, add(flow, same, "doomed", x=node.outputs.result)
    run = flow.start()
    gate.reached()
    node.set(y=20)
    flow.remove("doomed")
    flow.add(same, "new", x=result)
    gate.open()
    assert (run.wait()[result], run[doomed], "new" in run.fired) == (11, 11, False)
    assert statuses(flow) == {"held": "completed", "plus": "stale", "new": "idle"}
    assert flow.update()[result] == 21


# auto_run


def test_a_dragged_slider_ends_on_its_last_value_with_no_backlog(flow, gate):
    slider, label = Slider(), Slider()
    node = flow.add(held, x=slider, gate=gate)
    flow.connect(node.outputs.result, label)
    flow.auto_run = True
    slider.value = 1
    gate.reached()
    for value in range(2, 101):
        slider.value = value
    gate.open()
    until(lambda: label.value == 100)
    assert (flow.last_run.wait()[node.outputs.result], gate.arrivals) == (100, 2)


def test_a_slider_that_races_the_ends_of_runs_ends_on_its_last_value(flow):
    slider, label = Slider(), Slider()
    flow.connect(add(flow, plus, x=slider, y=0), label)
    flow.auto_run = True
    for burst in range(1, 40):
        for _ in range(burst):
            slider.value += 1
        until(lambda: label.value == slider.value)


@pytest.mark.parametrize("block", [send, costly])
def test_an_edit_never_starts_a_sensitive_or_costly_block(flow, block):
    first = flow.add(plus, "first", x=1)
    add(flow, same, "below", x=add(flow, block, "guarded", x=first.outputs.result))
    flow.add(same, "beside", x=first.outputs.result)
    flow.run(approve=True)
    flow.auto_run = True
    first.set(x=2)
    assert flow.last_run.wait().fired == {"first": 1, "beside": 1}
    assert statuses(flow) == {"first": "completed", "guarded": "stale", "below": "stale", "beside": "completed"}


def test_an_edit_below_a_costly_block_reuses_its_values(flow):
    jb.settings.kept_values = 2
    node = flow.add(plus, x=add(flow, costly, x=add(flow, count, n=4)))
    gathered = add(flow, gather, items=node.outputs.result)
    flow.run()
    flow.auto_run = True
    node.set(y=10)
    run = flow.last_run.wait()
    assert (run[gathered], set(run.fired)) == ([10, 11, 12, 13], {"plus", "gather"})


def test_a_half_built_node_does_not_keep_the_others_from_running(flow):
    flow.auto_run = True
    flow.add(plus, "unfilled")
    value = add(flow, same, x=1)
    assert (flow.last_run.wait()[value], flow.last_run.status) == (1, "completed")


def test_a_partial_update_does_not_swallow_the_automatic_one(flow, gate):
    other = flow.add(same, x=0)
    flow.auto_run = True
    slow = flow.add(held, x=1, gate=gate)
    gate.reached()
    flow.update(upto=other)
    gate.open()
    until(lambda: slow.status == "completed")


def test_a_wired_widget_does_not_keep_a_discarded_flow_alive():
    slider, flow, thing = Slider(), jb.Flow(), Slider()
    flow.add(same, x={"wired": slider, "stored": [weakref.proxy, (thing,)]})
    flow.auto_run = True
    flow.run()
    alive = weakref.ref(thing)
    del flow, thing
    until(lambda: gc.collect() is not None and alive() is None)
    slider.value = 1
