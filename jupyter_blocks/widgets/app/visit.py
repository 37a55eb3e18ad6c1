"""`Visit`: the files of one visitor."""

from __future__ import annotations

import itertools
import os
import re
import shutil
from pathlib import Path
from urllib.parse import quote

LARGEST_UPLOAD_MB = 200
UPLOADS, DOWNLOADS = "uploads", "downloads"


class Visit:
    """Only what lies under `downloads/` is served. `address` is where the browser finds that, if a server has it."""

    def __init__(self, folder: Path, *, upload_mb: int = LARGEST_UPLOAD_MB, address: str | None = None) -> None:
        self.folder, self.upload_mb, self.address = folder.resolve(), upload_mb, address
        self._numbers = itertools.count(1)
        self._copies: dict[Path, tuple[int, int]] = {}
        self.written = self._new_folder(DOWNLOADS)
        """Where the latest run writes."""

    def _new_folder(self, kind: str) -> Path:
        folder = self.folder / kind / str(next(self._numbers))
        folder.mkdir(parents=True)
        return folder

    def new_upload_folder(self) -> Path:
        return self._new_folder(UPLOADS)

    def begin_run(self) -> Path:
        """Gives the folder of the run before, which is the caller's to remove once nothing shows it."""
        earlier, self.written = self.written, self._new_folder(DOWNLOADS)
        return earlier

    def copy_in(self, original: Path, copy: Path) -> None:
        """For a block that may read the file or write it. Unless it changes, it is no result."""
        shutil.copyfile(original, copy)
        os.utime(copy, (0, 0))  # so that a write in the same tick of the clock still shows
        self._copies[copy] = _state_of(copy)

    def files(self) -> dict[Path, int]:
        """The size of each file that the latest run wrote."""
        found = (each for each in sorted(self.written.rglob("*")) if each.is_file() and not each.is_symlink())
        states = {each: _state_of(each) for each in found}
        return {each: state[0] for each, state in states.items() if state != self._copies.get(each)}

    def link_to(self, path: Path) -> str:
        return f"{self.address}/{quote(os.fsencode(path.relative_to(self.folder / DOWNLOADS).as_posix()))}"

    def publish(self, name: str, content: bytes) -> str:
        """Put a value that is being downloaded where the server finds it, and give its link."""
        path = self._new_folder(DOWNLOADS) / name
        path.write_bytes(content)
        return self.link_to(path)

    def without_folders(self, text: str) -> str:
        """`text` with the visitor's files called by their names alone."""
        return re.sub(rf"{re.escape(str(self.folder))}[/\\](?:{UPLOADS}|{DOWNLOADS})[/\\]\d+[/\\]", "", text)


def _state_of(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
