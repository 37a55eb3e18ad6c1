"""What a block raised, as a sentence and a traceback that hold no secret."""

from __future__ import annotations

import re
import traceback
from pathlib import Path

from ..errors import BlockExecutionError
from ..kernel import cell_name
from ..secrets.redaction import redact, shows_secret

_PACKAGE = Path(__file__).parents[2]
_MACHINERY = (str(_PACKAGE / "core"), str(_PACKAGE / "engine"))
_FRAME = re.compile(r'File "([^"\n]+)"(?=, line \d)')


def as_execution_error(error: BaseException) -> BlockExecutionError:
    """Wrap `error`, keeping it as the cause unless printing it would show a secret."""
    text = traceback_of(error, redacted=False)
    leaks = shows_secret(text)
    if isinstance(error, BlockExecutionError) and not leaks:
        return error
    wrapped = BlockExecutionError(redact(_message_of(error)))
    if leaks:
        wrapped.add_note(redact(text))
    else:
        wrapped.__cause__ = _without_machinery(error)
    return wrapped


def _without_machinery(error: BaseException) -> BaseException:
    """A cell shows every frame of a cause, and those that led to the block's own code say nothing."""
    start = error.__traceback__
    while start is not None and start.tb_frame.f_code.co_filename.startswith(_MACHINERY):
        start = start.tb_next
    return error.with_traceback(start or error.__traceback__)


def _message_of(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.strerror}: {error.filename}"
    if isinstance(error, BaseExceptionGroup):
        return _message_of(error.exceptions[0])
    try:
        text = str(error).strip()
    except Exception:  # its class has a faulty `__str__`
        text = ""
    if type(error) in (KeyError, SystemExit) or not text:  # their text alone says nothing
        return f"{type(error).__name__}: {text}".removesuffix(": ")
    return text


def traceback_of(error: BaseException, *, redacted: bool = True) -> str:
    """The traceback, starting at the block's own code."""
    summary = traceback.TracebackException.from_exception(error)
    summary.stack[:] = [frame for frame in summary.stack if not frame.filename.startswith(_MACHINERY)]
    # Python would put the cause first, which is often deep inside a library.
    cause = summary.__cause__ or (None if summary.__suppress_context__ else summary.__context__)
    summary.__cause__ = summary.__context__ = None
    text = "".join(summary.format())
    if cause is not None:
        text += "".join(["\nIt followed from this:\n\n", *cause.format()])
    # In the text, as a worker's frames arrive only as that.
    text = _FRAME.sub(lambda frame: cell_name(frame[1]) or frame[0], text)
    return redact(text) if redacted else text
