"""The script and styles that forms and outputs need on the page, and the clicks that come back from their HTML."""

from __future__ import annotations

import hashlib
import itertools
import uuid
import weakref
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import traitlets
from markupsafe import Markup

from ..core.errors import BlocksError
from ..core.language import tr
from .markup import tag
from .messages import Action, Download
from .parts import Lean, looks

STATIC = Path(__file__).parent / "static"

_panels: weakref.WeakValueDictionary[str, Panel] = weakref.WeakValueDictionary()
_panel_numbers = itertools.count(1)


@cache
def bundle(name: str) -> str:
    try:
        return (STATIC / name).read_text(encoding="utf-8")
    except FileNotFoundError:
        raise BlocksError("The browser code is not built. Run `pip install .`, or `npm run build` in js/.") from None


class Counted(ipywidgets.Widget):
    """A widget that is drawn again and again during a run. The count of their messages sets the pace."""

    messages = 0

    def send_state(self, key: Any = None) -> None:
        Counted.messages += 1
        super().send_state(key)


class Scripted(anywidget.AnyWidget):
    """A widget with a script of ours. The script needs its model's id: see `js/src/lifeline.ts`."""

    own_id = traitlets.Unicode().tag(sync=True)

    def __init__(self, *classes: str, **traits: Any) -> None:
        own_id = uuid.uuid4().hex
        keywords = looks(Scripted, *classes)
        del keywords["keys"]  # anywidget adds synced traits to each instance
        super().__init__(model_id=own_id, own_id=own_id, **keywords, **traits)

    def _handle_custom_msg(self, content: Any, buffers: Any) -> None:
        if "echo" in content:
            self.send(content)
        else:
            super()._handle_custom_msg(content, buffers)


class LoadedOnce(ipywidgets.Widget):
    """anywidget sends and saves a widget's script with every instance, so a large one lives here: see `loader.ts`."""

    _model_name = traitlets.Unicode("WidgetModel").tag(sync=True)
    _model_module = traitlets.Unicode("@jupyter-widgets/base").tag(sync=True)
    _model_module_version = traitlets.Unicode("2.0.0").tag(sync=True)

    code = traitlets.Unicode().tag(sync=True)
    css = traitlets.Unicode().tag(sync=True)
    digest = traitlets.Unicode().tag(sync=True)

    def __init__(self, name: str) -> None:
        code, css = bundle(f"{name}.js"), bundle(f"{name}.css")
        super().__init__(code=code, css=css, digest=hashlib.sha256((code + css).encode()).hexdigest()[:16])


class PageSupport(Scripted):
    """One model, shown invisibly in every form: use `shared(PageSupport)`."""

    _esm = bundle("support.js")
    _css = bundle("support.css")

    texts = traitlets.Dict().tag(sync=True)
    publish: Callable[[str, bytes], str] | None = None
    """Gives a link to a download, on a served page. A large message on a slow link would end the connection."""

    def __init__(self) -> None:
        lost = tr("The kernel has stopped, so this no longer works. Run its cell again.")
        super().__init__(
            "jb-support", texts={"lost": lost, "copied": tr("Copied"), "waiting": tr("Fetching the list…")}
        )
        self.on_msg(self._received)

    def _received(self, _: Any, message: Action, buffers: Sequence[memoryview]) -> None:
        panel = _panels.get(message.get("target", ""))
        if panel:
            file = panel.act(message["action"], message["argument"], buffers)
            if file is not None and self.publish is not None:
                self.send(Download(request=message["target"], filename=file[0], link=self.publish(*file)))
            elif file is not None:
                self.send(Download(request=message["target"], filename=file[0]), buffers=[file[1]])


class Panel(Counted, ipywidgets.HTML, Lean):
    """HTML written in the kernel, whose buttons call back: far cheaper than a widget for each."""

    def __init__(self, *classes: str, value: str = "", **actions: Callable[..., Any]) -> None:
        """Each action takes its button's argument, and may return `(file name, bytes)` to download."""
        super().__init__(**looks(type(self), "jb-html", *classes), value=value)
        self._actions = actions
        self.target = f"{self.model_id[:8]}-{next(_panel_numbers)}"
        _panels[self.target] = self

    def button(self, action: str, argument: object, *content: object, **attributes: Any) -> Markup:
        return tag(
            "button",
            *content,
            type="button",
            data_target=self.target,
            data_action=action,
            data_argument=Markup.escape(argument),
            **attributes,
        )

    def icon(self, icon: str, label: str, action: str, argument: object = "", **attributes: Any) -> Markup:
        return self.button(action, argument, label, class_=f"jb-icon-only jb-icon-{icon}", title=label, **attributes)

    def switch(self, action: str, label: str, is_on: bool) -> Markup:
        return self.button(action, "", label, class_="jb-link", aria_pressed=str(is_on).lower())

    def act(self, action: str, argument: str, buffers: Sequence[memoryview] = ()) -> tuple[str, bytes] | None:
        file: tuple[str, bytes] | None = self._actions[action](argument, *buffers)
        return file
