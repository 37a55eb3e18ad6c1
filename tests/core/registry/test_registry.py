"""Finding blocks, and defining them again."""

import json
import os
import subprocess
import sys
import uuid

import pytest

import jupyter_blocks as jb

SOURCE = """
import jupyter_blocks as jb

class {name}(jb.Block):
    class Input(jb.BlockSchemaInput):
        text: str = {field}

    class Output(jb.BlockSchemaOutput):
        loud: str = jb.SchemaField()

    def __init__(self):
        super().__init__(id={id!r})

    async def run(self, input_data, **kwargs):
        yield "loud", input_data.text.{method}()
"""
FUNCTION = "import jupyter_blocks as jb\n@jb.block\ndef {name}(text: str) -> str:\n    return text.{method}()\n"
COUNT_ID = "ab2a782d-22cf-4587-8a70-55b59b3f9f90"


def source(template=SOURCE, **changes):
    usual = {"name": "ShoutBlock", "field": "jb.SchemaField()", "id": str(uuid.uuid4()), "method": "upper"}
    return template.format(**usual | changes)


def cell(code):
    exec(code, names := {"__name__": "__main__"})
    return names


@pytest.fixture(autouse=True)
def forget_definitions():
    jb.registry.settle()
    before = dict(jb.registry._defined)
    yield
    jb.registry._defined = before


def test_lookup_by_id_and_name():
    block = jb.registry.get(COUNT_ID)
    assert block is jb.registry.get("WordCharacterCountBlock") is jb.load_all_blocks()[COUNT_ID]
    with pytest.raises(jb.BlocksError, match="Did you mean 'PlotBlock'"):
        jb.registry.get("PlotBlok")


def test_a_disabled_block_is_not_listed():
    block = cell(source(FUNCTION, name="hidden").replace("@jb.block", "@jb.block(disabled=True)"))["hidden"]
    assert jb.registry.get("hidden") is block and block.id not in jb.load_all_blocks()


def test_a_folder_is_discovered_and_again_after_an_edit(tmp_path):
    id = str(uuid.uuid4())
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner" / "quiet.py").write_text(source(FUNCTION, name="whisper"))
    (tmp_path / "_private.py").write_text("raise SystemError")
    for method, expected in (("upper", "AB"), ("title", "Ab")):
        (tmp_path / "loud.py").write_text(source(id=id, method=method))
        assert [block.name for block in jb.registry.discover(tmp_path)] == ["whisper", "ShoutBlock"]
        assert jb.registry.get(id)(text="ab") == {"loud": expected}


@pytest.mark.parametrize(
    ("code", "rule"),
    [
        (source(name="Shout"), "ends in 'Block'"),
        (source(id="shout"), r'not a UUID.*id="[-0-9a-f]{36}"'),
        (source(id=None), r'needs an id.*id="[-0-9a-f]{36}"'),
        (source(id=COUNT_ID), r'must be unique.*WordCharacterCountBlock.*id="[-0-9a-f]{36}"'),
        (source(field='"plain"'), "'text' of ShoutBlock must be a SchemaField"),
        ("def broken(:", "SyntaxError"),
    ],
    ids=range(6),
)
def test_discovery_names_file_and_rule_and_adds_nothing(tmp_path, code, rule):
    (tmp_path / "a_good.py").write_text(source(name="GoodBlock"))
    (tmp_path / "bad.py").write_text(code)
    with pytest.raises(jb.BlocksError, match=rf"bad\.py.*{rule}"):
        jb.registry.discover(tmp_path)
    assert "GoodBlock" not in jb.registry


def test_a_cell_may_shadow_a_built_in_with_a_warning():
    with pytest.warns(UserWarning, match="shadows"):
        cell(source(id=COUNT_ID))
        assert jb.registry.get(COUNT_ID).name == "ShoutBlock"


@pytest.mark.parametrize(("template", "pin"), [(SOURCE, "loud"), (FUNCTION, "result")], ids=["class", "function"])
def test_running_a_cell_again_replaces_the_block_in_its_nodes(template, pin):
    id, flow = str(uuid.uuid4()), jb.Flow()
    node = flow.add(cell(source(template, id=id))["ShoutBlock"], text="ab")
    flow.add(jb.blocks.AgentOutputBlock, name="out", value=node.outputs[pin])
    assert flow.run().outputs == {"out": ["AB"]}
    cell(source(template, id=id, method="title"))
    assert [each.status for each in flow.nodes] == ["stale", "stale"]
    assert flow.update().outputs == {"out": ["Ab"]}


def test_packages_are_found_by_entry_point_and_ids_survive_a_restart(tmp_path):
    for name, code in (("fine", source(FUNCTION, name="shout")), ("broken", source(name="Misnamed"))):
        (tmp_path / f"{name}.py").write_text(code)
        (info := tmp_path / f"{name}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[jupyter_blocks]\n{name} = {name}\n")
    script = source(FUNCTION, name="own") + "import json; print(json.dumps([jb.registry.get('shout').id, own.id]))"
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=True)
    packaged, own = json.loads(done.stdout)
    assert "broken.py" in done.stderr and "ends in 'Block'" in done.stderr
    assert own == cell(source(FUNCTION, name="own"))["own"].id
    assert packaged == "a802fee1-0be8-5f3a-896c-5809d76b60fc" != cell(source(FUNCTION, name="shout"))["shout"].id
