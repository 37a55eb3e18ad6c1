"""What the package adds to a running IPython: showing its objects, and noticing cells and interrupts."""

from __future__ import annotations

from typing import Any

from .core.block import Block, BlockMeta
from .core.discovery import is_concrete, needs_arguments
from .core.kernel import after_cell, on_interrupt, shell
from .core.registry import registry
from .engine.runner import stop_all_runs
from .flow import Flow
from .node import Node


def _show(thing: Any) -> None:
    from IPython.display import display

    if isinstance(thing, type) and (not is_concrete(thing) or needs_arguments(thing)):
        display({"text/plain": repr(thing)}, raw=True)
        return
    if isinstance(thing, Flow):
        from .widgets.editor.editor import FlowEditor as View
    else:
        from .widgets.forms.block_form import BlockForm as View  # type: ignore[assignment]
    display(View(thing))


def _cell_ended(_: Any = None) -> None:
    registry.settle()
    after_cell.notify()


def install() -> None:
    if not hasattr(shell(), "kernel"):
        return
    for shown in (Block, BlockMeta, Flow, Node):
        shell().display_formatter.ipython_display_formatter.for_type(shown, _show)
    shell().events.register("post_run_cell", _cell_ended)
    on_interrupt(stop_all_runs)
