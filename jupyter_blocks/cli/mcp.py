"""`jupyter blocks mcp`"""

from __future__ import annotations

import asyncio
import os
import signal
import sys
from pathlib import Path
from typing import TextIO

from ..ai.mcp.config import missing_extra
from ..core.errors import BlockInputError, BlocksError
from ..core.firing.displays.routing import open_no_windows, route_displays
from ..core.language import tr
from .mcp_flows import ServedFlow


def mcp(paths: list[Path], inputs: list[str], *, approve: bool, cache: bool, trust: bool) -> int:
    if missing_extra():
        raise BlocksError(missing_extra())
    requests, answers = _take_standard_streams()
    route_displays()
    open_no_windows()
    flows: dict[str, ServedFlow] = {}
    for path in dict.fromkeys(paths):
        served = ServedFlow(path, inputs, approve=approve, cache=cache, trust=trust)
        if flows.setdefault(served.name, served) is not served:
            text = tr(
                "{one} and {other} would both be the tool {name}. Rename one of the flows.",
                one=flows[served.name].path,
                other=path,
                name=repr(served.name),
            )
            raise BlocksError(text)
        if served.refusal():
            print(tr("Warning: {text}", text=f"{path}: {served.refusal()}"), file=sys.stderr)
    for number, pair in enumerate(inputs, 1):
        if not any(pair.partition("=")[0] in each.fixed for each in flows.values()):  # not repeated: it may be a secret
            raise BlockInputError(tr("Input {number} fits none of the flows. Write --input name=value.", number=number))

    from .mcp_server import serve

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # the SDK would go on waiting for a line of input
    print(tr("Serving over standard input and output: {names}", names=", ".join(flows)), file=sys.stderr)
    asyncio.run(serve(flows, requests, answers))
    return 0


def _take_standard_streams() -> tuple[TextIO, TextIO]:
    """Private copies for the protocol. Blocks, C code and child processes read nothing, and write to standard error.

    The SDK would give the descriptors back at its end, and what C code had buffered would then reach the client.
    """
    requests = os.fdopen(os.dup(0), encoding="utf-8", errors="replace", closefd=False)
    answers = os.fdopen(os.dup(1), "w", encoding="utf-8", newline="\n", closefd=False)
    with open(os.devnull) as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, answers
