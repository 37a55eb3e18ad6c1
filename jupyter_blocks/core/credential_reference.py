"""What a flow and the settings hold in place of a secret."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, ConfigDict


class CredentialsMetaInput(BaseModel):
    """Names a secret without holding it. Get one from `jb.credentials`."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    name: str
    source: Literal["stored", "environment"] = "stored"
