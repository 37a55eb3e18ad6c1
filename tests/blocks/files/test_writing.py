"""Writing files and reports."""

import json

import pandas as pd
from bs4 import BeautifulSoup
from PIL import Image

import jupyter_blocks as jb
from jupyter_blocks.blocks import PlotBlock, WriteFileBlock, WriteReportBlock
from tests.blocks.helpers import result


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
