"""Standard output holds a command's result and nothing else."""

from __future__ import annotations

import base64
import contextlib
import io
import json
import math
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from pydantic_core import to_jsonable_python

from ..core.schemas.masking import masked_fields
from ..core.secrets.redaction import MASK, SecretText, redact
from ..core.types.annotations import is_instance, is_record
from ..core.types.plain import simplify
from ..core.types.values import brief, is_chart

DEEPEST = 200


@contextlib.contextmanager
def output_to_stderr() -> Iterator[None]:
    """For as long as users' code runs. The descriptor is moved as well, for the programs that the code starts."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)


def print_text(text: str) -> None:
    """As UTF-8 whatever the locale, since the text is a file's content."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode(errors="backslashreplace"))


def print_json(value: Any) -> None:
    print_text(json.dumps(plain_json(value), ensure_ascii=False, indent=2) + "\n")


def print_rows(rows: Iterable[Sequence[str]], indent: str = "") -> None:
    rows = list(rows)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(indent + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def plain_json(value: Any, depth: int = 0) -> Any:
    """A table becomes its rows, a figure or bytes a data address, and what JSON cannot say a line about it."""
    if isinstance(value, str):
        return MASK if isinstance(value, SecretText) else redact(value)
    if value is None or isinstance(value, bool | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if depth > DEEPEST:
        return brief(value)
    if isinstance(value, Mapping):
        return {_as_key(key): plain_json(item, depth + 1) for key, item in value.items()}
    if is_record(type(value)):
        return plain_json(masked_fields(value) | (getattr(value, "model_extra", None) or {}), depth + 1)
    if isinstance(value, list | tuple | set | frozenset | range):
        return [plain_json(item, depth + 1) for item in value]
    simpler = simplify(value)
    return plain_json(_encoded(value) if simpler is value else simpler, depth + 1)


def _as_key(key: Any) -> str:
    text = plain_json(key)
    return text if isinstance(text, str) else json.dumps(text)


def _encoded(value: Any) -> Any:
    """What stands in JSON for a value that has no plainer form."""
    if is_instance(value, "matplotlib.figure", "Figure"):
        picture = io.BytesIO()
        value.savefig(picture, format="png")
        return f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
    if is_chart(value):
        return f"data:image/png;base64,{base64.b64encode(value.to_bytes()).decode()}"
    if isinstance(value, bytes | bytearray):
        return f"data:application/octet-stream;base64,{base64.b64encode(value).decode()}"
    return to_jsonable_python(value, fallback=brief)
