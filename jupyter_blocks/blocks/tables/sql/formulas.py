"""A block that works out a new column by a formula, which is one expression of DuckDB's SQL."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ....core.errors import suggest
from ....core.types.isolation import own_table
from ..._authoring import (
    Block,
    BlockCategory,
    BlockExecutionError,
    BlockOutput,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    tr,
)
from ..._shared.rows import flat
from ._arrow import Log
from ._sandbox import Sandbox, SqlFault, alike, folded, open_sandbox, quoted, span_in
from ._spreadsheet import INSTEAD, spreadsheet_call
from ._stopping import Interrupter, interruptibly
from ._volatile import is_volatile

_BEFORE = "SELECT "
_ROW = "jupyter_blocks_row"


class FormulaError(BlockExecutionError):
    """`formula[start:end]` is at fault, where `span` is `(start, end)`; it is None if the place is unknown."""

    def __init__(self, message: str, span: tuple[int, int] | None = None) -> None:
        super().__init__(message)
        self.span = span


class AddColumnBlock(Block):
    """Adds a column that a formula works out from the others."""

    class Input(BlockSchemaInput):
        table: pd.DataFrame = SchemaField(description="The table to change")
        name: str = SchemaField(description="The new column's name; a column of that name is replaced", pattern=r"\S")
        formula: str = SchemaField(
            description="Names with spaces go in \"double quotes\", and text in 'single quotes'",
            placeholder='("unit price" - cost) / "unit price"',
            format="formula",
        )

    class Output(BlockSchemaOutput):
        table: pd.DataFrame = SchemaField(description="The changed table")

    def __init__(self) -> None:
        super().__init__(
            id="c4e0a9b3-57d2-4f86-8a1c-3b9d6e27f5a0",
            categories={BlockCategory.DATA},
            streams=False,
            is_common=True,
            test_input={"table": pd.DataFrame({"kg": [3, 5]}), "name": "g", "formula": "kg * 1000"},
            test_output=[("table", pd.DataFrame({"kg": [3, 5], "g": [3000, 5000]}))],
        )

    def gives_live_results(self, values: Mapping[str, Any]) -> bool:
        return is_volatile(values.get("formula"))

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        table, name, log = input_data.table, input_data.name.strip(), kwargs["context"].log
        column = await interruptibly(lambda interrupter: _evaluate(table, input_data.formula, interrupter, log))
        label = next((label for label in table.columns if str(label) == name), name)
        if label in table.columns:
            log(tr("The column {name} was replaced.", name=repr(name)))
        changed = own_table(table)
        changed[label] = column
        yield "table", changed


def evaluate_formula(table: pd.DataFrame, formula: str, *, timeout: float | None = None) -> pd.Series[Any]:
    """The formula's value for each row, with the table's index. Whatever is wrong raises a `FormulaError`."""
    interrupter = Interrupter()
    timer = threading.Timer(timeout or 0, interrupter.interrupt)
    if timeout is not None:
        timer.start()
    try:
        return _evaluate(table, formula, interrupter, log=lambda note: None)
    finally:
        timer.cancel()


def _evaluate(table: pd.DataFrame, formula: str, interrupter: Interrupter, log: Log) -> pd.Series[Any]:
    formula = re.sub(r"^(\s*)=", r"\1 ", formula)  # as in a spreadsheet; the space keeps the places of faults right
    names: list[str] = []
    try:
        columns = flat(table)
        names = list(columns.columns)
        with open_sandbox(interrupter, log) as sandbox:
            used = _columns_used(_parse(sandbox, formula), names)
            sandbox.add_table("data", _widened(columns[used]).assign(**{_ROW: np.arange(len(table))}))
            result = sandbox.run(f"{_BEFORE}{formula}\nAS jupyter_blocks_value, {_ROW} FROM data", {})
    except SqlFault as fault:
        known = _unquoted_name(formula, names, fault) or _spreadsheet_function(formula)
        raise known or _explained(fault, formula, names) from None
    except FormulaError:
        raise
    except BlockExecutionError as error:
        raise FormulaError(str(error)) from None
    if not result[_ROW].is_monotonic_increasing:  # a window gives the rows in an order of its own
        result = result.sort_values(_ROW)
    if not np.array_equal(result[_ROW], np.arange(len(table))):
        raise FormulaError(tr("A formula must give one value for each row."))
    return result.iloc[:, 0].set_axis(table.index).rename(None)


def _widened(table: pd.DataFrame) -> pd.DataFrame:
    """DuckDB computes in a column's own type, in which 100 + 100 or an unsigned 1 - 2 may have no room."""
    kinds = {name: column.dtype for name, column in table.items()}
    narrow = [name for name, kind in kinds.items() if kind.kind in "iu" and getattr(kind, "itemsize", 8) < 8]
    return table.astype(dict.fromkeys(narrow, "Int64"))


