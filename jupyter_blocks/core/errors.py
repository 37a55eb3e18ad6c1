"""The package's errors and warnings. Each is exported, as `jb.EditError` and so on.

BlocksError
├── BlockDefinitionError      a block is written wrongly
├── BlockCheckError           a block's example gave other outputs than it should
├── BlockExecutionError       one firing of a block failed
│   ├── BlockInputError       ... before it ran, so trying again is pointless
│   │   └── RejectedError     ... because a reviewer said no
│   └── ai.ReplyError         ... because a model's reply held no usable value
├── EditError                 a flow refused an edit
├── FlowError                 a run failed or could not start
├── FlowFileError             a flow cannot be read from a file, or saved to one
│   └── ConflictError         ... because someone else changed the file
├── NotFoundError             no such block, node, pin or value
│   └── PinNotFoundError      ... also an AttributeError, for `node.outputs.name`
└── WaitError                 a wait would hang
    └── WaitTimeoutError      ... or ran out of time

UserWarning
├── EditWarning               code or a redefined block changed what was made by hand
├── FlowFileWarning           a flow and its file are not quite the same
└── StoreWarning              the store cannot be used, and runs go on unrecorded
"""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from typing import Any

from .language import tr

MOST_NAMES_LISTED = 12


class BlocksError(Exception):
    """Base of every error that jupyter_blocks raises."""


class BlockDefinitionError(BlocksError):
    """A block breaks a rule of how blocks are written."""


class BlockCheckError(BlocksError, AssertionError):
    """A block's example gave other outputs than its `test_output`."""


class BlockExecutionError(BlocksError):
    """A firing failed. The exception that the block raised, if any, is the `__cause__`."""


class BlockInputError(BlockExecutionError, ValueError):
    """A firing's inputs were invalid or were not approved."""

    _complaints: tuple[Any, ...] = ()
    """What is wrong with which pin, for a view that puts each at its field. See `complaints.refusal`."""


class RejectedError(BlockInputError):
    """A reviewer rejected a firing."""

    def __init__(self, reason: str = "") -> None:
        super().__init__(f"{tr('Rejected in review.')} {reason}".strip())
        self.reason = reason


class EditError(BlocksError, ValueError):
    """An edit was refused, and the flow is as it was."""


class FlowFileError(BlocksError, ValueError):
    """A flow could not be read or saved. The file and the flow are as they were."""


class ConflictError(FlowFileError):
    """The file is not as this flow last read or wrote it."""


class NotFoundError(BlocksError, KeyError):
    """Something was asked for by a name that nothing has."""

    __str__ = BlocksError.__str__  # KeyError would put the sentence in quotes


class PinNotFoundError(NotFoundError, AttributeError):
    """A node has no pin of that name."""


class WaitError(BlocksError, RuntimeError):
    """A call could not wait for a run, or stopped waiting."""


class WaitTimeoutError(WaitError, TimeoutError):
    """A wait ran out of time. The run goes on."""


class FlowError(BlocksError):
    """A run failed, or the flow could not start. `run` is the run, with its errors and partial results."""

    def __init__(self, message: str, run: Any = None) -> None:
        super().__init__(message)
        self.run = run


class EditWarning(UserWarning):
    """A cell that was run again changed something that it does not spell out."""


class FlowFileWarning(UserWarning):
    """Something was left out of a file, or does not fit the blocks as they are now."""


class StoreWarning(UserWarning):
    """The store cannot be used."""


def suggest(name: object, known: Iterable[object]) -> str:
    """The sentence that follows "there is no such name": the nearest name, or else what there is."""
    names = [str(each) for each in known]
    by_lower = {each.lower(): each for each in names}
    nearest = difflib.get_close_matches(str(name).lower(), by_lower, n=1)
    if nearest:
        return tr("Did you mean {name}?", name=repr(by_lower[nearest[0]]))
    if not names:
        return tr("There are none.")
    more = ", …" if len(names) > MOST_NAMES_LISTED else ""
    return tr("Choose from: {names}.", names=", ".join(names[:MOST_NAMES_LISTED]) + more)
