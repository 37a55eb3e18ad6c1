"""The pins of a block that writes a file, and what it says when it cannot."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from ...core.atomic import atomic_write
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
    try:
        if path.exists() and not path.is_file():
            raise BlockExecutionError(tr("{path} is a folder or a device: enter the name of a file.", path=shown))
        if not path.parent.is_dir():
            raise BlockExecutionError(tr("There is no folder {path}.", path=repr(str(options.path.parent))))
        with atomic_write(path, write, overwrite=options.overwrite):
            context.progress(1)  # raises in a firing that was stopped, which must leave the old file
    except FileExistsError:
        message = tr("{path} exists already: tick 'Overwrite' to replace it, or choose another name.", path=shown)
        raise BlockExecutionError(message) from None
    except OSError as error:
        message = tr("{path} cannot be written: {reason}.", path=shown, reason=error.strerror or error)
        raise BlockExecutionError(message) from None
