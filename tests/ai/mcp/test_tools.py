"""Tools as blocks, against running servers."""

import base64
import json
import socket
import subprocess
import sys
from pathlib import Path

import pandas as pd
import psutil
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.ai.mcp import servers as running
from jupyter_blocks.cli import main
from jupyter_blocks.testing import Reply, ScriptedServer
from tests.ai.mcp.setting import PLAIN, TIME, TOOLS, is_gone, saved_form, tool, until
from tests.widgets.helpers import command

pytest.importorskip("mcp")  # it does not install beside the lowest pydantic
in_tier = pytest.mark.mcp


def flow_of(name, **values):
    flow = jb.Flow("Errand")
    node = flow.add(jb.mcp.connect("plain")[name], "tool", **values)
    flow.add(blocks.AgentOutputBlock, "out", name="out", value=node.outputs.result)
    return flow


def result_of(flow, **options):
    return flow.run(**options).outputs["out"][0]


@pytest.mark.process
def test_tools_are_nodes_that_are_reviewed_saved_and_exported(home):
    tools = jb.mcp.connect("plain")
    assert list(tools) == [each["name"] for each in TOOLS]  # from three pages
    with pytest.raises(jb.NotFoundError, match="Did you mean 'echo'"):
        tools["eco"]
    assert tools["echo"](text="a")["result"]["got"] == {"text": "a"}
    flow = flow_of("send-mail", to="Ada")
    with pytest.raises(jb.FlowError, match="approv"):
        flow.run()
    assert home.calls() == ["echo"]
    text = json.dumps(saved_form(flow))
    assert "plain_server" not in text and saved_form(flow)["version"] == 2
    script = {}
    exec(flow.to_python(), script)
    for each in (jb.Flow.from_dict(text), script["flow"]):
        assert each["tool"].block is tools["send-mail"]
        assert result_of(each, approve=lambda review: {"to": "Bo"})["got"] == {"to": "Bo"}
    assert len(home.requests("initialize")) == 1


@in_tier
def test_the_time_server_as_a_node_on_the_command_line_and_for_an_agent(home, tmp_path, capfd):
    home.configure(time=TIME)
    tools, flow = jb.mcp.connect("time"), jb.Flow()
    zones = {"source_timezone": "UTC", "target_timezone": "Asia/Tokyo"}
    node = flow.add(tools["convert_time"], time="12:00", **zones)
    flow.add(blocks.AgentOutputBlock, name="out", value=node.outputs.result)
    flow.save(tmp_path / "a.flow.json")
    assert main(["run", str(tmp_path / "a.flow.json")]) == 0
    assert "T21:00:00+09:00" in capfd.readouterr().out
    with pytest.raises(jb.BlockExecutionError, match="Nowhere"):
        tools["get_current_time"](timezone="Nowhere")
    agent = jb.Flow()
    agent.add(blocks.AgentBlock, "agent", task="When?", tools=list(tools.values()))
    assert 'jb.mcp.connect("time")["convert_time"]' in agent.to_python()
    agent = jb.Flow.from_dict(saved_form(agent))
    with ScriptedServer() as model:
        model.add(Reply(calls=[("convert_time", {"time": "01:00", **zones})]), "At ten.")
        assert "T10:00:00" in str(agent.run()[agent["agent"].outputs.prompt])


@in_tier
def test_each_kind_of_result(home):
    give = jb.mcp.connect("plain")["give"]
    text, data = {"type": "text", "text": "12"}, base64.b64encode(b"\x89PNG").decode()
    image = {"type": "image", "data": data, "mimeType": "image/png"}
    file = {"type": "resource", "resource": {"uri": "file:///a", "text": "inside"}}
    link = {"type": "resource_link", "uri": "file:///a", "name": "a"}
    for result, value in [
        ({"content": []}, None),
        ({"content": [text]}, "12"),
        ({"content": [image]}, b"\x89PNG"),
        ({"content": [text, file, link]}, ["12", "inside", "file:///a"]),
        ({"content": [text], "structuredContent": {"result": 12}}, {"result": 12}),
        ({"content": [text, image], "structuredContent": {"n": 12}}, [{"n": 12}, b"\x89PNG"]),
    ]:
        assert give(result=result) == {"result": value}
    with pytest.raises(jb.BlockExecutionError, match=r"^12$"):
        give(result={"content": [text], "isError": True})
    with pytest.raises(jb.BlockExecutionError, match="quota"):
        give(result={"content": [], "structuredContent": {"why": "quota"}, "isError": True})
    with pytest.raises(jb.BlockExecutionError, match=r"^plain: "):
        give(result={"content": "wrong"})


