"""The viewer of arrays with rows and columns: as a picture or as numbers, with a slider for each further axis."""

from __future__ import annotations

import base64
import io
from typing import Any

import ipywidgets
from markupsafe import Markup

from .....core.language import tr
from ....markup import join, tag
from ....page import Panel
from ....parts import Stack, make
from ...viewer import Viewer
from ..cells import cell_text
from ..tables import TableViewer
from .pixels import Pixels, looks_like_image

LONGEST_SIDE = 800
LARGEST_PNG = 400_000  # bytes; a larger picture is sent as a JPEG, so that a slider keeps up
ROOM = (640, 360)  # on the page


class ArrayViewer(Viewer):
    takes = staticmethod(Pixels.takes)

    def __init__(self) -> None:
        self._bar = Panel(numbers=self._choose, stretch=self._toggle_stretch)
        self._sliders, self._body = Stack(), Stack()
        super().__init__([self._bar, self._sliders, self._body], "jb-array")
        self._wants_numbers: bool | None = None
        """None until a person chooses."""
        self._is_stretched = False
        self._pointed: tuple[float, float] | None = None
        self._by_axis: dict[tuple[int, int], Any] = {}

    def show(self, value: Any) -> None:
        self._value, self._pixels = value, Pixels(value)
        self._arrange()

    @property
    def _shows_numbers(self) -> bool:
        return not looks_like_image(self._value) if self._wants_numbers is None else self._wants_numbers

    @property
    def _place(self) -> list[int]:
        shape = self._pixels.array.shape
        axes = self._pixels.other_axes(with_colours=self._shows_numbers)
        return [self._by_axis[axis, shape[axis]].value if shape[axis] > 1 else 0 for axis in axes]

    def _choose(self, argument: str) -> None:
        self._wants_numbers = argument == "True"
        self._arrange()

    def _toggle_stretch(self, _: str) -> None:
        self._is_stretched = not self._is_stretched
        self._draw()

    def _arrange(self) -> None:
        shape = self._pixels.array.shape
        axes = self._pixels.other_axes(with_colours=self._shows_numbers)
        keys = [(axis, shape[axis]) for axis in axes if shape[axis] > 1]
        self._by_axis = {key: self._by_axis.get(key) or self._slider(*key) for key in keys}
        self._sliders.replace(self._by_axis.values())
        if not self._body.children or isinstance(self._body.children[0], TableViewer) != self._shows_numbers:
            self._body.replace(
                [TableViewer()] if self._shows_numbers else [Panel("jb-pointed"), Panel("jb-pixels", point=self._point)]
            )
        self._draw()

    def _slider(self, axis: int, length: int) -> Any:
        slider = make(ipywidgets.IntSlider, "jb-slice", description=tr("Axis {number}", number=axis), max=length - 1)
        slider.observe(self._draw, "value")
        return slider

    def _draw(self, _: object = None) -> None:
        pixels, is_numbers = self._pixels, self._shows_numbers
        choices = [
            self._bar.button("numbers", choice, label, class_="jb-link", aria_pressed=str(choice == is_numbers).lower())
            for choice, label in ((False, tr("Picture")), (True, tr("Numbers")))
        ]
        shape = tag("span", " × ".join(map(str, pixels.array.shape)), " ", pixels.array.dtype)
        self._bar.value = tag("div", shape, *choices, not is_numbers and self._scale(), class_="jb-bar")
        if is_numbers:
            index = pixels.index(self._place)
            self._body.children[0].source = self.source._replace(code=self._code_of_plane(index))
            self._body.children[0].show(pixels.array[index])
        else:
            self._body.children[1].value = self._image(self._body.children[1].target)
            self._say_value()

    def _code_of_plane(self, index: tuple[Any, ...]) -> str:
        if not self.source.code or self._pixels.array is not self._value:
            return ""
        written = ", ".join(":" if isinstance(each, slice) else str(each) for each in index)
        return self.source.code if len(index) == 2 else f"{self.source.code}[{written}]"

    def _scale(self) -> Markup:
        pixels = self._pixels
        low, high = (cell_text(float(each)) for each in (pixels.extremes if self._is_stretched else pixels.usual_range))
        can_stretch = pixels.extremes != pixels.usual_range and pixels.extremes[0] < pixels.extremes[1]
        return join(
            (can_stretch or self._is_stretched)
            and self._bar.switch("stretch", tr("Full contrast"), self._is_stretched),
            tag("span", tr("Black is {low}, white {high}", low=low, high=high)),
            max(pixels.height, pixels.width) > LONGEST_SIDE and tag("span", tr("Scaled down")),
        )

    def _image(self, target: str) -> Markup:
        image = self._pixels.picture(self._place, longest=LONGEST_SIDE, stretched=self._is_stretched)
        aspect = image.width / image.height
        width = max(1, round(min(ROOM[0], ROOM[1] * aspect, 32 * image.width)))
        return tag(
            "img",
            src=Markup(_address_of(image)),
            alt=tr("Image"),
            width=width,
            class_="jb-enlarged" if width >= 2 * image.width else None,
            style=f"--jb-aspect: {aspect:.5f}",
            draggable="false",
            data_point=Markup(target),
        )

    def _point(self, argument: str) -> None:
        """The pointer is that far down and across, as parts of the picture."""
        down, across = map(float, argument.split())
        self._pointed = down, across
        if not self._shows_numbers:
            self._say_value()

    def _say_value(self) -> None:
        pixels, line = self._pixels, self._body.children[0]
        if self._pointed is None:
            line.value = join(tr("Point at the picture for a value."))
            return
        sides = zip(self._pointed, (pixels.height, pixels.width), strict=True)
        index = pixels.index(self._place, *(min(max(int(part * side), 0), side - 1) for part, side in sides))
        found = pixels.array[index]
        text = ", ".join(map(str, found)) if pixels.has_colours else str(found)
        line.value = join(str(list(index)), " ", tag("b", text))

    def as_shown(self, value: Any) -> tuple[Any, str]:
        place = self._place
        ending = "".join(f"-{number}" for number in place) if self._by_axis else ""
        if not self._shows_numbers:
            return self._pixels.picture(place, stretched=self._is_stretched), ending
        table, part = self._body.children[0].as_shown(self._pixels.array[self._pixels.index(place)])
        return table, ending + part


def _address_of(image: Any) -> str:
    is_opaque = image.getextrema()[3][0] == 255
    file, kind = io.BytesIO(), "png"
    (image.convert("RGB") if is_opaque else image).save(file, format=kind, compress_level=3)
    if is_opaque and file.tell() > LARGEST_PNG:
        file, kind = io.BytesIO(), "jpeg"
        image.convert("RGB").save(file, format=kind, quality=90)
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
