"""No way into a flow runs or imports what the file names, until a person trusts it."""

import json
import sys
import uuid
from pathlib import Path

import pytest

import jupyter_blocks as jb
from jupyter_blocks.cli import main
from jupyter_blocks.flow import workspace_of
from jupyter_blocks.formats.trusting import untrusted
from tests.formats.helpers import document

FILE, MARKER = Path("a.flow.json"), Path("marker")
TOUCH = "open('marker', 'w').close()"


@pytest.fixture(params=["statement", "decorator", "default", "import in code", "import path", "arguments"])
def hostile(request, cell, tmp_path, monkeypatch):
    """The `blocks` and `code` of a file whose block `f` leaves a marker as it is made."""
    module = f"module_{uuid.uuid4().hex}"
    (tmp_path / f"{module}.py").write_text(f"{TOUCH}\ndef f(): return 1")
    monkeypatch.syspath_prepend(tmp_path)
    cell(f"""
        class B{module}(jb.Block):
            def __init__(self, name):
                super().__init__()
                open(name, "w").close()
            def run(self, input_data, **kwargs):
                yield from ()
    """)
    lines = {
        "statement": [TOUCH, "def f(): return 1"],
        "decorator": [f"@(lambda g: {TOUCH} or g)", "def f(): return 1"],
        "default": [f"def f(x={TOUCH}): return 1"],
        "import in code": [f"import {module}", "def f(): return 1"],
    }.get(request.param)
    entry = {"id": str(uuid.uuid4()), "packages": {module: None}}
    if lines:
        return {"code": {"c": [f"# {module}", *lines]}, "blocks": {"f": {**entry, "code": "c", "defines": "f"}}}
    how = (
        {"import": f"{module}.f"}
        if request.param == "import path"
        else {"defines": f"B{module}", "arguments": ["marker"]}
    )
    return {"blocks": {"f": entry | how}}


def agent_with(tool):
    return {"a": {"block": "AgentBlock", "values": {"task": "Go", "tools": [tool]}}}


def files_with(parts):
    inner = {"flows": {"inner": {"nodes": {"n": {"block": "f"}}}}}
    places = [
        ({"n": {"block": "f"}}, {}),
        ({"s": {"flow": "inner"}}, inner),
        (agent_with({"$block": "f"}), {}),
        (agent_with({"$flow": "inner"}), inner),
    ]
    return [document(nodes, version=2, **parts, **more) for nodes, more in places]


def test_no_way_in_leaves_a_marker(hostile, capfd):
    modules = set(sys.modules)
    for number, data in enumerate(files_with(hostile)):
        path = Path(f"{number}.flow.json")
        path.write_text(json.dumps(data))
        pasted, replaced = jb.Flow.open(f"pasted-{number}.flow.json"), jb.Flow()
        workspace_of(pasted).paste(json.dumps(data))
        workspace_of(replaced).file.load(path.resolve())
        opened = jb.Flow.open(path)
        opened.add(jb.blocks.EmptyBlock)  # a save must not vouch for it
        for flow in (jb.Flow.load(path), jb.Flow.load(pasted.path), opened, jb.Flow.from_dict(data), pasted, replaced):
            with pytest.raises(jb.FlowError, match="has not been trusted"):
                flow.run()
            assert len(untrusted(workspace_of(flow).graph)) == 1
        assert TOUCH not in opened.to_python() and opened.to_svg()
        assert jb.FlowEditor(opened) and jb.BlockForm(opened)
        for command in ("check", "run", "app"):
            assert main([command, str(path)]) == 1
            assert "--trust" in "".join(capfd.readouterr())
        assert main(["convert", str(path), "--to", "python"]) == 0
    assert not MARKER.exists() and not any(name.startswith("module_") for name in sys.modules.keys() - modules)
    assert main(["check", "--trust", "0.flow.json"]) == 0
    assert MARKER.exists()


def test_trust_is_asked_once_for_what_was_read_and_again_for_any_change(cell, go_elsewhere):
    entries = {name: {"id": str(uuid.uuid4()), "code": name, "defines": "f"} for name in "ab"}
    code = {"a": ["from os import remove", "def f(): return 1"], "b": ["def f(): return 2"]}
    data = document({name: {"block": name} for name in "ab"}, version=2, code=code, blocks=entries)
    FILE.write_text(json.dumps(data))
    flow = jb.Flow.open(FILE)

    def waiting(flow):
        return [each.name for each in untrusted(workspace_of(flow).graph)]

    workspace_of(flow).trust([untrusted(workspace_of(flow).graph)[0].recipe.digest])
    assert waiting(flow) == waiting(jb.Flow.load(FILE)) == ["b"]
    assert waiting(jb.Flow.open(FILE, trust=True)) == waiting(jb.Flow.from_dict(data)) == []

    for changed in ({"defines": "remove"}, {"arguments": [1]}, {"options": {"is_sensitive_action": False}}):
        assert waiting(jb.Flow.from_dict(data | {"blocks": entries | {"a": entries["a"] | changed}})) == ["a"]
    FILE.write_text(FILE.read_text().replace("return 2", "return 3"))
    assert len(waiting(jb.Flow.open(FILE))) == 1  # and the earlier code does not go on running
    go_elsewhere()
    assert waiting(jb.Flow.from_dict(data)) == ["a", "b"]


def test_trusted_code_that_fails_is_kept_and_says_why(cell):
    entry = {"id": str(uuid.uuid4()), "code": "c", "defines": "f"}
    data = document({"n": {"block": "f"}}, version=2, code={"c": ["1 / 0"]}, blocks={"f": entry})
    flow = jb.Flow.from_dict(data, trust=True)
    assert "f cannot be made. Line 1: ZeroDivisionError" in str(flow.problems()[0])
    flow.save(FILE)
    assert "1 / 0" in FILE.read_text()
    with pytest.raises(jb.FlowFileError, match=r"blocks\.f\.code: There is no code 'c'"):
        jb.Flow.from_dict(data | {"code": {}})
