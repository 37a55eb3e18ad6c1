"""The shape of a flow file. Other tools' files are turned into this shape before they are read."""

from __future__ import annotations

from typing import Annotated, Any, Final, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, FiniteFloat, ValidationError

from ...ai.mcp.definitions import ToolDefinition
from ...core.errors import FlowFileError
from ...core.language import tr
from ...core.schemas.complaints import complaints_of

FORMAT: Final = "jupyter_blocks.flow"
VERSION: Final = 2
KEYS_OF_VERSION_2 = frozenset({"auto_run", "cache", "with_code", "import", "defines", "packages", "mcp"})
"""A flow with none of these, and no tool stored by its key, is written as version 1, which earlier releases open."""
SUFFIX = ".flow.json"

LARGEST_FILE = 50 * 2**20
MOST_NODES = 20_000
MOST_LINKS = 200_000
DEEPEST_SUB_FLOW = 50
DEEPEST_VALUE = 100


def _check_end(end: list[Any]) -> list[Any]:
    if not all(type(name) is str for name in end[:2]) or not all(type(key) in (str, int) for key in end[2:]):
        raise ValueError(tr("An end of a link is [node], [node, pin] or [node, pin, key or index, ...]."))
    return end


LinkEnd = Annotated[
    list[Any],
    Field(
        min_length=1,
        max_length=DEEPEST_VALUE,
        json_schema_extra={"prefixItems": [{"type": "string"}] * 2, "items": {"type": ["string", "integer"]}},
    ),
    AfterValidator(_check_end),
]


Name = Annotated[str, Field(pattern=r"^\w+$", max_length=200)]
DottedName = Annotated[str, Field(pattern=r"^\w+(\.\w+)*$", max_length=500)]
PackageName = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$", max_length=200)]  # it goes into a command


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True, defer_build=True)


class BlockEntry(_Entry):
    """Names a block, which is looked up among those that are known. Code and imports wait for a person's trust."""

    id: str | None = Field(default=None, description="Without one, the block is found by name")
    name: str | None = Field(default=None, description="Given when it differs from the entry's key")
    inputs: dict[str, str] | None = Field(default=None, description="Each pin's type, unless the block is built in")
    outputs: dict[str, str] | None = None
    secret_inputs: list[str] = []
    made_in_code: bool = Field(default=False, description="Its id does not tell it from others, so is not looked up")
    import_path: DottedName | None = Field(default=None, alias="import", description="An installed callable")
    code: str | None = Field(default=None, description="A key of `code`")
    defines: Name | None = Field(default=None, description="Its name in that code; without, a class that is known")
    editable: bool = Field(default=False, description="It is a Python node, and is edited on the canvas")
    options: dict[str, Any] = Field(default={}, description="The keywords of jb.block")
    arguments: list[Any] = Field(default=[], description="Those of its class, or of a partial")
    keywords: dict[str, Any] = {}
    packages: dict[Name, PackageName | None] = Field(default={}, description="What pip calls each module it imports")
    mcp: ToolDefinition | None = Field(default=None, description="It is a tool of an MCP server. From version 2 on.")


class NodeEntry(_Entry):
    """One placement of a block or of a sub-flow."""

    block: str | None = Field(default=None, description="A key of `blocks`, or a block's name")
    flow: str | None = Field(default=None, description="A key of `flows`, in place of `block`")
    title: str | None = None
    description: str = ""
    values: dict[str, Any] = Field(default={}, description='By pin. Other types than JSON\'s are as {"$date": ...}')
    left_out: dict[str, str] = Field(default={}, description="By pin, what could not be stored")
    concurrency: int | None = Field(default=None, ge=1)
    retries: int | None = Field(default=None, ge=0)
    timeout: FiniteFloat | None = Field(default=None, gt=0)
    enable_filling: bool | None = Field(default=None, description="A language model supplies its missing inputs")
    local: bool | None = Field(default=None, description="It stays in the kernel when the flow runs on a cluster")
    auto_run: bool | None = Field(default=None, description="False keeps an edit from starting it. From version 2 on.")
    cache: bool | None = Field(default=None, description="Its results are kept on disk. From version 2 on.")
    from_code: list[str] = Field(default=[], description="The pins that still hold what flow.add last gave them")
    code_gave: dict[str, Any] = Field(default={}, description="What flow.add last gave the pins edited since")


class LinkEntry(_Entry):
    """A wire between two pins or parts of pins. Between two nodes, it only orders them."""

    source: LinkEnd = Field(alias="from")
    target: LinkEnd = Field(alias="to")
    static: bool | None = Field(default=None, description="Inferred when it is not given")


class FlowEntry(_Entry):
    """Nodes and the links among them."""

    name: str = "Flow"
    description: str = ""
    cache: bool = Field(default=False, description="Its nodes' results are kept on disk. From version 2 on.")
    nodes: dict[str, NodeEntry] = Field(description="By id")
    links: list[LinkEntry] = Field(default=[], description="In the order made, which is how they are gathered")
    positions: dict[str, tuple[FiniteFloat, FiniteFloat]] = Field(default={}, description="[x, y] by node id")


class Document(FlowEntry):
    """A flow of jupyter_blocks."""

    model_config = ConfigDict(title="Flow file")

    json_schema: str | None = Field(default=None, alias="$schema")
    format: Literal["jupyter_blocks.flow"]
    version: Literal[1, 2]
    with_code: bool = Field(default=False, description="Each save stores the code of the blocks from cells")
    code: dict[str, list[str]] = Field(default={}, description="Python scripts, each as a list of its lines")
    blocks: dict[str, BlockEntry] = {}
    flows: dict[str, FlowEntry] = Field(default={}, description="The sub-flows, from every depth")


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Document.model_json_schema()}


def refuse_too_many(nodes: int, links: int) -> None:
    if nodes > MOST_NODES:
        raise FlowFileError(tr("It has {count:,} nodes, and the limit is {limit:,}.", count=nodes, limit=MOST_NODES))
    if links > MOST_LINKS:
        raise FlowFileError(tr("It has {count:,} links, and the limit is {limit:,}.", count=links, limit=MOST_LINKS))


def fault_at(place: tuple[str | int, ...], message: str) -> FlowFileError:
    """An error that starts with a place such as `nodes.read.values` or `links[3].to`."""
    where = "".join(f"[{key}]" if isinstance(key, int) else f".{key[:80]}" for key in place).lstrip(".")
    return FlowFileError(f"{where}: {message}" if where else message)


def first_fault(error: ValidationError) -> FlowFileError:
    complaint = complaints_of(error)[0]
    return fault_at(complaint.place, str(complaint._replace(place=())))
