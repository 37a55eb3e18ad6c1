"""Reading a file within the limit, and replacing one in a single step."""

from __future__ import annotations

import contextlib
import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

from ..encoding.document import LARGEST_FILE
from ..encoding.text import refuse_too_large


def read(path: Path) -> bytes:
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        refuse_too_large(size)
        return file.read(size + 1 if size else LARGEST_FILE + 1)  # a pipe has no size


@contextlib.contextmanager
def replacing(path: Path, content: bytes) -> Iterator[None]:
    """Put `content` on the disk beside `path`, and give it that name unless the body raises."""
    exists = path.exists()
    if exists and not (path.is_file() and os.access(path, os.W_OK)):  # renaming would not ask
        code = errno.EISDIR if path.is_dir() else errno.EACCES
        raise OSError(code, os.strerror(code))
    draft = path.with_name(f".{path.name[:50]}.{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as file:
            if exists:
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        yield
        draft.replace(path)
    except BaseException:
        with contextlib.suppress(OSError):
            draft.unlink()
        raise
