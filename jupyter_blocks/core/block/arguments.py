"""Between the values of a function block's pins and the arguments of a call."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from inspect import Parameter
from typing import Any

from ..errors import BlockInputError
from ..language import tr


class Arguments:
    def __init__(self, parameters: Sequence[Parameter], *, is_library: bool) -> None:
        by_kind = {each.kind: each.name for each in parameters}
        self.args_pin, self.kwargs_pin = by_kind.get(Parameter.VAR_POSITIONAL), by_kind.get(Parameter.VAR_KEYWORD)
        self.leading = [each.name for each in parameters if each.kind < Parameter.VAR_POSITIONAL]
        """The parameters that can be given by position."""
        # A library's decorator may call the required ones by other names than the signature does.
        required = [each.name for each in parameters if each.name in self.leading and each.default is each.empty]
        only = [each.name for each in parameters if each.kind is each.POSITIONAL_ONLY]
        self._by_position = max(required, only, key=len) if is_library else only
        self._defaults = {each.name: each.default for each in parameters if each.name in self.leading}

    @property
    def are_all_keywords(self) -> bool:
        return not (self.args_pin or self.kwargs_pin or self._by_position)

    def for_call(self, values: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        """`values` lacks the pins that were left alone. One of those is passed only to hold a later one's place."""
        args = values.pop(self.args_pin, ()) if self.args_pin else ()
        kwargs = values.pop(self.kwargs_pin, {}) if self.kwargs_pin else {}
        by_position = list(self.leading if args else self._by_position)
        while not args and by_position and by_position[-1] not in values:
            by_position.pop()
        positional = [values.pop(name, self._defaults[name]) for name in by_position]
        for name in values.keys() & kwargs.keys():
            raise BlockInputError(
                tr("{name} is given twice: on its own, and in {pin}.", name=name, pin=self.kwargs_pin)
            )
        return [*positional, *args], values | kwargs

    def for_pins(self, block: str, pins: Mapping[str, Any], args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """The values of the pins, for a call of the block as if it were the function."""
        names = [name for name in self.leading if name in pins] if self.args_pin else list(pins)
        names = [name for name in names if name != self.kwargs_pin]
        values = dict(zip(names, args, strict=False))
        if len(args) > len(names):
            if not self.args_pin:
                raise BlockInputError(f"{block} takes {len(names)} inputs, but was given {len(args)}.")
            values[self.args_pin] = list(args[len(names) :])
        for name in values.keys() & kwargs.keys():
            raise BlockInputError(f"{block} was given {name!r} twice.")
        values |= kwargs
        others = {name: values.pop(name) for name in kwargs if self.kwargs_pin and name not in pins}
        if self.kwargs_pin and others:
            values[self.kwargs_pin] = {**values.get(self.kwargs_pin, {}), **others}
        return values
