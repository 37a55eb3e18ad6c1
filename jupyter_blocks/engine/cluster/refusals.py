"""Why a firing could not run on the cluster. Trying again would not help with any of these."""

from __future__ import annotations

from ...core.errors import BlockInputError
from ...core.language import tr
from ...core.secrets.redaction import redact


def cannot_send(what: str, error: Exception) -> BlockInputError:
    return _with_remedy(tr("{what} cannot be pickled for the cluster: {reason}.", what=what, reason=error))


def cannot_arrive(what: str, error: Exception) -> BlockInputError:
    message = tr(
        "{what} cannot be unpickled: {reason}. The workers need the same Python and packages as the kernel.",
        what=what,
        reason=error,
    )
    return _with_remedy(message)


def _with_remedy(message: str) -> BlockInputError:
    return BlockInputError(f"{redact(message)} {tr('To keep the node in the kernel, use configure(local=True).')}")
