"""A flow's named inputs."""

from __future__ import annotations

import datetime
import math
import operator
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import Field, FiniteFloat, field_validator, model_validator

from ...core.block.kinds import Effect
from ...core.errors import suggest
from ...core.schemas.complaints import field_error
from ...core.schemas.fields import BOUND_PINS
from ...core.types.values import is_table
from .._authoring import (
    Block,
    BlockCategory,
    BlockExecutionError,
    BlockOutput,
    BlockSchemaInput,
    BlockSchemaOutput,
    BlockType,
    SchemaField,
    tr,
)
from .._shared.plain import as_data
from .._shared.sources import MOST_FILE_BYTES, FileOrUrl, LocalPath, effects_of_reading, read_source, require_file

Folder: TypeAlias = Annotated[LocalPath, Field(json_schema_extra={"format": "directory-path"})]

_OUT_OF_BOUNDS = {"ge": "greater_than_equal", "le": "less_than_equal", "gt": "greater_than", "lt": "less_than"}


def _value_field(default: Any = None, **options: Any) -> Any:
    return SchemaField(default, description="Used when the run gives no value", advanced=False, **options)


def _result_field() -> Any:
    return SchemaField(description="The input's value")


class _NamedInput(BlockSchemaInput):
    name: str = SchemaField(description="The name by which a run gives this input")
    value: Any = _value_field()
    title: str | None = SchemaField(default=None, description="Its label in the flow's form")
    description: str | None = SchemaField(default=None, description="Its help text in the flow's form")
    advanced: bool = SchemaField(default=False, description="Fold it away in the flow's form")
    secret: bool = SchemaField(default=False, description="Mask the value, and never save it")


class _NumberInput(_NamedInput):
    at_least: FiniteFloat | None = SchemaField(default=None, description="The smallest value that it takes")
    at_most: FiniteFloat | None = SchemaField(default=None, description="The largest value that it takes")
    more_than: FiniteFloat | None = SchemaField(default=None, description="It takes only values above this")
    less_than: FiniteFloat | None = SchemaField(default=None, description="It takes only values below this")

    @model_validator(mode="after")
    def _is_within_bounds(self) -> Self:
        for name, bound in _bounds(vars(self)).items():
            if self.value is not None and not getattr(operator, name)(self.value, bound):
                raise field_error("value", _OUT_OF_BOUNDS[name], **{name: bound})
        return self


