"""A function, or any other callable, as a block."""

from __future__ import annotations

import contextlib
import functools
import inspect
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator, Iterable, Mapping
from typing import Any

from ..errors import BlockExecutionError, BlockInputError
from ..firing.context import Context
from ..firing.direct import DirectHost
from ..firing.executors import FunctionExecutor
from ..firing.host import Host
from ..firing.workers import InlineWorker, Worker
from ..language import tr
from ..schemas.schema import ERROR_PIN
from .base import Block, given
from .callables import code_of, is_library_callable, lasting_name
from .signatures import RESULT_PIN, read_signature

_CONTEXT_MANAGER = contextlib.contextmanager(iter).__code__


class _CallHost(DirectHost):
    """Serves a call of the function itself, which wants what the function returned rather than its pins."""

    inline = False
    returned: Any = ...

    def worker(self, is_capped: bool = True) -> Worker:
        return InlineWorker() if self.inline else super().worker(is_capped)


class FunctionBlock(Block):
    def __init__(self, function: Callable[..., Any], local_names: Mapping[str, Any], options: dict[str, Any]) -> None:
        self._function = function
        self.options = dict(options)
        """The keywords that `jb.block` was given."""
        self.constructor_arguments = ((), {})
        self._is_library = is_library_callable(function)
        inner = inspect.unwrap(code_of(function), stop=_decides_the_kind)
        self._is_async, self.is_generator = _is_async(inner), _is_generator(inner)
        if not self.is_generator:
            self.firing_executor = FunctionExecutor(on_thread=not self._is_async)
        signature = read_signature(function, local_names, streams=self.is_generator)
        self._record, self._context_parameter = signature.record, signature.context_parameter
        self._arguments, self.own_defaults = signature.arguments, signature.own_defaults
        settings: dict[str, Any] = {"description": signature.description, "streams": self.is_generator, **options}
        name = settings.pop("name", None)
        super().__init__(input_schema=signature.input_schema, output_schema=signature.output_schema, **settings)
        self.name = name or self.name
        self._attributes = [(name, spec.attribute) for name, spec in self.input_pins.items()]
        is_renamed = any(name != attribute for name, attribute in self._attributes)
        self._takes_only_fields = self._arguments.are_all_keywords and not (is_renamed or self._context_parameter)
        functools.update_wrapper(self, function, updated=())

    def _lasting_name(self) -> str:
        name = self.options.get("name")
        return f"{lasting_name(self._function)} as {name}" if name else lasting_name(self._function)

    @property
    def english_title(self) -> str:
        return super().english_title if self.name.isidentifier() or not self.options.get("name") else self.name

    @property
    def authors_module(self) -> str | None:
        return None if self._is_library else super().authors_module

    @property
    def defined_by(self) -> Any:
        return self._function

    @property
    def may_read_run_inputs(self) -> bool:
        return self._context_parameter is not None

    def always_gives(self, pin: str) -> bool:
        return self._record is None or not issubclass(self._record, dict)

    def author_functions(self) -> Iterable[Any]:
        return [self._function]

    def start_firing(self, data: Any, secrets: Mapping[str, Any], host: Host) -> Any:
        fields = data.__dict__
        needs_no_default = not self.own_defaults or self.own_defaults <= data.__pydantic_fields_set__
        if self._takes_only_fields and needs_no_default and not secrets:
            return self._function(**fields)
        keywords = {
            name: fields[attribute]
            for name, attribute in self._attributes
            if name not in self.own_defaults or attribute in data.__pydantic_fields_set__
        }
        keywords.update(secrets)
        if self._context_parameter:
            keywords[self._context_parameter] = Context(host)
        positional, keywords = self._arguments.for_call(keywords)
        return self._function(*positional, **keywords)

    def entries_of(self, result: Any, host: Host) -> Iterable[tuple[str, Any]]:
        if self._record is None:
            return ((RESULT_PIN, result),)
        if self._is_library:
            return self._whole_and_fields(result, host)
        if issubclass(self._record, tuple) and type(result) is tuple:
            result = self._record(*result)
        if isinstance(host, _CallHost):
            host.returned = result
        if isinstance(result, Mapping):
            fields = dict(result)
        elif issubclass(self._record, dict) or not isinstance(result, self._record):
            wanted, gave = self._record.__name__, type(result).__name__
            raise BlockExecutionError(tr("The function should give {wanted}, not {given}.", wanted=wanted, given=gave))
        else:
            fields = {pin: getattr(result, pin) for pin in self.output_pins if hasattr(result, pin)}
        error = fields.pop(ERROR_PIN, None)
        if error:
            raise BlockExecutionError(str(error))
        return fields.items()

    def _whole_and_fields(self, result: Any, host: Host) -> Iterable[tuple[str, Any]]:
        """A library's record may not be what it declares, and a field of it called `error` is no failure."""
        if isinstance(host, _CallHost):
            host.returned = result
        names = [pin for pin in self.output_pins if pin != ERROR_PIN]
        if isinstance(result, Mapping):
            fields = {pin: result[pin] for pin in names if pin in result}
        else:
            fields = {pin: getattr(result, pin) for pin in names if hasattr(result, pin)}
        return {RESULT_PIN: result, **fields}.items()

    def __call__(self, /, *args: Any, **inputs: Any) -> Any:
        """Validate and call the function. As before decoration, an async one is awaited and a generator iterated."""
        host = _CallHost(None if "approve" in self.input_pins else inputs.pop("approve", None))
        host.inline = not self._is_async
        values = self._arguments.for_pins(self.name, self.input_pins, args, inputs)
        self.refuse_unknown_inputs(values)
        returned = self._returned(given(values), host)
        if self.is_generator:
            return returned if self._is_async else _iterate_inline(returned)
        return _last(returned) if self._is_async else _run_inline(_last(returned))

    async def _returned(self, inputs: dict[str, Any], host: _CallHost) -> AsyncGenerator[Any, None]:
        async with contextlib.aclosing(host.outputs(self, inputs, self.firing_executor)) as outputs:
            async for _, value in outputs:
                if self._record is None:
                    yield value
                elif host.returned is not ...:  # once for all the pins of one record
                    whole, host.returned = host.returned, ...
                    yield whole


def _decides_the_kind(function: Any) -> bool:
    """Under `@contextmanager` lies a generator, but a call gives no stream."""
    is_context_manager = getattr(function, "__code__", None) is _CONTEXT_MANAGER
    return is_context_manager or _is_async(function) or _is_generator(function)


def _is_async(function: Any) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function)


def _is_generator(function: Any) -> bool:
    return inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function)


async def _last(items: AsyncGenerator[Any, None]) -> Any:
    results = [item async for item in items]
    return results[-1] if results else None


def _run_inline(steps: Coroutine[Any, Any, Any]) -> Any:
    """Run the lifecycle with no loop: on an inline worker, it never has anything to wait for."""
    try:
        steps.send(None)
    except StopIteration as end:
        return end.value
    steps.close()
    raise BlockInputError("A plain function's call cannot wait for an async `approve` function.")


def _iterate_inline(items: AsyncGenerator[Any, None]) -> Generator[Any, None, None]:
    try:
        while True:
            yield _run_inline(items.asend(None))
    except StopAsyncIteration:
        return
    finally:
        _run_inline(items.aclose())
