"""What a form holds where it shows something that is not a value, or not yet one."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from ..language import tr, translate
from ..types.values import SCALARS
from .complaints import REQUIRED, Complaint
from .fields import UNSET


class Draft:
    """Stands in a value's place, at any depth, and keeps the node from running whatever its type would accept.

    It is stored like a value, so it outlives the form: a move in a list, undo, and a save.
    """

    __slots__ = ("choice", "reason", "shown")

    def __init__(self, shown: Any = UNSET, reason: str = "", choice: int | None = None) -> None:
        self.shown = shown
        """The text as typed, or what the control's parts hold."""
        self.reason = reason
        """Why it is no value. Without one, it is just not filled in."""
        self.choice = choice
        """Which of its alternatives the control was on."""

    def __repr__(self) -> str:
        is_text = isinstance(self.shown, str)  # parts may be secret
        return f"<{tr('not a value: {text}', text=self.shown) if is_text else tr('not filled in')}>"


class TypedFields(dict[str, Any]):
    """Stored in place of a record that is invalid, or whose validators change what was typed. The run validates it."""

    def __init__(
        self, kind: type, fields: Mapping[str, Any], record: Any = UNSET, validated: Collection[str] = ()
    ) -> None:
        super().__init__(fields)
        self.kind = kind
        self.record = record
        self.validated = validated
        """The fields that came out of a record, and would change if they were validated again."""


def draft_complaints(value: Any) -> list[Complaint]:
    """A complaint for each draft in `value`."""
    complaints = []
    pending: list[tuple[tuple[Any, ...], Any]] = [((), value)]
    seen = set()  # a list may hold itself
    while pending:
        place, part = pending.pop()
        if isinstance(part, Draft):
            named = tuple(key for key in place if isinstance(key, str | int))
            complaints.append(Complaint(named, part.reason or translate(REQUIRED), not part.reason))
        elif isinstance(part, dict | list | tuple | set | frozenset | deque) and id(part) not in seen:
            seen.add(id(part))
            pending += reversed([((*place, key), item) for key, item in _parts(part) if type(item) not in SCALARS])
    return complaints


def _parts(container: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(container, dict):
        return [*enumerate(container), *container.items()]
    return enumerate(container)
