"""Having a model supply a block's inputs from what is known."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Mapping
from typing import Any

from ..core.block.base import Block
from ..core.firing.host import Host
from ..core.schemas.complaints import Complaint, joined
from ..core.secrets.redaction import redact
from .arguments import schema_for, wrong_names
from .describing import describe
from .model import Model
from .replies import MOST_COMPLAINTS, ReplyError

LONGEST_KNOWN = 24_000  # characters, for all that is known together
SHORTEST_SHARE = 400


async def propose(
    block: Block,
    names: Collection[str],
    known: Mapping[str, Any],
    secrets: Collection[str],
    check: Callable[[Mapping[str, Any]], list[Complaint]],
    host: Host,
) -> dict[str, Any]:
    """Valid values for those of the inputs `names` that follow from what is `known`, which has the nearest first.

    `check` says what is wrong with the block's inputs once some values are added. `secrets` are masked.
    """
    schema = schema_for(block, names)
    schema["required"] = []  # a model that must answer makes something up

    def accept(value: Any) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise ReplyError("It must be one JSON object.")
        # Whatever it says of the block's other inputs is dropped unread: they are a person's, or secret.
        offered = {name: item for name, item in value.items() if name in names or name not in block.input_pins}
        wrong = wrong_names(offered, schema)
        if wrong:
            raise ReplyError(" ".join(wrong[:MOST_COMPLAINTS]))
        values = {name: item for name, item in offered.items() if item is not None or _needs_null(block, name)}
        complaints = [each for each in check(values) if not each.place or each.place[0] in values]
        if values and complaints:
            raise ReplyError(redact(joined(complaints[:MOST_COMPLAINTS]), secrets))
        return values

    instructions = (
        f"Fill in the form {block.info('en').name!r} from the facts that the user gives. {block.description}\n"
        f"The fields, as a JSON Schema: {json.dumps(schema, ensure_ascii=False)}\n"
        f"Reply with one JSON object that has the values, under the keys {', '.join(map(json.dumps, names))}. "
        "Leave out a key if the facts do not tell its value."
    )
    share = max(LONGEST_KNOWN // max(len(known), 1), SHORTEST_SHARE)
    nearest = list(known.items())[: LONGEST_KNOWN // share]
    facts = "\n".join(f"{label}: {describe(value, secrets, share)}" for label, value in nearest)
    messages = [{"role": "system", "content": redact(instructions, secrets)}, {"role": "user", "content": facts}]
    values = await Model(host).json(messages, accept)
    pins = block.input_pins
    return {name: _typed(pins[name].adapter, values[name]) for name in names if name in values}


def _needs_null(block: Block, name: str) -> bool:
    """Mostly null means "unknown". For a required input that takes None, it is an answer."""
    spec = block.input_pins[name]
    return spec.required and type(None) in getattr(spec.annotation, "__args__", ())


def _typed(adapter: Any, value: Any) -> Any:
    """A date for its text, and so on. Anything that validation would alter stays as given, as it is run again."""
    try:
        typed = adapter.validate_python(value, by_name=True)
        is_settled = adapter.validate_python(typed, by_name=True) == typed
    except Exception:  # only the block's own validators take it
        return value
    return typed if is_settled else value
