"""The blocks for lists, dictionaries and conversions, beyond their own examples."""

import datetime

import numpy as np
import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks as b
from tests.blocks.helpers import failure, outputs

TABLE = pd.DataFrame({"kg": [3, None]})
LOOPED = []
LOOPED.append(LOOPED)
Convert = b.UniversalTypeConverterBlock


@pytest.mark.parametrize(
    ("block", "inputs", "expected"),
    [
        (b.FindInListBlock, {"list": [1, TABLE], "value": TABLE}, {"index": 1, "found": True}),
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
    ],
)
def test_results(block, inputs, expected):
    assert outputs(block, **inputs) == list(expected.items())


@pytest.mark.parametrize(
    ("block", "inputs", "cause"),
    [
        (b.CountItemsBlock, {"collection": 7}, "7 has no items"),
        (Convert, {"value": "abc", "type": "number"}, "'abc' cannot be converted to number"),
        (Convert, {"value": [1, 2], "type": "number"}, "cannot be converted"),
        (b.JSONEncoderBlock, {"data": [float("nan")]}, "NaN"),
        (b.JSONEncoderBlock, {"data": LOOPED}, "contains itself"),
        (b.JSONEncoderBlock, {"data": object()}, "type object"),
        (b.JSONDecoderBlock, {"json_str": '{\n"a": }'}, "line 2, column 6"),
        (b.JSONDecoderBlock, {"json_str": "[1e999]"}, "too large"),
        (b.JSONDecoderBlock, {"json_str": "[" * 100_000}, "too deeply"),
        (b.RowsToTableBlock, {"rows": [{"a.b": 1, "a": {"b": 2}}]}, "called 'a.b'"),
        (b.GetListItemBlock, {"list": [1], "index": 1}, "out of range"),
        (b.RemoveFromListBlock, {"list": [1], "value": 2}, "does not hold 2"),
        (b.RemoveFromDictionaryBlock, {"dictionary": {"price": 1}, "key": "prise"}, "Did you mean 'price'"),
        (b.FlattenListBlock, {"nested_list": LOOPED}, "contains itself"),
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
