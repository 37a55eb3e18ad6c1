"""What a firing needs of its block. `Block` provides it."""

from __future__ import annotations

import threading
from collections.abc import Collection, Iterable, Mapping
from typing import Any, Protocol

from ..schemas.fields import FieldSpec
from ..schemas.schema import BlockOutputEntry, BlockSchema
from .host import Host


class Runnable(Protocol):
    name: str
    input_schema: type[BlockSchema]
    input_pins: Mapping[str, FieldSpec]
    output_pins: dict[str, FieldSpec]
    credential_pins: list[str]
    path_pins: list[FieldSpec]
    is_sensitive_action: bool
    may_hold_secrets: bool
    streams: bool
    is_set_up: bool
    setup_lock: threading.Lock
    replaced_by_setup: Mapping[str, Any]
    has_after_run: bool

    def secret_inputs(self, values: Mapping[str, Any]) -> Collection[str]: ...

    def setup(self) -> Any: ...

    def start_firing(self, data: Any, secrets: Mapping[str, Any], host: Host) -> Any:
        """Call the author's code, and give what that call gives: a result, a coroutine or a generator."""

    def entries_of(self, result: Any, host: Host) -> Iterable[BlockOutputEntry]:
        """What the code returned or yielded, as `(pin, value)` pairs."""

    def after_run(self) -> Any: ...
