"""Nodes on the clipboard. A fragment is a flow file that holds only those nodes."""

from __future__ import annotations

import re
from collections.abc import Collection

from ...core.errors import FlowFileError
from ...core.language import tr
from ...graph.graph import Graph, SubFlowMaker
from ..encoding.text import laid_out, parse
from .reading import Reader
from .sources import understand
from .writing import Writer


def copy_nodes(graph: Graph, node_ids: Collection[str]) -> str:
    """The nodes with their values, positions and the links among them. Secrets stay behind."""
    return laid_out(Writer().document(graph, only={graph.node(node_id).id for node_id in node_ids}))


def paste_nodes(
    graph: Graph, text: str, make_sub_flow: SubFlowMaker, offset: tuple[float, float] = (0, 0)
) -> list[str]:
    """Add the nodes of a fragment, or of a whole file, as one edit. Gives their new ids."""

    def fresh_id(node_id: str) -> str:
        return graph.free_id(re.sub(r"(?<=.)_\d+$", "", node_id)) if node_id in graph.nodes else node_id

    try:
        document = understand(parse(text)).document
        for node in document.nodes.values():  # no cell made the copies
            node.from_code, node.code_gave = [], {}
        reader = Reader(document, graph.folder, make_sub_flow)
        with graph.edit():
            return reader.add_to(graph, dict(graph.nodes), fresh_id, offset)
    except FlowFileError as error:
        raise FlowFileError(tr("The clipboard holds no nodes. {reason}", reason=error)) from None
