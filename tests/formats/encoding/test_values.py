"""Values come back equal, from a file and from Python, or are reported."""

import collections
import dataclasses
import datetime as dt
import enum
import ipaddress
import json
import sys
from decimal import Decimal
from fractions import Fraction
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple
from uuid import UUID, uuid4
from zoneinfo import ZoneInfo

import dateutil.tz
import ipywidgets
import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, Field, HttpUrl, SecretStr, field_validator

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.core.types.values import same
from tests.formats.helpers import cell, edit_file, rebuilt, saved_and_loaded, unique

OSLO = ZoneInfo("Europe/Oslo")


class Colour(enum.Enum):
    RED = 1
    BLUE = "blue"


class Access(enum.Flag):
    READ = 1
    WRITE = 2


class Person(BaseModel):
    name: str = Field(alias="fullName")
    born: dt.date | None = None
    likes: list[Colour] = []
    friend: "Person | None" = None

    @field_validator("name")
    @classmethod
    def _honoured(cls, name):
        return f"Dr {name}"


class Pupil(Person):
    year: int = 1


@dataclasses.dataclass
class Box:
    size: Decimal


class Point(NamedTuple):
    x: int
    y: int


class Login(BaseModel):
    user: str
    phrase: SecretStr


@jb.block
def typed(
    anything: Any = None,
    colour: Colour | None = None,
    access: Access | None = None,
    person: Person | None = None,
    boxes: dict[Colour, Box] | None = None,
    point: Point | None = None,
    url: HttpUrl | None = None,
    address: ipaddress.IPv4Address | None = None,
    credentials: jb.CredentialsMetaInput | None = None,
) -> None:
    pass


@jb.block
def guarded(
    open_sesame: str = jb.SchemaField(default="", secret=True),
    keys: list[SecretStr] | None = None,
    login: Login | None = None,
    url: str = "",
    max_tokens: int = 0,
) -> None:
    pass


def holding(**values):
    flow = jb.Flow()
    flow.add(typed, "node", **values)
    return flow


