"""The control that stands for a file, several files or a folder on the page: the visitor's own, by upload."""

from __future__ import annotations

import json
import re
import shutil
from pathlib import Path, PurePath
from typing import Any, Literal, TypeAlias

from markupsafe import Markup

from ...core.language import tr
from ...core.schemas.drafts import Draft
from ...core.schemas.fields import UNSET
from ..forms.control import Control, Request, heading
from ..markup import join, tag
from ..page import Panel
from .visit import Visit

Kind: TypeAlias = Literal["file", "files", "folder"]

MOST_FILES = 1_000
MOST_NAMES_SHOWN = 5


class UploadControl(Control):
    """Its value is a path or a list of paths. Only an upload sets it: nothing that the browser sends is a path."""

    is_patient = True

    def __init__(self, request: Request, kind: Kind, visit: Visit) -> None:
        self._kind, self._visit, self._label = kind, visit, request.label
        self._default = request.spec.default()
        self._panel = Panel("jb-browser", "jb-drop", upload=self._upload, fail=self._fail, clear=self._clear)
        self._folder: Path | None = None
        self._paths: list[Path] = []
        self._received = 0
        super().__init__([heading(request.label), self._panel])
        self.draw(UNSET)

    def draw(self, value: Any, problem: str = "") -> None:
        choose = {"file": tr("Choose a file"), "files": tr("Choose files"), "folder": tr("Choose a folder")}[self._kind]
        picker = tag(
            "input",
            type="file",
            multiple=self._kind == "files",
            webkitdirectory=self._kind == "folder",
            aria_label=f"{self._label}: {choose}",
            data_target=self._panel.target,
            data_upload=self._visit.upload_mb * 10**6,
            data_too_large=self._too_large(),
        )
        self._panel.value = join(
            tag(
                "div",
                tag("label", choose, picker, class_="jb-upload"),
                self._names(value),
                self._folder is not None and self._panel.icon("remove", tr("Clear"), "clear"),
                class_="jb-bar",
            ),
            problem and tag("div", problem, class_="jb-error", role="alert"),
        )

    def _names(self, value: Any) -> Markup:
        given = value if isinstance(value, list) else [value]
        names = [PurePath(each).name for each in given if isinstance(each, str | PurePath)]
        if not names:
            return tag("span", tr("Up to {most} MB", most=f"{self._visit.upload_mb:,}"))
        rest = len(names) - MOST_NAMES_SHOWN
        more = rest > 0 and f" {tr('and {count} more', count=f'{rest:,}')}"
        return tag("span", ", ".join(names[:MOST_NAMES_SHOWN]), more, class_="jb-chosen")

    def _too_large(self) -> str:
        return tr("That is larger than the limit of {most} MB.", most=f"{self._visit.upload_mb:,}")

    def _upload(self, argument: str, piece: Any = None) -> None:
        """Begin a file, or take a piece of it. See `js/src/support/uploads.ts`."""
        name, size, position, count, total = json.loads(argument)
        if piece is None and position == 0:
            self._discard()
            self._folder = self._visit.new_upload_folder()
            self.edited(Draft(reason=tr("The upload has not finished. Wait for it, or choose the file again.")))
        if self._folder is None:  # what is left of an upload that was refused
            return
        self._received += 0 if piece is None else len(piece)
        if max(total, self._received) > self._visit.upload_mb * 10**6:
            self._clear(problem=self._too_large())
        elif max(count, len(self._paths)) > MOST_FILES:
            self._clear(problem=tr("That is more than {most} files.", most=f"{MOST_FILES:,}"))
        else:
            try:
                is_whole = self._write(self._folder, name, piece) >= size
            except OSError as error:
                self._fail(error.strerror or "")
                return
            if is_whole and position + 1 == count:
                self._finish(self._folder)
            else:
                self._draw_progress(100 * self._received // max(total, 1))

    def _write(self, folder: Path, name: str, piece: Any) -> int:
        if piece is None:
            parts = [part for part in re.split(r"[/\\:\0]", name) if part.strip(". ")] or ["file"]
            self._paths.append(folder.joinpath(*(parts if self._kind == "folder" else parts[-1:])))
            self._paths[-1].parent.mkdir(parents=True, exist_ok=True)
        with self._paths[-1].open("xb" if piece is None else "ab") as file:
            file.write(piece or b"")
            return file.tell()

    def _draw_progress(self, percent: int) -> None:
        text = tr("Uploading {name}: {percent}%", name=self._paths[-1].name, percent=percent)
        bar = tag("label", text, tag("progress", value=str(percent), max="100"), class_="jb-uploading")
        self._panel.value = tag("div", bar, self._panel.icon("remove", tr("Cancel"), "clear"), class_="jb-bar")

    def _finish(self, folder: Path) -> None:
        top = folder / self._paths[0].relative_to(folder).parts[0]
        self.edited(list(self._paths) if self._kind == "files" else top)
        self.draw(self.value)

    def _fail(self, reason: str) -> None:
        self._clear(problem=tr("The file could not be saved here: {reason}", reason=reason))

    def _clear(self, _: str = "", problem: str = "") -> None:
        self._discard()
        self.edited(UNSET)
        self.draw(self._default, problem)

    def _discard(self) -> None:
        if self._folder is not None:
            shutil.rmtree(self._folder, ignore_errors=True)
        self._folder, self._paths, self._received = None, [], 0
