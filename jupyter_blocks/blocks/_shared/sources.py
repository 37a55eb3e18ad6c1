"""Where a block reads from: a file, a web address or a data URI."""

from __future__ import annotations

import base64
import codecs
import contextlib
import io
import mimetypes
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path, PurePath, PurePosixPath
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, NamedTuple, TypeAlias
from urllib.parse import unquote_to_bytes

import webencodings
from pydantic import AfterValidator, AnyUrl
from pydantic_core import core_schema

from ...core.block.kinds import Effect
from ...core.errors import suggest
from ...core.firing.context import Context
from .._authoring import BlockExecutionError, SchemaField, in_thread, tr

DOWNLOAD_SECONDS = 300
MOST_FILE_BYTES = 100_000_000

_URL = re.compile(r"\s*([a-z][a-z0-9+.-]+://|data:[^,]*,)", re.IGNORECASE)


def _expand_home(path: PurePath | str) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path's own raises for a name such as ~draft.csv


def _file_or_url(value: Any) -> Path | str:
    if isinstance(value, AnyUrl) or (isinstance(value, str) and _URL.match(value)):
        return str(value).strip()
    if not isinstance(value, str | PurePath) or not str(value).strip() or "\0" in str(value):
        raise ValueError(tr("Enter a file's name or a web address."))
    return _expand_home(value)


LocalPath: TypeAlias = Annotated[Path, AfterValidator(_expand_home)]


def text_schema(read: Callable[[Any], Any]) -> core_schema.CoreSchema:
    """For a type that `read` validates, and that is text in JSON."""
    return core_schema.no_info_plain_validator_function(
        read, json_schema_input_schema=core_schema.str_schema(), serialization=core_schema.to_string_ser_schema()
    )


if TYPE_CHECKING:
    FileOrUrl: TypeAlias = Path | str
else:

    class FileOrUrl(Path):
        """The type of a pin that holds a `Path`, or a URL as text: `Path` would fold its double slashes.

        It derives from `Path` so that forms offer a file browser and the engine watches the file.
        """

        @classmethod
        def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> core_schema.CoreSchema:
            return text_schema(_file_or_url)


class Content(NamedTuple):
    name: str
    data: bytes
    media_type: str = ""
    charset: str | None = None

    @property
    def best_media_type(self) -> str:
        return self.media_type or mimetypes.guess_type(self.name)[0] or "application/octet-stream"

    def as_data_uri(self) -> str:
        return f"data:{self.best_media_type};base64,{base64.b64encode(self.data).decode()}"


def effects_of_reading(values: Mapping[str, Any], pin: str) -> frozenset[Effect]:
    """A pin that has no value yet may get a web address. A path that starts with two slashes is on a server."""
    is_local = pin in values and not re.match(r"\s*(https?://|[/\\]{2})", str(values[pin]), re.IGNORECASE)
    return frozenset() if is_local else frozenset({"network"})


async def read_source(source: Path | str, context: Context, most_bytes: int) -> Content:
    if isinstance(source, Path):
        return Content(source.name, await in_thread(_read_file, source, most_bytes))
    if source[:5].lower() == "data:":
        return read_data_uri(source)
    from ._http import download

    reply = await download(source, context, timeout=DOWNLOAD_SECONDS, most_bytes=most_bytes)
    return Content(PurePosixPath(reply.url.path).name or reply.url.host, reply.content, reply.media_type, reply.charset)


def require_file(path: Path) -> None:
    shown = repr(str(path))
    if path.is_dir():
        raise BlockExecutionError(tr("{path} is a folder: choose a file in it.", path=shown))
    if not path.is_file():
        others = [each.name for each in path.parent.glob("[!.]*.*") if not path.suffix or each.suffix == path.suffix]
        hint = suggest(path.name, sorted(others)) if others else ""
        if "\\" in path.name:  # which on Windows it never is
            hint = tr("Write / between folders: a backslash works only on Windows.")
        raise BlockExecutionError(f"{tr('There is no file {path}.', path=shown)} {hint}".strip())


@contextlib.contextmanager
def open_file(path: Path, most_bytes: int) -> Iterator[BinaryIO]:
    shown = repr(str(path))
    try:
        require_file(path)
        if path.stat().st_size > most_bytes:
            most = f"{most_bytes / 1e6:,.0f}"
            raise BlockExecutionError(tr("{path} is larger than the limit of {most} MB.", path=shown, most=most))
        file = path.open("rb")
    except OSError as error:
        message = tr("{path} cannot be opened: {reason}.", path=shown, reason=error.strerror)
        raise BlockExecutionError(message) from None
    with file:
        yield file


def _read_file(path: Path, most_bytes: int) -> bytes:
    with open_file(path, most_bytes) as file:
        return file.read()


def is_data_uri(text: str) -> bool:
    return re.match(r"\s*data:[^,]*,", text, re.IGNORECASE) is not None


def read_data_uri(uri: str) -> Content:
    head, _, payload = uri[5:].partition(",")
    data, media_type = unquote_to_bytes(payload), head.partition(";")[0]
    try:
        data = base64.b64decode(b"".join(data.split()), validate=True) if head.endswith(";base64") else data
    except ValueError:
        raise BlockExecutionError(tr("The data URI is not valid base64.")) from None
    return Content(f"file{mimetypes.guess_extension(media_type) or ''}", data, media_type)


def encoding_field() -> Any:
    return SchemaField("", description="How the file stores its letters if not as UTF-8, such as windows-1252 or gbk")


def decode(data: bytes, encoding: str) -> str:
    return "".join(decode_pieces([data], encoding))


def count_lines(data: bytes) -> int:
    if len(data) < 100_000:
        return data.count(b"\n")
    import numpy as np  # ten times as fast, which repays its import only for much text

    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


def decode_pieces(pieces: Iterable[bytes], encoding: str) -> Iterator[str]:
    """The text, a piece at a time. A byte-order mark outranks `encoding`."""
    line = 1

    def counted() -> Iterator[bytes]:
        nonlocal line
        for piece in pieces:
            yield piece
            line += count_lines(piece)

    try:
        yield from webencodings.iter_decode(counted(), _encoding_called(encoding), errors="strict")[0]
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object.count(b"\n", 0, error.start)
        message = tr(
            "Line {line} is not {name} text: save the file as UTF-8, or enter its 'Encoding' under Advanced, "
            "such as windows-1252 (Western) or gbk (Chinese).",
            line=line,
            name=encoding,
        )
        raise BlockExecutionError(message) from None


def _encoding_called(name: str) -> Any:
    """By its name on the web, or in Python."""
    try:
        # TextIOWrapper refuses the codecs that give no text, such as zlib.
        return webencodings.lookup(name) or webencodings.Encoding(
            name, codecs.lookup(io.TextIOWrapper(io.BytesIO(), name).encoding)
        )
    except (LookupError, ValueError):
        message = tr("There is no encoding called {name}: try utf-8 or windows-1252.", name=repr(name))
        raise BlockExecutionError(message) from None
