"""`BlockForm`: a block's form, its Run button and its outputs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import ipywidgets
import traitlets

from ...core.block.examples import examples_of
from ...core.block.kinds import BlockType
from ...core.errors import BlocksError, EditError, NotFoundError, suggest
from ...core.firing.host import Approver
from ...core.kernel import after_cell
from ...core.language import tr
from ...core.schemas.drafts import Draft
from ...core.schemas.fields import UNSET
from ...core.types.values import same
from ...engine.run import Run
from ...flow import Flow, workspace_of
from ...graph.edits.nodes import change_node, set_inputs, store_values
from ...graph.widget_nodes import WidgetSourceBlock, is_widget
from ...node import Node
from ..live import Follower
from ..markup import join, tag
from ..outputs.node_outputs import NodeOutputs
from ..page import PageSupport, Panel
from ..parts import Exact, Stack, button, shared, unshare_looks
from .description import DescriptionFiller
from .focus import focus
from .node_fields import NodeFields
from .reruns import predecessor_of
from .row_trial import row_trial


class _Controls(Mapping[str, Any]):
    def __init__(self, form: BlockForm) -> None:
        self._form = form

    def __getitem__(self, name: str) -> Any:
        fields = self._form._inputs.fields
        if name not in fields.visible:
            raise NotFoundError(f"The form shows no field {name!r}. {suggest(name, fields.visible)}")
        if name not in fields.rows:
            fields.build_advanced()
        unshare_looks(fields.rows[name].control)
        return fields.rows[name].control

    def __iter__(self) -> Iterator[str]:
        return iter(self._form._inputs.fields.visible)

    def __len__(self) -> int:
        return len(self._form._inputs.fields.visible)


class BlockForm(Stack):
    """The form of a block, of a flow's input nodes, or of a node. It is an ipywidgets widget.

    form = jb.BlockForm(repeat, text="ab")
    form.run()[form.outputs.result]
    """

    value = Exact(None, help="{field: value}. Fields that an assignment leaves out go back to their defaults.")
    errors = traitlets.Dict(read_only=True, help="{field: message}; empty when the form is valid.")

    _follower: Follower | None = None

    def __init__(self, block: Any, /, **inputs: Any) -> None:
        node = block.set(**inputs) if isinstance(block, Node) else Flow().add(block, **inputs)
        super().__init__([], "jb-root", "jb-form", layout=ipywidgets.Layout())
        self._is_standalone = node is not block
        if self._is_standalone and node.block.block_type is BlockType.AGENT:
            workspace_of(node).runner.output_node = node.id
        self._joined: Flow | None = None
        self._predecessor: BlockForm | None = None
        self._bind(node)
        if self._is_standalone:
            self._predecessor = predecessor_of(self, node.block.id)
        if self._predecessor is not None:
            after_cell.add(self._take_over)

    def _bind(self, node: Node) -> None:
        self._node, self._workspace = node, workspace_of(node)
        self._workspace.runner.catch_up()
        if self._follower is not None:
            self._follower.stop()
        self._refused_in: object = None
        """The state of the flow that the refusal is about."""
        self._title, self._refusal = Panel("jb-title"), Panel("jb-note")
        self._inputs = NodeFields(self._workspace, node.id, self._publish)
        self._run_button = button(tr("Run"), self._start, "jb-primary", "jb-icon-run")
        self._stop_button = button(tr("Stop"), self._workspace.runner.stop, "jb-icon-stop", disabled=True)
        self._example_button: Any = None
        reset = button(tr("Reset"), self._reset, "jb-quiet")
        filler = DescriptionFiller(self._workspace, node.id, self._inputs)
        extras: list[Any] = [*row_trial(self._workspace, node.id, self._inputs), filler]
        buttons = [self._run_button, self._stop_button, *(each.button for each in extras), reset]
        self._actions = Stack(buttons, "jb-actions")
        outputs = NodeOutputs(self._workspace, node.id, form=self if self._is_standalone else None, warns=True)
        self.replace([shared(PageSupport), self._title, self._inputs, self._actions, *extras, self._refusal, outputs])
        self._follower = Follower(self._workspace, self._draw)
        self._follower.draw_now()
        self._publish()

    def _draw(self) -> None:
        self._workspace.runner.catch_up()
        node = self._workspace.graph.nodes.get(self._node.id)
        self._stop_button.disabled = not self._workspace.runner.active
        self._run_button.disabled = node is None
        if self._refused_in != self._flow_state():
            self._refusal.value = ""
        if node is not None:
            name, description = node.block.info()
            self._title.value = join(
                tag("div", name, not self._is_standalone and tag("code", node.id), class_="jb-name"),
                description and tag("div", description, class_="jb-help"),
            )
            self._offer_example(bool(examples_of(node.block)))

    def _offer_example(self, has_one: bool) -> None:
        if has_one != (self._example_button is not None):
            run, stop, *others = (each for each in self._actions.children if each is not self._example_button)
            self._example_button = button(tr("Fill example"), self._fill_example, "jb-quiet") if has_one else None
            self._actions.replace([run, stop, *[self._example_button] * has_one, *others])

    def _publish(self) -> None:
        self._refusal.value = ""
        self.set_trait("errors", dict(self._inputs.errors))
        type(self).value.announce(self, self._inputs.values())

    @traitlets.validate("value")
    def _assign(self, proposal: Any) -> Any:
        values = proposal.value
        if not isinstance(values, Mapping):
            raise EditError(f"A form's value is a dict of its fields, not {type(values).__name__}.")
        self._store(values)
        return self._inputs.values()

    def _store(self, values: Mapping[str, Any]) -> None:
        block, stored, current = self._node.block, self._node.values, self._inputs.values()
        block.refuse_unknown_inputs(values)
        changes = {}
        for name, spec in block.input_pins.items():
            value = values.get(name, values.get(spec.info.alias or name, UNSET))
            is_left_out = value is UNSET and isinstance(stored.get(name), Draft)  # a blank one is not in `current`
            if is_left_out or not same(value, current.get(name, UNSET)):
                changes[name] = value
        store_values(self._workspace.graph, self._node.id, changes)

    def _fill_example(self) -> None:
        secrets = self._node.block.secret_inputs({})
        kept = {name: value for name, value in self.value.items() if name in secrets or name.endswith("credentials")}
        self._store({**examples_of(self._node.block)[0], **kept})

    def _reset(self) -> None:
        self._inputs.reveal = False
        store_values(self._workspace.graph, self._node.id, dict.fromkeys(self._node.values, UNSET))
        self._inputs.sync(afresh=True)

    def _reveal(self) -> None:
        self._inputs.reveal = True
        self._inputs.sync()

    def _flow_state(self) -> object:
        return self._workspace.graph.version, self.last_run, len(self._workspace.runner.active)

    def _start(self) -> None:
        self._reveal()
        if self.errors:
            self._inputs.seek()
            return
        try:
            self._workspace.runner.start_or_join(from_node=self._node.id)
        except BlocksError as error:
            self._refused_in = self._flow_state()
            self._refusal.value = tag("div", error, class_="jb-error", role="alert")
            focus(self._refusal)

    def run(self, *, check: bool = True, approve: Approver = None) -> Run:
        """Do what the Run button does, and wait: run this node, the stale ones above it, and those below it.

        Below it, nodes that are not filled in or that may not start unasked are left stale.
        """
        self._reveal()
        return self._workspace.runner.run(from_node=self._node.id, check=check, approve=approve)

    @property
    def last_run(self) -> Run | None:
        return self._workspace.runner.last_run

    @property
    def controls(self) -> Mapping[str, Any]:
        """Each visible field's widget, whose `value` is the field's."""
        return _Controls(self)

    @property
    def inputs(self) -> Any:
        return self._node.inputs

    @property
    def outputs(self) -> Any:
        return self._node.outputs

    def _join_flow(self, flow: Flow, node_id: str | None, inputs: Mapping[str, Any]) -> Node:
        """`flow.add(form)`: from now on the form shows a node of `flow`, with the values and widgets that it had."""
        node, graph = self._node, self._workspace.graph
        if graph is workspace_of(flow).graph and node.id in graph.nodes and node_id in (None, node.id):
            return flow.add(node.block, node.id, **{**graph.nodes[node.id].passed, **inputs})
        own, earlier = self._own_inputs(), self._predecessor
        if node_id is None and earlier is not None and earlier._joined is flow and earlier._is_in_its_flow:
            node_id = earlier._node.id
        return self._show_node_of(flow, flow.add(node.block, node_id, **{**own, **inputs}))

    def _take_over(self) -> None:
        """The cell ran again, and the form that it made before is a node with wires. This one is now that node."""
        after_cell.remove(self._take_over)
        earlier, self._predecessor = self._predecessor, None
        flow = earlier._joined if earlier is not None and earlier._is_in_its_flow else None
        if earlier is not None and flow is not None and self._is_standalone and self.comm is not None:
            block, graph, node_id = self._node.block, earlier._workspace.graph, earlier._node.id
            wired = {link.target.pin for link in graph.inbound(node_id)}
            inputs = dict.fromkeys(block.input_pins, UNSET) | self._own_inputs()
            with graph.edit():
                if graph.nodes[node_id].block is not block:
                    change_node(graph, node_id, block=block)
                set_inputs(
                    graph, node_id, {pin: each for pin, each in inputs.items() if pin not in wired or is_widget(each)}
                )
            self._show_node_of(flow, flow[node_id])

    def _show_node_of(self, flow: Flow, node: Node) -> Node:
        self._is_standalone, self._joined = False, flow
        self._bind(node)
        return node

    @property
    def _is_in_its_flow(self) -> bool:
        return self._node.id in self._workspace.graph.nodes

    def _own_inputs(self) -> dict[str, Any]:
        node, graph = self._node, self._workspace.graph
        own = {name: value for name, value in node.values.items() if name in node.block.input_pins}
        for link in graph.inbound(node.id):
            source = graph.nodes[link.source.node_id].block
            if isinstance(source, WidgetSourceBlock) and not link.target.path:
                own[link.target.pin or ""] = source.widget
        return own

    def close(self) -> None:
        if self._follower is not None and self.comm is not None:
            self._follower.stop()
            self.layout.close()
        super().close()

    def __repr__(self) -> str:
        return f"<BlockForm of {self._node.id}>"
