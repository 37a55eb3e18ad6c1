"""Reading a formula that is still being typed: the word at the caret, and the columns that it names."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

from ...messages import Question, Suggestion, Suggestions
from .arrivals import Arrival
from .columns import columns_in
from .suggesting import listing, matching

# A quote or a comment may be open still.
_TOKEN = re.compile(r"""'[^']*'?|--.*|/\*(?s:.*?)(?:\*/|\Z)|(?P<quoted>"(?:[^"]|"")*(?P<closed>")?)|(?P<word>\w+)""")
_FUNCTIONS = (
    "abs(number)",
    "avg(number) OVER ()",
    "coalesce(value, fallback)",
    "concat(text, text)",
    "contains(text, part)",
    "date_diff('day', start, end)",
    "dayname(date)",
    "greatest(value, value)",
    "if(condition, then, else)",
    "least(value, value)",
    "left(text, count)",
    "length(text)",
    "lower(text)",
    "make_date(year, month, day)",
    "month(date)",
    "replace(text, old, new)",
    "right(text, count)",
    "round(number, digits)",
    "strftime(date, '%Y-%m')",
    "sum(number) OVER ()",
    "trim(text)",
    "upper(text)",
    "year(date)",
)


@cache
def _keywords() -> dict[str, str]:
    import duckdb

    with duckdb.connect() as connection:
        return dict(connection.sql("SELECT keyword_name, keyword_category FROM duckdb_keywords()").fetchall())


def quoted(name: str) -> str:
    """A column's name as a formula must spell it."""
    is_plain = re.fullmatch(r"[^\W\d]\w*", name) and _keywords().get(name.lower(), "unreserved") == "unreserved"
    return name if is_plain else '"' + name.replace('"', '""') + '"'


def _name_in(token: re.Match[str]) -> str:
    if token["quoted"]:
        return token["quoted"][1 : -1 if token["closed"] else None].replace('""', '"')
    return token["word"] or ""


def columns_named(formula: str, table: Any) -> list[int]:
    """Their positions, in the formula's order."""
    labels = [str(label) for label in table.columns]
    places = {label.lower(): place for place, label in enumerate(labels)} | {
        label: place for place, label in enumerate(labels)
    }
    names = filter(None, map(_name_in, _TOKEN.finditer(formula)))
    found = (places.get(name, places.get(name.lower())) for name in names)
    return list(dict.fromkeys(place for place in found if place is not None))


def completions(question: Question, arrival: Arrival) -> Suggestions:
    """For the name that ends at the caret. Where there is none, all columns if the list was asked for."""
    before, after = question["before"], question["after"]
    token = next((each for each in _TOKEN.finditer(before) if each.end() == len(before)), None)
    is_name = token is not None and bool(token["word"] or token["quoted"]) and not token["closed"]
    typed = _name_in(token) if token and is_name else ""
    if question["is_typing"] and (not is_name or (token and token["word"] and typed[0].isdigit())):
        return Suggestions(options=[])
    options = [Suggestion(text=quoted(name), label=name, detail=kind) for name, kind in columns_in(arrival.table)]
    if token and is_name:
        rest = re.match(r"\w*" if token["word"] else r'(?:[\w ]*")?', after)
        before, after = before[: token.start()], after[rest.end() if rest else 0 :]
    if question["is_typing"]:
        options = matching(options, typed)
    if question["is_typing"] and token and token["word"]:
        calls = (each for each in _FUNCTIONS if each.startswith(typed.lower()))
        options += [Suggestion(text=call[: call.index("(") + 1], label=call) for call in calls]
        if _keywords().get(typed.lower()) == "reserved":  # Enter after END must not make it weekend
            options = [each for each in options if each["label"].lower() == typed.lower()]
    answer = listing(options, None if question["is_typing"] else arrival)
    answer.update({"before": before, "after": after})
    return answer
