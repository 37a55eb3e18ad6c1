"""Encoded values as Python expressions, and the names and imports that those need."""

from __future__ import annotations

import builtins
import datetime as dt
import keyword
import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from ...core.block.base import LOOSE_MODULE_PREFIX
from ...core.credential_reference import CredentialsMetaInput
from ...core.schemas.drafts import Draft
from ...core.schemas.fields import FieldSpec, specs_of
from .values import CLASS_TAGS, TEXT_CODECS, Decoder, class_named, classes_of, is_made_by_its_fields, tag_of

LINE_WIDTH = 100


def _is_word(text: str) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text)


def is_name(text: str) -> bool:
    """Whether `text` can be written bare and stay itself: Python normalises the names in its source."""
    return _is_word(text) and unicodedata.normalize("NFKC", text) == text and not text.startswith("__")


def quoted(text: str) -> str:
    literal = repr(text)
    return f'"{literal[1:-1]}"' if literal[0] == "'" and '"' not in text else literal


def comment(text: str) -> str:
    return "# " + "".join(each if each.isprintable() else " " for each in text)


def wrapped(opening: str, items: Iterable[str], closing: str) -> str:
    """On one line if that fits, and otherwise an item a line. No literal holds a line break, so indenting is safe."""
    items = list(items)
    line = f"{opening}{', '.join(items)}{closing}"
    if len(line) <= LINE_WIDTH and "\n" not in line:
        return line
    return opening + "".join(f"\n{item},".replace("\n", "\n    ") for item in items) + f"\n{closing.lstrip(',')}"


def keywords(arguments: dict[str, str]) -> list[str]:
    odd = [f"{quoted(name)}: {code}" for name, code in arguments.items() if not is_name(name)]
    plain = [f"{name}={code}" for name, code in arguments.items() if is_name(name)]
    return [*plain, wrapped("**{", odd, "}")] if odd else plain


class Namespace:
    """The names of one script. None is given twice, and none hides a built-in."""

    def __init__(self, reserved: Iterable[str]) -> None:
        self._taken = {*dir(builtins), *reserved}
        self._counts: dict[str, int] = defaultdict(lambda: 1)
        self.imports: dict[tuple[str, str], str] = {}

    def fresh(self, wish: str) -> str:
        stem = name = wish if is_name(wish) else _as_name(wish)
        if stem in vars(builtins):
            stem = name = f"{stem}_node"
        while name in self._taken:
            self._counts[stem] += 1
            name = f"{stem}_{self._counts[stem]}"
        self._taken.add(name)
        return name

    def imported(self, module: str, name: str) -> str:
        if (module, name) not in self.imports:
            self.imports[module, name] = self.fresh(name)
        return self.imports[module, name]

    def of(self, thing: Any, origin: Any = None) -> str | None:
        """The name by which the script gets a class or a block; None if no import reaches it."""
        origin = origin or thing
        module, (first, *rest) = origin.__module__, origin.__qualname__.split(".")
        found = sys.modules.get(module)
        for part in (first, *rest):
            found = getattr(found, part, None)
        if found is not thing or module.startswith(LOOSE_MODULE_PREFIX) or not all(map(_is_word, module.split("."))):
            return None
        return ".".join([self.imported(module, first), *rest])

    def of_path(self, path: str) -> str:
        """The same for a dotted path whose module is imported."""
        parts = path.split(".")
        cut = max((count for count in range(1, len(parts)) if ".".join(parts[:count]) in sys.modules), default=0)
        return ".".join([self.imported(".".join(parts[:cut]), parts[cut]), *parts[cut + 1 :]]) if cut else path

    def import_lines(self, *, standard: bool) -> list[str]:
        by_module = defaultdict(list)
        for (module, name), alias in sorted(self.imports.items()):
            if (module.partition(".")[0] in sys.stdlib_module_names) == standard:
                by_module[module].append(name if name == alias else f"{name} as {alias}")
        return [f"from {module} import {', '.join(names)}" for module, names in by_module.items()]


