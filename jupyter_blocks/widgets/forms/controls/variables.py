"""The control for what cannot be typed in, such as a DataFrame: a choice of the notebook's variables."""

from __future__ import annotations

from typing import Any

import ipywidgets

from ....core.kernel import after_cell, shell
from ....core.language import tr
from ....core.schemas.fields import UNSET
from ....core.types.annotations import class_of, type_name
from ....core.types.values import brief
from ...parts import make
from ..control import Control, Request

_GIVEN = ("given",)  # a tuple, so that no variable's name can be it


class VariablePicker(Control):
    """When a cell binds the picked name again, the field follows it."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._picker = make(ipywidgets.Dropdown, "jb-input", description=request.label)
        super().__init__([self._picker], "jb-variable")
        self._offer(None)
        self._picker.observe(self._picked, "value")
        after_cell.add(self._cell_ended)

    def _fits(self, value: Any) -> bool:
        kinds = tuple(class_of(option) for option in self._request.options)
        try:
            return isinstance(value, kinds)
        except TypeError:  # a protocol that cannot be checked
            return False

    def _variables(self) -> dict[str, Any]:
        ipython = shell()
        if ipython is None:
            return {}
        return {
            name: value
            for name, value in list(ipython.user_ns.items())
            if not name.startswith("_") and name not in ipython.user_ns_hidden and self._fits(value)
        }

    def _offer(self, picked: Any) -> None:
        variables, wanted = self._variables(), type_name(self._request.spec.annotation)
        if variables:
            prompt = tr("Choose a variable ({type})", type=wanted)
        else:
            prompt = tr("Wire this, or make a {type} in a cell", type=wanted)
        options: list[tuple[str, Any]] = [(prompt, ""), *((name, name) for name in sorted(variables))]
        if self.value is not UNSET and self.value is not None and picked not in variables:
            picked = _GIVEN
            options.append((brief(self.value), _GIVEN))
        with self._busy():
            if tuple(options) != self._picker.options:
                self._picker.options = options
            self._picker.value = picked or ""

    def draw(self, value: Any) -> None:
        self._offer(next((name for name, held in self._variables().items() if held is value), None))

    def _picked(self, change: Any) -> None:
        if change.new != _GIVEN:
            self.edited(self._variables().get(change.new))

    def _cell_ended(self) -> None:
        if self.comm is not None:
            picked = self._picker.value
            variables = self._variables()
            if picked in variables:
                self.edited(variables[picked])
            self._offer(picked if picked in variables else None)
