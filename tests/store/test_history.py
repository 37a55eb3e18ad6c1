import contextlib
import datetime as dt
import sqlite3
import subprocess
import sys
from pathlib import Path

import ipywidgets
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.store import database, history


@jb.block
def halve(number: int) -> int:
    if number % 2:
        raise ValueError(f"{number} is odd")
    return number // 2


@jb.block
def leak(key: str = jb.SchemaField(secret=True)) -> str:
    raise ValueError(f"{key} was refused")


@pytest.fixture
def flow(tmp_path):
    flow = jb.Flow.open(tmp_path / "a.flow.json")
    number = flow.add(blocks.AgentInputBlock, "number", name="number", value=4)
    flow.add(halve, "halve", number=number.outputs.result)
    return flow


def connect(home):
    return contextlib.closing(sqlite3.connect(home / "store.sqlite", isolation_level=None))


def test_runs_are_recorded_newest_first(flow):
    before = dt.datetime.now(dt.UTC)
    first, second = flow.run(), flow.start({"number": 3}).wait()
    failed, completed = jb.Flow.load(flow.path).history()
    assert [(run.id, run.status) for run in (failed, completed)] == [(second.id, "failed"), (first.id, "completed")]
    assert before <= completed.started <= completed.ended <= failed.started
    assert (completed.nodes["halve"].previews, failed.errors) == ({"result": "2"}, {"halve": "3 is odd"})
    assert completed.nodes["halve"].duration > 0


def test_text_that_is_not_unicode_is_no_damage(flow):
    def complain() -> None:
        raise ValueError("caf\udce9")  # as in a file's name

    flow.add(jb.block(complain), "odd")
    flow.run(check=False)
    assert flow.history()[0].errors == {"odd": "caf\udce9"}


def test_a_flow_without_a_file_leaves_no_trace(blocks_home):
    flow = jb.Flow()
    flow.add(halve, number=2)
    flow.run()
    assert (flow.history(), list(blocks_home.iterdir())) == ([], [])


def test_no_secret_is_recorded(flow, blocks_home):
    key = flow.add(blocks.AgentInputBlock, "key", name="key", secret=True)
    pin = flow.add(blocks.AgentInputBlock, "pin", name="pin", secret=True)
    flow.add(leak, "leak", key=key.outputs.result)
    flow.add(blocks.CreateListBlock, "list", values=["x" * 70, key.outputs.result])
    flow.add(blocks.AgentOutputBlock, "out", name="out", value=pin.outputs.result, secret=True)
    flow.run({"key": "hush-history", "pin": "§§"}, check=False)
    [run] = flow.history()
    assert run.errors["leak"].endswith("was refused")
    assert "§" not in repr(run.nodes)
    assert b"hush" not in (blocks_home / "store.sqlite").read_bytes()


def test_history_is_capped(flow, monkeypatch, blocks_home):
    flow.add(blocks.StoreValueBlock, "long", input=[["x" * 100] * 10] * 10)
    monkeypatch.setattr(history, "MOST_RUNS_OF_A_FLOW", 5)
    ids = [flow.run().id for _ in range(7)]
    assert [run.id for run in flow.history()] == ids[:1:-1]
    assert len(flow.history()[0].nodes["long"].previews["output"]) == 200
    monkeypatch.setattr(history, "LARGEST_HISTORY", 30_000)
    newest = flow.run().id
    assert flow.history()[0].id == newest
    assert len(flow.history()) < 5


def test_several_kernels_write_at_once_and_their_runs_outlive_them(tmp_path):
    flow = jb.Flow()
    flow.add(blocks.EmptyBlock)
    flow.save(tmp_path / "a.flow.json")
    script = """if True:
        import sys, jupyter_blocks as jb
        flow = jb.Flow.load(sys.argv[1])
        print(flush=True)
        input()
        for _ in range(19):
            flow.run()
        flow.start().wait()
    """
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    kernels = [subprocess.Popen([sys.executable, "-c", script, flow.path], text=True, **pipes) for _ in range(4)]
    for kernel in kernels:
        kernel.stdout.readline()
    for kernel in kernels:
        print(file=kernel.stdin, flush=True)
    assert [kernel.communicate()[1] for kernel in kernels] == [""] * 4
    assert len({run.id for run in flow.history()}) == 80


@contextlib.contextmanager
def locked(home):
    with connect(home) as other:
        other.execute("BEGIN EXCLUSIVE")
        yield


@contextlib.contextmanager
def holding(home, change):
    path = home / "store.sqlite"
    good = path.read_bytes()
    path.write_bytes(change(good))
    yield
    path.write_bytes(good)


TROUBLES = {
    "locked": locked,
    "readonly": lambda home: holding(home, lambda good: good[:18] + b"\x03" + good[19:]),  # holds for root too
    "not a database": lambda home: holding(home, lambda good: b"scrambled" * 100),
    "newer jupyter_blocks": lambda home: holding(home, lambda good: good[:63] + b"\x02" + good[64:]),
}


