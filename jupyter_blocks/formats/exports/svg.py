"""A graph as a picture that needs no kernel and no script.

The layout is our own: grandalf is under the GPL or EPL, and takes seconds on a chain of some thousand nodes.
"""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, SubElement, tostring

from ...core.block.kinds import BlockType
from ...core.language import tr
from ...graph.data import End, Link, NodeData
from ...graph.graph import Graph
from ...graph.topology import components
from ...graph.widget_nodes import WidgetBlock
from ..encoding.masking import masked, masking
from ..placeholder import MissingBlock

WIDTH, HEAD, ROW, PADDING = 190, 44, 18, 10
GAP_X, GAP_Y, MARGIN = 70, 26, 50
INK, QUIET, LINE, WIRE, WARNING = "#212121", "#616161", "#bdbdbd", "#1976d2", "#c62828"


@dataclass
class _Card:
    node: NodeData
    inputs: dict[str, int] = field(default_factory=dict)
    """The row of each wired pin. Outputs are below them, so that two long names never meet."""
    outputs: dict[str, int] = field(default_factory=dict)
    x: float = 0
    y: float = 0

    @property
    def height(self) -> int:
        rows = len(self.inputs) + len(self.outputs)
        return HEAD + (rows * ROW + PADDING // 2 if rows else 0)

    def y_of(self, end: End, *, is_source: bool) -> float:
        if end.pin is None:
            return self.y + HEAD / 2
        row = len(self.inputs) + self.outputs[end.label] if is_source else self.inputs[end.label]
        return self.y + HEAD + (row + 0.5) * ROW


def to_svg(graph: Graph) -> str:
    """Nodes are where the canvas has them; those that it never placed are laid out from left to right."""
    with masking([graph]):
        return tostring(_picture(graph), encoding="unicode")


def _picture(graph: Graph) -> Element:
    with graph.lock:
        cards = {node.id: _Card(node) for node in graph.nodes.values()}
        links = sorted(graph.links.values(), key=lambda link: link.serial)
    for source, target, *_ in links:
        for end, rows in ((source, cards[source.node_id].outputs), (target, cards[target.node_id].inputs)):
            if end.pin is not None:
                rows.setdefault(end.label, len(rows))
    _place(cards, links)
    left, top = (min((getattr(card, axis) for card in cards.values()), default=0) - MARGIN for axis in "xy")
    width = max((card.x for card in cards.values()), default=0) + WIDTH + MARGIN - left
    height = max((card.y + card.height for card in cards.values()), default=0) + MARGIN - top
    box = {
        "viewBox": f"{left:.0f} {top:.0f} {width:.0f} {height:.0f}",
        "width": f"{width:.0f}",
        "height": f"{height:.0f}",
    }
    style = "max-width: 100%; height: auto; font-family: system-ui, sans-serif"
    svg = Element("svg", box, xmlns="http://www.w3.org/2000/svg", role="img", style=style)
    SubElement(svg, "title").text = _clean(graph.name)
    _add(svg, "rect", x=left, y=top, width=width, height=height, fill="#fafafa")
    _text(svg, graph.name, left + PADDING, top + 24, width - 2 * PADDING, 14, fill=QUIET)
    for link in links:
        _wire(svg, link, cards[link.source.node_id], cards[link.target.node_id])
    for card in cards.values():
        _card(SubElement(svg, "g"), card)
    return svg


def _place(cards: dict[str, _Card], links: list[Link]) -> None:
    sources: dict[str, list[str]] = {node_id: [] for node_id in cards}
    for link in links:
        sources[link.target.node_id].append(link.source.node_id)
    placed = [card for card in cards.values() if card.node.position]
    for card in placed:
        card.x, card.y = card.node.position or (0, 0)
    left = min((card.x for card in placed), default=0)
    top = max((card.y + card.height + GAP_Y for card in placed), default=0)
    columns: dict[str, int] = {}
    free: dict[int, float] = defaultdict(lambda: top)
    for unit in components(sources):
        for node_id in unit:
            card = cards[node_id]
            if card.node.position:
                continue
            feeders = [each for each in sources[node_id] if each in columns]
            column = columns[node_id] = max((columns[each] + 1 for each in feeders), default=0)
            card.x = left + column * (WIDTH + GAP_X)
            card.y = max(free[column], min((cards[each].y for each in feeders), default=top))
            # A wire that passes over columns keeps its height there, so the card goes below what is in them.
            skipped = range(min((columns[each] + 1 for each in feeders), default=column), column)
            card.y = max([card.y, *(free[each] for each in skipped[-8:])])  # the nearest few, to keep the time linear
            free[column] = card.y + card.height + GAP_Y


def _add(parent: Element, tag: str, **attributes: str | float) -> Element:
    spelled = {
        k.replace("_", "-"): v if isinstance(v, str) else f"{v:.1f}".removesuffix(".0") for k, v in attributes.items()
    }
    return SubElement(parent, tag, spelled)


def _clean(text: str) -> str:
    """XML has no way to write control characters."""
    return "".join(each if each.isprintable() else " " for each in masked(text)[:500])


def _text(parent: Element, text: str, x: float, y: float, room: float, size: int, **attributes: str) -> None:
    text, used = _clean(text), 0.0
    for index, character in enumerate(text):
        used += size * (
            1 if unicodedata.east_asian_width(character) in "WF" else 0.7 if "font_weight" in attributes else 0.6
        )
        if used > room:
            text = text[: index - 1] + "…"
            break
    _add(parent, "text", x=x, y=y, font_size=size, **attributes).text = text


def _wire(svg: Element, link: Link, source: _Card, target: _Card) -> None:
    x1, y1 = source.x + WIDTH, source.y_of(link.source, is_source=True)
    x2, y2 = target.x, target.y_of(link.target, is_source=False)
    if x2 > x1:
        bend = max((x2 - x1) / 2, 30)
        course = f"C{x1 + bend:.0f} {y1:.0f} {x2 - bend:.0f} {y2:.0f} {x2:.0f} {y2:.0f}"
    else:  # back, as in a loop: around the cards' lower edge
        low = max(source.y + source.height, target.y + target.height) + GAP_Y / 2
        course = f"C{x1 + 40:.0f} {y1:.0f} {x1 + 40:.0f} {low:.0f} {x1:.0f} {low:.0f} H{x2:.0f} "
        course += f"C{x2 - 40:.0f} {low:.0f} {x2 - 40:.0f} {y2:.0f} {x2:.0f} {y2:.0f}"
    colour = QUIET if link.source.pin is None else WIRE
    path = _add(svg, "path", d=f"M{x1:.0f} {y1:.0f} {course}", fill="none", stroke=colour, stroke_width=1.5)
    if link.source.pin is None:
        path.set("stroke-dasharray", "5 4")


def _names(node: NodeData) -> tuple[str, str]:
    block = node.block
    if isinstance(block, WidgetBlock):
        return block.label, type(block.widget).__name__
    if isinstance(block, MissingBlock):
        return node.title or block.name, tr("Missing: {name}", name=node.id if not node.title else block.name)
    text = node.values.get("text")
    if block.block_type is BlockType.NOTE and isinstance(text, str):
        return node.title or block.info().name, text
    return node.title or block.info().name, node.id


def _card(group: Element, card: _Card) -> None:
    title, subtitle = _names(card.node)
    is_missing, room = isinstance(card.node.block, MissingBlock), WIDTH - 2 * PADDING
    SubElement(group, "title").text = _clean(f"{title}: {subtitle}")
    frame = _add(group, "rect", x=card.x, y=card.y, width=WIDTH, height=card.height, rx=6, fill="#fff", stroke=LINE)
    if is_missing:
        frame.attrib |= {"stroke": WARNING, "stroke-dasharray": "4 3"}
    _text(group, title, card.x + PADDING, card.y + 19, room, 13, fill=INK, font_weight="600")
    _text(group, subtitle, card.x + PADDING, card.y + 35, room, 11, fill=WARNING if is_missing else QUIET)
    for row, label in enumerate((*card.inputs, *card.outputs)):
        is_input, y = row < len(card.inputs), card.y + HEAD + (row + 0.5) * ROW
        x, inset, anchor = (card.x, PADDING, "start") if is_input else (card.x + WIDTH, -PADDING, "end")
        _add(group, "circle", cx=x, cy=y, r=3.5, fill=WIRE)
        _text(group, label, x + inset, y + 4, room, 11, fill=INK, text_anchor=anchor)
