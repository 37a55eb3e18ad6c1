"""Running a block's own example."""

from __future__ import annotations

import copy
import inspect
import reprlib
from collections.abc import Callable, Mapping
from typing import Any

from ..credential_reference import CredentialsMetaInput
from ..errors import BlockCheckError, BlockExecutionError
from ..firing.direct import DirectHost
from ..firing.loop import wait_for
from ..schemas.schema import ERROR_PIN
from ..secrets.redaction import redact
from ..types.isolation import isolate
from ..types.values import equal
from .base import Block, given
from .instances import as_block


def examples_of(block: Block) -> list[Mapping[str, Any]]:
    if block.test_input is None:
        return []
    return block.test_input if isinstance(block.test_input, list) else [block.test_input]


def check_block(block: Block | type[Block]) -> None:
    """Run the block's `test_input`, and raise unless it yields its `test_output`, in order.

    Each expected value may be a value, a type or a predicate. `test_mock` replaces the block's methods of those
    names, and `test_credentials` stands in for its secrets.
    """
    block = _with_mocks(as_block(block))
    if block.test_input is None or block.test_output is None:
        raise BlockCheckError(f"{block.name} has no example: give it test_input and test_output.")
    expected = block.test_output if isinstance(block.test_output, list) else [block.test_output]
    actual = wait_for(lambda: _outputs(block))
    for number, ((pin, wanted), (actual_pin, value)) in enumerate(zip(expected, actual, strict=False), 1):
        if pin != actual_pin or not _matches(value, wanted):
            raise BlockCheckError(
                f"{block.name}: output {number} should be {_show(pin, wanted)}, but is {_show(actual_pin, value)}."
            )
    if len(actual) > len(expected):
        raise BlockCheckError(f"{block.name} also yielded {_show(*actual[len(expected)])}, which is not expected.")
    if len(actual) < len(expected):
        raise BlockCheckError(f"{block.name} ended without yielding {_show(*expected[len(actual)])}.")


async def _outputs(block: Block) -> list[tuple[str, Any]]:
    host = DirectHost(True)
    secrets = block.test_credentials
    if secrets is not None:
        host.secrets = secrets if isinstance(secrets, Mapping) else dict.fromkeys(block.credential_pins, secrets)
    references = {name: CredentialsMetaInput(name="example") for name in host.secrets}
    outputs = []
    for example in examples_of(block):
        block.refuse_unknown_inputs(example)
        try:
            async for entry in host.outputs(block, references | isolate(given(example)), block.firing_executor):
                outputs.append(entry)
        except BlockExecutionError as error:
            outputs.append((ERROR_PIN, str(error)))
    return outputs


def _with_mocks(block: Block) -> Block:
    if not block.test_mock:
        return block
    block = copy.copy(block)
    for name, mock in (block.test_mock or {}).items():
        if not hasattr(block, name):
            raise BlockCheckError(f"{block.name} has no attribute {name!r} for test_mock to replace.")
        needs_await = inspect.iscoroutinefunction(getattr(block, name)) and not inspect.iscoroutinefunction(mock)
        setattr(block, name, _awaitable(mock) if needs_await else mock)
    return block


def _awaitable(function: Callable[..., Any]) -> Callable[..., Any]:
    async def call(*args: Any, **kwargs: Any) -> Any:
        return function(*args, **kwargs)

    return call


def _matches(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, type):
        return isinstance(value, wanted)
    return bool(wanted(value)) if callable(wanted) else equal(value, wanted)


def _show(pin: str, value: Any) -> str:
    shown = repr(redact(value)) if isinstance(value, str) else redact(reprlib.repr(value))
    return f"{pin}={shown}"
