"""A value as the bytes of a file, in the format that the file's name promises."""

from __future__ import annotations

import io
from pathlib import Path
from typing import Any, BinaryIO

from ...core.types.annotations import is_instance
from ...core.types.plain import is_array
from ...core.types.values import is_chart, is_table
from .._authoring import BlockExecutionError, tr
from .._shared.plain import to_json
from .._shared.sources import is_data_uri, read_data_uri

_CHARTS = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
_PICTURES = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".gif": "GIF", ".bmp": "BMP", ".webp": "WEBP"} | {
    ".tif": "TIFF",
    ".tiff": "TIFF",
}
_TABLES = {".csv", ".tsv", ".xlsx", ".parquet"}
_MARKUP = {".svg", ".xml", ".html", ".htm"}
# No program would open text that is saved under one of these.
_BINARY = {
    *_PICTURES,
    *(".pdf", ".docx", ".pptx", ".xlsx", ".xls", ".odt", ".ods", ".zip", ".gz", ".tar"),
    *(".parquet", ".feather", ".npy", ".npz", ".pkl", ".pickle", ".joblib", ".h5", ".sqlite", ".duckdb"),
    *(".wav", ".mp3", ".ogg", ".flac", ".mp4", ".webm"),
}


def write_content(file: BinaryIO, content: Any, path: Path) -> None:
    suffix = path.suffix.lower()
    is_numpy = is_instance(content, "numpy", "ndarray")
    if is_table(content):
        raise BlockExecutionError(tr("To save a table, use the block 'Write table'."))
    if isinstance(content, bytes | bytearray | memoryview):
        file.write(content)
    elif is_instance(content, "matplotlib.figure", "Figure"):
        _require_ending(suffix, _CHARTS)
        content.savefig(file, format=suffix[1:], dpi=200)
    elif is_chart(content):
        _require_ending(suffix, _CHARTS)
        file.write(content.to_bytes(suffix[1:]))
    elif is_picture(content) or (is_numpy and suffix in _PICTURES):
        _require_ending(suffix, tuple(_PICTURES))
        file.write(encoded(_picture_of(content) if is_numpy else content, _PICTURES[suffix]))
    elif is_numpy and suffix == ".npy" and not content.dtype.hasobject:
        import numpy as np

        np.save(file, content, allow_pickle=False)
    elif isinstance(content, str) and suffix in _BINARY and is_data_uri(content):
        file.write(read_data_uri(content.strip()).data)
    elif suffix in _BINARY or (suffix in _TABLES | _MARKUP and _is_structured(content)):
        raise _mismatch(content, suffix)
    elif isinstance(content, str):
        file.write(content.encode())
    elif suffix in (".jsonl", ".ndjson"):
        lines = content if isinstance(content, list | tuple) or getattr(content, "ndim", 0) > 0 else [content]
        file.writelines(f"{to_json(line)}\n".encode() for line in lines)
    else:
        file.write(f"{to_json(content, indent=2)}\n".encode())


def _is_structured(content: Any) -> bool:
    return not isinstance(content, str | int | float)


def _require_ending(suffix: str, endings: tuple[str, ...]) -> None:
    if suffix not in endings:
        raise BlockExecutionError(tr("The name must end in one of {endings}.", endings=", ".join(endings)))


def _mismatch(content: Any, suffix: str) -> BlockExecutionError:
    message = tr(
        "A value of type {type} does not make a {ending} file: give the file's bytes, or end the name in {other}.",
        type="array" if is_array(content) else type(content).__name__,
        ending=suffix,
        other=".txt" if isinstance(content, str) else ".json",
    )
    hint = tr("To save a table, use the block 'Write table'.") if suffix in _TABLES else ""
    return BlockExecutionError(f"{message} {hint}".strip())


def is_picture(value: Any) -> bool:
    return is_instance(value, "PIL.Image", "Image")


def encoded(picture: Any, kind: str) -> bytes:
    data = io.BytesIO()
    try:
        picture.save(data, format=kind)
    except (OSError, ValueError) as error:  # such as a JPEG with transparency
        raise BlockExecutionError(
            tr("The picture cannot be saved as {kind}: {reason}.", kind=kind, reason=error)
        ) from None
    return data.getvalue()


def _picture_of(array: Any) -> Any:
    import numpy as np
    from PIL import Image

    pixels = array[:, :, 0] if array.shape[2:] == (1,) else array
    if pixels.size and pixels.ndim >= 2 and pixels.shape[2:] in ((), (3,), (4,)):
        if pixels.dtype == np.uint16 and pixels.ndim == 2:
            return Image.fromarray(pixels)
        if pixels.dtype.kind in "iu" and 0 <= pixels.min() <= pixels.max() <= 255:
            return Image.fromarray(pixels.astype("uint8"))
        if pixels.dtype.kind in "bf" and 0 <= pixels.min() <= pixels.max() <= 1:
            return Image.fromarray(np.round(pixels * 255.0).astype("uint8"))
    message = tr(
        "This array of shape {shape} is no picture. One has rows, columns and perhaps 3 or 4 colours, "
        "with whole numbers from 0 to 255 or fractions from 0 to 1.",
        shape=array.shape,
    )
    raise BlockExecutionError(message)