def _as_name(text: str) -> str:
    name = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", text).lower()).strip("_")[:40]
    return next(filter(is_name, (name, f"{name}_node", f"node_{name}")), "node") if name else "node"


class ExpressionWriter:
    """Spells one pin's value."""

    def __init__(self, names: Namespace, spec: FieldSpec | None) -> None:
        self._names, self._classes = names, classes_of(spec)
        self._decoder = Decoder(spec)
        self.altered: str | None = None
        """The class of a record that the script cannot make as it is."""

    def spell(self, encoded: Any) -> str:
        if isinstance(encoded, str):
            return quoted(encoded)
        if isinstance(encoded, list):
            return wrapped("[", map(self.spell, encoded), "]")
        if not isinstance(encoded, dict):
            return repr(encoded)
        tag = tag_of(encoded)
        if tag is None or tag == "$dict":
            entries = encoded["$dict"] if tag else encoded.items()
            return wrapped("{", (f"{self.spell(key)}: {self.spell(item)}" for key, item in entries), "}")
        if tag in TEXT_CODECS:
            return self._simple(TEXT_CODECS[tag].read(encoded[tag]), encoded[tag])
        if tag in CLASS_TAGS:
            cls = class_named(self._classes, encoded[tag])
            record = self._decoder.decode(encoded) if tag == "$record" else None
            if type(record) is cls and not is_made_by_its_fields(record):
                self.altered = encoded[tag]
            return self._instance(tag, cls, encoded["value"])
        items = [self.spell(item) for item in encoded[tag]]
        if tag == "$draft":  # the script is refused as the flow is
            reason, choice, *shown = items
            return wrapped(f"{self._names.of(Draft)}(", [*shown, f"reason={reason}", f"choice={choice}"], ")")
        if tag == "$tuple":
            return wrapped("(", items, ",)" if len(items) == 1 else ")")
        members = wrapped("{", items, "}") if items else ""
        return f"frozenset({members})" if tag == "$frozenset" else members or "set()"

    def _simple(self, value: Any, text: str) -> str:
        if isinstance(value, bytes):
            return repr(value)
        if isinstance(value, float | complex):
            return f"{type(value).__name__}({quoted(text)})"
        if isinstance(value, Path):
            return f"{self._names.imported('pathlib', 'Path')}({quoted(text)})"
        name = self._names.imported(type(value).__module__, type(value).__name__)
        if not isinstance(value, dt.date | dt.time | dt.timedelta):
            return f"{name}({quoted(text)})"
        zone = getattr(value, "tzinfo", None)
        if zone is not None and not isinstance(zone, ZoneInfo):
            return f"{name}.fromisoformat({quoted(text)})"
        naive: Any = value.replace(tzinfo=None) if zone else value  # type: ignore[call-arg,union-attr]
        arguments = repr(naive).partition("(")[2].removesuffix(")")
        if zone is not None:
            arguments += f", tzinfo={self._names.imported('zoneinfo', 'ZoneInfo')}({quoted(zone.key)})"
        return f"{name}({arguments})"

    def _instance(self, tag: str, cls: Any, content: Any) -> str:
        if cls is CredentialsMetaInput and content.get("source") == "environment":
            return f"jb.credentials.env({self.spell(content['name'])})"
        name = "jb.CredentialsMetaInput" if cls is CredentialsMetaInput else cls and self._names.of(cls)
        if not name:  # the pin's validation makes the same object of the plain value
            return self.spell(content)
        if tag == "$record":
            specs = specs_of(cls)
            if any(spec.required and field not in content for field, spec in specs.items()):  # it had a secret
                return self.spell(content)
            aliases = {field: spec.info.alias or field for field, spec in specs.items()}
            return wrapped(f"{name}(", keywords({aliases.get(k, k): self.spell(v) for k, v in content.items()}), ")")
        if tag == "$enum":
            for member in cls:
                if member.value == content and is_name(member.name):
                    return f"{name}.{member.name}"
        return f"{name}({self.spell(content)})" if tag == "$enum" or cls.__name__ != "Pattern" else self.spell(content)
