"""The canvas widget, and the one hidden model that holds what all canvases share."""

from __future__ import annotations

from typing import Any

import traitlets

from ...ai.mcp.browsing import browser
from ...core.language import translate
from ...core.settings import settings
from ..messages import GraphView
from ..page import Counted, LoadedOnce, Scripted, bundle
from ..parts import shared
from .cards.shards import Dealer, HasShards
from .catalogue import blocks_at_hand, catalogue_of, palette, type_count
from .labels import LABELS


class Assets(LoadedOnce):
    labels = traitlets.Dict().tag(sync=True)
    catalogue = traitlets.Dict().tag(sync=True)

    def __init__(self) -> None:
        super().__init__("canvas")
        self._drawn_for: object = None
        self.has_palette = True
        """The palette imports every block, which takes a second. A flow's tab is painted first."""

    def refresh(self) -> None:
        wanted = (settings.language, (blocks_at_hand(), browser.states()) if self.has_palette else None)
        if wanted != self._drawn_for:
            self.labels = {key: translate(text) for key, text in LABELS.items()}
            self.catalogue = dict(catalogue_of(palette() if self.has_palette else []))
            self._drawn_for = wanted
        elif type_count() != len(self.catalogue["types"]):
            self.catalogue = dict(catalogue_of(self.catalogue["palette"]))


class Canvas(Scripted, HasShards):
    """All of its state is in traits, which return after a page reload as messages would not. See `messages.py`."""

    _esm = bundle("loader.js")

    assets = traitlets.Unicode().tag(sync=True)
    outline = traitlets.Dict().tag(sync=True)
    states = traitlets.Dict().tag(sync=True)
    glimpses = traitlets.Dict().tag(sync=True)
    selection = traitlets.Dict().tag(sync=True)
    toolbar = traitlets.Dict().tag(sync=True)

    def __init__(self) -> None:
        super().__init__("jb-canvas-host", assets=f"anywidget:{shared(Assets).model_id}")
        self._dealer = Dealer()

    def show(self, graph: GraphView) -> None:
        with self.hold_sync():
            for name, value in self._dealer.changed_traits(self, graph).items():
                setattr(self, name, value)

    def send_state(self, key: Any = None) -> None:
        """ipywidgets would search every node and wire for binary data, which takes longer than encoding them."""
        state = self.get_state(key)
        if state and self.comm is not None:
            Counted.messages += 1
            self.comm.send({"method": "update", "state": state, "buffer_paths": []})
