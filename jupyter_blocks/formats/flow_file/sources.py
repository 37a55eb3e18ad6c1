"""Telling the formats apart."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import ValidationError

from ...core.errors import FlowFileError
from ...core.language import tr
from ..encoding.document import FORMAT, VERSION, Document, first_fault, refuse_too_many
from ..encoding.text import parse
from ..imports.autogpt import from_autogpt
from ..imports.step_lists import from_step_list


class Source(NamedTuple):
    document: Document
    is_foreign: bool
    """Whether it came from another tool, whose file must not be saved over."""
    notes: list[str]


def understand(data: Any) -> Source:
    """Check parsed JSON of any format that is known, and give it the shape of a flow file."""
    if isinstance(data, str) and data.lstrip().startswith("{"):  # some exports are JSON inside a JSON string
        data = parse(data)
    if not isinstance(data, Mapping):
        raise _unknown()
    notes: list[str] = []
    try:
        if "format" in data and not isinstance(data.get("nodes"), list):
            return Source(_own(data), False, notes)
        nodes = data.get("nodes")
        if not isinstance(nodes, list):
            raise _unknown()
        _count([data, *_listed(data.get("sub_graphs"))])
        has_block_ids = any(isinstance(node, Mapping) and "block_id" in node for node in nodes)
        is_steps = not has_block_ids and "links" not in data
        converted = from_step_list(data, notes) if is_steps else from_autogpt(data, notes)
        return Source(Document.model_validate({"format": FORMAT, "version": VERSION, **converted}), True, notes)
    except ValidationError as error:
        raise first_fault(error) from None


def _own(data: Mapping[str, Any]) -> Document:
    if data["format"] != FORMAT:
        raise _unknown()
    version = data.get("version")
    if type(version) is int and version > VERSION:
        raise FlowFileError(
            tr(
                "Its version is {version}, which is newer than the {known} that this jupyter_blocks reads. "
                "Upgrade jupyter_blocks to open it.",
                version=version,
                known=VERSION,
            )
        )
    _count([data, *_listed(data.get("flows"))])
    return Document.model_validate(data)


def _listed(part: Any) -> list[Any]:
    return list(part.values()) if isinstance(part, Mapping) else part if isinstance(part, list) else []


def _count(flows: list[Any]) -> None:
    """Before any other check, so that what is too large is refused quickly."""

    def total(key: str) -> int:
        return sum(len(_listed(flow.get(key))) for flow in flows if isinstance(flow, Mapping))

    refuse_too_many(total("nodes"), total("links") + total("edges"))


def _unknown() -> FlowFileError:
    return FlowFileError(tr('It is not a flow file, an AutoGPT export or a step list: each is an object with "nodes".'))
