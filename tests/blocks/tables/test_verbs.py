"""Lists of conditions and summaries, periods, running values, duplicates, unpivoting and cleaning."""

from decimal import Decimal

import pandas as pd
import pytest

from jupyter_blocks import blocks as b
from tests.blocks.helpers import cells, failure, result


@pytest.fixture
def sales():
    days = pd.to_datetime(["2026-03-31", "2025-12-31", "2026-01-04", "2026-04-01", "2026-01-05"])
    return pd.DataFrame({"day": days, "region": ["N", "S", "n", "E", None], "amount": [10, 20, 40, None, 5]})


@pytest.mark.parametrize(
    ("inputs", "rows"),
    [
        ({"operator": "is one of", "value": ["N", "E"]}, [0, 2, 3]),
        ({"operator": "is one of", "value": ["N", None], "match_case": True}, [0, 4]),
        ({"operator": "is not one of", "value": pd.DataFrame({"any": ["S", "E"]})}, [0, 2, 4]),
        ({"value": "N", "conditions": [{"column": "amount", "operator": ">", "value": "10"}]}, [2]),
        ({"value": "S", "conditions": [{"column": "day", "value": "2026-04-01"}], "match": "any"}, [1, 3]),
    ],
)
def test_filter_by_lists_and_several_conditions(sales, inputs, rows):
    assert result(b.FilterRowsBlock, table=sales, column="region", **inputs).index.tolist() == rows


def test_a_typed_value_is_read_by_the_columns_type():
    table = pd.DataFrame({"text": ["1.1", "1.10"], "number": [1.1, 2]})
    assert result(b.FilterRowsBlock, table=table, column="text", value="1.10").index.tolist() == [1]
    assert result(b.FilterRowsBlock, table=table, column="number", value="1.10").index.tolist() == [0]
    assert "holds numbers" in failure(b.FilterRowsBlock, table=table, column="number", value="one")


@pytest.mark.parametrize("period", ["day", "week", "month", "quarter", "year"])
def test_a_periods_key_is_its_first_day(sales, period):
    summaries = [{"name": "total", "column": "amount", "aggregate": "sum"}, {"name": "n", "aggregate": "count rows"}]
    groups = sales.groupby(sales["day"].dt.to_period(period[0].upper()).dt.start_time)["amount"]
    expected = pd.DataFrame({"total": groups.sum(min_count=1), "n": groups.size()}).reset_index()
    no_day = result(b.GroupRowsBlock, table=sales.shift(), by="day", period=period, aggregate="count rows")
    assert cells(no_day.tail(1)) == {"day": [None], "count": [1]}
    late_in_the_day = sales.assign(day=(sales["day"] + pd.Timedelta("23h")).dt.tz_localize("America/Lima"))
    for table in (sales, late_in_the_day):
        found = result(b.GroupRowsBlock, table=table, by="day", period=period, summaries=summaries)
        assert cells(found) == cells(expected)


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        ({}, [75, 20, 60, 75, 65]),
        ({"within": "region"}, [50, 20, 40, None, 5]),
        ({"kind": "moving mean", "size": 2}, [7.5, None, 30, 10, 22.5]),
        ({"kind": "change"}, [5, None, 20, None, -35]),
        ({"kind": "percent change"}, [100, None, 100, None, -87.5]),
        ({"kind": "rank", "descending": True}, [3, 2, 1, None, 4]),
    ],
)
def test_running_values_leave_the_rows_in_place(sales, inputs, expected):
    found = result(b.RunningValueBlock, table=sales, column="amount", order_by="day", name="y", **inputs)
    assert cells(found) == cells(sales) | {"y": expected}


@pytest.mark.parametrize(("keep", "rows"), [("first", [0, 1, 3, 4]), ("last", [1, 2, 3, 4]), ("none", [1, 3, 4])])
def test_which_duplicate_is_kept(sales, keep, rows):
    found = result(b.DropDuplicatesBlock, table=sales, columns="region", keep=keep, match_case=False)
    assert found.index.tolist() == rows


def test_unpivot_can_skip_empty_cells():
    table = pd.DataFrame({"shop": ["a", "b"], "May": [1, None], "June": [3, 4]})
    found = result(b.UnpivotTableBlock, table=table, keep="shop", drop_missing=True)
    assert cells(found) == {"shop": ["a", "a", "b"], "name": ["May", "June", "June"], "value": [1, 3, 4]}


@pytest.mark.parametrize(
    ("texts", "inputs", "expected"),
    [
        (["\xa0new york ", "  ", None], {"case": "title"}, {"x": ["New York", None, None]}),
        (["a.b", "."], {"replace": [{"old": ".", "new": "?", "whole_cell": True}]}, {"x": ["a.b", "?"]}),
        (["a, b, c", "d"], {"split_at": ",", "split_into": ["p", "q"]}, {"p": ["a", "d"], "q": ["b, c", None]}),
        (["3 kg", "4.5 kg"], {"replace": [{"old": "kg"}], "type": "number"}, {"x": [3, 4.5]}),
        (["1.234,5", "2"], {"type": "number"}, {"x": [1234.5, 2]}),
        (["3", "tbd"], {"type": "number", "on_misfit": "leave empty"}, {"x": [3, None]}),
        (["9007199254740993", None], {"type": "whole number"}, {"x": [2**53 + 1, None]}),
        (["$1,234,567,890,123,456.78"], {"type": "number"}, {"x": [Decimal("1234567890123456.78")]}),
        (["0.10"], {"type": "exact decimal"}, {"x": [Decimal("0.10")]}),
        (["01/02/2026"], {"type": "date", "date_order": "day first"}, {"x": [pd.Timestamp("2026-02-01")]}),
        (["Yes", "0"], {"type": "true or false"}, {"x": [True, False]}),
    ],
)
def test_cleaning(texts, inputs, expected):
    found = result(b.CleanColumnsBlock, table=pd.DataFrame({"x": texts}), columns="x", **inputs)
    assert cells(found[list(expected)]) == expected


def test_a_cell_that_would_lose_something_stops_a_change_of_type():
    table = pd.DataFrame({"x": [1, 2.5]})
    assert "'2.5' in row 2" in failure(b.CleanColumnsBlock, table=table, columns="x", type="whole number")


@pytest.mark.parametrize(
    ("texts", "kind", "cause"),
    [
        (["1.5", "2,25"], "number", "one decimal mark"),
        (["4,7"], "number", "'Decimal mark'"),
        (["31/01/2026", "01/31/2026"], "date", "one order of day and month"),
    ],
)
def test_a_doubtful_change_of_type_names_only_its_own_options(texts, kind, cause):
    message = failure(b.CleanColumnsBlock, table=pd.DataFrame({"x": texts}), type=kind)
    assert cause in message
    assert "Text columns" not in message


def test_a_join_counts_rows_without_a_partner_and_warns_when_it_multiplies(capsys):
    left, right = pd.DataFrame({"id": [1, 2, 3]}), pd.DataFrame({"id": [1, 1, 4]})
    result(b.JoinTablesBlock, left=left, right=right, on="id")
    log = capsys.readouterr().out
    assert "left table with no match: 2" in log
    assert "right table with no match: 1" in log
    assert "multiplies rows" in log


@pytest.mark.parametrize("kind", ["int8", "uint8", "UInt8", "int8[pyarrow]"])
def test_a_formula_has_room_beyond_a_narrow_type(kind):
    table = pd.DataFrame({"x": pd.Series([100], dtype=kind)})
    assert result(b.AddColumnBlock, table=table, name="y", formula="x - x * x")["y"].tolist() == [-9900]
