"""Pins that several table blocks have."""

from __future__ import annotations

from typing import Annotated, Any, TypeAlias

from pydantic import BaseModel, BeforeValidator, ConfigDict

from ..._authoring import SchemaField


def _listed(names: Any) -> Any:
    if isinstance(names, str):
        return [names] if names else []
    return names


ColumnNames: TypeAlias = Annotated[list[str], BeforeValidator(_listed)]
"""One name alone counts as a list of one."""


class Record(BaseModel):
    """An item of a list in a form. A misspelled key is refused, since its default would give another result."""

    model_config = ConfigDict(extra="forbid")

    def model_post_init(self, context: Any) -> None:
        # A form sets every field and code only some. Both are to find the same kept results, and write the same file.
        self.__pydantic_fields_set__.update(type(self).model_fields)


def columns_field(description: str, *, title: str | None = None, advanced: bool = False) -> Any:
    """A list of columns that may stay empty."""
    return SchemaField(default_factory=list, title=title, description=description, format="column", advanced=advanced)


def match_case_field(default: bool = False) -> Any:
    return SchemaField(default, description="Tell capitals from small letters")
