"""The figures that a firing opens with pyplot. As a cell's do, they show at `plt.show()` or else at its end."""

from __future__ import annotations

import base64
import contextlib
import io
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable
from typing import Any

from .bundles import Display

DOTS_PER_INCH = 130

drawing = threading.RLock()  # matplotlib is not safe on two threads


def figure_png(figure: Any) -> bytes:
    file = io.BytesIO()
    with drawing:
        figure.savefig(file, format="png", dpi=DOTS_PER_INCH, bbox_inches="tight")
    return file.getvalue()


def figure_data(figure: Any) -> dict[str, str]:
    return {"image/png": base64.b64encode(figure_png(figure)).decode(), "text/plain": repr(figure)}


class OpenFigures:
    def __init__(self, inputs: Iterable[Any] = ()) -> None:
        """A figure among the firing's `inputs` is the current one, so that `plt.savefig` does not save a blank."""
        self.managers: OrderedDict[Any, Any] = OrderedDict()
        """Stands in for pyplot's own list."""
        self._given: set[Any] = set()
        for value in inputs:
            with contextlib.suppress(Exception):  # any object may be an input
                manager = value.figure.canvas.manager
                self.managers[manager.num] = manager
                self._given.add(manager)

    def note_output(self, value: Any) -> None:
        """A figure that is an output shows on its pin. Axes and seaborn's grids name theirs."""
        with contextlib.suppress(Exception):  # any object may be an output
            figure = value.figure
            self._given.update(each for each in self.managers.values() if each.canvas.figure is figure)

    def show(self, display: Callable[[Display], None], *, with_outputs: bool = True) -> None:
        """Show them and close them."""
        managers = list(self.managers.values())
        self.managers.clear()
        for manager in managers:
            figure = manager.canvas.figure
            is_empty = not (figure.axes or figure.images or figure.texts or figure.lines or figure.artists)
            if not is_empty and (with_outputs or manager not in self._given):
                display(Display.of(figure_data(figure)))
            if manager not in self._given:  # the next node takes that one up
                manager.destroy()
