"""What a form shows and is not a value stops the run, and what was typed is validated once."""

import dataclasses
import datetime as dt
import json
import threading
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import pytest
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, SecretStr, model_validator

import jupyter_blocks as jb
from tests.widgets.helpers import (
    act,
    alerts_in,
    form_of,
    in_sight,
    labelled,
    pick,
    press,
    received,
    text_in,
    type_into,
    wait_until,
    words_of,
)

Percent = Annotated[float, AfterValidator(lambda number: number / 100)]
PLUS_TWO = dt.timezone(dt.timedelta(hours=2))


def is_refused(form):
    with pytest.raises(jb.FlowError, match="cannot start"):
        form.run()
    return True


@pytest.mark.parametrize(
    ("annotation", "text", "value"),
    [
        (dt.date, "2027/2/3", dt.date(2027, 2, 3)),
        (dt.date, "２０２７年２月３日", dt.date(2027, 2, 3)),
        (dt.date, "02/28/2027", dt.date(2027, 2, 28)),
        (dt.date, "28.2.2027", dt.date(2027, 2, 28)),
        (dt.date, " 20270203 ", dt.date(2027, 2, 3)),
        (dt.time, "09:30", dt.time(9, 30)),
        (dt.time, "９：３０", dt.time(9, 30)),
        (dt.time, "12:05 a.m.", dt.time(0, 5)),
        (dt.time, "9pm", dt.time(21)),
        (dt.datetime, "2027-02-03", dt.datetime(2027, 2, 3)),
        (dt.datetime, "2/28/2027, 9:30 PM", dt.datetime(2027, 2, 28, 21, 30)),
        (dt.datetime, "2027-02-03T09:30:01.5+02:00", dt.datetime(2027, 2, 3, 9, 30, 1, 500_000, PLUS_TWO)),
        (int, "－１２", -12),
        (float, "１。５", 1.5),
        (Decimal, "１．５０", Decimal("1.50")),
        (dt.timedelta, "９０ｍ", dt.timedelta(minutes=90)),
        (str, "１２", "１２"),
        (Annotated[float, BeforeValidator(lambda text: text.rstrip("%"))], "25%", 25.0),
    ],
)
def test_text_is_read_as_people_type_it(annotation, text, value):
    form = form_of(field=(annotation | None, None))
    type_into(form, "Field", text)
    assert (repr(received(form)["field"]), text_in(form, "Field")) == (repr(value), text)


@pytest.mark.parametrize(
    ("annotation", "text", "words"),
    [
        (dt.date, "02/30/2027", "no such date"),
        (dt.date, "03/04/2027", "2027-03-04 or 2027-04-03"),
        (dt.date, "20271-01-01", "year-month-day"),
        (dt.date, "86400", "year-month-day"),
        (dt.time, "25:00", "no such time"),
        (dt.time, "13:00 pm", "no such time"),
        (dt.time, "930", "such as 14:30"),
        (dt.datetime, "20271-01-01 09:30", "date and time"),
        (int, "10²", "whole number"),
        (float, "１，５", "no comma"),
    ],
)
def test_text_that_is_no_value_is_marked_and_stops_the_run(annotation, text, words):
    form = form_of(field=(annotation | None, None))
    type_into(form, "Field", text)
    assert words in alerts_in(form)[0]
    assert (form.value, text_in(form, "Field"), is_refused(form)) == ({"field": text}, text, True)


def test_a_wrong_zone_moves_with_its_item():
    form = form_of(moments=(list[dt.datetime], [dt.datetime(2027, 1, 1), dt.datetime(2027, 1, 2)]))
    type_into(form, "Time zone", "Europe/Olso")
    press(form, "Move down")
    assert (text_in(form, "Item 2"), text_in(form, "Time zone", 1)) == ("2027-01-01 00:00", "Europe/Olso")
    assert "Europe/Oslo" in alerts_in(form)[0]
    assert is_refused(form)


@jb.block
def measure(size: float | str = 1.0) -> str:
    return repr(size)


def test_the_chosen_kind_decides_in_a_file_a_script_and_a_sub_flow(tmp_path):
    flow = jb.Flow.open(tmp_path / "a.flow.json")
    form = jb.BlockForm(flow.add(measure, "measure"))
    type_into(form, "Its value", "1,5")
    flow.save()
    loaded, script = jb.Flow.load(flow.path), {}
    exec(flow.to_python(), script)
    for each in (flow, loaded, script["flow"]):
        with pytest.raises(jb.FlowError, match=r"measure\.size: A number takes no comma"):
            each.run()
    with pytest.raises(jb.FlowError, match="takes no comma"):
        jb.BlockForm(flow).run()
    again = jb.BlockForm(loaded["measure"])
    assert (labelled(again, "Size")[0].label, text_in(again, "Its value")) == ("Number", "1,5")


