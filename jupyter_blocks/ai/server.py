"""Which server is asked, and with which key. Only settings and the environment decide that, never a flow."""

from __future__ import annotations

import os
from typing import NamedTuple
from urllib.parse import urlsplit

from ..core.credential_reference import CredentialsMetaInput
from ..core.errors import BlockInputError, BlocksError
from ..core.language import tr
from ..core.proxies import is_local
from ..core.secrets.credentials import credentials
from ..core.secrets.redaction import SecretText, remember
from ..core.settings import settings

OPENAI_URL = "https://api.openai.com/v1"
KEY_VARIABLE = "OPENAI_API_KEY"
NO_KEY = "none"  # the client insists on one
# People set these for servers that check no key. Masking them would garble every text that has the word.
_STAND_INS = frozenset({NO_KEY, "dummy", "empty", "lm-studio", "not-needed", "ollama", "test", "unused"})


class Server(NamedTuple):
    url: str
    key: SecretText
    model: str
    """The configured one; empty if there is none."""

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def is_local(self) -> bool:
        return is_local(self.url)


def configured_url() -> str:
    return (settings.ai_base_url or os.environ.get("OPENAI_BASE_URL", "")).strip()


def configured_model() -> str:
    return (settings.ai_model or os.environ.get("OPENAI_MODEL", "")).strip()


def configured_server(own: CredentialsMetaInput | None = None) -> Server:
    """`own` is a node's credential. This may wait for the keyring."""
    url = configured_url()
    usual = settings.ai_credentials or (credentials.env(KEY_VARIABLE) if os.environ.get(KEY_VARIABLE) else None)
    if not url and usual is None:
        raise BlockInputError(
            tr(
                "No language model is set. For a server such as Ollama, set jb.settings.ai_base_url = "
                '"http://localhost:11434/v1" and jb.settings.ai_model. For OpenAI, set the environment variables '
                "OPENAI_API_KEY and OPENAI_MODEL."
            )
        )
    server = Server(_checked(url or OPENAI_URL), SecretText(NO_KEY), configured_model())
    if own not in (None, usual):
        _refuse_another_hosts(own, server)
    reference = own or usual
    return server._replace(key=_key_of(reference)) if reference else server


def _checked(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:  # not quoted, as it may be a key in the wrong place
        raise BlockInputError(
            tr("jb.settings.ai_base_url or OPENAI_BASE_URL must be an address such as http://localhost:11434/v1.")
        )
    return url


def _refuse_another_hosts(own: CredentialsMetaInput | None, server: Server) -> None:
    """A file can name any credential, so one that is not named after this server does not go to it."""
    assert own is not None
    if own.source != "stored" or own.name.partition("/")[0] not in (server.host, urlsplit(server.url).hostname):
        raise BlockInputError(
            tr(
                "The credential {name} is not sent to {host}. Leave the field empty to use the key from the "
                "settings, or store one under the name {host}.",
                name=repr(own.name),
                host=server.host,
            )
        )


def _key_of(reference: CredentialsMetaInput) -> SecretText:
    if reference.source == "environment":
        value = os.environ.get(reference.name, "")
        if value.lower() in _STAND_INS:
            return SecretText(value)
    try:
        key = credentials._reveal(reference).strip()
    except BlocksError as error:
        raise BlockInputError(str(error)) from None
    remember([key])
    if not (key.isascii() and key.isprintable() and key):
        raise BlockInputError(tr("The key in {name} has characters that no key has.", name=repr(reference.name)))
    return SecretText(key)
