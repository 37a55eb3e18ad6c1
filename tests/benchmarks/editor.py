"""The editor in real JupyterLab, on small and large inputs: `python -m tests.benchmarks.editor`."""

import re
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.browser.flows import PENGUINS
from tests.browser.lab import LAB_OPTIONS, PANEL, Editor, Notebook, Server, centre_of, launch_chromium, new_page

ROUNDS = 7
SETUP = """
import asyncio, numpy as np, pandas as pd, jupyter_blocks as jb
from jupyter_blocks import blocks

@jb.block
def add(x: int = 0) -> int:
    return x + 1

@jb.block
def rows(count: int) -> pd.DataFrame:
    return tables[count]

@jb.block
async def items():
    for number in range(100_000):
        yield f"{number} "
        if number % 100 == 0:
            await asyncio.sleep(0.005)  # for long enough to show a rate

def grid(count):
    "Chains of ten nodes."
    flow = jb.Flow()
    for n in range(count):
        flow.add(add, f"n{n}", x=flow[f"n{n - 1}"].outputs.result if n % 10 else 0)
    return flow

def only(block, **inputs):
    flow = jb.Flow()
    flow.add(block, "n", **inputs)
    return flow
"""
# From running the cell to the frame after the one in which `selector` first matches.
TIME_TO_SHOW = f"""async selector => {{
    const book = {PANEL}.content;
    book.activeCellIndex = 1;
    book.activeCell.model.clearExecution();
    const frame = () => new Promise(requestAnimationFrame);
    await frame();
    const started = performance.now();
    jupyterapp.commands.execute("notebook:run-cell");
    while (!book.activeCell.node.querySelector(selector)) await frame();
    await frame();
    return performance.now() - started;
}}"""


def time_to_show(book, code, selector):
    book.execute(f"shown = {code}")
    milliseconds = book.page.evaluate(TIME_TO_SHOW, selector)
    book.execute("pass")
    return milliseconds


def time_of_a_drag_step(book):
    page, steps = book.page, 30
    x, y = centre_of(Editor(book.cell(1)).node("n1").locator("b"))
    page.mouse.move(x, y)
    page.mouse.down()
    started = time.perf_counter()
    for step in range(steps):
        page.mouse.move(x + step, y + 2 * step)
    elapsed = time.perf_counter() - started
    page.mouse.up()
    return 1000 * elapsed / steps


def report(name, pairs):
    small, large = (statistics.median(each) for each in zip(*pairs, strict=True))
    print(f"| {name} | {small:.0f} ms | {large:.0f} ms | {large / small:.2f} |")


def flows_and_tables(book):
    def paint_and_drag(count):
        return time_to_show(book, f"grid({count})", ".jb-card"), time_of_a_drag_step(book)

    paint_and_drag(10)
    rounds = [(paint_and_drag(10), paint_and_drag(1000)) for _ in range(ROUNDS)]
    print("| | Small | Large | Ratio |\n|---|---|---|---|")
    report("Paint 10 and 1,000 nodes", [(small[0], large[0]) for small, large in rounds])
    report("One step of a drag", [(small[1], large[1]) for small, large in rounds])
    book.execute("""
        table = lambda n: pd.DataFrame({"id": np.arange(n), "size": np.linspace(0, 1, n), "kind": ["a"] * n})
        tables = {n: table(n) for n in (1_000, 10_000_000)}
    """)
    pages = [
        [time_to_show(book, f"only(rows, count={n}).run()", "tbody td") for n in (1_000, 10_000_000)]
        for _ in range(ROUNDS)
    ]
    report("A page of 1,000 and of 10 million rows", pages)


def stream(book):
    time_to_show(book, "only(items)", ".jb-card")
    editor = Editor(book.cell(1))
    editor.select("n")
    book.page.evaluate(f"""() => {{
        window.arrivals = [];
        {PANEL}.sessionContext.session.kernel.iopubMessage.connect((_, {{header}}) => {{
            if (header.msg_type.startsWith("comm")) arrivals.push(Date.parse(header.date));
        }});
    }}""")
    editor.button("Run").click()
    expect(editor.node("n")).to_contain_text(re.compile("Done.*100,000 items"))
    sent = book.page.evaluate("arrivals")
    seconds = (sent[-1] - sent[0]) / 1000
    busiest = max(sum(start <= each < start + 1000 for each in sent) for start in sent)
    print(f"100,000 items: {len(sent)} messages in {seconds:.1f} s, and {busiest} in the busiest second")


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), "jupyterlab", *LAB_OPTIONS) as server,
        sync_playwright() as playwright,
        launch_chromium(playwright) as browser,
    ):

        def opened(page, *cells):
            path = server.new_notebook(*cells)
            page.goto(f"{server.url}/lab/tree/{path.relative_to(server.folder).as_posix()}?reset&token={server.token}")
            return Notebook(page, path).run_all()

        with new_page(browser) as page:
            book = opened(page, SETUP + "shown = None", "display(shown)")
            flows_and_tables(book)
            stream(book)
        with new_page(browser) as page:
            book = opened(page, SETUP, *[PENGUINS + "flow.run()\nflow"] * 10)
            Editor(book.cell(10))
            print(f"Ten editors of the penguin flow, run and saved: {len(book.saved_text().encode()) / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
