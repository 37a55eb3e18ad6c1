"""Values as JSON. A type that JSON lacks is an object with a tag, such as `{"$date": "2024-03-01"}`.

A class named in a file is never imported or looked for: only those that the pin's own type mentions are built.
"""

from __future__ import annotations

import base64
import contextlib
import dataclasses
import datetime as dt
import enum
import math
from collections.abc import Callable, Collection, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any, NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import BaseModel, RootModel

from ...core.credential_reference import CredentialsMetaInput
from ...core.language import tr
from ...core.registry.registry import registry
from ...core.schemas.drafts import Draft, TypedFields
from ...core.schemas.fields import UNSET, FieldSpec, specs_of
from ...core.schemas.model_pins import TOOLS_FORMAT
from ...core.schemas.schema import copy_to_check
from ...core.secrets.redaction import SECRET_TYPES, SecretText, Values, has_masked_password
from ...core.types.annotations import adapter_for, is_instance, is_literal, is_record, members, mentions
from ...core.types.values import same
from ...graph.data import End
from ...graph.pins import Pin
from .document import DEEPEST_VALUE
from .masking import masked

SECRET = "secret"
SIMPLIFIED = "simplified "
"""Before the name of a type, for a value that is stored in a plainer form."""
Classes = Mapping[str, type]
_COLLECTIONS: dict[str, Any] = {"$tuple": tuple, "$set": set, "$frozenset": frozenset}
_adapter: Callable[[Any], Any] = lru_cache(maxsize=256)(adapter_for)
_EXAMPLES = {"$date": "2024-12-31", "$datetime": "2024-12-31T13:30:00", "$time": "13:30:00", "$timedelta": "P1DT2H"}
_LONGEST_INT = 14_000  # bits; Python refuses to write or read more digits


class Unstorable(Exception):
    """Its text says what the value is: `SECRET`, or the name of a type."""


@dataclasses.dataclass(frozen=True)
class Unread:
    """A value whose class is not known, as the block that declares it is missing. It is saved again as it was."""

    encoded: dict[str, Any]

    def __hash__(self) -> int:  # it may be a member of a set
        return hash(repr(self.encoded))


def _write_datetime(moment: dt.datetime | dt.time) -> str:
    zone = getattr(moment.tzinfo, "key", None)
    return moment.isoformat() + (f"[{zone}]" if zone else "")


def _read_datetime(cls: Any, text: str) -> Any:
    stamp, _, zone = text.removesuffix("]").partition("[")
    moment = cls.fromisoformat(stamp)
    if not zone:
        return moment
    zoned = moment.replace(tzinfo=ZoneInfo(zone))
    return zoned if moment.utcoffset() in (None, zoned.utcoffset()) else zoned.replace(fold=1)  # clocks went back


def _read_fraction(text: str) -> Fraction:
    numerator, _, denominator = text.partition("/")  # Fraction(text) would work out 1e999999999
    return Fraction(int(numerator), int(denominator or 1))


class _TextCodec(NamedTuple):
    cls: Any
    write: Callable[[Any], str]
    read: Callable[[str], Any]


TEXT_CODECS = {
    "$datetime": _TextCodec(dt.datetime, _write_datetime, lambda text: _read_datetime(dt.datetime, text)),
    "$date": _TextCodec(dt.date, dt.date.isoformat, dt.date.fromisoformat),
    "$time": _TextCodec(dt.time, _write_datetime, lambda text: _read_datetime(dt.time, text)),
    "$timedelta": _TextCodec(
        dt.timedelta,
        lambda span: _adapter(dt.timedelta).dump_python(span, mode="json"),
        lambda text: _adapter(dt.timedelta).validate_python(text),
    ),
    "$decimal": _TextCodec(Decimal, str, Decimal),
    "$fraction": _TextCodec(Fraction, str, _read_fraction),
    "$float": _TextCodec(float, repr, float),
    "$complex": _TextCodec(complex, repr, complex),
    "$path": _TextCodec(PurePath, PurePath.as_posix, Path),
    "$uuid": _TextCodec(UUID, str, UUID),
    "$bytes": _TextCodec(
        bytes, lambda data: base64.b64encode(data).decode(), lambda t: base64.b64decode(t, None, True)
    ),
}


