"""What a visitor is told of a run: no ids, no Python, and none of the server's folders."""

from __future__ import annotations

import os
import re
import traceback
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePath
from typing import Any

from ...core.errors import BlockInputError, BlocksError
from ...core.language import tr
from ...core.schemas.fields import title_of
from ...core.secrets.redaction import clip
from ...engine.planning.plan import Step
from ...engine.results.records import Failure, NodeRecord
from ..forms.row import message_of
from .visit import Visit

LONGEST_MESSAGE = 600

_PACKAGE = str(Path(__file__).parents[2])
_CODE = re.compile(
    r"\bjb\.\w|\w\(\)|\b[A-Z]\w*(Error|Exception)\b|Traceback|pip install|\w=(True|False)\b|<class |NoneType|DataFrame"
)


def title_for(step: Step) -> str:
    name = step.input_name or step.output_name
    if name is not None:
        return str(step.stored.get("title") or title_of(name))
    return step.data.title or step.block.info().name


def _without_folders(text: str, visit: Visit, home: Path) -> str:
    text = visit.without_folders(text)
    return text if home == home.parent else text.replace(f"{home}{os.sep}", "")


def plain_value(value: Any, visit: Visit, home: Path) -> Any:
    """An output as someone who knows no Python would expect it."""
    if isinstance(value, bool):
        return tr("Yes") if value else tr("No")
    if value is None:
        return tr("No value")
    if isinstance(value, PurePath) or (type(value) is str and "\n" not in value and value.startswith(home.anchor)):
        return _without_folders(str(value), visit, home)
    if isinstance(value, list) and value and all(isinstance(row, dict) for row in value):
        import pandas as pd

        return pd.DataFrame(value, dtype=object)  # which keeps whole numbers whole beside a gap
    return value


def culprits(records: Mapping[str, NodeRecord]) -> Iterator[tuple[NodeRecord, Mapping[str, NodeRecord]]]:
    """Each node that failed, with those of its flow. A sub-flow's message is made of ids, so its nodes stand for it."""
    for record in records.values():
        if record.failures and not record.step.handles_errors:
            inner = record.inner_run.records if record.inner_run and record.inner_run_failed else {}
            yield from list(culprits(inner)) or [(record, records)]


def _is_meant_for_people(failure: Failure) -> bool:
    """Ours are, and so is what a block's author raised in so many words. A slip deep in a library is not."""
    error = failure.exception
    if isinstance(error, BlocksError):
        return True
    frames = [each for each in traceback.extract_tb(error.__traceback__) if not each.filename.startswith(_PACKAGE)]
    is_own = len({each.filename for each in frames}) == 1 and (frames[-1].line or "").startswith("raise ")
    return is_own or isinstance(error, FileNotFoundError)


def _plain_text(text: str, failure: Failure, others: Mapping[str, NodeRecord], visit: Visit, home: Path) -> str:
    text = _without_folders(text, visit, home)
    if not _is_meant_for_people(failure) or _CODE.search(text):
        return tr("This step did not work. Check what you entered, or tell the person who made this page.")
    # Only another node's id is ever in a message, and then at its start.
    first, space, rest = text.partition(" ")
    return clip(title_for(others[first].step) + space + rest if first in others else text, LONGEST_MESSAGE)


def _field_titles(step: Step) -> dict[str, str]:
    """By pin, the title of the page's field that is wired straight to it."""
    if step.input_name is not None:
        return {"value": title_for(step)}
    return {
        slot.spec.name: title_for(slot.routes[0].source)
        for slot in step.slots
        if len(slot.routes) == 1 and slot.routes[0].source.input_name is not None and not slot.end.path
    }


def failure_lines(
    step: Step, failure: Failure, others: Mapping[str, NodeRecord], visit: Visit, home: Path
) -> list[tuple[str, str]]:
    """Pairs of a heading and a text. A refused value stands under its field's title, since a visitor sees no pins."""
    complaints = failure.exception._complaints if isinstance(failure.exception, BlockInputError) else ()
    titles = _field_titles(step)
    lines = []
    for complaint in complaints:
        pin = complaint.place[0] if complaint.place else None
        if pin in titles:
            lines.append((titles[pin], message_of([complaint._replace(place=complaint.place[1:])])))
        else:
            lines.append((title_for(step), str(complaint)))
    if not any(each.place and each.place[0] in titles for each in complaints):
        lines = [(title_for(step), failure.message)]
    return [(title, _plain_text(text, failure, others, visit, home)) for title, text in lines]