def test_a_secret_inside_a_draft_is_not_saved(tmp_path):
    class Login(BaseModel):
        port: int
        word: SecretStr

    @jb.block
    def connect(login: Login | dict[str, Any]) -> int:
        return 1

    flow = jb.Flow()
    form = jb.BlockForm(flow.add(connect))
    pick(form, "Login", "Login")
    type_into(form, "Port", "eighty")
    labelled(form, "Word")[0]._handle_custom_msg({"view": "test", "text": "canary-51"}, [])
    with pytest.warns(UserWarning, match="a secret"):
        flow.save(tmp_path / "a.flow.json")
        texts = [(tmp_path / "a.flow.json").read_text(), flow.to_python()]
    assert is_refused(form)
    assert all("eighty" in text and "canary" not in text for text in texts)


class Rate(BaseModel):
    name: str = ""
    share: Annotated[Percent, Field(ge=0)]


class Twin(BaseModel):
    name: str = ""
    share: Percent


class InPlace(BaseModel):
    name: str = ""
    share: float

    @model_validator(mode="after")
    def divide(self):
        self.share /= 100
        return self


class EditsItsInput(BaseModel):
    name: str = ""
    share: float

    @model_validator(mode="before")
    @classmethod
    def divide(cls, given):
        if isinstance(given, dict) and "share" in given:
            given["share"] /= 100
        return given


@dataclasses.dataclass
class AfterInit:
    share: float
    name: str = ""

    def __post_init__(self):
        self.share /= 100


class Pair(NamedTuple):
    share: Percent
    name: str = ""


@pytest.mark.parametrize("record", [Rate, InPlace, EditsItsInput, AfterInit, Pair])
def test_typed_fields_are_kept_and_validated_once(record):
    form = form_of(rates=(list[record], ...))
    for number, text in enumerate(["25", "50"]):
        press(form, "Add")
        type_into(form, "Share", text, number)
    press(form, "Move down")
    type_into(form, "Name", "moved", 1)
    assert text_in(form, "Share", 1) == "25"
    for rates in (form.value["rates"], received(form)["rates"], received(form)["rates"]):
        assert [(type(rate), rate.share) for rate in rates] == [(record, 0.5), (record, 0.25)]


def test_a_record_from_code_is_not_validated_again_by_an_edit_beside_it():
    form = form_of(rates=(list[Rate], [Rate(share=25), Rate(share=50)]))
    type_into(form, "Name", "first")
    press(form, "Move down")
    type_into(form, "Name", "second", 1)
    type_into(form, "Share", "10")
    assert [rate.share for rate in received(form)["rates"]] == [0.1, 0.25]


def shares_of(record, rates=...):
    @jb.block
    def shares(rates: list[record]) -> list:
        return [rate.share for rate in rates]

    flow = jb.Flow()
    node = flow.add(shares, "shares")
    node.set(rates=rates)
    return flow, jb.BlockForm(node)


def saved_and_loaded(flow, folder):
    flow.save(folder / "a.flow.json", overwrite=True)
    return jb.Flow.load(folder / "a.flow.json")


def result_of(flow):
    return flow.run()[flow["shares"].outputs.result]


@pytest.mark.parametrize("record", [Rate, InPlace, EditsItsInput, AfterInit, Pair])
def test_typed_fields_are_saved_without_a_warning_even_half_filled(record, tmp_path):
    flow, form = shares_of(record)
    press(form, "Add")
    type_into(form, "Name", "half")
    loaded = saved_and_loaded(flow, tmp_path)
    type_into(jb.BlockForm(loaded["shares"]), "Share", "25")
    assert result_of(saved_and_loaded(loaded, tmp_path)) == [0.25]


@pytest.mark.parametrize("record", [Rate, EditsItsInput, AfterInit])
def test_a_record_from_code_is_validated_once_in_a_file_and_a_script_says_if_not(record, tmp_path):
    flow, form = shares_of(record, [record(share=25)])
    type_into(form, "Name", "edited")
    assert result_of(saved_and_loaded(flow, tmp_path)) == [0.25]
    with pytest.warns(UserWarning, match=f"shares.rates: these values of {record.__name__} are validated already"):
        assert "# shares.rates: these values" in flow.to_python()


