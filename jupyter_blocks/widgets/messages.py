"""What travels between kernel and browser. `js/generate_types.py` writes the TypeScript types from these."""

from __future__ import annotations

from typing import Literal, NotRequired, Required, TypeAlias

from typing_extensions import TypedDict

from ..engine.results.records import NodeStatus

# Forms and outputs


class Action(TypedDict):
    """A click on an element with `data-action`, or a piece of a file for one with `data-upload`."""

    target: str
    action: str
    argument: str


class Download(TypedDict):
    """Sent with the file's bytes, or a link to them, in answer to an action."""

    request: str
    filename: str
    link: NotRequired[str]


class Question(TypedDict, total=False):
    """The argument of the action `suggest`, as JSON: what could stand between `before` and `after`?"""

    id: Required[str]
    before: Required[str]
    after: Required[str]
    is_typing: Required[bool]
    takes_offer: bool


class Suggestion(TypedDict, total=False):
    text: Required[str]
    label: str
    detail: str


class Suggestions(TypedDict, total=False):
    """A picked option's text goes between `before` and `after`. Taking the `offer` fetches what the list needs."""

    answers: str
    options: Required[list[Suggestion]]
    before: str
    after: str
    note: str
    offer: str
    is_coming: bool
    completes: bool
    """Whether Enter and Tab take the first option in place of what was typed."""


class Echo(TypedDict):
    """Sent back as it came: see `js/src/typing.ts`."""

    echo: str


class Focus(TypedDict):
    """Asks the page to go to the element with this class."""

    focus: str


class Menu(TypedDict):
    """In answer to the action `menu` of the panel that it names."""

    menu_of: str
    html: str


class SecretTyped(TypedDict):
    view: str
    text: str


class CodeTyped(TypedDict):
    code: str


# The canvas: commands

Point: TypeAlias = tuple[float, float]


class EndView(TypedDict):
    node: str
    pin: str | None
    path: list[str | int]


class LinkView(TypedDict):
    source: EndView
    target: EndView
    static: bool


class LooseEnd(TypedDict):
    """A wire that was dragged from a pin, and dropped on no other."""

    end: EndView
    is_source: bool


class AddNode(TypedDict):
    """`block` is a key of the palette, or for `import` the import path that was typed."""

    type: Literal["add", "import"]
    block: str
    position: Point
    wire: LooseEnd | None


class Connect(TypedDict):
    type: Literal["connect"]
    link: LinkView


class Attach(TypedDict):
    """Wire a loose end to whichever pin of the node suits it best."""

    type: Literal["attach"]
    wire: LooseEnd
    node: str


class RenameEntry(TypedDict):
    type: Literal["rename_entry"]
    end: EndView
    text: str


class Remove(TypedDict):
    type: Literal["remove"]
    nodes: list[str]
    links: list[LinkView]


class Move(TypedDict):
    """`place` keeps the automatic layout's positions, which is nothing to undo."""

    type: Literal["move", "place"]
    positions: dict[str, Point]


class OnNode(TypedDict):
    """`text` is the new title, the key of the new block, the field to show, or a Python node's code."""

    type: Literal["rename", "replace", "seek", "rewrite"]
    node: str
    text: str


class OnNodes(TypedDict):
    type: Literal["select", "copy", "duplicate", "group", "ungroup", "enter", "run_upto"]
    nodes: list[str]


class WithText(TypedDict):
    type: Literal["paste", "ask_server"]
    text: str


class Save(TypedDict):
    type: Literal["save"]
    text: str
    then_open: NotRequired[str]


class Open(TypedDict):
    type: Literal["open"]
    text: str
    discard: NotRequired[bool]
    """Without it, work that no file holds is asked about first."""


class WithNumber(TypedDict):
    type: Literal["leave", "auto_run", "with_code"]
    number: int


class Simple(TypedDict):
    type: Literal[
        "run",
        "run_all",
        "stop",
        "undo",
        "redo",
        "copy_python",
        "list_files",
        "overwrite",
        "reload",
        "dismiss",
        "save_now",
        "copy_opening",
        "read_code",
        "send_again",
        "search",
    ]


class AddFiles(TypedDict):
    type: Literal["add_files"]
    files: list[str]
    """From the kernel's folder."""
    position: Point


class Start(TypedDict):
    type: Literal["start"]
    starter: str


class Trust(TypedDict):
    type: Literal["trust"]
    digests: list[str]


Command: TypeAlias = (
    AddNode
    | AddFiles
    | Start
    | Trust
    | Connect
    | Attach
    | RenameEntry
    | Remove
    | Move
    | OnNode
    | OnNodes
    | WithText
    | Save
    | Open
    | WithNumber
    | Simple
)


class Request(TypedDict):
    view: str
    command: Command


class Offer(TypedDict):
    label: str
    command: Command


class Notice(TypedDict):
    text: str
    is_error: bool
    offers: list[Offer]


class Unsaved(TypedDict):
    """What opening a file would lose."""

    text: str
    file: str
    can_be_saved: bool