@pytest.mark.parametrize("reason", TROUBLES)
def test_a_store_in_trouble_warns_once_and_fails_no_run(reason, flow, blocks_home, monkeypatch):
    monkeypatch.setattr(database, "PATIENCE", 0.05)
    flow.run()
    with TROUBLES[reason](blocks_home), pytest.warns(UserWarning, match=reason) as caught:
        assert [flow.run().status for _ in range(3)] == ["completed"] * 3
    assert len(caught) == 1
    flow.run()
    assert len(flow.history()) == 2


DAMAGES = [
    "nodes = '{\"a\": '",
    "nodes = '[]'",
    'nodes = \'{"a": {"status": 1}}\'',
    'nodes = replace(nodes, \'"previews": {\', \'"previews": 3, "other": {\')',
    'nodes = replace(nodes, \'"duration": \', \'"duration": NaN, "other": \')',
    "nodes = printf('%.100000c', '[')",
    "nodes = CAST(x'ff' AS TEXT)",
    "status = x'ff'",
    "started = 'noon'",
    "ended = 1e300",
]


def test_a_damaged_row_hides_only_itself(flow, blocks_home):
    ids = [flow.run().id for _ in range(len(DAMAGES) + 2)]
    with connect(blocks_home) as connection:
        for run_id, damage in zip(ids[1:-1], DAMAGES, strict=True):
            connection.execute(f"UPDATE runs SET {damage}, size = ? WHERE id = ?", (2**62, run_id))
    with pytest.warns(UserWarning, match="damaged rows") as caught:
        assert [run.id for run in flow.history()] == [ids[-1], ids[0]]
    assert len(caught) == 1
    newest = flow.run().id
    assert [run.id for run in flow.history()] == [newest, ids[-1], ids[0]]


def test_a_full_disk_fails_no_run_even_where_warnings_are_errors(tmp_path):
    script = """if True:
        import resource, sys, jupyter_blocks as jb
        flow = jb.Flow.open(sys.argv[1])
        flow.add(jb.blocks.EmptyBlock)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        print(flow.run().status, flow.run().status)
    """
    command = [sys.executable, "-B", "-W", "error", "-c", script, tmp_path / "a.flow.json"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert (result.stdout, result.stderr.count("cannot be used")) == ("completed completed\n", 1)


def test_version_1_is_still_read(blocks_home):
    with connect(blocks_home) as connection:
        connection.executescript(Path(__file__).with_name("version-1.sql").read_text())
    [run] = history.runs_of(Path("/flows/old.flow.json"))
    assert (run.status, run.duration, run.errors) == ("failed", 2, {"b": "No luck"})
    node = {"id": "a", "block_id": "3f0c9a64-1d2b-4c8e-9b57-6a1e0d4f7c23"}
    placeholder = jb.Flow.from_dict({"nodes": [node], "links": []})["a"]
    assert (placeholder.block.name, list(placeholder.inputs)) == ("greet", ["who", "key"])


def test_a_store_of_version_1_takes_inputs_and_still_serves_its_own_release(flow, blocks_home):
    with connect(blocks_home) as connection:
        connection.executescript(Path(__file__).with_name("version-1.sql").read_text())
        connection.execute("UPDATE runs SET flow = ?", (str(flow.path),))
        [before] = flow.history()
        flow.run({"number": 8})
        new, old = flow.history()
        assert (old, old.inputs, new.inputs["number"].values["value"]) == (before, None, 8)
        assert connection.execute("PRAGMA user_version").fetchone() == (1,)
        # What that release does: it forgets runs, and adds one, which may get a number that is free again.
        connection.execute("DELETE FROM runs WHERE id = ?", (new.id,))
        connection.execute("INSERT INTO runs VALUES (NULL, 'x', ?, 'completed', 2e9, 2e9, 1, '{}')", (str(flow.path),))
    assert [run.inputs for run in flow.history()] == [None, None]


@pytest.mark.filterwarnings("ignore::jupyter_blocks.FlowFileWarning")
def test_inputs_leave_out_secrets_objects_and_what_is_large(flow, blocks_home):
    def take(anything: object = None, key: str = jb.SchemaField("", secret=True)) -> None: ...

    flow.add(take, "secret", key="hush-typed", anything=["pasted hush-typed"])
    flow.add(take, "fed", key=flow.add(blocks.StoreValueBlock, "source", input="§").outputs.output)
    flow.add(take, "widget", anything=ipywidgets.Password("hush-widget"))
    for name, value in {"object": object(), "long": "x" * 30_000, "huge": list(range(30_000))}.items():
        flow.add(take, name, anything=value)
    flow.run()
    inputs = flow.history()[0].inputs
    assert {path for path, node in inputs.items() if node.values} == {"number"}
    assert inputs["secret"].left_out == {"key": "secret", "anything": "secret"}
    assert [inputs[name].left_out["anything"][:5] for name in ("object", "long", "huge")] == ["objec", "str #", "list"]
    assert b"hush" not in (blocks_home / "store.sqlite").read_bytes()
