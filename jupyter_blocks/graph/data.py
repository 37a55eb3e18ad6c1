"""What a flow is made of. Everything here is immutable, so a run can keep the flow as it was at its start."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from ..core.block.base import Block
from ..core.block.kinds import BlockType

PartPath: TypeAlias = tuple[str | int, ...]


class End(NamedTuple):
    """One end of a link: a pin, a part of one, or (for an ordering link) a whole node."""

    node_id: str
    pin: str | None = None
    path: PartPath = ()

    @property
    def label(self) -> str:
        """The pin and its part, such as `item['price'][0]`."""
        return (self.pin or "") + "".join(f"[{key!r}]" for key in self.path)

    def __str__(self) -> str:
        return f"{self.node_id}.{self.label}" if self.pin else self.node_id


class Link(NamedTuple):
    source: End
    target: End
    static: bool | None = None
    """None leaves it to be inferred at the start of a run."""
    serial: int = 0
    """Links are gathered in the order in which they were made."""

    def __repr__(self) -> str:
        return f"<Link {self.source} -> {self.target}{' static' if self.static else ''}>"


class Options(NamedTuple):
    concurrency: int | None = None
    """None leaves it to the block."""
    retries: int = 0
    timeout: float | None = None
    enable_filling: bool | None = None
    """None leaves it to the block."""
    local: bool = False
    """Stay in the kernel when the flow runs on a cluster."""
    auto_run: bool = True
    """False keeps an edit from starting the node. True cannot overrule a block that forbids it."""
    cache: bool | None = None
    """Whether its results are kept on disk. None leaves it to the block, and then to the flow."""


@dataclass(frozen=True, slots=True, eq=False)
class NodeData:
    id: str
    block: Block
    values: Mapping[str, Any] = field(default_factory=dict, repr=False)
    passed: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """The keywords that code last gave `flow.add`, to tell them from edits made on the canvas."""
    is_from_code: bool = False
    options: Options = Options()  # noqa: RUF009
    position: tuple[float, float] | None = None
    revision: int = 0
    """Raised to make the node stale when nothing that can be compared has changed."""
    title: str | None = None
    """What the canvas calls the node, in place of its block's name."""
    description: str = ""
    """What an imported step said of itself."""

    @property
    def is_filling(self) -> bool:
        """Whether a model supplies its missing required inputs."""
        chosen = self.options.enable_filling
        return self.block.enable_filling if chosen is None else chosen


def input_name(node: NodeData) -> str | None:
    """The name of the run input that the node stands for, if it does."""
    if node.block.block_type is BlockType.INPUT and node.values.get("name") is not None:
        return str(node.values["name"])
    return None


def input_default(node: NodeData) -> object:
    """An input node's stored value, else its block's default; None when it has neither."""
    spec = node.block.input_pins.get("value")
    return node.values.get("value", None if spec is None or spec.required else spec.default())
