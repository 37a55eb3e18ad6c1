"""Showing the code that came with a flow, and asking whether to trust it."""

from __future__ import annotations

import json
from collections.abc import Callable

from markupsafe import Markup

from ...core.language import tr
from ...formats.code.packages import missing_of
from ...formats.code.recipes import Recipe
from ...formats.placeholder import MissingBlock
from ...formats.trusting import untrusted
from ...workspace import Workspace
from ..forms.focus import focus
from ..markup import join, tag
from ..messages import Command, Notice, Offer, Trust
from ..page import Panel
from ..parts import Stack, button


def trust_banner(workspace: Workspace) -> Notice | None:
    if not untrusted(workspace.graph):
        return None
    text = tr("This flow comes with code or imports, which will not run until you trust them.")
    return Notice(text=text, is_error=False, offers=[Offer(label=tr("Read the code"), command={"type": "read_code"})])


def _in_full(text: str) -> Markup:
    """Nothing may hide from the reader: not behind a mask, and not as a sign that is invisible or turns the line."""
    return Markup.escape("".join(each if each.isprintable() or each == "\t" else ascii(each)[1:-1] for each in text))


def listing(script: str) -> Markup:
    return tag("ol", *(tag("li", _in_full(line)) for line in script.split("\n")), class_="jb-listing")


def origin_of(recipe: Recipe) -> Markup:
    """Such as `sklearn.svm.SVC` or `ScaleBlock(3)`, with all else that the trust covers."""
    keywords = {**recipe.keywords, **recipe.options}
    given = [json.dumps(each, ensure_ascii=False) for each in recipe.arguments]
    given += [f"{name}={json.dumps(each, ensure_ascii=False)}" for name, each in keywords.items()]
    return tag("code", _in_full((recipe.import_path or recipe.defines) + (f"({', '.join(given)})" if given else "")))


class CodeReview(Stack):
    """A child of the editor, which it covers while it is not empty."""

    def __init__(self, workspace: Workspace, perform: Callable[[Command], object]) -> None:
        super().__init__([], "jb-preview", "jb-code-review")
        self._workspace, self._perform = workspace, perform

    def show(self) -> None:
        waiting = untrusted(self._workspace.graph)
        recipes = [each.recipe for each in waiting if each.recipe]

        def trust() -> None:
            self.replace([])
            self._perform(Trust(type="trust", digests=[recipe.digest for recipe in recipes]))  # just what was shown

        back = button(tr("Not now"), lambda: self.replace([]))
        warning = tr("Code can do all that you can on this computer. Trust it only if you trust whoever sent it.")
        actions = [button(tr("Trust this code"), trust, "jb-primary"), back, Panel(value=tag("div", warning))]
        self.replace([Stack(actions, "jb-actions"), Panel("jb-code-text", value=_described(waiting, recipes))])
        focus(back)


def _described(waiting: list[MissingBlock], recipes: list[Recipe]) -> Markup:
    to_install = missing_of({name: package for each in waiting for name, package in each.entry.packages.items()})
    by_script: dict[str, dict[Markup, None]] = {}
    for recipe in recipes:
        by_script.setdefault(recipe.script, {})[origin_of(recipe)] = None
    imported = by_script.pop("", {})
    return join(
        to_install and tag("div", to_install, class_="jb-remark"),
        bool(imported) and join(tag("h3", tr("It imports")), tag("ul", *(tag("li", each) for each in imported))),
        *(
            join(tag("h3", tr("The code of"), " ", Markup(", ").join(names)), listing(script))
            for script, names in by_script.items()
        ),
    )
