"""What holds for every built-in block."""

import csv
import re
import subprocess
import sys
from pathlib import Path

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.blocks import reference
from tests.paths import AUTOGPT

NAMES = blocks.__all__
SPECIFIED = AUTOGPT / "blocks.tsv"


def built_in():
    return [block for block in jb.registry if block.is_built_in]


def test_every_block_can_be_named_and_is_registered():
    assert sorted(block.name for block in built_in()) == NAMES
    assert all(getattr(blocks, name).__name__ == name for name in NAMES)
    with pytest.raises(AttributeError, match="Did you mean 'ReadTableBlock'"):
        _ = blocks.ReadTabelBlock


@pytest.mark.parametrize("name", NAMES)
def test_its_own_example(name):
    jb.check_block(getattr(blocks, name))
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize("name", NAMES)
def test_it_is_described_in_both_languages(name):
    block = jb.registry.get(name)
    pins = [*block.input_pins.values(), *block.output_pins.values()]
    assert block.categories and block.description and all(pin.description for pin in pins)
    chinese = [*block.info("zh"), *(block.in_language(pin.description, "zh") for pin in pins)]
    assert [text for text in chinese if not re.search("[一-鿿]", text)] == []
    assert block.input_schema.jsonschema()["properties"].keys() == block.input_pins.keys()


def test_few_blocks_are_common():
    common = {block.name for block in built_in() if block.is_common}
    assert {"ReadTableBlock", "PlotBlock"} <= common and len(common) < len(NAMES) / 2


@pytest.mark.parametrize(
    ("name", "values", "effects"),
    [
        ("ReadTableBlock", {"path": "a.csv"}, set()),
        ("ReadTableBlock", {"path": " HTTPS://example.com/a.csv"}, {"network"}),
        ("ReadTableBlock", {}, {"network"}),
        ("FileReadBlock", {"file_input": Path("a.txt")}, set()),
        ("AgentFileInputBlock", {"value": "https://example.com/a", "base_64": True}, {"network"}),
        ("AgentFileInputBlock", {"value": "https://example.com/a", "base_64": False}, set()),
        ("QueryTablesBlock", {}, set()),
        ("ReadDatabaseBlock", {"database": "sqlite:///a.db"}, set()),
        ("ReadDatabaseBlock", {"database": "postgresql://localhost/shop"}, {"network"}),
        ("WriteDatabaseBlock", {}, {"writes_files", "network"}),
        *((name, {"database": "a.db"}, {"writes_files"}) for name in NAMES if name.startswith(("Write", "Persist"))),
        *((name, {}, {"network"}) for name in NAMES if re.search("Web|RSS", name)),
    ],
)
def test_effects(name, values, effects):
    block = jb.registry.get(name)
    assert block.effects_for(values) == effects
    if "Read" not in name and "Input" not in name:
        assert block.auto_run is not bool(effects)


def test_heavy_libraries_load_on_first_use():
    script = """if True:
        import sys, jupyter_blocks as jb
        jb.blocks.WordCharacterCountBlock()(text="a"), jb.blocks.SendWebRequestBlock, jb.blocks.AgentInputBlock
        assert not {"pandas", "matplotlib", "httpx2", "jinja2", "ipywidgets"} & sys.modules.keys()
        list(jb.registry)
        assert not {"duckdb", "httpx2", "openpyxl", "feedparser", "bs4", "ipywidgets"} & sys.modules.keys()
        assert not {"xlsxwriter", "sqlalchemy"} & sys.modules.keys()
    """
    subprocess.run([sys.executable, "-c", script], check=True)


def pins_in(column):
    return set(re.findall(r"(?:^|; )(\w+):", column))


@pytest.mark.skipif(not SPECIFIED.exists(), reason="the table of AutoGPT's blocks is not beside the checkout")
def test_ids_and_pins_are_those_that_imported_flows_use():
    with SPECIFIED.open() as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    needed = {row["class"] for row in rows if row["needs"] == "none" and int(row["in_exports"])}
    assert needed - set(NAMES) == {"AgentExecutorBlock"}  # an imported one becomes a sub-flow
    for row in (row for row in rows if row["class"] in NAMES):
        block = jb.registry.get(row["id"])
        assert (block.name, block.static_output) == (row["class"], row["static_output"] == "true")
        lacking = {"credentials"} if block.name == "ExtractWebsiteContentBlock" else set()
        assert pins_in(row["inputs"]) - block.input_pins.keys() == lacking
        assert {name for name, pin in block.input_pins.items() if pin.required} <= pins_in(row["inputs"])
        assert pins_in(row["outputs"]) | {"error"} == block.output_pins.keys()


def test_the_reference_is_current():
    assert reference.PATH.read_text("utf-8") == reference.reference(), "Run python -m tests.blocks.reference"
