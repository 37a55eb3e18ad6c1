"""A slow interpreter of the run rules: one node at a time, on whole lists, with no scheduler and no queues.

Where the rules leave a result to the order of a merge, it says that the node is undetermined.
"""

import zlib
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

INPUTS = {"spread": "x", "map": "x", "sieve": "x", "fragile": "x", "loop": "x", "fold": "x", "join": "xy"}
OUTPUTS = {kind: ["out"] for kind in INPUTS} | {"sieve": ["out", "rest"], "fragile": ["out", "error"]}
STORED = 7  # the value of a pin with no link


class Wire(NamedTuple):
    node: str
    pin: str
    static: bool | None = None


@dataclass
class Spec:
    kind: str
    salt: int
    wires: dict[str, list[Wire]]
    after: list[str] = field(default_factory=list)


def mix(*parts: Any) -> int:
    return zlib.crc32(repr(parts).encode()) % 1000


def compute(kind: str, salt: int, x: Any, y: Any = None) -> list[tuple[str, Any]]:
    """What one firing yields."""
    mixed = mix(salt, sorted(x, key=repr) if kind == "fold" else x, y)
    if kind == "spread":
        return [("out", mix(mixed, i)) for i in range((4, 6, 9, 12, 70)[salt % 5] if x == STORED else mixed % 3)]
    if kind == "sieve":
        return [("out" if mixed % 3 else "rest", mixed)]
    if kind == "fragile" and mixed % 4 == 0:
        return [("error", f"broke at {mixed}")]
    if kind == "loop":
        return [("again", (x, salt)) if mixed % 2 else ("out", mixed)]
    return [("out", mixed)]


class Item(NamedTuple):
    value: Any
    lineage: dict[str, int]
    """For each node that it descends from, which of that node's items or firings."""


@dataclass
class Arrivals:
    items: list[Item]
    ancestors: set[str]
    ordered: bool
    once: bool
    static: bool = False
    single: set[str] = field(default_factory=set)
    """The ancestors with no inner stream on the way here."""


@dataclass
class Result:
    outputs: dict[str, list[Item]] = field(default_factory=lambda: defaultdict(list))
    ancestors: set[str] = field(default_factory=set)
    single: set[str] = field(default_factory=set)
    ordered: bool = True
    once: bool = True
    fired: int = 0
    parents_reused: int = 0
    unhandled: int = 0
    tainted: bool = False
    """An unhandled failure happened in it or above it."""
    waiting: list[Any] = field(default_factory=list)


class Undetermined(Exception):
    pass


def interpret(specs: dict[str, Spec]) -> dict[str, Result]:
    """The results of the determined nodes. `specs` lists each node after its sources."""
    handled = {
        wire.node for spec in specs.values() for wires in spec.wires.values() for wire in wires if wire.pin == "error"
    }
    results: dict[str, Result] = {}
    for id, spec in specs.items():
        if all(source in results for source in sources_of(spec)):
            try:
                results[id] = _run(id, spec, results, id in handled)
            except Undetermined:
                continue
    return results


def sources_of(spec: Spec) -> list[str]:
    return [*spec.after, *(wire.node for wires in spec.wires.values() for wire in wires)]


def _run(id: str, spec: Spec, results: dict[str, Result], is_handled: bool) -> Result:
    result = Result(tainted=any(results[source].tainted for source in sources_of(spec)))
    pins = {pin: _arrivals(wires, results) for pin, wires in spec.wires.items() if wires}
    is_held = any(results[source].tainted for source in spec.after)
    if spec.kind == "fold":
        is_held = result.tainted
        rows = Arrivals([Item({"x": [item.value for item in pins["x"].items] if pins else []}, {})], set(), True, True)
    elif len(pins) == 2:
        rows = _join(pins, result)
    elif pins:
        ((pin, rows),) = pins.items()
        rows.items = [Item({pin: value}, lineage) for value, lineage in rows.items]
    else:
        rows = Arrivals([Item({}, {})], set(), True, True)
    if spec.kind == "loop":
        rows = Arrivals(rows.items if pins else [], set(), len(rows.items) < 2, False)
    result.once, result.ordered = rows.once and spec.kind != "spread", rows.ordered
    if not result.once:
        result.ancestors = rows.ancestors | {id}
        result.single = {id} if spec.kind == "spread" else rows.single | {id}
    if is_held:
        result.waiting, rows.items = [], []
    for values, lineage in rows.items:
        result.fired += 1
        for pin, value in compute(spec.kind, spec.salt, **dict.fromkeys(INPUTS[spec.kind], STORED) | values):
            if pin == "again":
                rows.items.append(Item({"x": value}, {}))
            number = len(result.outputs[pin]) if spec.kind == "spread" else result.fired
            result.outputs[pin].append(Item(value, lineage | {id: number}))
            result.unhandled += pin == "error" and not is_handled
    result.tainted = result.tainted or result.unhandled > 0
    return result


