"""`mcp.json`, and flow files that name tools. Nothing here may start a server."""

import datetime
import json
import re
import sys

import pytest

import jupyter_blocks as jb
from jupyter_blocks.cli import main
from tests.ai.mcp.setting import PLAIN, saved_form
from tests.formats.helpers import document
from tests.widgets.helpers import labelled, type_into


def flow_with(schema, values=None, **more):
    entry = {"mcp": {"server": "plain", "tool": "look", "input_schema": schema, **more}}
    return document(version=2, blocks={"look": entry}, nodes={"look": {"block": "look", "values": values or {}}})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"mcpServers": {\n  "plain": {"command": "x",}}}', "mcp.json, line 2, column 2"),
        ('{"mcpServers": {"plain": {"url": "localhost:1"}}}', "mcpServers.plain.url: It must start with http"),
        ('{"servers": {}}', "mcp.json must have this shape"),
        ("[]", "mcp.json must have this shape"),
        ('{"mcpServers": {"plain": {"command": "x", "args": "-v"}}}', "mcp.json: mcpServers.plain.args: "),
        ('{"mcpServers": {"plain": {}}}', 'mcpServers.plain: A server has either a "command" or a "url"'),
        (
            '{"mcpServers": {"plain": {"url": "http://localhost", "type": "sse"}}}',
            "plain.type: Only stdio and streamable HTTP",
        ),
        ('\ufeff{"mcpServers": {"plain": {"command": "x", "disabled": true}}}', 'is "disabled" in'),
        ('{"mcpServers": {"plane": {"command": "x"}}}', "Did you mean 'plane'?"),
        ('{"mcpServers": {"plain": {"command": "x", "env": {"A": "${NO_SUCH_KEY}"}}}}', "needs 'NO_SUCH_KEY'"),
    ],
)
def test_a_fault_in_the_configuration_is_placed(home, text, message):
    home.config.write_text(text, encoding="utf-8")
    with pytest.raises(jb.BlocksError, match=re.escape(message)):
        jb.mcp.connect("plain")


def test_without_the_extra_the_message_says_how_to_install_it(home, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "mcp", None)
    for use in (lambda: jb.mcp.connect("plain"), jb.Flow.from_dict(flow_with({})).run):
        with pytest.raises(jb.BlocksError, match=r"pip install .*\[mcp\]"):
            use()
    assert main(["mcp", "any.flow.json"]) == 1
    assert "[mcp]" in capsys.readouterr().err


def test_a_colleague_without_the_server_loses_nothing_and_is_told_what_to_add(home):
    home.configure()
    schema = {"type": "object", "properties": {"day": {"type": "string", "format": "date"}}, "required": ["day"]}
    saved = flow_with(schema, {"day": {"$date": "2026-03-02"}}, description="Looks.")
    flow = jb.Flow.from_dict(saved)
    assert flow["look"].values == {"day": datetime.date(2026, 3, 2)}
    assert {key: saved_form(flow)[key] for key in saved} == saved
    with pytest.raises(jb.FlowError, match=f"'plain' is not set up.*mcpServers.*{re.escape(str(home.config))}"):
        flow.run(approve=True)
    home.configure(plain=PLAIN)
    with pytest.raises(jb.FlowError, match="approv"):  # all that is left in its way
        flow.run()
    assert home.requests() == []


def test_a_file_cannot_name_a_command(home):
    with pytest.raises(jb.FlowFileError, match=r"blocks\.look\.mcp\.command"):
        jb.Flow.from_dict(flow_with({}, command="anything"))


def test_a_schema_gives_typed_fields(home):
    pytest.importorskip("mcp")
    line = {"type": "object", "properties": {"item": {"type": "string"}, "next": {"$ref": "#/$defs/Line"}}}
    properties = {
        "size": {"type": "integer", "minimum": 1, "default": 3},
        "unit": {"anyOf": [{"enum": ["kg", "g"]}, {"type": "null"}], "default": None},
        "lines": {"type": "array", "items": {"$ref": "#/$defs/Line"}},
        "apiKey": {"type": "string"},
    }
    schema = {"properties": properties, "$defs": {"Line": line | {"required": ["item"]}}}
    block = jb.Flow.from_dict(flow_with(schema))["look"].block
    check = block.input_schema.validate_data
    assert check({"unit": "g", "lines": [{"item": "rye", "next": {"item": "oat"}}]}) is None
    for wrong, place in [({"size": 0}, "size"), ({"unit": "lb"}, "unit"), ({"lines": [{}]}, "item")]:
        assert place in check(wrong)
    form = jb.BlockForm(block)
    assert "kg" in labelled(form, "Unit")[0]._options_labels
    form.close()
    offered = jb.ai.Toolbox([block]).schemas()[0]["function"]["parameters"]["properties"]
    assert list(offered) == ["size", "unit", "lines"]


def test_a_form_gives_no_value_to_an_optional_argument_that_is_left_blank(home):
    blank = {"title": {"type": "string"}, "owner": {"type": ["string", "null"]}, "done": {"type": "boolean"}}
    patch = {"type": "object", "properties": {"name": {"type": "string"}, **blank}}
    node = jb.Flow.from_dict(flow_with({"properties": {**blank, "patch": patch}}))["look"]
    form = jb.BlockForm(node)
    assert node.values == {}
    for label, text in (("Title", "x"), ("Title", ""), ("Name", "Ann")):
        type_into(form, label, text)
    assert node.values == {"patch": {"name": "Ann"}}


ODD_PARTS = [
    True,
    [],
    {"type": ["string", 3], "enum": [[1]], "default": {}},
    {"type": "integer", "minimum": "1", "maximum": 2.5, "exclusiveMinimum": True, "title": 3},
    {"type": "string", "maxLength": -1, "pattern": "(?<=(", "default": 3},
    {"$ref": "#/properties/odd"},
    {"$ref": "other.json#/a"},
    {"anyOf": [{"$ref": "#/properties/odd"}] * 50},
    {"anyOf": [{"type": "null"}, {"type": "null"}]},
    {"type": "object", "properties": {"": {}, "_a": {}, "a b": {}, "model_config": {}, "Config": {}}, "required": 1},
    {"type": "object", "properties": [1], "additionalProperties": False},
    {"type": ["array", "null"], "items": [{"type": "string"}]},
]


@pytest.mark.parametrize("part", ODD_PARTS, ids=lambda part: json.dumps(part)[:40])
def test_an_odd_schema_still_gives_a_form_and_a_tool(home, part):
    pytest.importorskip("mcp")
    block = jb.Flow.from_dict(flow_with({"properties": {"odd": part}, "required": ["odd"]}))["look"].block
    form = jb.BlockForm(block)
    assert "could not be made" not in str([each.get_state() for each in form.children])
    assert type(form.controls["odd"]).__name__ != "VariablePicker"
    form.close()
    assert list(jb.ai.Toolbox([block]).schemas()[0]["function"]["parameters"]["properties"]) == ["odd"]
