"""Approval of a sensitive block's inputs before it runs."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import Mapping
from concurrent.futures import Future, InvalidStateError
from typing import Any

from ..errors import BlockInputError, BlocksError, RejectedError
from ..language import tr
from .host import Approver, Host


class Review:
    """One attempt of a sensitive block, waiting for a decision.

    review = run.reviews[0]
    review.approve(to="someone@example.com")     # with edits, or none; or review.reject("Too rude")
    """

    def __init__(self, node_id: str | None, block: Any, values: Mapping[str, Any]) -> None:
        self.node_id = node_id
        self.block = block
        self.inputs: dict[str, Any] = block.shown_values(values)
        self._decision: Future[Mapping[str, Any] | BlockInputError] = Future()

    def approve(self, /, **changes: Any) -> None:
        """Let the block run, with `changes` made to its inputs. Invalid changes raise, and the review stays open."""
        self.block.refuse_unknown_inputs(changes)
        message = self.block.input_schema.validate_data({**self.inputs, **changes}) if changes else None
        if message:
            raise BlockInputError(message)
        self._decide(changes)

    def reject(self, reason: str = "") -> None:
        """Fail this firing without running it."""
        self._decide(RejectedError(reason))

    @property
    def pending(self) -> bool:
        return not self._decision.done()

    def _decide(self, decision: Mapping[str, Any] | BlockInputError) -> None:
        try:
            self._decision.set_result(decision)
        except InvalidStateError:
            raise BlocksError(tr("This review is closed: it was decided, or its run was stopped.")) from None

    def __repr__(self) -> str:
        return f"<Review of {self.node_id or self.block.name}: {self.inputs!r}>"


async def decision_on(review: Review, approver: Approver, host: Host) -> Mapping[str, Any]:
    """The changes that the review was approved with. With no `approver`, wait for a person."""
    try:
        if approver is not None:
            verdict = await host.call(lambda: approver(review)) if callable(approver) else approver
            _apply(review, await verdict if inspect.isawaitable(verdict) else verdict)
        decision = await asyncio.wrap_future(review._decision) if review.pending else review._decision.result()
    finally:
        review._decision.cancel()
    if isinstance(decision, BlockInputError):
        raise decision
    return decision


def _apply(review: Review, verdict: Any) -> None:
    if not review.pending:  # the function called approve() or reject() itself
        return
    if isinstance(verdict, Mapping):
        review.approve(**verdict)
    elif verdict:
        review.approve()
    else:
        review.reject()
