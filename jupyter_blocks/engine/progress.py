"""The progress bar of a call that waits for more than a second."""

from __future__ import annotations

import html
import sys
import time
from collections.abc import Callable
from typing import Any

from ..core.kernel import is_cell_waiting
from ..core.language import tr
from ..core.secrets.redaction import redact
from .run import Run

QUIET_SECONDS = 1.0
TERMINAL_BAR_WIDTH = 20


def progress_of(run: Run) -> tuple[float, str]:
    records = run._own_records()
    done = sum(record.ended is not None for record in records)
    running = [(record.step.id, record.progress) for record in records if record.status == "running"]
    partly = sum(progress[0] or 0 for _, progress in running if progress)
    doing = ", ".join(f"{id} ({progress[1]})" if progress and progress[1] else id for id, progress in running[:3])
    text = tr("{done} of {total} nodes done. Running: {nodes}", done=done, total=len(records), nodes=doing)
    return (done + partly) / max(len(records), 1), redact(text)


class ProgressBar:
    """Draws in a notebook cell or on a terminal, and nowhere else. It is gone when the wait ends."""

    def __init__(self, state: Callable[[], tuple[float, str]], title: str) -> None:
        """`state` gives the fraction that is done, and a line about it."""
        self._state, self._title = state, title
        self._shows_at = time.monotonic() + QUIET_SECONDS
        self._shown: tuple[float, str] | None = None
        self._display: Any = None

    def __enter__(self) -> ProgressBar:
        return self

    def tick(self) -> None:
        if time.monotonic() < self._shows_at:
            return
        state = self._state()
        if state == self._shown:
            return
        fraction, text = state
        if is_cell_waiting():
            bar = f'<progress value="{fraction:.3f}" aria-label="{html.escape(self._title)}"></progress>'
            self._show({"text/html": f"<div>{bar} {html.escape(text)}</div>", "text/plain": text})
        elif sys.stderr.isatty():
            filled = ("#" * round(fraction * TERMINAL_BAR_WIDTH)).ljust(TERMINAL_BAR_WIDTH, "-")
            print(f"\r\x1b[K[{filled}] {text[:55]}", end="", file=sys.stderr, flush=True)
        else:
            return
        self._shown = state

    def _show(self, bundle: dict[str, str]) -> None:
        from IPython.display import display

        if self._display is None:
            self._display = display(bundle, raw=True, display_id=True)
        else:
            self._display.update(bundle, raw=True)

    def __exit__(self, *_: object) -> None:
        if self._display is not None:
            self._show({"text/html": "", "text/plain": ""})
        elif self._shown is not None:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
