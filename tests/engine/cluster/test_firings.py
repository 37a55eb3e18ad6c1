"""A flow gives on a cluster what it gives in the kernel."""

import asyncio
import itertools
import json
import logging
import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import distributed
import ipywidgets
import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.cli import main
from jupyter_blocks.testing import ScriptedServer
from tests.engine.cluster.parts import note, wait_for
from tests.engine.parts import DEADLINE, add, count, messages, until
from tests.engine.scheduling.test_random_flows import RandomFlow
from tests.formats.helpers import document
from tests.paths import PENGUINS
from tests.widgets.helpers import displayed_in


@jb.block
def where(x: Any = None) -> int:
    return os.getpid()


@pytest.mark.parametrize("seed", [1, 2, 4, 9])
def test_random_flows_agree_with_the_reference(client, seed):
    case = RandomFlow(seed)
    case.check(case.flow.start(executor=client).wait(4 * DEADLINE), ran_all=True)


@pytest.mark.essential
def test_every_way_to_run_takes_an_executor(client, pids):
    flow = jb.Flow()
    pid = add(flow, where, "where")
    assert flow.run(executor=client)[pid] in pids
    assert flow.update(executor=client).fired == {}
    flow["where"].invalidate()
    assert flow.update(executor=client)[pid] in pids
    assert flow.start(executor=client).wait(DEADLINE)[pid] in pids
    assert asyncio.run(flow.arun(executor=client))[pid] in pids
    assert flow.run()[pid] == os.getpid()
    flow.executor, flow.auto_run = client, True
    flow["where"].set(x=1)
    assert flow.last_run.wait(DEADLINE)[pid] in pids
    with pytest.raises(jb.BlocksError, match=r"must be a dask\.distributed Client.*not str"):
        flow.run(executor="127.0.0.1:8786")


def test_a_streams_items_spread_over_the_workers_and_keep_their_order(flow, pids, tmp_path):
    @jb.block
    def meet(x: int) -> tuple[int, int, str]:
        note(tmp_path / str(os.getpid()))
        until(lambda: len(list(tmp_path.iterdir())) == 2)
        return x, os.getpid(), distributed.get_worker().address

    stream = flow.add(count, n=40).configure(local=True)
    met = add(flow, meet, x=stream.outputs.result)
    values = flow.run().values(met)
    assert [each[0] for each in values] == list(range(40))
    assert {each[1] for each in values} == pids


def test_a_local_node_stays_in_the_kernel_and_its_file_says_so(flow, pids, tmp_path):
    inner = jb.Flow("Inner")
    inner.add(blocks.AgentOutputBlock, name="pid", value=add(inner, where))
    kept, whole = flow.add(where, "kept").configure(local=True), flow.add(inner).configure(local=True)
    sent = flow.add(inner)
    run = flow.run()
    assert run[kept.outputs.result] == run[whole.outputs.pid] == os.getpid()
    assert run[sent.outputs.pid] in pids
    flow.save(tmp_path / "a.flow.json")
    assert "kept.configure(local=True)" in jb.Flow.load(tmp_path / "a.flow.json").to_python()


def test_tables_widgets_inputs_and_outputs_give_the_same(flow):
    slider, label = ipywidgets.IntSlider(4000, max=6000), ipywidgets.Label()
    read = flow.add(blocks.ReadTableBlock, path=PENGUINS)
    column = flow.add(blocks.AgentInputBlock, name="column", value="body_mass_g").outputs.result
    heavy = flow.add(blocks.FilterRowsBlock, table=read.outputs.table, column=column, operator=">", value=slider)
    mean = flow.add(blocks.GroupRowsBlock, table=heavy.outputs.table, by=["species"], column=column, aggregate="mean")
    plot = flow.add(blocks.PlotBlock, table=mean.outputs.table, kind="bar", x="species", y=column)
    flow.add(blocks.AgentOutputBlock, name="mean", value=mean.outputs.table)
    flow.connect(column, label)
    there = flow.run()
    assert label.value == "body_mass_g" and len(there[plot.outputs.figure].axes[0].patches) == 3
    flow.executor = None
    pd.testing.assert_frame_equal(there.outputs["mean"][0], flow.run().outputs["mean"][0])


