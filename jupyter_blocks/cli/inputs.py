"""`--input name=value`: text from a shell as the value that an input node wants."""

from __future__ import annotations

import json
import os
from pathlib import Path, PurePath
from typing import Any

from ..blocks.control.inputs import FilesInputBlock
from ..core.errors import BlockInputError, suggest
from ..core.language import tr
from ..core.schemas.complaints import doubt_about_whole
from ..core.secrets.redaction import remember
from ..engine.planning.plan import Step
from ..engine.sweep.typed import classes_fed, classes_taken
from ..flow import Flow, workspace_of
from ..graph.paths import is_address


def read_inputs(flow: Flow, pairs: list[str]) -> dict[str, Any]:
    steps = {step.input_name: step for step in workspace_of(flow).runner.plan().input_steps}
    inputs: dict[str, Any] = {}
    for number, pair in enumerate(pairs, 1):
        name, equals, text = pair.partition("=")
        if not equals:  # not repeated here, since it may be a secret
            raise BlockInputError(tr("Input {number} has no name. Write --input name=value.", number=number))
        if name not in steps:
            raise BlockInputError(f"{tr('The flow has no input {name}.', name=repr(name))} {suggest(name, steps)}")
        if isinstance(steps[name].block, FilesInputBlock):
            inputs.setdefault(name, []).append(from_shell(text))
            continue
        if name in inputs:
            raise BlockInputError(tr("The input {name} is given twice.", name=repr(name)))
        if steps[name].stored.get("secret"):
            remember([text])
        inputs[name] = _value(steps[name], text)
    return inputs


def from_shell(text: str) -> str:
    """A name typed in a shell means the file in the shell's folder."""
    return text if is_address(text) or not text else str(Path(os.path.expanduser(text)).absolute())  # noqa: PTH111


def _value(step: Step, text: str) -> Any:
    """Text where the node or what it feeds takes text; otherwise JSON, if it is that."""
    classes = classes_taken(step, "value")
    if any(issubclass(cls, PurePath) for cls in classes | classes_fed(step)):
        return from_shell(text)
    if str in classes or step.stored.get("secret"):
        return text
    if classes == {int} and (doubt := doubt_about_whole(text)):
        raise BlockInputError(f"{step.input_name}: {doubt}")
    try:
        return json.loads(text, parse_constant=int)  # which refuses them: NaN and Infinity are words here
    except (ValueError, RecursionError):
        return text
