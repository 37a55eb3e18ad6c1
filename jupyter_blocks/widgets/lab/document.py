"""Answering a flow's tab. `js/src/lab/requests.ts` asks."""

from __future__ import annotations

import functools
import os
from pathlib import Path, PurePosixPath
from typing import Any

from IPython.display import display

from ...core.errors import FlowFileError
from ...core.kernel import shell
from ...core.language import tr
from ...flow import Flow, workspace_of
from ..editor.canvas import Assets
from ..editor.editor import FlowEditor
from ..parts import shared
from .notebook import cells_for

MIME = "application/vnd.jupyter-blocks+json"


class ForeignKernelError(Exception):
    """The kernel was started for another file, so it cannot tell where this one is."""


class DocumentEditor(FlowEditor):
    _is_document = True


class Document:
    """The one flow of this kernel. It outlives its tab, so a reload finds the results and the undo history."""

    def __init__(self) -> None:
        self._root: Path | None = None
        self._flow: Flow | None = None
        self._editor: FlowEditor | None = None

    def answer(self, type: str, path: str, target: str = "") -> dict[str, Any]:
        self._root = self._root or _server_root(path)
        flow = self._flow_at(self._root / path)
        if type == "open":
            shared(Assets).has_palette = self._editor is not None
            self._editor = self._editor or DocumentEditor(flow)
            return {"model_id": self._editor.model_id}
        if type == "notebook":
            return {"cells": cells_for(flow)}
        if type == "save":
            flow.save()
        elif type == "save_copy":
            if os.path.lexists(self._root / target):
                raise FlowFileError(tr("{file} exists already. Choose another name, or open it.", file=target))
            flow.save(self._root / target)
        return {}

    def _flow_at(self, path: Path) -> Flow:
        """Each request says where the file is now."""
        if self._flow is None and not path.exists():  # Flow.open would make it
            raise FlowFileError(tr("{path} was moved or deleted, so it was not made again.", path=path))
        if path.exists():
            os.chdir(path.parent)  # for the blocks in its folder, and the names of dropped files
            if self._flow is None:
                self._flow = Flow.open(path)
            else:
                workspace_of(self._flow).file.found_at(path)
        assert self._flow is not None
        return self._flow


def _server_root(path: str) -> Path:
    """The page knows paths only from the server's root. The server tells a kernel the whole path of its file."""
    own, given = Path(os.environ.get("JPY_SESSION_NAME", "")), PurePosixPath(path).parts
    if own.parts[-len(given) :] != given:
        raise ForeignKernelError(path)
    return own.parents[len(given) - 1]


@functools.cache
def _document() -> Document:
    return Document()


def answer() -> None:
    request = shell().kernel.get_parent("shell")["metadata"]["jupyter_blocks"]
    try:
        display({MIME: _document().answer(**request)}, raw=True)
    finally:
        assets = shared(Assets)
        if not assets.has_palette:  # the page has its answer, and draws meanwhile
            assets.has_palette = True
            assets.refresh()
