"""Joining and stacking tables."""

import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks as b
from jupyter_blocks.core.secrets.redaction import remember
from tests.blocks.helpers import cells, failure, result

LONG = 12345678901234567


@pytest.fixture
def birds():
    """A test fails if a block edits it."""
    table = pd.DataFrame(
        {
            "name": ["ada", "Bo", "Cy (2)", None],
            "kind": ["Gentoo", "gentoo", "Adelie", "Gentoo"],
            "id": ["007", "010", "9", "7"],
            "kg": [5.0, 4.0, None, 3.0],
            "seen": pd.to_datetime(["2026-01-31 14:30", "2026-02-01 00:00", None, "2026-01-01 00:00"]),
            "adult": [True, False, True, True],
        }
    )
    before = table.copy()
    yield table
    pd.testing.assert_frame_equal(table, before)


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        ("left", {"id": ["b", None, "a"], "n": [1, 2, 3], "n (right)": [LONG, None, None]}),
        ("inner", {"id": ["b"], "n": [1], "n (right)": [LONG]}),
        ("right", {"id": ["c", None, "b"], "n": [None, None, 1], "n (right)": [4, 5, LONG]}),
        (
            "outer",
            {"id": ["b", "a", "c", None, None], "n": [1, 3, None, 2, None], "n (right)": [LONG, None, 4, None, 5]},
        ),
    ],
)
def test_join_matches_no_empty_keys_and_rounds_no_ids(how, expected):
    left = pd.DataFrame({"id": ["b", None, "a"], "n": [1, 2, 3]})
    right = pd.DataFrame({"code": ["c", None, "b"], "n": [4, 5, LONG]})
    assert cells(result(b.JoinTablesBlock, left=left, right=right, on=["id"], right_on=["code"], how=how)) == expected


@pytest.mark.parametrize("other", [2, LONG])
def test_whole_numbers_join_with_fractions(other):
    left, right = pd.DataFrame({"k": [1, other]}), pd.DataFrame({"k": [1.0, 2.5, None], "v": [7, 8, 9]})
    assert cells(result(b.JoinTablesBlock, left=left, right=right, on=["k"])) == {"k": [1, other], "v": [7, None]}


def test_join_says_what_did_not_match(birds, capsys):
    right = pd.DataFrame({"kg": [5, 5, 4], "size": ["L", "XL", "M"]})
    assert cells(result(b.JoinTablesBlock, left=birds, right=right, on=["kg"]))["size"] == ["L", "XL", "M", None, None]
    assert [line[-1] for line in capsys.readouterr().out.splitlines()[::2]] == ["2", "1"]
    assert len(result(b.JoinTablesBlock, left=birds, right=pd.DataFrame({"id": []}), on=["id"])) == 4
    assert "'007' on the left and 7 on the right" in failure(
        b.JoinTablesBlock, left=birds, right=pd.DataFrame({"id": [7]}), on=["id"]
    )
    assert failure(b.JoinTablesBlock, left=birds, right=right, on=["id"]).startswith("Right table:")


def test_join_names_the_keys_that_did_not_match_or_matched_twice(capsys):
    left = pd.DataFrame({"name": ["Guam", "Guam", None, "Kansas", "Ohio"], "year": 2020})
    right = pd.DataFrame({"state": ["Kansas ", "Ohio", "Ohio"], "year": 2020})
    result(b.JoinTablesBlock, left=left, right=right, on=["name", "year"], right_on=["state", "year"])
    assert capsys.readouterr().out.splitlines()[1::2] == [
        "  Such as: 'Guam' + 2020, (empty) + 2020, 'Kansas' + 2020",
        "  Such as: 'Kansas ' + 2020",
        "  Such as: 'Ohio' + 2020",
    ]


def test_join_names_no_part_of_a_long_secret(capsys):
    remember([secret := "sk-joined-" + "0123456789" * 5])
    result(b.JoinTablesBlock, left=pd.DataFrame({"key": [secret]}), right=pd.DataFrame({"key": ["a"]}), on=["key"])
    printed = capsys.readouterr().out
    assert "Such as" in printed and "sk-joined" not in printed


def test_join_points_to_the_field_for_a_key_of_another_name():
    tables = {"left": pd.DataFrame({"name": ["Ohio"]}), "right": pd.DataFrame({"state": ["Ohio"]})}
    assert "Right table's columns" in failure(b.JoinTablesBlock, **tables, on=["name"])
    assert "Right table's columns" not in failure(b.JoinTablesBlock, **tables, on=["name"], right_on=["land"])


def test_stack_gathers_its_wires_and_keeps_types():
    tables = [
        pd.DataFrame({"id": ["007"], "big": [LONG], "note": [float("nan")]}),
        pd.DataFrame({"note": ["x"], "id": [12]}),
    ]
    flow = jb.Flow()
    stack = flow.add(b.StackTablesBlock)
    for table in tables:
        flow.connect(flow.add(b.SelectColumnsBlock, table=table).outputs.table, stack.inputs.tables)
    stacked = flow.run()[stack.outputs.table]
    assert cells(stacked) == {"id": ["007", "12"], "big": [LONG, None], "note": [None, "x"]}
    assert stacked["note"].dtype == pd.Series(["x"]).dtype


def test_stack_keeps_long_ids_and_truths_beside_an_empty_piece():
    tables = [
        pd.DataFrame({"id": [1], "ok": [True]}),
        pd.DataFrame({"id": [LONG], "ok": [None]}),
        pd.DataFrame({"id": [None], "ok": [False]}),
    ]
    stacked = result(b.StackTablesBlock, tables=tables)
    assert cells(stacked) == {"id": [1, LONG, None], "ok": [True, None, False]}
    assert list(stacked.dtypes) == ["Int64", "boolean"]


def test_stack_of_many_different_columns_has_a_short_log(capsys):
    tables = [pd.DataFrame({f"{letter}{number}": [number] for number in range(150)}) for letter in "ab"]
    stacked = result(b.StackTablesBlock, tables=tables)
    assert stacked.shape == (2, 300)
    assert cells(stacked[["a7", "b9"]]) == {"a7": [7, None], "b9": [None, 9]}
    assert capsys.readouterr().out.splitlines()[10:] == ["Other columns that not every table has: 290"]
