"""The input pin that each of a callable's parameters becomes."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from inspect import Parameter
from typing import Annotated, Any

from pydantic import BeforeValidator, Field
from pydantic.fields import FieldInfo

from ..language import tr
from ..schemas.fields import unset
from ..schemas.guesses import Guess, offered_type
from .callables import is_function, is_plain, is_secret_name
from .docstrings import Described, Docstring, guess_choices, guess_type

MOST_IN_SIGHT = 5  # libraries put the parameters that matter first
_RARELY_USED = frozenset(
    {"check_finite", "copy", "device", "engine", "like", "memory", "n_jobs", "out", "storage_options", "verbose", "xp"}
)


class ParameterPins:
    def __init__(self, function: Any, parameters: Mapping[str, Parameter], doc: Docstring, *, is_library: bool) -> None:
        self.parameters, self._doc, self.is_library = parameters, doc, is_library
        self._is_authors_function = is_function(function) and not is_library
        self._bound: Collection[str] = getattr(function, "keywords", ()) if not is_function(function) else ()
        self.guesses: dict[str, Any] = {}
        """Annotations that are not to be relied on."""

    def fields(self, hints: Mapping[str, Any], leave_out: Collection[str]) -> tuple[dict[str, Any], frozenset[str]]:
        """Each pin's annotation and default, and the names of the pins whose default is left to the callable."""
        fields, own_defaults, in_sight = {}, set(), 0
        for name, parameter in self.parameters.items():
            if name in leave_out:
                continue
            is_advanced = self._is_advanced(parameter, name in hints, in_sight)
            in_sight += not is_advanced
            annotation, default = self._field(parameter, hints)
            is_secret = not self._is_authors_function and is_secret_name(name) and type(parameter.default) is not bool
            flags: dict[str, Any] = {"advanced": is_advanced, "secret": is_secret}
            if is_advanced or is_secret:
                annotation = Annotated[annotation, Field(json_schema_extra={key: True for key in flags if flags[key]})]
            fields[name] = described(annotation, self._doc.parameters.get(name, Described()).help), default
            if self._keeps_default(parameter):
                own_defaults.add(name)
        return fields, frozenset(own_defaults)

    def _keeps_default(self, parameter: Parameter) -> bool:
        default = parameter.default
        if default is parameter.empty or isinstance(default, FieldInfo):
            return False
        # Each firing of an author's function gets a fresh copy of a default such as `[]`.
        return not (self._is_authors_function and (default is ... or type(default).__hash__ is None))

    def _field(self, parameter: Parameter, hints: Mapping[str, Any]) -> tuple[Any, Any]:
        guess = None if parameter.name in hints else self._guess(parameter)
        is_guessed = guess is not None or not (parameter.name in hints or self._is_authors_function)
        hint: Any = Annotated[Any, Guess(guess or Any)] if is_guessed else hints.get(parameter.name, Any)
        if parameter.kind is parameter.VAR_POSITIONAL:
            return Annotated[list[hint], ONLY_A_LIST], Field(default_factory=list)
        if parameter.kind is parameter.VAR_KEYWORD:
            return dict[str, hint], Field(default_factory=dict)
        default = parameter.default
        if default is parameter.empty:
            return hint, ...
        can_be_shown = self._is_authors_function or isinstance(default, FieldInfo) or is_plain(default)
        return hint, default if can_be_shown else Field(default_factory=unset)  # a marker such as `<no value>`

    def _guess(self, parameter: Parameter) -> Any:
        said = self._doc.parameters.get(parameter.name, Described())
        documented = guess_type(said.type_text)
        if documented is str:
            documented = guess_choices(said.help, parameter.default) or str
        offered = offered_type(documented) or offered_type(self.guesses.get(parameter.name))
        is_switch = type(parameter.default) is bool and not said.type_text and not self._is_authors_function
        return offered or (bool if is_switch and parameter.name not in self.guesses else None)

    def _is_advanced(self, parameter: Parameter, is_annotated: bool, in_sight: int) -> bool:
        if parameter.kind is parameter.VAR_KEYWORD:
            return in_sight > 0
        is_needed = parameter.default is parameter.empty or parameter.name in self._bound
        is_authors_choice = isinstance(parameter.default, FieldInfo) or (is_annotated and self._is_authors_function)
        if is_needed or is_authors_choice:
            return False
        is_rare = self._doc.parameters.get(parameter.name, Described()).is_rare
        return is_rare or in_sight >= MOST_IN_SIGHT or (self.is_library and parameter.name in _RARELY_USED)


def described(hint: Any, description: str) -> Any:
    if not description or FieldInfo.from_annotation(hint).description:
        return hint
    return Annotated[hint, Field(description=description)]


def _only_a_list(value: Any) -> Any:
    """Pydantic would take an array or a table apart, and pass each row or column name as an argument."""
    if not isinstance(value, list | tuple):
        raise ValueError(tr("This takes a list, with an item for each argument."))
    return value


ONLY_A_LIST = BeforeValidator(_only_a_list)
