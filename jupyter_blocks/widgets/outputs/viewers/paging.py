"""Buttons that step through pages or items, and the sign that the kernel is at work."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from markupsafe import Markup

from ...markup import join
from ...page import Panel


def arrows(panel: Panel, action: str, step: int, labels: tuple[str, str], *, at_start: bool, at_end: bool) -> Markup:
    """Back and forward. They say how far and not where to, since a quick second click is on HTML that is out of date.

    Put them where the text beside them cannot move them from under the pointer.
    """
    back = panel.icon("left", labels[0], action, f"-{step}", disabled=at_start)
    return join(back, panel.icon("right", labels[1], action, f"+{step}", disabled=at_end))


def moved(position: int, argument: str, first: int, last: int) -> int:
    """Where a button leads: so far, if its argument has a sign, or else to that place."""
    wanted = position + int(argument) if argument[0] in "+-" else int(argument)
    return max(first, min(wanted, last))


def last_start(count: int, page: int) -> int:
    return max(0, count - 1) // page * page


@contextlib.contextmanager
def working(widget: Any) -> Iterator[None]:
    """The page shows that the widget is busy, if that lasts."""
    widget.add_class("jb-working")
    try:
        yield
    finally:
        widget.remove_class("jb-working")
