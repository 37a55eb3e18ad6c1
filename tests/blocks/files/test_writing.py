"""Writing files and reports."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from PIL import Image

import jupyter_blocks as jb
from jupyter_blocks.blocks import PlotBlock, WriteFileBlock, WriteReportBlock
from tests.blocks.helpers import failure, result


def test_other_files(penguins):
    assert result(WriteFileBlock, content="企鹅", path="a.txt").read_text("utf-8") == "企鹅"
    assert json.loads(result(WriteFileBlock, content={"a": [1]}, path="a.json").read_text()) == {"a": [1]}
    with Image.open(
        result(WriteFileBlock, content=result(PlotBlock, table=penguins, x="species"), path="a.png")
    ) as image:
        assert image.size == (1200, 720)


def test_a_report_holds_its_parts_in_order_and_their_text_stays_text():
    nasty = "<img src=x onerror=alert(1)>"
    flow = jb.Flow()
    table = flow.add(jb.blocks.StoreValueBlock, input=pd.DataFrame({nasty: [nasty, None], "kg": [1 / 3, 20]}))
    text = flow.add(jb.blocks.FillTextTemplateBlock, format=f"*Fine* {nasty}")
    plot = flow.add(PlotBlock, table=table.outputs.output, x=nasty, y="kg")
    report = flow.add(WriteReportBlock, title=nasty, path="report.html")
    for pin in (text.outputs.output, plot.outputs.figure, table.outputs.output):
        flow.connect(pin, report.inputs.parts)
    page = BeautifulSoup(flow.run()[report.outputs.path].read_text("utf-8"), "html.parser")
    assert [each.name for each in page.select("h1, em, img, table")] == ["h1", "em", "img", "table"]
    assert page.h1.text == nasty and page.img["src"].startswith("data:image/png")
    assert [cell.text for cell in page.select("td")] == [nasty, "0.33", "", "20.00"]


@pytest.mark.parametrize(
    ("content", "pixel"),
    [
        (np.full((2, 3), 200), 200),
        (np.full((2, 3, 1), 0.2), 51),
        (np.ones((2, 3), bool), 255),
        (np.full((2, 3), 40_000, "uint16"), 40_000),
        (np.full((2, 3, 3), [1, 2, 3], "uint8"), (1, 2, 3)),
        (Image.new("RGBA", (3, 2), (1, 2, 3, 4)), (1, 2, 3, 4)),
    ],
)
def test_arrays_and_pictures_are_encoded(content, pixel):
    with Image.open(result(WriteFileBlock, content=content, path="new/a.PNG")) as image:
        assert (image.format, image.size, image.getpixel((0, 0))) == ("PNG", (3, 2), pixel)


def test_the_ending_decides_the_format():
    assert np.load(result(WriteFileBlock, content=np.eye(2), path="a.npy")).tolist() == [[1, 0], [0, 1]]
    assert result(WriteFileBlock, content=[{"a": 1}, 2], path="a.jsonl").read_text() == '{"a":1}\n2\n'
    assert result(WriteFileBlock, content="data:application/pdf;base64,JVBERg==", path="a.pdf").read_bytes() == b"%PDF"
    assert result(WriteFileBlock, content=bytearray(b"PK"), path="a.zip").read_bytes() == b"PK"


@pytest.mark.parametrize(
    ("content", "path", "cause"),
    [
        (np.zeros(4), "a.png", "shape (4,) is no picture"),
        (np.full((2, 2), 1.5), "a.png", "from 0 to 1"),
        (np.full((2, 2), np.nan), "a.png", "from 0 to 1"),
        (np.zeros((2, 2)), "a.wav", "type array does not make a .wav"),
        ("Dear all", "a.docx", ".txt"),
        ([{"a": 1}], "a.csv", "Write table"),
        (Image.new("RGBA", (1, 1)), "a.jpg", "RGBA"),
        (Image.new("L", (1, 1)), "a.txt", ".png"),
        ("cut \ud83d", "a.txt", "half of a character"),
    ],
    ids=lambda each: ascii(each)[:20],
)
def test_a_file_is_what_its_name_says_or_is_not_written(content, path, cause):
    assert cause in failure(WriteFileBlock, content=content, path=path)
    assert list(Path().iterdir()) == []


def test_a_report_shows_row_labels_and_pictures(penguins):
    parts = [penguins[["year"]].describe(), penguins.groupby("island").size(), Image.new("L", (1, 1))]
    html = result(WriteReportBlock, title="T", parts=parts, path="new/a.html").read_text("utf-8")
    assert "<td>mean</td>" in html and "<td>Dream</td>" in html and "data:image/png" in html
