"""Controls that are typed in: text, numbers, and whatever else has a spelling."""

from __future__ import annotations

import math
from typing import Any

import ipywidgets
from traitlets import TraitError

from ....core.language import tr, translate
from ....core.schemas.drafts import Draft
from ....core.schemas.fields import UNSET
from ....core.schemas.guesses import guess_of
from ....core.secrets.redaction import redact
from ....core.types.annotations import bare, class_of, type_name
from ....core.types.values import same
from ...parts import Exact, Lean, labelled, looks, make
from ..control import Control, Request
from .text_codecs import ANY, LITERAL, MOSTLY_TEXT, TextCodec, codec_for, text_codec

LONG_FORMATS = frozenset({"long-text", "textarea", "multiline", "markdown", "code"})
LONGEST_LINE = 200
LARGEST_SLIDER_BOUND = 2**53  # beyond it, the browser's numbers skip integers


def _to_browser(value: Any, box: _ParsingBox) -> str:
    return box.text_for(value)


def _from_browser(text: str, box: _ParsingBox) -> Any:
    box.typed = text
    return box.read(text)


class _ParsingBox:
    """A text box whose `value` is the Python value. Only text reaches the browser, so no digit is rounded there."""

    codec: TextCodec
    typed = ""
    value: Any

    def __init__(self, request: Request, codec: TextCodec, **traits: Any) -> None:
        self.codec = codec
        default = request.spec.default()
        falls_back = codec.blank != "" and not request.is_optional and default is not UNSET and default is not None
        pattern = translate(codec.pattern) if codec.pattern else "\u200b"
        placeholder = request.placeholder or (self._written(default) if falls_back else pattern)
        keywords = {**labelled(request.label), "placeholder": placeholder, "value": codec.blank}
        super().__init__(**looks(type(self), "jb-input"), **keywords, **traits)

    def read(self, text: str) -> Any:
        is_blank = not (text if self.codec.blank == "" else text.strip())
        return self.codec.blank if is_blank else self.codec.read(text)

    def text_for(self, value: Any) -> str:
        return self.typed if same(self.read(self.typed), value) else self._written(value)

    def _written(self, value: Any) -> str:
        if isinstance(value, Draft):
            return self._written(value.shown)
        return "" if value is UNSET or value is self.codec.blank else redact(self.codec.write(value))


class LineBox(_ParsingBox, ipywidgets.Text, Lean):
    value = Exact(None).tag(sync=True, to_json=_to_browser, from_json=_from_browser)


class MultilineBox(_ParsingBox, ipywidgets.Textarea, Lean):
    value = Exact(None).tag(sync=True, to_json=_to_browser, from_json=_from_browser)


def _box_for(request: Request, codec: TextCodec) -> Any:
    spec = request.spec
    default = spec.default()
    is_long = (spec.limit("max_length") or 0) > LONGEST_LINE or (isinstance(default, str) and "\n" in default)
    if spec.format in LONG_FORMATS or is_long:
        return MultilineBox(request, codec, rows=3)
    return LineBox(request, codec)


def blank_text(request: Request) -> Any:
    """An empty box means None where that is allowed, nothing where something is required, and otherwise ""."""
    return None if request.is_optional or (request.spec.required and not request.is_item) else ""


def text_control(request: Request) -> Any:
    return _box_for(request, text_codec(blank_text(request)))


def any_control(request: Request) -> Any:
    blank = "" if request.is_item else None if request.spec.default() is None else UNSET
    guess = guess_of(request.spec)
    codec = ANY if guess is None else MOSTLY_TEXT if guess.annotation is str else LITERAL
    return _box_for(request, codec._replace(blank=blank))


def parsed_control(request: Request) -> Any:
    return LineBox(request, codec_for(request.options[0]))


