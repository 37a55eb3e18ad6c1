"""The places that tests read from."""

from pathlib import Path

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
EXAMPLES = ROOT / "examples"
PENGUINS = EXAMPLES / "penguins.csv"
AUTOGPT = ROOT.parent / "shared" / "autogpt"  # not part of the project: tests that read it skip without it
