"""Getting an answer to each of many prompts, from the cache or from the model."""

from __future__ import annotations

import asyncio
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from ....ai.batch import Batch, RequestError
from ....ai.pacing import Budget, LimitError, Pace
from ....ai.refusals import was_cut
from ....ai.replies import ReplyError
from ....core.firing.host import Host
from ....core.secrets.redaction import clip
from ..._authoring import BlockExecutionError, tr
from .._asking import message
from ._answers import Answer, Form

MOST_REFUSALS = 10  # in a row, before the server has answered anything
MOST_REFUSALS_LATER = 100
LONGEST_QUOTE = 200
REPORT_SECONDS = 0.25


class Question(NamedTuple):
    """What all the prompts have in common."""

    system: str
    form: Form
    attempts: int
    identity: tuple[Any, ...]
    """All that an answer depends on, besides its prompt and the server."""


class Survey:
    def __init__(self, prompts: Sequence[str], question: Question, host: Host, pace: Pace, budget: Budget) -> None:
        self._rows = Counter(prompts)
        self._question, self._host, self._pace, self._budget = question, host, pace, budget
        self.answers: dict[str, Answer] = {}
        self.failures: dict[str, str] = {}
        self.limit = ""
        """Says which limit stopped it, if one did."""
        self.kept_rows = 0
        self._total, self._done = len(prompts), 0
        self._asked = self._to_ask = self._refusals = 0
        self._has_replied = False
        self._began = 0.0
        self._options = {"response_format": question.form.response_format}

    def recall(self) -> None:
        """On a thread."""
        pieces = self._host.pieces
        if pieces is None:
            return
        for prompt, rows in self._rows.items():
            answer = pieces.read((self._question.identity, prompt))
            if answer is not None:
                self.answers[prompt] = answer
                self.kept_rows = self._done = self._done + rows
                self._host.progress(self._done / self._total, "")  # which raises after Stop

    async def ask(self, model: Batch) -> None:
        missing = [prompt for prompt in self._rows if prompt not in self.answers]
        if not missing:
            return
        self._to_ask, queue = len(missing), iter(missing)
        async with model.connected():
            self._began = time.monotonic()
            self._report()
            at_once = min(self._pace.most_at_once, len(missing))
            workers = [asyncio.create_task(self._work(model, queue)) for _ in range(at_once)]
            try:
                working = set(workers)
                while working:
                    ended, working = await asyncio.wait(working, timeout=REPORT_SECONDS, return_when="FIRST_EXCEPTION")
                    for worker in ended:
                        worker.result()
                    self._report()
            finally:
                for worker in workers:
                    worker.cancel()
                await asyncio.gather(*workers, return_exceptions=True)

    async def _work(self, model: Batch, queue: Iterator[str]) -> None:
        for prompt in queue:
            try:
                self.answers[prompt], is_in_doubt = await self._answer(model, prompt)
            except LimitError as limit:  # the requests that are under way are paid for, so the others go on
                self.limit = str(limit)
                return
            except ReplyError as error:
                self.failures[prompt] = str(error)
            except RequestError as error:
                self.failures[prompt] = str(error)
                self._count_refusal(error)
            else:
                pieces, key = self._host.pieces, (self._question.identity, prompt)
                if pieces is not None and not is_in_doubt:
                    await self._host.call(partial(pieces.write, key, self.answers[prompt]))
            self._asked += 1
            self._done += self._rows[prompt]

    def _count_refusal(self, error: RequestError) -> None:
        """A server that turns down every row has a fault that no row has."""
        self._refusals += 1
        is_hopeless = self._refusals >= min(MOST_REFUSALS, self._to_ask) and not (self._has_replied or self.answers)
        if is_hopeless:
            raise BlockExecutionError(tr("No row got a reply. {reason}", reason=error)) from None
        if self._refusals >= MOST_REFUSALS_LATER:
            text = tr("The last {count} rows got no reply. {reason}", count=self._refusals, reason=error)
            raise BlockExecutionError(text) from None

    async def _answer(self, model: Batch, prompt: str) -> tuple[Answer, bool]:
        """And whether it came with a remark, which an answer from the cache would lack."""
        question = self._question
        if not prompt.strip():
            raise ReplyError(tr("There is nothing to ask: the prompt is empty."))
        messages = [*message("system", question.system), *message("user", prompt)]
        for _ in range(question.attempts):
            reply = await model.ask(messages, **self._options)
            self._has_replied, self._refusals = True, 0
            try:
                return question.form.answer_in(reply), bool(reply.odd_ending) or was_cut(messages, reply.prompt_tokens)
            except ReplyError as error:
                complaint = str(error)
            messages += message("assistant", reply.said.strip() or "…")
            messages += message("user", f"{complaint} Send the corrected JSON, and nothing else.")
        said = clip(" ".join(reply.said.split()), LONGEST_QUOTE)
        failure = tr("No usable reply (attempts: {count}). {reason}", count=question.attempts, reason=complaint)
        raise ReplyError(f"{failure} {said and tr('The last was: {reply}', reply=said)}".strip())

    def _report(self) -> None:
        budget, pause = self._budget, self._pace.pause_left
        parts = [tr("{done:,} of {count:,} rows", done=self._done, count=self._total)]
        if budget.tokens:
            parts.append("≈ " * budget.is_estimate + tr("{count:,} tokens", count=budget.tokens))
        if pause:
            parts.append(tr("the server is busy: waiting {time}", time=_duration(pause)))
        elif 0 < self._asked < self._to_ask:
            to_go = self._to_ask - self._asked
            if budget.most_requests is not None:
                to_go = min(to_go, budget.most_requests - budget.requests)
            left = (time.monotonic() - self._began) / self._asked * to_go
            parts.append(tr("{time} left", time=_duration(left)))
        self._host.progress(self._done / self._total, " · ".join(parts))


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(round(seconds), 1)} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
