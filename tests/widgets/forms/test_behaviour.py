"""Validation, metadata, wires and the life of a form."""

import gc
import subprocess
import sys
import weakref
from typing import Any

import ipywidgets
import pytest
import traitlets
from pydantic import field_validator, model_validator

import jupyter_blocks as jb
from jupyter_blocks import SchemaField, blocks
from jupyter_blocks.widgets.parts import walk
from tests.widgets.helpers import (
    act,
    alerts_in,
    block_of,
    command,
    form_of,
    labelled,
    press,
    text_in,
    type_into,
    wait_until,
    words_of,
)


@jb.block
def repeat(text: str, times: int = SchemaField(default=2, ge=1)) -> str:
    return text * times


def open_widgets():
    return set(ipywidgets.widgets.widget._instances)


def test_metadata_shows():
    city = SchemaField(title="Town", description="Where <you> live", placeholder="Oslo")
    form = form_of(
        city=(str, city), story=(str, SchemaField(format="long-text")), inner=(int, SchemaField(1, hidden=True))
    )
    assert labelled(form, "Town")[0].placeholder == "Oslo"
    assert "Where <you> live" in words_of(form)
    assert isinstance(form.controls["story"], ipywidgets.Textarea)
    assert list(form.controls) == ["city", "story"]


def test_advanced_fields_are_built_on_opening_and_opened_by_an_error():
    form, before = jb.BlockForm(repeat), open_widgets()
    assert not labelled(form, "Times")
    press(form, "Advanced")
    assert labelled(form, "Times")
    assert open_widgets() > before
    assert alerts_in(jb.BlockForm(repeat, text="a", times=0)) == ["Must be at least 1."]


def test_untouched_fields_turn_red_only_at_the_first_run():
    form = jb.BlockForm(repeat)
    assert (form.errors, alerts_in(form)) == ({"text": "This field is required."}, [])
    press(form, "Run")
    assert (alerts_in(form), form.last_run) == (["This field is required."], None)
    with pytest.raises(jb.FlowError, match=r"repeat\.text"):
        form.run()


@pytest.mark.parametrize(("text", "words"), [("1,5", "use a point"), ("abc", "Enter a number"), ("-1", "at least 0")])
def test_bad_text_stays_as_typed(text, words):
    form = form_of(size=(float, SchemaField(ge=0)), other=(str, ""))
    type_into(form, "Size", text)
    type_into(form, "Other", "x")
    assert words in alerts_in(form)[0]
    assert text_in(form, "Size") == text


def test_custom_and_cross_field_validators_speak_beside_their_field():
    class RangeBlock(jb.Block):
        class Input(jb.BlockSchemaInput):
            start: int = SchemaField()
            end: int = SchemaField()

            @field_validator("start")
            @classmethod
            def even(cls, value):
                if value % 2:
                    raise ValueError("Must be even.")
                return value

            @model_validator(mode="after")
            def ordered(self):
                if self.end < self.start:
                    raise ValueError("The end comes too soon.")
                return self

        def run(self, input_data, **kwargs):
            yield from ()

    form = jb.BlockForm(RangeBlock)
    type_into(form, "Start", "3")
    assert alerts_in(form) == ["Must be even."]
    type_into(form, "End", "1")
    type_into(form, "Start", "4")
    assert (form.errors, alerts_in(form)) == ({"end": "The end comes too soon."}, ["The end comes too soon."])


def test_a_field_waits_for_those_it_depends_on():
    form = form_of(country=(str, ""), city=(str, SchemaField("", advanced=False, depends_on=["country"])))
    assert form.controls["city"].disabled
    assert "Set Country first." in words_of(form)
    type_into(form, "Country", "Peru")
    assert not form.controls["city"].disabled


def test_fill_example_and_reset():
    form = jb.BlockForm(blocks.WordCharacterCountBlock)
    press(form, "Fill example")
    assert form.value == {"text": text_in(form, "Text")} != {"text": ""}
    press(form, "Run")
    wait_until(lambda: "Word count" in words_of(form))
    press(form, "Reset")
    assert (form.value, text_in(form, "Text"), alerts_in(form)) == ({}, "", [])