def _parse(sandbox: Sandbox, formula: str) -> list[dict[str, Any]]:
    """Every part of the formula's syntax tree."""
    import duckdb

    if not formula.strip():
        raise FormulaError(tr("Enter a formula."))
    statements = sandbox.syntax_tree(_BEFORE + formula)["statements"]
    not_one = FormulaError(tr("A formula is one expression, such as price * count. For more, use 'Query tables'."))
    try:
        duckdb.SQLExpression(formula)  # which refuses a list and a second statement
    except duckdb.Error:
        raise not_one from None
    select = statements[0]["node"]
    if select["type"] != "SELECT_NODE" or select["from_table"]["type"] != "EMPTY" or select["modifiers"]:
        raise not_one
    [expression] = select["select_list"]
    if expression["alias"]:
        start = formula.rfind(expression["alias"])
        message = tr(
            "{word} does not belong here. A column's name with spaces goes in double quotes.",
            word=repr(expression["alias"]),
        )
        raise FormulaError(message, (start, start + len(expression["alias"])) if start >= 0 else None)
    parts = list(_parts_of(expression))
    for part in parts:
        if part.get("class") in ("STAR", "PARAMETER", "POSITIONAL_REFERENCE"):
            span = span_in(formula, part["query_location"] - len(_BEFORE), part.get("query_location_length"))
            raise FormulaError(tr("A formula must call each column by its name."), span)
    return parts


def _parts_of(tree: Any) -> Iterator[dict[str, Any]]:
    pending = [tree]
    while pending:
        part = pending.pop()
        if isinstance(part, dict):
            yield part
            pending += part.values()
        elif isinstance(part, list):
            pending += part


def _columns_used(parts: list[dict[str, Any]], names: list[str]) -> list[str]:
    """Only these go to DuckDB, so the others cost nothing, and `a` can mean a where there is also an A."""
    words = {word for part in parts if part.get("class") == "COLUMN_REF" for word in part["column_names"]}
    # In `town.upper()`, the parser takes the column for a schema.
    calls = [part for part in parts if part.get("class") == "FUNCTION"]
    words |= {word for call in calls for word in (call["catalog"], call["schema"]) if word}
    used: dict[bytes, list[str]] = {}
    for word in sorted(words):
        meant = [word] if word in names else [name for name in names if folded(name) == folded(word)]
        group = used.setdefault(folded(word), [])
        group += [name for name in meant if name not in group]
        if len(group) > 1:
            raise alike(group)
    return [name for group in used.values() for name in group]


def _without_quotes(formula: str) -> str:
    return re.sub(r"""'[^']*'?|"[^"]*"?|--.*""", lambda part: "\0" * len(part[0]), formula)


def _spreadsheet_function(formula: str) -> FormulaError | None:
    span = spreadsheet_call(_without_quotes(formula))
    if span is None:
        return None
    name = formula[slice(*span)].upper()
    message = tr("Formulas have no function {name}. Write it like this: {example}", name=name, example=INSTEAD[name])
    return FormulaError(message, span)


def _unquoted_name(formula: str, names: list[str], fault: SqlFault) -> FormulaError | None:
    """DuckDB takes such a name for several words, and complains of one of them."""
    if not (fault.kind == "COLUMN_NOT_FOUND" or fault.reason.startswith(("syntax error", "Referenced table"))):
        return None
    bare = _without_quotes(formula)
    for name in sorted(names, key=len, reverse=True):
        if name.isidentifier() or not any(map(str.isalpha, name)):
            continue
        found = re.search(rf"[\[`]?(?<!\w){re.escape(name)}(?!\w)[\]`]?", bare, re.IGNORECASE)
        if found:
            message = tr("Write this column's name in double quotes: {name}", name=quoted(name))
            return FormulaError(message, found.span())
    return None


def _explained(fault: SqlFault, formula: str, names: list[str]) -> FormulaError:
    span = None
    if fault.span and len(_BEFORE) <= fault.span[0] <= len(_BEFORE) + len(formula):
        span = fault.span[0] - len(_BEFORE), min(fault.span[1] - len(_BEFORE), len(formula))
    if fault.reason.startswith("unterminated") and span:
        span = span[0], len(formula)
    if fault.reason == "syntax error at end of input":
        span = len(formula.rstrip()) - 1, len(formula.rstrip())
    return FormulaError(_reason_for(fault, formula[slice(*span)] if span else "", names), span)


def _reason_for(fault: SqlFault, culprit: str, names: list[str]) -> str:
    if fault.kind == "COLUMN_NOT_FOUND":
        missing = f"{tr('The table has no column {name}.', name=repr(fault.name))} {suggest(fault.name, names)}"
        return f"{missing} {tr('Text goes in single quotes.')}" if culprit.startswith('"') else missing
    if fault.reason.startswith("unterminated"):
        return tr("A quote or a comment is opened but never closed.")
    if fault.reason.startswith("syntax error") and culprit:
        return tr("The formula is incomplete or wrong near {part}.", part=repr(culprit))
    if "GROUP BY clause" in fault.reason:
        return tr("A summary of all rows needs OVER () behind it, as in amount / sum(amount) OVER ().")
    if fault.kind == "Permission":
        return tr("A formula cannot reach files or the network.")
    if fault.kind == "Interrupt" or fault.kind == "INTERRUPT":
        return tr("The query was stopped.")
    call = re.search(r"No function matches the given name and argument types '(.+?)\((.*)\)'", fault.reason)
    if call:
        return tr(
            "{function} does not take {types}. CAST(x AS DOUBLE) makes a number, and CAST(x AS VARCHAR) a text; "
            "|| joins texts.",
            function=repr(call[1]),
            types=f"({call[2].replace('_LITERAL', '')})",
        )
    return tr("The formula failed: {reason}", reason=fault.reason)
