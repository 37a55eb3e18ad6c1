"""A node's use of a language model."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple


class Tokens(NamedTuple):
    """As the server counted them."""

    prompt: int = 0
    reply: int = 0


class ModelUse:
    """One node's use of models in one run. The engine's loop writes it; views read it from other threads."""

    def __init__(self) -> None:
        self.tokens = Tokens()
        self.model = ""
        """The one that was last asked."""
        self.remarks: tuple[str, ...] = ()
        self.filled: Mapping[str, Any] = {}
        """The inputs that a model supplied to the latest firing."""
        self.refused: set[str] = set()
        """What the server turned down, such as a model's name, so that later firings do not ask again."""
        self.allowances: dict[object, Any] = {}
        """The pace and the budget that a node's firings share."""
        self.arriving: dict[object, list[str]] = {}
        """The pieces so far of each reply that is on its way."""

    @property
    def text_so_far(self) -> str:
        """Of the oldest reply that is on its way."""
        return next(("".join(pieces.copy()) for pieces in self.arriving.copy().values() if pieces), "")
