"""What a run gave the visitor: its outputs, and the files that it wrote."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path, PurePath
from typing import Any

from markupsafe import Markup

from ...core.language import tr
from ...core.schemas.schema import ERROR_PIN
from ...core.types.values import is_chart
from ...engine.results.records import Kept, NodeRecord
from ...graph.widget_nodes import is_hidden
from ...workspace import Workspace
from ..charts.viewer import gives_chart
from ..markup import join, tag
from ..outputs.downloads import LARGEST_DOWNLOAD
from ..outputs.pin_output import PinOutput
from ..outputs.status import is_secret_output, source_of
from ..outputs.viewer import Origin
from ..page import Panel
from ..parts import Stack
from .visit import Visit
from .wording import plain_value, title_for

MOST_FILES_LISTED = 1_000


def _shown_pins(records: Mapping[str, NodeRecord]) -> Iterator[tuple[NodeRecord, str]]:
    """Those of output nodes and plots. In a flow with none, the nodes at its ends stand in."""
    ends = [each for each in records.values() if not each.step.outbound and not is_hidden(each.step.data)]
    for record in [each for each in records.values() if each.step.block.to_user] or ends:
        pins = ["output"] if record.step.output_name is not None else record.step.block.output_pins
        pins = ["chart"] if gives_chart(record.step) else pins  # its rows have columns that were not meant to be shown
        yield from ((record, pin) for pin in pins if pin != ERROR_PIN)


class Results(Stack):
    def __init__(self, visit: Visit, home: Path, workspace: Workspace) -> None:
        self._visit, self._home, self._workspace = visit, home, workspace
        self._files, self._outputs = Panel("jb-files", download=self._download), Stack([], "jb-pins")
        self._listed: list[Path] = []
        self._shown: dict[tuple[str, str], _Output] = {}
        super().__init__([self._files, self._outputs], "jb-app-results")

    def draw(self, records: Mapping[str, NodeRecord], *, has_ended: bool) -> None:
        earlier, self._shown = self._shown, {}
        for record, pin in _shown_pins(records):
            key, kept = (record.step.id, pin), record.kept.get(pin)
            if kept is None and key in earlier and not has_ended:  # a selection's run leaves all in its place
                self._shown[key] = earlier[key]
            elif kept is not None and not all(map(self._is_written_file, kept.values())):
                self._shown[key] = earlier.get(key) or _Output(record, pin, self._workspace)
                self._shown[key].show(kept, lambda value: plain_value(value, self._visit, self._home))
        self._outputs.replace(self._shown.values())
        if has_ended or not records:  # in between they may be half written
            self._draw_files(self._visit.files() if has_ended else {})

    def _is_written_file(self, value: Any) -> bool:
        """Its path would say nothing to the visitor, and the file is listed anyway."""
        return isinstance(value, str | PurePath) and str(value).startswith(str(self._visit.written))

    def _draw_files(self, sizes: Mapping[Path, int]) -> None:
        self._listed = list(sizes)[:MOST_FILES_LISTED]
        rows = [
            tag("li", self._link(number, path, sizes[path]), tag("span", _size_text(sizes[path]), class_="jb-help"))
            for number, path in enumerate(self._listed)
        ]
        rest = len(sizes) - len(rows)
        self._files.value = join(
            bool(rows) and join(tag("div", tr("Files"), class_="jb-label"), tag("ul", *rows)),
            rest > 0 and tag("div", tr("and {count} more", count=f"{rest:,}"), class_="jb-help"),
        )

    def _link(self, number: int, path: Path, size: int) -> Markup:
        name = join(tag("span", class_="jb-glyph jb-icon-download"), path.relative_to(self._visit.written).as_posix())
        if self._visit.address is not None:
            return tag("a", name, href=self._visit.link_to(path), download=path.name)
        too_large = tr("This is too large to download in the preview.") if size > LARGEST_DOWNLOAD else None
        return self._files.button("download", number, name, class_="jb-link", disabled=bool(too_large), title=too_large)

    def _download(self, number: str) -> tuple[str, bytes]:
        """A preview has no server of its own, so there the file takes the way of any other value."""
        path = self._listed[int(number)]
        return path.name, path.read_bytes()


class _Output(Stack):
    def __init__(self, record: NodeRecord, pin: str, workspace: Workspace) -> None:
        step, spec = record.step, record.step.block.output_pins[pin]
        is_named = step.output_name is not None
        is_alone = is_named or gives_chart(step) or len(step.block.output_pins) == 2  # besides `error`
        title = title_for(step) if is_alone else f"{title_for(step)}: {step.block.in_language(spec.title)}"
        self._view = PinOutput(title, title, is_secret=is_secret_output(record, pin))
        self._source = source_of(record, pin)
        if is_chart(record.kept[pin].entries[-1][0]):  # its selection is the one thing that a visitor may edit
            self._source = self._source._replace(origin=Origin(workspace, step.id, pin, takes_steps=False))
        self._kept: Kept | None = None
        self._plain: Kept | None = None
        about = is_named and step.stored.get("description")
        super().__init__([self._view, *([Panel(value=tag("div", about, class_="jb-help"))] if about else [])])

    def show(self, kept: Kept, made_plain: Callable[[Any], Any]) -> None:
        count, entries = kept.count, kept.entries.copy()
        if kept is not self._kept:
            self._kept, self._plain = kept, None
        plain = self._plain or Kept(entries[0])
        if self._plain is None or plain.count != count:
            plain.count, plain.entries = count, [(made_plain(value), tags) for value, tags in entries]
            self._plain = plain
            self._view.show(plain, ("", ""), self._source)


def _size_text(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 10**6 else f"{-(-size // 1000)} kB"
