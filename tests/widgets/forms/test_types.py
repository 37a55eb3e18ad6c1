"""Every type gets a control, and what goes in comes out."""

import dataclasses
import datetime as dt
import enum
import uuid
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

import ipywidgets
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import AnyUrl, BaseModel, Field, create_model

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
    words_of,
)


class Colour(enum.Enum):
    RED = "red"
    BLUE = "blue"


class Cat(BaseModel):
    kind: Literal["cat"] = "cat"
    lives: int = 9


class Dog(BaseModel):
    kind: Literal["dog"] = "dog"
    breed: str


class Tree(BaseModel):
    name: str
    child: "Tree | None" = None


@dataclasses.dataclass
class Point:
    x: float
    y: float = 0.0


Pet = Annotated[Cat | Dog, Field(discriminator="kind")]
ZONES = st.sampled_from([None, dt.UTC, ZoneInfo("Europe/Oslo"), dt.timezone(dt.timedelta(hours=5, minutes=30))])
WORDS = st.text(st.characters(codec="utf-8", exclude_categories=["Cc"]), max_size=6)
SCALARS = [
    (str, WORDS),
    (int, st.integers()),
    (Annotated[int, Field(ge=0, le=10)], st.integers(0, 10)),
    (float, st.floats(allow_nan=False, allow_infinity=False)),
    (Annotated[float, Field(gt=0, lt=1)], st.floats(0.001, 0.999)),
    (Decimal, st.decimals(allow_nan=False, allow_infinity=False)),
    (bool, st.booleans()),
    (Colour, st.sampled_from(Colour)),
    (Literal["a", 1], st.sampled_from(["a", 1])),
    (dt.date, st.dates()),
    (dt.time, st.times()),
    (dt.datetime, st.datetimes(dt.datetime(1950, 1, 1), dt.datetime(2100, 1, 1), timezones=ZONES)),
    (dt.timedelta, st.timedeltas(dt.timedelta(-999), dt.timedelta(999))),
    (uuid.UUID, st.uuids()),
    (Path, st.sampled_from(["a.csv", "/tmp/b c"]).map(Path)),
    (AnyUrl, st.just(AnyUrl("https://example.com/a?b=c"))),
]
OTHERS = [
    (Pet, st.builds(Cat, lives=st.integers()) | st.builds(Dog, breed=WORDS)),
    (Point, st.builds(Point, st.floats(-9, 9), st.floats(-9, 9))),
    (
        Tree,
        st.recursive(st.builds(Tree, name=WORDS), lambda trees: st.builds(Tree, name=WORDS, child=trees), max_leaves=3),
    ),
    (Any, st.none() | st.integers() | WORDS | st.lists(st.booleans(), max_size=2)),
    (int | str, st.integers() | WORDS),
]


def model_of(one, other):
    model = create_model("Pair", one=(one[0], ...), other=(other[0], ...))
    return model, st.builds(model, one=one[1], other=other[1])


def containers_of(typed):
    return st.one_of(
        typed.map(lambda t: (t[0] | None, st.none() | t[1])),
        typed.map(lambda t: (list[t[0]], st.lists(t[1], max_size=3))),
        typed.map(lambda t: (dict[str, t[0]], st.dictionaries(WORDS, t[1], max_size=2))),
        st.sampled_from(SCALARS).map(lambda t: (set[t[0]], st.sets(t[1], max_size=3))),
        st.tuples(typed, typed).map(lambda p: (tuple[p[0][0], p[1][0]], st.tuples(p[0][1], p[1][1]))),
        st.builds(model_of, typed, typed),
    )


def spelled(value):
    """Equal only for equal values of the same types."""
    if isinstance(value, set):
        return "set", sorted(map(repr, value))
    if isinstance(value, BaseModel | dict):
        return type(value), [(key, spelled(item)) for key, item in dict(value).items()]
    return (type(value), [*map(spelled, value)]) if isinstance(value, list | tuple) else repr(value)


@settings(max_examples=150, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.recursive(st.sampled_from(SCALARS + OTHERS), containers_of, max_leaves=3), st.data())
def test_values_round_trip(typed, data):
    annotation, values = typed
    form = form_of(field=(annotation, ...))
    for value in (data.draw(values), data.draw(values)):
        form.value = {"field": value}
        assert spelled(form.value["field"]) == spelled(value)
        assert (form.errors, alerts_in(form)) == ({}, [])
        assert "could not be made" not in words_of(form)
    assert spelled(form.controls["field"].value) == spelled(value) or value is None
    assert spelled(received(form)["field"]) == spelled(value)
    form.close()


@pytest.mark.parametrize(
    ("annotation", "text", "value"),
    [
        (int, " 12345678901112131 ", 12345678901112131),
        (float, "1e-3", 0.001),
        (Decimal, "0.10", Decimal("0.10")),
        (dt.timedelta, "1h 30m", dt.timedelta(minutes=90)),
        (uuid.UUID, str(uuid.UUID(int=5)), uuid.UUID(int=5)),
        (Path, "data/a.csv", Path("data/a.csv")),
        (AnyUrl, "https://example.com/", AnyUrl("https://example.com/")),
        (Any, '{"a": [1]}', {"a": [1]}),
        (Any, "plain words", "plain words"),
        (Any, '"12"', "12"),
    ],
)
def test_typed_text_becomes_its_type(annotation, text, value):
    form = form_of(field=(annotation, ...))
    type_into(form, "Field", text)
    assert spelled(received(form)["field"]) == spelled(value)
    assert text_in(form, "Field") == text


