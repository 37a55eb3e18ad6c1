"""The pins of a block that writes a file, and what it says when it cannot."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from ...core.atomic import atomic_write
from ...core.firing.capture import current_host
from ...core.firing.context import Context
from .._authoring import BlockExecutionError, BlockSchemaInput, BlockSchemaOutput, SchemaField, tr
from .rows import flat
from .sources import LocalPath

if TYPE_CHECKING:
    import pandas as pd


class SavingInput(BlockSchemaInput):
    path: LocalPath = SchemaField(title="File", description="The file to write")
    overwrite: bool = SchemaField(default=False, description="Replace the file if it exists", advanced=False)


class SavingOutput(BlockSchemaOutput):
    path: Path = SchemaField(title="File", description="The file that was written")


def save(
    options: SavingInput,
    context: Context,
    write: Callable[[BinaryIO], object],
    check_old: Callable[[Path, bool], None] | None = None,
) -> None:
    """Have `write` fill a file that takes the place of `options.path` once it is complete.

    `check_old` is shown a file that is about to be replaced, and whether this run wrote it.
    """
    shown, path = repr(str(options.path)), options.path.resolve()  # through a link, to the file that it names
    host = current_host.get()
    is_again = host is not None and host.claim_path(path)
    try:
        if path.exists() and not path.is_file():
            raise BlockExecutionError(tr("{path} is a folder or a device: enter the name of a file.", path=shown))
        with folder_for(path), atomic_write(path, write, overwrite=options.overwrite):
            context.progress(1)  # raises in a firing that was stopped, which must leave the old file
            if check_old and path.exists():
                check_old(path, is_again)
            if is_again and path.exists():
                context.log(tr("{path} was written earlier in this run, and only the last content stays.", path=shown))
    except FileExistsError:
        message = tr("{path} exists already: tick 'Overwrite' to replace it, or choose another name.", path=shown)
        raise BlockExecutionError(message) from None
    except OSError as error:
        message = tr("{path} cannot be written: {reason}.", path=shown, reason=error.strerror or error)
        raise BlockExecutionError(message) from None
    except UnicodeEncodeError as error:
        near = ascii(error.object[max(0, error.start - 20) : error.end])
        message = tr("The text holds half of a character, which no file can store: {text}", text=near)
        raise BlockExecutionError(message) from None


@contextlib.contextmanager
def folder_for(path: Path) -> Iterator[None]:
    """Make the folders of an absolute `path`, and take them away again if the body fails."""
    missing = list(itertools.takewhile(lambda folder: not folder.exists(), path.parents))
    nearest = path.parents[min(len(missing), len(path.parents) - 1)]
    if nearest.is_file():
        raise BlockExecutionError(tr("{path} is a file, so nothing can be saved in it.", path=repr(str(nearest))))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except BaseException:
        for folder in missing:
            with contextlib.suppress(OSError):  # another writer uses it
                folder.rmdir()
        raise


def with_row_labels(table: pd.DataFrame) -> pd.DataFrame:
    """The table as it is written: its index in front, unless that only numbers the rows or repeats a column."""
    index, labels = table.index, {}
    is_numbering = index.nlevels == 1 and index.name is None and (index.dtype.kind in "iu" or not len(index))
    for level, name in enumerate(() if is_numbering else index.names):
        values = index.get_level_values(level).to_series().reset_index(drop=True)
        if name is not None and name in list(table.columns) and table[name].reset_index(drop=True).equals(values):
            continue
        label = str(name) if name is not None else "index" if index.nlevels == 1 else f"level_{level}"
        while label in labels or label in list(table.columns):
            label += "_"
        labels[label] = values
    written = flat(table.reset_index(drop=True))
    for position, (label, values) in enumerate(labels.items()):
        written.insert(position, label, values)
    return written
