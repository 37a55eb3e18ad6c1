"""How a node fires, as fields of its form: what `Node.configure` sets in code."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import ipywidgets
from pydantic import BaseModel

from ...core.block.kinds import BlockType
from ...core.language import later, tr, translate
from ...core.schemas.fields import UNSET, SchemaField, specs_of
from ...core.schemas.schema import check_values
from ...core.secrets.redaction import clip
from ...graph.data import NodeData, Options
from ...graph.edits.nodes import change_node
from ...graph.nesting import inner_graph
from ...graph.titles import short_name
from ...workspace import Workspace
from ..forms.control import Scope
from ..forms.fields import Fields
from ..markup import tag
from ..messages import Command
from ..page import Panel
from ..parts import Stack, button, make, set_class

LONGEST_NAMES = 200
_DEFAULTS = Options()._asdict()


def _field(default: Any, title: str, description: str, **options: Any) -> Any:
    return SchemaField(default, title=title, description=description, advanced=False, **options)


class _Shown(BaseModel):
    cache: bool = _field(False, later("Keep results"), later("The same inputs then get the same answer, from disk"))
    retries: int = _field(0, later("Retries"), later("How often a failed firing is tried again"), ge=0)
    timeout: float | None = _field(
        None,
        later("Timeout"),
        later("The seconds that one attempt may take"),
        placeholder=later("No limit"),
        gt=0,
        allow_inf_nan=False,
    )
    concurrency: int | None = _field(
        None,
        later("Concurrency"),
        later("How many items it works on at once"),
        placeholder=later("As its block says"),
        ge=1,
    )
    auto_run: bool = _field(True, later("Run after edits"), later("While the flow's Auto-run is on"))


def _chosen(node: NodeData) -> dict[str, Any]:
    """The options that are not at their defaults."""
    values = {name: getattr(node.options, name) for name in _Shown.model_fields}
    return {name: value for name, value in values.items() if value not in (_DEFAULTS[name], float("inf"))}


class NodeOptions(Stack):
    """Its fields are built when it is first unfolded. It starts unfolded if an option is set."""

    def __init__(self, workspace: Workspace, node_id: str) -> None:
        self._workspace, self._graph, self._node_id = workspace, workspace.graph, node_id
        self._fields: Fields | None = None
        self._shown = _chosen(self._graph.node(node_id))
        self._is_open = False
        self._toggle = button(tr("Run options"), self._fold_or_unfold, "jb-toggle", "jb-disclosure")
        self._section = Stack([], "jb-fields", "jb-advanced", "jb-invisible")
        super().__init__([self._toggle, self._section], "jb-fields")
        if self._shown:
            self._fold_or_unfold()

    def _fold_or_unfold(self) -> None:
        self._is_open = not self._is_open
        if self._fields is None:
            self._fields = Fields(specs_of(_Shown), Scope(translate), self._edited, self._shown)
            self._section.replace([self._fields])
            self.draw()
        set_class(self._toggle, "jb-open", self._is_open)
        set_class(self._section, "jb-invisible", not self._is_open)

    def _edited(self, name: str, value: Any) -> None:
        """What is no valid option stays in its field, with the reason, and is not stored."""
        node = self._graph.nodes.get(self._node_id)
        if self._complain() & {name} or node is None:
            return
        value = _DEFAULTS[name] if value is UNSET else getattr(_Shown.model_validate({name: value}), name)
        if name == "cache" and value == self._is_cached_unasked(node):
            value = None
        if value != getattr(node.options, name):
            changed = {name: value}
            self._shown = {key: each for key, each in (self._shown | changed).items() if each != _DEFAULTS[key]}
            change_node(self._graph, self._node_id, options=node.options._replace(**changed))

    def _is_cached_unasked(self, node: NodeData) -> bool:
        """By its block's or its flow's say."""
        if node.block.keeps_results is not None:
            return node.block.keeps_results
        graphs = (self._graph, self._workspace.outermost.graph, inner_graph(node.block))
        return any(graph and graph.cache for graph in graphs) and not node.block.gives_live_results(node.values)

    def _complain(self) -> set[object]:
        assert self._fields is not None
        complaints = check_values(_Shown, self._fields.given)
        self._fields.complain(complaints, reveal=True)
        return {complaint.place[0] for complaint in complaints}

    def draw(self) -> None:
        step = self._workspace.runner.plan().steps.get(self._node_id)
        if step is None:
            return
        chosen = _chosen(step.data)
        is_changed, self._shown = chosen != self._shown, chosen
        if self._fields is None:
            return
        if is_changed:  # by undo, a cell or another editor
            self._fields.show(chosen)
            self._complain()
        row = self._fields.row("auto_run")
        row.set_blocked("" if step.is_harmless else tr("An edit never starts this block."))
        row.show(step.starts_unasked)
        is_border = step.block.block_type in (BlockType.INPUT, BlockType.OUTPUT)
        is_never_kept = step.inner is None and (is_border or step.block.acts_outside(step.stored))
        is_asked = step.data.options.cache
        row = self._fields.row("cache")
        row.set_blocked(tr("This block runs each time.") if is_never_kept else "")
        row.show(not is_never_kept and (self._is_cached_unasked(step.data) if is_asked is None else is_asked))


class CacheSection(Stack):
    """The flow's own switch for the cache, which holds for the nodes that do not say."""

    def __init__(self, workspace: Workspace, perform: Callable[[Command], None]) -> None:
        self._graph, self._runner = workspace.graph, workspace.runner
        self._unkept_run: object = None
        reminder = Panel(value=tag("div", tr("The results so far were not kept."), class_="jb-help"))
        run_all = button(tr("Run all and keep them"), lambda: perform({"type": "run_all"}))
        self._offer = Stack([reminder, Stack([run_all], "jb-actions")])
        self._file = workspace.file
        self._missed = Panel()
        label = tr("Keep the flow's results")
        self._switch = make(ipywidgets.Checkbox, "jb-checkbox", description=label, indent=False)
        self.draw()
        self._switch.observe(self._switched, "value")
        about = tr("On this computer, so that a stopped run goes on where it was, and results outlast a restart")
        parts = [self._switch, Panel(value=tag("div", about, class_="jb-help")), self._offer, self._missed]
        super().__init__(parts, "jb-page-section")

    def _switched(self, _: object) -> None:
        if self._switch.value != self._graph.cache:
            self._unkept_run = self._runner.last_run
            self._graph.set_cache(self._switch.value)
            self.draw()

    def draw(self) -> None:
        self._switch.value = self._graph.cache
        is_due = self._graph.cache and self._unkept_run is not None and self._unkept_run is self._runner.last_run
        set_class(self._offer, "jb-invisible", not is_due)
        note = self._note_on_misses() if self._file.is_unconfirmed else ""
        self._missed.value = note and tag("div", note, class_="jb-remark", role="status")
        set_class(self._missed, "jb-invisible", not note)

    def _note_on_misses(self) -> str:
        names = [short_name(node) for node in self._graph.some_nodes(self._runner.restorer.missed)]
        if not names:
            return ""
        if self._runner.last_run is None:
            return tr("No kept results fit this flow. A change to its files or code outdates them, as does an upgrade.")
        return tr(
            "No kept results fit {nodes}. A change to files or code outdates them, as does an upgrade.",
            nodes=clip(", ".join(names), LONGEST_NAMES),
        )