def test_a_relative_path_means_what_it_does_in_the_kernel(flow, tmp_path, monkeypatch):
    @jb.block
    def read(path: Path) -> str:
        return path.read_text()

    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("one")
    text = add(flow, read, path="a.txt")
    assert flow.run()[text] == "one"
    Path("a.txt").write_text("another")
    assert flow.update()[text] == "another"


def test_a_generators_values_arrive_as_they_are_yielded(flow, tmp_path):
    @jb.block
    def converse(name: str) -> Iterator[str]:
        for turn in range(3):
            yield f"{name}{turn}"
            wait_for(tmp_path / f"{name}{turn}")

    @jb.block
    def answer(name: str) -> str:
        note(tmp_path / name)
        return name

    # Three generators on two threads: their consumers need a place too.
    answers = [add(flow, answer, name=add(flow, converse, name=name)) for name in "abc"]
    run = flow.run()
    assert [run.values(pin) for pin in answers] == [[f"{name}{turn}" for turn in range(3)] for name in "abc"]


def test_a_slow_consumer_holds_an_endless_generator_back(flow, tmp_path):
    @jb.block
    def endless() -> Iterator[int]:
        try:
            for number in itertools.count():
                yield number
        finally:
            note(tmp_path / "made", number)

    @jb.block
    async def slow(x: int) -> int:
        await asyncio.sleep(0.002)
        return x

    flow.add(slow, "slow", x=add(flow, endless)).configure(local=True)
    run = flow.start()
    until(lambda: run.fired.get("slow", 0) > 300)
    run.cancel()
    assert int(wait_for(tmp_path / "made")) < run.wait(DEADLINE).fired["slow"] + 300


class Counted:
    """A large value that notes each time it is pickled or unpickled."""

    def __init__(self, folder):
        self.folder, self.payload = folder, os.urandom(2_000_000)

    def __getstate__(self):
        note(self.folder / "pickled")
        return vars(self)

    def __setstate__(self, state):
        vars(self).update(state)
        note(self.folder / "unpickled", os.getpid())


@pytest.mark.parametrize("is_wired", [False, True])
def test_a_large_static_value_is_sent_once(flow, client, tmp_path, is_wired):
    @jb.block
    def load() -> Any:
        return Counted(tmp_path)

    @jb.block
    def use(model: Any, x: int) -> int:
        return model.payload[x]

    model = flow.add(load).configure(local=True).outputs.result if is_wired else Counted(tmp_path)
    stream = add(flow, count, n=20)
    used = [add(flow, use, model=model, x=stream) for _ in range(2)]
    run = flow.run()
    assert run.values(used[0]) == run.values(used[1]) and len(run.values(used[0])) == 20
    assert (tmp_path / "pickled").read_text() == "done\n"
    openers = (tmp_path / "unpickled").read_text().split()
    assert len(openers) == len(set(openers))


def test_a_block_that_edits_a_shared_input_changes_it_for_no_other_firing(flow):
    @jb.block
    def grow(items: Any, x: int) -> int:
        items.append(x)
        return len(items)

    sizes = add(flow, grow, items=list(range(100_000)), x=add(flow, count, n=6))
    assert flow.run().values(sizes) == [100_001] * 6


def test_setup_runs_once_a_worker_even_after_it_ran_in_the_kernel(flow, client, tmp_path):
    class ConnectedBlock(jb.Block):
        class Input(jb.BlockSchemaInput):
            x: int = jb.SchemaField()

        class Output(jb.BlockSchemaOutput):
            pid: int = jb.SchemaField()

        def setup(self):
            self.connection = threading.Lock()
            note(tmp_path / "set up", os.getpid())

        async def run(self, input_data, **kwargs):
            with self.connection:
                yield "pid", os.getpid()

    flow.executor = None
    pid = flow.add(ConnectedBlock, x=add(flow, count, n=20)).outputs.pid
    ran_in = {each for executor in (None, client, client) for each in flow.run(executor=executor).values(pid)}
    assert len(ran_in) > 1
    assert sorted(map(int, (tmp_path / "set up").read_text().split())) == sorted(ran_in)


