"""The viewers of outputs."""

import csv
import io
import json

import ipywidgets
import numpy as np
import pandas as pd
import polars as pl
import pytest
from IPython.display import Latex
from matplotlib.figure import Figure
from PIL import Image

import jupyter_blocks as jb
from tests.widgets.helpers import act, html_of, in_sight, type_into, words_of

ROWS = {"name": [f"n{number}" for number in range(25)], "size": [*range(24), None]}


def showing(*values):
    @jb.block
    def give():
        yield from values

    form = jb.BlockForm(give)
    form.run()
    return form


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
