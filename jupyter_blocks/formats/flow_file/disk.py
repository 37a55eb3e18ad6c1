"""Reading a file within the limit, and replacing one in a single step."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

from ...core.atomic import atomic_write
from ..encoding.document import LARGEST_FILE
from ..encoding.text import refuse_too_large


def read(path: Path) -> bytes:
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        refuse_too_large(size)
        return file.read(size + 1 if size else LARGEST_FILE + 1)  # a pipe has no size


def replacing(path: Path, content: bytes) -> contextlib.AbstractContextManager[None]:
    """Put `content` on the disk beside `path`, and give it that name unless the body raises."""
    return atomic_write(path, lambda file: file.write(content))
