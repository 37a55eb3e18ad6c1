"""JSON text: read within the limits, and written so that one edit changes few lines."""

from __future__ import annotations

import json
from collections import Counter
from typing import Any

from ...core.errors import FlowFileError
from ...core.language import tr
from .document import LARGEST_FILE

LINE_WIDTH = 100
_compact = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def refuse_too_large(size: int) -> None:
    if size > LARGEST_FILE:
        raise FlowFileError(tr("It is larger than the limit of {limit} MB.", limit=LARGEST_FILE // 2**20))


def parse(text: str | bytes) -> Any:
    refuse_too_large(len(text))
    try:
        return json.loads(text, object_pairs_hook=_refuse_duplicate_keys)
    except json.JSONDecodeError as error:
        if not error.doc.strip():
            raise FlowFileError(tr("It is empty.")) from None
        is_merge = error.doc.startswith(("<<<<<<<", "=======", ">>>>>>>"), error.pos)
        reason = tr("a merge conflict is still marked here") if is_merge else error.msg.removesuffix(" at")
        place = {"line": error.lineno, "column": error.colno, "reason": reason}
        raise FlowFileError(tr("It is not valid JSON at line {line}, column {column}: {reason}.", **place)) from None
    except UnicodeDecodeError as error:
        raise FlowFileError(tr("It is not UTF-8 text, at byte {place:,}.", place=error.start)) from None
    except RecursionError:
        raise FlowFileError(tr("Its lists or objects are nested too deep.")) from None
    except FlowFileError:
        raise
    except ValueError:
        raise FlowFileError(tr("It holds a number with too many digits.")) from None


def _refuse_duplicate_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON readers keep the last of two entries with one key, which after a merge would lose a node."""
    entries = dict(pairs)
    if len(entries) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise FlowFileError(tr("The key {key} is given twice in one object.", key=repr(key[:80])))
    return entries


class Lines(list[str]):
    """A flow's nodes, links or positions, each laid out already by the function of its name."""


def laid_out(document: dict[str, Any]) -> str:
    """Each node's value, each link and each position gets a line of its own."""
    return _flow(document, "") + "\n"


def _item_indent(is_sub_flow: bool) -> str:
    return " " * (8 if is_sub_flow else 4)


def node_lines(node_id: str, entry: dict[str, Any], is_sub_flow: bool) -> str:
    indent = _item_indent(is_sub_flow)
    return f"{indent}{_compact(node_id)}: {_multiline(entry, indent, _node_part)}"


def link_line(entry: dict[str, Any], is_sub_flow: bool) -> str:
    return _item_indent(is_sub_flow) + _compact(entry)


def position_line(node_id: str, position: list[float], is_sub_flow: bool) -> str:
    return f"{_item_indent(is_sub_flow)}{_compact(node_id)}: {_compact(position)}"


def _enclosed(lines: list[str], brackets: str, indent: str) -> str:
    body = ",\n".join(lines)
    return f"{brackets[0]}\n{body}\n{indent}{brackets[1]}" if lines else brackets


def _multiline(value: dict[str, Any] | list[Any], indent: str, write: Any) -> str:
    inner = indent + "  "
    if isinstance(value, dict):
        lines = [f"{inner}{_compact(key)}: {write(key, item, inner)}" for key, item in value.items()]
        return _enclosed(lines, "{}", indent)
    return _enclosed([inner + write(None, item, inner) for item in value], "[]", indent)


def _flow(flow: dict[str, Any], indent: str) -> str:
    return _multiline(flow, indent, _flow_part)


def _flow_part(key: str, value: Any, indent: str) -> str:
    if isinstance(value, Lines):
        return _enclosed(value, "[]" if key == "links" else "{}", indent)
    parts = {
        "flows": lambda _, each, inner: _flow(each, inner),
        "blocks": _value,
        "code": lambda _, lines, inner: _multiline(lines, inner, _value),
    }
    return _multiline(value, indent, parts[key]) if key in parts else _compact(value)


def _node_part(key: str, value: Any, indent: str) -> str:
    return _multiline(value, indent, _value) if key == "values" else _value(key, value, indent)


def _value(_: object, value: Any, indent: str) -> str:
    line = _compact(value)
    return _multiline(value, indent, _value) if len(line) > LINE_WIDTH and isinstance(value, dict | list) else line
