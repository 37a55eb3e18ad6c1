"""The cache, as an executor around the one that would run the block's code."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from ...core.block.kinds import BlockType
from ...core.errors import BlockInputError
from ...core.firing.executors import Executor
from ...core.firing.host import Host
from ...core.firing.runnable import Runnable
from ...core.language import tr
from ...core.services import CacheEntry, CacheError, Shelf
from ..firing.reporter import Reporter
from ..firing.run_state import RunState, is_cached
from ..planning.plan import Step
from .digests import LARGE, NoDigestError
from .entries import NotKeptError, Recording, Summary, holds_secret
from .keys import Key, RunDigests, is_small
from .packing import unpack
from .pieces import KeptPieces
from .secrets import leads_to_secret, secrets_in_run
from .stored import LEFT_ON_DISK, Stored

T = TypeVar("T")


def with_cache(executor: Executor, step: Step, run: RunState) -> Executor:
    """`executor` as it is, for a node that is not cached. A sub-flow's nodes are cached one by one."""
    if step.block.block_type is not BlockType.STANDARD or not is_cached(step, run.cache):
        return executor
    levels = _levels(step, run)
    return executor if levels[-1][1].services.cache is None else CachingExecutor(executor, levels)


class _Shared:
    """What the nodes of a run and of its sub-flows work out together."""

    def __init__(self, run: RunState) -> None:
        assert run.services.cache is not None
        self.shelf = run.services.cache.shelf()
        self.digests = RunDigests(may_import=not run.restores)


def _levels(step: Step, run: RunState) -> list[tuple[Step, RunState]]:
    """The node, and each sub-flow node around it."""
    levels = [(step, run)]
    while isinstance(run.parent, Reporter):
        step, run = run.parent.firing.step, run.parent.run
        levels.append((step, run))
    return levels


