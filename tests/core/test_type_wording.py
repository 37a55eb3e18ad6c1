"""Types in everyday words."""

import datetime
import enum
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, Literal

import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks.core.types.wording import plain_type_name


@pytest.mark.parametrize(
    ("annotation", "words"),
    [
        (pd.DataFrame | None, "table"),
        (Annotated[str, "note"], "text"),
        (bool, "yes/no"),
        (int | str, "integer / text"),
        (list[pd.DataFrame], "table list"),
        (list[list[int]], "list"),
        (tuple[int, str], "list"),
        (dict[str, Any], "dictionary"),
        (Literal["a", "b"], "choice"),
        (enum.StrEnum("Size", "small large"), "choice"),
        (datetime.datetime, "date and time"),
        (Path, "file"),
        (Any, "any"),
        (None, "None"),
        (Fraction, "Fraction"),
    ],
)
def test_a_type_has_an_everyday_word_or_keeps_its_name(annotation, words):
    assert plain_type_name(annotation) == words


def test_the_words_are_translated(monkeypatch):
    monkeypatch.setattr(jb.settings, "language", "zh")
    assert plain_type_name(list[str]) == "文本列表"
