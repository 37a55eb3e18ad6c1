"""Turn typed Python into forms and pipelines inside a notebook."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from . import _notebook
from .core.block.base import Block
from .core.block.examples import check_block
from .core.block.kinds import BlockCategory, BlockType
from .core.credential_reference import CredentialsMetaInput
from .core.errors import (
    BlockCheckError,
    BlockDefinitionError,
    BlockExecutionError,
    BlockInputError,
    BlocksError,
    ConflictError,
    EditError,
    EditWarning,
    FlowError,
    FlowFileError,
    FlowFileWarning,
    NotFoundError,
    PinNotFoundError,
    RejectedError,
    StoreWarning,
    WaitError,
    WaitTimeoutError,
)
from .core.firing.context import Context
from .core.registry.decorator import block
from .core.registry.registry import load_all_blocks, registry
from .core.schemas.fields import CredentialsField, SchemaField
from .core.schemas.schema import (
    BlockInput,
    BlockOutput,
    BlockOutputEntry,
    BlockSchema,
    BlockSchemaInput,
    BlockSchemaOutput,
)
from .core.secrets.credentials import credentials
from .core.settings import settings
from .engine.run import Run
from .flow import Flow
from .node import Node
from .store.catalogue import initialize_blocks

if TYPE_CHECKING:
    from . import ai, blocks, mcp
    from .widgets.editor.editor import FlowEditor
    from .widgets.forms.block_form import BlockForm
    from .widgets.forms.choosing import register_control
    from .widgets.outputs.viewers.registered import register_viewer

__all__ = [
    "Block",
    "BlockCategory",
    "BlockCheckError",
    "BlockDefinitionError",
    "BlockExecutionError",
    "BlockForm",
    "BlockInput",
    "BlockInputError",
    "BlockOutput",
    "BlockOutputEntry",
    "BlockSchema",
    "BlockSchemaInput",
    "BlockSchemaOutput",
    "BlockType",
    "BlocksError",
    "ConflictError",
    "Context",
    "CredentialsField",
    "CredentialsMetaInput",
    "EditError",
    "EditWarning",
    "Flow",
    "FlowEditor",
    "FlowError",
    "FlowFileError",
    "FlowFileWarning",
    "Node",
    "NotFoundError",
    "PinNotFoundError",
    "RejectedError",
    "Run",
    "SchemaField",
    "StoreWarning",
    "WaitError",
    "WaitTimeoutError",
    "ai",
    "block",
    "blocks",
    "check_block",
    "credentials",
    "initialize_blocks",
    "load_all_blocks",
    "mcp",
    "register_control",
    "register_viewer",
    "registry",
    "settings",
]

# Loaded on first use, so that a script pays for neither ipywidgets nor pandas.
_LAZY = {
    "BlockForm": ".widgets.forms.block_form",
    "FlowEditor": ".widgets.editor.editor",
    "register_control": ".widgets.forms.choosing",
    "register_viewer": ".widgets.outputs.viewers.registered",
}


def __getattr__(name: str) -> Any:
    if name in ("ai", "blocks", "mcp"):
        return importlib.import_module(f".{name}", __name__)
    if name in _LAZY:
        return getattr(importlib.import_module(_LAZY[name], __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__


_notebook.install()
