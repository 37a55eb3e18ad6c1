"""What a flow has to tell of changes that nobody asked for in so many words, such as by running a cell again."""

from __future__ import annotations

import weakref

from .core.errors import EditWarning
from .core.kernel import after_cell
from .core.language import tr
from .core.listeners import Listeners
from .formats.encoding.notices import warn
from .graph.edits.overruling import HandEdits, change_between, differences, in_words
from .graph.edits.undo import UndoHistory
from .graph.graph import Change, Graph

MOST_SENTENCES = 8


class News:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.on_change: Listeners[[]] = Listeners()
        self.can_be_undone = False
        """Whether the next undo takes back all that the text tells of."""
        self._heading, self._sentences = "", list[str]()
        self._not_warned: list[str] = []
        self._history: UndoHistory | None = None
        self._hand_edits: weakref.WeakKeyDictionary[Graph, HandEdits] = weakref.WeakKeyDictionary()
        self._code_steps = 0
        """The undo steps that code has made in a row, in one cell."""
        self._is_overruling = False
        self._added: list[str] = []
        self._was_run_before = False

    @property
    def text(self) -> str:
        rest = len(self._sentences) - MOST_SENTENCES
        more = [tr("and {count:,} more", count=rest)] if rest > 0 else []
        return " ".join([self._heading, *self._sentences[:MOST_SENTENCES], *more]).strip()

    @property
    def has_hand_edits(self) -> bool:
        return any(self._hand_edits.values())

    def follow(self, history: UndoHistory) -> None:
        self._history = history
        history.on_edit.add(self._edited)
        after_cell.add(self.end_code)

    def dismiss(self) -> None:
        self._show("", [], can_be_undone=False)

    def forget(self) -> None:
        """A file has taken the flow's place."""
        self._hand_edits.clear()
        self.end_code()
        self.dismiss()

    def tell(self, sentences: list[str]) -> None:
        """For news that arrives while no call is made on the flow, which may be one that its user is done with."""
        self._not_warned += sentences
        self._show(
            "", list(dict.fromkeys([*([] if self._heading else self._sentences), *sentences])), can_be_undone=False
        )

    def warn(self) -> None:
        sentences, self._not_warned = self._not_warned, []
        warn(sentences, EditWarning)

    def end_code(self) -> None:
        self._code_steps, self._is_overruling, self._added, self._was_run_before = 0, False, [], False

    def added_to_file(self, node_id: str, *, is_new: bool) -> None:
        """Code has added a node to a flow from a file, which does not say what was deleted from it by hand.

        So when code meets nodes of its own there, each node that it still has to add is worth a word.
        """
        self._was_run_before = self._was_run_before or not is_new
        if is_new:
            self._added.append(tr("It added {node}.", node=node_id))
        if self._added and self._was_run_before and not self._is_overruling and self._history and self._history.done:
            self._merge_code_steps(self._history)
            self._show(tr("Code changed the flow that the file held."), self._added, can_be_undone=True)

    def replaces(self, old: Graph) -> None:
        """This flow is what a cell made in place of one that had been edited by hand."""
        assert self._history is not None
        change = change_between(old, self._graph)
        self._history.add(change)
        heading = tr("The cell made a new flow, without the edits made by hand. To keep those, use jb.Flow.open.")
        self._show(heading, in_words(self._graph, differences(change)), can_be_undone=True)
        warn([f"{self.text} {_way_back()}"], EditWarning)

    def _edited(self, graph: Graph, change: Change) -> None:
        assert self._history is not None
        hand_edits = self._hand_edits.setdefault(graph, HandEdits())
        if not change.by_code:
            hand_edits.note(change)
            self.end_code()
        self._code_steps += change.by_code
        sentences = in_words(graph, hand_edits.overruled_by(change)) if change.by_code and hand_edits else []
        if sentences:
            heading = tr("Code undid edits that were made by hand.")
            self._show(heading, [*(self._sentences if self._is_overruling else []), *sentences], can_be_undone=True)
            self._is_overruling = True
            self._not_warned.append(" ".join([heading, *sentences, _way_back()]))
        if self._is_overruling or (self._added and self._was_run_before):
            self._merge_code_steps(self._history)
        elif self.can_be_undone:  # it no longer is the last edit
            self.dismiss()

    def _merge_code_steps(self, history: UndoHistory) -> None:
        history.merge_last(self._code_steps)
        self._code_steps = 1

    def _show(self, heading: str, sentences: list[str], *, can_be_undone: bool) -> None:
        self._heading, self._sentences, self.can_be_undone = heading, sentences, can_be_undone
        self.on_change.notify()


def _way_back() -> str:
    return tr("Undo in the editor brings them back.")
