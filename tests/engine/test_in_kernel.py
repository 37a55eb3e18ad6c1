"""Stop, timeouts, Interrupt and the progress bar in a real kernel.

The blocks here never end by themselves. How soon a stop takes effect is measured by the benchmark.
"""

from collections.abc import Iterator

import pytest

from tests.engine.parts import until
from tests.kernel import Kernel

NOTEBOOK = """
import asyncio, itertools, pathlib, threading
import ipywidgets
import jupyter_blocks as jb

def started(context):
    print("inside")
    context.progress(1, 2, "Halfway")
    pathlib.Path("started").touch()

@jb.block
async def awaits(context: jb.Context):
    try:
        started(context)
        yield 1
        await asyncio.Event().wait()
    finally:
        closed.set()

@jb.block
def streams(context: jb.Context):
    try:
        started(context)
        yield from itertools.count()
    finally:
        closed.set()

@jb.block
def sleeps(context: jb.Context):
    started(context)
    threading.Event().wait()

def make(block):
    global flow, node, closed
    pathlib.Path("started").unlink(missing_ok=True)
    flow, closed = jb.Flow(), threading.Event()
    node = flow.add(block, "slow")
"""
BLOCKS = ["awaits", "streams", "sleeps"]


class Notebook(Kernel):
    def until_started(self) -> None:
        until((self.folder / "started").exists)

    def assert_ended(self, block: str, status: str) -> None:
        assert self.value("flow.last_run.wait(30).status") == status
        if block == "sleeps":
            assert "abandoned" in self.value("flow.last_run.notes['slow']")
        else:
            assert self.value("closed.wait(30)")


@pytest.fixture(scope="module")
def kernel() -> Iterator[Notebook]:
    with Notebook() as kernel:
        kernel.run(NOTEBOOK)
        yield kernel


@pytest.mark.parametrize("block", BLOCKS)
@pytest.mark.parametrize("code", ["flow.run()", "await flow.arun()", "flow.start().wait()"])
def test_interrupt_ends_a_run_that_a_cell_waits_for(kernel, code, block):
    kernel.run(f"make({block})")
    cell = kernel.start(code)
    kernel.until_started()
    kernel.interrupt()
    kernel.wait_until(lambda: cell.has_ended)
    assert cell.error.startswith(("KeyboardInterrupt", "CancelledError"))
    kernel.assert_ended(block, "cancelled")


def test_interrupt_ends_a_run_in_the_background_of_an_idle_kernel(kernel):
    kernel.run("make(awaits); flow.start();")
    kernel.until_started()
    # An interrupt that meets the kernel while it still tidies up after the cell is the kernel's to drop.
    kernel.run("threading.Thread(target=lambda: closed.wait(60) and pathlib.Path('started').unlink()).start()")
    until(lambda: not (kernel.folder / "started").exists() or kernel.interrupt())
    kernel.assert_ended("awaits", "cancelled")


@pytest.mark.parametrize("block", BLOCKS)
def test_buttons_start_and_stop_a_run_and_its_prints_reach_no_cell(kernel, block):
    kernel.run(f"make({block}); start, stop = ipywidgets.Button(), ipywidgets.Button()")
    kernel.run("start.on_click(lambda _: flow.start()); stop.on_click(lambda _: flow.last_run.cancel())")
    start, stop = kernel.value("(start.model_id, stop.model_id)")
    kernel.click(start)
    kernel.until_started()
    assert kernel.value("(node.status, flow.last_run.logs)") == ("running", {"slow": "inside\n"})
    kernel.click(stop)
    kernel.assert_ended(block, "cancelled")
    assert "inside" not in kernel.printed.replace("'inside\\n'", "")


@pytest.mark.parametrize("block", BLOCKS)
def test_a_timeout_ends_a_waiting_cell(kernel, block):
    cell = kernel.run(f"make({block}); node.configure(timeout=0.2); flow.run()", check=False)
    assert "slow: Timed out after 0.2 s" in cell.error
    kernel.assert_ended(block, "failed")


@pytest.mark.parametrize("code", ["flow.run()", "await flow.arun()"])
def test_a_long_wait_shows_a_progress_bar_and_takes_it_away(kernel, code):
    kernel.run("make(awaits)")
    cell = kernel.start(code)
    kernel.wait_until(lambda: cell.shown)
    assert '<progress value="0.500"' in cell.shown[0]["text/html"]
    assert cell.shown[0]["text/plain"] == "0 of 1 nodes done. Running: slow (Halfway)"
    kernel.interrupt()
    kernel.wait_until(lambda: cell.has_ended)
    assert cell.shown[-1]["text/html"] == ""


def test_a_short_wait_shows_no_bar(kernel):
    assert kernel.run("run = jb.Flow().run()").shown == []


def test_a_cell_that_waits_for_a_review_is_told_so_and_the_run_goes_on(kernel):
    kernel.run("@jb.block(is_sensitive_action=True)\ndef send(): return 1\nmake(send)")
    assert "slow needs approval" in kernel.run("flow.start().wait()", check=False).error
    kernel.run("flow.last_run.reviews[0].approve()")
    assert kernel.value("flow.last_run.wait()[node.outputs.result]") == 1
