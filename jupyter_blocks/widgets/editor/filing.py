"""The flow's file as the editor shows it."""

from __future__ import annotations

import itertools
import os
import re
from pathlib import Path

from ...core.errors import EditError
from ...core.language import tr
from ...core.secrets.redaction import clip
from ...engine.planning.plan import Plan
from ...engine.sub_flow import SubFlowBlock
from ...flow import Flow, workspace_of
from ...formats.encoding.document import SUFFIX
from ...formats.flow_file.disk import resolved
from ...graph.graph import Graph
from ...graph.paths import shortened
from ...graph.titles import short_name
from ..messages import Notice, Offer, Unsaved

MOST_FILES = 200
LONGEST_BANNER = 2_000


def flow_files() -> list[str]:
    """Flow files, and after them the other JSON files here, which may be another tool's."""
    own = itertools.chain(Path().glob(f"*{SUFFIX}"), Path().glob(f"*/*{SUFFIX}"))
    others = (path for path in Path().glob("*.json") if not path.name.endswith(SUFFIX))
    return [name for found in (own, others) for name in sorted(map(str, itertools.islice(found, MOST_FILES)))]


def name_to_save(flow: Flow) -> str:
    if flow.path and not workspace_of(flow).file.is_foreign:
        return shortened(flow.path, Path.cwd()).as_posix()
    return (re.sub(r"[\W_]+", "-", flow.name.lower()).strip("-") or "flow") + SUFFIX


def free_name(flow: Flow) -> str:
    """For a save that asks nothing."""
    stem = name_to_save(flow).removesuffix(SUFFIX)
    names = (f"{stem}-{number}{SUFFIX}" if number > 1 else stem + SUFFIX for number in itertools.count(1))
    return next(name for name in names if not os.path.lexists(name))


def path_for(name: str, flow: Flow) -> Path:
    """Where Save writes. It never takes the place of another file."""
    path = resolved(name if name.lower().endswith(".json") else name + SUFFIX)
    if path.exists() and (path != flow.path or workspace_of(flow).file.is_foreign):
        raise EditError(tr("{file} exists already. Choose another name, or open it.", file=path.name))
    return path


def loss_by_opening(name: str, flow: Flow) -> Unsaved | None:
    """What no file holds of the flow as it is now."""
    workspace = workspace_of(flow)
    file, names = workspace.file, {"flow": flow.name, "file": name}
    if file.state == "saved" and file.message:
        text = tr("Opening {file} loses what the file of {flow} could not hold.", **names)
        return Unsaved(text=f"{text} {clip(file.message, LONGEST_BANNER)}", file=name, can_be_saved=False)
    if file.state == "saved" or not (flow.nodes or workspace.history().done):
        return None
    text = tr("{flow} has edits that are not saved. Opening {file} discards them.", **names)
    return Unsaved(text=text, file=name, can_be_saved=True)


def code_to_open(path: Path) -> str:
    return f"jb.Flow.open({shortened(path, Path.cwd()).as_posix()!r})"


def banner_of(flow: Flow) -> Notice | None:
    file = workspace_of(flow).file
    if file.state == "conflict":
        offers = [
            Offer(label=tr("Load the file"), command={"type": "reload"}),
            Offer(label=tr("Overwrite the file"), command={"type": "overwrite"}),
        ]
        return Notice(text=file.message, is_error=True, offers=offers)
    effects = _effects_text(workspace_of(flow).runner.plan(), workspace_of(flow).graph) if file.is_unconfirmed else ""
    text = " ".join(clip(each, LONGEST_BANNER) for each in (effects, file.message) if each)
    return Notice(text=text, is_error=file.state == "failed", offers=[]) if text else None


def _effects(plan: Plan, graph: Graph, prefix: str = "") -> list[tuple[str, str]]:
    found: list[tuple[str, str]] = []
    for step in plan.steps.values():
        effects = step.effects
        if not effects:
            continue
        name = prefix + short_name(graph.nodes.get(step.id, step.data))  # a plan outlives a change of title
        if isinstance(step.block, SubFlowBlock):
            found += _effects(step.block.plan, step.block.graph, f"{name} › ")
        else:
            found += [(effect, name) for effect in effects]
    return found


def _effects_text(plan: Plan, graph: Graph) -> str:
    found = _effects(plan, graph)
    writers, callers = (
        ", ".join(node for effect, node in found if effect == kind) for kind in ("writes_files", "network")
    )
    sentences = [
        found and tr("This flow has not run since it was opened."),
        writers and tr("Nodes that write files: {nodes}.", nodes=writers),
        callers and tr("Nodes that reach the network: {nodes}.", nodes=callers),
    ]
    return " ".join(str(each) for each in sentences if each)
