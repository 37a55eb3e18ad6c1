"""What the kernel of each visitor does. The server tells it which flow to show in an environment variable."""

from __future__ import annotations

import contextlib
import os
import sys
from pathlib import Path

from pydantic import BaseModel

from ...core.language import tr
from ...core.registry.registry import registry
from ...core.secrets.redaction import redact
from ...flow import Flow, workspace_of
from ..page import PageSupport, Panel
from ..parts import Stack, shared
from .page import AppPage, broken_html
from .visit import Visit

VARIABLE = "JUPYTER_BLOCKS_APP"
FILES_ROUTE = "files"


class AppSettings(BaseModel):
    flow: Path
    blocks: list[Path]
    shared_folders: list[Path]
    upload_mb: int
    working_folder: Path
    visits: Path
    """Holds a folder for each visitor, named after their kernel, whose id only their own page knows."""


def _log(text: str) -> None:
    """To the server's terminal: `sys.stderr` leads to the browser."""
    print(redact(text), file=sys.__stderr__, flush=True)


def visitors_page() -> Stack:
    settings, kernel_id = AppSettings.model_validate_json(os.environ[VARIABLE]), os.environ["VOILA_KERNEL_ID"]
    os.chdir(settings.working_folder)
    address = f"{os.environ['VOILA_BASE_URL']}{FILES_ROUTE}/{kernel_id}"
    visit = Visit(settings.visits / kernel_id, upload_mb=settings.upload_mb, address=address)
    support = shared(PageSupport)
    support.publish = visit.publish
    support.texts = {**support.texts, "lost": tr("The connection has ended. Reload the page to start again.")}
    try:
        with contextlib.redirect_stdout(sys.__stderr__), contextlib.redirect_stderr(sys.__stderr__):
            for path in settings.blocks:
                registry.discover(path)
            flow = Flow.load(settings.flow)
        return AppPage(workspace_of(flow), visit, shared_folders=settings.shared_folders, log=_log)
    except Exception as error:  # the file or its blocks were changed since the server checked them
        _log(str(error))
        return Stack([support, Panel(value=broken_html())], "jb-root", "jb-app")
