"""The approved calls of sensitive blocks, remembered so that none is made twice by mistake."""

from __future__ import annotations

import datetime
from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from ..language import tr
from ..schemas.schema import BlockOutputEntry
from ..types.fingerprints import fingerprint

Outcome: TypeAlias = Literal["failed", "stopped", "running", "done"]

MOST_CALLS_LOGGED = 100_000
_WEIGHTS: dict[Outcome, int] = {"failed": 0, "stopped": 1, "running": 2, "done": 3}


@dataclass(frozen=True, slots=True)
class CallKey:
    """Equal for calls of one block with equal inputs."""

    block_id: str
    inputs: bytes
    opaque: list[Any] = field(compare=False)

    @classmethod
    def of(cls, block: Any, data: Any) -> CallKey:
        """`data` are the validated inputs. A default that is made afresh, such as the time, makes no new call."""
        inputs = {
            name: getattr(data, spec.attribute)
            for name, spec in block.input_pins.items()
            if spec.info.default_factory is None or spec.attribute in data.model_fields_set
        }
        opaque: list[Any] = []
        return cls(block.id, fingerprint(inputs, opaque), opaque)


@dataclass(eq=False, slots=True)
class Call:
    """An approved call. One that was `stopped` before it ended may have had its effect or not."""

    changes: Mapping[str, Any]
    """What the reviewer edited."""
    approved: datetime.datetime = field(default_factory=datetime.datetime.now)
    outcome: Outcome = "running"
    error: str = ""

    @property
    def time_text(self) -> str:
        return f"{self.approved:%Y-%m-%d %H:%M:%S}"


@dataclass(eq=False, slots=True)
class Result:
    """What a call gave, which stands in for it when it is not repeated."""

    call: Call
    outputs: list[BlockOutputEntry]
    is_settled: bool = False
    """It is taken without asking."""


class CallLog:
    """The calls of one flow, whichever node or run made them. It keeps no outputs."""

    def __init__(self) -> None:
        self._calls: OrderedDict[CallKey, list[Call]] = OrderedDict()

    def add(self, key: CallKey, call: Call) -> None:
        earlier = self.find(key)
        self._calls[key] = [call, earlier] if earlier else [call]
        self._calls.move_to_end(key)
        if len(self._calls) > MOST_CALLS_LOGGED:
            self._calls.popitem(last=False)

    def find(self, key: CallKey) -> Call | None:
        """The latest of the calls that are surest to have had their effect."""
        return max(self._calls.get(key, ()), key=lambda call: _WEIGHTS[call.outcome], default=None)


Site: TypeAlias = tuple[str | None, CallKey]
"""The path of the node or tool that asked, and what it asked for."""


class NodeCalls:
    """The calls made under one node in one run, and the results that the run before it left."""

    def __init__(self, log: CallLog) -> None:
        self.log = log
        self.running: set[Call] = set()
        self.skipped: list[Call] = []
        self._made: dict[Site, list[Result]] = {}
        self._inherited: dict[Site, list[Result]] = {}

    def inherit(self, before: NodeCalls, *, was_finished: bool, resumes: bool) -> None:
        """A run that `resumes` unfinished work takes what was done as settled. Otherwise each repeat is asked about."""
        resumes = resumes and not was_finished
        for results in [before._made] if was_finished else [before._made, before._inherited]:
            for site, found in list(results.items()):
                self._inherited.setdefault(site, []).extend(
                    Result(each.call, each.outputs, resumes and (each.is_settled or results is before._made))
                    for each in list(found)
                    if each.call.outcome == "done"
                )

    def result_for(self, site: Site) -> Result | None:
        inherited = self._inherited.get(site)
        if inherited:
            return inherited[0]
        return next((each for each in reversed(self._made.get(site, ())) if each.call.outcome == "done"), None)

    def settled_result(self, site: Site) -> Result | None:
        inherited = self._inherited.get(site)
        return inherited[0] if inherited and inherited[0].is_settled else None

    def settle_all(self) -> None:
        for results in list(self._inherited.values()):
            for result in results:
                result.is_settled = True

    def add(self, site: Site, result: Result) -> None:
        """Each earlier result serves one item, so of two equal items of which one was done, the other is left."""
        if self._inherited.get(site):
            del self._inherited[site][0]
        self._made.setdefault(site, []).append(result)

    @property
    def note(self) -> str:
        if not self.skipped:
            return ""
        latest = max(self.skipped, key=lambda call: call.approved)
        return tr(
            "Already done and not repeated: {count}, the last at {time}. The earlier results are used.",
            count=f"{len(self.skipped):,}",
            time=latest.time_text,
        )
