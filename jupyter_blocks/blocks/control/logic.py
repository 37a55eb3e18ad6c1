"""Blocks that compute, compare and hold values."""

from __future__ import annotations

import contextlib
import math
import operator
import re
from typing import Any, Literal

from ...core.types.conversion import Misfit, converter_to
from ...core.types.values import brief, equal
from .._authoring import (
    Block,
    BlockCategory,
    BlockExecutionError,
    BlockOutput,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    tr,
)
from .._shared.comparisons import COMPARISONS
from .._shared.plain import is_empty

_OPERATIONS = {
    "Add": operator.add,
    "Subtract": operator.sub,
    "Multiply": operator.mul,
    "Divide": operator.truediv,
    "Power": math.pow,
}
_to_number = converter_to(float | int)


class CalculatorBlock(Block):
    """Does arithmetic on two numbers."""

    class Input(BlockSchemaInput):
        operation: Literal["Add", "Subtract", "Multiply", "Divide", "Power"] = SchemaField(description="What to do")
        a: float = SchemaField(description="The first number")
        b: float = SchemaField(description="The second number")
        round_result: bool = SchemaField(default=False, description="Round to a whole number, halves to even")

    class Output(BlockSchemaOutput):
        result: float = SchemaField(description="The answer")

    def __init__(self) -> None:
        super().__init__(
            id="b1ab9b19-67a6-406d-abf5-2dba76d00c79",
            categories={BlockCategory.LOGIC},
            streams=False,
            is_common=True,
            test_input={"operation": "Divide", "a": 7, "b": 2},
            test_output=[("result", 3.5)],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        try:
            result = _OPERATIONS[input_data.operation](input_data.a, input_data.b)
        except ZeroDivisionError:
            raise BlockExecutionError(tr("A number cannot be divided by zero.")) from None
        except (OverflowError, ValueError):
            result = math.nan
        if not math.isfinite(result):
            raise BlockExecutionError(tr("The answer is too large, or is not a real number."))
        yield "result", round(result, 0) if input_data.round_result else result


class ConditionBlock(Block):
    """Compares two values, and sends a value one way or the other."""

    class Input(BlockSchemaInput):
        value1: Any = SchemaField(title="First value", description="Text that spells a number counts as that number")
        operator: Literal["==", "!=", ">", "<", ">=", "<="] = SchemaField(description="How to compare")
        value2: Any = SchemaField(title="Second value", description="Text that spells a number counts as that number")
        yes_value: Any = SchemaField(default=None, description="What to send if it holds; else the first value")
        no_value: Any = SchemaField(default=None, description="What to send if it does not; else the second value")

    class Output(BlockSchemaOutput):
        result: bool = SchemaField(description="Whether the comparison holds")
        yes_output: Any = SchemaField(description="Sent if it holds")
        no_output: Any = SchemaField(description="Sent if it does not hold")

    certain_outputs = ("result",)

    def __init__(self) -> None:
        super().__init__(
            id="715696a0-e1da-45c8-b209-c2fa9c3b0be6",
            categories={BlockCategory.LOGIC},
            streams=False,
            is_common=True,
            test_input={"value1": " 10", "operator": ">", "value2": 9, "yes_value": "more"},
            test_output=[("result", True), ("yes_output", "more")],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        first, second = _comparable(input_data.value1), _comparable(input_data.value2)
        try:
            holds = bool(COMPARISONS[input_data.operator](first, second))
        except (TypeError, ValueError):
            message = tr("{first} cannot be compared with {second}.", first=brief(first), second=brief(second))
            raise BlockExecutionError(message) from None
        yield "result", holds
        if holds:
            yield "yes_output", _sent(input_data.yes_value, input_data.value1)
        else:
            yield "no_output", _sent(input_data.no_value, input_data.value2)


def _sent(chosen: Any, compared: Any) -> Any:
    if chosen is not None:
        return chosen
    is_id = isinstance(compared, str) and re.match(r"\s*(0\d|\+)", compared)  # as a number, it would lose its start
    return compared.strip() if is_id else _comparable(compared)


def _comparable(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    try:
        return _to_number(value)
    except Misfit:
        return value.strip()


class IfInputMatchesBlock(Block):
    """Sends one of two values, by whether the input equals a given value."""

    class Input(BlockSchemaInput):
        input: Any = SchemaField(description="The value to test")
        value: Any = SchemaField(description="What it should equal, once converted to the input's type")
        yes_value: Any = SchemaField(default=None, description="What to send if they are equal", advanced=False)
        no_value: Any = SchemaField(default=None, description="What to send if they are not", advanced=False)

    class Output(BlockSchemaOutput):
        result: bool = SchemaField(description="Whether they are equal")
        yes_output: Any = SchemaField(description="Sent if they are equal")
        no_output: Any = SchemaField(description="Sent if they are not equal")

    def __init__(self) -> None:
        super().__init__(
            id="6dbbc4b3-ca6c-42b6-b508-da52d23e13f2",
            categories={BlockCategory.LOGIC},
            streams=False,
            test_input=[{"input": 10, "value": "10", "yes_value": "ten"}, {"input": 0, "value": "none"}],
            test_output=[("result", True), ("yes_output", "ten"), ("result", False), ("no_output", None)],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        given, wanted = input_data.input, input_data.value
        with contextlib.suppress(Misfit):  # what cannot become the input's type is not equal to it
            wanted = converter_to(type(given))(wanted)
        matches = equal(given, wanted) and isinstance(given, bool) == isinstance(wanted, bool)
        yield "result", matches
        yield ("yes_output", input_data.yes_value) if matches else ("no_output", input_data.no_value)


class StoreValueBlock(Block):
    """Holds a value, so that it serves every item of a stream."""

    class Input(BlockSchemaInput):
        input: Any = SchemaField(description="The value to hold, or only a signal to send the data")
        data: Any = SchemaField(default=None, description="Sent in place of the input, unless it is empty")

    class Output(BlockSchemaOutput):
        output: Any = SchemaField(description="The value held")

    def __init__(self) -> None:
        super().__init__(
            id="1ff065e9-88e8-4358-9d82-8dc91f622ba9",
            categories={BlockCategory.LOGIC},
            static_output=True,
            streams=False,
            test_input=[{"input": 10}, {"input": "go", "data": "kept"}],
            test_output=[("output", 10), ("output", "kept")],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        yield "output", input_data.input if is_empty(input_data.data) else input_data.data
