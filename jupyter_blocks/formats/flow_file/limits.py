"""The limits of a whole document, which reading and writing both keep."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ...core.language import tr
from ..contents import FLOW_TAG, tool_keys
from ..encoding.document import DEEPEST_SUB_FLOW, MOST_NODES, fault_at, refuse_too_many
from ..encoding.text import refuse_too_large


def flows_used(nodes: Iterable[tuple[str | None, Mapping[str, Any]]]) -> list[str]:
    """Takes each node's `flow` and `values`."""
    return [key for flow, values in nodes for key in (flow, *tool_keys(values, FLOW_TAG)) if key]


def check_nesting(flows: Mapping[str | None, list[str]]) -> None:
    """`flows` gives the sub-flow of each such node, by the flow that it is in; None is the outermost."""
    measured: dict[str | None, tuple[int, int]] = {}

    def measure(key: str | None, within: tuple[str | None, ...]) -> tuple[int, int]:
        """How deep the flow's sub-flows go, and how many it comes to when all are unfolded."""
        place = () if key is None else ("flows", key)
        if key in within:
            chain = " > ".join(map(str, (*within[within.index(key) :], key)))
            raise fault_at(place, tr("A flow cannot contain itself: {chain}.", chain=chain))
        if key not in measured and len(within) <= DEEPEST_SUB_FLOW:
            inner = [measure(each, (*within, key)) for each in flows.get(key, ())]
            measured[key] = max((depth + 1 for depth, _ in inner), default=0), sum(count + 1 for _, count in inner)
        if len(within) + measured.get(key, (0, 0))[0] > DEEPEST_SUB_FLOW:
            raise fault_at(place, tr("Sub-flows are nested over {limit} deep.", limit=DEEPEST_SUB_FLOW))
        if measured[key][1] > MOST_NODES:
            raise fault_at(place, tr("Its sub-flows unfold to over {limit:,} nodes.", limit=MOST_NODES))
        return measured[key]

    measure(None, ())


def refuse_unless_readable(document: dict[str, Any], content: bytes, uses: Mapping[str | None, list[str]]) -> None:
    """A file past the limits could not be opened again, and must not replace one that can."""
    flows = [document, *document.get("flows", {}).values()]
    refuse_too_large(len(content))
    refuse_too_many(*(sum(len(flow[part]) for flow in flows) for part in ("nodes", "links")))
    check_nesting(uses)
