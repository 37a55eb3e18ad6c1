"""Ordering and grouping rows. Each cell gets a whole number that stands for it, so no type needs its own way."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from ..._authoring import tr
from ..._shared.text_columns import TEXT
from .columns import cells_at, kind_of, plain

Codes: TypeAlias = np.ndarray[Any, Any]

_ORDERED_UNLIKE_THEIR_TEXT = ("bytes", "interval", "period")


def _comparable(column: pd.Series[Any]) -> pd.Series[Any]:
    if kind_of(column) == "text" and infer_dtype(column.dropna().head(1).astype(object)) in _ORDERED_UNLIKE_THEIR_TEXT:
        cells = column.astype(object) if isinstance(column.dtype, pd.CategoricalDtype) else column
        if infer_dtype(cells.dropna()) in _ORDERED_UNLIKE_THEIR_TEXT:
            return cells
    return plain(column)


def identities(column: pd.Series[Any]) -> Codes:
    """A number that equal cells share, counting up as they first appear, and -1 for an empty cell."""
    return _comparable(column).factorize()[0]


def ranks(column: pd.Series[Any], *, match_case: bool = True) -> Codes:
    """A number that equal cells share, counting up with their order, and -1 for an empty cell."""
    if getattr(column.dtype, "ordered", False) and isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.codes.to_numpy(dtype="int64")
    cells = _comparable(column)
    if not match_case and cells.dtype == TEXT:
        cells = cells.str.lower()
    return cells.factorize(sort=True)[0]


def sort_key(column: pd.Series[Any], descending: bool) -> Codes:
    """Ranks as people sort: whatever the letter case, and with empty cells last in both directions."""
    codes = ranks(column, match_case=False)
    most = codes.max(initial=0)
    return np.where(codes < 0, most + 1, most - codes if descending else codes)


def in_order(keys: Sequence[Codes]) -> Codes:
    """The rows' positions by the first key, with ties settled by the next, and at last as they came."""
    return np.lexsort(keys[::-1])


def combined(keys: Iterable[Codes], *, sort: bool) -> Codes:
    """A number that rows share if they agree in every key. There is at least one key."""
    codes, *others = keys
    for key in others:
        codes = pd.factorize(codes * (key.max(initial=0) + 2) + key + 1, sort=sort)[0]
    return codes


def first_rows(codes: Codes, count: int) -> Codes:
    """Where each of the numbers below `count` first appears."""
    rows = np.full(count, len(codes))
    np.minimum.at(rows, codes, np.arange(len(codes)))
    return rows


def places_in_runs(codes: Codes) -> Codes:
    """For each number, how many equal ones stand right before it."""
    rows = np.arange(len(codes))
    return rows - np.maximum.accumulate(np.where(np.diff(codes, prepend=-1) != 0, rows, 0))


@dataclass(frozen=True)
class Key:
    """A column's distinct cells in order, an empty one last, and for each row which of them it has."""

    codes: Codes
    cells: pd.Series[Any]

    @classmethod
    def of(cls, column: pd.Series[Any], match_case: bool, log: Callable[[str], object]) -> Key:
        if column.dtype == TEXT:  # the distinct texts are the cells, so their rows need not be looked for
            codes, texts = column.factorize(sort=True, use_na_sentinel=False)
            key = cls(codes, pd.Series(texts, name=column.name))
            return key if match_case else key._in_one_case(log)
        if isinstance(column.dtype, pd.CategoricalDtype):  # in the categories' own order, as pandas groups them
            codes = ranks(column.cat.codes.astype("Int64").where(column.notna()))
        else:
            codes = ranks(column)
        if codes.min(initial=0) < 0:
            codes = np.where(codes < 0, codes.max() + 1, codes)
        key = cls(codes, cells_at(column, first_rows(codes, codes.max(initial=-1) + 1)))
        return (
            key
            if match_case or infer_dtype(key.cells.dropna().astype(object)[:1]) != "string"
            else key._in_one_case(log)
        )

    def _in_one_case(self, log: Callable[[str], object]) -> Key:
        """With texts that differ only in letter case spelled as the commonest of them."""
        texts = plain(self.cells)
        words, distinct = texts.str.lower().factorize(use_na_sentinel=False)
        if len(distinct) == len(texts):
            return self
        commonest = in_order([-np.bincount(self.codes), first_rows(self.codes, len(texts))])
        usual = commonest[first_rows(words[commonest], len(distinct))][words]
        rare = commonest[usual[commonest] != commonest][0]
        about = {"name": repr(str(texts.name)), "rare": repr(texts[rare]), "usual": repr(texts[usual[rare]])}
        log(tr("In column {name}, {rare} counts as {usual}; 'Match case' keeps such values apart.", **about))
        kept, codes = np.unique(usual, return_inverse=True)
        return Key(codes[self.codes], cells_at(self.cells, kept))


class Groups:
    """Rows that agree in some columns, numbered in the order of those. With no columns, all rows are one group."""

    def __init__(self, keys: Sequence[Key], rows: int) -> None:
        self._keys = keys
        self.codes = combined([key.codes for key in keys], sort=True) if keys else np.zeros(rows, "int64")
        self.count = int(self.codes.max(initial=-1)) + 1 if keys else 1

    @classmethod
    def of(cls, table: pd.DataFrame, by: Sequence[Any], match_case: bool, log: Callable[[str], object]) -> Groups:
        return cls([Key.of(table[label], match_case, log) for label in by], len(table))

    @cached_property
    def first_rows(self) -> Codes:
        return first_rows(self.codes, self.count)

    def keys(self) -> list[pd.Series[Any]]:
        """For each of the columns, a cell for each group."""
        if len(self._keys) == 1:
            return [self._keys[0].cells]
        return [cells_at(key.cells, key.codes[self.first_rows]) for key in self._keys]

    def split(self, values: pd.Series[Any]) -> Any:
        """pandas' own groups of a column. As categories, they need not be found again."""
        groups: Any = pd.Categorical.from_codes(self.codes, pd.RangeIndex(self.count), validate=False)
        return values.groupby(groups, observed=False)