@pytest.mark.parametrize(
    "value",
    [
        [None, False, 0, "", 0.0, -0.0, 12345678901112131415, 1e-320],
        [float("inf"), float("nan"), 1 + 2j, Decimal("1.10"), Fraction(1, 3)],
        "quotes ' \" \\ \n\r\x00 空白 \u2028 \ud800",
        [dt.date(2024, 2, 29), dt.time(1, 2, 3, 4), dt.datetime(2024, 1, 1), dt.timedelta(days=-400, microseconds=1)],
        [dt.datetime(2024, 1, 1, tzinfo=dt.UTC), dt.datetime(2024, 10, 27, 2, 30, tzinfo=OSLO, fold=1)],
        [Path("data/penguins.csv"), UUID(int=7), b"\x00\xff"],
        [(), (1,), {3, 1, 2}, set(), frozenset({(1, "a")})],
        {"z": 1, "a": {1: "one", (2, 3): None}},
        [{"$date": "not a date"}, {"$dict": []}, {"$ref": "#"}, {"value": 1, "$enum": "A"}],
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_standard_types_come_back_as_they_were(value, tmp_path):
    for copy in (saved_and_loaded(holding(anything=value), tmp_path), rebuilt(holding(anything=value))):
        assert repr(copy["node"].values["anything"]) == repr(value)


@pytest.mark.parametrize(
    ("pin", "value"),
    [
        ("colour", Colour.BLUE),
        ("access", Access.READ | Access.WRITE),
        ("person", Person(fullName="Ada", likes=[Colour.RED], friend=Pupil(fullName="Bo", born=dt.date(2001, 2, 3)))),
        ("boxes", {Colour.RED: Box(Decimal("2.50"))}),
        ("point", Point(1, 2)),
        ("url", HttpUrl("https://example.org/a?b=c")),
        ("address", ipaddress.IPv4Address("192.0.2.1")),
        ("credentials", jb.credentials.env("SOME_KEY")),
    ],
)
def test_the_types_that_a_pin_declares_come_back(pin, value, tmp_path):
    back = saved_and_loaded(holding(**{pin: value}), tmp_path)["node"].values[pin]
    assert (type(back), back) == (type(value), value)
    if pin != "person":  # code calls its constructor, whose validator changes the name again
        assert rebuilt(holding(**{pin: value}))["node"].values[pin] == value


def test_numbers_from_a_table_are_stored_as_numbers(tmp_path):
    value = [np.int64(3), np.float64(0.5), np.bool_(True), pd.Timestamp("2024-01-02")]
    back = saved_and_loaded(holding(anything=value), tmp_path)["node"].values["anything"]
    assert back == [3, 0.5, True, dt.datetime(2024, 1, 2)]


leaves = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.dates() | st.timedeltas()
keys = st.sampled_from(["$date", "$dict", "$enum", "value"]) | st.text(max_size=3) | st.integers()
nested = st.recursive(leaves, lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(keys, inner))


@settings(max_examples=30, deadline=None, suppress_health_check=list(HealthCheck))
@given(nested)
def test_any_nesting_comes_back(tmp_path, value):
    for copy in (saved_and_loaded(holding(anything=value), tmp_path), rebuilt(holding(anything=value))):
        assert same(copy["node"].values["anything"], value)


@pytest.mark.parametrize(
    ("value", "kind"),
    [(pd.DataFrame({"a": [1]}), "DataFrame"), ([1, len], "function"), (Colour.RED, "Colour"), (pd.NaT, "NaTType")],
)
def test_what_cannot_be_stored_is_named_on_saving_and_on_loading(value, kind, tmp_path):
    with pytest.warns(UserWarning, match=rf"node\.anything.*{kind}"):
        holding(anything=value, colour=Colour.RED).save(tmp_path / "a.flow.json")
    with pytest.warns(UserWarning, match=rf"node\.anything.*{kind}"):
        assert jb.Flow.load(tmp_path / "a.flow.json")["node"].values == {"colour": Colour.RED}


@pytest.mark.parametrize(
    ("value", "kind", "plain"),
    [
        (collections.Counter("aab"), "Counter", {"a": 2, "b": 1}),
        ([{"deep": collections.defaultdict(list, a=[1])}], "defaultdict", [{"deep": {"a": [1]}}]),
        (collections.OrderedDict(b=1), "OrderedDict", {"b": 1}),
        (type("Day", (dt.date,), {})(2024, 1, 2), "Day", dt.date(2024, 1, 2)),
        (PureWindowsPath("a/b"), "PureWindowsPath", Path("a/b")),
        (dt.datetime(2024, 1, 2, tzinfo=dateutil.tz.tzutc()), "tzutc", dt.datetime(2024, 1, 2, tzinfo=dt.UTC)),
        *((type("Own", (base,), {})(), "Own", None) for base in (list, tuple, set, str, int)),
        (Point(1, 2), "Point", None),
        (collections.deque([1]), "deque", None),
    ],
)
def test_a_value_that_would_come_back_as_another_type_is_named(value, kind, plain, tmp_path):
    flow, path = holding(anything=value), tmp_path / "a.flow.json"
    for action in (lambda: flow.save(path), flow.to_python):
        with pytest.warns(UserWarning, match=rf"node\.anything.*{kind}"):
            action()
    with pytest.warns(UserWarning, match=rf"node\.anything.*{kind}"):
        back = jb.Flow.load(path)["node"].values.get("anything")
    assert same(back, plain)


def test_a_type_that_the_pin_evens_out_needs_no_warning(tmp_path):
    @jb.block
    def kinds(counts: collections.Counter[str], plain: dict[str, int]) -> list[str]:
        return [repr(counts), repr(plain)]

    flow = jb.Flow()
    flow.add(kinds, counts=collections.Counter("aab"), plain=collections.Counter("a"))
    for each in (flow, saved_and_loaded(flow, tmp_path)):
        assert each.run()[each["kinds"].outputs.result] == ["Counter({'a': 2, 'b': 1})", "{'a': 1}"]


def test_a_wired_widget_is_named_and_leaves_its_value(tmp_path):
    flow = holding(anything=ipywidgets.IntSlider(7))
    flow.add(typed, "other", anything=ipywidgets.Password("typed-in-private"))
    with pytest.warns(UserWarning, match=r"node\.anything.*widget"):
        flow.save(tmp_path / "a.flow.json")
    assert "typed-in-private" not in (tmp_path / "a.flow.json").read_text()
    with pytest.warns(UserWarning, match=r"other\.anything"):
        assert jb.Flow.load(tmp_path / "a.flow.json")["node"].values == {"anything": 7}


def test_no_secret_leaves_the_kernel(tmp_path):
    inner = jb.Flow("Inner")
    inner.add(blocks.AgentInputBlock, "pin", name="pin", value="hush-input", secret=True)
    flow = jb.Flow()
    flow.add(inner, "inner", pin="hush-sub-flow")
    node = flow.add(
        guarded,
        "node",
        open_sesame="hush-first",
        keys=["hush-listed"],
        login=Login(user="ada", phrase="hush-nested"),
        url="postgres://ada:hush-url@db/main",
        max_tokens=123,
    )
    node.set(open_sesame="hush-second")
    flow.add(guarded, "plain", login={"user": "bo", "phrase": "hush-dict"})
    flow.add(blocks.StoreValueBlock, "copy", input={"header": "Bearer hush-second", "wrapped": SecretStr("hush-any")})
    flow.add(blocks.NoteBlock, "note", text="The key is hush-second")
    with pytest.warns(UserWarning, match=r"node\.open_sesame: a secret"):
        flow.save(tmp_path / "a.flow.json")
        code = flow.to_python()
    stored = (tmp_path / "a.flow.json").read_text()
    for text in (stored, code, flow.to_svg(), flow._workspace.copy([node.id for node in flow.nodes])):
        assert "hush" not in text
    values = json.loads(stored)["nodes"]["node"]["values"]
    assert (values["max_tokens"], values["login"]["value"]) == (123, {"user": "ada"})
    assert values["url"].endswith("@db/main")


def test_a_half_typed_secret_does_not_garble_other_text_for_good(tmp_path):
    flow = jb.Flow.open(tmp_path / "a.flow.json")
    with pytest.warns(UserWarning, match="a secret"):
        flow.add(guarded, "node", open_sesame="peng").set(open_sesame="peng-and-the-rest")
    flow.add(blocks.NoteBlock, "note", text="penguins")
    assert json.loads(flow.path.read_text())["nodes"]["note"]["values"] == {"text": "penguins"}


def test_a_secret_stays_one_when_its_pin_is_renamed(tmp_path):
    name = unique("sign")
    source = "@jb.block\ndef {}({}: str = jb.SchemaField(default='', secret=True)) -> None: ..."
    flow = jb.Flow()
    flow.add(cell(source.format(name, "old"))[name], "node", old="hush-renamed")
    cell(source.format(name, "new"))
    with pytest.warns(UserWarning, match=r"node\.new"):
        flow.save(tmp_path / "a.flow.json")
    assert "hush" not in (tmp_path / "a.flow.json").read_text()


def test_loading_imports_nothing_that_the_file_names(tmp_path, monkeypatch):
    (tmp_path / "bystander.py").write_text("class Thing: ...")
    monkeypatch.syspath_prepend(tmp_path)
    holding().save(path := tmp_path / "a.flow.json")

    def name_it(data):
        data["nodes"]["other"] = {"block": "bystander.Thing"}
        data["nodes"]["node"]["values"] = {"person": {"$record": "bystander.Thing", "value": {"a": 1}}}

    edit_file(path, name_it)
    flow = jb.Flow.load(path)
    assert {problem.node_id for problem in flow.problems()} == {"node", "other"}
    assert "bystander" not in sys.modules


class Patch(BaseModel):
    title: str = ""
    stars: int = 0
    tags: list[str] = Field(default_factory=list)
    seen: list[str] = []
    ticket: UUID = Field(default_factory=uuid4)


@jb.block
def changes_in(patch: Patch) -> dict:
    return patch.model_dump(exclude_unset=True, exclude={"ticket"})


def test_a_models_unset_fields_come_back_unset(tmp_path):
    flow = jb.Flow()
    flow.add(changes_in, "changes", patch=(patch := Patch(stars=0)))
    for again in (saved_and_loaded(flow, tmp_path), rebuilt(flow)):
        assert again.run()[again["changes"].outputs.result] == {"stars": 0}
        assert again["changes"].values["patch"].ticket == patch.ticket

    patch.seen.append("edited in place")
    flow["changes"].set(patch=patch)
    assert saved_and_loaded(flow, tmp_path)["changes"].values["patch"] == patch
