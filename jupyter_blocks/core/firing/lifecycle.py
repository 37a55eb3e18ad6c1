"""The one path by which every block runs: validate, review, set up, run, validate each output, clean up."""

from __future__ import annotations

import asyncio
import contextlib
import inspect
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from ..errors import BlockExecutionError, BlockInputError, BlocksError, suggest
from ..language import tr
from ..schemas.complaints import complaints_of, joined
from ..schemas.fields import UNSET
from ..schemas.schema import ERROR_PIN, BlockOutput, explain
from ..secrets.credentials import credentials
from ..secrets.redaction import SecretText, remember, secrets_in
from ..types.annotations import type_name
from .context import Host
from .failures import as_execution_error

if TYPE_CHECKING:
    from ..block.base import Block
    from ..block.function import FunctionBlock


async def fire(block: Block, values: Mapping[str, Any], host: Host) -> BlockOutput:
    """Run `block` once and yield its outputs. Any failure is raised as a `BlockExecutionError`."""
    try:
        data, secrets = await _prepare(block, values, _validate(block, values), host)
        sent: set[str] | None = None if block.streams else set()
        results = block.start_firing(data, secrets, host)
        try:
            async for entry in results:
                if not isinstance(entry, tuple) or len(entry) != 2 or not isinstance(entry[0], str):
                    raise BlockExecutionError(tr('run() must yield pairs, as in `yield "pin", value`.'))
                yield entry[0], _check_output(block, entry[0], entry[1], sent)
        finally:
            await results.aclose()
            if block.has_after_run:
                await _call_hook(block.after_run, host)
    except (Exception, SystemExit) as error:
        failure = as_execution_error(error)
    else:
        return
    raise failure  # outside the handler, so that an exception that holds a secret is not kept as its context


async def fire_at_once(
    block: FunctionBlock, values: Mapping[str, Any], host: Host, send: Callable[[str, Any], None]
) -> None:
    """`fire` for a function that returns its outputs, which go to `send`. It spares a flow two generators a firing."""
    try:
        data, secrets = _validate(block, values), None
        if block.is_sensitive_action or block.credential_pins or block.path_pins or not block.is_set_up:
            data, secrets = await _prepare(block, values, data, host)
        for pin, value in block.entries_of(await block.start_function(data, secrets, host), host):
            send(pin, _check_output(block, pin, value, None))
    except (Exception, SystemExit) as error:
        failure = as_execution_error(error)
    else:
        return
    raise failure


async def _prepare(block: Block, values: Mapping[str, Any], data: Any, host: Host) -> tuple[Any, dict[str, Any]]:
    """All that comes between validation and the block's own code. Gives the final inputs and the secrets."""
    if block.is_sensitive_action and (changes := await host.review(block, values)):
        data = _validate(block, {**values, **changes})
    secrets = await _look_up_credentials(block, data, host) if block.credential_pins else {}
    if block.path_pins:
        host.watch(data)
    if not block.is_set_up:
        await _set_up(block, host)
    return data, secrets


async def prepare_to_send(
    block: Block, values: Mapping[str, Any], host: Host
) -> tuple[Mapping[str, Any], dict[str, Any]]:
    """The kernel's part of a firing that another process runs. Gives the reviewed values and the secrets."""
    if not (block.is_sensitive_action or block.credential_pins or block.path_pins or block.may_hold_secrets):
        return values, {}
    data = _validate(block, values)
    if block.is_sensitive_action and (changes := await host.review(block, values)):
        values = {**values, **changes}
        data = _validate(block, values)
    if block.path_pins:
        host.watch(data)
    return values, await _look_up_credentials(block, data, host) if block.credential_pins else {}


def _validate(block: Block, values: Mapping[str, Any]) -> Any:
    try:
        data = block.input_schema.__pydantic_validator__.validate_python(values, by_name=True)
    except Exception as error:
        message = joined(explain(block.input_schema, values, error))
    else:
        if block.may_hold_secrets:
            _remember_secrets(block, values, data)
        return data
    raise BlockInputError(message)


def _remember_secrets(block: Block, values: Mapping[str, Any], data: Any) -> None:
    for name in block.secret_inputs(values):
        spec = block.input_pins[name]
        remember(list(secrets_in(getattr(data, spec.attribute), spec, whole=not spec.holds_secret)))


async def _look_up_credentials(block: Block, data: Any, host: Host) -> dict[str, Any]:
    def look_up(name: str) -> Any:
        if name in host.secrets:
            stand_in = host.secrets[name]
            return SecretText(stand_in) if isinstance(stand_in, str) else stand_in
        reference = getattr(data, name)
        return None if reference is None else credentials._reveal(reference)

    try:
        return dict(await host.call(lambda: {name: look_up(name) for name in block.credential_pins}))
    except BlocksError as error:
        raise BlockInputError(str(error)) from None


async def _set_up(block: Block, host: Host) -> None:
    def set_up_once() -> None:
        with block.setup_lock:
            if not block.is_set_up:
                with _setting_up(block):
                    block.setup()

    if not inspect.iscoroutinefunction(block.setup):
        await host.call(set_up_once)
        return
    while not block.setup_lock.acquire(blocking=False):  # the holder may be on another loop
        await asyncio.sleep(0.01)
    try:
        if not block.is_set_up:
            with _setting_up(block):
                await block.setup()
    finally:
        block.setup_lock.release()


@contextlib.contextmanager
def _setting_up(block: Block) -> Iterator[None]:
    before = vars(block).copy()
    yield
    replaced = (name for name, value in vars(block).items() if before.get(name, UNSET) is not value)
    block.replaced_by_setup = {name: before.get(name, UNSET) for name in replaced}
    block.is_set_up = True


async def _call_hook(hook: Callable[[], Any], host: Host) -> None:
    await (hook() if inspect.iscoroutinefunction(hook) else host.call(hook))


def _check_output(block: Block, pin: str, value: Any, sent: set[str] | None) -> Any:
    if pin == ERROR_PIN:
        raise BlockExecutionError(str(value) or tr("The block failed without saying why."))
    spec = block.output_pins.get(pin)
    if spec is None:
        complaint = tr("The block yielded {pin}, which is not one of its outputs.", pin=repr(pin))
        raise BlockExecutionError(f"{complaint} {suggest(pin, block.output_pins)}")
    if sent is not None:
        if pin in sent:
            raise BlockExecutionError(tr("The block yielded {pin} twice, but says streams=False.", pin=repr(pin)))
        sent.add(pin)
    if spec.holds_secret:
        remember(list(secrets_in(value, spec)))
    try:
        return spec.adapter.validator.validate_python(value, by_name=True)
    except ValidationError as error:
        reason = joined(complaints_of(error))
    raise BlockExecutionError(
        tr(
            "Output {pin} should be {wanted}, but the block gave {given}. {reason}",
            pin=repr(pin),
            wanted=type_name(spec.annotation),
            given=type(value).__name__,
            reason=reason,
        )
    )
