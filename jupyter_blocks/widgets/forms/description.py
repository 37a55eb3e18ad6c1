"""Filling a form from a description: a model proposes values, and a person accepts them."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from concurrent.futures import Future
from typing import Any

import ipywidgets

from ...core.errors import BlocksError
from ...core.firing.host import Host
from ...core.firing.loop import call_soon, engine_loop
from ...core.language import tr
from ...core.schemas.complaints import Complaint
from ...core.schemas.model_pins import is_open_to_models
from ...core.schemas.schema import check_values
from ...engine.firing.filling import secrets_of
from ...engine.planning.privacy import known_fields
from ...graph.edits.nodes import store_values
from ...graph.paths import anchored
from ...workspace import Workspace
from ..markup import join, tag
from ..outputs.model_use import short_text, tokens_text
from ..page import Panel
from ..parts import Stack, button, make, set_class
from .focus import focus
from .node_fields import NodeFields
from .wires import columns_of, latest_on

LONGEST_DESCRIPTION = 20_000  # characters


class DescriptionFiller(Stack):
    """Empty until its `button` is pressed."""

    def __init__(self, workspace: Workspace, node_id: str, fields: NodeFields) -> None:
        super().__init__([], "jb-describe", "jb-invisible")
        self._workspace, self._node_id, self._fields = workspace, node_id, fields
        self._asking: Future[None] | None = None
        self._proposed: dict[str, tuple[Any, Any]] = {}
        """Each field's value, and its checkbox."""
        self.button = button(tr("Fill from a description"), self._toggle, "jb-quiet")
        set_class(self.button, "jb-invisible", not workspace.graph.node(node_id).block.input_pins)

    def _toggle(self) -> None:
        if self.children:
            self._put_away()
            return
        self._text = make(
            ipywidgets.Textarea,
            "jb-input",
            description=tr("Description"),
            placeholder=tr("Say in your own words what the fields should be"),
            rows=2,
        )
        self._propose_button = button(tr("Propose"), self._propose)
        self._accept_button = button(tr("Accept"), self._accept, "jb-invisible")
        self._note, self._list = Panel("jb-note"), Stack([], "jb-proposals")
        actions = [self._accept_button, self._propose_button, button(tr("Cancel"), self._put_away, "jb-quiet")]
        self.replace([self._text, self._list, self._note, Stack(actions, "jb-actions")])
        self._say(tr("The description and the form's values, secrets aside, go to the language model."))
        self.remove_class("jb-invisible")
        focus(self._text)

    def _put_away(self) -> None:
        self._stop_asking()
        self._proposed = {}
        self.add_class("jb-invisible")
        self.replace([])
        focus(self.button)

    def _stop_asking(self) -> None:
        asking, self._asking = self._asking, None
        if asking is not None:
            asking.cancel()

    def _say(self, text: str, *, is_error: bool = False) -> None:
        kind, role = ("jb-error", "alert") if is_error else ("jb-help", "status")
        self._note.value = tag("div", text, class_=kind, role=role)

    def _open_fields(self) -> list[str]:
        node = self._workspace.graph.nodes.get(self._node_id)
        pins = node.block.input_pins.items() if node else ()
        secret = node.block.secret_inputs(node.values) if node else ()
        unset = self._fields.unset()
        return [name for name, spec in pins if name in unset and name not in secret and is_open_to_models(spec)]

    def _propose(self) -> None:
        self._stop_asking()
        self._show({})
        description, names = self._text.value.strip(), self._open_fields()
        if not description:
            self._say(tr("Write a description first."), is_error=True)
        elif len(description) > LONGEST_DESCRIPTION:
            self._say(tr("A description has at most {limit:,} characters.", limit=LONGEST_DESCRIPTION), is_error=True)
        elif not names:
            self._say(tr("No field is left for a model to fill. Clear one, or press Reset."), is_error=True)
        else:
            self._say(tr("Asking the model…"))
            self._ask(description, names)

    def _ask(self, description: str, names: list[str]) -> None:
        workspace, host = self._workspace, Host()
        plan = workspace.runner.plan()
        step, links = plan.steps[self._node_id], workspace.graph.inbound(self._node_id)
        block, wired = step.block, {link.target.pin or "" for link in links}
        values = {name: value for name, value in step.stored.items() if name not in names}
        known = {"Description": description, **known_fields(step, values)}
        columns = columns_of([*(latest_on(workspace, link) for link in links), *values.values()])
        if columns:
            known["Columns of the table"] = columns
        secrets = secrets_of(plan, workspace.records)

        def check(proposed: Mapping[str, Any]) -> list[Complaint]:
            return check_values(block.input_schema, anchored(block, {**values, **proposed}, step.folder), wired)

        async def ask() -> None:
            try:
                proposed, problem = await workspace.services.fill(block, names, known, secrets, check, host), ""
            except BlocksError as error:
                proposed, problem = {}, str(error)
            if self._asking is not asking or self.comm is None:
                return
            self._show(proposed)
            if proposed:
                self._say(f"{tr('Untick what you do not want.')} ({tokens_text(host.model_use)})")
            else:
                self._say(problem or tr("The model found no values in the description."), is_error=True)

        def start() -> None:
            task = asyncio.create_task(ask())
            asking.add_done_callback(lambda _: loop.call_soon_threadsafe(task.cancel))

        loop, asking = engine_loop(), Future[None]()
        self._asking = asking
        call_soon(loop, start)

    def _show(self, proposed: Mapping[str, Any]) -> None:
        self._proposed, rows = {}, []
        for name, value in proposed.items():
            title = self._fields.fields.title(name)
            box = make(ipywidgets.Checkbox, "jb-checkbox", description=title, value=True, indent=False)
            self._proposed[name] = value, box
            rows.append(Stack([box, Panel(value=join(tag("code", short_text(value, 2_000))))], "jb-proposal"))
        self._list.replace(rows)
        set_class(self._accept_button, "jb-invisible", not proposed)

    def _accept(self) -> None:
        still_open = self._open_fields()  # a field may have been typed in while the model thought
        chosen = {name: value for name, (value, box) in self._proposed.items() if box.value and name in still_open}
        if chosen:
            store_values(self._workspace.graph, self._node_id, chosen)
        self._put_away()

    def close(self) -> None:
        self._stop_asking()
        super().close()
