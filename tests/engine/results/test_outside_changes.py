"""Rule 10: an update gives what a run would, whatever changed beside the flow."""

import os
import sys
import threading
from pathlib import Path
from typing import Any

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.engine.results import file_watch
from tests.engine.parts import add, each, held, plus, same
from tests.engine.test_sub_flows import wrapping

FIRST_CELL = """
import argparse, collections, contextlib, dataclasses, functools, os, types
import duckdb, ipywidgets, numpy as np, pandas as pd, pydantic
import jupyter_blocks as jb
RATE = 1
def rate(*_): return RATE
"""
WRAPPER = "def logged(f):\n def wrapper(): return f()\n return wrapper\n"
TABLE = "df = pd.DataFrame({'a': [1, 2, 3]})"

# Each is a cell, what the block returns, and a later cell that turns that from 1 to 2.
READS = {
    "wrapper": (WRAPPER + "@logged\ndef f(): return RATE", "f()", "RATE = 2"),
    "the wrapper's own": (
        "def d(f): return functools.wraps(f)(lambda: f() * RATE)\nf = d(lambda: 1)",
        "f()",
        "RATE = 2",
    ),
    "library's wrapper": ("f = functools.lru_cache(0)(rate)", "f()", "RATE = 2"),
    "context manager": ("@contextlib.contextmanager\ndef f(): yield RATE", "f().__enter__()", "RATE = 2"),
    "dispatch": ("f = functools.singledispatch(lambda x: 0)\nf.register(int, rate)", "f(0)", "RATE = 2"),
    "vectorize": ("f = np.vectorize(rate)", "f(0)", "RATE = 2"),
    "method": ("class A:\n def f(self): return RATE\na = A()", "a.f()", "RATE = 2"),
    "bound method": ("class A:\n def f(self): return RATE\nf = A().f", "f()", "RATE = 2"),
    "inherited": ("class A:\n f = classmethod(rate)\nclass B(A): pass", "B.f()", "RATE = 2"),
    "static method": ("class A:\n f = staticmethod(rate)", "A.f()", "RATE = 2"),
    "callable": ("class A:\n __call__ = rate\na = A()", "a()", "RATE = 2"),
    "property": ("class A:\n p = property(rate)\na = A()", "a.p", "RATE = 2"),
    "partial": ("f = functools.partial(rate, 0)", "f()", "RATE = 2"),
    "partial's argument": ("C = {'r': 1}\nf = functools.partial(lambda c: c['r'], C)", "f()", "C['r'] = 2"),
    "dict of helpers": ("D = {'a': [(rate,)]}", "D['a'][0][0]()", "RATE = 2"),
    "helper replaced": ("D = {'a': rate}", "D['a']()", "D['a'] = lambda: 2"),
    "factory": ("D = collections.defaultdict(rate)", "D.default_factory()", "RATE = 2"),
    "another block": ("@jb.block\ndef f(): return RATE", "f()", "RATE = 2"),
    "default": ("def f(g=rate): return g()", "f()", "RATE = 2"),
    "reloaded code": ("def f(): return 1", "f()", "f.__code__ = (lambda: 2).__code__"),
    "closure": ("def m(n=1):\n def s():\n  nonlocal n; n = 2\n return (lambda: n), s\nf, s = m()", "f()", "s()"),
    "setter": ("class A:\n f = rate\n def s(self):\n  global RATE; RATE = 2\na = A()", "a.f()", "a.s()"),
    "class attribute": ("class A: r = 1", "A().r", "A.r = 2"),
    "attribute": ("class A: r = 1\na = A()", "a.r", "a.r = 2"),
    "slot": ("@dataclasses.dataclass(slots=True)\nclass A: r: int\na = A(1)", "a.r", "a.r = 2"),
    "model": ("class A(pydantic.BaseModel): r: int\na = A(r=1)", "a.model_dump()['r']", "a.r = 2"),
    "namespace": ("a = argparse.Namespace(r=1)", "a.r", "a.r = 2"),
    "module": ("m = types.ModuleType('m'); m.R = 1", "(lambda c: c.R)(m)", "m.R = 2"),
    "widget": ("w = ipywidgets.IntSlider(1)", "w.value", "w.value = 2"),
    "entry": ("C = {'a': {'r': 1}}", "C['a']['r']", "C['a']['r'] = 2"),
    "bound entry": ("C = {'r': 1}; get = C.get", "get('r')", "C['r'] = 2"),
    "read-only view": ("C = {'r': 1}; V = types.MappingProxyType(C)", "V['r']", "C['r'] = 2"),
    "chained dicts": ("C = {'r': 1}; V = collections.ChainMap({}, C)", "V['r']", "C['r'] = 2"),
    "field's factory": (
        "class A(pydantic.BaseModel): r: int = pydantic.Field(default_factory=lambda: RATE)",
        "A().r",
        "RATE = 2",
    ),
    "bytes": ("B = bytearray([1])", "B[0]", "B[0] = 2"),
    "list": ("L = [0]", "len(L)", "L.append(0)"),
    "table": (TABLE, "df.a[0]", "df.loc[0, 'a'] = 2"),
    "long table": ("df = pd.DataFrame({'s': 'x', 'a': [1] * 20_000})", "df.a[0]", "df.loc[0, 'a'] = 2"),
    "long table's text": ("df = pd.DataFrame({'s': ['1'] * 20_000})", "df.s[0]", "df.loc[0, 's'] = '2'"),
    "long table's index": ("df = pd.DataFrame({'a': range(20_000)})", "df.index[1]", "df.index += 1"),
    "column": ("S = pd.Series([1])", "S[0]", "S[0] = 2"),
    "array": ("A = np.ones(3)", "A[0]", "A[0] = 2"),
    "environment": ("", "os.environ.get('JB_RATE', 1)", "os.environ['JB_RATE'] = '2'"),
    "query": (TABLE, "len(df.query('a <= @RATE'))", "RATE = 2"),
    "query in a global": (TABLE + "; Q = 'a <= @RATE'", "len(df.query(Q))", "RATE = 2"),
    "query in an input": (TABLE, "len(df.query(x))", "RATE = 2"),
    "eval": ("", "eval('rate()')", "RATE = 2"),
    "pandas' eval": ("", "pd.eval('RATE + 0')", "RATE = 2"),
    "globals": ("", "globals()['rate'.upper()]", "RATE = 2"),
    "table in SQL": (TABLE, "duckdb.connect().execute('select min(a) from df').fetchall()[0][0]", "df = df + 1"),
}


