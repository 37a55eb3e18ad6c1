"""What the cards and the palette say."""

import datetime

import pandas as pd

import jupyter_blocks as jb
from jupyter_blocks import blocks as b
from jupyter_blocks.widgets.editor.canvas import Assets
from jupyter_blocks.widgets.parts import shared
from tests.widgets.helpers import graph_on


def canvas_of(flow):
    return jb.FlowEditor(flow).children[1]


def test_a_chart_says_what_it_draws_and_what_is_selected():
    flow, table = jb.Flow(), pd.DataFrame({"wind": [3, 5, 9], "rain": [0, 2, 7]})
    flow.add(b.ChartBlock, "all", table=table, x="wind", y="rain")
    flow.add(b.ChartBlock, "some", table=table, kind="histogram", x="wind", selection={"wind": [4, 9]})
    flow.run()
    glimpses = canvas_of(flow).glimpses
    assert glimpses["all"] == {"text": "scatter: wind, rain\nNothing selected"}
    assert glimpses["some"]["text"].startswith("histogram: wind\n2 of 3 rows · wind")


def test_a_default_date_shows():
    def since(day: datetime.date = datetime.date(2026, 1, 31)):
        return day

    flow = jb.Flow()
    flow.add(jb.block(since))
    assert graph_on(canvas_of(flow))["nodes"][0]["values"] == {"day": "2026-01-31"}


def test_an_input_shows_its_id_only_if_it_was_given_one():
    flow = jb.Flow()
    for node_id in (None, None, "size"):
        flow.add(b.AgentNumberInputBlock, node_id, name=f"n{len(flow.nodes)}")
    assert [node["id"] for node in graph_on(canvas_of(flow))["nodes"] if not node.get("hides_id")] == ["size"]


def test_only_file_input_asks_for_the_very_type_of_a_readers_path():
    canvas_of(jb.Flow())
    entries = {entry["block"]["name"]: entry for entry in shared(Assets).catalogue["palette"]}
    path = next(pin for pin in entries["Read table"]["block"]["inputs"] if pin["name"] == "path")
    assert [name for name, entry in entries.items() if entry.get("asks_for") == path["type"]] == ["File input"]
    assert shared(Assets).catalogue["types"][entries["Dropdown input"]["asks_for"]] == "choice"
