"""Approval of a sensitive block's inputs before it runs."""

from __future__ import annotations

import asyncio
import inspect
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any, NamedTuple

from ..errors import BlockInputError, BlocksError, RejectedError
from ..language import tr
from .calls import Call, CallKey, NodeCalls, Result, Site
from .host import Approver, Host
from .validation import validated_inputs

_deciding = threading.RLock()


class Place(NamedTuple):
    """Which item of how many."""

    number: int
    total: int
    is_final: bool = True
    """False while more may come."""


class Review:
    """One attempt of a sensitive block, waiting for a decision.

    review = run.reviews[0]
    review.approve(to="someone@example.com")     # with edits, or none; or review.reject("Too rude")
    """

    def __init__(self, block: Any, values: Mapping[str, Any], data: Any = None) -> None:
        """`data` are the validated inputs of a call. A review without them only asks a question."""
        self.node_id: str | None = None
        self.block = block
        self.inputs: dict[str, Any] = block.shown_values(values)
        self.places: list[Callable[[], Place]] = []
        """Where it is in each stream around it, outermost first."""
        self.result: Result | None = None
        """Once it is decided: where the call's outputs go or, if it `is_skipped`, where they come from."""
        self.is_skipped = False
        self._data = data
        self._memory: tuple[NodeCalls, Site] | None = None
        self._withdrawal: BlockInputError | None = None
        self._waits_for_person = False
        self._decision: Future[Mapping[str, Any] | BlockInputError] = Future()

    def approve(self, /, **changes: Any) -> None:
        """Let the block run, with `changes` made to its inputs. Invalid changes raise, and the review stays open."""
        self.block.refuse_unknown_inputs(changes)
        message = self.block.input_schema.validate_data({**self.inputs, **changes}) if changes else None
        if message:
            raise BlockInputError(message)
        with _deciding:
            self._refuse_if_closed()
            if self._memory is not None:
                calls, site = self._memory
                keys = {site[1], self._key_with(changes)}
                call = Call(self.block.shown_values(changes))
                self.result = Result(call, [])
                calls.add(site, self.result)
                calls.running.add(call)
                for key in keys:
                    calls.log.add(key, call)
            self._decision.set_result(changes)

    def reject(self, reason: str = "") -> None:
        """Fail this firing without running it."""
        with _deciding:
            self._refuse_if_closed()
            self._decision.set_result(RejectedError(reason))

    def skip(self, *, others_too: bool = False) -> None:
        """Give the outputs of the earlier call, and do not repeat it; with `others_too`, nor any of the node's."""
        with _deciding:
            self._refuse_if_closed()
            result = self._memory and self._memory[0].result_for(self._memory[1])
            if self._memory is None or result is None:
                raise BlocksError(tr("This call has no earlier result to use. Approve or reject it."))
            calls, site = self._memory
            self.result, self.is_skipped = result, True
            calls.add(site, result)
            calls.skipped.append(result.call)
            if others_too:
                calls.settle_all()
            self._decision.set_result(result.call.changes)

    @property
    def pending(self) -> bool:
        return not self._decision.done()

    @property
    def earlier(self) -> Call | None:
        """The flow's earlier call of this block with these inputs: when it was `approved`, and its `outcome`."""
        return self.earlier_with({})

    def earlier_with(self, changes: Mapping[str, Any]) -> Call | None:
        """As `earlier`, for edited inputs, which must be valid."""
        return None if self._memory is None else self._memory[0].log.find(self._key_with(changes))

    def _key_with(self, changes: Mapping[str, Any]) -> CallKey:
        if self._memory is not None and not changes:
            return self._memory[1][1]
        return CallKey.of(self.block, validated_inputs(self.block, {**self.inputs, **changes}))

    @property
    def can_skip(self) -> bool:
        return self._memory is not None and self._memory[0].result_for(self._memory[1]) is not None

    # For the engine

    def recall(self, calls: NodeCalls) -> None:
        """Remember the call among `calls`, and skip it at once if it belongs to work that is being resumed."""
        if self._data is not None:
            site = self.node_id, CallKey.of(self.block, self._data)
            self._memory = calls, site
            if calls.settled_result(site):
                self.skip()

    def withdraw(self, reason: str) -> None:
        """Fail the firing, if it waits for a person or comes to. That is no rejection, which a block may act on."""
        with _deciding:
            self._withdrawal = BlockInputError(reason)
            if self._waits_for_person and self.pending:
                self._decision.set_result(self._withdrawal)

    def end_call(self, error: BaseException | None) -> None:
        """Note how the approved call went, if there was one."""
        if self._memory is not None and self.result is not None and not self.is_skipped:
            call = self.result.call
            self._memory[0].running.discard(call)
            if isinstance(error, BlocksError):
                call.outcome, call.error = "failed", str(error)
            else:
                call.outcome = "done" if error is None else "stopped"

    def _refuse_if_closed(self) -> None:
        if not self.pending:
            raise BlocksError(tr("This review is closed: it was decided, or its run was stopped."))

    def __repr__(self) -> str:
        return f"<Review of {self.node_id or self.block.name}: {self.inputs!r}>"


async def decision_on(review: Review, approver: Approver, host: Host) -> Mapping[str, Any]:
    """The changes that the review was approved with. With no `approver`, wait for a person."""
    try:
        if approver is None:
            review._waits_for_person = True
            if review._withdrawal is not None:
                review.withdraw(str(review._withdrawal))
        elif review.pending:
            verdict = await host.call(lambda: approver(review), is_capped=False) if callable(approver) else approver
            _apply(review, await verdict if inspect.isawaitable(verdict) else verdict)
        if review.pending:
            await asyncio.shield(asyncio.wrap_future(review._decision))  # only the lock's holder may cancel it
        decision = review._decision.result()
    finally:
        with _deciding:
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
