"""`mcp.json`: how to reach each server. Commands and addresses come from this file alone."""

from __future__ import annotations

import difflib
import hashlib
import itertools
import json
import os
import re
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import parse_qsl

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from ...core.block.callables import is_secret_name
from ...core.errors import BlocksError, NotFoundError, suggest
from ...core.language import tr
from ...core.schemas.complaints import complaints_of
from ...core.secrets.credentials import credentials
from ...core.secrets.redaction import remember
from ...store.database import store_path

_VARIABLE = re.compile(r"\$\{(env:)?([^{}]+)\}")
_NO_SECRETS = frozenset({"HOME", "PATH", "USER", "TMPDIR", "TEMP", "USERPROFILE", "APPDATA", "LOCALAPPDATA"})
_KEY_NAME = re.compile(r"(passw(or)?d|secret|token|(api|access|secret)[-_]?key|_pat)$", re.IGNORECASE)
_SHORTEST_KEY = 8  # a switch's "true" must not be masked wherever it turns up
_KEY_HEADER = re.compile("auth|cookie|key|token|secret", re.IGNORECASE)


class ServerEntry(BaseModel):
    """Other programs' keys are passed over, so that their files can be copied."""

    model_config = ConfigDict(hide_input_in_errors=True, coerce_numbers_to_str=True, defer_build=True)

    command: str = ""
    args: list[str] = []
    env: dict[str, str] = Field(default={}, repr=False)
    cwd: str = ""
    url: str = Field(default="", repr=False)
    headers: dict[str, str] = Field(default={}, repr=False)
    type: str = ""
    startup_timeout: Annotated[float, Field(gt=0)] = 60

    @field_validator("type")
    @classmethod
    def _is_supported(cls, kind: str) -> str:
        if kind in ("sse", "ws", "websocket"):
            raise ValueError(tr("Only stdio and streamable HTTP are supported."))
        return kind

    @field_validator("url")
    @classmethod
    def _is_web_address(cls, url: str) -> str:
        if url and not url.lower().startswith(("http://", "https://", "${")):
            raise ValueError(tr("It must start with http:// or https://."))
        return url

    @model_validator(mode="after")
    def _has_one_way_in(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError(tr('A server has either a "command" or a "url".'))
        return self

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.model_dump(exclude={"startup_timeout"})).encode()).hexdigest()


def missing_extra() -> str:
    """Empty if the SDK is installed."""
    if find_spec("mcp"):
        return ""
    return tr('MCP needs the extra "mcp". In the project\'s folder, run: pip install ".[mcp]"')


def config_path() -> Path:
    return store_path().with_name("mcp.json")


def config_stamp() -> object:
    """Changes when the file does."""
    path = config_path()
    try:
        status = path.stat()
    except OSError:
        return path
    return path, status.st_mtime_ns, status.st_size


def server_names() -> list[str]:
    return [name for name, entry in _read().items() if not _is_disabled(entry)]


def entry_of(name: str) -> ServerEntry:
    """As it is written. A fault in one server's entry does not affect the others."""
    entries, path = _read(), config_path()
    if name not in entries:
        text = tr(
            'The MCP server {name} is not set up. Add it under "mcpServers" in {path}, with its "command" or "url".',
            name=repr(name[:80]),
            path=path,
        )
        nearest = difflib.get_close_matches(name[:80], entries, n=1)
        raise NotFoundError(f"{text} {suggest(name[:80], nearest)}" if nearest else text)
    if _is_disabled(entries[name]):
        raise BlocksError(tr('The MCP server {name} is "disabled" in {path}.', name=repr(name), path=path))
    try:
        return ServerEntry.model_validate(entries[name])
    except ValidationError as error:
        complaint = complaints_of(error)[0]
    place = ".".join(map(str, ("mcpServers", name, *complaint.place)))
    raise BlocksError(f"{path}: {place}: {complaint._replace(place=())}")


def why_unavailable(name: str) -> str:
    """What keeps a server from being used, as far as that is known without starting it."""
    try:
        entry_of(name)
    except BlocksError as error:
        return f"{error} {missing_extra()}".rstrip()
    return missing_extra()


def with_keys(name: str, entry: ServerEntry) -> ServerEntry:
    """With each `${NAME}` filled in from the credentials or the environment. From then on its keys are masked."""

    def value_of(found: re.Match[str]) -> str:
        variable = found[2]
        if not found[1] and variable not in _NO_SECRETS and variable in credentials.names():
            return str(credentials._reveal(credentials.get(variable)))
        if not os.environ.get(variable):
            text = tr(
                "{path}: the server {name} needs {variable}. Store it with jb.credentials.set, or in the environment.",
                path=config_path(),
                name=repr(name),
                variable=repr(variable),
            )
            raise NotFoundError(text)
        return os.environ[variable] if variable in _NO_SECRETS else str(credentials._reveal(credentials.env(variable)))

    def filled(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: filled(item) for key, item in value.items()}
        if isinstance(value, list):
            return [*map(filled, value)]
        return _VARIABLE.sub(value_of, value) if isinstance(value, str) else value

    ready = entry.model_copy(update=filled(entry.model_dump()))
    remember(_keys_in(ready))
    return ready


def _keys_in(entry: ServerEntry) -> list[str]:
    """Those that are written out, as in a file copied from another program. A server that fails may repeat them."""
    named = [*entry.env.items(), *parse_qsl(entry.url.partition("?")[2])]
    named += [(flag, value) for flag, value in itertools.pairwise(entry.args) if flag[:1] == "-" != value[:1]]
    named += [(flag, value) for flag, _, value in (each.partition("=") for each in entry.args)]
    return [
        *(value for name, value in entry.env.items() if is_secret_name(name)),
        *(value for name, value in named if _KEY_NAME.search(name) and len(value) >= _SHORTEST_KEY),
        *(value.split()[-1] for name, value in entry.headers.items() if _KEY_HEADER.search(name) and value.strip()),
    ]


def _is_disabled(entry: Any) -> bool:
    return isinstance(entry, dict) and entry.get("disabled") is True


def _read() -> dict[str, Any]:
    path = config_path()
    try:
        content = path.read_bytes()
        data = json.loads(content) if content.strip() else {}  # from bytes it takes a BOM and UTF-16 as well
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except json.JSONDecodeError as error:
        where = {"path": path, "line": error.lineno, "column": error.colno}
        raise BlocksError(tr("{path}, line {line}, column {column}: {reason}.", **where, reason=error.msg)) from None
    except (OSError, ValueError, RecursionError) as error:
        reason = getattr(error, "strerror", None) or getattr(error, "reason", None) or type(error).__name__
        raise BlocksError(f"{path}: {reason}") from None
    servers = data.get("mcpServers", None if data else {}) if isinstance(data, dict) else None
    if not isinstance(servers, dict):
        shape = '{"mcpServers": {"time": {"command": "mcp-server-time"}}}'
        raise BlocksError(tr("{path} must have this shape: {shape}", path=path, shape=shape))
    return servers
