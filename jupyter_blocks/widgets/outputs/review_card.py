"""A firing that waits for a person: its inputs to look at or edit, and the decision."""

from __future__ import annotations

from typing import Any

from ...core.errors import BlocksError
from ...core.firing.review import Review
from ...core.language import tr
from ...core.schemas.fields import UNSET
from ...core.schemas.schema import check_values
from ..forms.control import Scope
from ..forms.fields import Fields
from ..markup import tag
from ..page import Panel
from ..parts import Stack, button


class ReviewCard(Stack):
    def __init__(self, review: Review) -> None:
        self.review = review
        block, self._changes = review.block, dict[str, Any]()
        specs = {name: spec.altered(advanced=False) for name, spec in block.input_pins.items()}
        self._fields = Fields(specs, Scope(block.in_language), self._edited, review.inputs)
        self._problem = Panel("jb-note")
        request = tr("Check these inputs, and edit them if need be, before this runs.")
        # Named, since it may be an agent's tool or a part of a sub-flow, and not the node that shows it.
        prompt = Panel(value=tag("div", tag("b", block.info().name), " · ", request))
        decisions = [
            button(tr("Approve"), lambda: self._decide(approve=True), "jb-primary"),
            button(tr("Reject"), lambda: self._decide(approve=False)),
        ]
        super().__init__([prompt, self._fields, self._problem, Stack(decisions, "jb-actions")], "jb-review")

    def _edited(self, name: str, value: Any) -> None:
        self._changes[name] = self._fields.specs[name].default() if value is UNSET else value
        self._fields.complain(check_values(self.review.block.input_schema, self._fields.given), reveal=True)

    def _decide(self, *, approve: bool) -> None:
        try:
            if approve:
                self.review.approve(**self._changes)
            else:
                self.review.reject()
        except BlocksError as error:
            self._problem.value = tag("div", error, class_="jb-error", role="alert")
