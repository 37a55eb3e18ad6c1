"""Writing a file whole or not at all."""

from __future__ import annotations

import contextlib
import errno
import os
import shutil
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from ...core.firing.context import Context
from .._authoring import BlockExecutionError, BlockSchemaInput, BlockSchemaOutput, SchemaField, tr
from .sources import LocalPath


class SavingInput(BlockSchemaInput):
    path: LocalPath = SchemaField(title="File", description="The file to write")
    overwrite: bool = SchemaField(default=False, description="Replace the file if it exists", advanced=False)


class SavingOutput(BlockSchemaOutput):
    path: Path = SchemaField(title="File", description="The file that was written")


def save(options: SavingInput, context: Context, write: Callable[[BinaryIO], object]) -> None:
    """Have `write` fill a file that takes the place of `options.path` once it is complete."""
    shown, path = repr(str(options.path)), options.path.resolve()  # through a link, to the file that it names
    draft = path.parent / f".{uuid.uuid4().hex}.part"
    try:
        if path.exists() and not path.is_file():
            raise BlockExecutionError(tr("{path} is a folder or a device: enter the name of a file.", path=shown))
        if path.exists() and not options.overwrite:
            raise FileExistsError
        if path.exists() and not os.access(path, os.W_OK):  # renaming would not ask
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        if not path.parent.is_dir():
            raise BlockExecutionError(tr("There is no folder {path}.", path=repr(str(options.path.parent))))
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            write(file)
            file.flush()
            os.fsync(file.fileno())
        context.progress(1)  # raises in a firing that was stopped, which must leave the old file
        _publish(draft, path, options.overwrite)
    except FileExistsError:
        message = tr("{path} exists already: tick 'Overwrite' to replace it, or choose another name.", path=shown)
        raise BlockExecutionError(message) from None
    except OSError as error:
        message = tr("{path} cannot be written: {reason}.", path=shown, reason=error.strerror or error)
        raise BlockExecutionError(message) from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def _publish(draft: Path, path: Path, overwrite: bool) -> None:
    if not overwrite:
        try:
            return path.hardlink_to(draft)  # unlike a rename, it fails if the file has appeared meanwhile
        except OSError:
            if path.exists():
                raise FileExistsError from None
    draft.replace(path)  # also for a drive that has no hard links
    return None
