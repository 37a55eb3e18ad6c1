"""A step that waits for the visitor's yes or no."""

from __future__ import annotations

from collections.abc import Callable

from ...core.firing.review import Review
from ...core.language import tr
from ...core.schemas.schema import is_credentials
from ..markup import tag
from ..outputs.value_view import ValueView
from ..page import Panel
from ..parts import Stack, button


class Approval(Stack):
    """Unlike the editor's card it edits nothing: its controls would offer the server's files and credentials."""

    def __init__(self, review: Review) -> None:
        self.review, block = review, review.block
        parts = [Panel(value=tag("div", tag("b", block.info().name), " · ", tr("Check this before it goes ahead.")))]
        for name, value in block.shown_values(review.inputs).items():
            spec = block.input_pins.get(name)
            if spec is not None and not spec.hidden and not is_credentials(spec):
                view = ValueView()
                view.show(value)
                parts += [Panel(value=tag("span", block.in_language(spec.title), class_="jb-label")), view]
        approve = button(tr("Approve"), lambda: self._decide(review.approve), "jb-primary")
        reject = button(tr("Reject"), lambda: self._decide(review.reject))
        super().__init__([*parts, Stack([approve, reject], "jb-actions")], "jb-review")

    def _decide(self, decide: Callable[[], object]) -> None:
        if self.review.pending:
            decide()
