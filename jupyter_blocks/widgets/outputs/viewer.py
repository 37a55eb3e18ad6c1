"""What all viewers share."""

from __future__ import annotations

from typing import Any, NamedTuple

from ...engine.planning.plan import Step
from ...workspace import Workspace
from ..parts import Stack


class Origin(NamedTuple):
    """The output pin of a live node. A viewer edits the flow through it."""

    workspace: Workspace
    node_id: str
    pin: str
    takes_steps: bool
    """Whether nodes may be added after it. The form of a lone block has a flow that nobody sees."""


class Source(NamedTuple):
    """What is known about a value from where it came."""

    is_markdown: bool = False
    maker: Step | None = None
    gives_items: bool = False
    """The values of its stream are separate items for sure, and no pieces of one text."""
    origin: Origin | None = None
    """None where nothing can be edited: in an app, a review, or a past run."""
    code: str = ""
    """The line of Python that gets the value, if one does."""


class Viewer(Stack):
    """Shows values of one kind. It is kept from one value to the next, so a sort or an opened branch stays."""

    source = Source()

    @staticmethod
    def takes(value: Any) -> bool:
        raise NotImplementedError

    def show(self, value: Any) -> None:
        raise NotImplementedError

    def as_shown(self, value: Any) -> tuple[Any, str]:
        """What to download for the value on show, and an ending for the file's name if that is only a part of it."""
        return value, ""
