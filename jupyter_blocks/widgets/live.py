"""Keeping views up to date. They read a run's records at their own pace, so no stream can flood the browser."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable

from ..core.kernel import after_cell
from ..workspace import Workspace
from .page import Counted

SECONDS_BETWEEN_DRAWS = 0.1
MESSAGES_A_SECOND = 16
LONGEST_REST = 0.5

_due: dict[Follower, None] = {}
_wake = threading.Condition()
_painter: threading.Thread | None = None
_log = logging.getLogger("jupyter_blocks")


class Follower:
    """Calls `draw` soon after anything about a flow may have changed, and again and again while it runs."""

    def __init__(
        self, workspace: Workspace | None, draw: Callable[[], None], is_moving: Callable[[], bool] | None = None
    ) -> None:
        self._draw = draw
        self._is_moving = is_moving or (lambda: bool(workspace and workspace.outermost.runner.active))
        self.lock = threading.RLock()
        """Held while drawing, which mostly happens on a background thread."""
        self._is_stopped = False
        if workspace is not None:
            self.follow(workspace)
        if self._is_moving():
            self.draw_soon()

    def follow(self, workspace: Workspace) -> None:
        runner = workspace.outermost.runner
        for listeners in (runner.on_activity, runner.restorer.on_miss, workspace.graph.on_change, after_cell):
            listeners.add(self.draw_soon)
        runner.on_conclusion.add(self.draw_now)

    def stop(self) -> None:
        with self.lock:
            self._is_stopped = True

    def draw_now(self) -> None:
        with self.lock:
            with _wake:
                _due.pop(self, None)  # this shows all that has happened so far
            if self._is_stopped:
                return
            is_running = self._is_moving()
            self._draw()
        if is_running:
            self.draw_soon()

    @property
    def is_due(self) -> bool:
        return self in _due

    def draw_if_due(self) -> None:
        with self.lock:  # whoever holds it may be about to draw
            if self.is_due:
                self.draw_now()

    def draw_soon(self, _: object = None) -> None:
        global _painter
        with _wake:
            _due[self] = None
            if _painter is None or not _painter.is_alive():
                _painter = threading.Thread(target=_paint, name="jupyter_blocks views", daemon=True)
                _painter.start()
            _wake.notify()


def _paint() -> None:
    while True:
        with _wake:
            _wake.wait_for(lambda: _due)
        started, sent = time.monotonic(), Counted.messages
        _draw_due()
        # Resting at least as long as drawing took leaves the run half the processor, however many views there are.
        for_the_browser = min(LONGEST_REST, (Counted.messages - sent) / MESSAGES_A_SECOND)
        time.sleep(max(SECONDS_BETWEEN_DRAWS, time.monotonic() - started, for_the_browser))


def _draw_due() -> None:
    with _wake:
        followers = list(_due)
    for follower in followers:
        try:
            follower.draw_if_due()
        except Exception:
            _log.exception("A view could not be drawn")
