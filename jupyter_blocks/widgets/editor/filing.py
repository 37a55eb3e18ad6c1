"""The flow's file as the editor shows it."""

from __future__ import annotations

import itertools
from pathlib import Path

from ...core.errors import EditError
from ...core.language import tr
from ...core.secrets.redaction import clip
from ...engine.planning.plan import Plan
from ...engine.sub_flow import SubFlowBlock
from ...flow import Flow, workspace_of
from ...formats.encoding.document import SUFFIX
from ...formats.flow_file.disk import resolved
from ...graph.paths import shortened
from ..messages import Notice, Offer

MOST_FILES = 200
LONGEST_BANNER = 2_000


def flow_files() -> list[str]:
    found = itertools.chain(Path().glob(f"*{SUFFIX}"), Path().glob(f"*/*{SUFFIX}"))
    return sorted(map(str, itertools.islice(found, MOST_FILES)))


def path_for(name: str, flow: Flow) -> Path:
    """Where Save writes. It never takes the place of another file."""
    path = resolved(name if name.lower().endswith(".json") else name + SUFFIX)
    if path.exists() and path != flow.path:
        raise EditError(tr("{file} exists already. Choose another name, or open it.", file=path.name))
    return path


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
    effects = _effects_text(workspace_of(flow).runner.plan()) if file.is_unconfirmed else ""
    text = " ".join(clip(each, LONGEST_BANNER) for each in (effects, file.message) if each)
    return Notice(text=text, is_error=file.state == "failed", offers=[]) if text else None


def _effects(plan: Plan, prefix: str = "") -> list[tuple[str, str]]:
    found: list[tuple[str, str]] = []
    for step in plan.steps.values():
        if isinstance(step.block, SubFlowBlock):
            found += _effects(step.block.plan, f"{prefix}{step.id}/")
        else:
            found += [(effect, prefix + step.id) for effect in step.effects]
    return found


def _effects_text(plan: Plan) -> str:
    found = _effects(plan)
    writers, callers = (
        ", ".join(node for effect, node in found if effect == kind) for kind in ("writes_files", "network")
    )
    sentences = [
        found and tr("This flow came from a file, and has not run yet."),
        writers and tr("Nodes that write files: {nodes}.", nodes=writers),
        callers and tr("Nodes that reach the network: {nodes}.", nodes=callers),
    ]
    return " ".join(str(each) for each in sentences if each)
