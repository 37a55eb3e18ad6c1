"""A value as a file to download."""

from __future__ import annotations

import re
from typing import Any

from pydantic_core import to_json

from ...core.errors import BlocksError
from ...core.formulas import CSV_LINE_END, escape_formula
from ...core.language import tr
from ...core.secrets.redaction import redact
from ...core.types.annotations import is_instance
from ...core.types.plain import index_as_columns
from ...core.types.values import is_chart
from .viewers.frames import Frame, is_tabular
from .viewers.media.audio import audio_file, is_audio
from .viewers.media.gallery import is_gallery, zip_of
from .viewers.pictures import is_picture, png_of
from .viewers.texts import plain_text
from .viewers.trees import is_nested

LARGEST_DOWNLOAD = 200 * 2**20
MOST_CELLS = 20_000_000


def file_of(value: Any, stem: str) -> tuple[str, bytes]:
    suffix, content = _encode(value)
    data = redact(content).encode(errors="replace") if isinstance(content, str) else content
    if len(data) > LARGEST_DOWNLOAD:
        raise _too_large()
    return file_name(stem, suffix), data


def file_name(stem: str, suffix: str) -> str:
    return re.sub(r"[^\w.-]+", "_", stem) + suffix


def _too_large() -> BlocksError:
    return BlocksError(tr("This is too large to download through the browser. Write it to a file instead."))


def _encode(value: Any) -> tuple[str, str | bytes]:
    if is_chart(value):
        return ".png", value.to_bytes()
    if is_tabular(value):
        return ".csv", _csv(value)
    if is_picture(value):
        return ".png", png_of(value)
    if is_gallery(value):
        return ".zip", zip_of(value)
    if is_audio(value):
        return audio_file(value)
    if isinstance(value, bytes | bytearray):
        return ".bin", bytes(value)
    if is_nested(value):
        return ".json", to_json(value, indent=2, fallback=plain_text, bytes_mode="base64", inf_nan_mode="null").decode()
    return ".txt", plain_text(value)


def _csv(table: Any) -> str:
    """`table` is a pandas table, or else one that no viewer could show."""
    table = table if is_instance(table, "pandas", "DataFrame") else Frame(table, with_labels=True).as_shown()
    if table.size > MOST_CELLS:
        raise _too_large()
    table = index_as_columns(table).copy(deep=False)
    for position, dtype in enumerate(table.dtypes):
        if dtype.kind in "OSU":
            table.isetitem(position, table.iloc[:, position].astype(object).map(escape_formula).to_numpy())
    text: str = table.rename(columns=escape_formula).to_csv(index=False, lineterminator=CSV_LINE_END)
    return "\ufeff" + text  # the mark tells Excel that this is UTF-8