def test_a_save_says_when_validated_fields_come_back_as_typed_ones(tmp_path):
    class Tax(Rate):
        year: int

    flow, form = shares_of(Tax, [Tax(share=25, year=2027)])
    type_into(form, "Year", "")
    with pytest.warns(UserWarning, match="not the type Tax"):
        flow.save(tmp_path / "a.flow.json")


def test_the_chosen_kind_moves_with_its_item():
    form = form_of(sizes=(list[float | str], [1.0, "auto"]))
    type_into(form, "Its value", "1,5")
    press(form, "Move down")
    assert (labelled(form, "Item 2")[0].label, text_in(form, "Its value", 1)) == ("Number", "1,5")
    assert is_refused(form)
    type_into(form, "Its value", "1.5", 1)
    assert received(form) == {"sizes": ["auto", 1.5]}


def test_of_two_models_with_the_same_fields_the_chosen_one_runs():
    form = form_of(rate=(Rate | Twin, ...))
    pick(form, "Rate", "Twin")
    type_into(form, "Share", "25")
    assert received(form) == {"rate": Twin(share=25)}

    form = form_of(rate=(Rate | InPlace, ...))  # only an instance tells them apart, and each check would divide it
    pick(form, "Rate", "InPlace")
    type_into(form, "Share", "25")
    assert is_refused(form)


def test_reset_forgets_every_kind_of_a_union():
    form = form_of(size=(float | str, 1.0))
    pick(form, "Size", "Text")
    type_into(form, "Its value", "old")
    pick(form, "Size", "Number")
    press(form, "Reset")
    pick(form, "Size", "Text")
    assert (text_in(form, "Its value"), form.value) == ("", {"size": ""})


def test_an_assignment_that_leaves_a_field_out_clears_its_draft():
    form = form_of(size=(float | str, "auto"))
    pick(form, "Size", "Number")
    assert (form.value, is_refused(form)) == ({}, True)
    form.value = {}
    assert received(form) == {"size": "auto"}


def test_a_required_list_may_be_empty_unless_it_says_otherwise():
    assert received(form_of(names=(list[str], ...), prices=(dict[str, int], ...))) == {"names": [], "prices": {}}
    assert form_of(names=(list[str], Field(min_length=1))).errors == {"names": "This field is required."}
    form = form_of(names=(Annotated[list[str], AfterValidator(max)], ...))
    assert (alerts_in(form), is_refused(form), len(alerts_in(form))) == ([], True, 1)


def test_a_refusal_goes_when_its_cause_does():
    flow = jb.Flow()
    above = flow.add(measure, "above", size=[])
    form = jb.BlockForm(flow.add(measure, "below", size=above.outputs.result))
    press(form, "Run")
    assert "cannot start" in words_of(form)
    above.set(size=2)
    flow.run()
    assert "Done" in words_of(form)
    assert "cannot start" not in words_of(form)


def test_run_restarts_a_run_only_after_an_edit():
    calls, release = [], threading.Event()

    @jb.block
    def slow(text: str = "a") -> str:
        calls.append(text)
        release.wait(60)
        return text

    form = jb.BlockForm(slow)
    press(form, "Run")
    wait_until(lambda: calls)
    first = form.last_run
    press(form, "Run")
    assert form.last_run is first
    type_into(form, "Text", "b")
    press(form, "Run")
    release.set()
    assert form.last_run.wait()[form.outputs.result] == "b"


def test_the_previous_file_does_not_run_during_an_upload(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    form = form_of(file=(Path, Path("old.txt")))

    def begin():
        press(form, "Browse")
        browser = next(each for each in in_sight(form) if "jb-browser" in each._dom_classes)
        about = json.dumps(["new.txt", 4])
        act(form, "enter", ".")
        browser.act("upload", about)
        browser.act("upload", about, [b"ab"])
        return lambda: browser.act("upload", about, [b"cd"])

    begin()
    assert ("Uploading new.txt: 50%" in words_of(form), alerts_in(form)) == (True, [])
    assert is_refused(form)
    assert "upload has not finished" in alerts_in(form)[0]
    press(form, "Cancel")
    assert (received(form), list(tmp_path.iterdir())) == ({"file": Path("old.txt")}, [])
    begin()()
    assert received(form)["file"].read_text() == "abcd"
