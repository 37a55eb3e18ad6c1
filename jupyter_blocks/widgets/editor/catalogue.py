"""What the canvas is told of blocks: their pins, which types fit which, and the palette."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any, get_args

from ...ai.mcp.block import ToolBlock
from ...ai.mcp.browsing import browser
from ...core.block.base import Block, is_from_cell
from ...core.block.function import FunctionBlock
from ...core.block.kinds import BlockCategory, BlockType
from ...core.block.origins import module_of
from ...core.language import tr, translate
from ...core.registry.registry import registry
from ...core.schemas.fields import FieldSpec
from ...core.schemas.fitting import can_fit, item_type
from ...core.schemas.guesses import guess_of
from ...core.secrets.redaction import clip
from ...core.types.annotations import NoneType, bare, class_of, members, type_name
from ...core.types.conversion import MAPPINGS, SEQUENCES
from ...core.types.wording import plain_type_name
from ...engine.planning.plan import Plan, Route
from ...engine.sub_flow import SubFlowBlock
from ...graph.widget_nodes import WidgetBlock, WidgetSourceBlock
from ...store.catalogue import CatalogueEntry, package_entries
from ..messages import BlockView, Catalogue, PaletteEntry, PartView, PinView
from ..starters.flows import starter_views
from .mcp_entries import heading_of, server_entries
from .search_words import SEARCH_WORDS

LONGEST_DESCRIPTION = 300
PYTHON = "<python>"
"""The palette's key for a new Python node."""
_LANGUAGES = ("en", "zh")
_LAST = len(BlockCategory) + 1


class _Types:
    """The types met so far. The browser gets the whole table of fits, so that pins light up without a wait."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.fits: list[str] = []
        self._annotations: list[Any] = []
        self._by_name: dict[str, list[int]] = {}
        self.lock = threading.RLock()

    def number_of(self, annotation: Any) -> int:
        annotation, name = bare(annotation), type_name(annotation)
        with self.lock:
            known = self._annotations
            for number in self._by_name.setdefault(name, []):
                if known[number] == annotation:
                    return number
            self.fits = [row + _mark(source, annotation) for row, source in zip(self.fits, known, strict=True)]
            known.append(annotation)
            self.names.append(name)
            self.fits.append("".join(_mark(annotation, target) for target in known))
            self._by_name[name].append(len(known) - 1)
            return len(known) - 1

    def plain_names(self) -> list[str]:
        return [plain_type_name(annotation) for annotation in self._annotations]

    def number_named(self, name: str) -> int:
        return next(iter(self._by_name.get(name, ())), -1)


def _mark(source: Any, target: Any) -> str:
    return "1" if can_fit(source, target) else "0"


_types = _Types()


def type_count() -> int:
    return len(_types.names)


def _pin_view(spec: FieldSpec, *, is_input: bool) -> PinView:
    view = PinView(name=spec.name, type=_types.number_of(spec.annotation))
    if is_input and (spec.advanced or spec.hidden):
        view["advanced"] = True
    kinds = {class_of(option) for option in members(spec.annotation)} - {NoneType}
    kind = kinds.pop() if len(kinds) == 1 else None
    parts = None if is_input else _parts_of(spec, kind)
    if parts is not None:
        view["entries"], view["parts"] = "parts", parts
    elif kind in (*MAPPINGS, *SEQUENCES) and not spec.reducer:
        view["entries"] = "keys" if kind in MAPPINGS else "indexes"
        view["entry_type"] = _types.number_of(item_type(spec.annotation))
    return view


def _parts_of(spec: FieldSpec, kind: type | None) -> list[PartView] | None:
    """None unless the output is, or may turn out to be, a tuple with a meaning for each item."""
    guess, items = guess_of(spec), get_args(spec.annotation)
    if guess is not None:
        return [PartView(key=index, detail=name) for index, name in enumerate(guess.parts)]
    if kind is not None and issubclass(kind, tuple) and hasattr(kind, "_fields"):
        return [PartView(key=name, detail="") for name in kind._fields]
    if class_of(spec.annotation) is tuple and items and ... not in items:
        return [PartView(key=index, detail=plain_type_name(item)) for index, item in enumerate(items)]
    return None


def _pin_views(specs: Mapping[str, FieldSpec], *, is_input: bool) -> list[PinView]:
    return [_pin_view(spec, is_input=is_input) for spec in specs.values()]


def block_view(block: Block, key: str) -> BlockView:
    name, description = block.info()
    view = BlockView(
        key=key,
        kind="note" if block.block_type is BlockType.NOTE else "flow" if hasattr(block, "graph") else "block",
        name=clip(name, LONGEST_DESCRIPTION),
        description=clip(description, LONGEST_DESCRIPTION),
        inputs=_pin_views(block.input_pins, is_input=True),
        outputs=_pin_views(block.output_pins, is_input=False),
    )
    if isinstance(block, SubFlowBlock):
        _show_inner_types(view, block.plan)
    if isinstance(block, WidgetBlock):
        is_source = isinstance(block, WidgetSourceBlock)
        view["kind"], view["name"], view["description"] = "widget", block.label, type(block.widget).__name__
        view["inputs"], view["outputs"] = ([], view["outputs"][:1]) if is_source else (view["inputs"], [])
    return view


def _show_inner_types(view: BlockView, plan: Plan) -> None:
    """A sub-flow's pin takes anything, but it is more use to read "table" if only tables are wired to it inside."""
    taken: dict[str, list[Any]] = defaultdict(list)
    given: dict[str, list[Any]] = defaultdict(list)
    for step in plan.steps.values():
        if step.input_name is not None:
            taken[step.input_name] += map(_type_taken, step.routes_by_pin.get("result", ()))
        elif step.output_name is not None:
            routes = [route for route in step.inbound if route.link.target.pin == "value"]
            given[step.output_name] += [Any] if step.stored.get("format") else map(_type_given, routes)
    anything = _types.number_of(Any)
    for pins, inner in ((view["inputs"], taken), (view["outputs"], given)):
        for pin in pins:
            numbers = set(map(_types.number_of, inner[pin["name"]]))
            if pin["type"] == anything and len(numbers) == 1:
                pin["type"] = numbers.pop()


