"""The tie between a flow and its file: loading, saving after each edit, and noticing other people's changes."""

from __future__ import annotations

import contextlib
import os
import threading
import weakref
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal, TypeAlias

from ...core.atomic import atomic_write
from ...core.errors import ConflictError, FlowFileError
from ...core.kernel import after_cell
from ...core.language import tr
from ...core.listeners import Listeners
from ...graph.data import NodeData
from ...graph.edits.nodes import store_values
from ...graph.graph import Change, Graph, SubFlowMaker
from ...graph.nesting import NestedWatcher, moving_with
from ...graph.paths import map_paths, moving
from ...graph.widget_nodes import is_hidden
from ..encoding.document import SUFFIX
from ..encoding.notices import CODE, Omission, warn
from ..encoding.text import laid_out, parse
from . import disk
from .disk import Fingerprint, resolved
from .limits import refuse_unless_readable
from .memory import GraphMemory
from .reading import Reader
from .sources import understand
from .writing import Writer

State: TypeAlias = Literal["unsaved", "saved", "failed", "conflict"]
AnyPath: TypeAlias = str | os.PathLike[str]

PATIENCE = 5.0  # seconds that an edit waits for another process's save

_open_files: weakref.WeakValueDictionary[Path, FlowFile] = weakref.WeakValueDictionary()


def open_file_at(path: Path) -> FlowFile | None:
    file = _open_files.get(path)
    if file is None or not file.keeps_saving:
        return None
    return file if file.path == path or (path in file.old_paths and not os.path.lexists(path)) else None


def name_for(path: Path) -> str:
    return path.name.removesuffix(SUFFIX).removesuffix(".json") or "Flow"


@contextlib.contextmanager
def _explained(failure: str) -> Iterator[None]:
    try:
        yield
    except ConflictError:
        raise
    except (FlowFileError, OSError) as error:
        reason = f"{error.strerror or error}." if isinstance(error, OSError) else error
        raise FlowFileError(f"{failure} {reason}") from None


