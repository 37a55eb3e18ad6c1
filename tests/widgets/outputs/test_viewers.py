"""The viewers of outputs."""

import csv
import datetime
import html
import io
import json
import re

import ipywidgets
import numpy as np
import pandas as pd
import polars as pl
import pytest
from IPython.display import Latex
from matplotlib.figure import Figure
from PIL import Image

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.widgets.helpers import act, html_of, in_sight, type_into, words_of

ROWS = {"name": [f"n{number}" for number in range(25)], "size": [*range(24), None]}


def showing(*values):
    @jb.block
    def give():
        yield from values

    form = jb.BlockForm(give)
    form.run()
    return form


def downloaded(form):
    name, content = act(form, "download")
    return name, list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


@pytest.mark.parametrize("table", [pd.DataFrame(ROWS), pl.DataFrame(ROWS)], ids=["pandas", "polars"])
def test_a_table_is_paged_sorted_searched_and_summed_up(table):
    form = showing(table)
    assert "25 rows × 2 columns" in words_of(form)
    assert "n9 9" in words_of(form)
    assert "n10" not in words_of(form)
    act(form, "page", 20)
    assert words_of(form).endswith("n23 23 n24 –")
    act(form, "sort", 1)
    act(form, "sort", 1)
    assert "n23 23 n22 22" in words_of(form)
    type_into(form, "Search the table", "N2")
    assert words_of(form).endswith("n23 23 n22 22 n21 21 n20 20 n2 2 n24 –")
    act(form, "summary")
    assert "missing 1 distinct 5 least 2 greatest 23 mean 17.6" in words_of(form)
    name, rows = downloaded(form)
    assert name == "give-result-6-of-25-rows.csv"
    assert [row[0] for row in rows] == ["name", "n23", "n22", "n21", "n20", "n2", "n24"]
    type_into(form, "Search the table", "")
    assert "missing 1 distinct 24 least 0 greatest 23 mean 11.5" in words_of(form)


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (pd.DataFrame(), "0 rows × 0 columns"),
        (pd.DataFrame([[1, "a"], [[2], 3]], columns=["x", "x"]), "1 a [2] 3"),
        (pd.Series([1.5], index=pd.Index(["k"], name="key"), name="v"), "k 1.5"),
        (np.eye(2), "2 rows × 2 columns"),
    ],
)
def test_odd_tables_show_and_sort(value, words):
    form = showing(value)
    assert words in words_of(form)
    if value.size:
        act(form, "sort", 0)
        assert 'aria-sort="ascending"' in html_of(form)


def test_a_tree_opens_lazily_even_on_itself():
    value = {"deep": {"leaf": "found"}, "many": list(range(100_000))}
    value["self"] = value
    form = showing(value)
    assert "found" not in words_of(form)
    act(form, "toggle", [0])
    act(form, "toggle", [1])
    assert "leaf found" in words_of(form)
    assert "1–25 of 100,000" in words_of(form)


def test_pictures_widgets_and_rich_values():
    figure, slider = Figure(), ipywidgets.IntSlider()
    figure.subplots().set_title("Sales")
    assert 'alt="Sales"' in html_of(showing(figure))
    assert "data:image/png" in html_of(showing(Image.new("RGB", (4, 4))))
    (output,) = (each for each in in_sight(showing(Latex("$x$"))) if isinstance(each, ipywidgets.Output))
    assert output.outputs[0]["data"]["text/latex"] == "$x$"
    form = showing(slider)
    assert slider in in_sight(form)
    form.close()
    assert slider.comm is not None


def test_streamed_text_is_joined_and_can_be_stepped_through():
    form = showing("One ", "**two** ", "three")
    assert "One **two** three" in words_of(form)
    act(form, "markdown")
    assert "<strong>two</strong>" in html_of(form)
    act(form, "step", 3)
    assert words_of(form).endswith("three")
    assert "One" not in words_of(form)


def test_a_long_text_is_cut_and_a_broken_repr_is_said():
    class Broken:
        def __repr__(self):
            raise RuntimeError("no repr")

    assert len(html_of(showing("x" * 5_000_000))) < 60_000
    assert "cannot be shown: no repr" in words_of(showing(Broken()))


def test_downloads_hold_the_whole_value_and_no_formula():
    name, content = act(showing(pd.DataFrame({"=a": ["=1+1", "-2.5", "é"]})), "download")
    assert name == "give-result.csv"
    assert list(csv.reader(io.StringIO(content.decode("utf-8-sig")))) == [["'=a"], ["'=1+1"], ["-2.5"], ["é"]]
    assert json.loads(act(showing({"a": 1}, {"a": 2}), "download")[1]) == [{"a": 1}, {"a": 2}]


