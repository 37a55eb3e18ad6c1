"""What is kept of one firing: its outputs in order, its log and displays, and the files that it may have read."""

from __future__ import annotations

import marshal
import time
from collections.abc import Collection, Mapping
from pathlib import PurePath
from typing import Any, NamedTuple

from ...core.firing.displays.bundles import Display, Displays
from ...core.language import tr
from ...core.secrets.redaction import redact
from ...core.services import CacheEntry
from ...core.types.values import SCALARS, brief
from ..firing.reporter import Reporter
from .digests import LARGE, Digester, NoDigestError
from .files import EMPTY, MISSING, FileDigests, names_of_files, stamp_of
from .keys import Key, RunDigests, is_small
from .packing import SecretError, pack, refuse_secrets
from .stored import LEFT_ON_DISK

LARGEST_STREAM = 256 * 2**20  # bytes; a stream's outputs are held in memory until its firing ends
MOST_TEXTS = 1_000  # that are tried as names of files
_APPENDING = frozenset({"a", "ab", "at", "a+", "O_APPEND"})


class NotKeptError(Exception):
    """Its text says why, for the node's note."""


class Output(NamedTuple):
    pin: str
    value: Any = None
    """A number or a short text, which needs no pickle and has no parts."""
    parts: int = 0
    """How many of the entry's parts are its."""
    size: int = 0
    digest: bytes | None = None
    """Of a large value, so that the nodes below need neither hash it nor load it."""
    glimpse: str = ""


class Summary(NamedTuple):
    """The part of an entry that is always read."""

    outputs: list[Output]
    log: str
    remarks: tuple[str, ...]
    files: dict[str, tuple[bytes, bool]]
    """The digest of each, and whether it is known to be a file's name, rather than a text that looks like one."""
    displays: list[Display]

    @classmethod
    def of(cls, entry: CacheEntry) -> Summary:
        outputs, log, remarks, files, displays = marshal.loads(entry.summary)
        return cls([Output(*each) for each in outputs], log, remarks, files, [Display(*each) for each in displays])

    def holds(self, files: FileDigests) -> bool:
        for name, (digest, is_path) in self.files.items():
            now = files.of_file(name)
            was_a_flag = not is_path and (digest, now) == (EMPTY, MISSING)  # such as a lock, which held no data
            if now != digest and not was_a_flag:
                return False
        return True


