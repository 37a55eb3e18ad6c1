"""Controls for a fixed set of values: booleans, enums and literals."""

from __future__ import annotations

import enum
from typing import Any, get_args

import ipywidgets

from ....core.language import tr
from ....core.schemas.fields import title_of
from ....core.types.annotations import bare, choices_in, class_of, members
from ....core.types.values import same
from ...parts import make
from ..control import Control, Request, heading

MOST_CHECKBOXES = 12


def _label(choice: Any, request: Request) -> str:
    if isinstance(choice, bool):
        return tr("Yes") if choice else tr("No")
    if isinstance(choice, enum.Enum):
        choice = choice.value if isinstance(choice.value, str) and choice.value else title_of(choice.name.lower())
    return "" if choice is None else request.scope.in_language(str(choice))


def checkbox(request: Request) -> Any:
    return make(ipywidgets.Checkbox, "jb-checkbox", description=request.label, indent=False)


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
