"""The blocks for text, lists, logic and inputs, beyond their own examples."""

import datetime
import threading
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks as b
from tests.blocks.helpers import failure, outputs, result

TABLE = pd.DataFrame({"kg": [3, None]})
LOOPED = []
LOOPED.append(LOOPED)
Convert = b.UniversalTypeConverterBlock


@pytest.mark.parametrize(
    ("block", "inputs", "expected"),
    [
        (b.CalculatorBlock, {"operation": "Add", "a": 1, "b": 1.5, "round_result": True}, {"result": 2}),
        (b.ConditionBlock, {"value1": "9", "operator": ">", "value2": "10"}, {"result": False, "no_output": 10}),
        (b.ConditionBlock, {"value1": "007", "operator": "<", "value2": 9}, {"result": True, "yes_output": "007"}),
        (b.FindInListBlock, {"list": [1, TABLE], "value": TABLE}, {"index": 1, "found": True}),
        (b.IfInputMatchesBlock, {"input": [1], "value": "[1]"}, {"result": True, "yes_output": None}),
        (b.IfInputMatchesBlock, {"input": 3, "value": 3.5}, {"result": False, "no_output": None}),
        (b.IfInputMatchesBlock, {"input": 1, "value": True}, {"result": False, "no_output": None}),
        (b.IfInputMatchesBlock, {"input": None, "value": None}, {"result": True, "yes_output": None}),
        (b.StoreValueBlock, {"input": 1, "data": TABLE.iloc[:0]}, {"output": 1}),
        (Convert, {"value": " True", "type": "boolean"}, {"value": True}),
        (Convert, {"value": TABLE, "type": "list"}, {"value": [{"kg": 3}, {"kg": None}]}),
        (Convert, {"value": '{"a": 1}', "type": "dictionary"}, {"value": {"a": 1}}),
        (Convert, {"value": datetime.date(2026, 1, 31), "type": "string"}, {"value": "2026-01-31"}),
        (
            b.JSONEncoderBlock,
            {"data": [TABLE, np.int64(1), datetime.time(9)]},
            {"json_str": '[[{"kg":3.0},{"kg":null}],1,"09:00:00"]'},
        ),
        (b.FindInDictionaryBlock, {"input": {"a": None}, "key": "a"}, {"output": None}),
        (b.FindInDictionaryBlock, {"input": ["x", "y"], "key": "1"}, {"output": "y"}),
        (b.FindInDictionaryBlock, {"input": "plain words", "key": "a"}, {"missing": "plain words"}),
        (b.FindInDictionaryBlock, {"input": [{"b": 1}], "key": "a"}, {"missing": [{"b": 1}]}),
        (b.AddToListBlock, {"list": [1, 3], "entry": [2], "position": -1}, {"updated_list": [1, [2], 3]}),
        (b.AddToDictionaryBlock, {"key": "a"}, {"updated_dictionary": {}}),
        (b.FindInListBlock, {"list": [TABLE, 5], "value": 5}, {"index": 1, "found": True}),
        (b.CountItemsBlock, {"collection": TABLE}, {"count": 2}),
        (
            b.FlattenListBlock,
            {"nested_list": [["ab", []], [[1]]]},
            {"flattened_list": ["ab", 1], "length": 2, "original_depth": 3},
        ),
        (b.ZipListsBlock, {"lists": []}, {"zipped_list": [], "length": 0}),
        (b.TextSplitBlock, {"text": "a, b,", "delimiter": ",", "strip": False}, {"texts": ["a", " b", ""]}),
        (
            b.CodeExtractionBlock,
            {"text": "```JSON\r\n{}\r\n```\n```go\nx\n```"},
            {"json_code": "{}", "remaining_text": "```go\nx\n```"},
        ),
        (b.CodeExtractionBlock, {"text": "````md\n```py\nx\n```\n````"}, {"markdown": "```py\nx\n```"}),
        (b.AgentTableInputBlock, {"name": "t", "value": None}, {"result": []}),
        (b.AgentTableInputBlock, {"name": "t", "value": TABLE}, {"result": [{"kg": 3}, {"kg": None}]}),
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
        (b.CountItemsBlock, {"collection": 7}, "7 has no items"),
        (Convert, {"value": "abc", "type": "number"}, "'abc' cannot be converted to number"),
        (Convert, {"value": [1, 2], "type": "number"}, "cannot be converted"),
        (b.JSONEncoderBlock, {"data": [float("nan")]}, "NaN"),
        (b.JSONEncoderBlock, {"data": LOOPED}, "contains itself"),
        (b.JSONEncoderBlock, {"data": object()}, "type object"),
        (b.JSONDecoderBlock, {"json_str": '{\n"a": }'}, "line 2, column 6"),
        (b.JSONDecoderBlock, {"json_str": "[1e999]"}, "too large"),
        (b.JSONDecoderBlock, {"json_str": "[" * 100_000}, "too deeply"),
        (b.StepThroughItemsBlock, {"items_str": "3"}, "list or a dictionary"),
        (b.RowsToTableBlock, {"rows": [{"a.b": 1, "a": {"b": 2}}]}, "called 'a.b'"),
        (b.GetListItemBlock, {"list": [1], "index": 1}, "out of range"),
        (b.RemoveFromListBlock, {"list": [1], "value": 2}, "does not hold 2"),
        (b.RemoveFromDictionaryBlock, {"dictionary": {"price": 1}, "key": "prise"}, "Did you mean 'price'"),
        (b.FlattenListBlock, {"nested_list": LOOPED}, "contains itself"),
        (b.TextReplaceBlock, {"text": "a", "old": "", "new": "b"}, "old:"),
        (b.AgentNumberInputBlock, {"name": "n", "value": 2.5}, "whole number"),
        (b.AgentShortTextInputBlock, {"name": "city"}, "'city' has no value"),
        (b.AgentDropdownInputBlock, {"name": "c", "value": "Olso", "options": ["Oslo"]}, "Did you mean 'Oslo'"),
        (b.AgentFileInputBlock, {"name": "f", "value": "gone.txt"}, "There is no file 'gone.txt'"),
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


def test_inputs_are_never_edited():
    items, entries = [1, 2], {"a": 1}
    flow = jb.Flow()
    held = flow.add(b.StoreValueBlock, input={"items": items, "entries": entries}).outputs.output
    flow.add(b.RemoveFromListBlock, list=held["items"], index=0)
    flow.add(b.AddToListBlock, list=held["items"], entry=3)
    flow.add(b.RemoveFromDictionaryBlock, dictionary=held["entries"], key="a")
    flow.add(b.AddToDictionaryBlock, dictionary=held["entries"], key="b", value=2)
    assert flow.run()[held] == {"items": [1, 2], "entries": {"a": 1}}


def test_a_list_is_cut_by_tokens():
    assert outputs(b.CreateListBlock, values=["a" * 8, "b" * 8, "c" * 40], max_tokens=4) == [
        ("list", ["a" * 8, "b" * 8]),
        ("list", ["c" * 40]),
    ]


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


def asking(**inputs):
    flow = jb.Flow()
    return flow, flow.add(b.HumanInTheLoopBlock, data="draft", name="Send it?", **inputs).outputs


def test_a_person_approves_with_edits():
    flow, pins = asking()
    run = flow.run(approve=lambda review: {"data": review.inputs["data"].upper(), "message": "Louder"})
    assert [run.values(pins[pin]) for pin in ("approved_data", "rejected_data", "review_message")] == [
        ["DRAFT"],
        [],
        ["Louder"],
    ]


def test_a_rejection_is_an_output_and_no_failure():
    flow, pins = asking()
    run = flow.run(approve=lambda review: review.reject("Too rude"))
    assert [run.values(pins[pin]) for pin in ("approved_data", "rejected_data", "review_message")] == [
        [],
        ["draft"],
        ["Too rude"],
    ]


def test_a_question_waits_and_fixed_data_stays_fixed():
    flow, pins = asking(editable=False)
    with pytest.raises(jb.FlowError, match="needs approval"):
        flow.run()
    run, pause = flow.start(), threading.Event()
    while not run.reviews:
        assert run.status in ("running", "review") and not pause.wait(0.005)
    with pytest.raises(jb.BlocksError, match="cannot be edited"):
        run.reviews[0].approve(data="other")
    run.reviews[0].approve()
    run.wait()
    assert run[pins.approved_data] == "draft"


def recalled(flow_name, scope):
    flow = jb.Flow(flow_name)
    node = flow.add(b.RetrieveInformationBlock, key="seen", scope=scope, default_value="nothing")
    return flow.run()[node.outputs.value]


def test_values_are_kept_by_flow_or_for_all():
    assert recalled("One", "within_agent") == "nothing"
    flow = jb.Flow("One")
    flow.add(b.PersistInformationBlock, key="seen", value=None)
    flow.add(b.PersistInformationBlock, key="seen", value={"ids": [2**70]}, scope="across_agents")
    flow.run()
    assert [recalled("One", "within_agent"), recalled("Two", "within_agent")] == [None, "nothing"]
    assert recalled("Two", "across_agents") == {"ids": [2**70]}
    assert "secret" in failure(b.PersistInformationBlock, key="k", value="https://ada:hush@example.com")


def test_a_broken_store_is_not_taken_for_an_empty_one(blocks_home):
    (blocks_home / "store.sqlite").write_text("not a database, though long enough to be read as one")
    with warnings.catch_warnings(action="ignore"):
        assert "cannot be used" in failure(b.RetrieveInformationBlock, key="seen")
        assert "cannot be used" in failure(b.PersistInformationBlock, key="seen", value=1)


def test_a_text_file_is_read_in_its_encoding_or_not_at_all():
    Path("a.txt").write_bytes("one\r\nTromsø\r\nthree".encode("cp1252"))
    assert "Line 2 is not utf-8" in failure(b.FileReadBlock, file_input="a.txt")
    assert result(b.FileReadBlock, file_input="a.txt", encoding="windows-1252", skip_rows=1, row_limit=1) == "Tromsø"
    Path("empty.txt").touch()
    assert result(b.FileReadBlock, file_input="empty.txt") == ""


@pytest.mark.parametrize("base_64", [False, True])
def test_a_file_input_feeds_a_reader(base_64):
    Path("a.txt").write_text("企鹅", "utf-8")
    flow = jb.Flow()
    given = flow.add(b.AgentFileInputBlock, name="file", base_64=base_64)
    read = flow.add(b.FileReadBlock, file_input=given.outputs.result)
    assert flow.run({"file": "a.txt"})[read.outputs.content] == "企鹅"
