"""Pins as users hold them: `node.outputs.table`, `node.inputs["values"]["name"]`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ..core.errors import EditError, PinNotFoundError, suggest
from ..core.schemas.fields import FieldSpec
from .data import End
from .graph import Graph


@dataclass(frozen=True, slots=True, repr=False)
class Pin:
    """An input or output of a node. Index it for a part of its value."""

    flow_identity: object
    end: End
    is_output: bool

    __iter__ = None  # indexing never fails, so iteration by index would never end

    def __getitem__(self, key: str | int) -> Pin:
        if not isinstance(key, str | int) or isinstance(key, bool):
            raise EditError(f"A part of {self.end} is named by text or a whole number, not by {key!r}.")
        return Pin(self.flow_identity, self.end._replace(path=(*self.end.path, key)), self.is_output)

    def __repr__(self) -> str:
        return f"<{'Output' if self.is_output else 'Input'} {self.end}>"


class Pins:
    """A node's inputs or outputs, by attribute or by `["name"]`. It has no methods, so any name can be a pin."""

    __slots__ = ("__graph", "__is_output", "__node_id")

    def __init__(self, graph: Graph, node_id: str, *, is_output: bool) -> None:
        self.__graph, self.__node_id, self.__is_output = graph, node_id, is_output

    def __specs(self) -> Mapping[str, FieldSpec]:
        block = self.__graph.node(self.__node_id).block
        return block.output_pins if self.__is_output else block.input_pins

    def __getitem__(self, name: str) -> Pin:
        specs = self.__specs()
        if name not in specs:
            side = "output" if self.__is_output else "input"
            raise PinNotFoundError(f"{self.__node_id} has no {side} {name!r}. {suggest(name, specs)}")
        return Pin(self.__graph.identity, End(self.__node_id, name), self.__is_output)

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__", "_Pins__")):
            raise AttributeError(name)
        return self[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.__specs())

    def __len__(self) -> int:
        return len(self.__specs())

    def __dir__(self) -> list[str]:
        return list(self.__specs())

    def __repr__(self) -> str:
        return f"<{'Outputs' if self.__is_output else 'Inputs'} of {self.__node_id}: {', '.join(self.__specs())}>"