def parsing_note(control: Any) -> str:
    """How a box that takes any value has read its text, where that may come as a surprise."""
    if (
        not isinstance(control, _ParsingBox)
        or control.codec.read not in (ANY.read, LITERAL.read)
        or control.value is UNSET
    ):
        return ""
    if isinstance(control.value, str):
        return tr("This is not valid JSON, so it is read as text.") if control.value.startswith(("{", "[")) else ""
    if control.codec.read is LITERAL.read:  # whoever fills in a function's arguments expects Python's reading
        return ""
    if control.value is None and not control.typed.strip() and control.codec.blank is None:
        return ""
    if type(control.value) in (int, float) and control.typed.strip() in ("", repr(control.value)):
        return ""
    return tr("Read as {type}. Put it in double quotes for text.", type=type_name(type(control.value)))


def number_control(request: Request) -> Any:
    spec, is_whole = request.spec, issubclass(class_of(request.options[0]), int)
    low, high = (spec.limit(name) for name in ("ge", "le"))
    above, below = (spec.limit(name) for name in ("gt", "lt"))
    bounds = (low if low is not None else above, high if high is not None else below)
    if None in bounds or not -LARGEST_SLIDER_BOUND < bounds[0] < bounds[1] < LARGEST_SLIDER_BOUND:
        return parsed_control(request)
    start, end = float(bounds[0]), float(bounds[1])
    step = float(spec.limit("multiple_of") or (1 if is_whole else 10 ** math.floor(math.log10((end - start) / 100))))
    first = math.ceil(round(start / step, 6)) if low is not None else math.floor(round(start / step, 6)) + 1
    last = math.floor(round(end / step, 6)) if high is not None else math.ceil(round(end / step, 6)) - 1
    return SliderNumber(request, first * step, last * step, step) if first < last else parsed_control(request)


class TextWithPicker(Control):
    """A text box that holds the value, and a second widget that can fill it in."""

    def __init__(self, box: Any, companion: Any, *classes: str) -> None:
        super().__init__([box, companion], "jb-beside", *classes)
        self.box, self.companion = box, companion
        self.value = box.value
        box.observe(self._typed, "value")

    def _typed(self, change: Any) -> None:
        self.edited(self.read())
        with self._busy():
            self.follow(change.new)

    def read(self) -> Any:
        return self.box.value

    def draw(self, value: Any) -> None:
        self.box.value = value

    def follow(self, value: Any) -> None:
        """Show the box's value in the companion."""

    def fill(self, text: str) -> None:
        if not self._is_busy:
            self.box.value = self.box.read(text)


class SliderNumber(TextWithPicker):
    def __init__(self, request: Request, low: float, high: float, step: float) -> None:
        self._is_whole = issubclass(class_of(request.options[0]), int)
        self._digits = max(0, 6 - math.floor(math.log10(step)))
        kind, number = (ipywidgets.IntSlider, round) if self._is_whole else (ipywidgets.FloatSlider, self._round)
        limits = {"min": number(low), "max": number(high), "step": number(step), "value": number(low)}
        slider = make(kind, "jb-redundant", readout=False, **limits)
        super().__init__(parsed_control(request), slider, "jb-with-slider")
        slider.observe(lambda change: self.fill(str(number(change.new))), "value")

    def _round(self, number: float) -> float:
        return round(number, self._digits)

    def follow(self, value: Any) -> None:
        if hasattr(value, "__float__") and value == value:  # the slider clamps; the box keeps what was typed
            self.companion.value = min(max(value, self.companion.min), self.companion.max)


class Colour(TextWithPicker):
    def __init__(self, request: Request) -> None:
        is_text = bare(request.options[0]) is str
        box = text_control(request) if is_text else parsed_control(request)
        picker = make(ipywidgets.ColorPicker, "jb-redundant", concise=True)
        super().__init__(box, picker, "jb-with-button")
        picker.observe(lambda change: self.fill(change.new), "value")

    def follow(self, value: Any) -> None:
        try:
            self.companion.value = value.as_hex(format="long") if hasattr(value, "as_hex") else value
        except (TraitError, TypeError):
            self.companion.value = "black"
