"""Reading the command line, and turning errors into a message and an exit status."""

from __future__ import annotations

import argparse
import io
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..core.errors import BlocksError
from ..core.language import tr
from ..core.registry.registry import registry
from ..core.secrets.redaction import redact
from ..widgets.app.visit import LARGEST_UPLOAD_MB
from . import blocks, flows
from .app import app
from .cache import cache
from .demo import demo
from .mcp import mcp
from .printing import output_to_stderr
from .running import run
from .sweep import sweep

FAILED, INTERRUPTED = 1, 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="jupyter blocks", description=tr("Run flows and inspect blocks."))
    parser.add_argument("--version", action="version", version=version("jupyter_blocks"))
    commands = parser.add_subparsers(metavar="COMMAND")

    def command(name: str, action: Callable[..., int], summary: str, *shared: str) -> Callable[..., Any]:
        each = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        each.set_defaults(action=action)
        add = each.add_argument
        if "flow" in shared:
            add("path", metavar="FLOW", type=Path, help=tr("a flow file, an AutoGPT export or a step list"))
        if "input" in shared:
            about = tr("a value for an input node; may be repeated")
            add("-i", "--input", dest="inputs", metavar="NAME=VALUE", action="append", default=[], help=about)
        if "blocks" in shared:
            about = tr("Python that defines blocks; may be repeated")
            add("--blocks", metavar="FILE_OR_FOLDER", type=Path, action="append", default=[], help=about)
        if "trust" in shared:
            add("--trust", action="store_true", help=tr("run the code and the imports that are in the flow file"))
        if "running" in shared:
            add("--approve", action="store_true", help=tr("approve every review"))
            add("--scheduler", metavar="ADDRESS", help=tr("run on the Dask cluster with this scheduler"))
            add("--cache", action="store_true", help=tr("keep results on disk, and use those that were kept"))
            add("-q", "--quiet", action="store_true", help=tr("show no progress"))
        if "json" in shared:
            add("--json", dest="as_json", action="store_true", help=tr("print JSON"))
        return add

    command("run", run, tr("Run a flow and print its outputs as JSON."), "flow", "input", "blocks", "trust", "running")
    about = tr("Run a flow for each combination of some values, and print a table as CSV.")
    add = command("sweep", sweep, about, "flow", "input", "blocks", "trust", "running", "json")
    about = tr("an input's name or NODE.PIN, and a list or a range, as in size=1,10 or size=0..1 step 0.25")
    add("-v", "--vary", dest="varied", metavar="PIN=VALUES", action="append", required=True, help=about)
    about = tr("an output for the table; by default, the output nodes")
    add("-c", "--collect", dest="collected", metavar="[NAME=]NODE.PIN", action="append", default=[], help=about)
    add = command(
        "app", app, tr("Serve a flow as one page, for people who write no Python."), "flow", "blocks", "trust"
    )
    add("--ip", default="127.0.0.1", help=tr("the address to listen on; any but this machine's own gets a token"))
    add("--port", type=int, default=8866, help=tr("the port, or the next free one"))
    about = tr("a folder whose files visitors may name; may be repeated")
    add("--share", dest="shared", metavar="FOLDER", type=Path, action="append", default=[], help=about)
    about = tr("the most that one field takes, in MB")
    add("--max-upload", dest="upload_mb", metavar="MB", type=int, default=LARGEST_UPLOAD_MB, help=about)
    add("--no-browser", action="store_true", help=tr("do not open the page"))
    add = command(
        "mcp", mcp, tr("Serve flows as MCP tools, over standard input and output."), "input", "blocks", "trust"
    )
    add("paths", metavar="FLOW", nargs="+", type=Path, help=tr("a flow file, an AutoGPT export or a step list"))
    add("--approve", action="store_true", help=tr("approve every review"))
    add("--cache", action="store_true", help=tr("keep results on disk, and use those that were kept"))
    command("check", flows.check, tr("List what keeps a flow from running."), "flow", "input", "blocks", "trust")
    add = command(
        "convert", flows.convert, tr("Write a flow as a flow file, Python or SVG."), "flow", "blocks", "trust"
    )
    add("target", metavar="OUTPUT", nargs="?", type=Path, help=tr("standard output if it is not given"))
    add("-o", "--output", type=Path, help=tr("the same as OUTPUT"))
    add("--to", choices=flows.FORMATS.values(), help=tr("told from the output's name if it is not given"))
    add("--force", action="store_true", help=tr("replace the output if it exists"))
    add = command("history", flows.history, tr("List a flow's recorded runs, newest first."), "flow", "json")
    add("-n", "--limit", type=int, default=20, help=tr("how many runs at most"))
    add = command("cache", cache, tr("Show the results that are kept on disk, or clear them."), "json")
    add("verb", nargs="?", choices=("show", "clear"), default="show")
    add("path", metavar="FLOW", nargs="?", type=Path, help=tr("clear only this flow's"))
    add("--clear", action="store_true", help=tr("the same as clear"))
    add = command("list", blocks.list_blocks, tr("List the known blocks."), "blocks", "json")
    add("words", metavar="WORD", nargs="*", help=tr("only the blocks that mention every word"))
    add("--refresh", action="store_true", help=tr("import every package and record its blocks again"))
    add = command("show", blocks.show, tr("Describe a block and its pins."), "blocks", "json")
    add("name", metavar="BLOCK", help=tr("its name or id"))
    add = command("test", blocks.test, tr("Run blocks' own examples."), "blocks")
    add("names", metavar="BLOCK", nargs="*", help=tr("names, ids or files; by default those of --blocks, or else all"))
    add = command("demo", demo, tr("Copy the examples and open the tour. Other options go to JupyterLab."))
    add("folder", metavar="FOLDER", nargs="?", type=Path, default=Path("jupyter-blocks-examples"))
    add("--no-open", action="store_true", help=tr("only copy"))
    return parser


