"""What to say of a node's use of a language model."""

from __future__ import annotations

from typing import Any

from markupsafe import Markup

from ...core.firing.model_use import ModelUse
from ...core.language import tr
from ...core.secrets.redaction import clip
from ...core.types.values import brief
from ..markup import LONGEST_PREVIEW, join, tag
from .viewers.texts import plain_text

LONGEST_VALUE = 200


def total_text(use: ModelUse) -> str:
    """Empty if the server counts none."""
    return tr("{count:,} tokens", count=sum(use.tokens)) if any(use.tokens) else ""


def tokens_text(use: ModelUse) -> str:
    if not any(use.tokens):
        return use.model
    return tr("{model}: {prompt:,} tokens in, {reply:,} out", model=use.model, **use.tokens._asdict())


def short_text(value: Any, longest: int = LONGEST_VALUE) -> str:
    return clip(repr(value) if isinstance(value, list | dict) else plain_text(value) or brief(value), longest)


def model_html(use: ModelUse | None) -> Markup:
    """Remarks, filled inputs, and the reply that is on its way."""
    if use is None:
        return join()
    filled = [tag("div", name, " = ", tag("code", short_text(value))) for name, value in use.filled.items()]
    arriving = clip(use.text_so_far, LONGEST_PREVIEW // 10, keep_end=True)
    return join(
        *(tag("div", remark, class_="jb-remark") for remark in use.remarks),
        bool(filled) and tag("div", tag("b", tr("Filled by the model")), *filled, class_="jb-remark jb-filled"),
        arriving and tag("div", tag("div", arriving, class_="jb-text jb-arriving"), class_="jb-scroll jb-follows"),
    )
