"""The cells of a notebook that opens a flow and reaches its results."""

from __future__ import annotations

from typing import Any

from ...core.block.kinds import BlockType
from ...core.language import tr
from ...core.schemas.schema import ERROR_PIN
from ...flow import Flow, workspace_of
from ...formats.encoding.spelling import is_name
from ...graph.widget_nodes import is_hidden

MOST_RESULTS = 5


def cells_for(flow: Flow) -> list[dict[str, Any]]:
    assert flow.path is not None
    return [
        _text(tr("This is the same file as in the flow's tab. Edits made here are saved to it too.")),
        _code(f"import jupyter_blocks as jb\n\nflow = jb.Flow.open({flow.path.name!r})\nflow"),
        _text(tr("`update` runs the nodes that are out of date, and gives the values of every pin.")),
        _code("run = flow.update()"),
        *map(_code, _results(flow)[:MOST_RESULTS] or ["run.outputs"]),
    ]


def _results(flow: Flow) -> list[str]:
    """An expression for each output node, and for the first pin of each other node that ends the flow."""
    graph, lines = workspace_of(flow).graph, []
    for node in graph.nodes.values():
        pins = [pin for pin in node.block.output_pins if pin != ERROR_PIN]
        if node.block.block_type is BlockType.OUTPUT:
            lines.append(f"run.outputs[{str(node.values.get('name', node.id))!r}][-1]")
        elif (
            pins and not graph.outbound(node.id) and not is_hidden(node) and node.block.block_type is not BlockType.NOTE
        ):
            pin = f".{pins[0]}" if is_name(pins[0]) else f"[{pins[0]!r}]"
            lines.append(f"run[flow[{node.id!r}].outputs{pin}]")
    return lines


def _text(source: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def _code(source: str) -> dict[str, Any]:
    return {"cell_type": "code", "metadata": {}, "source": source, "execution_count": None, "outputs": []}