def _type_taken(route: Route) -> Any:
    slot = route.slot
    return Any if slot is None or slot.gathers or slot.end.path or route.selector else slot.spec.annotation


def _type_given(route: Route) -> Any:
    spec = route.source.block.output_pins.get(route.link.source.pin or "")
    return Any if spec is None or route.selector or route.link.target.path else spec.annotation


def _heading(categories: Collection[BlockCategory]) -> tuple[int, str]:
    for rank, category in enumerate(BlockCategory):
        if category in categories:
            return rank, translate(category.value)
    return len(BlockCategory), tr("Other")


def _entry(block: Block) -> tuple[int, PaletteEntry]:
    rank, heading = _heading(block.categories)
    is_imported = isinstance(block, FunctionBlock) and block.authors_module is None and not block.categories
    if is_from_cell(block.defined_by):
        rank, heading = -2, tr("This notebook")
    elif block.is_common:
        rank, heading = -1, tr("Common")
    elif isinstance(block, ToolBlock):
        rank, heading = _LAST, heading_of(block.definition.server)
    elif is_imported:
        heading = module_of(block.defined_by).partition(".")[0].lstrip("_")
    words = [
        block.name,
        "mcp" if isinstance(block, ToolBlock) else SEARCH_WORDS.get(block.name, ""),
        *(text for language in _LANGUAGES for text in block.info(language)),
    ]
    search = " ".join(dict.fromkeys(clip(text, LONGEST_DESCRIPTION).lower() for text in words))
    entry = PaletteEntry(block=block_view(block, block.id), category=heading, search=search)
    if block.block_type is BlockType.INPUT:
        # A dropdown gets its options from the pin that it is made for.
        entry["asks_for"] = _types.number_of(block.run_input_type({"options": [""]}))
    return rank, entry


def _recorded_entry(recorded: CatalogueEntry) -> tuple[int, PaletteEntry]:
    """A block whose package is not imported until it is placed. Its types are known only by name."""
    inputs, outputs = (
        [PinView(name=name, type=_types.number_named(pin.type), advanced=pin.advanced) for name, pin in pins.items()]
        for pins in (recorded.inputs, recorded.outputs)
    )
    name, description = (clip(text, LONGEST_DESCRIPTION) for text in (recorded.title, recorded.description))
    view = BlockView(key=recorded.id, kind="block", name=name, description=description, inputs=inputs, outputs=outputs)
    rank, heading = _heading(recorded.categories)
    return rank, PaletteEntry(block=view, category=heading, search=f"{recorded.name} {description}".lower())


def _python_entry() -> tuple[int, PaletteEntry]:
    inputs, outputs = ([PinView(name=name, type=_types.number_of(Any))] for name in ("value", "result"))
    about = tr("A function that you write here. Its parameters are the inputs.")
    view = BlockView(key=PYTHON, kind="block", name="Python", description=about, inputs=inputs, outputs=outputs)
    return -1, PaletteEntry(block=view, category=tr("Common"), search="python code function script def 代码 函数")


def blocks_at_hand() -> list[Block]:
    return [block for block in registry.at_hand().values() if not block.disabled]


def palette() -> list[PaletteEntry]:
    recorded = [_recorded_entry(each) for each in package_entries()]
    blocks = sorted(blocks_at_hand(), key=lambda block: (_heading(block.categories), block.name))
    entries = [*map(_entry, blocks), _python_entry(), *recorded]
    entries += [*map(_entry, browser.tools()), *((_LAST, entry) for entry in server_entries())]
    return [entry for _, entry in sorted(entries, key=lambda each: (each[0], each[1]["category"]))]


def catalogue_of(entries: list[PaletteEntry]) -> Catalogue:
    with _types.lock:
        return Catalogue(
            palette=entries,
            starters=starter_views(),
            types=_types.plain_names(),
            python_types=list(_types.names),
            fits=_types.fits,
        )
