"""The base of the package's own blocks. It sets only what any block may set."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..language import LOCALES
from .base import Block


class BuiltInBlock(Block):
    edits_inputs = False
    reads_run_inputs = False
    translations = LOCALES
    certain_outputs: tuple[str, ...] = ()
    """Those that get a value in every firing, of a block that has several besides `error`."""
    titled = ""
    """What people call the block, where its class's name would not do. A subclass goes by its own name."""

    @property
    def english_title(self) -> str:
        return vars(type(self)).get("titled") or super().english_title

    def always_gives(self, pin: str) -> bool:
        return self.is_built_in and (len(self.output_pins) == 2 or pin in self.certain_outputs)

    def gives_live_results(self, values: Mapping[str, Any]) -> bool:
        return "network" in self.effects_for(values)

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        # The promises are about the package's own code, so they do not pass to a user's subclass.
        if not cls.__module__.startswith("jupyter_blocks."):
            for promise in {"edits_inputs", "reads_run_inputs"} - vars(cls).keys():
                setattr(cls, promise, getattr(Block, promise))
