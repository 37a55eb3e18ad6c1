"""Going on after a stop, a failure or a killed kernel, and what is never kept."""

import json
import signal
import subprocess
import sys
from collections.abc import Iterator

import numpy as np
import pydantic
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.cli import main
from jupyter_blocks.testing import Reply, ScriptedServer
from tests.engine.parts import add, each, plus, send


def batch(items, block=plus, pin="x"):
    flow = jb.Flow("Batch")
    node = flow.add(block, "work", **{pin: add(flow, each, "items", items=items)}).configure(cache=True)
    return flow, node


def test_a_batch_of_model_calls_goes_on_after_a_stop_a_failure_and_a_new_row(gate):
    def respond(request):
        prompt = request["messages"][-1]["content"]
        if prompt == "3" and not gate.arrivals:
            gate.block()
        return Reply("no", status=400) if prompt in refused else f"re {prompt}"

    refused = {"5"}
    flow, ask = batch(list("0123456"), blocks.AITextGeneratorBlock, "prompt")
    ask.configure(concurrency=1)
    with ScriptedServer(respond=respond, models=["scripted", "other"]) as server:
        run = flow.start()
        gate.reached()
        run.cancel()
        assert run.wait().status == "cancelled"
        gate.open()
        run = flow.run(check=False)
        assert (run.cached, run.fired["work"], len(run.errors)) == ({"work": 3}, 4, 1)
        refused.clear()
        assert flow.update().fired == {"work": 1}
        flow["items"].set(items=list("01234567"))
        asked = len(server.requests)
        run = flow.run()
        assert (run.cached, run.fired["work"], len(server.requests) - asked) == ({"work": 7}, 1, 1)
        assert run.values(ask.outputs.response) == [f"re {n}" for n in range(8)]

        flow["items"].set(items=["0"])
        jb.settings.ai_model = "other"
        assert [flow.run().cached, flow.run().cached] == [{}, {"work": 1}]
        with ScriptedServer("from elsewhere", models=["other"]):
            jb.settings.ai_model = "other"
            assert flow.run()[ask.outputs.response] == "from elsewhere"


WORK = """
import os, signal, jupyter_blocks as jb
WORDS = {"set", "order", "differs", "by", "process"}

@jb.block
def square(x: int) -> int:
    if x == 30 and os.path.exists("armed"):
        os.remove("armed")
        os.kill(os.getpid(), signal.SIGKILL)
    print("fired", x)
    return x * x + len(WORDS) * (x in {"a", "b", "c"})
"""


def test_the_command_line_goes_on_after_kill_9_and_shows_and_clears_the_cache(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "work.py").write_text(WORK)
    (tmp_path / "armed").touch()
    [square] = jb.registry.discover(tmp_path / "work.py")
    flow = jb.Flow.open("squares.flow.json")
    items = flow.add(blocks.StepThroughItemsBlock, items=list(range(50))).outputs.item
    flow.add(blocks.AgentOutputBlock, name="squares", value=add(flow, square, "square", x=items))
    arguments = ["run", "squares.flow.json", "--blocks", "work.py", "--cache"]
    killed = subprocess.run([sys.executable, "-m", "jupyter_blocks.cli", *arguments], capture_output=True)
    assert killed.returncode == -signal.SIGKILL

    assert main(arguments) == 0
    printed, told = capfd.readouterr()
    assert json.loads(printed) == {"squares": [n * n for n in range(50)]}
    assert "30 of 50 kept" in told

    main(["cache", "--json"])
    shown = json.loads(capfd.readouterr().out)
    assert (shown["results"], [each["flow"] for each in shown["flows"]]) == (51, [f"{tmp_path}/squares"])
    batch([1])[0].run()
    for arguments in (["cache", "clear", "squares.flow.json"], ["cache"], ["cache", "--clear"], ["cache"]):
        assert main(arguments) == 0
    lines = capfd.readouterr().out.splitlines()
    assert (lines[0], lines[3]) == ("Kept results removed: 51.", "Kept results removed: 1.")
    assert lines[1].endswith(": 1, taking 4.1 KB of 5.0 GB.") and lines[4].endswith(": 0, taking 0 B of 5.0 GB.")


def test_the_nearest_switch_decides_and_it_is_off_unless_asked_for(blocks_home):
    def is_kept(flow_says, block_says, node_says):
        flow = jb.Flow()
        flow.cache = flow_says
        flow.add(jb.block(lambda: 1, cache=block_says)).configure(cache=node_says)
        return bool(flow.run() and flow.run().cached)

    assert not any([is_kept(False, None, None), is_kept(True, False, None), is_kept(True, True, False)])
    assert not list(blocks_home.iterdir())
    assert all([is_kept(True, None, None), is_kept(False, True, None), is_kept(False, False, True)])
    flow, node = batch([])
    for wrong in (lambda: node.configure(cache="yes"), lambda: setattr(flow, "cache", 1)):
        with pytest.raises(jb.EditError, match="cache must be True"):
            wrong()


def test_invalidate_forgets_a_nodes_results_and_clear_cache_a_flows(blocks_home):
    flow, node = batch([1, 2])
    flow.cache = True
    flow.run()
    other = jb.Flow("Other")
    borrower = other.add(plus, "borrower", x=1).configure(cache=True)
    assert other.run().cached == {"borrower": 1}
    borrower.invalidate()
    assert [other.update().fired, other.run().fired] == [{"borrower": 1}, {}]
    node.invalidate()
    assert flow.run().fired == {"work": 2}
    flow.clear_cache()
    assert not list((blocks_home / "cache" / "results").iterdir())
    assert [flow.run().cached, flow.run().cached] == [{}, {"items": 1, "work": 2}]


