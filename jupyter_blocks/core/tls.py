"""The certificates that every outgoing request trusts."""

from __future__ import annotations

import functools
import ssl


@functools.cache
def tls_context() -> ssl.SSLContext:
    """Shared, since reading the certificates takes longer than many a request."""
    import httpx

    return httpx.create_ssl_context()
