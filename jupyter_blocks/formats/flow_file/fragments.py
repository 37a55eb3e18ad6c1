"""The clipboard. Its text is a flow file that holds only the copied nodes, and says where they came from."""

from __future__ import annotations

import os
import uuid
from collections.abc import Collection
from pathlib import Path
from typing import Any

from ...core.errors import FlowFileError
from ...core.language import tr
from ...graph.edits.copying import Clipping
from ...graph.graph import Graph, SubFlowMaker
from ...graph.paths import is_same_folder
from ..encoding.notices import Omission, warn, wired_path_notes
from ..encoding.text import laid_out, parse
from .reading import Reader
from .sources import understand
from .writing import Writer

ORIGIN = "copied_from"

_last_copy: dict[str, Clipping] = {}
"""By its token. Pasted in this kernel, it keeps what the text cannot hold: tables, secrets and widgets."""


def copy_nodes(graph: Graph, node_ids: Collection[str], make_sub_flow: SubFlowMaker) -> str:
    """The nodes with their values, positions and the links among them. Secrets stay out of the text."""
    clipping, token = Clipping(graph, node_ids, make_sub_flow), uuid.uuid4().hex
    _last_copy.clear()
    _last_copy[token] = clipping
    folder = graph.folder or Path.cwd()
    document = Writer(folder).document(graph, only=set(clipping.node_ids))
    return laid_out({**document, ORIGIN: {"token": token, "folder": str(folder)}})


def paste_nodes(
    graph: Graph, text: str, make_sub_flow: SubFlowMaker, offset: tuple[float, float] = (0, 0)
) -> list[str]:
    """Add copied nodes, or those of a whole file, as one edit. Gives their new ids."""
    notes: list[object] = []
    try:
        data = parse(text)
        origin = data.pop(ORIGIN, None) if isinstance(data, dict) else None
        origin = {key: str(value) for key, value in origin.items()} if isinstance(origin, dict) else {}
        clipping = _last_copy.get(origin.get("token", ""))
        if clipping is None:
            clipping = _read(
                data, Path(origin["folder"]) if "folder" in origin else graph.folder, graph, make_sub_flow, notes
            )
    except FlowFileError as error:
        raise FlowFileError(tr("The clipboard holds no nodes. {reason}", reason=error)) from None
    pasted = clipping.paste(graph, make_sub_flow, offset)
    if not is_same_folder(clipping.graph.folder, graph.folder):
        notes += wired_path_notes(clipping.wired_paths, clipping.graph.folder)
    warn(notes)
    return pasted


def _read(data: Any, folder: Path | None, target: Graph, make_sub_flow: SubFlowMaker, notes: list[object]) -> Clipping:
    source = understand(data)
    if folder is not None and not os.path.isdir(folder):  # noqa: PTH112 - Path's own raises for some names
        folder = target.folder  # copied on another machine
    graph, reader = Graph(), Reader(source.document, folder, make_sub_flow)
    graph.folder = folder
    with graph.edit():
        reader.add_to(graph, dict(target.nodes))
    notes += [*source.notes, *reader.notes]
    for node_id, entry in source.document.nodes.items():
        notes += [Omission(f"{node_id}.{name}", what) for name, what in entry.left_out.items()]
    return Clipping(graph, list(graph.nodes), make_sub_flow)
