"""The built-in blocks. Each module loads when one of its blocks is first named, since some import pandas."""

from __future__ import annotations

import importlib
from typing import Any

_BLOCKS = {
    "inputs": ["AgentInputBlock"],
    "lists": ["GetListItemBlock", "StepThroughItemsBlock"],
    "logic": ["CalculatorBlock", "ConditionBlock", "StoreValueBlock"],
    "outputs": ["AgentOutputBlock", "NoteBlock"],
    "plots": ["PlotBlock"],
    "table_files": ["ReadTableBlock"],
    "tables": ["FilterRowsBlock", "GroupRowsBlock"],
    "text": ["FillTextTemplateBlock", "MatchTextPatternBlock", "TextReplaceBlock", "WordCharacterCountBlock"],
}
_MODULE_OF = {name: module for module, names in _BLOCKS.items() for name in names}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        from ..core.errors import suggest

        raise AttributeError(f"There is no built-in block {name!r}. {suggest(name, __all__)}")
    return getattr(importlib.import_module(f".{_MODULE_OF[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
