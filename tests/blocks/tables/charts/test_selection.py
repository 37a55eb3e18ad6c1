"""A stored selection gives the rows that pandas would, or says why it cannot."""

import json

import numpy as np
import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.cli import main

BIG = 2**60
TABLE = pd.DataFrame(
    {
        "wind": [4, 8, 8.5, np.nan, 3.9],
        "small": np.array([0.1, 0.2, 0.3, 0.4, 0.5], dtype="float32"),
        "id": pd.array([BIG, BIG + 1, BIG + 2, None, BIG + 3], dtype="Int64"),
        "sky": ["fog", "Fog", "", None, "sun"],
        "size": pd.Categorical(["S", "M", None, "S", "L"]),
        "year": pd.Categorical([2024, 2025, 2026, None, 2024]),
        "wet": pd.array([True, False, None, True, False], dtype="boolean"),
        # The clocks go back, so the second and third are both at 02:30.
        "time": pd.date_range("2026-10-24 23:30", periods=5, freq="h", tz="UTC").tz_convert("Europe/Berlin"),
        "wait": pd.to_timedelta([1, 5, 10, None, 90], unit="min"),
    },
    index=list("abcde"),
)


def selected(selection, table=TABLE):
    flow = jb.Flow()
    chart = flow.add(blocks.ChartBlock, table=table, x="wind", y="small", selection=selection)
    return flow.run()[chart.outputs.selected]


@pytest.mark.parametrize(
    ("selection", "rows"),
    [
        ({}, "abcde"),
        ({"wind": [4, 8]}, "ab"),
        ({"wind": [None, 4]}, "ae"),
        ({"wind": [[4, 4], [8.5, 9], None]}, "acd"),
        ({"wind": [4, 9], "sky": ["fog", ""]}, "ac"),
        ({"small": [0.1, 0.3]}, "abc"),
        ({"id": [BIG + 1, BIG + 2]}, "bc"),
        ({"id": [-1e30, 1e30]}, "abce"),
        ({"sky": [None]}, "d"),
        ({"sky": []}, ""),
        ({"size": ["S", None]}, "acd"),
        ({"year": [2024, 2025]}, "abe"),
        ({"wet": [False]}, "be"),
        ({"time": ["2026-10-25", "2026-10-25"]}, "abcde"),
        ({"time": ["2026-10-25 01:00", "2026-10-25 03:30"]}, "abcd"),
        ({"time": ["2026-10-25 02:15", "2026-10-25 02:45"]}, "bc"),
        ({"time": ["2026-10-25T01:30Z", None]}, "cde"),
        ({"wait": ["5 min", "1 h"]}, "bc"),
    ],
)
def test_it_gives_those_rows_of_the_whole_table(selection, rows):
    pd.testing.assert_frame_equal(selected(selection), TABLE.loc[list(rows)])


@pytest.mark.parametrize(
    ("selection", "message"),
    [
        ({"gust": [1, 2]}, "selection names column 'gust', which the table does not have"),
        ({"wind": ["4", "8"]}, "does not fit column 'wind'"),
        ({"wind": [4, 6, 8]}, "does not fit column 'wind'"),
        ({"sky": [4, 8]}, "does not fit column 'sky'"),
        ({"time": [4, 8]}, "does not fit column 'time'"),
        ({"wind": [8, 4]}, "must start with its lower end"),
    ],
)
def test_one_that_does_not_fit_the_table_says_so(selection, message):
    with pytest.raises(jb.FlowError, match=message):
        selected(selection)


def test_an_empty_table_fits_any_selection():
    assert selected({"sky": ["fog"], "time": ["2026-01-01", None]}, TABLE.head(0).astype(object)).empty


def test_the_command_line_replays_it(tmp_path, capsys):
    (tmp_path / "days.csv").write_text("wind,sky\n3,fog\n5,fog\n6,rain\n")
    flow = jb.Flow.open(tmp_path / "days.flow.json")
    table = flow.add(blocks.ReadTableBlock, path="days.csv").outputs.table
    chart = flow.add(blocks.ChartBlock, table=table, kind="histogram", x="wind")
    chart.set(selection={"wind": [4, 8], "sky": ["fog", "sun"]})
    flow.add(blocks.AgentOutputBlock, name="rows", value=chart.outputs.selected)
    flow.save()
    main(["run", str(flow.path)])
    assert json.loads(capsys.readouterr().out) == {"rows": [[{"wind": 5, "sky": "fog"}]]}
