"""The blocks for logic, inputs, clocks and streams, beyond their own examples."""

import datetime
import json
from typing import Literal

import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks as b
from jupyter_blocks.cli import main
from tests.blocks.helpers import failure, outputs, result

TABLE = pd.DataFrame({"kg": [3, None]})


@pytest.mark.parametrize(
    ("block", "inputs", "expected"),
    [
        (b.CalculatorBlock, {"operation": "Add", "a": 1, "b": 1.5, "round_result": True}, {"result": 2}),
        (b.ConditionBlock, {"value1": "9", "operator": ">", "value2": "10"}, {"result": False, "no_output": 10}),
        (b.ConditionBlock, {"value1": "007", "operator": "<", "value2": 9}, {"result": True, "yes_output": "007"}),
        (b.IfInputMatchesBlock, {"input": [1], "value": "[1]"}, {"result": True, "yes_output": None}),
        (b.IfInputMatchesBlock, {"input": 3, "value": 3.5}, {"result": False, "no_output": None}),
        (b.IfInputMatchesBlock, {"input": 1, "value": True}, {"result": False, "no_output": None}),
        (b.IfInputMatchesBlock, {"input": None, "value": None}, {"result": True, "yes_output": None}),
        (b.StoreValueBlock, {"input": 1, "data": TABLE.iloc[:0]}, {"output": 1}),
        (b.AgentTableInputBlock, {"name": "t", "value": None}, {"result": []}),
        (b.AgentTableInputBlock, {"name": "t", "value": TABLE}, {"result": [{"kg": 3}, {"kg": None}]}),
        (b.DecimalInputBlock, {"name": "n", "value": "2.5"}, {"result": 2.5}),
        (b.AgentDateInputBlock, {"name": "d", "value": "2026-01-31"}, {"result": datetime.date(2026, 1, 31)}),
    ],
)
def test_results(block, inputs, expected):
    assert outputs(block, **inputs) == list(expected.items())


@pytest.mark.parametrize(
    ("block", "inputs", "cause"),
    [
        (b.CalculatorBlock, {"operation": "Divide", "a": 1, "b": 0}, "divided by zero"),
        (b.CalculatorBlock, {"operation": "Power", "a": -1, "b": 0.5}, "not a real number"),
        (b.ConditionBlock, {"value1": "a", "operator": ">", "value2": 1}, "cannot be compared"),
        (b.StepThroughItemsBlock, {"items_str": "3"}, "list or a dictionary"),
        (b.AgentNumberInputBlock, {"name": "n", "value": 2.5}, "whole number"),
        (b.AgentShortTextInputBlock, {"name": "city"}, "'city' has no value"),
        (b.AgentDropdownInputBlock, {"name": "c", "value": "Olso", "options": ["Oslo"]}, "Did you mean 'Oslo'"),
        (b.AgentFileInputBlock, {"name": "f", "value": "gone.txt"}, "There is no file 'gone.txt'"),
        (b.DecimalInputBlock, {"name": "n", "value": "nan"}, "finite"),
        (b.FilesInputBlock, {"name": "f", "value": [__file__, "gone.txt"]}, "There is no file 'gone.txt'"),
        (b.FolderInputBlock, {"name": "f", "value": "gone"}, "There is no folder 'gone'"),
        (b.FolderInputBlock, {"name": "f", "value": __file__}, "is a file"),
        (b.GetCurrentDateBlock, {"offset": 10**7}, "outside the years"),
        (
            b.GetCurrentDateBlock,
            {"format_type": {"discriminator": "iso8601", "timezone": "Europe/Olso"}},
            "Europe/Oslo",
        ),
    ],
)
def test_what_would_be_a_quiet_wrong_result_fails(block, inputs, cause):
    assert cause in failure(block, **inputs)


def test_the_offset_counts_back_from_today():
    before = datetime.datetime.now(datetime.UTC).date()
    day = datetime.date.fromisoformat(result(b.GetCurrentDateBlock, trigger="go", offset="3"))
    assert before <= day + datetime.timedelta(3) <= datetime.datetime.now(datetime.UTC).date()


@pytest.mark.parametrize("items", [[[1, 2], [], "[3]", None, {"a": 1}], [[1, 2]], []])
def test_collect_keeps_each_item_whole(items):
    flow = jb.Flow()
    collect = flow.add(b.CollectBlock, items=flow.add(b.StepThroughItemsBlock, items=items).outputs.item)
    assert flow.run().values(collect.outputs.items) == [items]


def test_printing_needs_no_review(capsys):
    assert b.PrintToConsoleBlock()(text={"a": 1})["status"] == "printed"
    assert capsys.readouterr().out == "{'a': 1}\n"


def test_typed_inputs_give_a_flow_its_fields():
    flow = jb.Flow()
    flow.add(b.AgentDropdownInputBlock, name="city", options=["Oslo", "Lima"])
    flow.add(b.AgentLongTextInputBlock, name="letter")
    flow.add(b.AgentFileInputBlock, name="file")
    flow.add(b.AgentToggleInputBlock, name="loud")
    fields = flow.as_block().input_schema.jsonschema()["properties"]
    assert (fields["city"]["enum"], fields["letter"]["format"], fields["loud"]["default"]) == (
        ["Oslo", "Lima"],
        "long-text",
        False,
    )
    assert [pin.name for pin in flow.as_block().path_pins] == ["file"]


def test_files_and_folders_start_from_the_flows_folder_or_the_shells(tmp_path, capsys):
    (tmp_path / "flows/data").mkdir(parents=True)
    for name in ("flows/data/a.txt", "b.txt", "c.txt"):
        (tmp_path / name).write_text(name)
    flow = jb.Flow.open(tmp_path / "flows/read.flow.json")
    folder = flow.add(b.FolderInputBlock, name="folder", value="data")
    files = flow.add(b.FilesInputBlock, name="files", value=["data/a.txt"])
    each = flow.add(b.StepThroughItemsBlock, items=files.outputs.result)
    flow.add(
        b.AgentOutputBlock, name="text", value=flow.add(b.FileReadBlock, file_input=each.outputs.item).outputs.content
    )
    run = flow.run()
    assert (run[folder.outputs.result], run.outputs["text"]) == (str(tmp_path / "flows/data"), ["flows/data/a.txt"])
    assert main(["run", str(flow.path), "-i", "files=b.txt", "-i", "files=c.txt"]) == 0
    assert json.loads(capsys.readouterr().out) == {"text": ["b.txt", "c.txt"]}


def test_plain_titles_leave_names_and_ids_as_they_were():
    flow = jb.Flow()
    nodes = [flow.add("AgentNumberInputBlock", name="n"), flow.add(b.AgentOutputBlock, name="out")]
    assert [(node.id, node.block.info().name) for node in nodes] == [
        ("agent_number_input", "Number input"),
        ("agent_output", "Flow output"),
    ]
    assert not [block for block in jb.registry if block.is_built_in and block.info().name.startswith("Agent ")]


def test_an_input_that_is_none_of_a_pins_choices_is_told_them():
    def weigh(unit: Literal["kg", "lb"]) -> str:
        return unit

    flow = jb.Flow()
    flow.add(jb.block(weigh), unit=flow.add(b.AgentInputBlock, name="unit", value="stone").outputs.result)
    with pytest.raises(jb.BlocksError, match=r"unit takes one of its choices, but got 'stone'\. Choose from: kg, lb"):
        flow.run()
