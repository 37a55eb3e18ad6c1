"""The built-in blocks. Each module loads when one of its blocks is first named, since some import pandas."""

from __future__ import annotations

import importlib
from typing import Any

_BLOCKS = {
    "agents": ["AgentBlock"],
    "clocks": ["CountdownTimerBlock", "GetCurrentDateAndTimeBlock", "GetCurrentDateBlock"],
    "combining": ["JoinTablesBlock", "StackTablesBlock"],
    "conversions": ["JSONDecoderBlock", "JSONEncoderBlock", "UniversalTypeConverterBlock", "XMLParserBlock"],
    "dictionaries": [
        "AddToDictionaryBlock",
        "CreateDictionaryBlock",
        "FindInDictionaryBlock",
        "RemoveFromDictionaryBlock",
    ],
    "feeds": ["ReadRSSFeedBlock"],
    "files": ["FileReadBlock", "WriteFileBlock", "WriteReportBlock"],
    "gaps": ["DropMissingBlock", "FillMissingBlock"],
    "inputs": [
        "AgentDateInputBlock",
        "AgentDropdownInputBlock",
        "AgentFileInputBlock",
        "AgentInputBlock",
        "AgentLongTextInputBlock",
        "AgentNumberInputBlock",
        "AgentShortTextInputBlock",
        "AgentTableInputBlock",
        "AgentTimeInputBlock",
        "AgentToggleInputBlock",
    ],
    "lists": [
        "AddToListBlock",
        "CountItemsBlock",
        "CreateListBlock",
        "FindInListBlock",
        "GetListItemBlock",
        "ListIsEmptyBlock",
        "RemoveFromListBlock",
    ],
    "logic": ["CalculatorBlock", "ConditionBlock", "IfInputMatchesBlock", "StoreValueBlock"],
    "memory": ["PersistInformationBlock", "RetrieveInformationBlock"],
    "model_data": ["AIConditionBlock", "AIListGeneratorBlock", "AIStructuredResponseGeneratorBlock"],
    "model_text": ["AIConversationBlock", "AITextGeneratorBlock", "AITextSummarizerBlock"],
    "nested_lists": ["ConcatenateListsBlock", "FlattenListBlock", "ZipListsBlock"],
    "outputs": ["AgentOutputBlock", "NoteBlock", "PrintToConsoleBlock"],
    "patterns": ["ExtractTextInformationBlock", "MatchTextPatternBlock"],
    "people": ["HumanInTheLoopBlock"],
    "plots": ["PlotBlock"],
    "sql": ["QueryTablesBlock"],
    "streams": ["CollectBlock", "StepThroughItemsBlock"],
    "structure": ["EmptyBlock"],
    "summaries": ["DescribeTableBlock", "GroupRowsBlock", "PivotTableBlock"],
    "table_files": ["ReadTableBlock", "WriteTableBlock"],
    "table_rows": ["RowsToTableBlock", "TableToRowsBlock"],
    "tables": ["FilterRowsBlock", "SelectColumnsBlock", "SortRowsBlock"],
    "text": [
        "CodeExtractionBlock",
        "CombineTextsBlock",
        "FillTextTemplateBlock",
        "TextReplaceBlock",
        "TextSplitBlock",
        "WordCharacterCountBlock",
    ],
    "web": ["ExtractWebsiteContentBlock", "SendAuthenticatedWebRequestBlock", "SendWebRequestBlock"],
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
