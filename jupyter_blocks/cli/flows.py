"""`jupyter blocks check`, `convert` and `history`"""

from __future__ import annotations

import dataclasses
from pathlib import Path

from ..core.errors import FlowFileError
from ..core.language import tr, translate
from ..core.secrets.redaction import redact
from ..flow import Flow, workspace_of
from ..formats.encoding.notices import warn
from ..formats.encoding.text import laid_out
from ..formats.flow_file.disk import resolved
from ..formats.flow_file.writing import Writer
from ..store.history import runs_of
from .inputs import read_inputs
from .printing import output_to_stderr, print_json, print_text

FORMATS = {".json": "flow", ".py": "python", ".svg": "svg"}


def check(path: Path, inputs: list[str], *, trust: bool) -> int:
    """An input that a run must be given is no fault of the file, so it is only mentioned."""
    with output_to_stderr():
        flow = Flow.load(path, trust=trust)
        given = read_inputs(flow, inputs)
        steps = workspace_of(flow).runner.plan().input_steps
        needed = {
            step.input_name or "": None for step in steps if step.needs_run_input and step.input_name not in given
        }
        problems = flow.problems(given | needed)
    for problem in problems:
        print(redact(str(problem)))
    if not problems:
        print(
            tr("{path} can run: {nodes} nodes, {links} links.", path=path, nodes=len(flow.nodes), links=len(flow.links))
        )
    if needed:
        print(tr("A run needs these inputs: {names}.", names=", ".join(needed)))
    return 1 if problems else 0


def convert(path: Path, target: Path | None, output: Path | None, to: str | None, *, force: bool, trust: bool) -> int:
    target = output or target
    kind = to or (FORMATS.get(target.suffix.lower()) if target else "flow")
    if kind is None:
        raise FlowFileError(tr("End the name {path} in .flow.json, .py or .svg, or give --to.", path=target))
    if target and target.exists() and not force:
        raise FlowFileError(tr("{path} exists already. Pass --force to replace it.", path=target))
    with output_to_stderr():
        flow = Flow.load(path, trust=trust)
    if kind == "flow" and target:
        flow.save(target, overwrite=True)
        return 0
    if kind == "flow":
        writer = Writer()
        text = laid_out(writer.document(workspace_of(flow).graph))
        warn(writer.omissions)
    else:
        text = flow.to_python() if kind == "python" else flow.to_svg() + "\n"
    if target:
        target.write_text(text, encoding="utf-8")
    else:
        print_text(text)
    return 0


def history(path: Path, limit: int, *, as_json: bool) -> int:
    runs = runs_of(resolved(path))
    if not runs and not path.exists():
        raise FlowFileError(tr("There is no file {path}, and no run of it was recorded.", path=path))
    runs = runs[: max(limit, 0)]
    if as_json:
        print_json([dataclasses.asdict(run) for run in runs])
        return 0
    for run in runs:
        print(f"{run.started:%Y-%m-%d %H:%M:%S}  {translate(run.status):<9}  {run.duration:8.2f} s  {run.id}")
        for node_id, message in run.errors.items():
            print(f"    {node_id}: {' '.join(message.split())}")
    if not runs:
        print(tr("No run of {path} was recorded.", path=path))
    return 0
