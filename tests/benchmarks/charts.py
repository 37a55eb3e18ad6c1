"""Charts of many rows, in the kernel and in real JupyterLab: `python -m tests.benchmarks.charts [kernel|browser]`."""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import duckdb
from playwright.sync_api import sync_playwright

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.benchmarks.editor import time_to_show
from tests.benchmarks.timing import machine, medians, ready
from tests.browser.lab import LAB_OPTIONS, PANEL, Notebook, Server, launch_chromium, new_page

FEW, MANY, ROUNDS = 10_000, 10_000_000, 3
SETUP = """
import numpy as np, pandas as pd, jupyter_blocks as jb
from jupyter_blocks import blocks

def table_of(count):
    random = np.random.default_rng(0)
    sky = pd.Series(["fog", "sun", "rain", "snow"]).take(random.integers(0, 4, count)).array
    return pd.DataFrame({"x": random.normal(size=count), "y": random.normal(size=count), "sky": sky})

def chart_of(table, kind):
    flow = jb.Flow()
    node = flow.add(blocks.ChartBlock, table=table, kind=kind, x="sky" if kind in ("bar", "box") else "x", y="y")
    return flow.run()[node.outputs.chart]
"""
_BIN = "floor(({0} - (SELECT min({0}) FROM t)) / (SELECT max({0}) - min({0}) FROM t) * {1})"
QUERIES = {
    "scatter": f"SELECT min(x), min(y), count(*) FROM t GROUP BY {_BIN.format('x', 256)}, {_BIN.format('y', 256)}",
    "line": f"SELECT min(y), max(y) FROM t GROUP BY {_BIN.format('x', 1000)}",
    "bar": "SELECT sum(y) FROM t GROUP BY sky",
    "histogram": f"SELECT count(*) FROM t GROUP BY {_BIN.format('x', 60)}",
    "box": "SELECT quantile_cont(y, [0.25, 0.5, 0.75]) FROM t GROUP BY sky",
    "heat map": f"SELECT count(*) FROM t GROUP BY {_BIN.format('x', 50)}, {_BIN.format('y', 50)}",
}
COUNT_BYTES = f"""() => {{
    window.received = 0;
    {PANEL}.sessionContext.session.kernel.iopubMessage.connect((_, {{content, buffers}}) => {{
        received += JSON.stringify(content).length + (buffers ?? []).reduce((sum, each) => sum + each.byteLength, 0);
    }});
}}"""


def in_the_kernel():
    """Processor time."""
    made = {}
    exec(SETUP, made)
    table = made["table_of"](MANY)
    masks = [
        ({"x": [0, 1], "y": [-1, 1]}, lambda: table[table.x.between(0, 1) & table.y.between(-1, 1)]),
        ({"x": [0, 1], "sky": ["fog", "sun"]}, lambda: table[table.x.between(0, 1) & table.sky.isin(["fog", "sun"])]),
    ]
    flow = jb.Flow()
    node = flow.add(
        blocks.ChartBlock, table=flow.add(jb.block(lambda: table, name="Rows")).outputs.result, x="x", y="y"
    )
    print("| Selection | Flow | pandas | Ratio |\n|---|---|---|---|")
    for selection, mask in masks:

        def select(selection=selection):
            node.set(selection={}).set(selection=selection).invalidate()
            return flow.update

        times = medians({"ours": select, "pandas": ready(mask)}, 5, time.process_time)
        assert flow.last_run[node.outputs.selected].equals(mask())
        ours, theirs = times.values()
        print(f"| `{json.dumps(selection)}` | {ours * 1000:.0f} ms | {theirs * 1000:.0f} ms | {ours / theirs:.2f} |")
    connection = duckdb.connect()
    connection.register("t", table)
    print("\n| Kind | Spec | Making it | DuckDB's bins |\n|---|---|---|---|")
    for kind, query in QUERIES.items():
        chart = made["chart_of"](table, kind)
        cases = {"ours": ready(chart.to_spec), "duckdb": ready(lambda query=query: connection.sql(query).fetchall())}
        ours, theirs = medians(cases, 2, time.process_time).values()
        size = len(json.dumps(chart.to_spec()))
        print(f"| {kind} | {size / 1000:.0f} kB | {ours * 1000:.0f} ms | {theirs * 1000:.0f} ms |")


def in_the_browser(book, kinds):
    """From running the cell that shows a chart to its first frame, by the clock."""
    book.page.evaluate(COUNT_BYTES)
    book.execute(f"import duckdb, timeit; few, t = table_of({FEW}), table_of({MANY})")
    book.execute("duck = duckdb.connect(); duck.execute('SET enable_progress_bar = false').register('t', t)")
    time_to_show(book, "chart_of(few, 'scatter')", "canvas")
    print(f"\nThe first chart of a page, with the library: {book.page.evaluate('received') / 1000:.0f} kB")
    print("| Kind | Sent | 10,000 rows | 10 million | DuckDB's bins | 10 million ÷ (3 × 10,000 + DuckDB) |")
    for kind in kinds:
        rounds = []
        for _ in range(ROUNDS):
            few = time_to_show(book, f"chart_of(few, {kind!r})", "canvas")
            book.page.evaluate("received = 0")
            many = time_to_show(book, f"chart_of(t, {kind!r})", "canvas")
            sent = book.page.evaluate("received") / 1000
            seconds = book.execute(f"print(timeit.timeit(lambda: duck.sql({QUERIES[kind]!r}).fetchall(), number=1))")
            rounds.append((sent, few, many, 1000 * float(seconds)))
        sent, few, many, bins = map(statistics.median, zip(*rounds, strict=True))
        ratio = many / (3 * few + bins)
        print(f"| {kind} | {sent:.0f} kB | {few:.0f} ms | {many:.0f} ms | {bins:.0f} ms | {ratio:.2f} |")


def main(part="", *kinds):
    print(machine())
    if part != "browser":
        in_the_kernel()
    if part == "kernel":
        return
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), "jupyterlab", *LAB_OPTIONS) as server,
        sync_playwright() as playwright,
        launch_chromium(playwright) as browser,
        new_page(browser) as page,
    ):
        path = server.new_notebook(SETUP + "shown = None", "display(shown)")
        page.goto(f"{server.url}/lab/tree/{path.relative_to(server.folder).as_posix()}?reset&token={server.token}")
        in_the_browser(Notebook(page, path).run_all(), kinds or QUERIES)


if __name__ == "__main__":
    main(*sys.argv[1:])
