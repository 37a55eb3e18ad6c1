"""The kernel's side of a chart on the page, asked as a browser asks."""

import json
from xml.etree import ElementTree

import ipywidgets
import pandas as pd
import pytest
import vl_convert

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.core.secrets.redaction import remember
from jupyter_blocks.flow import workspace_of
from jupyter_blocks.widgets.charts.surface import Surface
from jupyter_blocks.widgets.parts import walk

TABLE = pd.DataFrame({"x": range(10), "y": range(10), "c": ["a", "b"] * 5})


class Page:
    def __init__(self, node):
        self.form, self.sent = jb.BlockForm(node), []
        self.form.run()
        (self.surface,) = (each for each in walk(self.form) if isinstance(each, Surface))
        self.surface.send = lambda content, buffers=None: self.sent.append(content)

    def ask(self, kind, **details):
        self.surface._handle_custom_msg({"type": kind, "id": "1", "version": self.surface.version, **details}, [])
        return next(each for each in reversed(self.sent) if "answers" in each)

    def drag(self, high, gesture, **details):
        self.ask("drag", area={"x": [-0.4, high], "y": [-0.4, 9.4]}, facet=0, gesture=gesture, **details)

    @property
    def text(self):
        return " ".join(each.value for each in walk(self.form) if isinstance(each, ipywidgets.HTML))


@pytest.fixture
def flow():
    flow = jb.Flow()
    flow.add(blocks.ChartBlock, "chart", table=TABLE, x="x", y="y", color="c")
    return flow


def test_each_drag_is_one_step_however_long_or_soon(flow):
    page, history = Page(flow["chart"]), workspace_of(flow).history()
    for high, gesture in ((2.2, "first"), (3.2, "first"), (5.2, "second"), (6.2, "second")):
        page.drag(high, gesture)
    history.undo()
    assert flow["chart"].values["selection"] == {"x": [0, 3], "y": [0, 9]}
    assert page.ask("draw", size=[600, 300])["marking"]["lit"] == "1111000000"
    history.undo()
    assert "selection" not in flow["chart"].values


def test_a_new_selection_leaves_the_drawing_and_new_rows_void_a_drag_on_the_old(flow):
    page = Page(flow["chart"])
    version = page.surface.version
    page.drag(2.2, "first")
    page.form.run()
    assert page.surface.version == version and "3 of 10 rows" in page.text
    flow["chart"].set(table=TABLE[::-1])
    page.form.run()
    page.drag(5.2, "second", version=version)
    assert flow["chart"].values["selection"]["x"] == [0, 2]


def test_the_end_of_a_drag_gives_its_rows_and_runs_nothing_else(flow):
    chart = flow["chart"]
    after = flow.add(blocks.SortRowsBlock, table=chart.outputs.selected, by=["x"])
    flow.run()
    page = Page(chart)
    before = flow.last_run
    page.drag(2.2, "first", is_held=True)
    assert flow.last_run is before
    page.drag(2.2, "first", is_held=False)
    assert flow.last_run.wait()[chart.outputs.selected].x.tolist() == [0, 1, 2]
    assert (list(flow.last_run.fired), after.status) == (["chart"], "stale")


def test_an_output_node_selects_for_its_chart_unless_a_wire_does(flow):
    page = Page(flow.add(blocks.AgentOutputBlock, name="picture", value=flow["chart"].outputs.chart))
    page.ask("color", index=1, adds=False)
    assert flow["chart"].values["selection"] == {"c": ["b"]}
    flow["chart"].set(selection=flow.add(blocks.StoreValueBlock, input={"c": ["a"]}).outputs.output)
    page.form.run()
    marking = page.ask("draw", size=[600, 300])["marking"]
    assert (marking["can_select"], marking["lit"]) == (False, "10" * 5)


def test_a_selection_that_the_marks_cannot_show_stays_and_is_named(flow):
    chart = flow["chart"].set(selection={"x": [0, 2], "y": [0, 9], "c": ["a"]})
    assert "does not show" not in Page(chart).text
    page = Page(chart.set(kind="bar", x="c", y=None))
    warning = "The chart does not show that rows are selected by x, y."
    assert warning in page.text and "2 of 10 rows" in page.text
    assert warning in flow.run()[chart.outputs.chart].to_spec()["title"]["text"]


@pytest.mark.parametrize(("kind", "width"), [("histogram", 460), ("bar", 540)])
def test_five_facets_fit_a_low_pane_with_all_their_labels(flow, kind, width):
    table = pd.DataFrame({"x": list("DEFGHIJ") * 5 if kind == "bar" else range(35), "f": list("abcde") * 7})
    page = Page(flow["chart"].set(table=table, kind=kind, y=None, color=None, facet="f"))
    picture = ElementTree.fromstring(vl_convert.vegalite_to_svg(page.ask("draw", size=[width, 340])["drawing"]["spec"]))
    assert float(picture.get("width")) <= width and float(picture.get("height")) <= 340
    assert kind != "bar" or set(table["x"]) <= set(picture.itertext())


def test_half_a_selection_in_the_form_does_not_break_the_chart(flow):
    page = Page(flow["chart"].set(y="x"))
    for selection in (
        {"x": [1]},
        {"y": [[1]]},
        {"gone": [1, 2]},
        {"c": [["a"]]},
        {"x": [[1, 2, 3]]},
        {"x": [None, None]},
    ):
        flow["chart"].set(selection=selection)
        assert page.ask("draw", size=[600, 300])["marking"]["lit"] == ""


def test_no_secret_reaches_the_page_or_the_selection(flow):
    secret = "sk-chart-0123456789abcdef"
    remember([secret])
    flow["chart"].set(table=TABLE.assign(c=secret), x="c", title=secret)
    page = Page(flow["chart"])
    page.ask("draw", size=[600, 300])
    assert len(page.ask("tooltip", index=0)["tooltip"]) == 2
    assert "0123456789"[3:] not in json.dumps([page.sent, page.surface.get_state()])
    page.ask("color", index=0, adds=False)
    assert "selection" not in flow["chart"].values and "holds a secret" in page.text


def test_another_scale_is_drawn_anew_without_the_zoom_and_keeps_the_selection(flow):
    page = Page(flow["chart"].set(selection={"x": [1, 10]}))
    page.ask("zoom", area={"x": [5, 8], "y": [5, 8]})
    flow["chart"].set(log_x=True)
    page.form.run()
    reply = page.ask("draw", size=[600, 300])
    assert not reply["drawing"]["is_zoomed"] and reply["marking"]["spans"]["x"] == [(0, 1)]
    assert "no zero or negative values: 1" in page.text