def _bounds(values: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are numbers: a form may hold anything in their place."""
    given = {name: values.get(pin) for name, pin in BOUND_PINS.items()}
    return {name: bound for name, bound in given.items() if isinstance(bound, int | float) and math.isfinite(bound)}


class _InputBase(Block):
    def __init__(self, id: str, example: Any, **options: Any) -> None:
        examples: dict[str, Any] = {
            "test_input": {"name": "example", "value": example},
            "test_output": [("result", example)],
        }
        super().__init__(
            id=id,
            categories={BlockCategory.INPUT},
            block_type=BlockType.INPUT,
            static_output=True,
            streams=False,
            **examples | options,
        )

    async def run(self, input_data: Any, **kwargs: Any) -> BlockOutput:
        yield "result", self.given(input_data)

    def given(self, input_data: _NamedInput) -> Any:
        if input_data.value is None and self.output_pins["result"].annotation is not Any:
            raise BlockExecutionError(tr("The input {name} has no value.", name=repr(input_data.name)))
        return input_data.value


class AgentInputBlock(_InputBase):
    """A named input of the flow. It takes the run's value, or else its own."""

    titled = "Flow input"

    Input = _NamedInput

    class Output(BlockSchemaOutput):
        result: Any = _result_field()

    def __init__(self) -> None:
        super().__init__("c0a8e994-ebf1-4a9c-a4d8-89d09c86741b", example="Oslo", is_common=True)


class AgentShortTextInputBlock(_InputBase):
    """A named input of the flow: one line of text."""

    titled = "Short text input"

    class Input(_NamedInput):
        value: str | None = _value_field()

    class Output(BlockSchemaOutput):
        result: str = _result_field()

    def __init__(self) -> None:
        super().__init__("7fcd3bcb-8e1b-4e69-903d-32d3d4a92158", example="Oslo", is_common=True)


class AgentLongTextInputBlock(_InputBase):
    """A named input of the flow: several lines of text."""

    titled = "Long text input"

    class Input(_NamedInput):
        value: str | None = _value_field(format="long-text")

    class Output(BlockSchemaOutput):
        result: str = _result_field()

    def __init__(self) -> None:
        super().__init__("90a56ffb-7024-4b2b-ab50-e26c5e5ab8ba", example="Dear Ada,\nthank you.")

    def run_input_type(self, values: Mapping[str, Any]) -> Any:
        return Annotated[str, Field(json_schema_extra={"format": "long-text"})]


class AgentNumberInputBlock(_InputBase):
    """A named input of the flow: a whole number."""

    titled = "Number input"

    class Input(_NumberInput):
        value: int | None = _value_field()

    class Output(BlockSchemaOutput):
        result: int = _result_field()

    def __init__(self) -> None:
        super().__init__("96dae2bb-97a2-41c2-bd2f-13a3b5a8ea98", example=0, is_common=True)

    def run_input_type(self, values: Mapping[str, Any]) -> Any:
        whole: dict[str, Any] = {
            name: (math.ceil if name in ("ge", "lt") else math.floor)(each) for name, each in _bounds(values).items()
        }
        return Annotated[int, Field(**whole)] if whole else int


class DecimalInputBlock(_InputBase):
    """A named input of the flow: a number that may have a fraction."""

    titled = "Decimal number input"

    class Input(_NumberInput):
        value: FiniteFloat | None = _value_field()

    class Output(BlockSchemaOutput):
        result: float = _result_field()

    def __init__(self) -> None:
        super().__init__("e5e4f3e9-fd8e-441a-8cc3-f58b4c0a4111", example=2.5, is_common=True)

    def run_input_type(self, values: Mapping[str, Any]) -> Any:
        bounds = _bounds(values)
        return Annotated[FiniteFloat, Field(**bounds)] if bounds else FiniteFloat


class AgentDateInputBlock(_InputBase):
    """A named input of the flow: a date."""

    titled = "Date input"

    class Input(_NamedInput):
        value: datetime.date | None = _value_field()

    class Output(BlockSchemaOutput):
        result: datetime.date = _result_field()

    def __init__(self) -> None:
        super().__init__("7e198b09-4994-47db-8b4d-952d98241817", example=datetime.date(2026, 1, 31))


class AgentTimeInputBlock(_InputBase):
    """A named input of the flow: a time of day."""

    titled = "Time input"

    class Input(_NamedInput):
        value: datetime.time | None = _value_field()

    class Output(BlockSchemaOutput):
        result: datetime.time = _result_field()

    def __init__(self) -> None:
        super().__init__("2a1c757e-86cf-4c7e-aacf-060dc382e434", example=datetime.time(14, 30))


class AgentToggleInputBlock(_InputBase):
    """A named input of the flow: yes or no."""

    titled = "Toggle input"

    class Input(_NamedInput):
        value: bool = _value_field(default=False)

    class Output(BlockSchemaOutput):
        result: bool = _result_field()

    def __init__(self) -> None:
        super().__init__("cbf36ab5-df4a-43b6-8a7f-f7ed8652116e", example=True)


class AgentDropdownInputBlock(_InputBase):
    """A named input of the flow: one of a list of choices."""

    titled = "Dropdown input"

    class Input(_NamedInput):
        value: str | None = _value_field()
        options: list[Any] = SchemaField(default_factory=list, description="The choices", advanced=False)

        @model_validator(mode="after")
        def _is_a_choice(self) -> Self:
            if self.value is not None and self.options and self.value not in map(str, self.options):
                raise ValueError(f"{tr('The value is not one of the choices.')} {suggest(self.value, self.options)}")
            return self

    class Output(BlockSchemaOutput):
        result: str = _result_field()

    def __init__(self) -> None:
        given = {"name": "city", "value": "Oslo", "options": ["Oslo", "Lima"]}
        super().__init__("655d6fdf-a334-421c-b733-520549c07cd1", example="Oslo", test_input=given)

    def run_input_type(self, values: Mapping[str, Any]) -> Any:
        options = values.get("options")
        return Literal[*map(str, options)] if options and isinstance(options, list) else str


class AgentTableInputBlock(_InputBase):
    """A named input of the flow: rows, each a dictionary by column name."""

    titled = "Table input"

    class Input(_NamedInput):
        value: list[dict[str, Any]] | None = _value_field(..., default_factory=list)
        column_headers: list[str] = SchemaField(
            default_factory=lambda: ["Column 1", "Column 2", "Column 3"],
            description="The names of the columns",
            advanced=False,
        )

        @field_validator("value", mode="before")
        @classmethod
        def _as_rows(cls, value: Any) -> Any:
            return as_data(value, other=str) if is_table(value) else value

    class Output(BlockSchemaOutput):
        result: list[dict[str, Any]] = _result_field()

    def __init__(self) -> None:
        super().__init__("5603b273-f41e-4020-af7d-fbc9c6a8d928", example=[{"Column 1": "Oslo"}])

    def given(self, input_data: _NamedInput) -> Any:
        return input_data.value or []


class AgentFileInputBlock(_InputBase):
    """A named input of the flow: a file or a web address."""

    titled = "File input"

    class Input(_NamedInput):
        value: FileOrUrl | None = _value_field()
        base_64: bool = SchemaField(
            default=False, title="Base64", description="Send the file's content as a data URI, in place of its name"
        )

    class Output(BlockSchemaOutput):
        result: str = _result_field()

    def __init__(self) -> None:
        super().__init__(
            "95ead23f-8283-4654-aef3-10c053b74a31",
            example="data:text/plain;base64,SGk=",
            test_input={"name": "letter", "value": "data:text/plain,Hi", "base_64": True},
            effects={"network"},
        )

    def run_input_type(self, values: Mapping[str, Any]) -> Any:
        return FileOrUrl

    def effects_for(self, values: Mapping[str, Any]) -> frozenset[Effect]:
        return effects_of_reading(values, "value") if values.get("base_64", True) else frozenset()

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        source = self.given(input_data)
        if input_data.base_64:
            source = (await read_source(source, kwargs["context"], MOST_FILE_BYTES)).as_data_uri()
        elif isinstance(source, Path):
            require_file(source)
        yield "result", str(source)


class FilesInputBlock(_InputBase):
    """A named input of the flow: several files."""

    class Input(_NamedInput):
        value: list[LocalPath] | None = _value_field()

    class Output(BlockSchemaOutput):
        result: list[str] = SchemaField(description="The files' names. 'Step through items' sends them one by one.")

    require_file = staticmethod(require_file)

    def __init__(self) -> None:
        super().__init__(
            "b5f1744f-4d7c-4412-acae-ba50a2978601",
            example=["may.csv", "june.csv"],
            needs_kernel=True,
            test_mock={"require_file": lambda _: None},
        )

    def run_input_type(self, values: Mapping[str, Any]) -> Any:
        return Annotated[list[LocalPath], Field(min_length=1)]

    def given(self, input_data: _NamedInput) -> Any:
        paths = super().given(input_data)
        for path in paths:
            self.require_file(path)
        return [str(path) for path in paths]


class FolderInputBlock(_InputBase):
    """A named input of the flow: a folder."""

    class Input(_NamedInput):
        value: Folder | None = _value_field()

    class Output(BlockSchemaOutput):
        result: str = _result_field()

    def __init__(self) -> None:
        super().__init__("9c6dea6b-a560-4590-8b90-f000dd9dadb8", example=".", needs_kernel=True)

    def run_input_type(self, values: Mapping[str, Any]) -> Any:
        return Folder

    def given(self, input_data: _NamedInput) -> Any:
        folder: Path = super().given(input_data)
        if folder.is_file():
            raise BlockExecutionError(tr("{path} is a file: choose a folder.", path=repr(str(folder))))
        if not folder.is_dir():
            raise BlockExecutionError(tr("There is no folder {path}.", path=repr(str(folder))))
        return str(folder)
