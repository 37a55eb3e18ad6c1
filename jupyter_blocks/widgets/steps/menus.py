"""A viewer's menus of steps, and what it says once one is taken. `js/src/support/menus.ts` opens them."""

from __future__ import annotations

import itertools
import json
from collections.abc import Sequence

from markupsafe import Markup

from ...core.errors import BlocksError
from ...core.language import tr
from ...core.secrets.redaction import clip
from ...graph.edits.undo import Edit
from ...graph.titles import short_name
from ..markup import join, tag
from ..messages import Menu
from ..outputs.viewer import Origin, Source
from ..page import PageSupport, Panel
from ..parts import shared
from .step import Choice, Step, add_step

LONGEST_HEADING = 60


def origin_for_steps(source: Source) -> Origin | None:
    return source.origin if source.origin and source.origin.takes_steps else None


class Steps(Panel):
    """It is empty until a step is taken."""

    def __init__(self) -> None:
        super().__init__("jb-steps", choose=self._choose, undo_step=self._undo)
        self._serial = 0
        self._offered: tuple[Origin | None, Sequence[Choice]] = (None, ())
        self._taken: tuple[Origin, Edit] | None = None

    def open_menu(
        self, asker: Panel, heading: str, origin: Origin | None, choices: Sequence[Choice], *rest: object
    ) -> None:
        """Answer the click on `asker`. `rest` comes after the choices."""
        self._serial, self._offered = self._serial + 1, (origin, choices)
        lines = []
        for group, members in itertools.groupby(enumerate(choices), lambda each: each[1].group):
            items = [self._item(number, choice) for number, choice in members]
            line = tag(
                "div", tag("span", group, aria_hidden="true"), tag("div", *items), role="group", aria_label=group
            )
            lines.append(line if group else join(*items))
        heading = clip(heading, LONGEST_HEADING)
        title = tag("div", heading, class_="jb-menu-heading", aria_hidden="true")
        menu = tag("div", title, *lines, *rest, role="menu", aria_label=heading)
        shared(PageSupport).send(Menu(menu_of=asker.target, html=menu))

    def _item(self, number: int, choice: Choice) -> Markup:
        argument = json.dumps([self._serial, number, ""])
        if choice.typed is None:
            return self.button("choose", argument, choice.label, role="menuitem", tabindex=-1)
        return tag(
            "input",
            value=choice.typed,
            placeholder=choice.label,
            aria_label=f"{choice.group}: {choice.label}",
            tabindex=-1,
            data_target=self.target,
            data_argument=argument,
        )

    def _choose(self, argument: str) -> None:
        serial, number, typed = json.loads(argument)
        origin, choices = self._offered
        if origin is not None and serial == self._serial:  # else another view has opened a menu since
            self.take(origin, choices[number].step(typed))

    def take(self, origin: Origin, step: Step) -> None:
        history = origin.workspace.outermost.history()
        before = history.done[-1] if history.done else None
        try:
            node_id = add_step(origin, step)
        except BlocksError as error:
            self.say(tag("div", error, class_="jb-error", role="alert"))
            return
        name = short_name(origin.workspace.graph.node(node_id))
        if history.done and history.done[-1] is not before:
            self._taken = origin, history.done[-1]
            undo = self.button("undo_step", "", tr("Undo"), class_="jb-link")
            words = join(tr("Added to the flow: {node}", node=name), " ", tag("code", node_id), " ", undo)
        else:
            words = join(tr("The flow has this step already: {node}", node=name), " ", tag("code", node_id))
        self.say(tag("div", words, class_="jb-remark jb-filled", role="status"))

    def _undo(self, _: str) -> None:
        if self._taken is None:
            return
        (origin, edit), self._taken = self._taken, None
        history = origin.workspace.outermost.history()
        if history.done and history.done[-1] is edit:
            history.undo()
            self.say(join())
        else:
            self.say(tag("div", tr("The flow has been edited since: undo in its editor."), class_="jb-remark"))

    def say(self, words: Markup) -> None:
        if self.comm is not None:  # an editor has moved on to the new node, and closed this
            self.value = words


def copy_item(code: str) -> Markup:
    label = tr("Copy the Python that gets this")
    return join(
        bool(code) and tag("button", label, type="button", role="menuitem", tabindex=-1, title=code, data_copy=code)
    )


def note_item(text: str) -> Markup:
    return join(bool(text) and tag("div", text, class_="jb-help"))