class FlowFile:
    """Every flow has one, with or without a file."""

    def __init__(self, graph: Graph, make_sub_flow: SubFlowMaker, update_sub_flows: Callable[[], None]) -> None:
        self.state: State = "unsaved"
        self.message = ""
        """Why saving failed; or, when the flow is saved, what the file could not hold."""
        self.is_unconfirmed = False
        """Whether the flow came from a file and has not been run since."""
        self.is_foreign = False
        """Whether the flow came from another tool, and has not been saved as a flow file since."""
        self.has_foreign_layout = False
        """Whether its nodes still stand as far apart as that tool's larger cards need."""
        self.listeners: Listeners[[]] = Listeners()
        """Told, on any thread, when one of the above changes."""
        self.keeps_saving = False
        self.flow: object = None
        """What `Flow.open` gives for the file. Kept alive here, so that it is found for as long as its nodes live."""
        self.on_replace: Listeners[[]] = Listeners()
        """Told when a file has taken the place of the graph's nodes."""
        self._graph, self._make_sub_flow = graph, make_sub_flow
        self._update_sub_flows = update_sub_flows
        self._fingerprint: Fingerprint | None = None
        self.old_paths: set[Path] = set()
        """What the file was called before it was renamed."""
        self._told: set[Omission] = set()
        self._memory: dict[Graph, GraphMemory] = {}
        self._is_loading = False
        self._lock = threading.RLock()
        self._watcher: NestedWatcher | None = None

    @property
    def path(self) -> Path | None:
        return self._graph.file

    # Reading

    def load_data(self, data: Any) -> None:
        with _explained(tr("The flow cannot be read.")):
            _, notes = self._take(data, None)
        warn(notes)

    def load(self, path: Path, *, keep_saving: bool = False) -> None:
        with self._lock:
            with _explained(tr("{path} cannot be opened.", path=path)):
                content = disk.read(path)
                fingerprint = Fingerprint.of(path, content)
                is_foreign, notes = self._take(parse(content), path)
            self._belong_to(path, keep_saving=keep_saving and not is_foreign)
            self._fingerprint, self.old_paths = None if is_foreign else fingerprint, set()
        message = ""
        if is_foreign:
            message = tr("{path} is another tool's file, so edits are not saved to it.", path=path.name)
        self._enter("unsaved" if is_foreign else "saved", message)
        warn([*notes, message] if is_foreign and keep_saving else notes)

    def replace_with(self, path: AnyPath) -> None:
        """Become the flow of that file, and keep saving there. If it cannot be read, nothing changes."""
        self.load(resolved(path), keep_saving=True)

    def reload(self) -> None:
        """Take the file as it is now, and give up the edits that it lacks."""
        self.load(self._own_path(), keep_saving=self.keeps_saving)

    def catch_up(self) -> None:
        """Take in a change made to the file, unless that would lose an edit. A file that is gone is made again."""
        with self._lock:
            self._follow_rename()
            path = self._own_path()
            if not path.exists():
                self._fingerprint = None
            if self.state == "saved" and self._fingerprint and self._conflict(path):
                self.reload()
            elif self.state != "saved" or self._fingerprint is None:
                self._save_unasked()

    def found_at(self, path: AnyPath) -> None:
        """The file is there now, whatever it was called. Go on with it, and take in any change."""
        target = resolved(path)
        with self._lock:
            has_moved = target != self.path
            if has_moved:
                self._follow_to(target)
            self.catch_up()
            if has_moved:
                self._save_unasked()

    def _take(self, data: Any, path: Path | None) -> tuple[bool, list[str]]:
        graph, source = self._graph, understand(data)
        folder = path and path.parent
        reader = Reader(source.document, folder, self._make_sub_flow)
        self._is_loading = True
        try:
            with graph.edit(by_user=False, starts_runs=False):
                earlier = dict(graph.nodes)
                for item in (*graph.links.values(), *earlier.values()):
                    graph.swap(item, None)  # type: ignore[arg-type]
                reader.add_to(graph, earlier)
                graph.name, graph.description, graph.folder = source.document.name, source.document.description, folder
                graph.with_code = source.document.with_code or None
                graph.set_cache(source.document.cache)
                self.is_unconfirmed = True
                self.is_foreign = self.has_foreign_layout = source.is_foreign
        finally:
            self._is_loading = False
        self.on_replace.notify()
        return source.is_foreign, [*source.notes, *reader.notes]

    # Writing

    def save(self, path: AnyPath | None, *, overwrite: bool = False, with_code: bool | None = None) -> None:
        """Save once. The flow then belongs to that file, unless it keeps saving to another."""
        with self._lock, self._choosing(with_code) as forget_choice:
            self._follow_rename()
            target = self._own_path() if path is None else resolved(path)
            is_copy = self.keeps_saving and target != self.path
            if is_copy:
                omissions = self._write(target, is_guarded=False, is_asked=True)[1]
                forget_choice()  # it was about the copy
            else:
                try:
                    omissions = self._save_to(target, is_guarded=target == self.path and not overwrite)
                except ConflictError as error:
                    raise ConflictError(f"{error} {_way_out(error)}") from None
        warn(omissions)

    @contextlib.contextmanager
    def _choosing(self, with_code: bool | None) -> Iterator[Callable[[], None]]:
        """A save that fails leaves the choice as it was."""
        earlier = self._graph.with_code

        def forget() -> None:
            self._graph.with_code = earlier

        self._graph.with_code = earlier if with_code is None else with_code
        try:
            yield forget
        except BaseException:
            forget()
            raise

    def attach(self, path: AnyPath) -> None:
        """Save there, and after each edit from now on. A file that is there already is a conflict."""
        target = resolved(path)
        with self._lock:
            try:
                self._save_to(target, is_guarded=True)
            except ConflictError as error:
                self._fingerprint = self._fingerprint if target == self.path else None
                self._belong_to(target, keep_saving=True)
                self._enter("conflict", str(error))
            else:
                self._belong_to(target, keep_saving=True)

    def overwrite(self) -> None:
        """Save, whatever the file holds now."""
        with self._lock:
            self._save_to(self._own_path(), is_guarded=False)

    def _save_to(self, path: Path, *, is_guarded: bool, is_asked: bool = True) -> list[Omission]:
        try:
            self._fingerprint, omissions = self._write(path, is_guarded=is_guarded, is_asked=is_asked)
        except FlowFileError as error:
            if path == self.path:
                self._enter("conflict" if isinstance(error, ConflictError) else "failed", str(error))
            raise
        if path != self.path:
            self._belong_to(path, keep_saving=self.keeps_saving)
        self.is_foreign = False
        self._enter("saved", " ".join(map(str, omissions)))
        return omissions

    def _write(self, path: Path, *, is_guarded: bool, is_asked: bool) -> tuple[Fingerprint, list[Omission]]:
        with _explained(tr("{path} cannot be saved.", path=path)):
            writer = Writer(path.parent, None if is_asked else self._memory)
            document, self._memory = writer.document(self._graph), writer.memory
            if writer.refusals and is_asked:
                raise FlowFileError(" ".join(writer.refusals))
            omissions = [*writer.omissions, *(Omission(each, CODE) for each in writer.refusals)]
            # A lone surrogate has no UTF-8, and its backslash form is the one that JSON uses.
            content = laid_out(document).encode(errors="backslashreplace")
            if not is_asked and self._fingerprint and self._fingerprint.matches(content):
                return self._fingerprint, omissions  # no news for the file, so no conflict with it either
            refuse_unless_readable(document, content, writer.flows_used)
            if is_asked:
                path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(path, lambda file: file.write(content), patience=PATIENCE):
                conflict = is_guarded and self._conflict(path, may_be_gone=is_asked)  # as late as can be
                if conflict:
                    raise ConflictError(conflict)
            return Fingerprint.of(path, content), omissions

    def _conflict(self, path: Path, *, may_be_gone: bool = False) -> str:
        """Why the file must not be written, if it is not as this flow last read or wrote it."""
        known = self._fingerprint if path == self.path else None
        try:
            content = disk.read(path)
            if not content or (known and known.matches(content)):
                return ""
        except FileNotFoundError:
            is_free = may_be_gone or known is None
            return "" if is_free else tr("{path} was moved or deleted, so it was not made again.", path=path)
        except FlowFileError:
            pass
        if known is None:
            return tr("{path} holds something else, so it was not saved over.", path=path)
        return tr("{path} was changed by someone else, so it was not saved over.", path=path)

    def _graph_changed(self, graph: Graph, change: Change) -> None:
        if self.path is None or self._is_loading or _only_widgets_moved(change):
            return
        if not self.keeps_saving:
            if self.state == "saved" and change.by_user:
                self._enter("unsaved", "")
            return
        if graph is not self._graph:
            self._update_sub_flows()  # a renamed pin must not be saved with its wires under the old name
        with self._lock:
            self._follow_rename()
            # Catching up with a redefined block is no edit, so it does not stand in the way of a newer file.
            if change.by_user or self.state != "saved" or not self._is_behind():
                self._save_unasked()

    def describe(self, text: str) -> None:
        """Set the flow's description. It bears on no run, so only the file hears of it."""
        if text != self._graph.description:
            self._graph.description = text
            with self._lock:
                if self.keeps_saving:
                    self._follow_rename()
                    self._save_unasked()
                elif self.state == "saved":
                    self._enter("unsaved", "")

    def _cell_ended(self) -> None:
        """A helper or a constant that is stored with the code may have changed."""
        if self._graph.with_code and self.keeps_saving and self.state == "saved" and not self._is_behind():
            self._save_unasked()

    def _is_behind(self) -> bool:
        try:
            return bool(self._conflict(self._own_path()))
        except OSError:
            return False  # the save will say what is wrong

    def _save_unasked(self) -> None:
        """A failure must not undo or interrupt the edit, so it is a warning, given once."""
        with self._lock:
            before = self.state, self.message
            try:
                omissions = set(self._save_to(self._own_path(), is_guarded=True, is_asked=False))
            except FlowFileError as error:
                notes = [] if before == (self.state, self.message) else [f"{error} {_way_out(error)}"]
            else:
                notes, self._told = sorted(map(str, omissions - self._told)), self._told | omissions
        warn(notes)

    # Belonging to a file

    def _own_path(self) -> Path:
        if self.path is None:
            raise FlowFileError(tr("The flow has no file yet. Save it under a name that ends in {end}.", end=SUFFIX))
        return self.path

    def _belong_to(self, path: Path, *, keep_saving: bool) -> None:
        self._move_to(path.parent)
        self._graph.file, self.keeps_saving = path, keep_saving
        if self._watcher is None:
            after_cell.add(self._cell_ended)
        self._watcher = self._watcher or NestedWatcher(self._graph, self._graph_changed)
        if keep_saving:
            _open_files[path] = self

    def _follow_rename(self) -> None:
        """Go on under the name that the file was given in its folder, unless another flow has opened it by that."""
        old = self.path
        if old is None or self._fingerprint is None or os.path.lexists(old):
            return
        new = self._fingerprint.find_in(old.parent)
        if new is not None and open_file_at(new) is None:
            self._follow_to(new)

    def _follow_to(self, path: Path) -> None:
        old = self._own_path()
        self.old_paths.add(old)
        if self._graph.name == name_for(old):
            self._graph.name = name_for(path)
        self._belong_to(path, keep_saving=self.keeps_saving)
        self.listeners.notify()

    def _move_to(self, folder: Path) -> None:
        """Let relative paths start from `folder`, changing them as the file's were."""
        if self._graph.folder == folder:
            return
        rebase, self._is_loading = moving(self._graph.folder, folder), True
        try:
            for graph in moving_with(self._graph):
                with graph.edit(by_user=False, starts_runs=False):
                    graph.folder, graph.version = folder, graph.version + 1
                    for node in list(graph.nodes.values()):
                        if rebase and node.block.path_pins:
                            values = map_paths(node.block, node.values, rebase)
                            moved = {spec.name for spec in node.block.path_pins} & values.keys()
                            store_values(graph, node.id, {name: values[name] for name in moved})
        finally:
            self._is_loading = False

    def confirm(self, _: object = None) -> None:
        if self.is_unconfirmed:
            self.is_unconfirmed = False
            self.listeners.notify()

    def _enter(self, state: State, message: str) -> None:
        self.state, self.message = state, message
        self.listeners.notify()


def _way_out(error: FlowFileError) -> str:
    if isinstance(error, ConflictError):
        return tr("Keep your edits with flow.save(overwrite=True), or save them under another name.")
    return tr("Your edits are kept in this kernel, and the next one tries again.")


def _only_widgets_moved(change: Change) -> bool:
    moves = (isinstance(after, NodeData) and before and is_hidden(after) for before, after in change.steps)
    return change.cache is None and all(moves)
