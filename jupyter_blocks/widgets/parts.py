"""Cheap building blocks for widgets. Each model costs a message and a place in the saved notebook."""

from __future__ import annotations

import functools
import html
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import ipywidgets
import traitlets

from ..core.types.values import same

W = TypeVar("W", bound=ipywidgets.Widget)

_shared: dict[type, Any] = {}


def shared(kind: type[W]) -> W:
    """The one instance of `kind` that all our widgets use."""
    if kind not in _shared or _shared[kind].comm is None:  # None after Widget.close_all()
        _shared[kind] = kind()
    widget: W = _shared[kind]
    return widget


def is_shared(widget: Any) -> bool:
    return widget in _shared.values()  # not by its type: anywidget gives each instance a class of its own


def looks(kind: Any, *classes: str) -> dict[str, Any]:
    """Constructor keywords that give a widget of `kind` CSS classes, and no layout or style models of its own."""
    keywords = {"layout": shared(ipywidgets.Layout), "_dom_classes": classes}
    style = getattr(getattr(kind, "style", None), "klass", None)
    if style:
        keywords["style"] = shared(style)
    return keywords | {"keys": list(_synced_traits(kind))}


@functools.lru_cache(maxsize=256)
def _synced_traits(kind: Any) -> dict[str, Callable[[Any, Any], Any] | None]:
    """Each one's `to_json`. ipywidgets would work these out for each instance, which is a fifth of a form's time."""
    return {name: trait.metadata.get("to_json") for name, trait in kind.class_traits(sync=True).items()}


class Lean(ipywidgets.Widget):
    """A widget that forms have many of, made in less than the usual time. It comes last among a class's bases."""

    def __init__(self, **traits: Any) -> None:
        # traitlets would validate each of these twice and announce it three times, though we made them ourselves.
        for name in traits.keys() & {"layout", "style", "keys", "children", "_dom_classes"}:
            self._trait_values[name] = traits.pop(name)
        super().__init__(**traits)

    def get_state(self, key: Any = None, drop_defaults: bool = False) -> Any:
        if key is not None or drop_defaults:
            return super().get_state(key, drop_defaults)
        kind: type = type(self)
        return {
            name: to_json(getattr(self, name), self) if to_json else getattr(self, name)
            for name, to_json in _synced_traits(kind).items()
        }


class Button(ipywidgets.Button, Lean):
    pass


class Checkbox(ipywidgets.Checkbox, Lean):
    pass


def labelled(text: str) -> dict[str, Any]:
    """Constructor keywords for a label. ipywidgets would typeset "$5 to $9" as a formula, but not across elements."""
    if "$" not in text and "\\" not in text:
        return {"description": text}
    apart = re.sub(r"[$\\]", lambda sign: f"<span>&#{ord(sign[0])};</span>", html.escape(text))
    return {"description": apart, "description_allow_html": True}


def make(kind: type[W], *classes: str, **traits: Any) -> W:
    if hasattr(kind, "description_allow_html"):
        traits |= labelled(traits.get("description", ""))
    made: W = kind(**looks(kind, *classes), **traits)
    return made


def unshare_looks(widget: Any) -> None:
    """Give a widget a layout and style of its own, before handing it to someone who may change them."""
    for name in ("layout", "style"):
        part = getattr(widget, name, None)
        if is_shared(part) and part is not None:
            setattr(widget, name, type(part)())


def button(text: str, on_click: Callable[[], object], *classes: str, **traits: Any) -> Any:
    """A double click on it is one click, unless it has the class `jb-repeats`."""
    made = make(Button, "jb-button", *classes, description=text, **traits)
    made.on_click(lambda _: on_click())
    return made


def icon_button(icon: str, text: str, on_click: Callable[[], object]) -> Any:
    return button(text, on_click, "jb-icon-only", f"jb-icon-{icon}", tooltip=text)


def set_class(widget: Any, name: str, present: object) -> None:
    (widget.add_class if present else widget.remove_class)(name)


def walk(widget: Any) -> Iterator[Any]:
    yield widget
    for child in getattr(widget, "children", ()):
        yield from walk(child)


def close(widget: Any) -> None:
    """Close a widget with its layout and style, which ipywidgets would leave open."""
    if not is_shared(widget):
        for part in (getattr(widget, "layout", None), getattr(widget, "style", None)):
            if isinstance(part, ipywidgets.Widget) and not is_shared(part):
                part.close()
        widget.close()


class Stack(ipywidgets.VBox, Lean):
    """A box that owns its children: it closes those that it drops, and the rest when it closes."""

    children: Sequence[Any]

    def __init__(self, children: Iterable[Any] = (), *classes: str, **traits: Any) -> None:
        super().__init__(children=tuple(children), **(looks(type(self), "jb-stack", *classes) | traits))

    def replace(self, children: Iterable[Any]) -> None:
        before, after = self.children, tuple(children)
        if after != before:
            self.children = after
            for child in set(before) - set(after):
                close(child)

    def close(self) -> None:
        if self.comm is not None:
            super().close()
            for child in self.children:
                close(child)


class Exact(traitlets.TraitType[Any, Any]):
    """A trait for any value, whose observers hear of every change: `==` takes 1 for True, and chokes on a table."""

    allow_none = True

    def set(self, obj: Any, value: Any) -> None:
        self.announce(obj, self._validate(obj, value))

    def announce(self, obj: Any, new: Any) -> None:
        """Set the trait without running its validators."""
        old = obj._trait_values.get(self.name, self.default_value)
        obj._trait_values[self.name] = new
        if not same(old, new):
            obj._notify_trait(self.name, old, new)
