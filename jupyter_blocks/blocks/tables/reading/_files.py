"""The files behind a path, opened and unpacked: one file, those of a folder or a pattern, or those in an archive."""

from __future__ import annotations

import bz2
import gzip
import io
import itertools
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

import pyarrow as pa

from ....core.firing.context import Context
from ....core.types.file_patterns import files_matching, fixed_folder, is_pattern
from ..._authoring import BlockExecutionError, tr
from ..._shared.sources import Content, open_file

MOST_BYTES = 10**9
PIECE_BYTES = 1 << 22  # smaller pieces pay more often for starting Arrow's parser
ZIP, OLD_WORKBOOK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

_UNPACKERS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd": lambda stream: pa.CompressedInputStream(stream, "zstd"),
}
# zipfile raises RuntimeError for a password, and for a method that it lacks.
_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}
_TABLE_ENDINGS = r"\.(csv|tsv|tab|psv|xls[xm]?|ods|jsonl?|ndjson|parquet|zip)", r"\.(txt|dat)"


class File(NamedTuple):
    name: str
    start: bytes
    pieces: Iterator[bytes]
    """All of the content, `start` included."""
    charset: str | None
    is_one_of_many: bool


def files_of(source: Path | Content, context: Context) -> Iterator[File]:
    """Each file is open until the next one is asked for."""
    if isinstance(source, Content):
        yield from _unpacked(source.name, io.BytesIO(source.data), source.charset, False, context)
        return
    is_many = is_pattern(source) or os.path.isdir(source)  # noqa: PTH112 - never raises
    folder = fixed_folder(source) if is_many else source.parent
    names = [path.relative_to(folder).as_posix() for path in files_matching(source)] if is_many else [source.name]
    if is_many and not is_pattern(source):
        names = _tables_among(names, str(source), context)
    if not names:
        raise BlockExecutionError(tr("No file fits {pattern}.", pattern=repr(str(source))))
    for name in names:
        with open_file(folder / name, MOST_BYTES) as stream:
            yield from _unpacked(name, stream, None, is_many, context)


def _tables_among(names: list[str], place: str, context: Context) -> list[str]:
    """A `.txt` file beside other tables is more likely a note about them."""
    for ending in _TABLE_ENDINGS:
        tables = [name for name in names if re.search(rf"(?i){ending}(\.(gz|bz2|xz|zst))?$", name)]
        if tables:
            others = sorted(set(names) - set(tables))
            if others:
                context.log(tr("Left out, as their names are not those of tables: {names}.", names=listed(others)))
            return tables
    raise BlockExecutionError(tr("{path} holds no file with a table's ending, such as .csv.", path=repr(place)))


def listed(names: list[str]) -> str:
    return ", ".join(map(repr, names[:5])) + (f", … ({len(names):,})" if names[5:] else "")


def _unpacked(name: str, stream: IO[bytes], charset: str | None, is_many: bool, context: Context) -> Iterator[File]:
    start = stream.read(10)
    is_archive = start.startswith(ZIP) and zipfile.is_zipfile(stream)
    try:
        archive = zipfile.ZipFile(stream) if is_archive else None
        if archive is None or _WORKBOOK_PARTS & set(archive.namelist()):
            stream.seek(0)
            unpack = next((unpack for mark, unpack in _UNPACKERS.items() if re.match(mark, start)), None)
            yield _file(name, unpack(stream) if unpack else stream, charset, is_many, context)
            return
        _check_size(name, sum(member.file_size for member in archive.infolist()))
        members = [each for each in sorted(archive.namelist()) if not re.search(r"(^|/)(\.|~\$|$)", each)]
        for member in _tables_among(members, name, context):
            with archive.open(member) as packed:
                yield _file(str(PurePosixPath(name, member)), packed, None, True, context)
    except _DAMAGE as error:
        raise _damaged(name) from error


def _file(name: str, stream: IO[bytes], charset: str | None, is_many: bool, context: Context) -> File:
    pieces = _pieces(name, stream, context)
    start = next(pieces, b"")
    if start[257:263] in (b"ustar\0", b"ustar ") or start.startswith((b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!\x1a")):
        raise BlockExecutionError(tr("{path} is an archive: unpack it first.", path=repr(name)))
    return File(name, start, itertools.chain([start], pieces), charset, is_many)


def _pieces(name: str, stream: IO[bytes], context: Context) -> Iterator[bytes]:
    size = 0
    try:
        while piece := stream.read(PIECE_BYTES):
            size += len(piece)
            _check_size(name, size)
            context.progress(0, 0, f"{name}: {size / 1e6:,.0f} MB")
            yield piece
    except _DAMAGE as error:
        raise _damaged(name) from error


def _check_size(name: str, size: int) -> None:
    if size > MOST_BYTES:
        most = f"{MOST_BYTES / 1e6:,.0f}"
        raise BlockExecutionError(tr("{path} unpacks to more than the limit of {most} MB.", path=repr(name), most=most))


def _damaged(name: str) -> BlockExecutionError:
    return BlockExecutionError(tr("{path} is damaged, is cut short or has a password.", path=repr(name)))
