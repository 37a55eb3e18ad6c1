"""A real IPython kernel for tests.

with Kernel() as kernel:
    kernel.run("x = 1")
    assert kernel.value("x + 1") == 2
"""

import ast
import queue
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpec

DEADLINE = 60.0  # seconds; only a failing test waits this long


@dataclass
class Cell:
    """What the kernel has published for one cell so far."""

    messages: list[dict[str, Any]] = field(default_factory=list)

    def contents(self, *kinds: str) -> list[dict[str, Any]]:
        return [message["content"] for message in self.messages if message["msg_type"] in kinds]

    @property
    def has_ended(self) -> bool:
        return any(status["execution_state"] == "idle" for status in self.contents("status"))

    @property
    def printed(self) -> str:
        return "".join(stream["text"] for stream in self.contents("stream"))

    @property
    def shown(self) -> list[dict[str, Any]]:
        """The MIME bundles of its displays, their updates and its result, in order."""
        return [each["data"] for each in self.contents("display_data", "update_display_data", "execute_result")]

    @property
    def error(self) -> str | None:
        """What it raised, as `Name: message`."""
        return next((f"{each['ename']}: {each['evalue']}" for each in self.contents("error")), None)


class _ThisPython(KernelManager):
    """Ignores the installed kernel specs, which may name another environment."""

    @property
    def kernel_spec(self) -> KernelSpec:
        return KernelSpec(argv=[sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"])


class Kernel:
    def __init__(self, cwd: Path | None = None) -> None:
        self._cwd = cwd
        self._cells: dict[str, Cell] = {}
        self.printed = ""
        """All that the kernel has been seen to print, in a cell or outside one."""

    def __enter__(self) -> Self:
        self._folder = tempfile.TemporaryDirectory()
        files = Path(self._folder.name)
        sockets = {} if sys.platform == "win32" else {"transport": "ipc", "ip": str(files / "socket")}
        self.manager = _ThisPython(connection_file=str(files / "kernel.json"), **sockets)
        self.folder = self._cwd or files
        self.manager.start_kernel(
            cwd=str(self.folder), extra_arguments=["--HistoryManager.enabled=False", f"--ipython-dir={files}"]
        )
        self.client = self.manager.client()
        self.client.start_channels()
        try:
            self.client.wait_for_ready(DEADLINE)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)
        self._folder.cleanup()

    def start(self, code: str, cell_id: str | None = None) -> Cell:
        """Send a cell without waiting for it. The `Cell` fills as `wait_until` reads messages."""
        content = {"code": code, "silent": False, "allow_stdin": True, "stop_on_error": False}
        request = self.client.session.msg("execute_request", content, metadata={"cellId": cell_id})
        self.client.shell_channel.send(request)
        return self._cells.setdefault(request["header"]["msg_id"], Cell())

    def run(self, code: str, *, check: bool = True, cell_id: str | None = None) -> Cell:
        """Run a cell to its end. If it raises, so does this, unless `check=False`."""
        cell = self.start(code, cell_id)
        self.wait_until(lambda: cell.has_ended)
        assert not (check and cell.error), "\n".join(cell.contents("error")[0]["traceback"])
        return cell

    def value(self, expression: str) -> Any:
        """The value of an expression, which must have a literal as its `repr`."""
        return ast.literal_eval(self.run(f"print(repr({expression}))").printed)

    def click(self, model_id: str) -> None:
        """Send what a browser sends for a click on an ipywidgets button."""
        content = {"comm_id": model_id, "data": {"method": "custom", "content": {"event": "click"}}}
        self.client.shell_channel.send(self.client.session.msg("comm_msg", content))

    def interrupt(self) -> None:
        self.manager.interrupt_kernel()

    def wait_until(self, condition: Callable[[], object]) -> None:
        """Read messages until the condition holds."""
        deadline = time.monotonic() + DEADLINE
        while not condition():
            assert time.monotonic() < deadline, "The condition never came to hold."
            try:
                message = self.client.get_iopub_msg(timeout=0.02)
            except queue.Empty:
                continue
            if message["msg_type"] == "stream":
                self.printed += message["content"]["text"]
            if cell := self._cells.get(message["parent_header"].get("msg_id")):
                cell.messages.append(message)