def test_displays_reach_the_node(flow):
    @jb.block
    def draw() -> None:
        import matplotlib.pyplot as plt

        display(pd.DataFrame({"a": [1]}))  # noqa: F821 - a cell's built-in
        plt.plot([1, 2])
        plt.show()

    node = flow.add(draw)
    flow.run()
    table, figure = displayed_in(jb.BlockForm(node))
    assert "<table" in table["text/html"]
    assert figure["image/png"].startswith("iVBOR")


def test_prints_and_progress_reach_the_node_while_it_runs(flow, tmp_path):
    @jb.block
    def chatty(context: jb.Context) -> str:
        print("starting")
        logging.getLogger("mine").warning("careful")
        context.progress(1, 4, "A quarter")
        wait_for(tmp_path / "seen")
        context.log("ending")
        return f"{context.node_id} {context.inputs['topic']}"

    flow.add(blocks.AgentInputBlock, name="topic")
    result = add(flow, chatty, "chatty")
    run = flow.start({"topic": "birds"})
    until(lambda: flow._workspace.records["chatty"].progress == (0.25, "A quarter") and "careful" in str(run.logs))
    note(tmp_path / "seen")
    assert run.wait(DEADLINE)[result] == "chatty birds"
    assert run.logs["chatty"] == "starting\ncareful\nending\n"


def test_errors_are_the_same_and_in_the_same_order(flow, tmp_path):
    class OddError(Exception):
        def __init__(self, number, reason):
            super().__init__(f"{number} is {reason}")

    @jb.block
    def fussy(x: int = jb.SchemaField(le=6)) -> int:
        if x % 2:
            raise OddError(x, "odd")
        return "many" if x == 4 else x

    result = add(flow, fussy, "fussy", x=add(flow, count, n=9))
    there = flow.run(check=False)
    flow.executor = None
    here = flow.run(check=False)
    assert messages(there) == messages(here) and len(here.errors) == 6
    assert there.values(result) == here.values(result) == [0, 2, 6]
    assert [type(each.exception) for each in there.errors] == [type(each.exception) for each in here.errors]
    assert 'raise OddError(x, "odd")' in there.errors[0].traceback
    assert "jupyter_blocks" not in there.errors[0].traceback


def test_what_cannot_be_pickled_fails_its_node_by_name(flow):
    lock = threading.Lock()

    @jb.block
    def gives() -> Any:
        return threading.Lock()

    @jb.block
    def holds() -> bool:
        return lock.locked()

    @jb.block
    def raises() -> None:
        raise ValueError("no luck", threading.Lock())

    for block in (gives, holds, raises):
        flow.add(block, block.name)
    flow.add(where, "takes", x=lock)
    fine = add(flow, where)
    run = flow.run(check=False)
    found = {failure.node_id: failure for failure in run.errors}
    assert found["gives"].message.startswith("The output result cannot be pickled")
    assert found["takes"].message.startswith("The input x cannot be pickled")
    assert found["holds"].message.startswith("The variable lock, which the block uses, cannot be pickled")
    assert all("configure(local=True)" in found[name].message for name in ("gives", "takes", "holds"))
    assert "no luck" in found["raises"].message and "raise ValueError" in found["raises"].traceback
    assert fine in run


def test_a_secret_reaches_only_its_firing(flow, client, cluster, caplog):
    @jb.block
    def sign(credentials: jb.CredentialsMetaInput, word: str = jb.SchemaField(secret=True)) -> int:
        print(credentials, word)
        if credentials == "".join(["key-", "31415"]):
            raise ValueError(f"refused {credentials} with {word}")
        return 0

    @jb.block
    def snoop(context: jb.Context) -> list[str]:
        return list(context.inputs)

    flow.add(blocks.AgentInputBlock, name="open", value="plain")
    word = flow.add(blocks.AgentInputBlock, name="word", secret=True).outputs.result
    flow.add(sign, "sign", credentials=jb.credentials.set("cluster", "key-31415"), word=word)
    seen = add(flow, snoop)
    run = flow.run({"word": "open-sesame"}, check=False)
    assert run[seen] == ["open"]
    assert run.errors[0].message == "refused ********** with **********"
    records = [run.logs, run.errors[0].traceback, client.get_worker_logs(), client.get_scheduler_logs(), caplog.text]
    everything = repr([*records, cluster.scheduler.get_events(), list(cluster.scheduler.transition_log)])
    assert "sign-" in everything and "key-31415" not in everything and "open-sesame" not in everything


