"""The proxy variables. httpx2 obeys them; this puts their failures into words."""

from __future__ import annotations

import contextlib
import ipaddress
from collections.abc import Iterator
from urllib.parse import urlsplit

from .errors import BlockInputError
from .language import tr


@contextlib.contextmanager
def reading_proxies() -> Iterator[None]:
    """Around the making of a client. The library's own message may quote the proxy's password."""
    import httpx2

    try:
        yield
    except (ValueError, httpx2.InvalidURL):
        raise BlockInputError(
            tr(
                "HTTP_PROXY, HTTPS_PROXY or ALL_PROXY is no address of a proxy. "
                "Write it as http://host:port or socks5://host:port."
            )
        ) from None


def is_local(url: str) -> bool:
    """Whether the address is this machine's own, which no proxy could reach."""
    name = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"


def proxy_note(url: str) -> str:
    """Names the proxy on the way to an address, if there is one: a failure may be its own."""
    from urllib.request import getproxies, proxy_bypass

    parts, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(parts.netloc.rpartition("@")[2]):
        return ""
    return tr("The way there is through the proxy {host}.", host=proxy.rpartition("@")[2].rpartition("://")[2])