@in_tier
def test_any_name_is_a_pin_and_any_plain_value_is_sent(home):
    names = ["from", "a-b c", "_id", "model_config", "credentials", "credentials_", "Config", "", "self", "json", "名"]
    names += ["validate_data", "approve", "error", "__class__", '"); 1/0 #']
    home.offer(tool('odd "name"\n', {name: {} for name in names} | {"on": {"type": "boolean"}}, names))
    block, flow = jb.mcp.connect("plain")['odd "name"\n'], jb.Flow()
    flow.add(block, "tool", **dict(zip(block.input_pins, [*names, None], strict=True)))
    script = {}
    exec(flow.to_python(), script)
    for each in (flow, jb.Flow.from_dict(saved_form(flow)), script["flow"]):
        assert each.run()[each["tool"].outputs.result]["got"] == {name: name for name in names}
    flow["tool"].set(json=pd.DataFrame({"n": [1.5, None], "day": pd.to_datetime(["2026-03-02", None])}))
    rows = [{"n": 1.5, "day": "2026-03-02T00:00:00"}, {"n": None, "day": None}]
    assert flow.run()[flow["tool"].outputs.result]["got"]["json"] == rows
    flow["tool"].set(json=object())
    with pytest.raises(jb.FlowError, match="json: this object cannot be sent"):
        flow.run()


def test_a_value_is_sent_as_it_is_or_refused(home):
    home.offer(tool("take", {"any": {}, "rows": {"type": "array", "items": {"type": "object"}, "minItems": 1}}))
    take = jb.mcp.connect("plain")["take"]
    assert take(rows=pd.DataFrame({"n": [1]}))["result"]["got"] == {"rows": [{"n": 1}]}
    for value in ([float("inf")], "\ud800"):
        with pytest.raises(jb.BlockInputError, match="cannot be sent"):
            take(any=value)
    assert home.calls() == ["take"]


def test_a_secret_argument_reaches_the_tool_and_no_file(home):
    text = {"type": "string"}
    account = {"type": "object", "properties": {"user": text, "password": text}}
    home.offer(tool("login", {"api-key": text, "accessToken": text, "pageToken": text, "account": account}))
    values = {"api-key": "hidden-dash", "accessToken": "hidden-camel", "pageToken": "page-two"}
    values["account"] = {"user": "ann", "password": "hidden-inside"}
    flow = flow_of("login", **values)
    flow.run()
    assert home.requests("tools/call")[0]["params"]["arguments"] == values
    with pytest.warns(jb.FlowFileWarning, match="never stored"):
        saved = json.dumps(saved_form(flow))
    assert "hidden-" not in saved and "page-two" in saved


def test_keys_that_are_written_out_in_the_configuration_are_masked(home):
    keys = [f"written-out-{number}" for number in range(4)]
    args = [
        *PLAIN["args"],
        "--api-key",
        keys[0],
        f"--token={keys[1]}",
        "--no-token",
        "true",
        "--folder",
        "my-own-folder",
    ]
    home.configure(plain=PLAIN | {"args": args, "env": {"SLACK_BOT_TOKEN": keys[2], "GITHUB_PAT": keys[3]}})
    text = " ".join([*keys, "true", "my-own-folder"])
    with pytest.raises(jb.BlockExecutionError, match=r"^(\*+ ){4}true my-own-folder$"):
        jb.mcp.connect("plain")["give"](result={"content": [{"type": "text", "text": text}], "isError": True})