def test_the_command_line_takes_a_scheduler(client, pids, tmp_path, capfd):
    (tmp_path / "mine.py").write_text(
        "import os, jupyter_blocks as jb\n"
        "def helper(): return os.getpid()\n"
        "@jb.block\ndef own_process() -> int: return helper()\n"
    )
    flow = jb.Flow()
    flow.add(blocks.AgentOutputBlock, name="pid", value=add(flow, jb.registry.discover(tmp_path / "mine.py")[0]))
    flow.save(tmp_path / "a.flow.json")
    arguments = ["run", str(tmp_path / "a.flow.json"), "--blocks", str(tmp_path / "mine.py"), "--scheduler"]
    assert main([*arguments, client.scheduler.address]) == 0
    assert json.loads(capfd.readouterr().out)["pid"][0] in pids
    assert main([*arguments, "carrier-pigeon://127.0.0.1"]) == 1
    assert "No Dask scheduler answers at carrier-pigeon://127.0.0.1" in capfd.readouterr().err


@pytest.mark.essential
def test_code_from_a_flow_file_runs_on_the_workers(client, pids):
    code = ["import os", "def pid(top: int):", "    return os.getpid() + 0 // top"]
    entry = {"id": "5c0e0d0a-6f6e-4c53-9a43-6d1f1a6f0b11", "code": "c", "defines": "pid"}
    nodes = {name: {"block": "pid", "values": {"top": top}} for name, top in (("good", 1), ("bad", 0))}
    flow = jb.Flow.from_dict(document(nodes, version=2, code={"c": code}, blocks={"pid": entry}), trust=True)
    run = flow.run(executor=client, check=False)
    assert run[flow["good"].outputs.result] in pids
    assert '>", line 3, in pid' in run.errors[0].traceback


def test_the_cache_is_asked_and_filled_in_the_kernel_whichever_worker_fires(flow, pids):
    node = flow.add(where, "where", x=add(flow, count, "count", n=3)).configure(cache=True)
    first = flow.run().values(node.outputs.result)
    assert set(first) <= pids
    flow["count"].set(n=4)
    run = flow.run()
    assert (run.values(node.outputs.result)[:3], run.cached, run.fired["where"]) == (first, {"where": 3}, 1)
    flow.executor = None
    assert flow.run().cached == {"where": 4}


def test_a_sweep_spreads_its_combinations_over_the_workers(flow, pids, tmp_path):
    def meet(folder: str, me: int = 0) -> int:
        Path(folder, str(me)).touch()
        until(Path(folder, str(1 - me)).exists)  # so the two must run at once
        return os.getpid()

    node = flow.add(meet, folder=str(tmp_path))
    assert set(flow.sweep({node.inputs.me: [0, 1]})["result"]) == pids


def test_ai_columns_asks_from_the_kernel_between_nodes_on_workers(flow):
    def texts(count: int) -> pd.DataFrame:
        return pd.DataFrame({"text": [f"text {number}" for number in range(count)]})

    def total(table: pd.DataFrame) -> int:
        return int(table["n"].sum())

    flow.cache = True
    source, columns = flow.add(texts, count=2), [{"name": "n", "type": "integer"}]
    ask = flow.add(blocks.AIColumnsBlock, table=source.outputs.result, prompt="{{ text }}", columns=columns)
    summed = flow.add(total, table=ask.outputs.table).outputs.result
    with ScriptedServer(respond=lambda _: "5") as server:
        assert flow.run()[summed] == 10
        source.set(count=3)
        assert flow.run()[summed] == 15 and len(server.requests) == 3
