"""Controls for a part of the file that a node reads: a workbook's sheet, or a database's table."""

from __future__ import annotations

from pathlib import PurePath

from ....core.language import tr
from ....graph.paths import is_address
from ...messages import Question, Suggestion, Suggestions
from .suggesting import SuggestingBox, listing, matching


class _PartName(SuggestingBox):
    def source(self, pin: str) -> str:
        arrivals = self.request.scope.arrivals
        value = arrivals.value_of(pin) if arrivals else self.request.siblings().get(pin)
        return str(value) if isinstance(value, str | PurePath) else ""

    def offer(self, names: list[str], question: Question, if_none: str) -> Suggestions:
        options = matching((Suggestion(text=name) for name in names), question["before"])
        return listing(options) if names else Suggestions(options=[], note=if_none)


class SheetName(_PartName):
    def suggest(self, question: Question) -> Suggestions:
        from ....blocks.tables.reading.sheets import sheet_names

        path = self.source("path")
        if not path:
            return Suggestions(options=[], note=tr("Choose the file first, or run the node that gives it."))
        names = [] if is_address(path) else sheet_names(path)
        return self.offer(names, question, tr("Only a workbook on this machine has sheets to list."))
