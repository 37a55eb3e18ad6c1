"""The blocks that reshape tables."""

import datetime

import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks as b
from tests.blocks.helpers import cells, failure, result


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
    ("column", "operator", "value", "rows"),
    [
        ("kg", ">", 3, [0, 1]),
        ("KG ", "<=", "4", [1, 3]),
        ("kg", "!=", 5, [1, 2, 3]),
        ("kg", "is missing", None, [2]),
        ("kind", "==", "GENTOO", [0, 1, 3]),
        ("name", "contains", "(2", [2]),
        ("name", "does not contain", ".", [0, 1, 2, 3]),
        ("name", "starts with", "b", [1]),
        ("id", "==", "007", [0]),
        ("id", ">", 8, [1, 2]),
        ("seen", "==", "2026-01-31", [0]),
        ("seen", ">", datetime.date(2026, 1, 31), [1]),
        ("adult", "==", "no", [1]),
    ],
)
def test_filter(birds, column, operator, value, rows):
    assert result(b.FilterRowsBlock, table=birds, column=column, operator=operator, value=value).index.tolist() == rows


@pytest.mark.parametrize(
    ("block", "inputs", "expected"),
    [
        (
            b.GroupRowsBlock,
            {"by": ["kind"], "column": "kg", "aggregate": "sum"},
            {"kind": ["Adelie", "Gentoo"], "kg": [None, 12]},
        ),
        (
            b.GroupRowsBlock,
            {"by": ["kind"], "column": "kg", "aggregate": "count", "match_case": True},
            {"kg": [0, 2, 1]},
        ),
        (b.GroupRowsBlock, {"by": ["name"], "column": "name", "aggregate": "count rows"}, {"name count rows": [1] * 4}),
        (b.GroupRowsBlock, {"by": [], "column": "kg"}, {"kg": [4]}),
        (b.SortRowsBlock, {"by": ["name"]}, {"name": ["ada", "Bo", "Cy (2)", None]}),
        (b.SortRowsBlock, {"by": ["kind", "kg"], "descending": True}, {"kg": [5, 4, 3, None]}),
        (b.DropMissingBlock, {}, {"name": ["ada", "Bo"]}),
        (b.DropMissingBlock, {"columns": ["name", "kg"], "how": "all"}, {"id": ["007", "010", "9", "7"]}),
        (b.FillMissingBlock, {"method": "mean"}, {"kg": [5, 4, 4, 3], "name": ["ada", "Bo", "Cy (2)", None]}),
        (b.FillMissingBlock, {"method": "next"}, {"kg": [5, 4, 3, 3]}),
        (
            b.FillMissingBlock,
            {"columns": ["name", "kg"], "value": 0},
            {"kg": [5, 4, 0, 3], "name": ["ada", "Bo", "Cy (2)", "0"]},
        ),
        (
            b.PivotTableBlock,
            {"rows": ["kind"], "columns": "adult", "column": "kg", "aggregate": "count rows"},
            {"kind": ["Adelie", "Gentoo"], "False": [0, 1], "True": [1, 2]},
        ),
        (
            b.PivotTableBlock,
            {"rows": ["kind"], "columns": "name", "column": "kg"},
            {"(missing)": [None, 3], "ada": [None, 5]},
        ),
        (b.DescribeTableBlock, {}, {"missing": [1, 0, 0, 1, 1, 0], "max": [None, None, None, 5, None, None]}),
        (b.QueryTablesBlock, {"query": "select 0.3 as a, sum(adult::int) as n from data;"}, {"a": [0.3], "n": [3]}),
        (b.QueryTablesBlock, {"query": "pivot (select adult, kg from data) on adult using sum(kg)"}, {"true": [8]}),
        (
            b.QueryTablesBlock,
            {"query": "from data where name = $n", "parameters": {"n": "' or 1=1 --", "spare": 1}},
            {"kg": []},
        ),
    ],
)
def test_results(birds, block, inputs, expected):
    got = cells(result(block, table=birds, **inputs))
    assert {name: got.get(name) for name in expected} == expected


