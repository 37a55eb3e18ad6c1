"""Work that follows typing, away from the thread that serves clicks and cells."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable

_log = logging.getLogger("jupyter_blocks")


class LatestJob:
    """Does one job at a time. Of those that come meanwhile, only the last is done."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: Callable[[], None] | None = None
        self._is_working = False

    @property
    def is_superseded(self) -> bool:
        return self._waiting is not None

    def submit(self, job: Callable[[], None]) -> None:
        with self._lock:
            self._waiting = job
            if self._is_working:
                return
            self._is_working = True
        threading.Thread(target=self._work, name="jupyter_blocks suggestions", daemon=True).start()

    def _work(self) -> None:
        while True:
            with self._lock:
                job, self._waiting = self._waiting, None
                if job is None:
                    self._is_working = False
                    return
            try:
                job()
            except Exception:
                _log.exception("A form could not be brought up to date")