def test_the_nodes_of_a_sub_flow_are_kept_one_by_one():
    inner = jb.Flow("Inner")
    x = add(inner, blocks.AgentInputBlock, name="x")
    second = inner.add(plus, x=add(inner, plus, x=x, y=10), y=100)
    inner.add(blocks.AgentOutputBlock, name="result", value=second.outputs.result)
    flow, node = batch([1, 2], inner)
    flow.run()
    flow["items"].set(items=[1, 2, 3])
    run = flow.run()
    assert (run.values(node.outputs.result), run.cached, run.fired["work"]) == ([111, 112, 113], {"work": 2}, 1)
    second.set(y=200)
    assert flow.run().values(node.outputs.result) == [211, 212, 213]
    node.invalidate()
    assert flow.run().cached == {}
    inner.cache = True
    assert [node.configure(cache=said) and flow.run().cached for said in (None, False)] == [{"work": 3}, {}]


def test_a_stream_is_kept_as_it_was_sent_with_its_log_and_only_if_it_ended():
    def growing(n: int) -> Iterator[list]:
        print("starting")
        items = []
        for number in range(3):
            yield [*items]
            items.append(1 / (n - number))

    flow = jb.Flow()
    node = flow.add(growing, "growing", n=4).configure(cache=True)
    first, second = flow.run(), flow.run()
    assert second.values(node.outputs.result) == first.values(node.outputs.result)
    assert (second.cached, second.logs) == ({"growing": 1}, {"growing": "starting\n"})
    node.set(n=1)
    runs = [flow.run(check=False) for _ in "12"]
    assert [(run.cached, run.status, len(run.values(node.outputs.result))) for run in runs] == [({}, "failed", 2)] * 2


def test_what_acts_or_reads_the_clock_fires_each_time(tmp_path):
    flow = jb.Flow()
    flow.cache = True
    flow.add(send, "send", x=1).configure(cache=True)
    flow.add(blocks.WriteFileBlock, "write", path=tmp_path / "a.txt", content="a")
    flow.add(blocks.GetCurrentDateAndTimeBlock, "clock")
    flow.add(blocks.QueryTablesBlock, "lots", query="SELECT random() AS r")
    flow.add(blocks.QueryTablesBlock, "fixed", query="SELECT 1 AS r")
    flow.run(approve=True)
    (tmp_path / "a.txt").unlink()
    run = flow.run(approve=True)
    assert (run.cached, (tmp_path / "a.txt").read_text()) == ({"fixed": 1}, "a")
    assert "Not kept: it writes, sends or asks for approval." in run.notes["send"]


def test_no_secret_is_found_in_the_cache(blocks_home, monkeypatch):
    markers = [f"marker-{name}-7f3a" for name in ("input", "typed", "picked", "credential", "address")]
    monkeypatch.setenv("JB_KEY", markers[3])

    def leak(x, how: str):
        print("got", x)
        return {"text": f"<{x}>", "array": np.array([x]), "bytes": x.encode(), "length": len(x)}[how]

    def use(key: pydantic.SecretStr) -> int:
        return len(key.get_secret_value())

    def signed(credentials: jb.CredentialsMetaInput = jb.CredentialsField()) -> str:
        return f"Bearer {credentials}"

    flow = jb.Flow()
    flow.cache = True
    secret = add(flow, blocks.AgentInputBlock, name="token", secret=True)
    for how in ("text", "array", "bytes", "length"):
        flow.add(leak, how, x=secret, how=how)
    flow.add(lambda: [pydantic.SecretStr(markers[1])], "typed")
    flow.add(use, "use", key=add(flow, lambda: {"key": markers[2]}, "settings")["key"])
    flow.add(signed, "signed", credentials=jb.credentials.env("JB_KEY"))
    flow.add(lambda: f"postgresql://me:{markers[4]}@host/db", "address")
    flow.run({"token": markers[0]})
    run = flow.run({"token": markers[0]})
    assert (run.cached, run.notes.get("length")) == ({"length": 1, "use": 1}, None)
    assert run.notes["text"] == "Not kept: it may hold a secret."
    everything = b"".join(file.name.encode() + file.read_bytes() for file in blocks_home.rglob("*") if file.is_file())
    assert b"got **********" in everything
    assert b"marker" not in everything.replace(b"\0", b"")


def test_the_switches_are_saved_as_version_2_and_exported(tmp_path):
    flow = jb.Flow.open(tmp_path / "a.flow.json")
    node = flow.add(blocks.CalculatorBlock, "sum", operation="Add", a=1, b=2)

    def saved():
        document = json.loads(flow.path.read_text())
        return document["version"], document.get("cache"), document["nodes"]["sum"].get("cache")

    flow.cache = True
    assert saved() == (2, True, None)
    node.configure(cache=False)
    code = jb.Flow.load(flow.path).to_python()
    assert "flow.cache = True" in code and "cache=False" in code
    flow.cache = False
    assert saved() == (2, None, False)
    node.configure(cache=None)
    assert saved() == (1, None, None)
