"""Writes `src/messages.ts` from the Python types of the messages. Run it after changing them."""

from __future__ import annotations

import json
import types
import typing
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from typing_extensions import get_type_hints, is_typeddict

from jupyter_blocks.widgets import messages
from jupyter_blocks.widgets.editor.labels import LABELS

TARGET = Path(__file__).parent / "src" / "messages.ts"
_PLAIN = {str: "string", int: "number", float: "number", bool: "boolean", type(None): "null"}


def _written(annotation: Any) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if annotation is messages.Command:
        return "Command"
    if is_typeddict(annotation):
        return str(annotation.__name__)
    if origin is Literal:
        return " | ".join(map(json.dumps, arguments))
    if origin in (typing.Union, types.UnionType):
        return " | ".join(map(_written, arguments))
    if origin in (typing.Required, typing.NotRequired):
        return _written(arguments[0])
    if origin is tuple:
        return f"[{', '.join(map(_written, arguments))}]"
    if origin in (list, dict):
        return f"{'Array' if origin is list else 'Record'}<{', '.join(map(_written, arguments))}>"
    return _PLAIN[annotation]


def _interface(record: Any) -> str:
    lines = []
    for name, hint in get_type_hints(record, include_extras=True).items():
        wrapper: object = get_origin(hint)
        is_required = wrapper is typing.Required or (record.__total__ and wrapper is not typing.NotRequired)
        lines.append(f"  {name}{'' if is_required else '?'}: {_written(hint)};\n")
    return f"export interface {record.__name__} {{\n{''.join(lines)}}}\n"


def _union(name: str, members: list[str]) -> str:
    return f"export type {name} =" + "".join(f"\n  | {member}" for member in members) + ";\n"


def source() -> str:
    return "\n".join(
        [
            "// Written by generate_types.py from jupyter_blocks/widgets/messages.py.\n",
            *(_interface(each) for each in vars(messages).values() if is_typeddict(each)),
            _union("Command", [_written(each) for each in get_args(messages.Command)]),
            _union("Label", [json.dumps(key) for key in LABELS]),
        ]
    )


if __name__ == "__main__":
    TARGET.write_text(source(), encoding="utf-8")
