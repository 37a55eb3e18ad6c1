"""How blocks are sorted."""

from __future__ import annotations

from enum import Enum
from typing import Literal, TypeAlias, get_args

from ..language import later

Effect: TypeAlias = Literal["writes_files", "network"]
"""What a block does outside the kernel, which people are told before they run a flow from a file."""
EFFECTS = frozenset(get_args(Effect))


class BlockCategory(Enum):
    """A heading of the palette, which lists them in this order."""

    DATA = later("Data")
    INPUT = later("Input")
    OUTPUT = later("Output")
    TEXT = later("Text")
    LOGIC = later("Logic")
    BASIC = later("Basic")
    FILES = later("Files")
    WEB = later("Web")
    AI = later("Language models")
    AGENT = later("Flows")
    SEARCH = later("Search")
    COMMUNICATION = later("Communication")
    MULTIMEDIA = later("Multimedia")
    PRODUCTIVITY = later("Productivity")
    DEVELOPER_TOOLS = later("Developer tools")


class BlockType(Enum):
    """A block's role in a flow."""

    STANDARD = "STANDARD"
    INPUT = "INPUT"
    """Its `name` names one of the run's inputs, which replaces its `value`."""
    OUTPUT = "OUTPUT"
    """What it yields on `output` goes to `run.outputs`, under its `name`."""
    NOTE = "NOTE"
    """Never runs."""
    AGENT = "AGENT"
    """Runs another flow."""
