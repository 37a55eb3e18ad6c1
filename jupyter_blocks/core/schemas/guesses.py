"""What a docstring suggests of a pin that has no type. It shapes the form and the canvas, and never checks a value."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from ..types.annotations import NoneType, bare, choices_in, is_literal, members
from .fields import FieldSpec


@dataclass(frozen=True, eq=False)  # typing's cache would take `Literal[1, 0]` for `Literal[0, 1]`
class Guess:
    annotation: Any = Any
    parts: tuple[str, ...] = ()
    """For an output that is likely a tuple, what its items are called."""


def guess_of(spec: FieldSpec) -> Guess | None:
    return next((each for each in spec.metadata if isinstance(each, Guess)), None)


def offered_type(annotation: Any) -> Any:
    """As much of a type as one simple control can offer: its choices, a switch, a number or text. Else None."""
    options = [bare(option) for option in members(annotation) if bare(option) is not NoneType]
    if any(map(is_literal, options)):
        choices = choices_in(option for option in options if is_literal(option) or option is bool) or []
        return Literal[tuple(choices)] if len(choices) > 1 else None
    return options[0] if len(options) == 1 and options[0] in (bool, int, float, str) else None
