"""A firing's block and inputs as parcels. What many firings share is pickled once a run, and sent once."""

from __future__ import annotations

import asyncio
import hashlib
import weakref
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from ...core.block.base import Block
from ...core.errors import BlockInputError
from ...core.language import tr
from ..planning.plan import Slot, Step
from ..results.code_reads import CodeReads
from .connection import Connection
from .parcels import Parcel, for_worker, send_loose_files_whole
from .refusals import cannot_send

LARGE_BYTES = 100_000  # a smaller parcel travels inside its task


class Shipment:
    """A parcel, and its place on the cluster once it has been sent."""

    def __init__(self, data: bytes, *, is_secret: bool = False) -> None:
        self.parcel = Parcel(data)
        self.is_large = len(data) > LARGE_BYTES and not is_secret
        self.sources: Sequence[Any] = ()
        """What it was made from. Holding them keeps their ids from being used again."""
        self._sending: asyncio.Task[Any] | None = None

    async def argument(self, connection: Connection) -> Any:
        """What stands for it in a task."""
        if not self.is_large:
            return self.parcel
        self._sending = self._sending or asyncio.create_task(connection.scatter(self.parcel))
        argument = await asyncio.shield(self._sending)
        if argument is self.parcel:
            self.forget(argument)
        return argument

    def forget(self, argument: Any) -> None:
        """Send it again next time, unless another firing has already done so."""
        if self._sending is not None and self._sending.done() and self._sending.result() is argument:
            self._sending = None


class Packer:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._blocks: dict[Block, tuple[str, Shipment] | BlockInputError] = {}
        self._latest: dict[Hashable, Shipment] = {}
        """What each pin was last given, if that may come again."""
        self._by_source: weakref.WeakValueDictionary[Hashable, Shipment] = weakref.WeakValueDictionary()
        send_loose_files_whole()

    def _pickle(self, value: Any, what: str) -> bytes:
        try:
            return for_worker(value, same_process=self._connection.is_same_process)
        except Exception as error:
            raise cannot_send(what, error) from None

    def block(self, block: Block) -> tuple[str, Shipment]:
        """The block as it is at its first firing in this run, and a key that changes when it does."""
        if block not in self._blocks:
            try:
                self._blocks[block] = self._pack_block(block)
            except BlockInputError as error:
                self._blocks[block] = error
        packed = self._blocks[block]
        if isinstance(packed, BlockInputError):
            raise BlockInputError(str(packed))
        return packed

    def _pack_block(self, block: Block) -> tuple[str, Shipment]:
        try:
            data = self._pickle(block, tr("The block"))
        except BlockInputError:
            for name, value in CodeReads(block).variables():
                self._pickle(value, tr("The variable {name}, which the block uses,", name=name))
            raise
        return f"{id(block)}-{hashlib.sha256(data).hexdigest()}", Shipment(data)

    def inputs(self, step: Step, values: Mapping[str, Any], arrived: Mapping[Slot, Any] | None) -> dict[str, Shipment]:
        """`arrived` is what `values` were made from, or None if none of them will come again."""
        secret, packed = step.block.secret_inputs(values), {}
        for pin, value in values.items():
            what, slots = tr("The input {pin}", pin=pin), [slot for slot in step.slots if slot.spec.name == pin]
            if arrived is None or pin in secret or not all(slot.static for slot in slots):
                packed[pin] = Shipment(self._pickle(value, what), is_secret=pin in secret)
            else:
                sources = [arrived[slot] for slot in slots] or [step.stored.get(pin, value)]
                packed[pin] = self._shared((step, pin), value, sources, what)
        return packed

    def run_inputs(self, inputs: Mapping[str, Any]) -> dict[str, Shipment]:
        packed = {}
        for name, value in inputs.items():
            try:
                packed[name] = self._shared(name, value, [value], tr("The input {pin}", pin=name))
            except BlockInputError as error:
                packed[name] = Shipment(for_worker(error))
        return packed

    def _shared(self, place: Hashable, value: Any, sources: list[Any], what: str) -> Shipment:
        is_converted = len(sources) > 1 or value is not sources[0]
        key = (place if is_converted else None, *map(id, sources))
        shipment = self._by_source.get(key)
        if shipment is None:
            shipment = self._by_source[key] = Shipment(self._pickle(value, what))
            shipment.sources = sources
        self._latest[place] = shipment
        return shipment

    def clear(self) -> None:
        """Let the cluster free what it holds for this run."""
        self._blocks, self._latest = {}, {}
