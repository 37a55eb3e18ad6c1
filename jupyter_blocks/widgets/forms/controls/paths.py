"""The control for a path: type it, pick it among the kernel's files, or upload a file."""

from __future__ import annotations

import itertools
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ....core.language import tr
from ....core.schemas.drafts import Draft
from ....graph.paths import shortened
from ...markup import join, tag
from ...page import Panel
from ...parts import button
from ..control import Request
from ..focus import focus
from .text_boxes import TextWithPicker, parsed_control

MOST_ENTRIES = 500
LARGEST_UPLOAD = 2**30


class PathControl(TextWithPicker):
    is_patient = True

    def __init__(self, request: Request) -> None:
        self._scope = request.scope
        self._before_upload: list[Any] = []
        """The value to go back to, while an upload is under way."""
        super().__init__(parsed_control(request), button(tr("Browse"), self._toggle, "jb-toggle"), "jb-with-button")

    @property
    def _home(self) -> Path:
        return self._scope.folder() or Path.cwd()

    def _toggle(self) -> None:
        if len(self.children) > 2:
            self._upload_ended()
            self._close_browser()
            return
        start = self._home / (self.value.parent if isinstance(self.value, Path) else "")
        self.replace(
            [self.box, self.companion, FileBrowser(start, self._chosen, self._upload_began, self._upload_ended)]
        )
        self.companion.add_class("jb-open")

    def _close_browser(self) -> None:
        """That also discards an upload."""
        self._before_upload = []
        self.companion.description = tr("Browse")
        self.companion.remove_class("jb-open")
        self.replace([self.box, self.companion])

    def _chosen(self, path: Path) -> None:
        self._close_browser()
        self.fill(shortened(path, self._home).as_posix())  # backslashes would not travel from Windows
        focus(self.box)

    def _upload_began(self, name: str) -> None:
        before = self.value
        self.box.value = Draft(name, tr("The upload has not finished. Wait for it, or choose the file again."))
        self._before_upload = [before]
        self.companion.description = tr("Cancel")
        focus(self.companion)

    def _upload_ended(self) -> None:
        self.companion.description = tr("Browse")
        if self._before_upload:
            self.box.value = self._before_upload.pop()

    def follow(self, value: Any) -> None:
        if self._before_upload:  # another path was typed meanwhile
            self._close_browser()

    def draw(self, value: Any) -> None:
        self._close_browser()
        super().draw(value)


class FileBrowser(Panel):
    def __init__(
        self,
        start: Path,
        on_choose: Callable[[Path], None],
        on_upload: Callable[[str], None],
        on_failure: Callable[[], None],
    ) -> None:
        super().__init__("jb-browser", enter=self._enter, choose=self._choose, upload=self._upload, fail=self._fail)
        self._on_choose, self._on_upload, self._on_failure = on_choose, on_upload, on_failure
        self._folder = (start if os.path.isdir(start) else Path()).resolve()  # noqa: PTH112  (never raises)
        self._upload_part: Path | None = None
        self._draw()

    def _enter(self, name: str) -> None:
        self._folder = (self._folder / name).resolve()
        self._draw()

    def _choose(self, name: str) -> None:
        self._on_choose(self._folder / name)

    def _draw(self, problem: str = "") -> None:
        try:
            with os.scandir(self._folder) as found:
                entries = [
                    (not each.is_dir(), each.name.casefold(), each.name) for each in found if each.name[0] != "."
                ]
        except OSError as error:
            entries, problem = [], f"{error.strerror}: {self._folder}"
        rows = [
            self.button(
                "choose" if is_file else "enter", name, name, class_=f"jb-icon-{'file' if is_file else 'folder'}"
            )
            for is_file, _, name in sorted(entries)[:MOST_ENTRIES]
        ]
        if len(entries) > MOST_ENTRIES:
            rows.append(tag("div", tr("More files are not listed: type the name instead."), class_="jb-help"))
        upload = tag(
            "input",
            type="file",
            data_target=self.target,
            data_upload=LARGEST_UPLOAD,
            data_too_large=tr("The file is larger than 1 GB. Copy it to the kernel's machine in another way."),
        )
        self.value = join(
            tag(
                "div",
                self.icon("up", tr("Parent folder"), "enter", ".."),
                tag("span", self._folder, class_="jb-folder-name", title=self._folder),
                class_="jb-bar",
            ),
            tag("div", *rows or [tag("div", tr("This folder is empty."), class_="jb-help")], class_="jb-entries"),
            tag(
                "div",
                tag("label", tr("Upload a file"), upload, class_="jb-upload"),
                self.button("choose", ".", tr("Use this folder"), class_="jb-link"),
                class_="jb-bar",
            ),
            problem and tag("div", problem, class_="jb-error", role="alert"),
        )

    def _upload(self, argument: str, piece: Any = None) -> None:
        """Begin a file, or take a piece of it. Pieces are small: Jupyter's server drops a message of over 10 MB."""
        name, size, *_ = json.loads(argument)
        try:
            if piece is None:
                self._upload_part = self._folder / f".upload-{self.target}.part"
                self._upload_part.write_bytes(b"")
                self._on_upload(name)
            part = self._upload_part
            if part is None:
                return
            with part.open("ab") as file:
                file.write(piece or b"")
            received = part.stat().st_size
            if received < size:
                self._draw_progress(name, 100 * received // size)
            else:
                self._on_choose(part.rename(_unused_name(part.with_name(Path(name).name))))
        except OSError as error:
            self._fail(error.strerror or "")

    def _draw_progress(self, name: str, percent: int) -> None:
        text = tr("Uploading {name}: {percent}%", name=name, percent=percent)
        self.value = tag("label", text, tag("progress", value=str(percent), max="100"), class_="jb-uploading")

    def _fail(self, reason: str) -> None:
        self._discard_upload()
        self._on_failure()
        self._draw(tr("The file could not be saved here: {reason}", reason=reason))

    def _discard_upload(self) -> None:
        part, self._upload_part = self._upload_part, None
        if part is not None and part.exists():
            part.unlink()

    def close(self) -> None:
        self._discard_upload()
        super().close()


def _unused_name(path: Path) -> Path:
    """An upload never replaces a file."""
    numbered = (path.with_stem(f"{path.stem} ({number})") for number in itertools.count(2))
    return next(each for each in itertools.chain([path], numbered) if not os.path.lexists(each))
