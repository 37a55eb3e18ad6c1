"""A credential that names the one host it may be sent to.

The host is part of the stored credential and not of the flow, so that someone else's flow cannot send it elsewhere.
"""

from __future__ import annotations

import contextlib
import ipaddress

import httpx2
from pydantic import BaseModel, ValidationError

from ...core.secrets.redaction import remember
from .._authoring import BlockExecutionError, tr
from .._shared._http import parse_url


class _HostHeaders(BaseModel):
    host: str
    headers: dict[str, str]


def headers_for(url: httpx2.URL, name: str, secret: str) -> dict[str, str]:
    """The headers that the credential called `name` adds to a request for `url`."""
    stored = _read(name, secret.strip())
    remember([part for value in stored.headers.values() for part in (value, value.rpartition(" ")[2])])
    has_scheme = "://" in stored.host
    try:
        own = parse_url(stored.host if has_scheme else f"{url.scheme}://{stored.host}")
    except BlockExecutionError:
        own = None
    if own is None or own.host != url.host or (own.port != url.port and (own.port or not _is_loopback(url.host))):
        message = tr(
            "The credential for {own} is not sent to {host}: store one under the name {host}.",
            own=repr(stored.host),
            host=url.netloc.decode(),
        )
        raise BlockExecutionError(message)
    if url.scheme == "http" and not (own.scheme == "http" if has_scheme else _is_loopback(url.host)):
        raise BlockExecutionError(tr("A credential is not sent unencrypted: use an address that starts with https://."))
    return stored.headers


def _read(name: str, secret: str) -> _HostHeaders:
    if not secret.startswith("{"):
        return _HostHeaders(host=name, headers={"Authorization": secret if " " in secret else f"Bearer {secret}"})
    with contextlib.suppress(ValidationError):  # which would quote the secret
        return _HostHeaders.model_validate_json(secret)
    example = '{"host": "api.example.com", "headers": {"X-Api-Key": "…"}}'
    raise BlockExecutionError(tr("The credential must be a token, or JSON such as {example}.", example=example))


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
