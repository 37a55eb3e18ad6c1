"""The fields of a form, each with the control that suits it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from ...core.schemas.fields import FieldSpec
from .choosing import control_for
from .control import Scope
from .field_rows import FieldRows


class Fields(FieldRows):
    """The outermost rows. They hand `control_for` down to the rows of the lists and records inside them."""

    def __init__(
        self,
        specs: Mapping[str, FieldSpec],
        scope: Scope,
        on_edit: Callable[[str, Any], None],
        given: Mapping[str, Any],
    ) -> None:
        super().__init__(specs, scope, on_edit, given, control_for)
