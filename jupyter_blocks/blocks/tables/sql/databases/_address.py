"""Where a database is, and the password that may go there."""

from __future__ import annotations

import ipaddress
import os
import re
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, TypeAlias

from pydantic import BaseModel, ValidationError
from pydantic_core import core_schema

from .....core.secrets.redaction import remember
from ...._authoring import BlockExecutionError, tr
from ...._shared.sources import text_schema

if TYPE_CHECKING:
    from sqlalchemy import URL

_URL = re.compile(r"\s*[a-z][a-z0-9+._-]+://", re.IGNORECASE)
_FILE_URL = re.compile(r"(?:sqlite|duckdb)(?:\+\w+)?://(?:/([^?]*).*)?", re.IGNORECASE)
_WITH_PASSWORD = re.compile(r"://[^/:@]*:.+@|(?:[?&;]|%3B)\w*(?:password|passwd|pwd)(?:=|%3D)", re.IGNORECASE)
# With one of these options, a driver goes to another server than the one that the address names.
_REDIRECTING = re.compile("host|addr|server|service|dsn|odbc|default|failover", re.IGNORECASE)


def is_server(value: object) -> bool:
    return bool(_URL.match(str(value))) and not _FILE_URL.fullmatch(str(value).strip())


def file_or_server(value: Any) -> Path | str:
    text = str(value).strip()
    if is_server(text):
        if _WITH_PASSWORD.search(text):
            raise ValueError(tr("Take the password out of the address, and store it under 'Credentials'."))
        return text
    as_url = _FILE_URL.fullmatch(text)
    name = (as_url[1] or "") if as_url else str(value)
    if not isinstance(value, str | PurePath) or name.strip() in ("", ":memory:") or "\0" in name:
        raise ValueError(tr("Enter a file's name, or an address such as postgresql://user@host/shop."))
    return Path(os.path.expanduser(name))  # noqa: PTH111 - Path's own raises for a name such as ~draft.db


if TYPE_CHECKING:
    FileOrServer: TypeAlias = Path | str
else:

    class FileOrServer(Path):
        """The type of a pin that holds a `Path`, or a SQLAlchemy URL as text. As a `Path`, it gets a file browser."""

        @classmethod
        def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> core_schema.CoreSchema:
            return text_schema(file_or_server)


class _HostPassword(BaseModel):
    host: str
    password: str


def with_password(url: URL, credential_name: str, secret: str) -> URL:
    """A credential names its host, so that someone else's flow cannot send it to another machine."""
    try:
        stored = _HostPassword.model_validate_json(secret)
    except ValidationError:
        stored = _HostPassword(host=credential_name, password=secret)
    remember([stored.password])
    for option, value in url.query.items():
        is_socket = option == "host" and isinstance(value, str) and re.fullmatch("/[^,]*", value)
        if _REDIRECTING.search(option) and not is_socket:
            raise BlockExecutionError(tr("With a credential, the address cannot have the option {name}.", name=option))
    host = (url.host or "localhost").lower()
    own_names = {f"{user}{host}{port}".lower() for user in ("", f"{url.username}@") for port in ("", f":{url.port}")}
    if stored.host.lower() not in own_names and not _is_loopback(host):
        message = tr(
            "The credential for {own} is not sent to {host}: store one under the name {host}.",
            own=repr(stored.host),
            host=host,
        )
        raise BlockExecutionError(message)
    return url.set(password=stored.password)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