@lru_cache(maxsize=4096)
def classes_of(spec: FieldSpec | None) -> Classes:
    """The classes that a pin's type mentions at any depth, by name."""
    found: dict[str, type] = {"CredentialsMetaInput": CredentialsMetaInput}

    def visit(cls: type) -> bool:
        if cls.__name__ not in found:
            found[cls.__name__] = cls
            for inner in specs_of(cls).values() if is_record(cls) else ():
                look_in(inner.annotation)
        return False

    def look_in(annotation: Any) -> None:
        mentions(annotation, visit)
        for option in filter(is_literal, members(annotation)):
            found.update({type(each).__name__: type(each) for each in option.__args__})

    if spec is not None:
        look_in(spec.annotation)
    return found


def class_named(classes: Classes, name: str) -> type | None:
    """The class of this name among `classes`, or among the records that derive from one of them."""
    if name in classes:
        return classes[name]
    pending = [cls for cls in classes.values() if is_record(cls) and cls is not BaseModel]
    for cls in pending:
        if cls.__name__ == name:
            return cls
        pending += reversed(cls.__subclasses__())
    return None


class Encoder:
    """Encodes one pin's value. Secrets inside it are masked or left out, which `had_secret` then tells."""

    def __init__(self, spec: FieldSpec | None) -> None:
        self._classes = classes_of(spec)
        self._secret_names = spec.secret_names if spec else frozenset()
        self._lists_tools = spec is not None and spec.format == TOOLS_FORMAT
        self.had_secret = False
        self.simplified: str | None = None
        """The type of a part that will come back as a plainer one, as a `Counter` does as a dict."""

    def encode(self, value: Any, depth: int = 0) -> Any:
        kind = type(value)
        if kind is str:
            return self._text(value)
        if value is None or kind is bool or (kind is float and math.isfinite(value)):
            return value
        if kind is int and value.bit_length() <= _LONGEST_INT:
            return value
        if depth >= DEEPEST_VALUE:
            raise Unstorable(f"{kind.__name__} nested over {DEEPEST_VALUE} deep")
        if isinstance(value, (*SECRET_TYPES, SecretText)):
            raise Unstorable(SECRET)
        if kind is list:
            return [self.encode(item, depth + 1) for item in value]
        if isinstance(value, dict):
            if isinstance(value, TypedFields):
                if value.validated:  # these come back as if they had been typed
                    self.simplified = value.kind.__name__
            elif kind is not dict and kind is not Values:
                self.simplified = kind.__name__
            return self._mapping(value, depth + 1)
        if kind in _COLLECTIONS.values():
            items = [self.encode(item, depth + 1) for item in value]
            return {f"${kind.__name__}": items if kind is tuple else sorted(items, key=repr)}
        return self._object(value, depth + 1)

    def _text(self, text: str) -> str:
        safe = masked(text)
        self.had_secret |= safe != text or has_masked_password(text)  # or it was masked by an earlier save
        return safe

    def _entries(self, entries: Iterable[tuple[Any, Any]], secret: Collection[str], depth: int) -> dict[Any, Any]:
        encoded = {}
        for key, item in entries:
            if item is not None and (key in secret or isinstance(item, (*SECRET_TYPES, SecretText))):
                self.had_secret = True
            else:
                encoded[key] = self.encode(item, depth)
        return encoded

    def _mapping(self, value: Mapping[Any, Any], depth: int) -> Any:
        entries = self._entries(value.items(), self._secret_names, depth)
        if all(type(key) is str for key in entries) and _TAGS.isdisjoint(entries):
            return {self._text(key): item for key, item in entries.items()}
        return {"$dict": [[self.encode(key, depth), item] for key, item in entries.items()]}

    def _object(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if isinstance(value, Unread):
            return value.encoded
        name = registry.name_of(value) if self._lists_tools else None
        if name:
            return name
        if isinstance(value, Draft):
            parts = [value.reason, value.choice] + ([] if value.shown is UNSET else [value.shown])
            return {"$draft": [self.encode(part, depth) for part in parts]}
        if isinstance(value, Pin):
            return {"$pin": [value.end.node_id, value.end.pin, *value.end.path]}
        if is_instance(value, "numpy", "number") or is_instance(value, "numpy", "bool_"):
            return self.encode(value.item(), depth)
        if is_instance(value, "numpy", "str_"):
            return self._text(str(value))
        if isinstance(value, bytes):
            text = value.decode("latin-1")  # which takes any bytes
            if masked(text) != text:
                raise Unstorable(SECRET)
        for tag, codec in TEXT_CODECS.items():
            if isinstance(value, codec.cls) and not isinstance(value, enum.Enum):
                if getattr(value, "nanosecond", 0) or getattr(value, "nanoseconds", 0):  # pandas' finer kinds
                    break
                self.simplified = _lost_by(codec, value) or self.simplified
                return {tag: self._text(codec.write(value)) if tag == "$path" else codec.write(value)}
        if class_named(self._classes, kind.__name__) is None:
            raise Unstorable(kind.__name__)
        if isinstance(value, enum.Enum):
            return {"$enum": kind.__name__, "value": self.encode(value.value, depth)}
        if is_record(kind):
            secret = [name for name, spec in specs_of(kind).items() if spec.secret or spec.has_secret_items]
            given = [(name, item) for name, item in _fields_of(value) if not _is_left_at_default(value, name)]
            return {"$record": kind.__name__, "value": self._entries(given, secret, depth)}
        return {"$object": kind.__name__, "value": self._text(_as_text(value))}


def _lost_by(codec: _TextCodec, value: Any) -> str | None:
    """The class, or the kind of time zone, that a value loses as text. A table's cells count as plain values."""
    zone = getattr(value, "tzinfo", None)
    if not (zone is None or type(zone) is dt.timezone or getattr(zone, "key", None)):
        return type(zone).__name__
    is_cell = is_instance(value, "pandas", "Timestamp") or is_instance(value, "pandas", "Timedelta")
    return None if is_cell or type(value) in (codec.cls, type(Path())) else type(value).__name__


def _fields_of(record: Any) -> Iterable[tuple[str, Any]]:
    if isinstance(record, BaseModel):
        return [(name, getattr(record, name)) for name in (*type(record).model_fields, *(record.model_extra or ()))]
    if isinstance(record, tuple):
        return zip(record._fields, record, strict=True)  # type: ignore[attr-defined]
    return [(field.name, getattr(record, field.name)) for field in dataclasses.fields(record) if field.init]


def _is_left_at_default(record: Any, name: str) -> bool:
    """Written out, it would come back as set, and `model_dump(exclude_unset=True)` would give another result."""
    info = type(record).model_fields.get(name) if isinstance(record, BaseModel) else None
    if info is None or name in record.model_fields_set:
        return False
    if info.default_factory not in (None, list, dict, set, tuple):  # it may give another value each time
        return False
    return same(getattr(record, name), info.get_default(call_default_factory=True))


def _as_text(value: Any) -> str:
    """The text of a value that pydantic can write and read back, such as a URL or an IP address."""
    with contextlib.suppress(Exception):
        text = _adapter(type(value)).dump_python(value, mode="json", warnings="error")
        if isinstance(text, str) and _adapter(type(value)).validate_python(text) == value:
            return text
    raise Unstorable(type(value).__name__)


CLASS_TAGS = ("$enum", "$record", "$object")
_TAGS = frozenset({*TEXT_CODECS, *_COLLECTIONS, *CLASS_TAGS, "$dict", "$draft", "$pin"})


def tag_of(encoded: Any) -> str | None:
    return min(_TAGS.intersection(encoded), default=None) if isinstance(encoded, dict) else None


def escaped(plain: Any, depth: int = 0) -> Any:
    """Another tool's JSON in a form that `Decoder` gives back as it was, whatever its keys are."""
    if depth > DEEPEST_VALUE or not isinstance(plain, list | dict):
        return plain  # what is too deep is refused by the decoder, which knows the place
    if isinstance(plain, list):
        return [escaped(item, depth + 1) for item in plain]
    entries = {key: escaped(item, depth + 1) for key, item in plain.items()}
    return {"$dict": [list(entry) for entry in entries.items()]} if tag_of(plain) else entries


class Decoder:
    """Decodes one pin's value. Without a `spec` to name classes, their values stay `Unread`."""

    def __init__(self, spec: FieldSpec | None, flow_identity: object = None) -> None:
        self._classes = None if spec is None else classes_of(spec)
        self._flow_identity = flow_identity

    def decode(self, encoded: Any, depth: int = 0) -> Any:
        """Raises ValueError for a malformed value."""
        if isinstance(encoded, Unread):
            encoded = encoded.encoded
        # What `Encoder` would refuse must not load, or the next save would drop it. It writes infinity as an object.
        is_nested = isinstance(encoded, list | dict)
        if depth >= DEEPEST_VALUE and (is_nested or (isinstance(encoded, float) and not math.isfinite(encoded))):
            raise ValueError(tr("The value is nested over {limit} deep.", limit=DEEPEST_VALUE))
        if not is_nested:
            return encoded
        if isinstance(encoded, list):
            return [self.decode(item, depth + 1) for item in encoded]
        tag = tag_of(encoded)
        if tag is None:
            return {key: self.decode(item, depth + 1) for key, item in encoded.items()}
        try:
            return self._tagged(tag, encoded, depth + 1)
        except (ArithmeticError, AttributeError, LookupError, OSError, TypeError, ValueError):
            example = f" {tr('Write it as in {example}.', example=_EXAMPLES[tag])}" if tag in _EXAMPLES else ""
            raise ValueError(tr("The value is not a valid {tag}.", tag=tag) + example) from None

    def _tagged(self, tag: str, encoded: dict[str, Any], depth: int) -> Any:
        content = encoded[tag]
        wanted = str if tag in TEXT_CODECS or tag in CLASS_TAGS else list
        if not isinstance(content, wanted) or len(encoded) != 1 + (tag in CLASS_TAGS):
            raise ValueError
        if tag in TEXT_CODECS:
            return TEXT_CODECS[tag].read(encoded[tag])
        if tag in _COLLECTIONS:
            return _COLLECTIONS[tag](self.decode(item, depth) for item in content)
        if tag == "$dict":
            return {self.decode(key, depth): self.decode(item, depth) for key, item in encoded[tag]}
        if tag == "$draft":
            reason, choice, *shown = encoded[tag]
            if not isinstance(reason, str) or not isinstance(choice, int | None) or len(shown) > 1:
                raise ValueError
            return Draft(self.decode(shown[0], depth) if shown else UNSET, reason, choice)
        if tag == "$pin":
            if self._flow_identity is None:
                raise ValueError
            return Pin(self._flow_identity, End(content[0], content[1], tuple(content[2:])), True)
        if tag == "$record":
            plain = {name: self.decode(item, depth) for name, item in encoded["value"].items()}
        else:
            plain = self.decode(encoded["value"], depth)
        if self._classes is None:
            return Unread(encoded)
        # What no longer fits its class stays a plain value, which the pin's validation then explains.
        cls = class_named(self._classes, encoded[tag])
        if cls:
            with contextlib.suppress(Exception):
                return _build(cls, tag, plain)
        return plain


def _build(cls: Any, tag: str, plain: Any) -> Any:
    if tag == "$enum" and issubclass(cls, enum.Enum):
        return cls(plain)
    if tag != "$record" or not is_record(cls):
        return _adapter(cls).validate_python(plain)
    record = _constructed(cls, plain)
    # The values were validated when the record was first made; a validator must not change them twice.
    kept = {name: item for name, item in plain.items() if type(getattr(record, name, ...)) is type(item)}
    if isinstance(record, BaseModel):
        return record.model_copy(update=kept)
    for name in kept if dataclasses.is_dataclass(cls) else ():
        object.__setattr__(record, name, kept[name])  # it may be frozen
    return record


def _constructed(cls: Any, fields: dict[str, Any]) -> Any:
    own = copy_to_check(fields)
    is_model = issubclass(cls, BaseModel) and not issubclass(cls, RootModel)
    return cls.model_validate(own, by_name=True) if is_model else cls(**own)


def is_made_by_its_fields(record: Any) -> bool:
    """Whether its class makes the same record of its fields, as it does not if a validator divides one by 100."""
    fields = dict(_fields_of(record))
    try:
        again = dict(_fields_of(_constructed(type(record), fields)))
    except Exception:  # a user's validator may raise anything
        return False
    return all(same(item, again.get(name)) or repr(item) == repr(again.get(name)) for name, item in fields.items())