def _arguments(parser: argparse.ArgumentParser, argv: list[str]) -> dict[str, Any]:
    if argv[:1] != ["demo"]:
        return vars(parser.parse_args(argv))
    # From the first option that is not ours on, all is JupyterLab's: in `--port 9000` the number is no folder.
    ours = ("--no-open", "-h", "--help")
    cut = next((index for index, word in enumerate(argv) if word.startswith("-") and word not in ours), len(argv))
    options = vars(parser.parse_args([*argv[:cut], *(word for word in argv[cut:] if word in ours)]))
    return options | {"lab_arguments": [word for word in argv[cut:] if word not in (*ours, "--")]}


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    for line in redact(str(message)).splitlines():
        print(tr("Warning: {message}", message=line), file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows has a code page that lacks most letters
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = _parser()
    options = _arguments(parser, list(sys.argv[1:] if argv is None else argv))
    if "action" not in options:
        parser.print_help(sys.stderr)
        return 2
    action: Callable[..., int] = options.pop("action")
    with warnings.catch_warnings():
        warnings.simplefilter("default", UserWarning)
        warnings.simplefilter("ignore", DeprecationWarning)  # some libraries' are both
        warnings.showwarning = _show_warning
        try:
            sources = options.pop("blocks", [])
            with output_to_stderr():
                found = [block for path in sources for block in registry.discover(path)]
            options |= {"found": found} if action is blocks.test else {"sources": sources} if action is app else {}
            status = action(**options)
            sys.stdout.flush()
        except KeyboardInterrupt:
            print(tr("Interrupted."), file=sys.stderr)
            return INTERRUPTED
        except BrokenPipeError:  # as in `| head`; Python would complain again when it flushes at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return FAILED
        except (BlocksError, OSError) as error:
            print(redact(str(error)), file=sys.stderr)
            return FAILED
    return status