class CachingExecutor:
    def __init__(self, inner: Executor, levels: list[tuple[Step, RunState]]) -> None:
        step, run = levels[0]
        self._inner, self.runs_here = inner, inner.runs_here
        self._step, self._levels = step, levels
        outermost = self._levels[-1][1]
        shared = outermost.cache_work = outermost.cache_work or _Shared(outermost)
        self._digests: RunDigests = shared.digests
        self._shelf: Shelf = shared.shelf
        owners = [(each.plan.flow_key, node.id) for node, each in self._levels]
        self._owner, self._forgotten = owners[-1], max(self._shelf.forgotten_at(*owner) for owner in owners)
        self._is_asked = bool(step.data.options.cache or step.block.keeps_results)
        self._restores = run.restores
        self._is_private = any(leads_to_secret(node.id, each.plan) for node, each in self._levels)

    async def execute(
        self, block: Runnable, values: Mapping[str, Any], data: Any, secrets: Mapping[str, Any], host: Host
    ) -> None:
        assert isinstance(host, Reporter)
        key = None
        try:
            if self._may_keep(values):
                if self._step.block.keeps_pieces:
                    host.pieces = self._pieces(host, values, secrets)
                key = await self._key(host, values, data, secrets)
        except NotKeptError as refusal:
            self._note(host, tr("Not kept: {reason}.", reason=refusal))
        if key is not None and await self._replay(key, host):
            return
        if self._restores:
            if key is not None:
                node, outermost = self._levels[-1]
                outermost.records[node.id].has_missed = True
            raise BlockInputError(tr("Not run"))  # the kind that is not tried again
        if key is None:
            await self._inner.execute(block, values, data, secrets, host)
            return
        recording = host.recording = Recording(key, host)
        try:
            await self._inner.execute(block, values, data, secrets, host)
            if recording.is_whole:
                await _aside(host, lambda: self._keep(key, recording, host))
        except Exception:
            _release(recording, host)  # what it gave before it failed
            raise
        _release(recording, host)

    def _may_keep(self, values: Mapping[str, Any]) -> bool:
        block = self._step.block
        if block.acts_outside(values):
            if self._is_asked:
                raise NotKeptError(tr("it writes, sends or asks for approval"))
            return False
        if self._is_private:
            raise holds_secret()
        return self._is_asked or not block.gives_live_results(values)

    def _note(self, host: Reporter, text: str) -> None:
        for node, run in self._levels:
            record = run.records[node.id]
            record.cache_note = text if run is host.run else f"{self._step.id}: {text}"

    def _secrets(self) -> list[str]:
        return [secret for _, run in self._levels for secret in secrets_in_run(run)]

    def _pieces(self, host: Reporter, values: Mapping[str, Any], secrets: Mapping[str, Any]) -> KeptPieces:
        block = self._step.block
        setting = block.id, block.outside_state(values), [str(each) for each in secrets.values()]
        return KeptPieces(self._shelf, self._owner, self._forgotten, setting, self._secrets, partial(self._note, host))

    # Looking up

    async def _key(self, host: Reporter, values: Mapping[str, Any], data: Any, secrets: Mapping[str, Any]) -> Key:
        digests, block = self._digests, self._step.block

        def work_out() -> Key:
            with digests.lock:
                key = Key(digests, host, values, data)
            if any(secrets.values()):
                key.add_secrets(secrets)
            return key

        is_quick = id(block) in digests.definitions and not block.path_pins and not digests.lock.locked()
        try:
            return work_out() if is_quick and all(map(is_small, values.values())) else await _aside(host, work_out)
        except NoDigestError as error:
            kind, *pin = error.args
            if pin:
                raise NotKeptError(tr("the {kind} on {pin} cannot be hashed", kind=kind, pin=pin[0])) from None
            raise NotKeptError(tr("it reads {kind}, which cannot be hashed", kind=kind)) from None

    async def _replay(self, key: Key, host: Reporter) -> bool:
        try:
            entry = self._shelf.read(key.name, self._forgotten)
            if entry is None:
                return False
            summary = Summary.of(entry)
            is_quick = entry.size < LARGE and all(map(self._digests.files.is_known, summary.files))
            outputs = (
                self._load(key, entry, summary)
                if is_quick
                else await _aside(host, lambda: self._load(key, entry, summary))
            )
        except CacheError as error:
            self._note(host, str(error))
            return False
        if outputs is None:
            return False
        host.note_cached(entry.made)
        if summary.log:
            host.log(summary.log)
        for display in summary.displays:
            host.display(display)
        if summary.remarks:
            use = host.model_use
            use.remarks = tuple(dict.fromkeys([*use.remarks, *summary.remarks]))
        for name in summary.files:
            host.watch_path(Path(name))
        streams = self._step.block.streams
        for pin, value in outputs:
            host.send(pin, value)
            if streams:
                await host.drain()
        return True

    def _load(self, key: Key, entry: CacheEntry, summary: Summary) -> list[tuple[str, Any]] | None:
        """All of the outputs before any is sent, so that damage leaves the firing free to run."""
        with contextlib.suppress(NoDigestError):  # a file that can no longer be read
            if summary.holds(self._digests.files):
                return list(self._outputs(key, entry, summary))
        return None

    def _outputs(self, key: Key, entry: CacheEntry, summary: Summary) -> Iterator[tuple[str, Any]]:
        start = 0
        for output in summary.outputs:
            if not output.parts:
                yield output.pin, output.value
                continue
            load = partial(_unpacked, entry, range(start, start + output.parts), key.code)
            start += output.parts
            if self._restores and output.digest is not None and output.size >= LEFT_ON_DISK:
                yield output.pin, Stored(output.digest, output.glimpse, key.code, load)
                continue
            value = load()
            if output.digest is not None:
                self._digests.remember(value, self._step, output.digest, key.code)
            yield output.pin, value

    # Keeping

    def _keep(self, key: Key, recording: Recording, host: Reporter) -> None:
        block = self._step.block
        secrets = self._secrets()
        try:
            if recording.gives_nothing and not (self._is_asked or block.is_built_in or block.streams):
                raise NotKeptError(tr("it gives nothing, so it may be there for what it does"))
            self._shelf.write(key.name, self._owner, recording.began, *recording.finish(self._digests, secrets))
        except NotKeptError as refusal:
            self._note(host, tr("Not kept: {reason}.", reason=refusal))
        except NoDigestError as error:
            reason = tr("it reads {kind}, which cannot be hashed", kind=error.args[0])
            self._note(host, tr("Not kept: {reason}.", reason=reason))
        except CacheError as error:
            self._note(host, str(error))


def _unpacked(entry: CacheEntry, parts: range, code: Mapping[str, Any]) -> Any:
    buffers = [entry.part(number) for number in parts]
    try:
        return unpack(buffers, code)
    except Exception as error:  # such as a class that is gone
        reason = type(error).__name__
        raise CacheError(tr("A kept result could not be loaded ({reason}), and is made anew.", reason=reason)) from None


async def _aside(host: Reporter, work: Callable[[], T]) -> T:
    """On a thread, and not against the node's timeout."""
    with host.paused():
        result: T = await host.call(work)
    return result


def _release(recording: Recording, host: Reporter) -> None:
    host.recording = None
    for pin, value in recording.held:
        host.send(pin, value)