def test_a_download_of_a_stream_says_which_items_it_holds():
    form = showing(*range(2500))
    assert "Only the last 1,000 of 2,500 items are kept" in words_of(form)
    name, content = act(form, "download")
    assert (name, json.loads(content)) == ("give-result-items-1501-to-2500.json", list(range(1500, 2500)))
    act(form, "step", "-1")
    assert act(form, "download") == ("give-result-item-2499.txt", b"2498")
    days = showing(datetime.date(2027, 1, 1), datetime.date(2027, 1, 2))
    assert json.loads(act(days, "download")[1]) == ["2027-01-01", "2027-01-02"]
    tables = showing(pd.DataFrame({"a": [1]}), pd.DataFrame({"a": [2]}))
    assert "Download item 2" in words_of(tables)
    assert downloaded(tables) == ("give-result-item-2.csv", [["a"], ["2"]])


@pytest.mark.parametrize("index", [[2020, 2021], pd.RangeIndex(2020, 2022), [30, 20], [1.5, 2.5], ["a", "b"]])
def test_an_index_that_is_data_is_in_the_view_and_the_file(index):
    form = showing(pd.Series([7, 8], index=index, name="sales"))
    assert words_of(form).endswith(f"{index[0]} 7 {index[1]} 8")
    assert downloaded(form)[1] == [["index", "sales"], [str(index[0]), "7"], [str(index[1]), "8"]]


def test_the_row_numbers_of_a_file_stay_out_however_late_the_first_row_comes(tmp_path):
    pd.DataFrame({"n": range(1500)}).to_csv(tmp_path / "n.csv", index=False)
    flow = jb.Flow()
    table = flow.add(blocks.ReadTableBlock, path=tmp_path / "n.csv").outputs.table
    form = jb.BlockForm(flow.add(blocks.FilterRowsBlock, table=table, column="n", value=1200))
    form.run()
    assert downloaded(form)[1] == [["n"], ["1200"]]


def test_the_row_numbers_that_a_filter_leaves_show_on_request():
    def filtered(index):
        table = pd.DataFrame({"n": [5, 6, 7]}, index=index)
        form = jb.BlockForm(blocks.FilterRowsBlock, table=table, column="n", operator=">", value=6)
        form.run()
        return form

    assert downloaded(filtered([2020, 2021, 2022]))[1] == [["index", "n"], ["2022", "7"]]
    form = filtered(None)
    assert downloaded(form)[1] == [["n"], ["7"]]
    act(form, "labels")
    assert downloaded(form)[1] == [["index", "n"], ["2", "7"]]


@pytest.mark.parametrize(
    ("items", "file"),
    [
        (["Ada", "Bo ", "Cy"], "Ada\nBo \nCy"),
        (["Ada ", "Bo ", "Cy", "Di"], "Ada \nBo \nCy\nDi"),
        (["two\nlines", "one"], '[\n  "two\\nlines",\n  "one"\n]'),
        (["Hel", "lo", " there", ",", " you"], "Hello there, you"),
    ],
)
def test_items_of_text_stay_apart_and_tokens_are_joined(items, file):
    form = showing(*items)
    is_list = "jb-items" in html_of(form)
    assert (act(form, "download")[1].decode(), is_list) == (file, file != "".join(items))
    act(form, "join")
    assert act(form, "download")[1].decode() == ("" if is_list else "\n").join(items)


def test_the_items_of_a_list_are_never_taken_for_one_text():
    form = jb.BlockForm(blocks.StepThroughItemsBlock, items=["Ada ", "Bo ", "Cy"])
    form.run()
    assert act(form, "download")[1] == b"Ada \nBo \nCy"


NUMBERS = {
    0.9999998: "0.9999998",
    2 / 3: "0.6667",
    -1234.56789: "-1234.5679",
    0.1 + 0.2: "0.3",
    2.50001: "2.50001",
    1 - 2**-53: "0.9999999999999999",
    0.000012345678: "1.235e-05",
    123456789012.75: "123456789012.75",
    5.0: "5",
    2.5e20: "2.5e+20",
    float("inf"): "inf",
}


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame], ids=["pandas", "polars"])
def test_a_cell_never_passes_for_rounder_than_it_is_and_is_found_as_shown(make):
    def cells(form):
        return re.findall(r"<td[^>]*>([^<]*)</td>", html_of(form))

    odd = {"part": np.float32([0.1, 2 / 3]), "took": [datetime.timedelta(days=n) for n in (1, 2)], "all": [[1], [2, 3]]}
    form = showing(make({"x": list(NUMBERS)}))
    assert cells(form) == list(NUMBERS.values())[:10]
    assert f'title="{2 / 3}"' in html_of(form)
    other = showing(make(odd))
    assert cells(other)[::3] == ["0.1", "0.6667"]
    for each, texts in ((form, NUMBERS.values()), (other, cells(other))):
        for text in texts:
            type_into(each, "Search the table", text)
            assert text in cells(each)


def test_each_quick_click_moves_on_and_stops_at_the_end():
    form = showing(pd.DataFrame(ROWS))
    (forward,) = re.findall(r'data-argument="([^"]*)"[^>]*title="Next page"', html_of(form))
    for _ in range(5):
        act(form, "page", forward)
    assert "21–25 of 25" in words_of(form)
    form = showing(list(range(100)))
    (forward,) = re.findall(r'data-argument="([^"]*)"[^>]*title="Next page"', html_of(form))
    for _ in range(2):
        act(form, "turn", html.unescape(forward))
    assert "51–75 of 100" in words_of(form)