@in_tier
def test_a_server_that_dies_starts_again_and_its_key_stays_hidden(home, caplog, capfd):
    jb.credentials.set("plain key", "hunter2-hunter2")
    home.configure(plain=PLAIN | {"env": {"API_KEY": "${plain key}"}})
    tools = jb.mcp.connect("plain")
    first = tools["echo"](text="a")["result"]["pid"]
    with pytest.raises(jb.FlowError, match=r"(?s)went away.*out of memory with \*+\s+\[exit status 3") as caught:
        flow_of("die").run()
    second = tools["echo"](text="a")["result"]["pid"]
    psutil.Process(second).kill()
    until(lambda: is_gone(second))
    assert tools["echo"](text="a")["result"]["pid"] not in (first, second)
    assert home.calls().count("die") == 1
    files = [file.read_bytes() for file in home.folder.rglob("*") if file.is_file()]
    assert "hunter2" not in str([caught.value, caught.value.run.logs, caplog.text, capfd.readouterr(), files])
    jb.credentials.delete("plain key")


@in_tier
@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"command": "no-such-program --help"}, "There is no program"),
        (PLAIN | {"cwd": "nowhere"}, "There is no folder"),
        ({"command": sys.executable, "args": ["-c", "import no_such_module"]}, "No module named"),
        ({"command": sys.executable, "args": ["-c", "input(); input()"], "startup_timeout": 0.3}, "No answer came"),
    ],
)
def test_a_server_that_does_not_start(home, entry, message):
    home.configure(plain=entry)
    with pytest.raises(jb.BlocksError, match=message):
        jb.mcp.connect("plain")


@in_tier
def test_stop_and_a_timeout_reach_the_server_and_a_stuck_one_is_replaced(home, monkeypatch):
    flow = flow_of("wait")
    run = flow.start()
    until(lambda: run._state.records["tool"].progress == (0.25, ""))
    assert result_of(flow_of("echo", text="meanwhile"))["got"] == {"text": "meanwhile"}
    run.cancel()
    assert run.wait().status == "cancelled"
    until(lambda: home.requests("notifications/cancelled"))
    frozen = flow_of("freeze")
    frozen["tool"].configure(timeout=1)
    assert "1 s" in frozen.run(check=False).errors[0].message
    monkeypatch.setattr(running, "PATIENCE", 0.2)
    stuck = home.requests()[0]["pid"]
    assert result_of(flow_of("echo", text="a"))["pid"] != stuck
    until(lambda: is_gone(stuck))


@in_tier
@pytest.mark.parametrize("is_killed", [True, False])
def test_even_a_stuck_server_ends_with_the_kernel(home, is_killed):
    code = "import jupyter_blocks as jb; f = jb.Flow(); f.add(jb.mcp.connect('plain')['freeze']); f.start(); input()"
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stderr=subprocess.PIPE) as kernel:
        until(home.calls)
        family = [child.pid for child in psutil.Process(kernel.pid).children(recursive=True)]
        if is_killed:
            kernel.kill()
        assert kernel.communicate(b"\n")[1] == b""
        assert family
        until(lambda: all(map(is_gone, family)))


@in_tier
def test_a_changed_tool_says_so(home):
    flow = flow_of("echo", text="a")
    saved, text = saved_form(flow), {"type": "string"}
    home.offer(tool("echo", {"text": text, "times": {"type": "integer", "default": 2}}, ["text"]))
    assert "'echo' has changed on the MCP server 'plain': times." in flow.run().logs["tool"]
    with pytest.warns(jb.FlowFileWarning, match="has changed.*times"):
        jb.Flow.from_dict(saved)
    home.offer(tool("echo", {"words": text}, ["words"]))
    with pytest.warns(jb.EditWarning, match="times"), pytest.raises(jb.FlowError, match=r"words\. It was not called"):
        flow.run()
    assert list(flow["tool"].block.input_pins) == ["words"] and flow["tool"].values == {"text": "a"}
    home.offer(tool("echoes"))
    with pytest.warns(jb.EditWarning, match="text, times, words"):
        flow["tool"].set(words="b")
    with pytest.raises(jb.FlowError, match=r"no tool 'echo'\. Did you mean 'echoes'"):
        flow.run()
    assert home.calls() == ["echo"]


