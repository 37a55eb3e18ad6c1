"""Image arrays, galleries, sound, Arrow's tables, and the viewers that users register."""

import base64
import collections.abc
import io
import re
import wave
import zipfile

import ipywidgets
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from IPython.display import HTML
from PIL import Image

import jupyter_blocks as jb
from jupyter_blocks.widgets.outputs.viewers import registered
from tests.widgets.helpers import act, displayed_in, html_of, in_sight, labelled, words_of
from tests.widgets.outputs.test_viewers import downloaded, showing

RAMP = np.tile(np.linspace(0, 1, 32), (16, 1))


def embedded(form, kind="image"):
    return [base64.b64decode(each) for each in re.findall(rf"data:{kind}/\w+;base64,([^\"]+)", html_of(form))]


def picture_in(form):
    [data] = embedded(form)
    return Image.open(io.BytesIO(data)).convert("RGBA")


def point_at(form, down, across):
    panel = next(each for each in in_sight(form) if "jb-pixels" in each._dom_classes)
    panel.act("point", f"{down} {across}")
    return words_of(form)


@pytest.mark.parametrize(
    ("image", "last"),
    [
        (RAMP, "1.0"),
        (RAMP > 0.5, "True"),
        (RAMP.astype("float16"), "1.0"),
        (RAMP * 3j, "3j"),
        ((RAMP - 0.5) * 2 * 1.7e308, "1.7e+308"),
        ((RAMP * 255).astype("uint8"), "255"),
        ((RAMP > 0.5).astype("uint8"), "1"),
        ((RAMP * 4095).astype(">u2"), "4095"),
        ((RAMP * 200 - 100).astype("int8"), "100"),
        ((RAMP > 0.5) * np.uint64(2**64 - 1), str(2**64 - 1)),
        (RAMP[..., None], "1.0"),
        (np.dstack([RAMP] * 3), "1.0, 1.0, 1.0"),
        ((np.dstack([RAMP] * 3 + [RAMP * 0 + 1]) * 65535).astype("uint16"), "65535, 65535, 65535, 65535"),
        (Image.fromarray((RAMP * 65535).astype("uint16")), "65535"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_any_numbers_go_from_black_to_white_and_say_their_true_value(image, last):
    form = showing(image)
    picture = picture_in(form)
    assert picture.size == (32, 16)
    assert [picture.getpixel((x, 0)) for x in (0, 31)] == [(0, 0, 0, 255), (255, 255, 255, 255)]
    assert 0 <= picture.getpixel((3, 0))[0] < 30
    assert re.search(rf"\[15, 31(, 0)?\] {re.escape(last)}$", point_at(form, 1, 1))


def test_gaps_stand_out_and_opacity_stays():
    holes = RAMP.copy()
    holes[0, 1:4] = np.nan, np.inf, -np.inf
    form = showing(holes)
    assert [picture_in(form).getpixel((x, 0))[:3] for x in (1, 2, 3)] == [(255, 0, 255), (255,) * 3, (0,) * 3]
    assert point_at(form, 0, 1.5 / 32).endswith("[0, 1] nan")
    assert picture_in(showing(np.ma.masked_less(RAMP, 0.5))).getpixel((0, 0)) == (255, 0, 255, 255)
    assert picture_in(showing(RAMP * np.nan)).getcolors() == [(512, (255, 0, 255, 255))]
    assert picture_in(showing(np.full((2, 2, 4), [9, 8, 7, 6], "uint8"))).getpixel((0, 0)) == (9, 8, 7, 6)


def test_a_dim_image_stays_dim_until_it_is_stretched():
    form = showing((RAMP * 100).astype("uint8"))
    assert picture_in(form).getpixel((31, 0))[0] == 100
    act(form, "stretch")
    assert picture_in(form).getpixel((31, 0))[0] == 255
    assert "Black is 0, white 100" in words_of(form)


def test_a_stack_has_a_slider_for_each_axis_and_one_range():
    stack = np.arange(2 * 5 * 20 * 20).reshape(2, 5, 20, 20) - 1
    form = showing(stack)
    labelled(form, "Axis 0")[0].value, labelled(form, "Axis 1")[0].value = 1, 4
    assert picture_in(form).getextrema()[0] == (230, 255)
    assert point_at(form, 0.5, 0.1).endswith(f"[1, 4, 10, 2] {stack[1, 4, 10, 2]}")
    assert act(form, "download")[0] == "give-result-1-4.png"
    act(form, "numbers", True)
    name, rows = downloaded(form)
    assert (name, np.array(rows[1:], int).tolist()) == ("give-result-1-4.csv", stack[1, 4].tolist())
    bands = showing(np.arange(20 * 30 * 6).reshape(20, 30, 6))
    labelled(bands, "Axis 2")[0].value = 5
    assert point_at(bands, 0, 0).endswith("[0, 0, 5] 5")


def test_a_large_image_is_scaled_down_and_keeps_its_values():
    large = np.zeros((300, 4000), "uint8")
    large[151, 3001] = 77
    form = showing(large)
    assert picture_in(form).size == (800, 60)
    assert "Scaled down" in words_of(form)
    assert point_at(form, 151.5 / 300, 3001.5 / 4000).endswith("[151, 3001] 77")
    assert Image.open(io.BytesIO(act(form, "download")[1])).size == (4000, 300)


@pytest.mark.parametrize("matrix", [np.array([[1.5, 2], [3, 4]]), np.full((569, 30), 1.5)])
def test_a_small_or_long_matrix_opens_as_numbers(matrix):
    form = showing(matrix)
    assert not embedded(form)
    assert "1.5" in words_of(form)
    act(form, "numbers", False)
    assert picture_in(form).size == matrix.shape[::-1]


def test_a_stream_of_images_is_a_gallery():
    images = [np.full((20, 20), number, "uint8") for number in range(200, 214)]
    form = showing(*images[:-1], b"\x89PNG\r\n\x1a\n broken")
    assert len(embedded(form)) == 12
    act(form, "pictures", "+12")
    assert len(embedded(form)) == 1
    assert "This bytes cannot be shown" in words_of(form)
    act(form, "open", 13)
    assert "13 of 14" in words_of(form)
    assert point_at(form, 0, 0).endswith("[0, 0] 212")
    act(form, "step")
    assert "14 items" in words_of(form)
    for form in (showing(*images), showing(images)):
        name, data = act(form, "download")
        archive = zipfile.ZipFile(io.BytesIO(data))
        assert (name, len(archive.namelist())) == ("give-result.zip", 14)
        assert Image.open(archive.open("14.png")).getpixel((0, 0))[0] == 213
    act(form, "open", 2)
    assert point_at(form, 0, 0).endswith("[0, 0] 202")


def sound_in(data):
    with wave.open(io.BytesIO(data)) as file:
        samples = np.frombuffer(file.readframes(-1), "int16").reshape(-1, file.getnchannels())
        return file.getframerate(), samples.tolist()


def test_sound_plays_as_it_is_and_a_long_one_says_that_it_is_cut():
    stereo = [[0, 1], [-32768, 32767], [5, 6]]
    for value in [(8000, np.int16(stereo)), (np.float32(stereo).T / 32768, 8000)]:
        [data] = embedded(showing(value), "audio")
        assert sound_in(data) == (8000, stereo)
    assert embedded(showing(data), "audio") == [data]
    assert act(showing(data), "download") == ("give-result.wav", data)
    assert sound_in(embedded(showing((8000, np.array([4, -2, np.nan]))), "audio")[0])[1] == [[32767], [-16384], [0]]
    assert not embedded(showing((3, np.zeros(9))), "audio")
    long = showing((16000, np.zeros(3_000_000, "int16")))
    assert "187.5 s · 16,000 Hz Only the start plays" in words_of(long)
    assert len(act(long, "download")[1]) > 6_000_000


NAMES, SIZES = [f"n{number}" for number in range(25)], [*range(24), None]


@pytest.mark.parametrize(
    "table",
    [
        pa.table({"name": pa.array(NAMES).dictionary_encode(), "size": SIZES}),
        pa.table([NAMES, SIZES], names=["x", "x"]),
        pa.record_batch({"name": NAMES, "size": SIZES}),
        pa.chunked_array([NAMES[:7], NAMES[7:]]),
        pa.array(NAMES),
        pl.Series("name", NAMES, pl.Categorical),
    ],
    ids=lambda table: type(table).__name__,
)
def test_arrow_and_polars_page_sort_and_search(table):
    form = showing(table)
    assert "1–10 of 25" in words_of(form)
    act(form, "page", 20)
    assert "n24" in words_of(form)
    act(form, "sort", 0)
    labelled(form, "Search the table")[0].value = "N2"
    act(form, "sort", 0)
    assert [row[0] for row in downloaded(form)[1][1:]] == ["n24", "n23", "n22", "n21", "n20", "n2"]


@pytest.fixture
def molecule(monkeypatch):
    """Gives a new class of one name each time, as a cell that runs again does."""
    monkeypatch.setattr(registered, "_registered", {})

    def define():
        class Molecule:
            def __repr__(self):
                return "<H2O>"

        return Molecule

    return define


def test_a_registered_viewer_serves_subclasses_and_is_replaced(molecule):
    first = molecule()
    water, ice = showing(first()), showing(type("Ice", (first,), {})())
    jb.register_viewer(first, lambda _: HTML("<b>wet</b>"))
    assert [displayed_in(form)[0]["text/html"] for form in (water, ice)] == ["<b>wet</b>"] * 2
    jb.register_viewer(molecule(), lambda _: pd.DataFrame({"atom": ["H", "O"]}))
    assert "2 rows × 1 column" in words_of(water)
    assert act(water, "download") == ("give-result.txt", b"<H2O>")
    jb.register_viewer(first, lambda _: ipywidgets.HTML("a widget"))
    assert words_of(ice).endswith("a widget")
    jb.register_viewer(collections.abc.Set, lambda value: f"{len(value)} members")
    assert words_of(showing(frozenset("ab"))).endswith("2 members")
    with pytest.raises(jb.BlockDefinitionError, match="not one"):
        jb.register_viewer(first(), str)


def test_a_registered_viewer_may_display(molecule):
    def draw(_):
        import matplotlib.pyplot as plt

        plt.plot([1, 2])

    jb.register_viewer(molecule(), draw)
    assert "image/png" in displayed_in(showing(molecule()()))[0]


def test_a_viewer_that_fails_gives_way_and_says_why(molecule):
    jb.register_viewer(molecule(), lambda _: {}["<bond>"])
    form = showing(molecule()())
    assert re.search(r"The viewer of Molecule failed: KeyError: '<bond>' \(test_media.py:\d+\) <H2O>$", words_of(form))
    jb.register_viewer(molecule(), lambda _: None)
    assert "neither returned nor displayed" in words_of(form)
    jb.register_viewer(molecule(), lambda _: "mended")
    assert "failed" not in words_of(form)
    assert re.search(r"This bytes cannot be shown: .* b'GIF89a'$", words_of(showing(b"GIF89a")))
