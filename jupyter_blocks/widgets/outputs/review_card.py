"""A firing that waits for a person: its inputs to look at or edit, and the decision."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable
from typing import Any

from ...core.errors import BlocksError
from ...core.firing.calls import Call
from ...core.firing.review import Place, Review
from ...core.language import tr
from ...core.schemas.complaints import Complaint
from ...core.schemas.fields import UNSET
from ...core.schemas.schema import check_values
from ...core.secrets.redaction import MASK, clip
from ...core.types.values import brief
from ..forms.control import Scope
from ..forms.fields import Fields
from ..forms.focus import focus
from ..markup import join, tag
from ..page import Panel
from ..parts import Stack, button, set_class

LONGEST_ERROR = 300

_edits: weakref.WeakKeyDictionary[Review, dict[str, Any]] = weakref.WeakKeyDictionary()
"""What was typed into a review's cards, which come and go with the selection. A cleared field is UNSET."""
_editing = threading.RLock()


class ReviewCard(Stack):
    """It stands for one review only, so a late click can decide no other."""

    def __init__(self, review: Review) -> None:
        self.review = review
        block = review.block
        specs = {name: spec.altered(advanced=False) for name, spec in block.input_pins.items()}
        self._fields = Fields(specs, Scope(block.in_language), self._edited, review.inputs)
        self._changes: dict[str, Any] = {}
        self._prompt, self._warning, self._problem = Panel(), Panel(), Panel("jb-note")
        self._skip = button(tr("Skip"), lambda: self._decide(review.skip), "jb-primary")
        self._skip.tooltip = tr("Do not repeat it, and use the earlier result")
        self._skip_all = button(
            tr("Skip all that are done"), lambda: self._decide(lambda: review.skip(others_too=True))
        )
        self._approve = button(tr("Approve"), lambda: self._decide(self._approve_as_shown))
        reject = button(tr("Reject"), lambda: self._decide(review.reject))
        self._earlier: Call | None = None
        self._actions = Stack([self._skip, self._skip_all, self._approve, reject], "jb-actions")
        super().__init__([self._prompt, self._warning, self._fields, self._problem, self._actions], "jb-review")
        self._check()
        self.draw()

    def draw(self) -> None:
        review = self.review
        with _editing:
            changes = _edits.get(review)
            if changes is not None and changes is not self._changes:
                self._show(changes)
            self._draw_earlier()
        places = [place for place in (each() for each in review.places) if place.total > 1 or not place.is_final]
        # Named, since it may be an agent's tool or a part of a sub-flow, and not the node that shows it.
        title = " · ".join([review.block.info().name, *map(_place_text, places)])
        request = tr("Check these inputs, and edit them if need be, before this runs.")
        self._prompt.value = tag("div", tag("b", title), " · ", request)

    def _show(self, changes: dict[str, Any]) -> None:
        """Take the edits that were made in another card."""
        self._changes = changes
        shown = {name: None if value is UNSET else value for name, value in changes.items()}
        self._fields.show({**self.review.inputs, **shown})
        self._check()

    def _values(self) -> dict[str, Any]:
        return {name: value for name, value in {**self.review.inputs, **self._changes}.items() if value is not UNSET}

    def _edited(self, name: str, value: Any) -> None:
        with _editing:
            self._changes = _edits[self.review] = {**self._changes, name: value}
            self._problem.value = ""
            self._check()
            self._draw_earlier()

    def _check(self) -> None:
        """A cleared field does not fall back to its default, as it does in a form: nobody would have approved that."""
        cleared = [name for name, value in self._changes.items() if value is UNSET]
        complaints = [Complaint((name,), tr("This was cleared. Type the value to approve.")) for name in cleared]
        if self._changes:
            found = check_values(self.review.block.input_schema, self._values())
            complaints += [each for each in found if not each.place or each.place[0] not in cleared]
            self._fields.complain(complaints, reveal=True)
        self._is_valid = not complaints
        if self._is_valid and self.review.pending:
            self._earlier = self.review.earlier_with(self._changes)

    def _draw_earlier(self) -> None:
        if not self.review.pending:  # by now it would find its own call
            return
        if not self._changes:
            self._earlier = self.review.earlier  # an equal call may have been approved while this one waited
        earlier = self._earlier
        self._warning.value = join(
            earlier and tag("div", _earlier_text(earlier, self.review.block), class_="jb-earlier", role="status")
        )
        is_repeat = earlier is not None and earlier.outcome != "failed"
        can_skip = self.review.can_skip and not self._changes
        self._approve.description = tr("Approve again") if is_repeat else tr("Approve")
        set_class(self._approve, "jb-primary", not is_repeat)
        set_class(self._skip, "jb-invisible", not can_skip)
        set_class(self._skip_all, "jb-invisible", not can_skip or all(each().total < 2 for each in self.review.places))

    def _approve_as_shown(self) -> None:
        if self._is_valid:
            self.review.approve(**self._changes)
        else:
            focus(self._fields.first_error() or self._fields)

    def _decide(self, decide: Callable[[], object]) -> None:
        if not self.review.pending:
            return
        try:
            with _editing:
                decide()
        except BlocksError as error:
            self._problem.value = tag("div", error, class_="jb-error", role="alert")
        if not self.review.pending:
            for each in self._actions.children:
                each.disabled = True


def _place_text(place: Place) -> str:
    numbers = {"number": f"{place.number:,}", "count": f"{place.total:,}"}
    return tr("{number} of {count}", **numbers) if place.is_final else tr("{number} of {count} so far", **numbers)


def _earlier_text(call: Call, block: Any) -> str:
    if call.outcome == "done":
        text = tr("Already done at {time}.", time=call.time_text)
    elif call.outcome == "running":
        text = tr("Already approved at {time}, and still running.", time=call.time_text)
    elif call.outcome == "stopped":
        text = tr("Approved at {time}, and stopped before it ended. It may have been done.", time=call.time_text)
    else:
        text = tr("Approved at {time}, and failed: {error}", time=call.time_text, error=clip(call.error, LONGEST_ERROR))
    secret = block.secret_inputs(call.changes)
    edits = ", ".join(f"{name} = {MASK if name in secret else brief(value)}" for name, value in call.changes.items())
    return f"{text} {tr('It was edited to {values}.', values=edits)}" if edits else text
