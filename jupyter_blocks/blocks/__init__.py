"""The built-in blocks. Each module loads when one of its blocks is first named, since some import pandas."""

from __future__ import annotations

import importlib
from typing import Any

_BLOCKS = {
    "control.clocks": ["CountdownTimerBlock", "GetCurrentDateAndTimeBlock", "GetCurrentDateBlock"],
    "control.inputs": [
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
        "DecimalInputBlock",
        "FilesInputBlock",
        "FolderInputBlock",
    ],
    "control.logic": ["CalculatorBlock", "ConditionBlock", "IfInputMatchesBlock", "StoreValueBlock"],
    "control.memory": ["PersistInformationBlock", "RetrieveInformationBlock"],
    "control.outputs": ["AgentOutputBlock", "NoteBlock", "PrintToConsoleBlock"],
    "control.people": ["HumanInTheLoopBlock"],
    "control.streams": ["CollectBlock", "StepThroughItemsBlock"],
    "control.structure": ["EmptyBlock"],
    "data.conversions": ["JSONDecoderBlock", "JSONEncoderBlock", "UniversalTypeConverterBlock", "XMLParserBlock"],
    "data.dictionaries": [
        "AddToDictionaryBlock",
        "CreateDictionaryBlock",
        "FindInDictionaryBlock",
        "RemoveFromDictionaryBlock",
    ],
    "data.lists": [
        "AddToListBlock",
        "CountItemsBlock",
        "CreateListBlock",
        "FindInListBlock",
        "GetListItemBlock",
        "ListIsEmptyBlock",
        "RemoveFromListBlock",
    ],
    "data.methods": ["CallMethodBlock"],
    "data.nested_lists": ["ConcatenateListsBlock", "FlattenListBlock", "ZipListsBlock"],
    "files.contents": ["FileReadBlock", "WriteFileBlock", "WriteReportBlock"],
    "models.agents": ["AgentBlock"],
    "models.columns.block": ["AIColumnsBlock"],
    "models.data": ["AIConditionBlock", "AIListGeneratorBlock", "AIStructuredResponseGeneratorBlock"],
    "models.text": ["AIConversationBlock", "AITextGeneratorBlock", "AITextSummarizerBlock"],
    "tables.charts.block": ["ChartBlock"],
    "tables.columns.cleaning": ["CleanColumnsBlock"],
    "tables.columns.missing": ["DropMissingBlock", "FillMissingBlock"],
    "tables.columns.running": ["RunningValueBlock"],
    "tables.columns.selecting": ["SelectColumnsBlock"],
    "tables.combining.joining": ["JoinTablesBlock"],
    "tables.combining.stacking": ["StackTablesBlock"],
    "tables.plotting.block": ["PlotBlock"],
    "tables.reading.block": ["ReadTableBlock"],
    "tables.rows.duplicates": ["DropDuplicatesBlock"],
    "tables.rows.filtering": ["FilterRowsBlock"],
    "tables.rows.sorting": ["SortRowsBlock"],
    "tables.rows.streaming": ["RowsToTableBlock", "TableToRowsBlock"],
    "tables.sql.databases.blocks": ["ReadDatabaseBlock", "WriteDatabaseBlock"],
    "tables.sql.formulas": ["AddColumnBlock"],
    "tables.sql.querying": ["QueryTablesBlock"],
    "tables.summaries.describing": ["DescribeTableBlock"],
    "tables.summaries.grouping": ["GroupRowsBlock"],
    "tables.summaries.pivoting": ["PivotTableBlock"],
    "tables.summaries.unpivoting": ["UnpivotTableBlock"],
    "tables.writing.block": ["WriteTableBlock", "WriteWorkbookBlock"],
    "text.patterns": ["ExtractTextInformationBlock", "MatchTextPatternBlock"],
    "text.strings": [
        "CodeExtractionBlock",
        "CombineTextsBlock",
        "FillTextTemplateBlock",
        "TextReplaceBlock",
        "TextSplitBlock",
        "WordCharacterCountBlock",
    ],
    "web.feeds": ["ReadRSSFeedBlock"],
    "web.requests": ["ExtractWebsiteContentBlock", "SendAuthenticatedWebRequestBlock", "SendWebRequestBlock"],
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
