"""What all controls share.

A control is any widget with a `value` trait, which is stored in the node as it is and validated once, by the run.
A control that shows something which must not run holds a `Draft` with the reason. That is its only way to say so.
Text that it merely cannot read, such as "25%" for a number, it holds as text: a block's own validator may read it.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import traitlets

from ...core.schemas.drafts import Draft
from ...core.schemas.fields import UNSET, FieldSpec
from ...core.types.annotations import NoneType, bare, members
from ..markup import tag
from ..page import Panel
from ..parts import Exact, Stack
from .tables.arrivals import Arrivals

Chooser: TypeAlias = Callable[["Request"], tuple[Any, str]]
"""Gives a field's control, and a remark if the one meant for it could not be made."""


@dataclass
class Scope:
    """What the controls of one form share."""

    in_language: Callable[[str], str]
    folder: Callable[[], Path | None] = lambda: None
    """Where relative paths start, if not in the kernel's own folder."""
    arrivals: Arrivals | None = None
    """The tables that reached the node, if the form is a node's."""


@dataclass(frozen=True)
class Request:
    """A field that needs a control."""

    spec: FieldSpec
    label: str
    scope: Scope
    choose: Chooser
    """Travels with the request because controls nest: a list's control holds rows, and a row holds a control."""
    is_item: bool = False
    """In a list, a dict or a union, where blank text is the value "" rather than a missing one."""
    is_added: bool = False
    """An item that Add makes. Its empty box is no value until it was typed in."""
    tag_field: str | None = None
    """The field that tells a union's alternatives apart."""
    siblings: Callable[[], Mapping[str, Any]] = dict
    """Gives the values of the fields beside it, such as the column that a value is meant for."""

    @cached_property
    def options(self) -> list[Any]:
        """The types that the field takes, None aside."""
        return [option for option in members(self.spec.annotation) if bare(option) is not NoneType]

    @cached_property
    def is_optional(self) -> bool:
        return len(self.options) < len(members(self.spec.annotation))

    @property
    def starts_empty(self) -> bool:
        """Whether a collection with no items is the value, and not the lack of one. A gathering pin awaits wires."""
        return self.is_item or (self.spec.required and not self.spec.reducer and not self.spec.limit("min_length"))

    @property
    def placeholder(self) -> str:
        return self.scope.in_language(self.spec.placeholder) if self.spec.placeholder else ""

    def item(self, annotation: Any, label: str, *, inherit: bool = True) -> Request:
        """The request for an item of this field, which inherits its format."""
        spec = FieldSpec.of(self.spec.name, annotation)
        if inherit and self.spec.format and not spec.format:
            spec = spec.altered(format=self.spec.format, depends_on=self.spec.depends_on)
        return Request(spec, label, self.scope, self.choose, is_item=True, siblings=self.siblings)

    def alternative(self, annotation: Any, label: str, tag_field: str | None) -> Request:
        return replace(self.item(annotation, label), tag_field=tag_field)


class Control(Stack):
    """A control made of several widgets. A subclass draws a value in `draw` and reports edits through `edited`."""

    value = Exact(UNSET)
    disabled = traitlets.Bool(False)
    has_fields = False
    """Whether it holds rows, which show their own messages."""
    is_patient = False
    """Whether its drafts are steps on the way to a value, which count as errors only once Run was pressed."""

    def __init__(self, children: Iterable[Any] = (), *classes: str) -> None:
        super().__init__(children, "jb-control", *classes)
        self._is_busy = False

    def draw(self, value: Any) -> None:
        raise NotImplementedError

    def check(self, reveal: bool) -> bool:
        """Show what is wrong beside the fields inside, and say whether anything is shown."""
        return False

    def edited(self, value: Any) -> None:
        if not self._is_busy:
            with self._busy():
                self.value = value

    @contextlib.contextmanager
    def _busy(self) -> Iterator[None]:
        before, self._is_busy = self._is_busy, True
        try:
            yield
        finally:
            self._is_busy = before

    @traitlets.observe("value")
    def redraw(self, _: Any = None) -> None:
        """Show the value and nothing else: `draw` forgets what was typed, chosen or opened before."""
        if not self._is_busy:
            with self._busy():
                self.draw(self.value)
            if self.disabled:
                self._disabled_changed()

    @traitlets.observe("disabled")
    def _disabled_changed(self, _: Any = None) -> None:
        for child in self.children:
            set_disabled(child, self.disabled)


def set_disabled(widget: Any, disabled: bool) -> None:
    if hasattr(widget, "set_disabled"):
        widget.set_disabled(disabled)
    elif widget.has_trait("disabled") and not isinstance(widget, Panel):
        widget.disabled = disabled
    else:
        for child in getattr(widget, "children", ()):
            set_disabled(child, disabled)


def as_item(given: Any) -> Any:
    """An item that is not filled in still holds its place."""
    return Draft() if given is UNSET else given


def as_given(item: Any) -> Any:
    is_blank = isinstance(item, Draft) and item.shown is UNSET and not item.reason and item.choice is None
    return UNSET if is_blank else item


def heading(label: str) -> Panel:
    """The title of a control that has no single input to label. The page names the group after it."""
    return Panel("jb-heading", value=tag("span", label, class_="jb-label"))
