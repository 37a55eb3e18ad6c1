"""The viewer of sound: a file's bytes, or samples with their rate, as SciPy, librosa and soundfile give them."""

from __future__ import annotations

import base64
import io
import numbers
import wave
from typing import Any

from markupsafe import Markup

from .....core.language import tr
from .....core.types.annotations import is_instance
from ....markup import join, tag
from ....page import Panel
from ...viewer import Viewer

LARGEST_PLAYED = 5_000_000  # bytes; it is saved with the notebook
RATES = (8_000, 11_025, 12_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000, 88_200, 96_000, 192_000)
MOST_CHANNELS = 8
_TYPES = {".wav": "wav", ".mp3": "mpeg", ".ogg": "ogg", ".flac": "flac", ".m4a": "mp4"}


def _ending_of(data: bytes) -> str | None:
    if data.startswith(b"RIFF") and data[8:12] == b"WAVE":
        return ".wav"
    if data.startswith((b"ID3\x02", b"ID3\x03", b"ID3\x04", b"\xff\xfb", b"\xff\xf3", b"\xff\xf2", b"\xff\xe3")):
        return ".mp3"
    return ".m4a" if data[4:11] == b"ftypM4A" else {b"OggS": ".ogg", b"fLaC": ".flac"}.get(data[:4])


def _rate_and_samples(value: Any) -> tuple[int, Any] | None:
    """The samples have a row for each moment and a column for each channel."""
    if not isinstance(value, tuple) or len(value) != 2:
        return None
    rate, samples = value if isinstance(value[0], numbers.Integral) else value[::-1]
    if not (isinstance(rate, numbers.Integral) and rate in RATES and is_instance(samples, "numpy", "ndarray")):
        return None
    if samples.dtype.kind not in "uif" or samples.ndim not in (1, 2) or not samples.size:
        return None
    samples = samples.reshape(len(samples), -1)
    samples = samples.T if samples.shape[0] < samples.shape[1] else samples
    return (int(rate), samples) if samples.shape[1] <= MOST_CHANNELS else None


def is_audio(value: Any) -> bool:
    return (_ending_of(value) if isinstance(value, bytes) else _rate_and_samples(value)) is not None


def audio_file(value: Any, largest: int | None = None) -> tuple[str, bytes]:
    """Its ending and its bytes. Samples past `largest` bytes are left out."""
    sound = _rate_and_samples(value)
    if sound is None:
        return _ending_of(value) or "", value
    rate, samples = sound
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((samples.shape[1], 2, rate, 0, "NONE", ""))
        writer.writeframes(_in_16_bits(samples[: largest and largest // (2 * samples.shape[1])]))
    return ".wav", file.getvalue()


def _in_16_bits(samples: Any) -> bytes:
    """As loud as they are, unless they would clip."""
    import numpy as np

    levels = np.nan_to_num(samples.astype("float64"), posinf=0, neginf=0)
    if samples.dtype.kind != "f":
        half = 2 ** (8 * samples.dtype.itemsize - 1) if samples.dtype.itemsize <= 4 else 2**15  # Python's own integers
        levels = (levels - half * (samples.dtype.kind == "u")) / half
    levels /= max(1, np.abs(levels).max())
    data: bytes = np.rint(levels * 2**15).clip(-(2**15), 2**15 - 1).astype("int16").tobytes()
    return data


class AudioViewer(Viewer):
    takes = staticmethod(is_audio)

    def __init__(self) -> None:
        super().__init__([Panel("jb-audio")])

    def show(self, value: Any) -> None:
        ending, data = audio_file(value, LARGEST_PLAYED)
        address = f"data:audio/{_TYPES[ending]};base64,{base64.b64encode(data[:LARGEST_PLAYED]).decode()}"
        sound = _rate_and_samples(value)
        facts = sound and tag("span", f"{len(sound[1]) / sound[0]:,.1f} s · {sound[0]:,} Hz")
        rest = len(data) > LARGEST_PLAYED and tag("span", tr("Only the start plays here. Download to hear it all."))
        self.children[0].value = join(
            tag("audio", src=Markup(address), controls=True, aria_label=tr("Sound")),
            bool(facts or rest) and tag("div", facts, rest, class_="jb-bar"),
        )
