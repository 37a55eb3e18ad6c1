"""The one path of a firing, however its block was started: inputs, review, executor, outputs."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from ..errors import BlockInputError, BlocksError
from ..secrets.credentials import credentials
from ..secrets.redaction import SecretText
from .calls import Result
from .executors import Executor
from .failures import as_execution_error
from .host import Host
from .review import Review
from .runnable import Runnable
from .validation import validated_inputs

_NOTHING: Mapping[str, Any] = MappingProxyType({})


async def fire(block: Runnable, values: Mapping[str, Any], host: Host, executor: Executor) -> None:
    """Run `block` once, and send its outputs to `host`. Any failure is raised as a `BlockExecutionError`."""
    review, host.is_firing, host.firing_values = None, True, values
    try:
        data = validated_inputs(block, values) if executor.runs_here or _needs_data_here(block) else None
        if block.is_sensitive_action:
            review = Review(block, values, data)
            changes = await host.review(review)
            if review.result is not None:
                if review.is_skipped:
                    await _replay(review.result, block, host)
                    return
                host.approved_outputs = review.result.outputs
            if changes:
                values = {**values, **changes}
                data = validated_inputs(block, values)
        secrets = await _look_up_credentials(block, data, host) if block.credential_pins else _NOTHING
        if block.path_pins:
            admitted = host.admit(block, data)
            if admitted:
                values = {**values, **admitted}
                data = validated_inputs(block, values)
            host.watch(data)
        await executor.execute(block, values, data, secrets, host)
    except (Exception, SystemExit) as error:
        failure = as_execution_error(error)
    except BaseException as stop:
        if review is not None:
            review.end_call(stop)
        raise
    else:
        if review is not None:
            review.end_call(None)
        return
    finally:
        host.is_firing, host.firing_values = False, _NOTHING
    if review is not None:
        review.end_call(failure)
    raise failure  # outside the handler, so that an exception that holds a secret is not kept as its context


async def _replay(result: Result, block: Runnable, host: Host) -> None:
    for pin, value in result.outputs:
        if pin in block.output_pins:  # the block may have been redefined since
            host.send(pin, value)
            await host.drain()


def _needs_data_here(block: Runnable) -> bool:
    """Another process validates for itself, so this one does only for the steps that stay here."""
    return bool(block.is_sensitive_action or block.credential_pins or block.path_pins or block.may_hold_secrets)


async def _look_up_credentials(block: Runnable, data: Any, host: Host) -> dict[str, Any]:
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
