"""What a run remembers of each node and firing."""

import asyncio
import logging
import sys
from typing import Any

import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.engine.parts import add, count, each, gather, plus, same, send, until


def record(flow: jb.Flow, node_id: str) -> Any:
    """As the editor reads it."""
    return flow._workspace.records[node_id]


def test_what_concurrent_firings_print_belongs_to_their_nodes(flow, capsys):
    @jb.block
    async def awaited(x: int) -> None:
        for _ in range(2):
            await asyncio.sleep(0)
            print(x, end="")

    @jb.block
    def plain(x: int, context: jb.Context) -> None:
        print(x, file=sys.stderr)
        context.log(context.node_id, context.run_id == flow.last_run.id)

    for i in range(2):
        flow.add(awaited, f"a{i}", x=i)
        flow.add(plain, f"p{i}", x=i)
    assert flow.run().logs == {"a0": "00", "a1": "11", "p0": "0\np0 True\n", "p1": "1\np1 True\n"}
    print("outside")
    assert capsys.readouterr() == ("outside\n", "")


@pytest.mark.parametrize("name", [None, "a.library"])
def test_what_a_logger_writes_to_the_screen_belongs_to_the_node(flow, capsys, monkeypatch, name):
    logger = logging.getLogger(name)
    monkeypatch.setattr(logger, "handlers", [logging.StreamHandler()])

    @jb.block
    def warns() -> None:
        logger.warning("careful")

    flow.add(warns)
    assert (flow.run().logs, capsys.readouterr().err) == ({"warns": "careful\n"}, "")


def test_a_long_log_keeps_its_end(flow):
    @jb.block
    def chatty() -> None:
        for i in range(3_000):
            print(f"{i:99}")

    flow.add(chatty)
    log, (firing,) = flow.run().logs["chatty"], record(flow, "chatty").recent_firings
    assert (len(log), len(firing.log)) == (100_001, 10_001)
    assert log.endswith(firing.log[1:]) and log.endswith("2999\n")


def test_progress_belongs_to_its_node_while_it_runs(flow, gate):
    @jb.block
    def works(context: jb.Context) -> None:
        context.progress(1, 4, "First file")
        gate.block()

    flow.add(works)
    flow.add(same)
    run = flow.start()
    gate.reached()
    assert (record(flow, "works").progress, record(flow, "same").progress) == ((0.25, "First file"), None)
    gate.open()
    run.wait()
    assert record(flow, "works").progress is None


def test_the_last_twenty_firings_keep_their_inputs_and_prints(flow):
    @jb.block
    async def speaks(x: int, seen: Any) -> None:
        seen.append(x)
        await asyncio.sleep(0)
        print("got", x)

    flow.add(speaks, x=add(flow, count, n=50), seen=[]).configure(concurrency=4)
    flow.run()
    assert [(firing.number, firing.inputs, firing.log) for firing in record(flow, "speaks").recent_firings] == [
        (i + 1, {"x": i, "seen": []}, f"got {i}\n") for i in range(30, 50)
    ]


def test_a_firings_inputs_hold_parts_folds_misfits_run_inputs_and_review_edits(flow):
    item = add(flow, each, items=["a", "b"])
    flow.add(same, "parts", x={"stored": 1, "wired": item})
    flow.add(gather, items=item)
    flow.add(plus, x=item)
    flow.add(send, x=add(flow, blocks.AgentInputBlock, "in", name="n", value=0))
    flow.run({"n": 1}, check=False, approve=lambda review: {"x": 2})
    assert {id: record(flow, id).recent_firings[-1].inputs for id in ("parts", "gather", "plus", "in", "send")} == {
        "parts": {"x": {"stored": 1, "wired": "b"}},
        "gather": {"items": ["a", "b"]},
        "plus": {"x": "b"},
        "in": {"name": "n", "value": 1},
        "send": {"x": 2},
    }


def test_a_firings_record_copies_no_table_and_shows_no_secret(flow, gate):
    @jb.block
    def signs(table: pd.DataFrame, key: str = jb.SchemaField(secret=True)) -> None:
        print("using", key)
        gate.block()

    table = add(flow, same, x=pd.DataFrame({"a": [1]}))
    flow.add(signs, table=table, key="engine-test-secret")
    run = flow.start()
    (firing,) = until(lambda: gate.arrivals and record(flow, "signs").recent_firings)
    assert firing.inputs["table"] is run[table]
    assert firing.log.startswith("using")
    assert "engine-test-secret" not in repr(firing.inputs) + firing.log


def test_a_traceback_starts_at_the_block_even_when_a_library_chained_the_error(flow):
    @jb.block
    def look_up_column() -> int:
        return pd.DataFrame({"a": [1]})["b"]

    flow.add(look_up_column)
    own, _, cause = flow.run(check=False).errors[0].traceback.partition("It followed from this:")
    assert "in look_up_column" in own.splitlines()[1]
    assert "KeyError: 'b'" in cause
