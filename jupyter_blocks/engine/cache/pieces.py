"""The pieces of one firing's work, each kept as it is done, so that they outlive a firing that does not finish."""

from __future__ import annotations

import hashlib
import json
import marshal
import time
from collections.abc import Callable, Collection
from typing import Any

from ...core.language import tr
from ...core.services import CacheError, Shelf
from .entries import holds_secret
from .keys import FORMAT
from .packing import SecretError, refuse_secrets


class KeptPieces:
    def __init__(
        self,
        shelf: Shelf,
        owner: tuple[str, str],
        forgotten_at: int,
        setting: Any,
        secrets: Callable[[], Collection[str]],
        note: Callable[[str], None],
    ) -> None:
        """`setting` is what all of the pieces depend on."""
        self._shelf, self._owner, self._forgotten_at = shelf, owner, forgotten_at
        self._setting, self._secrets, self.note = setting, secrets, note
        self._began = time.time_ns()

    def _name(self, key: Any) -> str:
        written = json.dumps([FORMAT, "piece", self._setting, key]).encode()
        return hashlib.blake2b(written, digest_size=20).hexdigest()  # one-way, since a key may hold a secret

    def read(self, key: Any) -> Any:
        try:
            entry = self._shelf.read(self._name(key), self._forgotten_at)
        except CacheError as error:
            self.note(str(error))
            return None
        return None if entry is None else marshal.loads(entry.summary)

    def write(self, key: Any, value: Any) -> None:
        written = marshal.dumps(value)
        try:
            refuse_secrets([memoryview(written)], self._secrets())
            self._shelf.write(self._name(key), self._owner, self._began, written, ())
        except SecretError:
            self.note(tr("Not kept: {reason}.", reason=holds_secret()))
        except CacheError as error:
            self.note(str(error))
