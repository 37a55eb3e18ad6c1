"""What the package adds to a running IPython: showing its objects, and noticing cells and interrupts."""

from __future__ import annotations

from typing import Any

from .core.block.base import Block, BlockMeta
from .core.block.instances import is_concrete, needs_arguments
from .core.kernel import after_cell, before_cell, on_interrupt, running_cell, shell
from .core.registry.registry import registry
from .core.types.values import CHART_CLASS, is_chart
from .engine.run import Run
from .engine.runner import stop_all_runs
from .flow import Flow, workspace_of
from .node import Node

_views: dict[str, list[Any]] = {}
_edited_flows: dict[str, Flow] = {}
"""While a cell runs, the variables that held a flow whose edits by hand no file has."""

MOST_NODES_PICTURED = 500  # the picture is saved in the notebook


def _show(thing: Any) -> None:
    from IPython.display import display

    if isinstance(thing, type) and (not is_concrete(thing) or needs_arguments(thing)):
        display({"text/plain": repr(thing)}, raw=True)
        return
    if isinstance(thing, Flow):
        from .widgets.editor.editor import FlowEditor as View
    elif isinstance(thing, Run):
        from .widgets.outputs.run_view import RunView as View  # type: ignore[assignment]
    elif is_chart(thing):
        from .widgets.charts.viewer import LoneChart as View  # type: ignore[assignment]
    else:
        from .widgets.forms.block_form import BlockForm as View  # type: ignore[assignment]
    view = View(thing)
    if isinstance(thing, Flow) and len(thing.nodes) <= MOST_NODES_PICTURED:
        # The picture shows where there is no kernel, as in an export or on a repository's page.
        data, metadata = shell().display_formatter.format(view)
        display({**data, "image/svg+xml": thing.to_svg()}, metadata=metadata, raw=True)
    else:
        display(view)
    cell_id = running_cell()
    if cell_id:
        _views.setdefault(cell_id, []).append(view)


def _cell_started(info: Any) -> None:
    """A cell's earlier views go with its output. Left open, they would keep a discarded flow alive and running."""
    for view in _views.pop(getattr(info, "cell_id", ""), ()):
        view.close()
    before_cell.notify(getattr(info, "cell_id", None) or "")
    for name, flow in _flow_variables().items():
        if workspace_of(flow).news.has_hand_edits and workspace_of(flow).file.state != "saved":
            _edited_flows[name] = flow


def _flow_variables() -> dict[str, Flow]:
    return {name: value for name, value in shell().user_ns.copy().items() if type(value) is Flow and name[0] != "_"}


def _offer_lost_edits() -> None:
    """A cell that starts with `flow = jb.Flow()` makes a new flow each time. Undo gives it the old one's edits."""
    flows = _flow_variables() if _edited_flows else {}
    while _edited_flows:
        name, old = _edited_flows.popitem()
        new = flows.get(name)
        if new is not None and new.name == old.name and not any(each is old for each in flows.values()):
            workspace_of(new).history()
            workspace_of(new).news.replaces(workspace_of(old).graph)


def _cell_ended(_: Any = None) -> None:
    registry.settle()
    after_cell.notify()
    _offer_lost_edits()


def install() -> None:
    if not hasattr(shell(), "kernel"):
        return
    for shown in (Block, BlockMeta, Flow, Node, Run):
        shell().display_formatter.ipython_display_formatter.for_type(shown, _show)
    shell().display_formatter.ipython_display_formatter.for_type_by_name(*CHART_CLASS, _show)
    shell().events.register("pre_run_cell", _cell_started)
    shell().events.register("post_run_cell", _cell_ended)
    on_interrupt(stop_all_runs)
