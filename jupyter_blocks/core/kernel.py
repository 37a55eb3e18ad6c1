"""The IPython kernel that this process may be. Nothing here imports IPython into a script."""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Callable
from typing import Any

from .listeners import Listeners

after_cell: Listeners[[]] = Listeners()
"""Told after each cell, which may have rebound a global, changed a file or defined a block."""
before_cell: Listeners[[str]] = Listeners()
"""Told the id of each cell that is about to run."""


def running_cell() -> str | None:
    """The id of the notebook's cell that is running, if one is."""
    cell_id: str | None = getattr(shell(), "parent_header", {}).get("metadata", {}).get("cellId")
    return cell_id


def shell() -> Any:
    """The running IPython shell, or None."""
    ipython = sys.modules.get("IPython")
    return ipython.get_ipython() if ipython else None


def cell_name(filename: str) -> str | None:
    """`Cell In[3]`, for the made-up file that IPython compiled that cell under."""
    name_of = getattr(getattr(shell(), "compile", None), "format_code_name", None)  # which IPython 7 lacks
    label = name_of and name_of(filename)
    return " ".join(label) if label else None


def is_cell_waiting() -> bool:
    """Whether a wait on this thread would keep a notebook from receiving clicks."""
    return hasattr(shell(), "kernel") and threading.current_thread() is threading.main_thread()


def on_interrupt(callback: Callable[[], None]) -> None:
    """Call back when the kernel is interrupted, whether or not a cell is running."""

    def cell_ended(result: Any) -> None:
        if isinstance(getattr(result, "error_in_exec", None), KeyboardInterrupt):
            callback()

    def while_idle(*_: object) -> None:
        callback()

    shell().events.register("post_run_cell", cell_ended)
    kernel = getattr(shell(), "kernel", None)
    # Between messages ipykernel restores this saved handler, which by default ignores the interrupt.
    if getattr(kernel, "saved_sigint_handler", None) is signal.SIG_IGN:
        kernel.saved_sigint_handler = while_idle  # type: ignore[union-attr]
