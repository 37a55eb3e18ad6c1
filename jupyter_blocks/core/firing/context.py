"""`Context`: the part of its host that a block's code sees."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..settings import settings
from .host import Host


class Context:
    """A firing's view of its run.

    @jb.block
    def train(epochs: int, context: jb.Context) -> float:
        context.progress(1, epochs, "First epoch")
    """

    __slots__ = ("_host",)

    def __init__(self, host: Host) -> None:
        self._host = host

    @property
    def run_id(self) -> str | None:
        """None outside a flow."""
        return self._host.run_id

    @property
    def node_id(self) -> str | None:
        """None outside a flow."""
        return self._host.node_id

    @property
    def language(self) -> str:
        return settings.language

    @property
    def inputs(self) -> Mapping[str, Any]:
        """The values of the flow's input nodes, by name."""
        return self._host.run_inputs

    def log(self, *parts: object) -> None:
        """Add a line to the node's log."""
        self._host.log(" ".join(map(str, parts)) + "\n")

    def progress(self, done: float, total: float | str = 1, message: str = "") -> None:
        """Report `progress(0.5)`, `progress(0.5, "Halfway")` or `progress(3, 10, "Third file")`.

        In a firing that was stopped this raises, which ends code that could not be interrupted otherwise.
        """
        whole, message = (1, total) if isinstance(total, str) else (total, message)
        self._host.progress(min(max(done / whole, 0.0), 1.0) if whole else None, message)