@pytest.mark.parametrize(
    ("block", "inputs", "cause"),
    [
        (b.SortRowsBlock, {"by": [""]}, "A column is still to be chosen. Choose from: "),
        (b.FilterRowsBlock, {"column": "knid", "value": "x"}, "no column 'knid'. Did you mean 'kind'?"),
        (b.FilterRowsBlock, {"column": "kg", "value": "heavy"}, "holds numbers"),
        (b.FilterRowsBlock, {"column": "kg"}, "Enter a value"),
        (b.FilterRowsBlock, {"column": "seen", "value": "01/02/2026"}, "such as 2026-01-31"),
        (b.GroupRowsBlock, {"by": ["adult"], "column": "kind"}, "holds text such as 'Gentoo'"),
        (b.SelectColumnsBlock, {"rename": {"name": "kind"}}, "More than one column is called 'kind'"),
        (b.SelectColumnsBlock, {"rename": {"nmae": "x"}}, "Did you mean 'name'"),
        (b.SortRowsBlock, {"by": ["kgs"]}, "Did you mean 'kg'"),
        (b.FillMissingBlock, {"value": "unknown"}, "'unknown' does not fit column 'kg'"),
        (b.FillMissingBlock, {"columns": ["name"], "method": "mean"}, "must hold numbers"),
        (b.PivotTableBlock, {"rows": ["kind"], "columns": "kind", "column": "kg"}, "both down and across"),
        (b.QueryTablesBlock, {"query": "select 1,\n knid from data"}, '"knid" not found'),
        (b.QueryTablesBlock, {"query": "select 1\nfrom from"}, "line 2"),
        (b.QueryTablesBlock, {"query": "from date"}, "Did you mean 'data'"),
        (b.QueryTablesBlock, {"query": "select $least"}, "$least"),
        (b.QueryTablesBlock, {"query": "select name::int from data"}, "Could not convert"),
    ],
)
def test_failures(birds, block, inputs, cause):
    assert cause in failure(block, table=birds, **inputs)


EVERY_BLOCK = {
    b.FilterRowsBlock: {"column": "kg", "operator": ">", "value": 1},
    b.GroupRowsBlock: {"by": ["kind"], "column": "kg"},
    b.SelectColumnsBlock: {"drop": ["id"]},
    b.SortRowsBlock: {"by": ["kind", "seen"]},
    b.DropMissingBlock: {"columns": ["kg"]},
    b.FillMissingBlock: {"columns": ["seen"], "value": "2026-03-01"},
    b.PivotTableBlock: {"rows": ["kind"], "columns": "adult", "column": "kg"},
    b.QueryTablesBlock: {"query": "select kind, kg from data"},
}


@pytest.mark.parametrize("block", EVERY_BLOCK)
def test_a_table_made_in_python_gives_the_same_and_an_empty_one_gives_no_rows(birds, block):
    inputs = EVERY_BLOCK[block]
    expected = cells(result(block, table=birds, **inputs))
    for other in (
        birds.convert_dtypes(),
        birds.astype(object),
        birds.copy().convert_dtypes(dtype_backend="pyarrow"),  # pandas 3.0 changes the original
        birds.set_axis([0, 0, 1, 1]),
    ):
        assert cells(result(block, table=other, **inputs)) == expected
    assert len(result(block, table=birds.iloc[:0], **inputs)) == 0


def test_every_field_that_names_a_column_says_so():
    for block in (*EVERY_BLOCK, b.PlotBlock, b.JoinTablesBlock):
        for name, pin in jb.registry.get(block.__name__).input_pins.items():
            assert (pin.format == "column") == (
                name in ("column", "columns", "by", "rows", "drop", "within", "on", "right_on", "x", "y", "color")
            )


def test_the_main_flow_agrees_with_pandas(penguins):
    penguins.to_csv("penguins.csv", index=False)
    flow = jb.Flow()
    read = flow.add(b.ReadTableBlock, path="penguins.csv")
    heavy = flow.add(b.FilterRowsBlock, table=read.outputs.table, column="body_mass_g", operator=">", value=4000)
    mean = flow.add(b.GroupRowsBlock, table=heavy.outputs.table, by=["species"], column="body_mass_g", aggregate="mean")
    expected = penguins[penguins.body_mass_g > 4000].groupby("species", as_index=False).body_mass_g.mean()
    pd.testing.assert_frame_equal(flow.run()[mean.outputs.table], expected)


def test_a_table_goes_through_a_stream_and_back(birds):
    flow = jb.Flow()
    rows = flow.add(b.TableToRowsBlock, table=birds)
    tagged = flow.add(b.AddToDictionaryBlock, dictionary=rows.outputs.row, key="tag", value=1)
    back = flow.add(b.RowsToTableBlock, rows=tagged.outputs.updated_dictionary)
    pd.testing.assert_frame_equal(flow.run()[back.outputs.table], birds.assign(tag=1))


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"column": "kg", "aggregate": "count rows"}, "Column 'kg' of the result holds each group's number of rows.\n"),
        (
            {"aggregate": "sum", "summaries": [{"column": "kg"}]},
            "The aggregate 'sum' is left out, as no column is chosen for it.\n",
        ),
        ({"summaries": [{"column": "kg"}]}, ""),
    ],
)
def test_grouping_says_where_a_setting_does_not_do_what_it_seems_to(values, said):
    flow = jb.Flow()
    flow.add(b.GroupRowsBlock, "group", table=pd.DataFrame({"kind": ["a"], "kg": [5]}), by=["kind"], **values)
    assert flow.run().logs.get("group", "") == said
