"""`jupyter blocks demo`: the examples, copied to a folder of the user's and opened in JupyterLab."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from pathlib import Path

from ..core.language import tr

TOUR = "tour.ipynb"
_PACKAGE = Path(__file__).parent.parent


def _examples() -> Path:
    """A wheel has them inside the package, a checkout beside it."""
    shipped = _PACKAGE / "examples"
    return shipped if shipped.is_dir() else _PACKAGE.parent / "examples"


def demo(folder: Path, lab_arguments: list[str], *, no_open: bool) -> int:
    """Copy the examples that `folder` lacks, and then become JupyterLab."""
    examples = _examples()
    for source in sorted(examples.rglob("*")):
        relative = source.relative_to(examples)
        is_example = source.is_file() and not any(part.startswith((".", "__")) for part in relative.parts)
        target = folder / relative
        if is_example and not os.path.lexists(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)  # without the mode, since installed files may be read-only
    print(tr("The examples are in {folder}. Start with {notebook}.", folder=folder, notebook=TOUR), flush=True)
    if no_open:
        return 0
    os.chdir(folder)
    # Given as an address rather than a file, so that the link that JupyterLab prints also leads to the tour.
    command = [sys.executable, "-m", "jupyterlab", f"--LabApp.default_url=/lab/tree/{TOUR}", *lab_arguments]
    if os.name == "posix":  # on Windows, exec would hand the console back at once
        os.execv(sys.executable, command)
    return subprocess.call(command)
