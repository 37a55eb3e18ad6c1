"""Which flows hold which, so that the edit that would nest them too deep is refused, at whichever level it is made."""

from __future__ import annotations

import threading
import weakref
from collections import Counter
from collections.abc import Callable, Iterable

from ..core.block.base import Block
from ..core.errors import EditError
from ..core.language import tr

DEEPEST = 100  # planning and running take several of Python's 1,000 frames for each level

_lock = threading.RLock()  # a walk crosses graphs, whose own locks it must not take


class Containment:
    """One graph's place among those that hold it, and those that it holds."""

    def __init__(self) -> None:
        self._inner: Counter[Containment] = Counter()
        self._outer: weakref.WeakSet[Containment] = weakref.WeakSet()

    def check(self, block: Block) -> None:
        """Fail if a node of this block would nest the flows too deep."""
        inner = _containment_of(block)
        if inner is None or inner in self._inner:
            return
        with _lock:
            depth = _levels(self, lambda each: each._outer) + 1 + _levels(inner, lambda each: each._inner)
        if depth > DEEPEST:
            raise EditError(tr("Sub-flows are nested over {limit} deep.", limit=DEEPEST))

    def count(self, block: Block, change: int) -> None:
        """Note that a node of this block was added (1) or removed (-1)."""
        inner = _containment_of(block)
        if inner is None:
            return
        with _lock:
            self._inner[inner] += change
            if self._inner[inner]:
                inner._outer.add(self)
            else:
                del self._inner[inner]
                inner._outer.discard(self)


def _containment_of(block: Block) -> Containment | None:
    return getattr(getattr(block, "graph", None), "containment", None)


def _levels(start: Containment, next_to: Callable[[Containment], Iterable[Containment]]) -> int:
    levels, reached = 0, set(next_to(start))
    while reached and levels <= DEEPEST:
        levels, reached = levels + 1, {further for each in reached for further in next_to(each)}
    return levels
