"""Columns that a formula works out."""

from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks.blocks import AddColumnBlock
from jupyter_blocks.blocks.tables.sql._spreadsheet import INSTEAD
from jupyter_blocks.blocks.tables.sql.formulas import FormulaError, evaluate_formula
from tests.blocks.helpers import IS_DUCKDB_1, result

SALES = pd.DataFrame({"unit price": [4, 10, 5], "cost": [1, 5, None], "town": ["Zürich", "Bern", "Zürich"]})
ENDLESS = "cost + (select sum(hash(range)) from range(1000000000000000))"


@pytest.mark.parametrize(
    ("formula", "values"),
    [
        ('("unit price" - cost) / "unit price"', [0.75, 0.5, None]),
        ('= "Unit Price" * 1.1 -- with tax', [4.4, 11.0, 5.5]),
        ("case when town = 'Bern' then 'capital' else town.upper() end", ["ZÜRICH", "capital", "ZÜRICH"]),
        ("cost > 2", [False, True, None]),
        ('sum("unit price") over (partition by town)', [9, 10, 9]),
        ('rank() over (order by "unit price" desc)', [3, 1, 2]),
        ("cost / (select max(cost) from data)", [0.2, 1.0, None]),
        ("count(*) over ()", [3, 3, 3]),
        ("7", [7, 7, 7]),
        ("date '2026-03-01' - timestamp '2026-01-01'", [pd.Timedelta(days=59)] * 3),
    ],
)
def test_values(formula, values):
    column = evaluate_formula(SALES, formula)
    assert column.astype(object).where(column.notna(), None).tolist() == values


def test_the_rest_of_the_table_stays_as_it_was():
    table = pd.DataFrame(
        {"n": [3, 1, 2], "N": [1j, 2j, 3j], 2026: [1, "a", None], "month": pd.period_range("2026-01", periods=3)}
    ).set_axis(pd.Index(["b", "a", "b"], name="key"))
    before = table.copy()
    changed = result(AddColumnBlock, table=table, name=" new ", formula="key || rank() over (order by n)")
    pd.testing.assert_frame_equal(changed, before.assign(new=["b3", "a1", "b2"]))
    pd.testing.assert_frame_equal(table, before)


def test_a_column_of_the_same_name_is_replaced_in_its_place():
    changed = result(AddColumnBlock, table=SALES, name="unit price", formula='-"unit price"')
    pd.testing.assert_frame_equal(changed, SALES.assign(**{"unit price": [-4, -10, -5]}))


def test_a_table_without_rows():
    assert result(AddColumnBlock, table=SALES.head(0), name="x", formula="cost * 2").shape == (0, 4)


def test_money_stays_exact():
    table = pd.DataFrame({"paid": [Decimal("12345678901234567.10")]})
    assert evaluate_formula(table, "paid + 0.2").tolist() == [Decimal("12345678901234567.30")]


@pytest.mark.parametrize("name", ["properties.time", "net-weight", "Total $"])
def test_a_name_with_signs_is_shown_in_its_quotes(name):
    with pytest.raises(FormulaError) as raised:
        evaluate_formula(pd.DataFrame({name: [1]}), f"abs({name})")
    assert str(raised.value).endswith(f'double quotes: "{name}"')


def test_each_row_gets_its_own_value_when_a_window_sorts_many():
    table = pd.DataFrame({"n": np.random.default_rng(0).permutation(300_000)})
    assert evaluate_formula(table, "row_number() over (order by n) - 1").equals(table["n"])


@pytest.mark.parametrize(
    ("formula", "culprit", "cause"),
    [
        ("'Zürich' || cots", "cots", "no column 'cots'. Did you mean 'cost'?"),
        ('town = "Bern"', '"Bern"', "single quotes"),
        ("unit price", "price", "double quotes"),
        ("2 * Unit Price + 1", "Unit Price", 'double quotes: "unit price"'),
        ("[unit price] * 2", "[unit price]", 'double quotes: "unit price"'),
        ("'unit price' || cots", "cots", "no column 'cots'"),
        ("=cost + ) 2", ")", "near ')'"),
        ("cost +", "+", "incomplete"),
        ("town || 'abc", "'abc", "never closed"),
        ("1 + rund(cost)", "rund(cost)", "round"),
        ("year(town)", "year(town)", "'year' does not take (VARCHAR)"),
        ("left(cost, 2)", "left(cost, 2)", "CAST(x AS VARCHAR)"),
        ("=Int(cost / 2)", "Int", "no function INT. Write it like this: floor(x)"),
        ("if(AND(cost > 1, cost < 3), 1, 0)", "AND", "x > 0 AND x < 9"),
        ("town = 'int(' and (cots > 1)", "cots", "no column 'cots'"),
        ("town::int", "::int", "Zürich"),
        ("cost / sum(cost)", "cost", "OVER ()"),
        ("sum(cost)", None, "OVER ()"),
        ("least(*columns(*))", "*", "by its name"),
        ("unnest([1, 2])", None, "one value for each row"),
        ("cost, town", None, "one expression"),
        ("cost from data where cost > 1", None, "one expression"),
        ("1; select 2", None, "one expression"),
        ("(select content from read_text('kept.txt'))", "read_text('kept.txt')", "cannot reach files"),
        (" ", None, "Enter a formula"),
    ],
)
def test_a_fault_is_named_and_placed(formula, culprit, cause):
    Path("kept.txt").write_text("private")
    with pytest.raises(FormulaError) as raised:
        evaluate_formula(SALES, formula)
    assert cause in str(raised.value)
    if IS_DUCKDB_1 and culprit and culprit.endswith(")"):  # it tells only where a call starts, and not for a file
        culprit = None if "read_text" in culprit else culprit.partition("(")[0] or culprit
    assert (raised.value.span and formula[slice(*raised.value.span)]) == culprit


@pytest.mark.parametrize("function", INSTEAD)
def test_a_spreadsheets_function_is_answered_with_a_formula_that_works(function):
    day = pd.Timestamp("2026-01-05")
    table = pd.DataFrame({"x": [1.5], "name": ["Ada"], "since": [day], "until": [day]})
    with pytest.raises(FormulaError, match=f"no function {function}") as raised:
        evaluate_formula(table, f"{function}(x)")
    assert evaluate_formula(table, str(raised.value).partition("like this: ")[2]).notna().all()


def test_two_columns_that_differ_in_case_are_named():
    with pytest.raises(FormulaError, match="'A', 'a'"):
        evaluate_formula(pd.DataFrame({"a": [1], "A": [2]}), 'a + "A"')


def test_timeouts_interrupt():
    with pytest.raises(FormulaError, match="stopped"):
        evaluate_formula(SALES, ENDLESS, timeout=0.2)
    flow = jb.Flow()
    flow.add(AddColumnBlock, table=SALES, name="x", formula=ENDLESS).configure(timeout=0.2)
    assert flow.run(check=False).errors[0].message == "Timed out after 0.2 s."
