"""A text box with a list to pick from. The page asks for the list as it opens: see `js/src/support/suggestions.ts`.

A list is never part of a widget's state, so it costs nothing until it is wanted, and is not saved in the notebook.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from itertools import islice
from typing import Any

from ....core.errors import BlocksError
from ....core.language import tr
from ....core.secrets.redaction import clip, redact
from ...markup import tag
from ...messages import Question, Suggestion, Suggestions
from ...page import PageSupport, Panel
from ...parts import shared
from ..control import Request
from ..controls.text_boxes import TextWithPicker, text_control
from .arrivals import Arrival
from .background import LatestJob

MOST_SUGGESTIONS = 100
LONGEST_SUGGESTION = 2_000
LONGEST_NOTE = 500


class SuggestingBox(TextWithPicker):
    """Anything can be typed. A subclass says in `suggest` what can be picked."""

    def __init__(self, request: Request, box: Any = None) -> None:
        self.request = request
        self._asking = LatestJob()
        opener = Panel("jb-opener", suggest=self._asked)
        label = tr("Pick from a list")
        attributes = {"type": "button", "title": label, "tabindex": -1, "data_suggest": opener.target}
        opener.value = tag("button", label, class_="jb-icon-only jb-icon-open", **attributes)
        super().__init__(text_control(request) if box is None else box, opener, "jb-suggesting")

    def suggest(self, question: Question) -> Suggestions:
        """Called on a thread of its own."""
        raise NotImplementedError

    def take_offer(self) -> None:
        """Do what the last answer offered in order to get the list."""
        if self.request.scope.arrivals is not None:
            self.request.scope.arrivals.fetch(self.request.spec)

    def arrival(self) -> Arrival:
        arrivals = self.request.scope.arrivals
        return Arrival() if arrivals is None else arrivals.table_for(self.request.spec)

    def _asked(self, argument: str) -> None:
        question: Question = json.loads(argument)
        if question.get("takes_offer"):
            try:
                self.take_offer()
            except BlocksError as error:
                _send(question, Suggestions(options=[], note=str(error)))
                return
        self._asking.submit(lambda: self._answer(question))

    def _answer(self, question: Question) -> None:
        try:
            answer = self.suggest(question)
        except Exception as error:  # the page waits for an answer, whatever a file or a cell's object does
            answer = Suggestions(options=[], note=tr("There is no list: {reason}", reason=error))
        _send(question, answer)


def _send(question: Question, answer: Suggestions) -> None:
    answer["answers"] = question["id"]
    answer["note"] = _sendable(clip(answer.get("note", ""), LONGEST_NOTE))
    shared(PageSupport).send(answer)


def _sendable(text: str) -> str:
    return redact(text).encode(errors="replace").decode()


def listing(options: Iterable[Suggestion], arrival: Arrival | None = None) -> Suggestions:
    """The first of `options`, and what there is to say of the table that they come from."""
    fit = (each for each in options if len(each["text"]) <= LONGEST_SUGGESTION and _is_sendable(each))
    first = list(islice(fit, MOST_SUGGESTIONS + 1))
    answer = Suggestions(options=first[:MOST_SUGGESTIONS])
    if len(first) > MOST_SUGGESTIONS:
        answer["note"] = tr("Only the first {count} are listed. Type to find others.", count=MOST_SUGGESTIONS)
    if arrival is not None and arrival.note:
        answer.update({"note": arrival.note, "offer": _sendable(arrival.run_label), "is_coming": arrival.is_coming})
    return answer


def _is_sendable(option: Suggestion) -> bool:
    """A masked secret, once picked, would be another value."""
    return all(_sendable(text) == text for text in (option["text"], option.get("label", "")))


def matching(options: Iterable[Suggestion], typed: str) -> list[Suggestion]:
    """Those that hold what was typed: first one that is just that, then those that start with it."""
    wanted = typed.strip().casefold()
    named = [(each.get("label", each["text"]).casefold(), each) for each in options]
    named.sort(key=lambda pair: (pair[0] != wanted, not pair[0].startswith(wanted)))
    return [each for name, each in named if wanted in name]
