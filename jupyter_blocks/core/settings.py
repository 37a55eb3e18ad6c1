"""Settings of this Python process."""

from __future__ import annotations

import os

from pydantic import BaseModel, ConfigDict, Field


class Settings(BaseModel):
    """Assign to a field of `jb.settings`; it applies to runs and widgets made afterwards."""

    model_config = ConfigDict(validate_assignment=True, extra="forbid")

    language: str = Field(default_factory=lambda: os.environ.get("JUPYTER_BLOCKS_LANGUAGE") or "en")
    """Language of the interface, such as "en" or "zh". Text with no translation stays English."""

    kept_values: int = Field(default=1_000, ge=1)
    """How many of each pin's last values a run keeps."""

    loop_limit: int = Field(default=100_000, ge=1)
    """How often a node in a loop may fire in one run."""


settings = Settings()
