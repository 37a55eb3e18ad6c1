"""Settings of this Python process."""

from __future__ import annotations

import os
import warnings
from typing import Any

from pydantic import BaseModel, ByteSize, ConfigDict, Field, TypeAdapter, ValidationError, field_validator

from .credential_reference import CredentialsMetaInput

CACHE_SIZE = ByteSize(5 * 10**9)


def _size_or_default(text: str) -> ByteSize:
    try:
        return TypeAdapter(ByteSize).validate_python(text) if text.strip() else CACHE_SIZE
    except ValidationError:  # the package must still import
        warnings.warn(f'JUPYTER_BLOCKS_CACHE_SIZE must be a size such as "500 MB", not {text!r}.', stacklevel=2)
        return CACHE_SIZE


class Settings(BaseModel):
    """Assign to a field of `jb.settings`; it applies to runs and widgets made afterwards."""

    model_config = ConfigDict(validate_assignment=True, extra="forbid", hide_input_in_errors=True)

    language: str = Field(default_factory=lambda: os.environ.get("JUPYTER_BLOCKS_LANGUAGE") or "en")
    """Language of the interface, such as "en" or "zh". Text with no translation stays English."""

    kept_values: int = Field(default=1_000, ge=1)
    """How many of each pin's last values a run keeps."""

    loop_limit: int = Field(default=100_000, ge=1)
    """How often a node in a loop may fire in one run."""

    worker_threads: int = Field(default=128, ge=1)
    """A run starts another plain function or generator only while fewer than this many are at work."""

    cache_size: ByteSize = Field(
        default_factory=lambda: _size_or_default(os.environ.get("JUPYTER_BLOCKS_CACHE_SIZE", "")), ge=1
    )
    """The most that kept results take on disk: a number of bytes, or a text such as "500 MB"."""

    ai_base_url: str | None = Field(default=None, repr=False)
    """The language model's server, such as "http://localhost:11434/v1". If None, OPENAI_BASE_URL or else OpenAI."""

    ai_model: str | None = None
    """The model of nodes that name none. If None, OPENAI_MODEL."""

    ai_credentials: Any = None
    """The server's key, as a reference from `jb.credentials`. If None, OPENAI_API_KEY."""

    @field_validator("ai_credentials")
    @classmethod
    def _is_reference(cls, value: Any) -> Any:
        if value is not None and not isinstance(value, CredentialsMetaInput):
            raise ValueError('Give a reference, not the key itself: jb.credentials.set("openai", key).')
        return value


settings = Settings()
