"""Choosing a field's control."""

from __future__ import annotations

import collections.abc as abc
import datetime
import inspect
import uuid
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from pathlib import PurePath
from typing import Any, get_args

import ipywidgets
import pydantic

from ...core.errors import BlockDefinitionError, suggest
from ...core.language import tr
from ...core.schemas.model_pins import TOOLS_FORMAT
from ...core.schemas.schema import is_credentials
from ...core.secrets.redaction import redact
from ...core.types.annotations import adapter_for, bare, choices_in, class_of, is_record
from ...core.types.conversion import MAPPINGS, SEQUENCES
from .control import Request
from .controls import choices, dates, text_boxes
from .controls.containers import DictControl, ListControl, TupleControl
from .controls.credential_picker import CredentialPicker
from .controls.paths import PathControl
from .controls.records import RecordControl
from .controls.secret import secret_control
from .controls.unions import UnionControl
from .controls.variables import VariablePicker
from .tables.columns import ColumnName, ListOrOne
from .tables.formula import FormulaBox
from .tables.prompt import PromptBox
from .tables.sources import DatabaseTableName, SheetName
from .tables.values import value_control

Builder = Callable[[Request], Any]

_DATETIMES = (
    datetime.datetime,
    pydantic.AwareDatetime,
    pydantic.NaiveDatetime,
    pydantic.PastDatetime,
    pydantic.FutureDatetime,
)
_DATES = (datetime.date, pydantic.PastDate, pydantic.FutureDate)
_PARSED_FROM_TEXT = (bytes, complex, Fraction, uuid.UUID, datetime.timedelta, pydantic.AnyUrl)
_BY_CLASS: list[tuple[Any, Builder]] = [
    (str, text_boxes.text_control),
    ((int, float, Decimal), text_boxes.number_control),
    (_DATETIMES, dates.DateTime),
    (_DATES, dates.Date),
    (datetime.time, dates.time_control),
    (PurePath, PathControl),
    (_PARSED_FROM_TEXT, text_boxes.parsed_control),
]
_TEXT_FORMATS: dict[str, Builder] = {
    "color": text_boxes.Colour,
    "colour": text_boxes.Colour,
    "column": ColumnName,
    "formula": FormulaBox,
    "row-prompt": PromptBox,
    "sheet": SheetName,
    "database-table": DatabaseTableName,
}
_registered: dict[type | str, Callable[..., Any]] = {}


@dataclass(frozen=True)
class Field:
    """What a control's factory is told of its field."""

    name: str
    title: str
    description: str
    annotation: Any


def register_control(key: type | str, factory: Callable[..., Any]) -> None:
    """Choose the control for every field of a type, or give a name that `SchemaField(control=...)` can ask for.

        jb.register_control(Percent, lambda field: ipywidgets.IntSlider(max=100))

    `factory` returns a new widget with a `value` trait. If it takes an argument, that has the field's `name`,
    `title`, `description` and `annotation`. A widget class will do.
    """
    if not callable(factory):
        raise BlockDefinitionError("A control is registered as a function or class that makes the widget.")
    _registered[key] = factory


def control_for(request: Request) -> tuple[Any, str]:
    """The field's control, and a remark if the one meant for it could not be made. That harms no other field."""
    try:
        return _builder(request)(request), ""
    except Exception as error:
        fallback = secret_control if request.spec.holds_secret else VariablePicker
        return fallback(request), tr("Its control could not be made: {reason}", reason=redact(str(error)))


def _builder(request: Request) -> Builder:
    spec, options = request.spec, request.options
    if spec.secret:  # first: any other control would put the value in the notebook
        return secret_control
    if is_credentials(spec):
        return CredentialPicker
    if spec.format == TOOLS_FORMAT:
        from .controls.tool_picker import ToolPicker  # it loads the ai package, which few forms need

        return ToolPicker
    if spec.control is not None:
        return _users(spec.control)
    if choices.guessed_choices(request):
        return choices.GuessedChoice
    if len(options) != 1:
        return choices.dropdown if choices_in(options) is not None else UnionControl
    option = options[0]
    kind, arguments = class_of(option), get_args(bare(option))
    container: Builder | None = None
    key = _registered_for(option)
    if key:
        container = _users(key, by_type=True)
    elif kind is bool and not request.is_optional:
        return choices.checkbox
    elif choices_in(options) is not None:
        return choices.dropdown
    elif choices.item_choices(option):
        container = choices.MultiSelect
    elif is_record(kind):
        container = RecordControl
    elif kind is tuple and arguments and ... not in arguments:
        container = TupleControl
    elif kind in (*SEQUENCES, deque):
        container = ListOrOne if spec.format == "column" else ListControl
    elif kind in MAPPINGS or (issubclass(kind, abc.Mapping) and kind.__module__ == "collections"):
        container = DictControl
    if container is None:
        return _scalar_builder(request, option)
    return UnionControl if request.is_optional else container  # these have no blank state to stand for None


def _scalar_builder(request: Request, option: Any) -> Builder:
    kind = class_of(option)
    if bare(option) is Any:
        return value_control if request.spec.format == "column-value" else text_boxes.any_control
    if kind is str and request.spec.format in _TEXT_FORMATS:
        return _TEXT_FORMATS[request.spec.format]
    if hasattr(kind, "as_hex") and kind.__name__ == "Color":
        return text_boxes.Colour
    for classes, builder in _BY_CLASS:
        if issubclass(kind, classes):
            return builder
    return text_boxes.parsed_control if _is_read_from_text(option) else VariablePicker


def _is_read_from_text(option: Any) -> bool:
    try:
        return adapter_for(bare(option)).json_schema().get("type") == "string"
    except pydantic.PydanticUserError:
        return False


def _registered_for(option: Any) -> Any:
    keys = list(_registered)  # an annotation may not be hashable
    return next((each for each in (option, bare(option), *class_of(option).__mro__[:-1]) if each in keys), None)


def _users(key: Any, *, by_type: bool = False) -> Builder:
    if isinstance(key, str) and key not in _registered:
        names = [each for each in _registered if isinstance(each, str)]
        raise BlockDefinitionError(f"No control is registered as {key!r}. {suggest(key, names)}")
    factory = _registered[key] if by_type or isinstance(key, str) else key

    def build(request: Request) -> Any:
        spec = request.spec
        is_class = isinstance(factory, type) and issubclass(factory, ipywidgets.Widget)
        parameters = inspect.signature(factory).parameters.values()
        positional = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
        takes_field = bool(positional) and (not is_class or positional[0].default is positional[0].empty)
        field = Field(spec.name, request.label, spec.description, spec.annotation)
        widget = factory(field) if takes_field else factory()
        if not isinstance(widget, ipywidgets.Widget) or not widget.has_trait("value"):
            raise BlockDefinitionError(f"A control is a widget with a `value` trait, not {type(widget).__name__}.")
        if widget.has_trait("description") and not widget.description:
            widget.description = request.label
        return widget.add_class("jb-input")

    return build