def test_a_wired_field_names_its_source_and_can_be_unwired():
    flow, first, second = jb.Flow(), jb.BlockForm(repeat, text="ab"), jb.BlockForm(repeat)
    flow.add(first, "first")
    flow.add(second, "second", text=first.outputs.result)
    assert first.run()[second.outputs.result] == "abababab"
    assert "From first.result abab" in words_of(second)
    assert second.controls["text"].disabled
    press(second, "Unwire")
    assert (len(flow.links), second.controls["text"].disabled) == (0, False)


def test_a_node_has_one_state_in_its_forms_and_the_editor():
    flow = jb.Flow()
    node = flow.add(repeat, "r")
    form, editor = jb.BlockForm(node), jb.FlowEditor(flow)
    command(editor, "select", nodes=["r"])
    type_into(editor, "Text", "typed")
    assert (node.values, text_in(form, "Text")) == ({"text": "typed"}, "typed")
    node.set(text="coded")
    assert (form.value["text"], text_in(editor, "Text")) == ("coded", "coded")


def test_forms_and_controls_link():
    one, other, box = jb.BlockForm(repeat), jb.BlockForm(repeat), ipywidgets.Text("linked")
    ipywidgets.Tab([ipywidgets.HBox([one, other])])
    traitlets.link((one, "value"), (other, "value"))
    traitlets.link((box, "value"), (one.controls["text"], "value"))
    assert other.value == {"text": "linked", "times": 2}
    type_into(other, "Text", "back")
    assert box.value == "back"
    with pytest.raises(jb.BlocksError, match="Did you mean 'times'"):
        one.value = {"time": 1}


@pytest.mark.parametrize("annotation", [str, int, bool, float | None])
def test_a_plain_field_costs_at_most_five_models(annotation):
    def models(count):
        before = open_widgets()
        form_of(**{f"field_{number}": (annotation, ...) for number in range(count)})
        return len(open_widgets() - before)

    models(1)
    assert models(20) - models(10) <= 50


@pytest.mark.parametrize("view", [jb.BlockForm, jb.FlowEditor])
def test_closing_frees_every_widget(view):
    def use_and_close():
        flow = jb.Flow()
        node = flow.add(block_of(items=(list[int | None], [1]), extra=(dict[str, int], SchemaField({}))), "n")
        shown = view(node if view is jb.BlockForm else flow)
        if view is jb.FlowEditor:
            command(shown, "select", nodes=["n"])
        press(shown, "Advanced")
        flow.run()
        shown.close()
        return weakref.ref(shown)

    use_and_close()  # makes the few models that all views share
    before, reference = open_widgets(), use_and_close()
    assert open_widgets() == before
    wait_until(lambda: gc.collect() is not None and reference() is None)


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, jupyter_blocks; print({'ipywidgets', 'pandas', 'matplotlib'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_picked_file_is_named_from_the_flow_files_folder(tmp_path):
    (tmp_path / "data.csv").write_text("n\n1\n")
    node = jb.Flow.open(tmp_path / "a.flow.json").add(blocks.ReadTableBlock)
    form = jb.BlockForm(node)
    press(form, "Browse")
    act(form, "choose", "data.csv")
    assert text_in(form, "File") == "data.csv"
    assert list(form.run()[node.outputs.table].n) == [1]


def test_json_nested_past_what_a_node_holds_stays_text():
    form, text = form_of(data=(Any, ...)), "[" * 201 + "]" * 201
    type_into(form, "Data", text)
    assert form.value == {"data": text}


def test_a_forms_widgets_open_with_the_state_that_ipywidgets_would_send():
    for widget in walk(form_of(name=(str, "a"), count=(int, 1), wanted=(bool, True), sizes=(list[int], [1]))):
        assert widget.get_state() == widget.get_state(list(widget.traits(sync=True)))


def test_closing_one_form_leaves_every_part_of_another_open():
    closed, kept = form_of(name=(str, "a")), form_of(name=(str, "b"))
    closed.close()
    assert [widget for widget in walk(kept) if widget.comm is None] == []
