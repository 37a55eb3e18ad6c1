"""Reading the command line, and turning errors into a message and an exit status."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from ..core.errors import BlocksError
from .demo import demo


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="jupyter blocks", allow_abbrev=False)
    command = parser.add_subparsers(required=True).add_parser("demo", allow_abbrev=False)
    command.add_argument("folder", nargs="?", type=Path, default=Path("jupyter-blocks-examples"))
    command.add_argument("--no-open", action="store_true")
    arguments, rest = parser.parse_known_args(argv)
    try:
        return demo(arguments.folder, None if arguments.no_open else rest)
    except (BlocksError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
