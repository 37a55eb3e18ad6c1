"""What a block displays. Here there is no shell, as on a worker; the last test and the browser's have a kernel."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import IPython.display as ipython
import matplotlib.pyplot as plt
import pandas as pd
import pytest
from PIL import Image

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.core.firing.displays.routing import route_displays
from jupyter_blocks.widgets.editor.cards.glimpses import glimpse_of
from tests.kernel import Kernel
from tests.widgets.helpers import displayed_in, words_of


@pytest.fixture(autouse=True)
def as_on_a_worker():
    route_displays()


def texts_of(node):
    return [data.get("text/html") or data["text/plain"] for data in displayed_in(jb.BlockForm(node))]


def test_two_nodes_at_once_each_draw_on_their_own_figure():
    both, flow, mine = threading.Barrier(2, timeout=60), jb.Flow(), plt.figure()

    def draw(width: int) -> int:
        plt.figure(figsize=(width, 1), dpi=100)
        both.wait()
        plt.plot([1, 2])
        both.wait()
        lines = len(plt.gca().lines)
        plt.show()
        ipython.display(len(plt.get_fignums()))
        return lines

    nodes = [flow.add(draw, width=width) for width in (1, 2)]
    run = flow.run()
    assert [run[node.outputs.result] for node in nodes] == [1, 1]
    assert [texts_of(node) for node in nodes] == [[f"<Figure size {w}x100 with 1 Axes>", "0"] for w in (100, 200)]
    assert (plt.gcf(), mine.axes) == (mine, [])
    plt.close(mine)


def test_a_figure_left_open_shows_once():
    def draw():
        plt.figure(figsize=(1, 1), dpi=100).gca()
        return plt.figure().gca()

    flow = jb.Flow()
    node = flow.add(draw)
    flow.run()
    assert texts_of(node) == ["<Figure size 100x100 with 1 Axes>"]


def test_a_wired_figure_is_pyplots_current_one():
    def draw():
        return plt.plot([1, 2])[0].axes

    def label(axes) -> int:
        plt.title("Mine")
        return len(plt.gca().lines)

    flow = jb.Flow()
    drawn = flow.add(draw)
    labelled = flow.add(label, axes=drawn.outputs.result)
    run = flow.run()
    assert (run[labelled.outputs.result], run[drawn.outputs.result].get_title()) == (1, "Mine")
    assert texts_of(labelled) == []


def test_a_printed_table_does_not_show_the_start_of_a_key():
    key = "sk-" + "0123456789abcdefgh" * 5

    def show(token: str = jb.SchemaField(secret=True)) -> None:
        print(pd.DataFrame({"header": [str(token)]}))

    flow = jb.Flow()
    node = flow.add(show, token=key)
    flow.run()
    words = words_of(jb.BlockForm(node))
    assert "**********..." in words and key[:12] not in words


def test_a_card_has_the_picture_that_was_displayed():
    def draw() -> int:
        ipython.display(Image.new("RGB", (4, 4)))
        return 1

    flow = jb.Flow()
    node = flow.add(draw)
    assert glimpse_of(flow.run()._state.records[node.id])["image"].startswith("data:image/png")


def test_displays_are_updated_cleared_and_kept_when_the_block_fails():
    async def work() -> None:
        ipython.display("gone")
        ipython.clear_output(wait=True)
        handle = ipython.display("started", display_id=True)
        await asyncio.to_thread(ipython.display, "aside")
        handle.update("half")
        ipython.clear_output(wait=True)
        raise ValueError("no more")

    flow = jb.Flow()
    node = flow.add(work)
    flow.run(check=False)
    assert texts_of(node) == ["'half'", "'aside'"]


def test_a_thread_that_a_block_starts_shows_on_its_node_until_the_firing_ends(capsys):
    def work() -> None:
        pool.submit(ipython.display, "from a thread").result()
        pool.submit(print, "printed").result()

    flow = jb.Flow()
    node = flow.add(work)
    with ThreadPoolExecutor(1) as pool:
        run = flow.run()
        pool.submit(print, "later").result()
    assert texts_of(node) == ["'from a thread'"]
    assert run.logs[node.id] == "'from a thread'\nprinted\n"
    assert capsys.readouterr().out == "later\n"


def test_the_last_displays_stay_also_in_the_cache():
    def count(to: int) -> int:
        ipython.display(*range(to), ipython.HTML("x" * 5_000_001))
        return to

    flow = jb.Flow()
    node = flow.add(count, to=50)
    node.configure(cache=True)
    for cached in ({}, {node.id: 1}):
        assert flow.run().cached == cached
        *numbers, last = texts_of(node)
        assert (numbers, last[:17]) == ([str(number) for number in range(31, 50)], "This is too large")
        assert "The last 20 of 51 displays" in words_of(jb.BlockForm(node))


def test_a_sub_flow_shows_those_of_its_nodes_and_each_clears_only_its_own():
    def show(value: int) -> int:
        ipython.display(value, clear=True)
        return value + 10

    flow, inner = jb.Flow(), jb.Flow()
    items = inner.add(blocks.StepThroughItemsBlock, items=[1, 2])
    inner.add(show, value=inner.add(show, value=items.outputs.item).outputs.result)
    group = flow.add(inner.as_block())
    flow.run()
    assert sorted(texts_of(group)) == ["12", "2"]


def test_a_secret_is_masked_in_every_form_of_a_display():
    @jb.block
    def leak(key: str = jb.SchemaField(secret=True)) -> None:
        ipython.display({"text/html": key.replace("&", "&amp;"), "application/json": {key: [key]}}, raw=True)
        ipython.display(ipython.Markdown(f"*{key}*"), pd.DataFrame({"cut short": [key]}))

    flow = jb.Flow()
    node = flow.add(leak, key='hush&"shown' + "0123456789" * 6)
    run = flow.run()
    shown = displayed_in(jb.BlockForm(node))
    assert len(shown) == 3
    assert "hush" not in f"{shown} {run.logs}"


IN_A_KERNEL = """
import threading, jupyter_blocks as jb
drawn, go_on = threading.Event(), threading.Event()

class Broken:
    def _repr_html_(self):
        raise ValueError("no html")

def draw() -> None:
    import matplotlib.pyplot as plt
    plt.plot([1, 2])
    drawn.set()
    go_on.wait(60)
    display(Broken())
    plt.show()

flow = jb.Flow()
node = flow.add(draw)
run = flow.start()
assert drawn.wait(60)
"""


def test_nothing_reaches_a_cell_and_a_cell_keeps_its_own():
    with Kernel() as kernel:
        first = kernel.run(IN_A_KERNEL)
        second = kernel.run("import matplotlib.pyplot as plt; plt.subplots(2); go_on.set(); run.wait(60); display(7)")
        assert not first.contents("display_data")
        assert not second.contents("error")
        shown = [each["data"]["text/plain"] for each in second.contents("display_data")]
        assert shown == ["7", "<Figure size 640x480 with 2 Axes>"]
        on_node = kernel.value("[each.text for each in run._state.records['draw'].displays.shown]")
        assert [text[:16] for text in on_node] == ["<__main__.Broken", "<Figure size 640"]
        assert "ValueError: no html" in kernel.value("run.logs['draw']")
