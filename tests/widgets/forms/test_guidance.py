"""A form shows what applies, waits for what is unfinished, and knows the bounds of a number."""

from typing import Annotated, Any

import pandas as pd
import pytest
from pydantic import Field

import jupyter_blocks as jb
from jupyter_blocks import blocks as b
from tests.widgets.helpers import (
    alerts_in,
    command,
    form_of,
    labelled,
    pick,
    press,
    received,
    type_into,
    wait_until,
    words_of,
)

TABLE = pd.DataFrame({"kg": [3, None]})


def editor_at(flow, node_id):
    editor = jb.FlowEditor(flow)
    command(editor, "select", nodes=[node_id])
    return editor


@pytest.mark.parametrize(
    ("block", "chooser", "choice", "field"),
    [
        (b.FilterRowsBlock, "Operator", "is missing", "Value"),
        (b.FillMissingBlock, "Method", "mean", "Value"),
        (b.RunningValueBlock, "Kind", "moving mean", "Size"),
        (b.ChartBlock, "Kind", "histogram", "Y"),
        (b.PlotBlock, "Kind", "histogram", "Y"),
    ],
)
def test_a_field_shows_only_with_the_kinds_that_use_it(block, chooser, choice, field):
    form = jb.BlockForm(block)
    assert bool(labelled(form, field)) == (field != "Size")
    pick(form, chooser, choice)
    assert bool(labelled(form, field)) == (field == "Size")


def test_a_field_of_an_item_is_hidden_too():
    form = jb.BlockForm(b.FilterRowsBlock, conditions=[{"column": "kg", "operator": "is missing"}])
    assert len(labelled(form, "Value")) == 1


def test_a_field_stays_in_sight_with_an_error_a_wire_or_a_wired_kind():
    assert labelled(jb.BlockForm(b.RunningValueBlock, size=0), "Size")
    flow = jb.Flow()
    given = flow.add(b.AgentInputBlock, name="x").outputs.result
    for pin in ("size", "kind"):
        assert labelled(jb.BlockForm(flow.add(b.RunningValueBlock, pin, **{pin: given})), "Size")


@pytest.mark.parametrize("annotation", [list[str], list[Any], list[str | None], dict[str, str], list[tuple[str, str]]])
def test_an_added_item_is_no_value_until_it_is_typed_in(annotation):
    form = form_of(items=annotation)
    press(form, "Add")
    assert "Still to fill in." in words_of(form) and alerts_in(form) == []
    with pytest.raises(jb.FlowError, match="required"):
        form.run()


def test_an_added_item_waits_beside_a_wired_one():
    @jb.block
    def pack(parts: dict[str, Any]) -> dict:
        return parts

    flow = jb.Flow()
    node = flow.add(pack, parts={"a": flow.add(b.StoreValueBlock, input=1).outputs.output})
    form = jb.BlockForm(node)
    press(form, "Add")
    type_into(form, "Key 1", "b")
    with pytest.raises(jb.FlowError, match=r"parts: b: This field is required"):
        flow.run()
    type_into(form, "Value 1", "2")
    assert flow.run()[node.outputs.result] == {"a": 1, "b": 2}


@pytest.mark.parametrize(
    ("block", "values", "nth"),
    [
        (b.SortRowsBlock, {"by": ["kg"]}, 0),
        (b.CleanColumnsBlock, {}, 1),
        (b.GroupRowsBlock, {"by": ["kg"], "aggregate": "count rows"}, 1),
        (b.FilterRowsBlock, {"column": "kg", "value": 3, "conditions": [{"column": "kg"}]}, 0),
    ],
)
def test_the_card_of_a_node_with_an_unfinished_item_asks_for_a_value(block, values, nth):
    flow = jb.Flow()
    flow.add(block, "step", table=TABLE, **values)
    editor = editor_at(flow, "step")
    press(editor, "Add", nth)
    wait_until(lambda: editor.children[1].states.get("step", {}).get("problem"))
    assert editor.children[1].states["step"]["problem"] == "needs_value"


@pytest.mark.parametrize(
    ("block", "annotation", "good", "bad", "message"),
    [
        (b.AgentNumberInputBlock, Annotated[int, Field(ge=1, le=9)], 9, 10, "Must be at most 9."),
        (b.AgentNumberInputBlock, Annotated[float, Field(gt=0.5)] | None, 1, 0, "Must be more than 0"),
        (b.DecimalInputBlock, Annotated[float, Field(ge=0.5)], 0.5, 0.25, "Must be at least 0.5."),
        (b.DecimalInputBlock, Annotated[float, Field(lt=1)], 0.5, 1, "Must be less than 1."),
    ],
)
def test_an_input_that_is_made_for_a_pin_takes_its_bounds(block, annotation, good, bad, message):
    @jb.block
    def take(size: annotation) -> float:
        return size

    flow = jb.Flow()
    flow.add(take)
    wire = {"end": {"node": "take", "pin": "size", "path": []}, "is_source": False}
    command(jb.FlowEditor(flow), "add", block=block().id, position=[0, 0], wire=wire)
    assert message in jb.BlockForm(flow, size=bad).errors["size"]
    assert jb.BlockForm(flow, size=good).errors == {}
    assert flow.run({"size": good})[flow["take"].outputs.result] == good
    (failure,) = flow.run({"size": bad}, check=False).errors
    assert failure.node_id != "take" and message in failure.message


def test_an_item_that_was_filled_in_no_longer_asks_for_it():
    form = jb.BlockForm(b.FilterRowsBlock, table=TABLE, column="kg", operator="is one of", value=["3"])
    press(form, "Add")
    assert "Still to fill in." in words_of(form)
    type_into(form, "Item 2", "4")
    assert "Still to fill in." not in words_of(form)


@pytest.mark.parametrize("annotation", [int, int | None, Annotated[int, Field(ge=0, le=10**6)]])
def test_a_whole_number_with_a_point_between_thousands_is_refused(annotation):
    form = form_of(least=annotation)
    type_into(form, "Least", "250.000")
    assert alerts_in(form) == ["Write 250 or 250000, with no point."]
    with pytest.raises(jb.FlowError, match="250000"):
        form.run()
    type_into(form, "Least", "250.0")
    assert received(form) == {"least": 250}
