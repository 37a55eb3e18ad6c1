"""Which items failed or dropped out, and what the views say while a run goes on."""

import json
import threading

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.widgets.outputs.run_view import RunView
from tests.widgets.helpers import act, command, html_of, wait_until, words_of


@jb.block
def invert(x: float, key: str = jb.SchemaField(default="", secret=True)) -> float:
    return 1 / x


@jb.block
def keep(value) -> object:
    return value


@jb.block
def both(a, b) -> list:
    return [a, b]


def stream_of(*items):
    flow = jb.Flow()
    return flow, flow.add(blocks.StepThroughItemsBlock, "rows", items=list(items)).outputs.item


def canvas_of(editor):
    return editor.children[1]


def test_a_failure_has_its_items_position_in_the_source_and_its_inputs():
    flow, row = stream_of({"x": 1}, {}, {"x": 0}, {"x": 2}, {"x": 0})
    node = flow.add(invert, x=row["x"], key="hunter2-key").configure(concurrency=3)
    form = jb.BlockForm(node)
    run = form.run(check=False)
    assert [(each.position, each.inputs["x"]) for each in run.errors] == [(3, 0), (5, 0)]
    assert run.errors[0].with_position == "invert: float division by zero (item 3)"
    assert "Item 3 x = 0 Run again Item 5 x = 0" in words_of(form)
    assert "2 of 4 failed. Which: 3, 5" in words_of(form)
    act(form, "failed")
    act(form, "toggle", [1])
    act(form, "toggle", [1, 1])
    name, content = act(form, "download_failed")
    assert name == "invert-failed.json"
    assert [(each["item"], each["inputs"]["x"]) for each in json.loads(content)] == [(3, 0), (5, 0)]
    assert "key **********" in words_of(form)
    assert "hunter2" not in html_of(form) + content.decode() + repr(run.errors[0].inputs)


def handled(flow, item):
    node = flow.add(invert, "step", x=item)
    flow.add(keep, "handler", value=node.outputs.error)
    return node.outputs.result


def unpaired(flow, item):
    test = flow.add(blocks.ConditionBlock, value1=item, operator=">", value2=0)
    return flow.add(both, "step", a=item, b=test.outputs.yes_output).outputs.result


def lacking(flow, item):
    return flow.add(keep, "step", value=item["x"]).outputs.result


@pytest.mark.parametrize(
    ("lose", "items", "words"),
    [
        (handled, [1, 0, 2], "went to the error pin"),
        (unpaired, [1, 0, 2], "found no partner: 1"),
        (lacking, [{"x": 1}, {"x": None}, {"x": 2}], "was missing or None: 1"),
    ],
)
@pytest.mark.parametrize("in_sub_flow", [False, True])
def test_an_item_that_drops_out_is_a_warning_on_the_run(lose, items, words, in_sub_flow):
    flow, item = stream_of(*items)
    if in_sub_flow:
        inner = jb.Flow("Inner")
        given = inner.add(blocks.AgentInputBlock, name="items").outputs.result
        inner_item = inner.add(blocks.StepThroughItemsBlock, items=given).outputs.item
        inner.add(blocks.AgentOutputBlock, name="kept", value=lose(inner, inner_item))
        kept = flow.add(inner, "step", items=items).outputs.kept
    else:
        kept = lose(flow, item)
    end = flow.add(blocks.CollectBlock, "end", items=kept)
    editor, form = jb.FlowEditor(flow), jb.BlockForm(end)
    run = flow.run()
    assert (run.status, len(run[end.outputs.items])) == ("completed", 2)
    (warning,) = run.warnings
    assert warning.startswith("step: ") and flow.update().warnings == [warning]
    for text in (
        warning,
        repr(run),
        words_of(form),
        words_of(RunView(run)),
        canvas_of(editor).toolbar["warning"]["text"],
    ):
        assert words in text
    flow["step" if in_sub_flow else "rows"].set(items=items[::2])
    wait_until(lambda: canvas_of(editor).toolbar["warning"] is None)
    assert flow.update().warnings == []


def test_a_branch_that_is_not_taken_is_no_warning():
    flow, item = stream_of(1, 0, 2)
    test = flow.add(blocks.ConditionBlock, value1=item, operator=">", value2=0)
    flow.add(keep, value=test.outputs.yes_output)
    once = flow.add(keep, value={"x": 0}).outputs.result
    flow.add(both, a=once, b=once["y"])
    assert flow.run().warnings == []


def test_run_up_to_here_leaves_a_run_in_progress_alone():
    gate = threading.Event()

    @jb.block
    def slow(x: int) -> int:
        gate.wait(60)
        return x

    flow = jb.Flow()
    first, beside = flow.add(keep, "first", value=1), flow.add(keep, "beside", value=1)
    last = flow.add(keep, "last", value=flow.add(slow, "slow", x=first.outputs.result).outputs.result)
    editor = jb.FlowEditor(flow)
    command(editor, "run")
    run = flow.last_run
    wait_until(lambda: (flow["slow"].status, beside.status) == ("running", "completed"))

    def up_to(node_id):
        return command(editor, "run_upto", nodes=[node_id]).get("notice", {}).get("text")

    assert up_to("first") == "This node and those above it are up to date."
    assert up_to("last") == "This is already running."
    assert (flow.last_run, canvas_of(editor).states["last"]["status"]) == (run, "waiting")
    assert "Waiting" in words_of(jb.BlockForm(last))
    beside.set(value=2)
    assert up_to("beside") is None
    assert (flow.last_run.wait(60)[beside.outputs.result], run.status) == (2, "running")
    first.set(value=3)
    assert "was stopped" in up_to("last")
    gate.set()
    assert (run.wait(60).status, flow.last_run.wait(60)[last.outputs.result]) == ("cancelled", 3)
