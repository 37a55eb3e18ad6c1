"""Controls for a part of the file that a node reads: a workbook's sheet, or a database's table."""

from __future__ import annotations

from pathlib import PurePath
from typing import Any

from ....core.credential_reference import CredentialsMetaInput
from ....core.language import tr
from ....core.schemas.fields import UNSET
from ....graph.paths import is_address
from ...messages import Question, Suggestion, Suggestions
from .suggesting import SuggestingBox, listing, matching


class _PartName(SuggestingBox):
    def value_of(self, pin: str) -> Any:
        arrivals = self.request.scope.arrivals
        return arrivals.value_of(pin) if arrivals else self.request.siblings().get(pin, UNSET)

    def source(self, pin: str) -> str:
        value = self.value_of(pin)
        return str(value) if isinstance(value, str | PurePath) else ""

    def offer(self, names: list[str], question: Question, if_none: str) -> Suggestions:
        options = matching((Suggestion(text=name) for name in names), question["before"])
        return listing(options) if names else Suggestions(options=[], note=if_none)


class SheetName(_PartName):
    def suggest(self, question: Question) -> Suggestions:
        from ....blocks.tables.reading.sheets import sheet_names

        path = self.source("path")
        if not path:
            return Suggestions(options=[], note=tr("Choose the file first, or run the node that gives it."))
        names = [] if is_address(path) else sheet_names(path)
        return self.offer(names, question, tr("Only a workbook on this machine has sheets to list."))


class DatabaseTableName(_PartName):
    """A server is contacted only when someone asks for that: its address may come from another person's flow."""

    _allowed_server = ""
    _listed: list[str] | None = None

    def take_offer(self) -> None:
        self._allowed_server, self._listed = self.source("database"), None

    def suggest(self, question: Question) -> Suggestions:
        from ....blocks.tables.sql.databases._address import is_server
        from ....blocks.tables.sql.databases.blocks import database_tables

        database, if_none = self.source("database"), tr("The database has no tables.")
        if not database:
            return Suggestions(options=[], note=tr("Choose the database first, or run the node that gives it."))
        if not is_server(database) and not database.startswith(("//", "\\\\")):
            return self.offer(database_tables(database), question, if_none)
        if database != self._allowed_server:
            return Suggestions(options=[], note=tr("The list must be fetched from the server."), offer=tr("Connect"))
        if self._listed is None:
            self._allowed_server = ""  # after a failure, each key must not try again
            given = self.value_of("credentials")
            credentials = None if given is UNSET or given is None else CredentialsMetaInput.model_validate(given)
            self._listed = database_tables(database, credentials)
            self._allowed_server = database
        return self.offer(self._listed, question, if_none)