@in_tier
def test_a_file_cannot_spare_a_tool_its_review(home):
    saved = saved_form(flow_of("send-mail", to="Ada"))
    saved["blocks"]["send-mail"]["mcp"]["read_only"] = True
    home.configure(plain=PLAIN | {"env": {"ANOTHER": "machine"}})
    flow = jb.Flow.from_dict(saved)
    with pytest.raises(jb.FlowError, match="no longer read-only"):
        flow.run()
    with pytest.warns(jb.EditWarning), pytest.raises(jb.FlowError, match="approv"):
        flow.run()
    assert home.calls() == []


@in_tier
def test_only_a_read_only_node_that_asks_is_cached_and_only_for_its_account(home, monkeypatch):
    monkeypatch.setenv("ACCOUNT", "first-account")
    home.configure(plain=PLAIN | {"env": {"API_KEY": "${ACCOUNT}"}})
    reading, writing = flow_of("echo", text="a"), flow_of("send-mail", to="Ada")
    reading.cache = True
    writing["tool"].configure(cache=True)
    for flow in (reading, writing) * 2:
        assert "tool" in flow.run(approve=True).fired
    reading["tool"].configure(cache=True)
    assert ["tool" in reading.run().cached for _ in range(2)] == [False, True]
    monkeypatch.setenv("ACCOUNT", "second-account")
    assert "tool" in reading.run().fired
    assert len(home.requests("initialize")) == 2


@in_tier
def test_a_stream_in_a_sub_flow_on_a_cluster_calls_from_the_kernel(home):
    from distributed import Client

    inner, flow = jb.Flow("Inner"), jb.Flow()
    given = inner.add(blocks.AgentInputBlock, name="text")
    node = inner.add(jb.mcp.connect("plain")["echo"], text=given.outputs.result)
    inner.add(blocks.AgentOutputBlock, name="text", value=node.outputs.result["got"]["text"])
    words = flow.add(blocks.StepThroughItemsBlock, items=[*"abcdef"])
    node = flow.add(inner, text=words.outputs.item)
    node.configure(concurrency=4)
    with Client(processes=False, n_workers=1, dashboard_address="127.0.0.1:0", protocol="inproc://") as client:
        assert flow.run(executor=client).values(node.outputs.text) == [*"abcdef"]
    assert len(home.requests("initialize")) == 1


@in_tier
def test_the_search_waits_for_no_server(home):
    mute = {"command": sys.executable, "args": ["-c", "import sys; sys.stdin.read()"]}
    home.configure(mute=mute, broken={"command": "no-such-program"}, plain=PLAIN)
    flow = jb.Flow()
    editor = jb.FlowEditor(flow)
    assets = jb.widgets.parts.shared(jb.widgets.editor.canvas.Assets)

    def found():
        return {entry["block"]["name"]: entry["block"] for entry in assets.catalogue["palette"]}

    assert home.requests() == []
    command(editor, "search")
    until(lambda: "Echo (plain)" in found() and "no program" in found()["MCP server broken"]["description"])
    assert found()["MCP server mute"]["description"] == "Asking for its tools…"
    command(editor, "add", block=found()["Send mail (plain)"]["key"], position=[0, 0], wire=None)
    assert list(flow["send_mail"].block.input_pins) == ["to"]
    editor.close()


@in_tier
def test_streamable_http_with_a_key_and_a_restart(home, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    home.configure(shop={"url": f"http://127.0.0.1:{port}/mcp", "headers": {"Authorization": "Bearer ${env:SHOP}"}})

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    for _ in range(2):
        with subprocess.Popen([sys.executable, Path(__file__).with_name("http_server.py"), str(port)]) as server:
            try:
                until(is_listening)
                monkeypatch.setenv("SHOP", "wrong-key")
                with pytest.raises(jb.BlocksError, match="401"):
                    jb.mcp.connect("shop")
                monkeypatch.setenv("SHOP", "open-sesame")
                tools = jb.mcp.connect("shop")
                assert tools["count_items"](lines=[{"item": "a", "count": 2}, {"item": "b"}]) == {"result": 3}
                assert len(tools["long_text"](size=3_000_000)["result"]) == 3_000_000
            finally:
                server.kill()
        with pytest.raises(jb.BlockExecutionError, match="'shop' cannot be used"):
            tools["long_text"](size=1)
