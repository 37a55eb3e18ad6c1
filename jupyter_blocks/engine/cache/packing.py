"""An output as bytes, and back."""

from __future__ import annotations

import io
import pickle
import re
from collections.abc import Collection, Mapping, Sequence
from types import FunctionType
from typing import Any

from ...core.secrets.redaction import SECRET_TYPES, SecretText, known_spellings, shows_secret
from .definitions import name_of

LONGEST_READ_AS_TEXT = 1_000_000  # bytes
_PASSWORD_IN_ADDRESS = re.compile(rb"://[^/\s:@]{0,200}:[^/\s@]{1,200}@")


class SecretError(Exception):
    """The value holds a secret."""


def _authors_code(name: str) -> Any:
    """Stands in a pickle for a class or function of the block's author. `_Unpickler` puts its own in its place."""
    raise pickle.UnpicklingError(name)


class _Pickler(pickle.Pickler):
    code: Mapping[str, Any]

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, (*SECRET_TYPES, SecretText)):
            raise SecretError
        if isinstance(obj, type | FunctionType) and self.code.get(name_of(obj)) is obj:
            return _authors_code, (name_of(obj),)
        return NotImplemented


class _Unpickler(pickle.Unpickler):
    code: Mapping[str, Any]

    def find_class(self, module: str, name: str) -> Any:
        is_ours = (module, name) == (__name__, _authors_code.__name__)
        return self.code.__getitem__ if is_ours else super().find_class(module, name)


def pack(value: Any, code: Mapping[str, Any]) -> list[memoryview]:
    """A pickle, and then the memory of the value's arrays, which is not copied.

    No code is kept: what is in `code` goes by its name there, as the key vouches that it is the same when it is read.
    """
    file, buffers = io.BytesIO(), list[pickle.PickleBuffer]()
    pickler = _Pickler(file, protocol=5, buffer_callback=buffers.append)
    pickler.code = code
    pickler.dump(value)
    return [file.getbuffer(), *(each.raw() for each in buffers)]


def unpack(parts: Sequence[Any], code: Mapping[str, Any]) -> Any:
    unpickler = _Unpickler(io.BytesIO(parts[0]), buffers=parts[1:])
    unpickler.code = code
    return unpickler.load()


def refuse_secrets(parts: Sequence[memoryview], also: Collection[str]) -> None:
    """`also` are secrets that `redact` may not know yet. numpy keeps text in UTF-32."""
    spellings = known_spellings(also)
    encoded = [each.encode(encoding, "surrogatepass") for each in spellings for encoding in ("utf-8", "utf-32-le")]
    patterns = [_PASSWORD_IN_ADDRESS, *(re.compile(re.escape(each)) for each in encoded)]
    for part in parts:
        if any(pattern.search(part) for pattern in patterns):
            raise SecretError
    if parts[0].nbytes <= LONGEST_READ_AS_TEXT:  # for the other kinds of connection string
        text = str(parts[0], "latin-1")
        if shows_secret(text):
            raise SecretError
