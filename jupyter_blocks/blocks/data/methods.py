"""Using an object that arrives on a wire, such as a model to fit."""

from __future__ import annotations

import copy
from typing import Annotated, Any

from ...core.block.parameter_pins import ONLY_A_LIST
from ...core.errors import suggest
from ...core.schemas.guesses import Guess
from .._authoring import (
    Block,
    BlockCategory,
    BlockExecutionError,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    ThreadedOutput,
    tr,
)

Argument = Annotated[Any, Guess()]


class CallMethodBlock(Block):
    """Calls a method, such as fit, predict or transform, on a copy of an object."""

    edits_inputs = True  # a method may change its arguments
    certain_outputs = ("result", "object")

    class Input(BlockSchemaInput):
        object: Any = SchemaField(description="The object, such as a model or a table")
        method: str = SchemaField(
            description="The method's name. The name of an attribute gives its value.", placeholder="predict"
        )
        args: Annotated[list[Argument], ONLY_A_LIST] = SchemaField(
            default_factory=list, title="Arguments", description="The arguments, in order", advanced=False
        )
        kwargs: dict[str, Argument] = SchemaField(
            default_factory=dict, title="Named arguments", description="The arguments that go by name", advanced=False
        )

    class Output(BlockSchemaOutput):
        result: Argument = SchemaField(description="What the method returned")
        object: Any = SchemaField(description="The copy, as the method left it")

    def __init__(self) -> None:
        super().__init__(
            id="6e6681de-429f-47d9-91eb-7a50d1ee6a6c",
            categories={BlockCategory.DEVELOPER_TOOLS},
            streams=False,
            test_input={"object": [3, 1, 2], "method": "pop", "args": [0]},
            test_output=[("result", 3), ("object", [1, 2])],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        own, name = _copy_of(input_data.object), input_data.method.strip().removesuffix("()")
        member = _member(own, name)
        if callable(member):
            yield "result", member(*input_data.args, **input_data.kwargs)
        elif input_data.args or input_data.kwargs:
            raise BlockExecutionError(tr("{name} is no method, so it takes no arguments.", name=name))
        else:
            yield "result", member
        yield "object", own


def _copy_of(original: Any) -> Any:
    try:
        return copy.deepcopy(original)
    except Exception as error:
        raise BlockExecutionError(
            tr(
                "This {type} cannot be copied ({reason}), and other nodes may use it. Call it in a function instead.",
                type=type(original).__name__,
                reason=error,
            )
        ) from None


def _member(owner: Any, name: str) -> Any:
    public = [each for each in dir(owner) if not each.startswith("_")]
    if name.startswith("_") or not (hasattr(type(owner), name) or hasattr(owner, name)):
        complaint = tr("{module} has nothing called {name}.", module=type(owner).__name__, name=repr(name))
        raise BlockExecutionError(f"{complaint} {suggest(name, public)}")
    return getattr(owner, name)  # a property that refuses says why
