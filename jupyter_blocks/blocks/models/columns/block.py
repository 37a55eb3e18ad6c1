"""A block that adds columns to a table, which a language model fills in row by row."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ....ai.batch import Batch
from ....ai.pacing import Budget, Pace
from ....ai.stream import Message, Reply
from ....core.errors import BlockExecutionError
from ....core.firing.host import Host
from ....core.schemas.complaints import Complaint, refusal
from ..._authoring import BlockOutput, BlockSchemaInput, BlockSchemaOutput, SchemaField, in_thread, tr
from .._asking import MaxTokensInput, ModelBase, ModelInput, host_of, retries_field
from ._answers import Form, NewColumn, column_of
from ._prompts import prompts_for
from ._survey import Question, Survey

AT_ONCE, MOST_AT_ONCE = 8, 256
ERROR_COLUMN = "error"  # flows refer to it, so it is the same in every language
_EXAMPLE_REPLY = '{"mood": "good"}'


class _TaskInput(BlockSchemaInput):
    table: pd.DataFrame = SchemaField(description="The rows to ask about")
    prompt: str = SchemaField(
        description="What to ask about each row, with a column's name in double braces",
        placeholder="Is this review good or bad? {{ review }}",
        format="row-prompt",
    )
    columns: list[NewColumn] = SchemaField(
        title="New columns", description="What the model fills in for each row", min_length=1
    )
    sys_prompt: str = SchemaField(
        default="", title="System prompt", description="How the model should behave", format="long-text"
    )


class _LimitsInput(BlockSchemaInput):
    max_requests: int | None = SchemaField(
        default=None, ge=1, title="Request limit", description="Stop after this many requests, with the rows so far"
    )
    max_total_tokens: int | None = SchemaField(
        default=None, ge=1, title="Token limit", description="Send no more requests once this many tokens are used"
    )
    concurrency: int | None = SchemaField(
        default=None,
        ge=1,
        le=MOST_AT_ONCE,
        title="Requests at once",
        description="If empty, the node's Concurrency, or else 8",
    )
    retries: int = retries_field("How often to ask again if a reply does not fit")


class _ExampleBatch(Batch):
    def connected(self) -> Any:
        return contextlib.nullcontext()

    async def ask(self, messages: Sequence[Message], **options: Any) -> Reply:
        return Reply(_EXAMPLE_REPLY)


class AIColumnsBlock(ModelBase):
    """Asks a language model about each row of a table, and adds its answers as typed columns."""

    keeps_pieces = True

    class Input(_LimitsInput, MaxTokensInput, ModelInput, _TaskInput):
        pass

    class Output(BlockSchemaOutput):
        table: pd.DataFrame = SchemaField(
            description="The table with the new columns, and a column that says why a row has no answer"
        )

    def __init__(self) -> None:
        table = pd.DataFrame({"text": ["Lovely"]})
        super().__init__(
            "6f0d3b52-8a47-4c1e-b9d6-2e75a4c8f319",
            example_reply=_EXAMPLE_REPLY,
            concurrency=1,
            test_input={
                "table": table,
                "prompt": "Review: {{ text }}",
                "columns": [{"name": "mood", "choices": ["good", "bad"]}],
            },
            test_output=[("table", table.assign(mood="good", error=column_of([None], "text")))],
        )
        self.test_mock = {"batch_for": lambda _, host, pace, budget: _ExampleBatch(host, "", None, None, pace, budget)}

    def batch_for(self, choice: Input, host: Host, pace: Pace, budget: Budget) -> Batch:
        return Batch(host, choice.model, choice.credentials, choice.max_tokens, pace, budget)

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        table, host = input_data.table, host_of(kwargs)
        error_column = _error_column_beside(table, [each.name.strip() for each in input_data.columns])
        try:
            prompts = await in_thread(prompts_for, table, input_data.prompt, lambda: host.progress(None, ""))
        except BlockExecutionError as error:
            raise refusal([Complaint(("prompt",), str(error))]) from None
        form = Form(input_data.columns)
        system = f"{input_data.sys_prompt}\n{form.rules}".strip()
        question = Question(system, form, input_data.retries + 1, (system, input_data.model.strip()))
        pace, budget = _allowance(input_data, host)
        model = self.batch_for(input_data, host, pace, budget)
        survey = Survey(prompts.texts, question, host, pace, budget)
        await in_thread(survey.recall)
        await survey.ask(model)

        if prompts.blank_rows:
            model.remark(tr("Rows whose cells in the prompt are all empty: {count:,}.", count=prompts.blank_rows))
        if host.pieces and survey.kept_rows:
            host.pieces.note(tr("{kept:,} of {count:,} rows were kept.", kept=survey.kept_rows, count=len(table)))
        result = await in_thread(_with_answers, table, prompts.texts, survey, form, error_column)
        missing = int(result.iloc[:, -1].notna().sum())
        if missing:
            text = tr(
                "{missing:,} of {count:,} rows have no answer: see the column {name}.",
                missing=missing,
                count=len(table),
                name=repr(error_column),
            )
            host.fall_short(f"{survey.limit} {text}".strip())
        yield "table", result


def _with_answers(
    table: pd.DataFrame, prompts: list[str], survey: Survey, form: Form, error_column: str
) -> pd.DataFrame:
    unasked = tr("Not asked. {limit}", limit=survey.limit)
    errors = [None if each in survey.answers else survey.failures.get(each, unasked) for each in prompts]
    columns = form.columns_of([survey.answers.get(each) for each in prompts])
    result = table.copy(deep=False)
    for name, cells in {**columns, error_column: column_of(errors, "text")}.items():
        result[name] = cells.array  # by position, as row labels may repeat
    return result


def _allowance(limits: _LimitsInput, host: Host) -> tuple[Pace, Budget]:
    """One for the node's whole run, so that neither a stream of tables nor a retry multiplies a limit."""
    at_once = limits.concurrency or min(host.concurrency or AT_ONCE, MOST_AT_ONCE)
    most = limits.max_requests, limits.max_total_tokens
    fresh = Pace(at_once), Budget(*most)
    shared: tuple[Pace, Budget] = host.model_use.allowances.setdefault((host.node_id, at_once, most), fresh)
    return shared


def _error_column_beside(table: pd.DataFrame, new: Sequence[str]) -> str:
    """Its name. Refuses a new column that would replace another, or that other blocks could not tell from it."""
    taken = {str(label).strip().casefold() for label in (*table.columns, *filter(None, table.index.names))}
    for number, name in enumerate(new):
        if name.casefold() in taken:
            complaint = tr("There is a column {name} already: give the new one another name.", name=repr(name))
            raise refusal([Complaint(("columns", number, "name"), complaint)])
        taken.add(name.casefold())
    names = itertools.chain([ERROR_COLUMN], (f"{ERROR_COLUMN}_{number}" for number in itertools.count(2)))
    return next(name for name in names if name not in taken)