def _arrivals(wires: list[Wire], results: dict[str, Result]) -> Arrivals:
    sources = [results[wire.node] for wire in wires]
    lists = [results[wire.node].outputs[wire.pin] for wire in wires]
    ancestors = set.intersection(*(source.ancestors for source in sources))
    items = [Item(value, {id: lineage[id] for id in ancestors}) for each in lists for value, lineage in each]
    busy = [source for source, each in zip(sources, lists, strict=True) if each]
    once = len(wires) == 1 and sources[0].once
    static = any(wire.static for wire in wires) or (once and wires[0].static is None)
    ordered = len(items) < 2 or (len(busy) == 1 and busy[0].ordered)
    return Arrivals(items, ancestors, ordered, once, static, set.intersection(*(each.single for each in sources)))


def _join(pins: dict[str, Arrivals], result: Result) -> Arrivals:
    """Go through the leading pin's items, and find each a partner on the other pin."""
    common = sorted(set.intersection(*(pin.ancestors for pin in pins.values())))

    def is_single(pin: Arrivals) -> bool:
        return not pin.single.isdisjoint(common)

    def key(item: Item) -> list[int]:
        return [item.lineage[id] for id in common]

    def has_twins(pin: Arrivals) -> bool:
        return len({tuple(key(item)) for item in pin.items}) < len(pin.items)

    by_rank = sorted(pins.items(), key=lambda entry: (entry[1].static, entry[1].once, is_single(entry[1])))
    (name, lead), (other_name, other) = by_rank
    if lead.static and not other.once:
        raise Undetermined  # two streams, both static
    is_inner = bool(common) and not is_single(lead)
    is_parent = is_inner and is_single(other)
    is_constant = other.static and len(other.items) == 1
    is_race = any(not pin.ordered and has_twins(pin) for pin in ([other] if is_parent else [lead, other]))
    is_race = is_race or (other.static and (not other.ordered or (is_parent and has_twins(other))))
    if lead.items and other.items and is_race and not is_constant:
        raise Undetermined
    unused, rows, places = list(enumerate(other.items)), [], []
    used: dict[tuple[int, ...], tuple[int, Item]] = {}
    for item in lead.items:
        earlier = used.get(tuple(key(item))) if is_parent or (is_inner and other.static) else None
        fresh = next((each for each in unused if key(each[1]) == key(item)), None)
        found = earlier or fresh if is_parent else fresh or earlier
        if found is None and not (other.static and other.items):
            result.waiting.append(item.value)
            continue
        if found is not None:
            used[tuple(key(item))] = found
            places.append(found[0])
            result.parents_reused += found is earlier
            if found is fresh:
                unused.remove(found)
        partner = found[1] if found else other.items[-1]
        lineage = item.lineage if other.static else partner.lineage | item.lineage
        rows.append(Item({name: item.value, other_name: partner.value}, lineage))
    result.waiting += [item.value for _, item in unused]
    ordered = len(rows) < 2 or (lead.ordered and (other.static or (other.ordered and places == sorted(places))))
    ancestors = lead.ancestors | (set() if other.static else other.ancestors)
    single = lead.single | (set() if other.static or is_parent else other.single)
    return Arrivals(rows, ancestors, ordered, lead.once and other.once, single=single)
