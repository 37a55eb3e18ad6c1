"""Checking a firing's inputs and outputs. The secrets among them are masked from then on."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from ..errors import BlockExecutionError, suggest
from ..language import tr
from ..schemas.complaints import complaints_of, joined, refusal
from ..schemas.schema import ERROR_PIN, explain
from ..schemas.secret_values import secrets_in
from ..secrets.redaction import remember
from ..types.annotations import type_name
from .runnable import Runnable


def validated_inputs(block: Runnable, values: Mapping[str, Any]) -> Any:
    try:
        data = block.input_schema.__pydantic_validator__.validate_python(values, by_name=True)
    except Exception as error:
        complaints = explain(block.input_schema, values, error)
    else:
        if block.may_hold_secrets:
            _remember_secrets(block, values, data)
        return data
    raise refusal(complaints)


def _remember_secrets(block: Runnable, values: Mapping[str, Any], data: Any) -> None:
    for name in block.secret_inputs(values):
        spec = block.input_pins[name]
        remember(list(secrets_in(getattr(data, spec.attribute), spec, whole=not spec.holds_secret)))


def validated_output(block: Runnable, pin: str, value: Any, sent: set[str] | None = None) -> Any:
    """`sent` has the pins so far, for a generator that promises one value a pin."""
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
