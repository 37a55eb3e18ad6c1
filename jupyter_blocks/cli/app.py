"""`jupyter blocks app`"""

from __future__ import annotations

import importlib.util
import ipaddress
import os
import secrets
import tempfile
from pathlib import Path

from ..core.errors import BlocksError, FlowError
from ..core.language import tr
from ..flow import Flow, workspace_of
from .printing import output_to_stderr


def _is_loopback(ip: str) -> bool:
    try:
        return ipaddress.ip_address(ip).is_loopback
    except ValueError:
        return ip == "localhost"


def token_for(ip: str) -> str:
    """Not an option, since everyone on the machine can read a command line."""
    return os.environ.get("JUPYTER_TOKEN") or ("" if _is_loopback(ip) else secrets.token_hex(24))


def app(
    path: Path,
    sources: list[Path],
    shared: list[Path],
    *,
    ip: str,
    port: int,
    upload_mb: int,
    no_browser: bool,
    trust: bool,
) -> int:
    if importlib.util.find_spec("voila") is None:
        raise BlocksError(tr('The page needs the extra "app". In the project\'s folder, run: pip install ".[app]"'))
    for folder in shared:
        if not folder.is_dir():
            raise BlocksError(tr("There is no folder {path}.", path=repr(str(folder))))
    if upload_mb < 1 or not 0 < port < 2**16:
        raise BlocksError(tr("--max-upload is at least 1, and --port is from 1 to 65535."))
    with output_to_stderr():
        flow = Flow.load(path, trust=trust)  # visitors' kernels find it in the store, so a later change is not run
    problems = flow.problems({step.input_name or "": None for step in workspace_of(flow).runner.plan().input_steps})
    if problems:
        raise FlowError("\n  ".join([tr("The flow cannot run, so it is not served."), *map(str, problems)]))

    from ..widgets.app.kernel import AppSettings
    from ..widgets.app.server import serve

    with tempfile.TemporaryDirectory(prefix="jupyter-blocks-", ignore_cleanup_errors=True) as scratch:
        settings = AppSettings(
            flow=path.absolute(),
            blocks=sources,
            shared_folders=shared,
            upload_mb=upload_mb,
            working_folder=Path.cwd(),
            visits=Path(scratch, "visits"),
        )
        serve(settings, flow.name, ip=ip, port=port, token=token_for(ip), opens_browser=not no_browser)
    return 0