def notebook_with(source: str) -> dict[str, Any]:
    notebook = {"__name__": "__main__"}
    exec(FIRST_CELL + source, notebook)
    return notebook


@pytest.mark.parametrize("name", READS)
def test_a_change_is_noticed_however_the_code_reaches_it_and_no_other_is(flow, name, monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    source, expression, change = READS[name]
    notebook = notebook_with(f"{source}\n@jb.block\ndef read(x: str) -> int: return int({expression})")
    query = add(flow, same, x="a <= @RATE")
    results = [add(flow, block, x=query) for block in (notebook["read"], wrapping(notebook["read"]).as_block())]
    assert [flow.run()[pin] for pin in results] == [1, 1]
    exec("OTHER = 5", notebook)
    assert flow.update().fired == {}
    exec(change, notebook)
    assert flow["read"].status == "stale"
    assert [flow.update()[pin] for pin in results] == [2, 2]
    assert flow.update().fired == {}


def test_a_module_that_the_block_imports_itself_is_followed(flow, tmp_path, monkeypatch):
    (tmp_path / "shop_rates.py").write_text("RATE = 1\ndef rate(): return RATE")
    monkeypatch.syspath_prepend(tmp_path)

    @jb.block
    def read() -> int:
        from shop_rates import rate

        return rate()

    result = add(flow, read)
    flow.run()
    sys.modules.pop("shop_rates").RATE = 2
    assert flow["read"].status == "stale"
    assert flow.last_run[result] == 1


def test_stored_functions_and_objects_and_a_blocks_own_attributes_are_followed(flow):
    class Scale(jb.Block):
        class Input(jb.BlockSchemaInput):
            parts: list[Any] = jb.SchemaField()

        class Output(jb.BlockSchemaOutput):
            result: int = jb.SchemaField()

        extra = 0

        def run(self, input_data):
            function, config = input_data.parts
            yield "result", function() * config.factor + self.extra

    notebook, block = notebook_with("class Config: factor = 10\nconfig = Config()"), Scale()
    result = add(flow, block, parts=[notebook["rate"], notebook["config"]])
    notebook |= {"block": block, "Scale": Scale}
    for change, expected in (("", 10), ("RATE = 2", 20), ("config.factor = 100", 200), ("Scale.extra = 1", 201)):
        exec(change, notebook)
        assert flow.update()[result] == expected
    block.extra = 2
    assert flow.update()[result] == 202


def test_what_a_run_itself_writes_to_keeps_no_node_stale(flow):
    notebook = notebook_with("""
import logging, sys
CALLS, LOG, STATE, logger = 0, [], {"a": 0, "b": 0, "rate": 1}, logging.getLogger("shop")
@jb.block
def count(key: str, x: int = 0) -> int:
    global CALLS
    CALLS += 1; STATE[key] += 1; LOG.append(key); logger.info(key); print(key, file=sys.stdout)
    return STATE["rate"]
""")
    nodes = [flow.add(notebook["count"], key, key=key) for key in "ab"]
    flow.run()
    for x, node in enumerate(nodes * 2, 1):
        exec("LOG.clear(); CALLS = 0", notebook)
        node.set(x=x)
        assert flow.update().fired == {node.id: 1}
    exec("STATE['rate'] = 2", notebook)
    assert flow.update()[nodes[0].outputs.result] == 2


def test_a_global_that_a_cell_sets_during_the_run_counts(flow, gate):
    notebook = notebook_with("@jb.block\ndef read() -> int: return RATE")
    result = add(flow, held, x=add(flow, notebook["read"]), gate=gate)
    run = flow.start()
    gate.reached()
    notebook["RATE"] = 2
    gate.open()
    assert (run.wait()[result], flow.update()[result]) == (1, 2)


# Folders


@jb.block
def listing(folder: Path) -> dict[str, str]:
    files = folder.rglob("*.txt") if folder.is_dir() else folder.parent.glob(folder.name)
    return {file.name: file.read_text() for file in files}


FILE_CHANGES = {
    "edited": lambda file: file.write_text("22"),
    "only touched": lambda file: os.utime(file, (0, 0)),
    "added": lambda file: file.with_name("b.txt").write_text(""),
    "renamed": lambda file: file.rename(file.with_name("b.txt")),
    "removed": Path.unlink,
}


@pytest.mark.parametrize("path", ["in", "in/deep/*.txt"])
@pytest.mark.parametrize("name", FILE_CHANGES)
def test_a_change_at_any_depth_of_a_folder_or_among_a_patterns_files_counts(flow, tmp_path, name, path):
    file = tmp_path / "in/deep/a.txt"
    file.parent.mkdir(parents=True)
    file.write_text("1")
    (tmp_path / "in/back").symlink_to(tmp_path / "in")
    flow.add(listing, folder=tmp_path / path)
    flow.run()
    assert flow.update().fired == {}
    FILE_CHANGES[name](file)
    assert flow.update().fired == {"listing": 1}


def test_a_file_that_a_global_names_counts_unless_the_run_writes_it(flow, tmp_path):
    notebook = notebook_with("@jb.block\ndef copy() -> int: return TARGET.write_text(SOURCE.read_text())")
    notebook |= {"SOURCE": tmp_path / "in.txt", "TARGET": tmp_path / "out.txt"}
    result = add(flow, notebook["copy"])
    for text in ("a", "bb", "ccc"):
        notebook["SOURCE"].write_text(text)
        assert flow.update()[result] == len(text)
        assert flow.update().fired == {}


def test_a_folder_too_large_to_watch_is_read_each_time(flow, tmp_path, monkeypatch):
    monkeypatch.setattr(file_watch, "MOST_FILES", 2)
    for name in "abc":
        (tmp_path / name).touch()
    flow.add(listing, folder=tmp_path)
    flow.run()
    assert flow.update().fired == {"listing": 1}


# Objects


class Model:
    def __init__(self) -> None:
        self.seen, self.lock, self.score = 0, threading.Lock(), lambda: self.seen


@jb.block
def make(n: int = 0) -> Any:
    return [Model() for _ in range(n)] if n else Model()


@jb.block
def fit(x: Model, rows: int = 10) -> Model:
    x.seen += rows
    return x


@jb.block
def score(x: Model, bonus: int = 0) -> int:
    return x.score() + bonus


WAYS = {
    "direct": lambda flow: add(flow, make),
    "part of a list": lambda flow: add(flow, make, n=2)[1],
    "passed on by a block": lambda flow: add(flow, same, x=add(flow, make)),
    "passed on by a built-in": lambda flow: flow.add(blocks.StoreValueBlock, input=add(flow, make)).outputs.output,
    "stream": lambda flow: add(flow, each, items=add(flow, make, n=2)),
    "long stream": lambda flow: flow.add(blocks.StepThroughItemsBlock, items=add(flow, make, n=9)).outputs.item,
}


@pytest.mark.parametrize("is_grouped", [False, True])
@pytest.mark.parametrize("name", WAYS)
def test_an_object_that_a_block_edited_is_made_again(flow, name, is_grouped):
    jb.settings.kept_values = 3
    inner = wrapping(fit)
    fitting = flow.add(inner.as_block() if is_grouped else fit, x=WAYS[name](flow))
    result = add(flow, score, x=fitting.outputs.result)
    assert flow.run()[result] == 10
    assert flow.update().fired == {}
    (inner["core"] if is_grouped else fitting).set(rows=20)
    assert flow.update()[result] == 20


def test_an_object_that_was_only_read_is_reused(flow):
    node = flow.add(score, x=add(flow, fit, x=add(flow, make)))
    flow.run()
    node.set(bonus=1)
    run = flow.update()
    assert (run[node.outputs.result], run.fired) == (11, {"score": 1})


def test_an_edit_outlasts_the_node_that_made_it(flow):
    model = add(flow, make)
    flow.add(fit, x=model)
    flow.run()
    flow.remove("fit")
    result = add(flow, score, x=model)
    assert flow.update()[result] == 0


def test_an_object_whose_state_cannot_be_read_is_made_again(flow):
    @jb.block
    def lazy(n: int) -> Any:
        return (i for i in range(n))

    @jb.block
    def total(items: Any, start: int) -> int:
        return sum(items, start)

    node = flow.add(total, items=add(flow, lazy, n=add(flow, plus, x=3)), start=0)
    flow.run()
    node.set(start=10)
    run = flow.update()
    assert (run[node.outputs.result], run.fired) == (16, {"lazy": 1, "total": 1})
