"""What all viewers share."""

from __future__ import annotations

from typing import Any

from ..parts import Stack


class Viewer(Stack):
    """Shows values of one kind. It is kept from one value to the next, so a sort or an opened branch stays."""

    @staticmethod
    def takes(value: Any) -> bool:
        raise NotImplementedError

    def show(self, value: Any) -> None:
        raise NotImplementedError
