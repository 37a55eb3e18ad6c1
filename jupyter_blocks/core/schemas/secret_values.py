"""Finding the secrets in a field's value."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ..secrets.redaction import SECRET_TYPES
from ..types.annotations import is_record
from .drafts import Draft
from .fields import FieldSpec, specs_of


def secrets_in(value: Any, spec: FieldSpec | None = None, *, whole: bool = False) -> Iterator[str]:
    """The secret texts in a field's value. `whole` treats all of it as secret."""
    whole = whole or (spec is not None and spec.secret)
    if isinstance(value, SECRET_TYPES):
        yield from secrets_in(value.get_secret_value(), whole=True)
    elif isinstance(value, Draft):
        yield from secrets_in(value.shown, spec, whole=whole)
    elif is_record(type(value)):
        for inner in specs_of(type(value)).values():
            yield from secrets_in(getattr(value, inner.attribute, None), inner, whole=whole)
    elif isinstance(value, Mapping):  # also a record that is not validated yet
        names = spec.secret_names if spec else ()
        for key, item in value.items():
            yield from secrets_in(item, spec, whole=whole or key in names)
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            yield from secrets_in(item, spec, whole=whole)
    elif isinstance(value, bytes | str | int | float) and (whole or (spec is not None and spec.has_secret_items)):
        yield value.decode(errors="replace") if isinstance(value, bytes) else str(value)
