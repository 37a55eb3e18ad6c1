"""Blocks, values and exceptions as bytes.

We pickle them ourselves, and Dask carries only the bytes. So a failure to pickle can name its pin, and nothing that
Dask logs about a task holds a value.
"""

from __future__ import annotations

import dataclasses
import io
import pickle
import sys
import threading
import weakref
from collections.abc import Callable
from types import CodeType
from typing import Any

import cloudpickle
import pydantic

from ...core.block.base import LOOSE_MODULE_PREFIX, Block
from ...core.schemas.fields import UNSET

_NOT_SENT = ("test_input", "test_output", "test_mock", "test_credentials")
_MADE_AGAIN = ("input_pins", "output_pins", "credential_pins", "path_pins", "setup_lock", "constructor_arguments")

# A notebook's classes travel by value. Coming back that way, one would overwrite the kernel's own methods with
# copies that no longer see the notebook's globals. So they come back as numbers.
_classes_sent: weakref.WeakValueDictionary[int, type] = weakref.WeakValueDictionary()
_classes_received: weakref.WeakKeyDictionary[type, int] = weakref.WeakKeyDictionary()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, *, is_for_kernel: bool) -> None:
        super().__init__(file)
        self._is_for_kernel = is_for_kernel
        self.classes: dict[int, type] = {}

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, Block):
            return object.__new__, (type(obj),), _state_before_setup(obj), None, None, _restore
        if obj is dataclasses.MISSING:  # a copy would pass for a field's default
            return getattr, (dataclasses, "MISSING")
        if isinstance(obj, CodeType) and obj.co_filename:  # cloudpickle drops it, and tracebacks would show no source
            return _from_file, (obj.replace(co_filename=""), obj.co_filename)
        if not isinstance(obj, type):
            return super().reducer_override(obj)
        if self._is_for_kernel and obj in _classes_received:
            return _class_numbered, (_classes_received[obj],)
        reduced = super().reducer_override(obj)
        if reduced is not NotImplemented and len(reduced) > 2:  # by value
            attributes, _ = reduced[2]
            attributes.pop("__slotnames__", None)  # pickle's own cache; with it, an unchanged block looks changed
            self.classes[id(obj)] = obj
            if issubclass(obj, pydantic.BaseModel):
                attributes["__pydantic_complete__"] = obj.__pydantic_complete__  # left out if a base has the same
                return _unfinished_model, reduced[:2], *reduced[2:]
        return reduced


class _SameProcessPickler(_Pickler):
    """For workers that are threads of the kernel, which must not overwrite its classes either."""

    def reducer_override(self, obj: Any) -> Any:
        reduced = super().reducer_override(obj)
        if id(obj) not in self.classes:
            return reduced
        return _class_numbered, (id(obj),)


def _from_file(code: CodeType, name: str) -> CodeType:
    return code.replace(co_filename=name)


def _unfinished_model(make: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """Until its attributes arrive the class has no fields, and pydantic 2.11 would reuse that empty validator."""
    model = make(*arguments)
    model.__pydantic_complete__ = False
    return model


def _class_numbered(number: int) -> type:
    return _classes_sent[number]


def _state_before_setup(block: Block) -> dict[str, Any]:
    state = {**vars(block), **block.replaced_by_setup, **dict.fromkeys(_NOT_SENT)}
    state["is_set_up"] = type(block).setup is Block.setup
    state.pop("replaced_by_setup", None)
    return {name: value for name, value in state.items() if name not in _MADE_AGAIN and value is not UNSET}


def _restore(block: Block, state: dict[str, Any]) -> None:
    vars(block).update(state, constructor_arguments=((), {}))
    block._work_out_pins()


def for_worker(value: Any, *, same_process: bool = False) -> bytes:
    file = io.BytesIO()
    pickler = (_SameProcessPickler if same_process else _Pickler)(file, is_for_kernel=False)
    pickler.dump(value)
    _classes_sent.update(pickler.classes)
    pickler.dump(pickler.classes)
    return file.getvalue()


def from_kernel(data: bytes) -> Any:
    unpickler = pickle.Unpickler(io.BytesIO(data))
    value = unpickler.load()
    _classes_received.update({cls: number for number, cls in unpickler.load().items()})
    return value


def for_kernel(value: Any) -> bytes:
    file = io.BytesIO()
    _Pickler(file, is_for_kernel=True).dump(value)
    return file.getvalue()


from_worker = pickle.loads


def send_loose_files_whole() -> None:
    """No worker can import the module of a file that was discovered by its path."""
    for name, module in list(sys.modules.items()):
        if name.startswith(LOOSE_MODULE_PREFIX):
            cloudpickle.register_pickle_by_value(module)


class Parcel:
    """A pickled value on its way to a worker. There it is unpickled once, however many firings use it."""

    _opening = threading.RLock()
    _value: Any = UNSET

    def __init__(self, data: bytes) -> None:
        self.data = data

    def open(self) -> Any:
        with self._opening:
            if self._value is UNSET:
                self._value = from_kernel(self.data)
        return self._value

    def __reduce__(self) -> tuple[Any, ...]:
        return Parcel, (self.data,)

    def __sizeof__(self) -> int:
        return len(self.data)
