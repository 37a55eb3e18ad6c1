"""Random field types, each of which can read its own control off the screen as a person would."""

import dataclasses
import datetime as dt
import functools
import operator
from typing import Annotated, Any, Literal, NamedTuple

import ipywidgets
from pydantic import AfterValidator, BaseModel, Field, create_model
from typing_extensions import TypedDict

from tests.widgets.helpers import in_sight

BLANK, WRONG = "an empty box", "no value"
NUMBERS = {"25": 25, "２５": 25, " 25 ": 25, "0": 0, "-3": -3, "1,5": WRONG, "abc": WRONG}
DECIMALS = {text: value if value is WRONG else float(value) for text, value in NUMBERS.items()} | {"1.5": 1.5}
DAY, MOMENT = dt.date(2027, 2, 28), dt.datetime(2027, 2, 28, 9, 30)
DAYS = {"2027-02-28": DAY, "02/28/2027": DAY} | dict.fromkeys(["02/30/2027", "20271-01-01", "86400"], WRONG)


def rows_in(widget):
    """The outermost fields inside a widget."""
    for child in getattr(widget, "children", ()):
        if "jb-field" in child._dom_classes:
            yield child
        elif "jb-invisible" not in child._dom_classes:
            yield from rows_in(child)


def first(row, kind):
    return next(each for each in in_sight(row) if isinstance(each, kind))


def is_to_fill(row):
    note = row.children[-1]
    return isinstance(note, ipywidgets.HTML) and ("Still to fill in" in note.value or "To leave it empty" in note.value)


def is_complete(parts):
    return all(part is not BLANK and part is not WRONG for part in parts)


class Typed(NamedTuple):
    label: str
    annotation: Any
    meanings: dict

    def read(self, row):
        text = first(row, ipywidgets.Text).get_state("value")["value"]
        return self.meanings[text] if text in self.meanings else {"": BLANK}[text]

    def boxes(self, row):
        yield first(row, ipywidgets.Text), [*self.meanings, ""]


class Picked(NamedTuple):
    label: str
    annotation: Any

    def read(self, row):
        if self.annotation is bool:
            return first(row, ipywidgets.Checkbox).value
        return first(row, ipywidgets.Dropdown).label or BLANK

    def boxes(self, row):
        return []


class Nullable(NamedTuple):
    inner: Typed

    @property
    def annotation(self):
        return self.inner.annotation | None

    def read(self, row):
        value = self.inner.read(row)
        return None if value is BLANK or value == "" else value

    def boxes(self, row):
        return self.inner.boxes(row)


class Either(NamedTuple):
    arms: list

    @property
    def annotation(self):
        return functools.reduce(operator.or_, [arm and arm.annotation for arm in reversed(self.arms)])

    def chosen(self, row):
        label = first(row, ipywidgets.Dropdown).label
        return {arm.label if arm else "None": arm for arm in self.arms}.get(label, BLANK)

    def read(self, row):
        arm = self.chosen(row)
        if arm is None or arm is BLANK:
            return arm
        value = arm.read(next(rows_in(row)))
        return WRONG if value is BLANK else value

    def boxes(self, row):
        return [box for inner in rows_in(row) for box in self.chosen(row).boxes(inner)]


class Many(NamedTuple):
    """A list; with two kinds to an entry, a dict; of letters, a set with a checkbox for each."""

    label: str
    kinds: list

    @property
    def annotation(self):
        annotations = tuple(kind.annotation for kind in self.kinds)
        return (set if self.kinds == [LETTER] else list if len(annotations) == 1 else dict)[annotations]

    def parts(self, row):
        return [(self.kinds[number % len(self.kinds)], inner) for number, inner in enumerate(rows_in(row))]

    def read(self, row):
        if self.kinds == [LETTER]:
            return sorted(each.description for each in in_sight(row) if getattr(each, "value", None) is True)
        values = [BLANK if is_to_fill(inner) else kind.read(inner) for kind, inner in self.parts(row)]
        if len(self.kinds) == 1 or not is_complete(values):
            return values if is_complete(values) else WRONG
        entries = dict(zip(values[::2], values[1::2], strict=True))
        return entries if 2 * len(entries) == len(values) else WRONG

    def boxes(self, row):
        return [box for kind, inner in self.parts(row) for box in kind.boxes(inner)]


