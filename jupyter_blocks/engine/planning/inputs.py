"""Putting together a firing's inputs from what arrived and what is stored."""

from __future__ import annotations

import contextlib
import functools
import operator
from collections.abc import Mapping
from typing import Any

from ...core.errors import BlockInputError, suggest
from ...core.language import tr
from ...core.schemas.complaints import Complaint, refusal
from ...core.schemas.fields import UNSET, FieldSpec
from ...core.schemas.fitting import item_type
from ...core.secrets.redaction import MASK
from ...core.types.annotations import choices_in, class_of, members, type_name
from ...core.types.conversion import MAPPINGS, Misfit
from ...core.types.isolation import isolate
from ...core.types.values import SCALARS, brief
from ...graph.parts import place
from .plan import Slot, Step

# In-place twins, which keep a fold linear in time.
_IN_PLACE: dict[Any, Any] = {operator.add: operator.iadd, operator.concat: operator.iconcat, operator.or_: operator.ior}


class Gathered:
    """All that arrived at a gathering pin. It is folded in the first firing, which a bad arrival then fails."""

    __slots__ = ("_arrivals", "_folded")

    def __init__(self, arrivals: list[Any]) -> None:
        self._arrivals = arrivals
        self._folded: Any = UNSET

    def fold(self, spec: FieldSpec) -> Any:
        if self._folded is UNSET:
            self._folded = self._fold(spec) if self._arrivals else _empty(spec)
            self._arrivals = []  # the firing's record outlives the run
        return self._folded

    @property
    def so_far(self) -> Any:
        arrivals = self._arrivals
        return arrivals if self._folded is UNSET else self._folded

    def _fold(self, spec: FieldSpec) -> Any:
        assert spec.reducer is not None
        if spec.reducer is list.append:  # each arrival is one item, even one that is a list itself
            return [_convert(spec, spec.name, [arrival])[0] for arrival in self._arrivals]
        kind, reducer = class_of(spec.annotation), spec.reducer
        if kind is list and reducer in (operator.add, operator.concat) and self._are_items_of(spec.annotation):
            return self._arrivals
        values = (isolate(_convert(spec, spec.name, arrival)) for arrival in self._arrivals)
        if kind is str and reducer in (operator.add, operator.concat):
            return "".join(values)
        return functools.reduce(_IN_PLACE.get(reducer, reducer) if kind in (list, dict, set) else reducer, values)

    def _are_items_of(self, annotation: Any) -> bool:
        """Whether each arrival would only be wrapped in a list. Text is left out, since it may be JSON."""
        item, kinds = item_type(annotation), set(map(type, self._arrivals))
        return kinds <= SCALARS - {str} and (item is Any or (len(kinds) == 1 and item is kinds.pop()))


def _empty(spec: FieldSpec) -> Any:
    default = spec.default()
    if default is not UNSET:
        return default
    try:
        return class_of(members(spec.annotation)[0])()
    except TypeError:
        raise BlockInputError(tr("Nothing arrived on {pin}, and it has no default.", pin=spec.name)) from None


def _convert(spec: FieldSpec, label: str, value: Any) -> Any:
    try:
        return spec.convert(value)
    except Misfit:
        raise _misfit(spec, label, value) from None


def _misfit(spec: FieldSpec, label: str, value: Any) -> BlockInputError:
    shown = MASK if spec.holds_secret else brief(value)
    choices = [getattr(each, "value", each) for each in choices_in(members(spec.annotation)) or ()]
    if choices and not spec.holds_secret:
        complaint = tr("The input {pin} takes one of its choices, but got {value}.", pin=label, value=shown)
        text = f"{complaint} {suggest(value if isinstance(value, str) else shown, choices)}"
    else:
        wanted = type_name(spec.annotation)
        text = tr("The input {pin} takes {wanted}, but got {value}.", pin=label, wanted=wanted, value=shown)
    return refusal([Complaint((spec.name,), text)], text)


def assemble(step: Step, arrived: Mapping[Slot, Any], slots: list[Slot] | None = None) -> dict[str, Any]:
    """The stored values, with what arrived converted and put in place."""
    values = step.stored.copy()
    in_parts: list[FieldSpec] | None = None
    for slot in step.slots if slots is None else slots:
        spec, value = slot.spec, arrived[slot]
        if type(value) is slot.scalar_type:
            values[spec.name] = value
        elif slot.gathers:
            values[spec.name] = value.fold(spec)
        elif not slot.end.path:
            values[spec.name] = _convert(spec, spec.name, value)
        else:
            _place(values, slot, value)
            in_parts = in_parts or []
            if spec not in in_parts:
                in_parts.append(spec)
    for spec in in_parts or ():
        values[spec.name] = _convert(spec, spec.name, values[spec.name])
    return values


def _place(values: dict[str, Any], slot: Slot, part: Any) -> None:
    spec = slot.spec
    whole = values[spec.name] if spec.name in values else spec.default()
    if whole is UNSET or whole is None:
        whole = {} if class_of(spec.annotation) in MAPPINGS else None
    try:
        values[spec.name] = place(whole, slot.end.path, part)
    except Misfit:
        raise _misfit(spec, slot.end.label, whole) from None


def as_arrived(step: Step, arrived: Mapping[Slot, Any]) -> dict[str, Any]:
    """As `assemble`, for showing: it converts nothing, so a value that did not fit is there too."""
    values = step.stored.copy()
    for slot in step.slots:
        if slot.end.path:
            with contextlib.suppress(BlockInputError):
                _place(values, slot, arrived[slot])
        else:
            values[slot.spec.name] = arrived[slot].so_far if slot.gathers else arrived[slot]
    return values
