"""What a tool answered, as a value."""

from __future__ import annotations

import base64
import json
from typing import Any

from ...core.errors import BlockExecutionError
from ...core.language import tr
from ...core.secrets.redaction import clip

LONGEST_ERROR = 2_000


class NotSentError(BlockExecutionError):
    """The server had forgotten the session, so the call was not made."""


def value_of(result: Any, output_schema: Any) -> Any:
    """Structured data if there is any, else the text; an image or a file as its bytes; several parts as a list."""
    texts = [part.text for part in result.content if part.type == "text"]
    structured = result.structured_content
    if result.is_error:
        reason = "\n".join(texts) or (json.dumps(structured, ensure_ascii=False) if structured else "")
        raise BlockExecutionError(clip(reason, LONGEST_ERROR) or tr("The tool failed without saying why."))
    # Beside structured data, text says the same again.
    parts = [_part(part) for part in result.content if structured is None or part.type != "text"]
    if structured is not None:
        parts.insert(0, structured["result"] if _is_wrapped(structured, output_schema) else structured)
    return parts if len(parts) > 1 else next(iter(parts), None)


def _is_wrapped(structured: Any, schema: Any) -> bool:
    """Servers put what is no object under the key `result`."""
    is_declared = isinstance(schema, dict) and list(schema.get("properties") or ()) == ["result"]
    return is_declared and isinstance(structured, dict) and list(structured) == ["result"]


def _part(part: Any) -> Any:
    if part.type in ("image", "audio"):
        return base64.b64decode(part.data)
    if part.type == "resource":
        return part.resource.text if hasattr(part.resource, "text") else base64.b64decode(part.resource.blob)
    return part.text if part.type == "text" else str(part.uri)
