"""What travels between kernel and browser. `js/generate_types.py` writes the TypeScript types from these."""

from __future__ import annotations

from typing import Literal, TypeAlias

from typing_extensions import TypedDict

from ..engine.records import NodeStatus

# Forms and outputs


class Action(TypedDict):
    """A click on an element with `data-action`, or a piece of a file for one with `data-upload`."""

    target: str
    action: str
    argument: str


class Download(TypedDict):
    """Sent with the file's bytes, in answer to an action."""

    request: str
    filename: str


class SecretTyped(TypedDict):
    view: str
    text: str


# The canvas: state


class PinView(TypedDict):
    name: str
    title: str
    type: int
    """An index into `Catalogue.types`."""
    advanced: bool


class BlockView(TypedDict):
    key: str
    name: str
    description: str
    category: str
    search: str
    inputs: list[PinView]
    outputs: list[PinView]


class Catalogue(TypedDict):
    palette: list[str]
    """The keys of the blocks on offer, in order."""
    blocks: dict[str, BlockView]
    types: list[str]
    fits: list[str]
    """`fits[source][target]` is "1" where a wire between those types may be made."""


class EndView(TypedDict):
    node: str
    pin: str | None
    path: list[str | int]


class LinkView(TypedDict):
    source: EndView
    target: EndView
    static: bool


class NodeView(TypedDict):
    id: str
    block: str
    kind: Literal["block", "widget"]
    position: tuple[float, float] | None


class GraphView(TypedDict):
    nodes: list[NodeView]
    links: list[LinkView]


class NodeState(TypedDict, total=False):
    status: NodeStatus
    detail: str
    """Duration and count."""
    progress: float
    message: str
    text: str
    rows: list[list[str]]
    image: str
    counts: dict[str, int]
    has_problem: bool


class Toolbar(TypedDict):
    name: str
    is_running: bool
    auto_run: bool


class Notice(TypedDict):
    notice: str


# The canvas: commands


class AddNode(TypedDict):
    type: Literal["add"]
    block: str
    position: tuple[float, float]


class Connect(TypedDict):
    type: Literal["connect"]
    source: EndView
    target: EndView


class Remove(TypedDict):
    type: Literal["remove"]
    nodes: list[str]
    links: list[LinkView]


class Move(TypedDict):
    type: Literal["move"]
    positions: dict[str, tuple[float, float]]


class Select(TypedDict):
    type: Literal["select"]
    nodes: list[str]


class SetAutoRun(TypedDict):
    type: Literal["auto_run"]
    enabled: bool


class Simple(TypedDict):
    type: Literal["run", "run_all", "stop"]


Command: TypeAlias = AddNode | Connect | Remove | Move | Select | SetAutoRun | Simple
