"""The certificates that every outgoing request trusts."""

from __future__ import annotations

import functools
import os
import ssl

from .errors import BlockInputError
from .language import tr


def tls_context() -> ssl.SSLContext:
    """The system's trust store, unless SSL_CERT_FILE or SSL_CERT_DIR names another."""
    return _context_for(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


@functools.cache
def _context_for(file: str | None, folder: str | None) -> ssl.SSLContext:
    """Shared, since reading the certificates takes longer than many a request."""
    import httpx2

    try:
        return httpx2.create_ssl_context()  # through truststore on Windows and macOS
    except OSError:
        raise BlockInputError(
            tr("SSL_CERT_FILE names {path}, which is no file of certificates.", path=repr(file))
        ) from None


def advice_on(reason: str) -> str:
    """What to do if a connection failed over its certificate."""
    if "certificate" not in reason.lower():
        return ""
    return tr("If you trust its issuer, add that to the system's certificates, or name its file in SSL_CERT_FILE.")
