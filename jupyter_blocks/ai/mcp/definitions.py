"""What servers have said of their tools. It is kept on disk, so that the search needs no running server."""

from __future__ import annotations

import contextlib
import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from ...core.atomic import atomic_write
from ...core.errors import BlocksError
from ...core.language import tr
from .config import config_path, config_stamp, entry_of

_WORDING = ("title", "description", "examples")


class ToolDefinition(BaseModel):
    """A tool of an MCP server, as the server last described it."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True, defer_build=True)

    server: str = Field(description="Its name in the user's mcp.json")
    tool: str
    title: str = ""
    description: str = ""
    read_only: bool = Field(default=False, description="Checked with the server before a call")
    input_schema: dict[str, Any] = {}


Listing = Mapping[str, ToolDefinition]


def change_between(old: ToolDefinition, new: ToolDefinition) -> str:
    """A sentence, unless they differ only in their wording."""
    before, after = _parameters(old.input_schema), _parameters(new.input_schema)
    changed = [name for name in {**before, **after} if before.get(name) != after.get(name)]
    changed += [key for key in ("$defs", "definitions") if old.input_schema.get(key) != new.input_schema.get(key)]
    names = {"tool": repr(new.tool), "server": repr(new.server)}
    sentences = [
        changed
        and tr("The tool {tool} has changed on the MCP server {server}: {pins}.", **names, pins=", ".join(changed)),
        old.read_only
        and not new.read_only
        and tr("The tool {tool} of the MCP server {server} is no longer read-only, and needs review.", **names),
    ]
    return " ".join(str(each) for each in sentences if each)


def _parameters(schema: Mapping[str, Any]) -> dict[str, Any]:
    properties, required = schema.get("properties"), schema.get("required")
    return {
        name: (
            isinstance(required, list) and name in required,
            {key: value for key, value in each.items() if key not in _WORDING} if isinstance(each, dict) else each,
        )
        for name, each in (properties.items() if isinstance(properties, dict) else ())
    }


class Listings:
    """A list belongs to a server's entry in `mcp.json`, so an edit there makes it unknown again."""

    def __init__(self) -> None:
        self._by_file: dict[Path, Listing | None] = {}
        self._changes = 0

    @property
    def stamp(self) -> object:
        """Changes when `mcp.json` or any list does."""
        return config_stamp(), self._changes

    def of(self, server: str) -> Listing | None:
        try:
            file = _file_of(server, entry_of(server).digest)
        except BlocksError:
            return None
        if file not in self._by_file:
            self._by_file.setdefault(file, _read(file))
        return self._by_file[file]

    def keep(self, server: str, digest: str, listing: Listing) -> None:
        file = _file_of(server, digest)
        if listing == self.of(server):
            return
        self._by_file[file] = listing
        self._changes += 1
        content = json.dumps([each.model_dump() for each in listing.values()]).encode()
        with contextlib.suppress(OSError):  # then the next kernel asks the server again
            file.parent.mkdir(exist_ok=True)
            with atomic_write(file, lambda draft: draft.write(content)):
                pass


def _file_of(server: str, digest: str) -> Path:
    name = hashlib.sha256(json.dumps([server, digest]).encode()).hexdigest()[:32]
    return config_path().with_name("mcp-tools") / f"{name}.json"


def _read(file: Path) -> Listing | None:
    try:
        return {each.tool: each for each in map(ToolDefinition.model_validate, json.loads(file.read_bytes()))}
    except (OSError, ValueError, TypeError):
        return None


listings = Listings()
