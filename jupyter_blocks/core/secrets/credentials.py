"""Credentials: a flow holds a reference, and the secret is looked up as the block runs."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterator
from typing import Any

from pydantic import SecretStr

from ..credential_reference import CredentialsMetaInput
from ..errors import BlocksError, NotFoundError
from ..language import tr
from .redaction import SecretText, remember

KEYRING_SERVICE = "jupyter_blocks"
KEYRING_INDEX = "jupyter_blocks.index"  # a keyring cannot list its entries, so one entry lists the others


class Credentials:
    """The secrets that blocks may use.

    key = jb.credentials.set("openai", getpass(), keyring=True)
    flow.add(AskBlock, credentials=key)          # or jb.credentials.env("OPENAI_API_KEY")
    """

    def __init__(self) -> None:
        self._in_kernel: dict[str, SecretText] = {}

    def set(self, name: str, secret: str | SecretStr, *, keyring: bool = False) -> CredentialsMetaInput:
        """Store a secret until this kernel ends or, with `keyring=True`, in the system keyring."""
        text = SecretText(secret.get_secret_value() if isinstance(secret, SecretStr) else secret)
        if not name.strip() or not text:
            raise BlocksError(tr("A credential needs both a name and a secret."))
        remember([text])
        if keyring:
            with _keyring() as system:
                names = _keyring_names()
                system.set_password(KEYRING_SERVICE, name, str(text))
                system.set_password(KEYRING_INDEX, "names", json.dumps(sorted({*names, name})))
            self._in_kernel.pop(name, None)
        else:
            self._in_kernel[name] = text
        return CredentialsMetaInput(name=name)

    def env(self, variable: str) -> CredentialsMetaInput:
        """A reference to an environment variable, which is read each time the block runs."""
        return CredentialsMetaInput(name=variable, source="environment")

    def get(self, name: str) -> CredentialsMetaInput:
        """The reference to a stored credential."""
        if name not in self._in_kernel and name not in _keyring_names():
            raise NotFoundError(_not_stored(name))
        return CredentialsMetaInput(name=name)

    def names(self) -> list[str]:
        """The names of the stored credentials: this kernel's, and the keyring's unless it is locked or gone."""
        with contextlib.suppress(BlocksError):
            return sorted({*self._in_kernel, *_keyring_names()})
        return sorted(self._in_kernel)

    def delete(self, name: str) -> None:
        self.get(name)
        self._in_kernel.pop(name, None)
        if name in self.names():
            with _keyring() as system:
                if system.get_password(KEYRING_SERVICE, name) is not None:  # another program may have removed it
                    system.delete_password(KEYRING_SERVICE, name)
                names = [each for each in _keyring_names() if each != name]
                system.set_password(KEYRING_INDEX, "names", json.dumps(names))

    @property
    def has_keyring(self) -> bool:
        import keyring

        try:
            return keyring.get_keyring().priority > 0
        except RuntimeError:  # it was there when it was chosen, and using it will say what became of it
            return True

    def _reveal(self, reference: CredentialsMetaInput) -> SecretText:
        name = reference.name
        if reference.source == "environment":
            secret = os.environ.get(name)
            if not secret:
                raise NotFoundError(tr("The environment variable {name} is not set in this kernel.", name=name))
        else:
            secret = self._in_kernel.get(name)
            if not secret and self.has_keyring:
                with _keyring() as system:
                    secret = system.get_password(KEYRING_SERVICE, name)
            if not secret:
                raise NotFoundError(_not_stored(name))
        remember([secret])
        return SecretText(secret)


credentials = Credentials()


def _not_stored(name: str) -> str:
    return tr("No credential named {name} is stored. Enter it again, or pick another.", name=repr(name))


def no_keyring() -> str:
    return tr("This machine has no system keyring. Keep the secret for this kernel, or use an environment variable.")


@contextlib.contextmanager
def _keyring() -> Iterator[Any]:
    import keyring

    if not credentials.has_keyring:
        raise BlocksError(no_keyring())
    try:
        yield keyring
    except BlocksError:
        raise
    except Exception as error:  # the backends let the errors of D-Bus and of the system through
        raise BlocksError(tr("The system keyring refused: {reason}", reason=error)) from None


def _keyring_names() -> list[str]:
    if not credentials.has_keyring:
        return []
    with _keyring() as system:
        return list(json.loads(system.get_password(KEYRING_INDEX, "names") or "[]"))
