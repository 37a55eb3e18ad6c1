"""Moving the page's focus from the kernel: see `js/src/support/focus.ts`."""

from __future__ import annotations

from typing import Any

from ..messages import Focus
from ..page import PageSupport
from ..parts import shared


def focus(widget: Any) -> None:
    """Scroll to a widget and focus its first control, once it is drawn. ipywidgets' own `focus` would not wait."""
    name = f"jb-sought-{widget.model_id}"
    widget.add_class(name)
    shared(PageSupport).send(Focus(focus=name))
