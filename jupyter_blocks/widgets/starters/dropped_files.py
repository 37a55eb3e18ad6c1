"""A node for each file that is dragged onto the canvas."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from ...core.errors import EditError
from ...core.language import tr
from ...core.registry.registry import registry
from ...formats.encoding.document import SUFFIX
from ...graph.edits.nodes import add_node, move_nodes
from ...graph.graph import Graph
from ...graph.paths import relocated

TABLES = {".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods", ".json", ".jsonl", ".ndjson", ".parquet"}
PACKED = {".gz", ".bz2", ".xz", ".zst", ".zip"}
DATABASES = {".sqlite", ".sqlite3", ".db", ".duckdb"}
TEXTS = {".txt", ".md", ".html", ".xml", ".log"}
ROW_HEIGHT = 240


def _reader_for(path: Path) -> tuple[str, str]:
    """The block and its pin."""
    suffix = path.suffix.lower()
    if not path.name.endswith(SUFFIX) and (suffix in TABLES | PACKED or path.is_dir()):
        return "ReadTableBlock", "path"
    if suffix in DATABASES:
        return "ReadDatabaseBlock", "database"
    if suffix in TEXTS:
        return "FileReadBlock", "file_input"
    raise EditError(tr("{file} is not a table, a database or a text, so no node was added.", file=path.name))


def add_readers(graph: Graph, files: Sequence[str], position: Sequence[float]) -> list[str]:
    added = []
    with graph.edit():
        for number, file in enumerate(files):
            name, pin = _reader_for(Path(file))
            # Without the dot, a leading ~ would stand for a home folder.
            node = graph.nodes[add_node(graph, registry.get(name), None, {pin: re.sub("^~", "./~", file)})]
            graph.swap(node, relocated(node, None, graph.folder))
            move_nodes(graph, {node.id: (position[0], position[1] + number * ROW_HEIGHT)})
            added.append(node.id)
    return added
