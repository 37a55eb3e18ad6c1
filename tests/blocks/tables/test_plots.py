import io

import pandas as pd
import pytest

from jupyter_blocks.blocks import PlotBlock
from tests.blocks.helpers import failure, result


def drawn(table, **inputs):
    figure = result(PlotBlock, table=table, **inputs)
    figure.savefig(io.BytesIO(), dpi=30)  # some faults show only in drawing
    return figure.axes[0]


def labels(axes):
    return [label.get_text() for label in axes.get_xticklabels()]


def test_bars_count_rows_by_colour(penguins):
    axes = drawn(penguins, x="species", color="sex")
    assert labels(axes) == ["Adelie", "Gentoo", "Chinstrap"]
    assert [text.get_text() for text in axes.figure.legends[0].get_texts()] == ["male", "female", "(missing)"]
    assert [bar.get_height() for bar in axes.containers[0]] == [73, 61, 34]


def test_a_line_runs_from_left_to_right():
    table = pd.DataFrame({"day": pd.to_datetime(["2026-03-01", "2026-01-01", "2026-02-01"]), "kg": [3, 1, 2]})
    assert drawn(table, kind="line", x="day", y="kg").lines[0].get_ydata().tolist() == [1, 2, 3]


def test_a_scatter_says_how_many_rows_it_left_out(penguins):
    axes = drawn(penguins, kind="scatter", x="bill_length_mm", y="body_mass_g", color="species")
    assert [len(points.get_offsets()) for points in axes.collections] == [151, 123, 68]
    assert axes.figure.get_supxlabel().endswith(": 2")


def test_a_histogram_holds_every_value(penguins):
    assert sum(bar.get_height() for bar in drawn(penguins, kind="histogram", x="body_mass_g").patches) == 342


def test_boxes_span_the_quartiles(penguins):
    box = drawn(penguins, kind="box", x="species", y="body_mass_g").patches[0].get_path().get_extents()
    assert [box.y0, box.y1] == penguins[penguins.species == "Adelie"].body_mass_g.quantile([0.25, 0.75]).tolist()


def test_labels_stay_text():
    table = pd.DataFrame({"$\\bad{$": ["$\\worse{$", "_hidden"]})
    axes = drawn(table, x="$\\bad{$", color="$\\bad{$", title="$\\worst{$")
    assert labels(axes) == ["$\\worse{$", "_hidden"]


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"x": "spices"}, "Did you mean 'species'"),
        ({"x": "species", "y": "body_mass_g"}, "Group the rows first"),
        ({"x": "species", "y": "island", "kind": "box"}, "must hold numbers"),
        ({"x": "year", "kind": "line"}, "Choose a column for Y"),
        ({"x": "bill_length_mm"}, "room for 100"),
        ({"x": "species", "color": "body_mass_g"}, "20 colours"),
    ],
)
def test_a_chart_that_would_mislead_is_refused(penguins, inputs, cause):
    assert cause in failure(PlotBlock, table=penguins, **inputs)


def test_an_empty_table(penguins):
    assert "no rows" in failure(PlotBlock, table=penguins.iloc[:0], x="species")
