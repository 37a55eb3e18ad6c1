"""The key of a firing: a digest of its block's definition and of the content of its inputs."""

from __future__ import annotations

import hashlib
import marshal
import os
import sys
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ...core.block.base import Block
from ...core.schemas.fields import UNSET
from ...core.settings import settings
from ...core.types.values import SCALARS
from ..firing.reporter import Reporter
from ..planning.plan import Slot
from ..results.file_watch import paths_in
from .definitions import Definition
from .digests import LARGE, Digested, Digester, NoDigestError, digest_of_scalars
from .files import FileDigests

FORMAT = f"2 {sys.implementation.cache_tag}"
"""Raise the number when keys or entries come to mean something else."""
MOST_REMEMBERED = 256


class RunDigests:
    """What one run has hashed, with its sub-flows. Only one thread works on it at a time."""

    def __init__(self, *, may_import: bool) -> None:
        self.lock = threading.Lock()
        self.files = FileDigests()
        self.definitions: dict[int, tuple[Any, Definition]] = {}
        self._may_import = may_import
        self._large: dict[tuple[int, object], tuple[Any, bytes, Mapping[str, Any]]] = {}

    def definition_of(self, subject: Any) -> Definition:
        if id(subject) not in self.definitions:
            self.definitions[id(subject)] = subject, Definition(subject, may_import=self._may_import)
        definition = self.definitions[id(subject)][1]
        if definition.seems_changed():
            definition.renew()
        return definition

    def recall(self, value: Any, origin: object) -> tuple[bytes, Mapping[str, Any]] | None:
        """`origin` tells where the value came from: a block may edit an object, and pass it on as a new value."""
        known = self._large.get((id(value), origin))
        return None if known is None else known[1:]

    def remember(self, value: Any, origin: object, digest: bytes, code: Mapping[str, Any]) -> None:
        self._large[id(value), origin] = value, digest, code  # the value too, or another could get its address
        if len(self._large) > MOST_REMEMBERED:
            self._large.pop(next(iter(self._large)), None)


class Key:
    """Raises `NoDigestError`, with the name of the input at fault if it is one, after that of the type."""

    def __init__(self, digests: RunDigests, reporter: Reporter, values: Mapping[str, Any], data: Any) -> None:
        self._digests, self._reporter = digests, reporter
        block = reporter.firing.step.block
        self.definition = definition = digests.definition_of(block)
        self.texts = [value for value in values.values() if type(value) is str]
        if definition.reads.evaluates_text:
            definition.add_texts(self.texts)
        self.definition_digest = definition.digest
        self.code: Mapping[str, Any] = definition.code
        self.paths: list[Path] = [*definition.paths]
        """Files that the code or the inputs name, other than on Path pins."""
        self.stamps: dict[str, object] = {}
        """Of the files on Path pins."""
        self.objects: list[tuple[Any, bytes | None]] = []
        """The inputs that the block could edit for everyone, with their digests unless they are large."""
        inputs = [self._input(block, name, values) for name in block.input_pins]
        outside = [*self._outside(block, values, data)]
        written = marshal.dumps((FORMAT, definition.digest, inputs, outside), 2)
        self.name = hashlib.blake2b(written, digest_size=20).hexdigest()  # one-way, since an input may be a secret

    def _input(self, block: Block, name: str, values: Mapping[str, Any]) -> Any:
        value = values.get(name, UNSET)
        if value is UNSET and name in block.own_defaults:
            return ()
        if value is UNSET:
            value = block.input_pins[name].default()
        if is_small(value):
            return value
        value, origin = self._as_it_came(name, value)
        try:
            return [self.digest(value, origin)]
        except NoDigestError as error:
            raise NoDigestError(error.args[0], name) from None

    def _as_it_came(self, name: str, value: Any) -> tuple[Any, object]:
        """Each node gets a copy of its own, so only the original can be recognised."""
        firing = self._reporter.firing
        step = firing.step
        slots = [slot for slot in step.slots if slot.end.pin == name]
        if name in (firing.overrides or ()) or any(spec.name == name for spec in step.block.path_pins):
            return value, None
        if not slots:
            return (step.stored[name], "stored") if name in step.stored else (value, None)
        slot = slots[0]
        if len(slots) > 1 or slot.end.path or slot.gathers or slot not in firing.arrived:
            return value, None
        return firing.arrived[slot], self._origin_of(slot)

    def _origin_of(self, slot: Slot) -> object:
        firing = self._reporter.firing
        if len(slot.routes) > 1 or any(route.slot is None for route in firing.step.inbound):
            return None  # a node that is only ordered before this one may have edited it
        source = slot.routes[0].source
        if slot.once:
            return source
        kept = self._reporter.run.records[source.id].kept.get(slot.routes[0].link.source.pin or "")
        return source, (kept and kept.count) if slot.static else str(firing.tags)

    def digest(self, value: Any, origin: object) -> bytes:
        known = (value.digest, value.code) if isinstance(value, Digested) else self._digests.recall(value, origin)
        if known is not None:
            self.objects.append((value, None))
            self.code = {**known[1], **self.code}
            return known[0]
        digester = Digester(self.digest_of_code)
        digest = digester.digest(value)
        self.paths += digester.paths
        is_large = digester.size >= LARGE
        if is_large and origin is not None and not digester.paths:
            self._digests.remember(value, origin, digest, self.code)
        if digester.has_objects:
            self.objects.append((value, None if is_large else digest))
        return digest

    def digest_of_code(self, code: Any) -> bytes:
        definition = self._digests.definition_of(code)
        if definition.code:
            self.code = {**definition.code, **self.code}
        self.paths += definition.paths
        return definition.digest

    def _outside(self, block: Block, values: Mapping[str, Any], data: Any) -> Iterator[Any]:
        state = block.outside_state(values)
        if state is not None:
            yield self.digest(state, None)
        for spec in block.path_pins:
            for path in paths_in(getattr(data, spec.attribute)):
                absolute = Path(os.path.abspath(path))  # noqa: PTH100 - links stay as they are
                yield str(absolute), self._digests.files.of_path(absolute, self.stamps)
                self.stamps.setdefault(str(absolute), None)
        if block.may_read_run_inputs:
            reporter = self._reporter
            context = {"inputs": reporter.run_inputs, "node_id": reporter.node_id, "run_id": reporter.run_id}
            context["language"] = settings.language
            read = self.definition.reads.attributes
            yield [self.digest(each, "context") for name, each in context.items() if name in read]

    def add_secrets(self, secrets: Mapping[str, Any]) -> None:
        """Another account may be given other answers."""
        revealed = [str(each) for each in secrets.values()]
        self.name = hashlib.blake2b(self.name.encode() + digest_of_scalars(revealed), digest_size=20).hexdigest()


def is_small(value: Any) -> bool:
    kind = type(value)
    return kind in SCALARS and (kind not in (str, bytes) or len(value) < LARGE)
