"""The box for a prompt about each row: it offers the table's columns, and shows the first row's prompt."""

from __future__ import annotations

import re
from typing import Any

from markupsafe import Markup

from ....core.errors import BlocksError
from ....core.language import tr
from ....core.placeholders import placeholder_for
from ....core.secrets.redaction import clip
from ...markup import tag
from ...messages import Question, Suggestion, Suggestions
from .columns import columns_in
from .formula import LONGEST_MESSAGE, FormulaBox
from .suggesting import listing, matching

LONGEST_PROMPT_SHOWN = 240
_BEGUN = re.compile(r"\{\{([^{}\n]*)\Z")
_REST = re.compile(r"[^{}\n]*\}\}")


class PromptBox(FormulaBox):
    rows = 4

    def suggest(self, question: Question) -> Suggestions:
        arrival, before, after = self.arrival(), question["before"], question["after"]
        begun = _BEGUN.search(before)
        if question["is_typing"] and begun is None:
            return Suggestions(options=[])
        columns = columns_in(arrival.table)
        options = [Suggestion(text=placeholder_for(name), label=name, detail=kind) for name, kind in columns]
        if begun is not None:
            rest = _REST.match(after)
            before, after = before[: begun.start()], after[rest.end() if rest else 0 :]
            options = matching(options, begun[1]) if question["is_typing"] else options
        answer = listing(options, arrival)
        answer.update({"before": before, "after": after})
        return answer

    def results(self, table: Any, text: str) -> Markup:
        from ....blocks.models.columns._prompts import prompts_for

        if "{" not in text:
            return tag("div", tr("Type two opening braces to put a column in."), class_="jb-help")
        try:
            first = prompts_for(table.head(1), text).texts
        except BlocksError as error:
            message = tag("div", clip(str(error), LONGEST_MESSAGE), class_="jb-error")
            return tag("div", message, class_="jb-fault", role="status")
        shown = (tr("Row {number:,}: {reason}", number=1, reason=clip(each, LONGEST_PROMPT_SHOWN)) for each in first)
        return tag("div", *shown, class_="jb-help")
