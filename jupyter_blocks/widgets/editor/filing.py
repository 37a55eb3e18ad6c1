"""The flow's file as the editor shows it."""

from __future__ import annotations

import itertools
import os
from pathlib import Path

from ...core.errors import EditError
from ...core.language import tr
from ...engine.plan import Plan
from ...engine.sub_flow import SubFlowBlock
from ...flow import Flow
from ..markup import clip
from ..messages import Notice, Offer

SUFFIX = ".flow.json"
MOST_FILES = 200
LONGEST_BANNER = 2_000


def flow_files() -> list[str]:
    found = itertools.chain(Path().glob(f"*{SUFFIX}"), Path().glob(f"*/*{SUFFIX}"))
    return sorted(map(str, itertools.islice(found, MOST_FILES)))


def new_path(typed: str, flow: Flow) -> Path:
    """Where Save writes. It never takes the place of another file."""
    name = typed.strip()
    if not name:
        raise EditError(tr("Type a name for the file."))
    path = Path(name if name.lower().endswith(".json") else name + SUFFIX).expanduser()
    if os.path.lexists(path) and path.resolve() != flow.path:
        raise EditError(tr("{file} exists already. Choose another name, or open it.", file=path))
    return path


def banner_of(flow: Flow) -> Notice | None:
    file = flow._file
    if file.state == "conflict":
        offers = [
            Offer(label=tr("Load the file"), command={"type": "reload"}),
            Offer(label=tr("Overwrite the file"), command={"type": "overwrite"}),
        ]
        return Notice(text=file.message, is_error=True, offers=offers)
    if file.is_unconfirmed and (effects := _effects_text(flow._runner.plan())):
        return Notice(text=clip(effects, LONGEST_BANNER), is_error=False, offers=[])
    return Notice(text=file.message, is_error=file.state == "failed", offers=[]) if file.message else None


def _effects(plan: Plan, prefix: str = "") -> list[tuple[str, str]]:
    found: list[tuple[str, str]] = []
    for step in plan.steps.values():
        if isinstance(step.block, SubFlowBlock):
            found += _effects(step.block._plan, f"{prefix}{step.id}/")
        else:
            found += [(effect, prefix + step.id) for effect in step.block.effects_for(step.stored)]
    return found


def _effects_text(plan: Plan) -> str:
    found = _effects(plan)
    writers, callers = (", ".join(node for effect, node in found if effect == kind) for kind in ("writes_files", "network"))
    sentences = [
        found and tr("This flow came from a file, and has not run yet."),
        writers and tr("Nodes that write files: {nodes}.", nodes=writers),
        callers and tr("Nodes that reach the network: {nodes}.", nodes=callers),
    ]
    return " ".join(str(each) for each in sentences if each)