class Reply(TypedDict, total=False):
    """For the view that sent the request."""

    view: Required[str]
    notice: Notice
    clipboard: str
    files: list[str]
    unsaved: Unsaved


# The canvas: state


class PartView(TypedDict):
    """An item of a tuple that an output gives."""

    key: str | int
    detail: str


class PinView(TypedDict):
    name: str
    type: int
    """An index into `Catalogue.types`."""
    advanced: NotRequired[bool]
    entries: NotRequired[Literal["keys", "indexes", "parts"]]
    entry_type: NotRequired[int]
    parts: NotRequired[list[PartView]]
    """Those that are known before a run."""


class BlockView(TypedDict):
    key: str
    kind: Literal["block", "note", "flow", "widget"]
    name: str
    description: str
    inputs: list[PinView]
    outputs: list[PinView]


class PaletteEntry(TypedDict):
    block: BlockView
    category: str
    search: str
    server: NotRequired[str]
    """The line stands for this MCP server, and places no node."""
    asks_for: NotRequired[int]
    """The type of an input block's field, which may say more than its output's does: a file is passed on as text."""


class StarterView(TypedDict):
    key: str
    name: str
    description: str


class Catalogue(TypedDict):
    palette: list[PaletteEntry]
    starters: list[StarterView]
    types: list[str]
    """In everyday words."""
    python_types: list[str]
    fits: list[str]
    """`fits[source][target]` is "1" where a wire between those types may be made."""


class NodeView(TypedDict):
    id: str
    block: str
    title: str | None
    position: Point | None
    values: dict[str, str]
    hides_id: NotRequired[bool]


class GraphView(TypedDict):
    scene: int
    """Changes when another flow, or another level of this one, takes the canvas."""
    is_import: bool
    trail: list[str]
    """The names of the flow, and of the sub-flows that were entered."""
    blocks: dict[str, BlockView]
    nodes: list[NodeView]
    """Each after the nodes that feed it, loops aside."""
    links: list[LinkView]


class GraphShard(TypedDict):
    """Some of a graph's nodes and links, in their order."""

    revision: int
    nodes: list[NodeView]
    links: list[LinkView]


class GraphOutline(TypedDict):
    """A `GraphView` that says, for each node and link in turn, which shard has it."""

    scene: int
    is_import: bool
    trail: list[str]
    blocks: dict[str, BlockView]
    node_shards: list[int]
    link_shards: list[int]
    revisions: list[int]
    """Of the shards."""


ProblemKind: TypeAlias = Literal["missing_block", "untrusted", "needs_value", "has_problem", "problem_inside"]


ShownStatus: TypeAlias = NodeStatus | Literal["waiting"]


class NodeState(TypedDict, total=False):
    status: Required[ShownStatus]
    detail: str
    progress: float
    message: str
    counts: dict[str, int]
    problem: ProblemKind


class Glimpse(TypedDict, total=False):
    text: str
    rows: list[list[str]]
    image: str
    warning: str
    parts: dict[str, list[PartView]]
    """By pin, the items of a tuple or a short list."""


class ProblemView(TypedDict):
    node: str
    """Its path from the outermost flow."""
    field: str
    label: str
    message: str


class Selection(TypedDict):
    nodes: list[str]
    view: str
    """The view that made it, which need not hear of it again."""
    serial: int


class Toolbar(TypedDict):
    is_running: bool
    auto_run: bool
    can_undo: bool
    can_redo: bool
    file: str | None
    is_document: bool
    """In a tab of its own, where JupyterLab opens and names the files."""
    name_to_save: str
    firings_shown: str
    problems: list[ProblemView]
    banner: Notice | None
    warning: Notice | None
    news: Notice | None


# Charts. Places in them are positions: see blocks/tables/charts/axes.py.


class ChartArea(TypedDict):
    x: tuple[float, float]
    y: tuple[float, float]


class ChartRequest(TypedDict, total=False):
    type: Required[Literal["code", "draw", "zoom", "tooltip", "drag", "click", "color", "clear"]]
    id: Required[str]
    """Its answer carries it."""
    version: int
    """Of the drawing that the person pointed at."""
    size: tuple[float, float]
    area: ChartArea
    facet: int
    index: int
    """Of a mark, or of a colour."""
    adds: bool
    gesture: str
    """The same all through one drag."""
    is_held: bool
    """Whether the drag goes on."""


class ChartMarking(TypedDict):
    version: int
    lit: str
    spans: dict[str, list[tuple[float, float]]]
    """Where the selection lies, for `x`, `y`, `color` and `facet`."""
    can_select: bool


class ChartDrawing(TypedDict):
    version: int
    spec: str
    """Vega-Lite, as JSON."""
    area: ChartArea
    directions: list[str]
    is_zoomed: bool
    is_upside_down: bool


class ChartReply(TypedDict, total=False):
    """The chart library comes as a buffer, compressed."""

    answers: str
    drawing: ChartDrawing
    marking: ChartMarking
    tooltip: list[tuple[str, str]]


class ChartLegend(TypedDict):
    title: str
    entries: list[tuple[str, str]]
    """A label and a colour each."""
