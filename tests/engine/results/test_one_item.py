"""Running one failed item again, alone."""

import random
import threading

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.flow import workspace_of
from tests.widgets.helpers import wait_until


def again(flow, failure):
    return workspace_of(flow).runner.run_item(failure).wait()


def flaky(tmp_path, *, streams=False):
    """An item fails for as long as a file has its name, which is a change that no flow can see."""
    folder = str(tmp_path)

    def spell(x: int):
        from pathlib import Path

        yield f"{x}a"
        if Path(folder, str(x)).exists():
            raise ConnectionError("down")
        yield f"{x}b"

    def single(x: int) -> str:
        return "".join(spell(x))

    return jb.block(spell if streams else single)


@jb.block
def pair(x: int, text: str) -> str:
    return f"{x}:{text}"


def flow_with(tmp_path, broken, count=5, **options):
    for each in broken:
        (tmp_path / str(each)).touch()
    flow = jb.Flow()
    item = flow.add(blocks.StepThroughItemsBlock, "rows", items=list(range(count))).outputs.item
    node = flow.add(flaky(tmp_path, **options), "ask", x=item)
    flow.add(pair, "pair", x=item, text=node.outputs.result)
    return flow, node


@pytest.mark.parametrize("seed", range(8))
def test_items_mended_one_by_one_give_what_a_clean_run_gives(tmp_path, seed):
    rng = random.Random(seed)
    broken = rng.sample(range(30), rng.randint(1, 4))
    flow, node = flow_with(tmp_path, broken, 30, streams=seed % 2)
    node.configure(concurrency=rng.choice([1, 4]))
    if seed & 2:
        flow.add(blocks.StoreValueBlock, "handler", input=node.outputs.error)
    first = flow.run(check=False)
    seen_at_first = first.values(node.outputs.result)
    for each in broken:
        for is_mended in (False, True):
            if is_mended:
                (tmp_path / str(each)).unlink()
            (failure,) = (one for one in workspace_of(flow).records["ask"].failures if one.position == each + 1)
            assert again(flow, failure).fired == {"ask": 1}
            assert flow["pair"].status == "stale"
    assert (node.status, node.outputs.error in flow.last_run) == ("completed", False)
    assert first.values(node.outputs.result) == seen_at_first
    updated = flow.update()
    assert updated.fired.keys() == {"pair"}
    assert updated.values(flow["pair"].outputs.result) == flow.run().values(flow["pair"].outputs.result)


def test_auto_run_goes_on_below_once_no_item_is_missing(tmp_path):
    flow, _ = flow_with(tmp_path, [1, 3])
    errors = flow.run(check=False).errors
    flow.auto_run = True
    for each in tmp_path.glob("[13]"):
        each.unlink()
    run = again(flow, errors[0])
    assert (flow.last_run, [each.position for each in run.errors]) == (run, [4])
    again(flow, errors[1])
    assert flow.last_run.wait().fired == {"pair": 5}


def test_an_item_does_not_run_alone_where_its_result_would_not_fit(tmp_path, monkeypatch):
    flow, _ = flow_with(tmp_path, [1])
    (failure,) = flow.run(check=False).errors
    flow["rows"].set(items=[0, 1, 2, 7])
    with pytest.raises(jb.BlocksError, match="have changed"):
        again(flow, failure)
    monkeypatch.setattr(jb.settings, "kept_values", 2)
    (newer,) = flow.run(check=False).errors
    with pytest.raises(jb.BlocksError, match="has run again"):
        again(flow, failure)
    with pytest.raises(jb.BlocksError, match="kept_values"):
        again(flow, newer)


def test_a_stop_loses_no_result_and_a_stopped_stream_is_not_completed_by_one_item():
    entered, calls = threading.Event(), []

    @jb.block
    async def slow(x: int) -> int:
        import asyncio

        calls.append(x)
        if x == 9 or calls.count(x) == 2:
            entered.set()
            await asyncio.Event().wait()
        return x // (calls.count(x) > 1 or x != 1)

    flow = jb.Flow()
    rows = flow.add(blocks.StepThroughItemsBlock, items=[0, 1, 2])
    node = flow.add(slow, x=rows.outputs.item)
    (failure,) = flow.run(check=False).errors
    run = workspace_of(flow).runner.run_item(failure)
    assert entered.wait(60)
    with pytest.raises(jb.BlocksError, match="Wait for the run"):
        again(flow, failure)
    run.cancel()
    assert run.wait().values(node.outputs.result) == [0, 2]
    assert again(flow, failure).values(node.outputs.result) == [0, 1, 2]

    calls.clear(), entered.clear(), rows.set(items=[1, 9, 2])
    run = flow.start()
    assert entered.wait(60)
    run.cancel()
    with pytest.raises(jb.BlocksError, match="stopped before"):
        again(flow, run.wait().errors[0])


def test_an_item_of_a_sub_flow_runs_again_and_spares_a_later_items_file(tmp_path):
    flow, node = flow_with(tmp_path, [1])
    write = flow.add(blocks.WriteFileBlock, content=node.outputs.result, path=tmp_path / "out.txt", overwrite=True)
    workspace_of(flow).group(["ask", write.id])
    (failure,) = flow.run(check=False).errors
    (tmp_path / "1").unlink()
    assert "A later item wrote" in again(flow, failure).errors[0].message
    assert (tmp_path / "out.txt").read_text() == "4a4b"


def test_a_rejected_item_is_asked_about_alone():
    @jb.block(is_sensitive_action=True)
    def pay(to: str) -> str:
        return to

    flow = jb.Flow()
    node = flow.add(pay, to=flow.add(blocks.StepThroughItemsBlock, items=["Ada", "Bo", "Cy"]).outputs.item)
    (failure,) = flow.run(check=False, approve=lambda review: review.inputs["to"] != "Bo").errors
    run = workspace_of(flow).runner.run_item(failure)
    wait_until(lambda: run.reviews)
    run.reviews[0].approve()
    assert run.wait().values(node.outputs.result) == ["Ada", "Bo", "Cy"]
