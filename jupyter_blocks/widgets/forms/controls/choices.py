"""Controls for a fixed set of values: booleans, enums and literals."""

from __future__ import annotations

import enum
from dataclasses import replace
from typing import Any, get_args

import ipywidgets

from ....core.language import tr
from ....core.schemas.fields import UNSET, title_of
from ....core.schemas.guesses import guess_of
from ....core.types.annotations import bare, choices_in, class_of, members
from ....core.types.values import same
from ...parts import Checkbox, close, make
from ..control import Control, Request, heading
from .text_boxes import any_control

MOST_CHECKBOXES = 12


def _label(choice: Any, request: Request) -> str:
    if isinstance(choice, bool):
        return tr("Yes") if choice else tr("No")
    if isinstance(choice, enum.Enum):
        choice = choice.value if isinstance(choice.value, str) and choice.value else title_of(choice.name.lower())
    return "" if choice is None else request.scope.in_language(str(choice))


def checkbox(request: Request) -> Any:
    return make(Checkbox, "jb-checkbox", description=request.label, indent=False)


def dropdown(request: Request) -> Any:
    choices = choices_in(request.options) or []
    if request.is_optional and None not in choices:
        choices.insert(0, None)
    options = [(_label(choice, request), choice) for choice in choices]
    first = choices[0] if choices and (len(choices) == 1 or request.is_item) else None
    return make(ipywidgets.Dropdown, "jb-input", description=request.label, options=options, value=first, equals=same)


def item_choices(annotation: Any) -> list[Any] | None:
    """The choices of a set or list of choices."""
    arguments = get_args(bare(annotation))
    if class_of(annotation) in (list, set, frozenset) and arguments and bare(arguments[0]) is not bool:
        return choices_in(members(arguments[0]))
    return None


class MultiSelect(Control):
    """A set or list of choices. A list keeps the order in which they were picked."""

    def __init__(self, request: Request) -> None:
        self._collection = class_of(request.options[0])
        self._choices = item_choices(request.options[0]) or []
        labels = [_label(choice, request) for choice in self._choices]
        if len(labels) <= MOST_CHECKBOXES:
            self._boxes = [make(ipywidgets.Checkbox, "jb-checkbox", description=each, indent=False) for each in labels]
            super().__init__([heading(request.label), *self._boxes], "jb-group", "jb-checkboxes")
            for box in self._boxes:
                box.observe(self._picked, "value")
        else:
            self._boxes = []
            super().__init__([make(ipywidgets.SelectMultiple, "jb-input", description=request.label, options=labels)])
            self.children[0].observe(self._picked, "index")
        if request.starts_empty:
            self.edited(self._collection())

    def _indexes(self, value: Any) -> list[int]:
        items = value if isinstance(value, list | tuple | set | frozenset) else ()
        spellings = [(choice, getattr(choice, "value", choice)) for choice in self._choices]
        return [i for item in items for i, spelled in enumerate(spellings) if any(same(item, each) for each in spelled)]

    def draw(self, value: Any) -> None:
        picked = self._indexes(value)
        for index, box in enumerate(self._boxes):
            box.value = index in picked
        if not self._boxes:
            self.children[0].index = tuple(sorted(set(picked)))

    def _picked(self, _: Any) -> None:
        now = [i for i, box in enumerate(self._boxes) if box.value] if self._boxes else self.children[0].index
        earlier = [index for index in self._indexes(self.value) if index in now]
        order = earlier + [index for index in now if index not in earlier]
        self.edited(self._collection(self._choices[index] for index in order))


def guessed_choices(request: Request) -> list[Any] | None:
    guess = guess_of(request.spec)
    return choices_in([guess.annotation]) if guess else None


class GuessedChoice(Control):
    """The choices that a docstring lists. It may not list them all, so any other value can be typed."""

    def __init__(self, request: Request) -> None:
        default, choices = request.spec.default(), guessed_choices(request) or []
        is_listed = any(same(default, each) for each in choices)
        self._choices = choices if is_listed or request.spec.required else [default, *choices]
        labels = [
            tr("Default") if each is UNSET else tr("None") if each is None else _label(each, request)
            for each in self._choices
        ]
        options = [*zip(labels, range(len(labels)), strict=True), (tr("Another value…"), len(labels))]
        self._list = make(ipywidgets.Dropdown, "jb-input", description=request.label, options=options, value=None)
        self._switch = checkbox(request) if choices == [True, False] and is_listed else None
        self._request = request
        self._box: Any = None
        super().__init__([self._list])
        self._list.observe(self._picked, "index")
        if self._switch is not None:
            self._switch.observe(lambda change: self.edited(change.new), "value")
        self.redraw()

    def _show_list(self, *, with_box: bool) -> None:
        if with_box and self._box is None:
            self._box = any_control(replace(self._request, label=tr("Its value")))
            self._box.observe(lambda change: self.edited(change.new), "value")
        self.children = [self._list, self._box] if with_box else [self._list]

    def _picked(self, change: Any) -> None:
        if not self._is_busy:
            is_other = change.new == len(self._choices)
            self._show_list(with_box=is_other)
            self.edited(self._box.value if is_other else self._choices[change.new])

    def draw(self, value: Any) -> None:
        if self._switch is not None and type(value) is bool:
            self._switch.value, self.children = value, [self._switch]
            return
        index = next((index for index, each in enumerate(self._choices) if same(value, each)), None)
        is_other = index is None and value is not UNSET
        self._show_list(with_box=is_other)
        self._list.index = len(self._choices) if is_other else index
        if is_other:
            self._box.value = value

    def close(self) -> None:
        for widget in (self._list, self._switch, self._box):
            if widget is not None:
                close(widget)
        super().close()
