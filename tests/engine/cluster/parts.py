"""Files as signals between processes."""

import os
from pathlib import Path

from tests.engine.parts import until


def wait_for(path: str | Path) -> str:
    return until(lambda: Path(path).exists() and Path(path).read_text())


def note(path: str | Path, text: object = "done") -> None:
    with Path(path).open("a") as file:
        file.write(f"{text}\n")


def die_once(path: str | Path) -> None:
    if not Path(path).exists():
        note(path)
        os._exit(1)