def test_unset_none_and_falsy_are_three_things():
    form = form_of(optional=(int | None, None), needed=(int, ...), place=(str | Path | None, None))
    assert form.value == {"optional": None, "place": None}
    type_into(form, "Optional", "0")
    form.controls["place"].value = Path("a")
    assert form.value == {"optional": 0, "place": Path("a")}
    type_into(form, "Optional", "")
    assert form.value["optional"] is None


def test_an_enum_is_preselected_and_gives_a_member():
    form = form_of(colour=(Colour, Colour.BLUE), several=(set[Colour], {Colour.RED}))
    assert form.controls["colour"].label == "blue"
    pick(form, "Colour", "red")
    labelled(form, "blue")[0].value = True
    assert received(form) == {"colour": Colour.RED, "several": {Colour.RED, Colour.BLUE}}


def test_only_two_bounds_make_a_slider_and_it_never_clamps():
    form = form_of(half=(float, Field(1.0, ge=0)), both=(int, Field(5, ge=0, le=10)))
    (slider,) = (each for each in in_sight(form) if isinstance(each, ipywidgets.IntSlider | ipywidgets.FloatSlider))
    slider.value = 7
    assert text_in(form, "Both") == "7"
    type_into(form, "Both", "99")
    type_into(form, "Half", "1e300")
    assert (form.value, form.errors) == ({"half": 1e300, "both": 99}, {"both": "Must be at most 10."})


def test_a_recursive_model_grows_on_request():
    form = form_of(tree=(Tree, ...))
    assert len(labelled(form, "Name")) == 1
    type_into(form, "Name", "root")
    pick(form, "Child", "Tree")
    type_into(form, "Name", "leaf", nth=1)
    assert received(form)["tree"] == Tree(name="root", child=Tree(name="leaf"))


def test_a_union_keeps_what_was_typed_for_each_kind():
    form = form_of(pet=(Pet, ...))
    pick(form, "Pet", "dog")
    type_into(form, "Breed", "pug")
    pick(form, "Pet", "cat")
    assert form.value == {"pet": Cat()}
    pick(form, "Pet", "dog")
    assert received(form) == {"pet": Dog(breed="pug")}


def test_lists_take_falsy_items_reorder_and_are_not_shared():
    fields = {
        "numbers": (list[int], Field(default_factory=lambda: [1])),
        "texts": (list[str], []),
        "flags": (list[bool], []),
    }
    form, other = form_of(**fields), form_of(**fields)
    for nth in range(3):
        press(form, "Add", nth)
    type_into(form, "Item 2", "0")
    for text in ("a", ""):
        type_into(form, "Item 1", text, 1)
    assert form.value == {"numbers": [1, 0], "texts": [""], "flags": [False]}
    press(form, "Move up", 1)
    assert form.value["numbers"] == [0, 1]
    press(form, "Remove", 1)
    assert (form.value["numbers"], other.value["numbers"]) == ([0], [1])


def test_a_repeated_key_is_an_error_and_loses_no_entry():
    form = form_of(prices=(dict[str, int], {"a": 1, "b": 2}))
    type_into(form, "Key 2", "a")
    assert alerts_in(form) == ["Two entries have the same key."]
    type_into(form, "Key 2", "c")
    assert received(form) == {"prices": {"a": 1, "c": 2}}


def test_a_long_list_builds_one_page_and_keeps_the_rest():
    form = form_of(numbers=(list[int], list(range(5000))))
    type_into(form, "Item 1", "-1")
    assert len(labelled(form, "Remove")) == 50
    act(form, "more")
    assert len(labelled(form, "Remove")) == 100
    assert form.value["numbers"] == [-1, *range(1, 5000)]


def test_aliases_are_taken_by_either_name():
    form = form_of(first_name=(str, Field(alias="firstName")))
    form.value = {"firstName": "Ada"}
    assert (form.value, received(form)) == ({"first_name": "Ada"},) * 2


def test_an_unknown_type_or_a_broken_control_affects_only_its_field():
    class Opaque:
        pass

    broken = jb.SchemaField(control=lambda: 1 / 0)
    form = form_of(table=(pd.DataFrame, ...), thing=(Opaque | None, None), odd=(int, broken), text=(str, ...))
    type_into(form, "Text", "fine")
    assert form.value == {"thing": None, "text": "fine"}
    assert "could not be made: division by zero" in words_of(form)


def test_controls_are_registered_by_type_or_named():
    class Percent(int):
        pass

    jb.register_control(Percent, lambda field: ipywidgets.IntSlider(max=100, tooltip=field.name))
    jb.register_control("toggles", lambda: ipywidgets.ToggleButtons(options=["s", "m"]))
    form = form_of(share=(Percent, ...), size=(str, jb.SchemaField(control="toggles")))
    form.controls["share"].value = 30
    form.controls["size"].value = "m"
    assert (form.controls["share"].tooltip, form.value) == ("share", {"share": 30, "size": "m"})
