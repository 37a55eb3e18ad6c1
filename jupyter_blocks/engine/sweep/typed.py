"""The values to try, as a person types them: `1, 10, 100`, `0..1 step 0.25`, one on each line, or a JSON list."""

from __future__ import annotations

import contextlib
import csv
import enum
import json
import re
from decimal import Decimal
from typing import Any

from ...core.errors import BlockInputError
from ...core.language import tr
from ...core.types.annotations import NoneType, class_of, members
from ...core.types.plain import finite_float
from ...core.types.values import is_plain
from ...graph.data import input_default
from ..planning.plan import Step
from .grid import MOST_COMBINATIONS, too_many

_NUMBER = r"[-+]?(?:\d{1,18}(?:\.\d{1,18})?|\.\d{1,18})(?:e[-+]?\d{1,2})?"
_RANGE = re.compile(rf"({_NUMBER})\s*\.\.\s*({_NUMBER})(?:\s+step\s+({_NUMBER}))?", re.IGNORECASE)
_HALF_A_RANGE = re.compile(rf"({_NUMBER})\s*\.\..*", re.IGNORECASE)


def typed_values(text: str, step: Step, pin: str) -> list[Any]:
    """A value that does not fit the pin is given as it was typed, for its row to say why."""
    spec, text = step.block.input_pins[pin], text.strip()
    classes = classes_taken(step, pin)
    takes_text = str in classes
    listed = _json(text) if text.startswith("[") else None
    if not isinstance(listed, list):
        items = _items(text if takes_text else text.replace("，", ","))
        if takes_text and classes <= {str}:
            listed = list(items)
        else:
            listed = [value for item in items for value in _range(item) or [_json(item)]]
    if len(listed) > MOST_COMBINATIONS:
        raise too_many(f"{len(listed):,}")
    for number, value in enumerate(listed):
        with contextlib.suppress(Exception):  # a user's validator may raise anything
            converted = spec.adapter.validate_python(value)
            # Only a change of type, as from text to a date: a validator must not be applied twice.
            listed[number] = converted if type(converted) is not type(value) and is_plain(converted) else value
    return listed


def as_typed(values: list[Any]) -> str:
    """The text that `typed_values` reads as these."""
    plain = [each.value if isinstance(each, enum.Enum) else each for each in values if is_plain(each)]
    texts = [json.dumps(each) if isinstance(each, bool | list | dict | None) else str(each) for each in plain]
    if all(text and text == text.strip() and not re.search(r'[,"\n]|^\[', text) for text in texts):
        return ", ".join(texts)
    return json.dumps(plain, ensure_ascii=False, default=str)


def classes_taken(step: Step, pin: str) -> set[type]:
    """An input node that takes anything takes what it feeds, or else what it holds."""
    spec = step.block.input_pins.get(pin)
    own = _classes(spec.annotation) if spec else set()
    if own or step.input_name is None:
        return own
    return classes_fed(step) or ({str} if isinstance(input_default(step.data), str) else set())


def classes_fed(step: Step) -> set[type]:
    routes = (route for route in step.outbound if not route.link.source.path + route.link.target.path)
    return {cls for route in routes if route.slot for cls in _classes(route.slot.spec.annotation)}


def _classes(annotation: Any) -> set[type]:
    return {class_of(option) for option in members(annotation)} - {NoneType, object}


def _items(text: str) -> list[str]:
    try:
        items = text.splitlines() if "\n" in text else next(csv.reader([text], skipinitialspace=True), [])
    except csv.Error as error:
        raise BlockInputError(str(error)) from None
    return [item.strip() for item in items if item.strip()]


def _json(text: str) -> Any:
    try:
        return json.loads(text, parse_constant=finite_float, parse_float=finite_float)
    except (ValueError, RecursionError):
        return text


def _range(text: str) -> list[Any] | None:
    """Both ends count. It is worked out in decimals, so that no step ends on 0.30000000000000004."""
    found = _RANGE.fullmatch(text)
    if found is None and not _HALF_A_RANGE.fullmatch(text):
        return None
    if found is None or not Decimal(found[3] or 1):
        raise BlockInputError(tr("{text} is no range. Write it as in 1..5 or 0..1 step 0.25.", text=repr(text)))
    first, last, step = Decimal(found[1]), Decimal(found[2]), abs(Decimal(found[3] or 1))
    count = int(abs(last - first) / step) + 1
    if count > MOST_COMBINATIONS:
        raise too_many(f"{count:,}")
    if count == 1 and first != last:
        raise BlockInputError(tr("{text} has only one value. Give a smaller step, as in 0..1 step 0.25.", text=text))
    kind = int if first == int(first) and step == int(step) else float
    return [kind(first + number * step.copy_sign(last - first)) for number in range(count)]
