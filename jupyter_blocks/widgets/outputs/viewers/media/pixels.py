"""An array of numbers read as an image, or as a stack of them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from .....core.types.annotations import is_instance

SHORTEST_SIDE = 16  # a matrix with fewer rows or columns opens as numbers
MOST_OBLONG = 5  # and so does a longer one, as samples by features are
SURELY_A_SIDE = 200
MOST_VALUES_MEASURED = 20_000_000  # of a larger array, evenly spaced ones give the range
MISSING_COLOUR = (255, 0, 255, 255)
_DEEP_MODES = ("I", "F")  # how Pillow's modes with more than 8 bits start; converting them would clip


def looks_like_image(value: Any) -> bool:
    if not Pixels.takes(value):
        return False
    if getattr(value, "ndim", None) != 2:
        return True
    short, long = sorted(value.shape)
    return bool(short >= SURELY_A_SIDE or (short >= SHORTEST_SIDE and long <= MOST_OBLONG * short))


class Pixels:
    @staticmethod
    def takes(value: Any) -> bool:
        if is_instance(value, "PIL.Image", "Image"):
            return bool(value.mode.startswith(_DEEP_MODES))
        is_array = is_instance(value, "numpy", "ndarray")
        return is_array and value.ndim >= 2 and value.size > 0 and value.dtype.kind in "buifc"

    def __init__(self, value: Any) -> None:
        import numpy as np

        self.array = value if np.ma.isMaskedArray(value) else np.asarray(value)
        shape = self.array.shape
        last = len(shape) - 1
        self.has_colours = last >= 2 and shape[last] in (3, 4)
        is_few = last >= 2 and (shape[last] == 1 or shape[last] < SHORTEST_SIDE <= min(shape[-3:-1]))
        self.row_axis = last - 2 if self.has_colours or is_few else last - 1
        self.height, self.width = shape[self.row_axis : self.row_axis + 2]

    def other_axes(self, *, with_colours: bool = False) -> list[int]:
        """Those that tell one plane of the stack from another."""
        axes = [axis for axis in range(self.array.ndim) if axis not in (self.row_axis, self.row_axis + 1)]
        return axes[:-1] if self.has_colours and not with_colours else axes

    def index(self, place: Sequence[int], rows: Any = slice(None), columns: Any = slice(None)) -> tuple[Any, ...]:
        """`place` has a number for each of `other_axes`."""
        return (*place[: self.row_axis], rows, columns, *place[self.row_axis :])

    @cached_property
    def extremes(self) -> tuple[float, float]:
        """Of the whole stack, so that its planes can be compared. Opacity is left out."""
        import numpy as np

        array = self.array[..., :3] if self.has_colours else self.array
        step = math.ceil(math.sqrt(array.size / MOST_VALUES_MEASURED))
        array = array[(slice(None),) * self.row_axis + (slice(None, None, step),) * 2]
        values = np.ma.compressed(array) if np.ma.isMaskedArray(array) else array
        values = np.abs(values) if values.dtype.kind == "c" else values
        values = values[np.isfinite(values)] if values.dtype.kind == "f" else values
        return (float(values.min()), float(values.max())) if values.size else (0, 1)

    @cached_property
    def usual_range(self) -> tuple[float, float]:
        """What images of this type go between, unless that would leave it nearly black, as a mask of 0 and 1."""
        low, high = self.extremes
        kind = self.array.dtype.kind
        tops = (1,) if kind == "b" else (255, 65_535) if kind in "iu" else (1, 255) if self.has_colours else (1,)
        top = next((each for each in tops if low >= 0 and high <= each), None)
        if top is not None and (high >= top / 8 or low == high or (self.has_colours and top <= 255 and kind != "f")):
            return 0, top
        return low, high

    def picture(self, place: Sequence[int] = (), *, longest: int | None = None, stretched: bool = False) -> Any:
        """One plane as a Pillow image of 8 bits, whose sides are at most `longest`."""
        import numpy as np
        from PIL import Image

        steps = [max(1, side // (2 * longest)) if longest else 1 for side in (self.height, self.width)]
        place = place or [0] * len(self.other_axes())
        plane = self.array[self.index(place, *(slice(None, None, step) for step in steps))]
        values = np.ma.filled((np.abs(plane) if plane.dtype.kind == "c" else plane).astype("float64"), np.nan)
        values = values.reshape(*values.shape[:2], -1)
        low, high = self.extremes if stretched else self.usual_range
        with np.errstate(all="ignore"):  # halved, since the span of floats may be more than a float holds
            levels = (values / 2 - low / 2) / ((high / 2 - low / 2) or 1)
            if values.shape[2] == 4:
                levels[..., 3] = values[..., 3] / self._opaque
        colours = np.full((*values.shape[:2], 4), 255, "uint8")
        colours[..., : max(3, values.shape[2])] = np.rint(np.nan_to_num(levels).clip(0, 1) * 255)
        colours[np.isnan(values).any(axis=2)] = MISSING_COLOUR
        image = Image.fromarray(colours)
        if longest and max(self.height, self.width) > longest:
            scale = longest / max(self.height, self.width)
            size = max(1, round(self.width * scale)), max(1, round(self.height * scale))
            image = image.resize(size, Image.Resampling.BOX)
        return image

    @cached_property
    def _opaque(self) -> float:
        most = Pixels(self.array[..., 3:]).extremes[1]
        tops = (255, 65_535) if self.array.dtype.kind in "iu" else (1, 255)
        return next((top for top in tops if most <= top), most)
