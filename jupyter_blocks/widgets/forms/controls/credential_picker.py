"""The control of a credentials field."""

from __future__ import annotations

import re
from typing import Any

import ipywidgets

from ....core.credential_reference import CredentialsMetaInput
from ....core.errors import BlocksError
from ....core.kernel import after_cell
from ....core.language import tr
from ....core.schemas.drafts import Draft
from ....core.secrets.credentials import credentials, no_keyring
from ...markup import tag
from ...page import Panel
from ...parts import Stack, button, make
from ..control import Control, Request
from ..focus import focus
from .secret import SecretInput
from .text_codecs import half_width

_ENVIRONMENT, _NEW = ("environment",), ("new",)  # tuples, so that no credential's name can be one
_WAYS = [_ENVIRONMENT, _NEW]
_VARIABLE = re.compile(r"\$?(?:env:)?([a-z_]\w*)|\$\{([a-z_]\w*)\}|%([a-z_]\w*)%", re.ASCII | re.IGNORECASE)


class CredentialPicker(Control):
    """Pick a stored credential, name an environment variable, or enter a new secret."""

    is_patient = True

    def __init__(self, request: Request) -> None:
        self._picker = make(ipywidgets.Dropdown, "jb-input", description=request.label)
        self._detail = Stack([], "jb-nested")
        super().__init__([self._picker, self._detail])
        self._offer()
        self._picker.observe(self._picked, "value")
        after_cell.add(self._offer)

    def _offer(self, also: str | None = None) -> None:
        picked = also or self._picker.value
        names = sorted({*credentials.names(), *([picked] if isinstance(picked, str) else [])})
        ways = [(tr("From an environment variable…"), _ENVIRONMENT), (tr("Enter a new one…"), _NEW)]
        options = (("", None), *((name, name) for name in names), *ways)
        with self._busy():
            if options != self._picker.options:
                self._picker.options = options
            self._picker.value = picked

    def draw(self, value: Any) -> None:
        if isinstance(value, CredentialsMetaInput) and value.source == "environment":
            self._picker.value = _ENVIRONMENT
            self._detail.replace([self._variable_box(value.name)])
        elif isinstance(value, Draft) and value.choice in (0, 1):
            self._picker.value = _WAYS[value.choice]
            self._detail.replace(self._details())
        else:
            self._picker.value = None
            self._offer(getattr(value, "name", None))
            self._detail.replace([])

    def _picked(self, change: Any) -> None:
        if self._is_busy:
            return
        picked = change.new
        self._detail.replace(self._details())
        if picked == _NEW:
            reason = tr("Give it a name and a secret, then press Keep.")
            self.edited(Draft(reason=reason, choice=_WAYS.index(_NEW)))
        elif picked == _ENVIRONMENT:
            self.edited(_reference_to(""))
        else:
            self.edited(picked and CredentialsMetaInput(name=picked))

    def _details(self) -> list[Any]:
        picked = self._picker.value
        return [self._variable_box("")] if picked == _ENVIRONMENT else self._entry() if picked == _NEW else []

    def _variable_box(self, name: str) -> Any:
        box = make(ipywidgets.Text, "jb-input", "jb-minor", description=tr("Name of the variable"), value=name)
        box.observe(lambda change: self.edited(_reference_to(change.new)), "value")
        return box

    def _entry(self) -> list[Any]:
        name = make(ipywidgets.Text, "jb-input", "jb-minor", description=tr("Name"))
        secret = SecretInput(tr("Secret"))
        places = [(tr("This kernel only"), False), *([(tr("The system keyring"), True)] * credentials.has_keyring)]
        place = make(ipywidgets.Dropdown, "jb-input", "jb-minor", description=tr("Keep it in"), options=places)
        note = Panel("jb-note")
        note.value = "" if credentials.has_keyring else tag("div", no_keyring(), class_="jb-help")

        def keep() -> None:
            try:
                reference = credentials.set(name.value.strip(), secret.value or "", keyring=place.value)
            except BlocksError as error:
                note.value = tag("div", error, class_="jb-error", role="alert")
            else:
                self._offer(reference.name)
                self._detail.replace([])
                self.edited(reference)
                focus(self._picker)

        return [name, secret, place, note, button(tr("Keep"), keep)]


def _reference_to(text: str) -> Any:
    """A variable's name, bare or as a shell spells it. Other text is not stored: it may be the secret itself."""
    variable = _VARIABLE.fullmatch(half_width(text).strip())
    if variable:
        return credentials.env(next(filter(None, variable.groups())))
    reason = tr("Enter the variable's name, such as MY_KEY: only letters, digits and _.")
    return Draft(reason=reason, choice=_WAYS.index(_ENVIRONMENT))
