"""One field of a form: its control, and the help or message under it."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets
import traitlets
from pydantic import ValidationError

from ...core.language import tr
from ...core.schemas.complaints import Complaint, complaints_of
from ...core.schemas.drafts import Draft, draft_complaints
from ...core.schemas.fields import UNSET
from ...core.schemas.schema import copy_to_check
from ...core.schemas.secret_values import secrets_in
from ...core.secrets.redaction import redact
from ...core.types.annotations import bare
from ...core.types.values import same, snapshot
from ..markup import join, tag
from ..page import Panel
from ..parts import Stack, set_class
from .control import Control, Request, as_item, set_disabled
from .controls.text_boxes import TextWithPicker, parsing_note


class Row(Stack):
    def __init__(self, request: Request, on_edit: Callable[[Row], None], given: Any = UNSET) -> None:
        self.request, self._on_edit = request, on_edit
        self.default = request.spec.default()
        self._may_be_absent = self.default is UNSET and not request.spec.required and not request.is_item
        """As a tool's optional argument may, for which empty text or None would be a value."""
        self.given: Any = given
        """What was typed or assigned. While it is UNSET the control shows the default."""
        self.is_touched = self.is_filled_later = False
        self.message = self._blocked_because = ""
        self._is_disabled = self._is_wired = self._is_writing = False
        self.control, self._failure = request.choose(request)
        self._blank = self.control.value
        self._take(given)
        html = self._note_html()
        self._notes = [Panel("jb-note", value=html)] if html else []
        may_be_empty = request.is_optional or is_empty_collection(self._blank)
        is_required = request.spec.required and not request.is_item and not may_be_empty
        super().__init__([self.control, *self._notes], "jb-field", *["jb-required"] * is_required)
        self.control.observe(self._edited, "value")

    def _read(self) -> Any:
        value, request = self.control.value, self.request
        if self._may_be_absent and (value is None or value is UNSET or same(value, "")):
            return UNSET
        if value is None or value is UNSET:
            takes_any = bare(request.spec.annotation) is Any
            return None if request.is_optional else value if takes_any else UNSET
        return value

    def _write(self, value: Any) -> None:
        """Show a value. A widget that cannot hold it as it is gets it validated, or else is emptied."""
        control, spec = self.control, self.request.spec
        value = self._blank if value is UNSET else value
        self._is_writing = True
        try:
            for candidate in (lambda: value, lambda: spec.adapter.validate_python(value), lambda: None):
                try:
                    control.value = snapshot(candidate())
                except (traitlets.TraitError, ValueError, TypeError):
                    continue
                return
        finally:
            self._is_writing = False

    def _edited(self, _: Any) -> None:
        if not self._is_writing:
            self.is_touched = True
            self.given = self._read()
            self._draw_note()
            self._on_edit(self)

    def _take(self, given: Any) -> None:
        self.given, self.is_touched = given, False
        self._write(self.default if given is UNSET else given)
        if self.default is UNSET and given is UNSET and not self._may_be_absent and not self._awaits_typing:
            self.given = self._read()  # a checkbox, say, always shows some value, and what is shown is what runs

    @property
    def _awaits_typing(self) -> bool:
        is_box = isinstance(self.control, ipywidgets.Text | ipywidgets.Textarea | TextWithPicker)
        return self.request.is_added and (is_box or same(self._blank, ""))

    def show(self, given: Any, *, afresh: bool = False) -> None:
        """Take a value from elsewhere. Text that already spells it stays as it was typed."""
        if afresh or not same(given, self.given):
            before = self.control.value
            self._take(given)
            if isinstance(self.control, Control) and same(before, self.control.value):
                self.control.redraw()
            self._draw_note()

    def complaints(self) -> list[Complaint]:
        """What is wrong with an item, which has no model around it to say so."""
        spec, drafts = self.request.spec, draft_complaints(as_item(self.given))
        if drafts:
            return drafts
        try:
            spec.adapter.validate_python(copy_to_check(self.given), by_name=True)
        except ValidationError as error:
            return complaints_of(error, list(secrets_in(self.given, spec)))
        except Exception as error:  # a user's validator
            return [Complaint((), redact(f"{type(error).__name__}: {error}", list(secrets_in(self.given, spec))))]
        return []

    def check(self, reveal: bool) -> bool:
        return self.complain(self.complaints(), reveal)

    def complain(self, complaints: Sequence[Complaint], reveal: bool) -> bool:
        """Show what is wrong, unless the field is untouched and not yet to be `reveal`ed. Says whether it shows."""
        control = self.control
        is_nested = isinstance(control, Control) and not self._is_wired
        shown_inside = is_nested and control.check(reveal)
        if is_nested and not reveal:  # the fields inside decide for themselves whether they were touched
            is_dict = isinstance(self.given, dict)  # what is missing under a blank key has no place
            inside = [each for each in complaints if each.place or (each.missing and is_dict)]
            complaints = [each for each in complaints if not (each in inside and control.has_fields)]
        is_under_way = is_nested and control.is_patient and isinstance(self.given, Draft)
        is_given = self.is_touched or not (self.given is UNSET or self.given is None or is_empty_collection(self.given))
        is_due = reveal or (is_given and not is_under_way)
        message = ""
        if complaints and is_due and not shown_inside and not self._blocked_because:
            message = message_of(complaints)
        if message != self.message:
            self.message = message
            set_class(self, "jb-invalid", message)
        self._draw_note()
        return bool(message or shown_inside)

    def set_disabled(self, disabled: bool) -> None:
        self._is_disabled = disabled
        set_disabled(self.control, disabled or self._is_wired or bool(self._blocked_because))

    def set_blocked(self, because: str) -> None:
        if because != self._blocked_because:
            self._blocked_because = because
            self.set_disabled(self._is_disabled)
            self._draw_note()

    def set_wires(self, wires: Sequence[Any], *, whole: bool) -> None:
        """Show where the value comes from. A field that is wired only in `parts` can still be edited."""
        self.replace([self.control, *wires, *self._notes])
        if whole != self._is_wired:
            self._is_wired = whole
            set_class(self, "jb-wired", whole)
            self.set_disabled(self._is_disabled)

    def _draw_note(self) -> None:
        """A field with no help text gets its note when it first has something to say."""
        html = self._note_html()
        if self._notes:
            self._notes[0].value = html
        elif html:
            self._notes = [Panel("jb-note", value=html)]
            self.children = [*self.children, *self._notes]

    def _filling_note(self) -> str:
        if not self.request.is_added or self.given is not UNSET:
            return ""
        if not self.message:
            return tr("Still to fill in.")
        may_be_empty = self._awaits_typing and (self.request.is_optional or same(self._blank, ""))
        return tr("To leave it empty, type a letter and delete it.") if may_be_empty else ""

    def _note_html(self) -> str:
        description = "" if self.request.is_item else self.request.spec.description
        helps = (
            self._filling_note(),
            description and self.request.scope.in_language(description),
            self._blocked_because or (not self._is_wired and parsing_note(self.control)),
            self.is_filled_later and tr("Left as it is, a language model fills this in each run."),
            self._failure,
        )
        if not self.message and not any(helps):
            return ""
        return join(
            self.message and tag("div", self.message, class_="jb-error", role="alert"),
            *(tag("div", text, class_="jb-help") for text in helps if text),
        )


def is_empty_collection(value: Any) -> bool:
    return isinstance(value, list | tuple | set | frozenset | dict | deque) and not value


def message_of(complaints: Sequence[Complaint]) -> str:
    """One message for a field. Of a union's complaints, one for each alternative, the first is enough."""
    first = complaints[0]
    place = [part + 1 if isinstance(part, int) else part for part in first.place if _names_a_field(part)]
    return str(first._replace(place=tuple(place)))


def _names_a_field(part: str | int) -> bool:
    """Pydantic also puts the tried type of a union in the place."""
    return isinstance(part, int) or (part.isidentifier() and part not in ("int", "float", "str", "bool", "date"))
