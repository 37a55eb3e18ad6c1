"""`jupyter blocks mcp`, through the SDK's own client."""

import asyncio
import base64
import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.cli.mcp_results import Outputs
from jupyter_blocks.flow import workspace_of
from tests.formats.helpers import doubling

OWN_BLOCKS = """
import asyncio, ctypes, os, pathlib, subprocess, sys, jupyter_blocks as jb
print("while loading")

@jb.block
def shout_loudly(text: str, key: str = "none") -> str:
    print("from Python", file=sys.__stdout__)
    os.write(1, b"half a line")
    display("a display")
    subprocess.run([sys.executable, "-S", "-c", "import sys; print('from a child', sys.stdin.read())"])
    if os.name == "posix":
        ctypes.CDLL(None).printf(b"from C")
    return f"{text.upper()} {len(key)}"

@jb.block(is_sensitive_action=True)
def leave_a_mark(text: str) -> str:
    pathlib.Path("mark").write_text(text)
    return text

@jb.block
async def wait_for_a_file(text: str) -> str:
    pathlib.Path(text + ".started").touch()
    try:
        while not os.path.exists(text):
            await asyncio.sleep(0.01)
    finally:
        pathlib.Path(text + ".ended").touch()
    return text
"""
COMMAND = ["-m", "jupyter_blocks.cli", "mcp"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("own.py").write_text(OWN_BLOCKS)


def saved(name, block, *, with_key=False):
    flow = jb.Flow(name)
    text = flow.add(blocks.AgentShortTextInputBlock, name="text", description="What to say")
    node = flow.add({each.name: each for each in jb.registry.discover("own.py")}[block], text=text.outputs.result)
    flow.add(blocks.AgentOutputBlock, name="said", value=node.outputs.result)
    if with_key:
        key = flow.add(blocks.AgentShortTextInputBlock, name="key", secret=True)
        flow.connect(key.outputs.result, node.inputs.key)
        flow.add(blocks.AgentOutputBlock, name="key again", value=key.outputs.result, secret=True)
    flow.save(f"{block}.flow.json")
    return f"{block}.flow.json"


def talk(arguments, conversation, **options):
    """Gives what the server wrote to standard error."""
    pytest.importorskip("mcp")  # it does not install beside the lowest pydantic
    from mcp import Client, StdioServerParameters
    from mcp.client.stdio import stdio_client

    strays = []

    async def notice(message):
        strays.extend([message] * isinstance(message, Exception))

    async def main(errors):
        server = StdioServerParameters(command=sys.executable, args=[*COMMAND, *arguments], env=dict(os.environ))
        async with asyncio.timeout(120), Client(stdio_client(server, errors), message_handler=notice, **options) as it:
            await conversation(it)

    with Path("errors").open("w") as errors:
        asyncio.run(main(errors))
    assert strays == []
    return Path("errors").read_text()


async def appears(name):
    while not Path(name).exists():
        await asyncio.sleep(0.01)


@pytest.mark.process
def test_flows_are_tools_whose_prints_secrets_and_reviews_stay_out_of_reach():
    async def conversation(client):
        shout, mark = (await client.list_tools()).tools
        assert (shout.name, shout.title, mark.name) == ("Shout_it", "Shout it!", "mark")
        assert shout.input_schema["properties"] == {"text": {"type": "string", "description": "What to say"}}
        assert shout.output_schema["properties"] == {"said": {"type": "string"}}
        assert not shout.annotations.read_only_hint
        assert (await client.call_tool("Shout_it", {"text": "é"})).structured_content == {"said": "É 9"}
        for name, arguments, message in [
            ("Shout_it", {"text": "a", "key": "mine"}, "There is no argument 'key'"),
            ("Shout_it", {}, "text"),
            ("mark", {"text": "a"}, "--approve"),
        ]:
            result = await client.call_tool(name, arguments)
            assert result.is_error and message in result.content[0].text

    files = saved("Shout it!", "shout_loudly", with_key=True), saved("mark", "leave_a_mark")
    errors = talk([*files, "--blocks", "own.py", "-i", "key=top-s3cr7"], conversation)
    assert "half a line" in errors and "from a child" in errors and "s3cr7" not in errors
    assert not Path("mark").exists()


@pytest.mark.mcp
@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_calls_at_once_do_not_mix_and_cancelling_stops_only_its_own_run(mode):
    async def conversation(client):
        calls = {name: asyncio.create_task(client.call_tool("wait", {"text": name})) for name in "abc"}
        for name in calls:
            await appears(f"{name}.started")
        calls["b"].cancel()
        await appears("b.ended")
        for name in "ca":
            Path(name).touch()
            assert (await calls[name]).structured_content == {"said": name}
        for _ in range(2):
            await client.call_tool("mark", {"text": "approved"})
            assert Path("mark").read_text() == "approved"
            Path("mark").unlink()

    files = saved("wait", "wait_for_a_file"), saved("mark", "leave_a_mark")
    assert "Traceback" not in talk([*files, "--blocks", "own.py", "--approve"], conversation, mode=mode)


@pytest.mark.mcp
def test_tables_plots_and_streams_come_back():
    flow = jb.Flow("report")
    Path("rows.csv").write_text("\n".join(["n", *map(str, range(1_002))]))
    file = flow.add(blocks.AgentShortTextInputBlock, name="file")
    rows = flow.add(blocks.ReadTableBlock, path=file.outputs.result)
    table = flow.add(blocks.SortRowsBlock, table=rows.outputs.table, by=["n"], descending=True).outputs.table
    plot = flow.add(blocks.PlotBlock, table=table, kind="histogram", x="n")
    items = flow.add(blocks.StepThroughItemsBlock, items=["only"])
    for name, value in {"table": table, "plot": plot.outputs.figure, "items": items.outputs.item}.items():
        flow.add(blocks.AgentOutputBlock, name=name, value=value)
    chart = flow.add(blocks.ChartBlock, table=table, kind="histogram", x="n")
    flow.add(blocks.AgentOutputBlock, name="chart", value=chart.outputs.chart)
    flow.save("report.flow.json")

    async def conversation(client):
        report, double = (await client.list_tools()).tools
        assert not report.annotations.read_only_hint  # its file may be an address
        assert double.annotations.read_only_hint
        result = await client.call_tool("report", {"file": "rows.csv"})
        assert not result.is_error, result.content[0].text
        data = result.structured_content
        assert data == json.loads(result.content[0].text)
        assert ({data["plot"], data["chart"]}, data["items"]) == ({"(image 1)", "(image 2)"}, ["only"])
        assert [base64.b64decode(part.data)[:4] for part in result.content[1:]] == [b"\x89PNG"] * 2
        assert data["table"].pop("rows")[:2] == [{"n": 1_001}, {"n": 1_000}]
        assert data["table"] == {"columns": ["n"], "row_count": 1_002, "rows_left_out": 2}

    doubling().save("double.flow.json")
    talk(["report.flow.json", "double.flow.json"], conversation)


def test_no_label_column_or_empty_stream_is_lost_on_the_way():
    flow = jb.Flow()
    values = {
        "counts": pd.Series(["a", "b", "a"], name="word").value_counts(),
        "years": pd.Series({2026: 5}),
        "numbers": pd.Series([7, 8]),
        "twins": pd.DataFrame([[1, 2, 3]], columns=[1, "1", ("a", "x")]),
        "none": flow.add(blocks.StepThroughItemsBlock, items=[]).outputs.item,
    }
    for name, value in values.items():
        flow.add(blocks.AgentOutputBlock, name=name, value=value)
    data, _ = Outputs(workspace_of(flow).runner.plan()).encode(flow.run().outputs)
    assert data["counts"]["rows"] == [{"word": "a", "count": 2}, {"word": "b", "count": 1}]
    assert data["years"]["rows"] == [{"index": 2026, "value": 5}]
    assert data["twins"]["rows"] == [{"1": 1, "1 (2)": 2, "a x": 3}]
    assert (data["numbers"], data["none"]) == ([7, 8], [])


@pytest.mark.mcp
def test_stored_code_needs_trust_and_nothing_else_reaches_standard_output(tmp_path):
    flow = jb.Flow.load(saved("shout", "shout_loudly"))
    flow.save("code.flow.json", with_code=True)
    doubling().save("a.flow.json")
    doubling().save("b.flow.json")

    def serve(*arguments):
        env = os.environ | {"JUPYTER_BLOCKS_HOME": str(tmp_path / "colleague")}
        done = subprocess.run([sys.executable, *COMMAND, *arguments], input="", capture_output=True, text=True, env=env)
        assert done.stdout == ""
        return done.returncode, done.stderr

    for arguments, status, message in [
        (["code.flow.json"], 1, "--trust"),
        (["code.flow.json", "--trust"], 0, "Serving"),
        (["a.flow.json", "b.flow.json"], 1, "would both be the tool"),
        (["a.flow.json", "-i", "no=1"], 1, "Input 1 fits none"),
    ]:
        got, errors = serve(*arguments)
        assert got == status and message in errors