class Recording:
    """Takes the outputs of a firing that was not in the cache."""

    def __init__(self, key: Key, reporter: Reporter) -> None:
        self._key, self._reporter = key, reporter
        self._block = reporter.firing.step.block
        self.began = time.time_ns()
        self.is_whole = True
        self.held: list[tuple[str, Any]] = []
        """Outputs that wait until they are on disk, since the nodes below may edit them."""
        self.displays = Displays()
        self._packed: list[tuple[Output, list[memoryview]]] = []
        self._size = 0
        self._refusal: NotKeptError | None = None
        reads = key.definition.reads
        self._paths = {str(path) for path in key.paths} - key.stamps.keys()
        texts = [*key.texts, *(reads.texts if len(reads.texts) <= MOST_TEXTS else ())]
        names = () if self._block.is_built_in else names_of_files(texts)
        self._stamps = {name: stamp_of(name) for name in (*self._paths, *names)}
        self._told: set[str] = set()

    def takes(self, pin: str, value: Any) -> bool:
        """Whether the output is held back. A stream's goes on at once, and a copy stays."""
        if pin in self._block.failure_pins:
            self._refusal = NotKeptError(tr("it tells of a failure"))
        if not self._block.streams:
            self.held.append((pin, value))
            return True
        if self._refusal is None:
            try:
                parts = [memoryview(bytes(part)) for part in self._pack(pin, value)]
                self._packed.append((Output(pin, None, len(parts)), parts))
                self._size += sum(part.nbytes + 200 for part in parts)
                if self._size > LARGEST_STREAM:
                    raise NotKeptError(tr("its stream is larger than {size} MB", size=LARGEST_STREAM // 2**20))
            except NotKeptError as refusal:
                self._refusal, self._packed = refusal, []
        return False

    @property
    def gives_nothing(self) -> bool:
        return not self._packed and all(value is None for _, value in self.held)

    def add_path(self, path: PurePath) -> None:
        self._told.add(str(path))

    def _pack(self, pin: str, value: Any) -> list[memoryview]:
        try:
            if self._block.output_pins[pin].holds_secret:
                raise SecretError
            return pack(value, self._key.code)
        except SecretError:
            raise holds_secret() from None
        except Exception:
            kind = type(value).__name__
            raise NotKeptError(tr("the {kind} on {pin} cannot be pickled", kind=kind, pin=pin)) from None

    def finish(self, digests: RunDigests, secrets: Collection[str]) -> tuple[bytes, list[memoryview]]:
        """The summary and the parts of the entry. Raises `NotKeptError`."""
        if self._refusal is not None:
            raise self._refusal
        with digests.lock:
            files = self._files_read(digests.files)
            self._refuse_side_effects()
        for pin, value in self.held:
            if is_small(value) and not self._block.output_pins[pin].holds_secret:
                self._packed.append((Output(pin, value), []))
                continue
            parts = self._pack(pin, value)
            is_read = pin in self._reporter.firing.step.routes_by_pin
            size = sum(part.nbytes for part in parts)
            is_large = size >= (LARGE if is_read else LEFT_ON_DISK) and type(value) not in SCALARS
            digest = self._digest_of(value, digests) if is_large else None
            self._packed.append((Output(pin, None, len(parts), size, digest, brief(value) if digest else ""), parts))
        use = self._reporter.node.record.model_use
        log = redact(self._reporter.firing.log, secrets)
        outputs = [tuple(output) for output, _ in self._packed]
        displays = [tuple(each) for each in self.displays.to_replay(secrets)]
        summary = marshal.dumps((outputs, log, use.remarks if use else (), files, displays))
        try:
            for parts in ([memoryview(summary)], *(parts for _, parts in self._packed if parts)):
                refuse_secrets(parts, secrets)
        except SecretError:
            raise holds_secret() from None
        return summary, [part for _, parts in self._packed for part in parts]

    def _digest_of(self, value: Any, digests: RunDigests) -> bytes | None:
        with digests.lock:
            digester = Digester(self._key.digest_of_code)
            try:
                digest = digester.digest(value)
            except NoDigestError:
                return None
            if digester.paths:  # each reader has to find them
                return None
            digests.remember(value, self._reporter.firing.step, digest, self._key.code)
        return digest

    def _files_read(self, files: FileDigests) -> dict[str, tuple[bytes, bool]]:
        key, reads = self._key, self._key.definition.reads
        texts = () if self._block.is_built_in else names_of_files(key.texts)
        stamps: Mapping[str, object] = {**dict.fromkeys(texts), **self._stamps, **key.stamps}
        changed = {name for name, stamp in stamps.items() if stamp_of(name) != stamp}
        appends = not _APPENDING.isdisjoint(reads.texts) or "O_APPEND" in reads.attributes
        for name in sorted(changed & key.stamps.keys() if appends else changed):  # a log bears on no result
            raise NotKeptError(tr("{path} changed while it ran", path=repr(name)))
        read = (self._stamps.keys() - changed) | (self._told - key.stamps.keys())
        return {name: (files.of_file(name), name in self._paths or name in self._told) for name in read}

    def _refuse_side_effects(self) -> None:
        """An answer from the cache would leave them out, and later firings would differ."""
        key = self._key
        if self._block.is_built_in:
            return
        key.definition.renew()
        if key.definition.digest != key.definition_digest:
            raise NotKeptError(tr("a variable that its code reads changed while it ran"))
        for value, digest in key.objects if self._block.edits_inputs else ():
            if any(value is output for _, output in self.held):  # as `fit` returns its model
                continue
            if self.gives_nothing if digest is None else Digester(key.digest_of_code).digest(value) != digest:
                raise NotKeptError(tr("it edits the {kind} that it is given", kind=type(value).__name__))


def holds_secret() -> NotKeptError:
    return NotKeptError(tr("it may hold a secret"))
