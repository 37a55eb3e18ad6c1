"""Voilà, set up to serve one flow: a kernel and a folder for each visitor, and their downloads."""

from __future__ import annotations

import logging
import os
import shutil
import sys
import threading
import webbrowser
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_server.base.handlers import JupyterHandler
from tornado import ioloop, web
from traitlets.config import Config
from voila.app import Voila

from ...core.language import tr
from ...core.settings import settings as process_settings
from .kernel import FILES_ROUTE, VARIABLE, AppSettings
from .visit import DOWNLOADS

ABANDONED_SECONDS = 120  # a page that could not say goodbye has this long to connect again
SWEEP_SECONDS = 1
EXTENSIONS = ["@jupyter-widgets/jupyterlab-manager", "@voila-dashboards/widgets-manager8", "anywidget"]


class _ThisPython(KernelSpecManager):
    """The flow was checked in this environment, whatever kernels the user has installed."""

    def find_kernel_specs(self) -> dict[str, str]:
        return {"python3": ""}

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        options = ["--IPKernelApp.capture_fd_output=False", "--log-level=ERROR", "--HistoryManager.enabled=False"]
        argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}", *options]
        return KernelSpec(argv=argv, language="python", display_name="Python")


class _Downloads(JupyterHandler, web.StaticFileHandler):
    """Tornado sends a file in pieces at the link's pace, and lets a broken download go on where it stopped."""

    @web.authenticated
    async def get(self, visitor: str, path: str, include_body: bool = True) -> None:  # type: ignore[override]
        self.initialize(path=str(Path(self.root, visitor, DOWNLOADS)))
        await web.StaticFileHandler.get(self, path, include_body)

    async def head(self, visitor: str, path: str) -> None:  # type: ignore[override]
        await self.get(visitor, path, include_body=False)  # type: ignore[misc]

    def compute_etag(self) -> None:
        """Tornado's would read the whole file first, while every visitor waits."""

    def set_extra_headers(self, path: str) -> None:
        # A page that the flow wrote must not run as a part of this site.
        self.set_header("Content-Disposition", "attachment")
        self.set_header("Content-Security-Policy", "sandbox")
        self.set_header("Cache-Control", "no-store")

    def write_error(self, status_code: int, **kwargs: Any) -> None:
        self.finish(tr("This file is no longer here. Run the flow again."))


class _Server(Voila):
    visits: Path
    template_paths: list[str]
    opens_browser = False

    def setup_template_dirs(self) -> None:
        super().setup_template_dirs()
        self.template_paths = [str(Path(__file__).parent / "template"), *self.template_paths]

    def init_handlers(self) -> list[Any]:
        route = rf"{self.server_url}{FILES_ROUTE}/([0-9a-f-]{{36}})/(.+)"
        return [(route, _Downloads, {"path": str(self.visits)}), *super().init_handlers()]

    def listen(self) -> None:
        ioloop.PeriodicCallback(self._sweep, SWEEP_SECONDS * 1000).start()
        ioloop.IOLoop.current().add_callback(self._announce)
        super().listen()

    def _announce(self) -> None:
        address = self.display_url.partition("?")[0] + (f"?token={self.token}" if self.token else "")
        print(tr("The page is at {address} (Ctrl+C stops it)", address=address), flush=True)
        if self.opens_browser:  # Voilà's own way leaves the token out
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    def _sweep(self) -> None:
        for folder in self.visits.iterdir():
            if folder.name not in self.kernel_manager:
                shutil.rmtree(folder, ignore_errors=True)


def _write_notebook(path: Path, title: str) -> None:
    cell = nbformat.v4.new_code_cell(f"from {__package__}.kernel import visitors_page\nvisitors_page()")
    kernel = {"name": "python3", "display_name": "Python", "language": "python"}
    metadata = {"kernelspec": kernel, "title": title, "loading": tr("Loading…"), "lang": process_settings.language}
    path.parent.mkdir()
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=metadata), path)


def serve(settings: AppSettings, title: str, *, ip: str, port: int, token: str, opens_browser: bool) -> None:
    """Until it is interrupted. The folder around `settings.visits` is the server's own."""
    notebook = settings.visits.with_name("page") / "page.ipynb"
    _write_notebook(notebook, title)
    settings.visits.mkdir()
    os.environ[VARIABLE] = settings.model_dump_json()
    config = Config()
    config.VoilaConfiguration.update(
        kernel_spec_manager_class=_ThisPython,
        allow_template_override="NO",
        extension_allowlist=EXTENSIONS,
        file_allowlist=[],
    )
    config.MappingKernelManager.update(cull_idle_timeout=ABANDONED_SECONDS, cull_interval=ABANDONED_SECONDS // 4)
    server = _Server(
        config=config,
        config_file_paths=[],
        notebook_path=str(notebook),
        connection_dir_root=str(settings.visits.parent),
        ip=ip,
        port=port,
        token=token,
        open_browser=False,
        log_level=logging.ERROR,
        # With no token, any site could reach the page by pointing a name of its own at this machine.
        tornado_settings={"allow_remote_access": bool(token)},
    )
    logging.getLogger("tornado").setLevel(logging.ERROR)  # it warns of Jupyter's own ping settings at each visit
    server.visits, server.opens_browser = settings.visits, opens_browser
    server.initialize([])
    server.start()
