"""The example that goes from monthly exports to a workbook."""

import shutil

import pandas as pd

import jupyter_blocks as jb
from tests.paths import EXAMPLES


def test_the_workbooks_figures_equal_those_of_pandas(tmp_path):
    folder = shutil.copytree(EXAMPLES / "flights", tmp_path / "flights")
    jb.Flow.load(folder / "report.flow.json").run()
    sheets = pd.read_excel(folder / "delays.xlsx", None, engine="calamine")

    flights = pd.concat(pd.read_csv(file, parse_dates=["date"]) for file in (folder / "exports").iterdir())
    airports = pd.read_csv(folder / "airports.csv").replace({"Intl": "International", "Rgnl": "Regional"}, regex=True)
    flights = flights.dropna(subset="arr_delay").merge(airports, how="left", left_on="dest", right_on="faa")
    flights = flights.assign(late=flights.arr_delay >= 15, date=flights.date.dt.to_period("M").dt.start_time)
    figures = {"flights": ("late", "size"), "share late": ("late", "mean"), "median delay": ("arr_delay", "median")}

    def summed_up(*by):
        return flights.groupby(list(by), dropna=False).agg(**figures).reset_index()

    routes = summed_up("origin", "dest", "name").sort_values(["origin", "flights"], ascending=[True, False])
    expected = {
        "Months": summed_up("date"),
        "Carriers": summed_up("carrier"),
        "Busiest routes": routes.groupby("origin").head(5).reset_index(drop=True),
    }
    assert list(sheets) == list(expected)
    for name, table in expected.items():
        pd.testing.assert_frame_equal(sheets[name], table, check_dtype=False, rtol=1e-12)
