"""Files whose blocks are missing, or have changed."""

import json
import uuid

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.formats.helpers import cell, document, edit_file, outline, rebuilt, saved_and_loaded, unique
from tests.kernel import Kernel

PAINT = """
import enum, pydantic
class Shade(enum.Enum):
    DARK = "dark"
class Tin(pydantic.BaseModel):
    shade: Shade
@jb.block(id={id!r})
def {name}(wall: str, tin: Tin, unused: int = 0, key: str = jb.SchemaField(default="", secret=True)) -> str:
    return f"{{tin.shade.name}} {{wall}}"
"""


@pytest.fixture
def missing(tmp_path):
    """A file that names a block that this process has never defined, and the cell that would define it."""
    known, unknown = ({"name": unique("paint"), "id": str(uuid.uuid4())} for _ in range(2))
    names, flow = cell(PAINT.format(**known)), jb.Flow("Paint")
    wall = flow.add(blocks.AgentInputBlock, "wall", name="wall", value="door")
    paint = flow.add(names[known["name"]], "paint", wall=wall.outputs.result, tin=names["Tin"](shade="dark"))
    flow.add(blocks.AgentOutputBlock, "out", name="out", value=paint.outputs.result)
    flow.save(path := tmp_path / "paint.flow.json")
    path.write_text(path.read_text().replace(known["name"], unknown["name"]).replace(known["id"], unknown["id"]))
    return path, PAINT.format(**unknown)


def test_a_placeholder_keeps_its_values_and_wires_through_another_save(missing, tmp_path):
    flow = jb.Flow.load(missing[0])
    assert set(flow["paint"].inputs) == {"wall", "tin", "unused", "key"}
    [problem] = flow.problems()
    assert problem.node_id == "paint"
    with pytest.raises(jb.FlowError, match=r"paint: The block paint_\w+ is missing"):
        flow.run()
    flow.save(tmp_path / "again.flow.json")
    assert (tmp_path / "again.flow.json").read_text() == missing[0].read_text()


def test_a_placeholder_knows_which_pins_are_secret(missing):
    with pytest.warns(UserWarning, match=r"paint\.key"):
        jb.Flow.open(missing[0])["paint"].set(key="hush-placeholder")
    assert "hush" not in missing[0].read_text()


def test_a_placeholder_comes_alive_when_its_cell_is_run(missing, tmp_path):
    flow, outer = jb.Flow.load(missing[0]), jb.Flow()
    outer.add(flow, "inner")
    outer = saved_and_loaded(outer, tmp_path)
    assert [problem.node_id for problem in outer.problems()] == ["inner/paint"]
    names = cell(missing[1])
    assert flow["paint"].values == {"tin": names["Tin"](shade="dark")}
    assert flow.run().outputs == {"out": ["DARK door"]}
    assert outer.run()[outer["inner"].outputs.out] == "DARK door"


def test_in_a_kernel_a_class_brings_its_placeholder_to_life_and_the_file_follows(tmp_path):
    nodes = {"shout": {"block": "ShoutBlock", "values": {"text": "hi"}}}
    (path := tmp_path / "a.flow.json").write_text(json.dumps(document(nodes)))
    with Kernel() as kernel:
        kernel.run(f"import jupyter_blocks as jb\nflow = jb.Flow.open({str(path)!r})")
        kernel.run(
            "class ShoutBlock(jb.Block):\n"
            "    class Input(jb.BlockSchemaInput): text: str\n"
            "    class Output(jb.BlockSchemaOutput): loud: str\n"
            "    def run(self, input_data, **kwargs): yield 'loud', input_data.text.upper()"
        )
        assert json.loads(path.read_text())["blocks"]["ShoutBlock"]["outputs"] == {"loud": "str"}
        assert kernel.value("flow.last_run") is None
        assert kernel.value("flow.run()[flow['shout'].outputs.loud]") == "HI"


def test_python_keeps_a_placeholder(missing):
    copy = rebuilt(jb.Flow.load(missing[0]))
    assert len(copy.links) == 2
    cell(missing[1])
    assert copy.run().outputs == {"out": ["DARK door"]}


def test_values_go_by_name_and_orphans_are_named_and_kept(tmp_path):
    name, flow = unique("join"), jb.Flow()
    first = cell(f"@jb.block\ndef {name}(a: str, b: str, old: str, gone: str) -> str: ...")[name]
    source = flow.add(blocks.StoreValueBlock, "source", input="wired")
    flow.add(first, "join", a="A", b="B", old="renamed", gone=source.outputs.output)
    flow.save(path := tmp_path / "a.flow.json")
    before = json.loads(path.read_text())
    cell(f"@jb.block\ndef {name}(b: str, a: str, new: str = '') -> str: return a + b")
    with pytest.warns(UserWarning, match="other pins than when the flow was saved: gone, new, old") as caught:
        flow = jb.Flow.load(path)
    assert "join.gone, join.old: " in str(caught[0].message)
    assert caught[0].filename == __file__
    flow.save()
    assert all(json.loads(path.read_text())[part] == before[part] for part in ("nodes", "links"))
    assert [(problem.node_id, problem.field) for problem in flow.problems()] == [("join", "gone")]
    flow.remove("source")
    assert flow.run()[flow["join"].outputs.result] == "AB"


def test_a_block_made_with_arguments_is_not_mistaken_for_the_default_one(tmp_path):
    name = unique("Scale") + "Block"
    source = f"""
        class {name}(jb.Block):
            class Output(jb.BlockSchemaOutput):
                factor: int
            def __init__(self, factor=()):
                super().__init__()
                self.factor = len(factor)
            def run(self, input_data, **kwargs):
                yield "factor", self.factor
    """
    flow = jb.Flow()
    flow.add(cell(source)[name](range(3)), "scale")  # which no file can hold
    flow = saved_and_loaded(flow, tmp_path)
    scale = cell(source)[name]
    assert "Run the cell that adds this node" in flow.problems()[0].message
    node = flow.add(scale(range(3)), "scale")
    assert flow.run()[node.outputs.factor] == 3


def test_a_block_is_found_by_its_id_when_its_name_has_changed(tmp_path):
    flow = jb.Flow()
    flow.add(blocks.EmptyBlock, "a")
    flow.save(path := tmp_path / "a.flow.json")
    edit_file(path, lambda data: data["blocks"]["EmptyBlock"].update(name="FormerBlock"))
    assert outline(jb.Flow.load(path)) == outline(flow)
