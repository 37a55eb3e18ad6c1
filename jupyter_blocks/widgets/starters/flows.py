"""The starters. Each reads a sample table that it puts beside the flow, so another file can take its place."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from ...core.language import later, tr, translate
from ...core.registry.registry import registry
from ...graph.edits.nodes import add_node, keep_if_it_asks_a_model
from ...graph.graph import Graph
from ...graph.pins import Pins
from ..messages import StarterView

SAMPLE = Path(__file__).with_name("sample-orders.csv")

Add = Callable[..., Any]
"""Takes a block's name, a node's id and its inputs, and gives the node's output pins."""


def _clean(add: Add, table: Any) -> None:
    tidy = add("CleanColumnsBlock", "tidy", table=table, columns=["town"], case="title")
    once = add("DropDuplicatesBlock", "once", table=tidy.table)
    add("DropMissingBlock", "whole", table=once.table, columns=["amount"])


def _chart(add: Add, table: Any) -> None:
    totals = add("GroupRowsBlock", "totals", table=table, by=["product"], column="amount", aggregate="sum")
    add("ChartBlock", "chart", table=totals.table, kind="bar", x="product", y="amount")


def _ask(add: Add, table: Any) -> None:
    prompt = tr("What is the mood of this review?") + "\n\n{{ review }}"
    columns = [{"name": "mood", "choices": ["good", "mixed", "bad"]}]
    add("AIColumnsBlock", "ask", table=table, prompt=prompt, columns=columns)


class Starter(NamedTuple):
    name: str
    description: str
    build: Callable[[Add, Any], None]


STARTERS = {
    "clean": Starter(later("Clean a table"), later("Even out spellings, and drop repeated and empty rows"), _clean),
    "chart": Starter(later("Chart a file"), later("Sum up a column by group, and draw the bars"), _chart),
    "ask": Starter(later("Ask a model about each row"), later("Needs a language model's server"), _ask),
}


def starter_views() -> list[StarterView]:
    return [
        StarterView(key=key, name=translate(each.name), description=translate(each.description))
        for key, each in STARTERS.items()
    ]


def add_starter(graph: Graph, key: str) -> None:
    def add(block: str, node_id: str, **inputs: Any) -> Pins:
        keep_if_it_asks_a_model(graph, add_node(graph, registry.get(block), node_id, inputs))
        return Pins(graph, node_id, is_output=True)

    with graph.edit():
        table = add("ReadTableBlock", "read", path=_sample_in(graph.folder or Path.cwd()).name)["table"]
        STARTERS[key].build(add, table)


def _sample_in(folder: Path) -> Path:
    """A sample that was edited is the user's, and is left alone."""
    content, numbers = SAMPLE.read_bytes(), itertools.count(2)
    path = folder / SAMPLE.name
    while path.exists() and (not path.is_file() or path.stat().st_size != len(content) or path.read_bytes() != content):
        path = folder / f"{SAMPLE.stem}-{next(numbers)}{SAMPLE.suffix}"
    if not path.exists():
        path.write_bytes(content)
    return path