class Record(NamedTuple):
    label: str
    annotation: Any
    kinds: list

    def read(self, row):
        values = [kind.read(inner) for kind, inner in zip(self.kinds, rows_in(row), strict=True)]
        if not all(map(fills_a_field, self.kinds, values)):
            return WRONG
        fields = dict(zip("ab", values, strict=True))
        return fields if issubclass(self.annotation, dict) else (self.label, fields)

    def boxes(self, row):
        return [box for kind, inner in zip(self.kinds, rows_in(row), strict=True) for box in kind.boxes(inner)]


def fills_a_field(kind, value):
    """Empty text is a value in a list, but leaves a required field missing."""
    return is_complete([value]) and (value != "" or None in getattr(kind, "arms", ()))


def as_read(value):
    """A value that a block got, in the form that `read` gives."""
    if isinstance(value, BaseModel) or dataclasses.is_dataclass(value):
        return type(value).__name__, as_read(vars(value))
    if isinstance(value, dict):
        return {key: as_read(item) for key, item in value.items()}
    return (
        [as_read(item) for item in value]
        if isinstance(value, list)
        else sorted(value)
        if isinstance(value, set)
        else value
    )


TEXT = Typed("Text", str, {text: text for text in ["", *DECIMALS, *DAYS]})
LETTER = Picked("", Literal["x", "y"])
WHOLE = Typed("Whole number", Annotated[int, Field(ge=0)], NUMBERS | {"-3": WRONG})
PERCENT = Typed(
    "Number",
    Annotated[float, AfterValidator(lambda number: number / 100)],
    {text: value if value is WRONG else value / 100 for text, value in DECIMALS.items()},
)
TYPED = [
    TEXT,
    WHOLE,
    PERCENT,
    Typed("Number", float, DECIMALS),
    Typed("Date", dt.date, DAYS),
    Typed("Time", dt.time, {"09:30": dt.time(9, 30), "9:30 pm": dt.time(21, 30), "21:30": dt.time(21, 30), "9": WRONG}),
    Typed("Date and time", dt.datetime, {"2027-02-28 09:30": MOMENT, "2027-02-28T9:30": MOMENT, "2027-02-30": WRONG}),
]


def random_kind(random, depth):
    if depth == 0:
        typed = random.choice(TYPED)
        return random.choice([typed, typed, PERCENT, Nullable(typed), Picked("", bool), LETTER])
    return random.choice([_many, _many, _record, _either, _either])(random, depth - 1)


def _many(random, depth):
    item = random_kind(random, depth)
    return (
        Many("set[str]" if item is LETTER else "List", [item])
        if random.random() < 0.7
        else Many("Dictionary", [random.choice([TEXT, WHOLE]), item])
    )


def _record(random, depth, makers=3):
    name, kinds = f"Record{random.randrange(10**9)}", [random_kind(random, depth), random_kind(random, 0)]
    hints = {field: kind.annotation for field, kind in zip("ab", kinds, strict=True)}
    make = [
        lambda: create_model(name, **hints),
        lambda: dataclasses.make_dataclass(name, hints.items()),
        lambda: TypedDict(name, hints),
    ][random.randrange(makers)]
    return Record(name, make(), kinds)


def _either(random, depth):
    arms = [TEXT, *random.sample(TYPED[1:], 2), _many(random, depth), _record(random, depth, makers=2)]
    arms = random.sample(list({arm.label: arm for arm in arms}.values()), 2)
    return Either([*arms, None] if random.random() < 0.3 else arms)
