"""A masked input whose text goes to the kernel and is never part of a widget's state.

`ipywidgets.Password` will not do: its value is echoed to the browser and saved in the notebook.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any

import traitlets

from ....core.language import tr
from ....core.types.annotations import adapter_for, class_of
from ...messages import SecretTyped
from ...page import Scripted, bundle
from ...parts import Exact
from ..control import Request


class SecretInput(Scripted):
    _esm = bundle("secret.js")

    value = Exact(None)
    description = traitlets.Unicode().tag(sync=True)
    placeholder = traitlets.Unicode().tag(sync=True)
    disabled = traitlets.Bool(False).tag(sync=True)
    is_set = traitlets.Bool(False).tag(sync=True)
    set_text = traitlets.Unicode().tag(sync=True)
    clear_text = traitlets.Unicode().tag(sync=True)
    typed_in = traitlets.Unicode().tag(sync=True)
    """The view whose box holds the value. Every other view empties its own."""

    def __init__(self, label: str, placeholder: str = "", read: Callable[[str], Any] = str) -> None:
        texts = {"set_text": tr("Set, and hidden"), "clear_text": tr("Clear")}
        super().__init__("jb-secret", description=label, placeholder=placeholder, **texts)
        self._read, self._typing_view = read, ""
        self.on_msg(self._received)

    def _received(self, _: Any, message: SecretTyped, buffers: Any) -> None:
        self._typing_view = message["view"]
        try:
            self.value = self._read(message["text"]) if message["text"] else None
        finally:
            self._typing_view = ""

    @traitlets.observe("value")
    def _value_changed(self, change: Any) -> None:
        with self.hold_sync():
            self.is_set = change.new is not None and change.new is not ... and not _is_empty_text(change.new)
            self.typed_in = self._typing_view


def _is_empty_text(value: Any) -> bool:
    return isinstance(value, str) and not value


def secret_control(request: Request) -> Any:
    """Masks a field of any type. What is not text is typed as its usual spelling, or as JSON."""
    if any(class_of(option) in (str, object) for option in request.options):
        return SecretInput(request.label, request.placeholder)
    adapter = adapter_for(request.spec.annotation)

    def read(text: str) -> Any:
        for validate in (adapter.validate_python, adapter.validate_json):
            with contextlib.suppress(ValueError):
                return validate(text)
        return text

    return SecretInput(request.label, request.placeholder, read)
