"""What makes a firing the same as an earlier one, and what does not."""

import collections
import datetime
import decimal
import sys
import types

import numpy as np
import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks


def cell(source, **variables):
    """As a new kernel would run it."""
    namespace = {"__name__": "__main__", "jb": jb, "np": np, "pd": pd, **variables}
    exec(source, namespace)
    return namespace


def run_once(block, /, **inputs):
    flow = jb.Flow()
    flow.cache = True
    node = flow.add(block, "node", **inputs)
    run = flow.run()
    assert run.fired.get("node", 0) + run.cached.get("node", 0) == 1
    return ("fired" if run.fired else "cached"), run[node.outputs.result], run.notes.get("node", "")


EDITS = {
    "source": ("def f(x): return x + 1", "+ 1", "+ 2"),
    "a constant's type": ("def f(x): return repr(x + 1)", "+ 1", "+ 1.0"),
    "default": ("def f(x, y=1): return x + y", "y=1", "y=2"),
    "annotation": ("def f(x: int): return repr(x)", "int", "float"),
    "helper": ("def g(x): return h(x)\ndef h(x): return x * 2\ndef f(x): return g(x)", "* 2", "* 3"),
    "recursion": ("def g(x): return x and g(x - 1) + 2\ndef f(x): return g(x)", "+ 2", "+ 3"),
    "swapped globals": ("A, B = 1, 2\ndef f(x): return A - B", "1, 2", "2, 1"),
    "entry": ("RATES = {'a': [1], 'b': {'x', 'y'}}\ndef f(x): return RATES['a'][0]", "[1]", "[2]"),
    "table": ("T = pd.DataFrame({'a': range(20_000)}) + 1\ndef f(x): return int(T.a.sum())", "+ 1", "+ 2"),
    "array": ("A = np.ones(3) * 2\ndef f(x): return float(A.sum())", "* 2", "* 3"),
    "closure": ("def make(n):\n def f(x): return x * n\n return f\nf = make(2)", "make(2)", "make(3)"),
    "method": ("class C:\n @property\n def n(self): return 2\nc = C()\ndef f(x): return c.n", "n 2", "n 3"),
    "dataclass": (
        "import dataclasses\n@dataclasses.dataclass\nclass C:\n n: int = 2\ndef f(x): return C().n",
        "= 2",
        "= 3",
    ),
    "model": ("import pydantic\nclass C(pydantic.BaseModel):\n n: int = 2\ndef f(x): return C().n", "= 2", "= 3"),
    "enum": ("import enum\nclass E(enum.Enum):\n A = 2\ndef f(x): return E.A.value", "= 2", "= 3"),
    "lru_cache": ("import functools\n@functools.cache\ndef g(x): return x * 2\ndef f(x): return g(x)", "* 2", "* 3"),
    "partial": ("import functools\ng = functools.partial(pow, 2)\ndef f(x): return g(x)", "2)", "3)"),
    "pattern": ("import re\nP = re.compile('a')\ndef f(x): return P.sub('', 'ab')", "'a')", "'b')"),
    "library function": ("g = np.sin\ndef f(x): return float(g(x))", "sin", "cos"),
    "module": ("import math as m\ndef f(x): return m.sqrt(x)", "math", "cmath"),
    "widget": ("import ipywidgets\nw = ipywidgets.IntSlider(2)\ndef f(x): return w.value", "(2)", "(3)"),
    "query": ("n = 1\ndef f(x): return len(pd.DataFrame({'a': [1, 2]}).query('a > @n'))", "n = 1", "n = 0"),
    "another block": ("@jb.block\ndef g(x): return x * 2\ndef f(x): return g(x)", "* 2", "* 3"),
    "environment": ("import os\nE('JB_RATE', '2')\ndef f(x): return os.environ['JB_RATE']", "'2'", "'3'"),
    "client": (
        "import httpx2\nc = httpx2.Client(base_url='http://a', verify=False)\ndef f(x): return str(c.base_url)",
        "//a",
        "//b",
    ),
    "class block": (
        "class F(jb.Block):\n"
        " class Input(jb.BlockSchemaInput):\n  x: int\n"
        " class Output(jb.BlockSchemaOutput):\n  result: int\n"
        " def __init__(self, n=0):\n  super().__init__()\n  self.n, self.cache = n, {}\n"
        " def setup(self): self.twice = self.n * 2\n"
        " def run(self, data, **_): yield 'result', self.twice\n"
        "f = F(2)",
        "F(2)",
        "F(3)",
    ),
}


@pytest.mark.parametrize(("source", "old", "new"), EDITS.values(), ids=EDITS)
def test_the_same_code_is_answered_and_edited_code_fires(source, old, new, monkeypatch):
    def result_of(text):
        return run_once(cell(text, E=monkeypatch.setenv)["f"], x=3)

    _, first, _ = result_of(source)
    assert result_of(f"# a comment\nunrelated = 1\n\n{source}") == ("cached", first, "")
    how, second, note = result_of(source.replace(old, new))
    assert (how, note) == ("fired", "")
    assert repr(second) != repr(first)
    assert result_of(source) == ("cached", first, "")


def test_each_of_many_values_that_look_alike_has_a_key_of_its_own():
    def values():
        table = pd.DataFrame({"a": [1, 2], "b": ["x", None]})
        days = pd.Series(pd.to_datetime(["2026-01-01"]))
        ring = [1]
        ring.append(ring)
        return [
            *(1, 1.0, True, "1", b"1", 0.0, -0.0, None, [1], (1,), {1}, frozenset({1}), [[1]], [[], 1], ["ab"]),
            *(["a", "b"], {"a": 1, "b": 2}, {"b": 2, "a": 1}, collections.OrderedDict(a=1, b=2), bytearray(b"1")),
            *(decimal.Decimal("1"), decimal.Decimal("1.0"), datetime.date(2026, 1, 1), types.SimpleNamespace(a=ring)),
            *(np.zeros(4), np.zeros((2, 2)), np.zeros(4, "int64"), [np.zeros(4)], [np.zeros((2, 2))], np.float32(1)),
            *(np.eye(2, k=1), np.eye(2, k=1).T, np.ma.array([1], mask=[0]), np.ma.array([1], mask=[1]), np.array(1)),
            *(table, table[::-1], table[1:], table[:1], table[:0], table.fillna(""), table.rename_axis("n"), table.T),
            *(table.astype({"a": "Int64"}), table.astype({"b": "category"}), table.set_index(["a", "b"]), table.a),
            *(pd.Series(["ab", "c"]), pd.Series(["a", "bc"]), pd.Series([0], dtype="Int64"), table.a.rename("c")),
            *(pd.Series([None], dtype="Int64"), days, days.dt.tz_localize("UTC"), days.dt.to_period("M"), len, max),
        ]

    f = cell("def f(x): return 0")["f"]
    assert {run_once(f, x=value) for value in values()} == {("fired", 0, "")}
    assert {run_once(f, x=value) for value in values()} == {("cached", 0, "")}


def test_how_a_table_lies_in_memory_makes_no_difference():
    f = cell("def f(x): return len(x)")["f"]
    whole = pd.DataFrame({"a": [1.0, 2.0, 3.0], "b": ["x", "yy", "z"], "c": [4.0, 5.0, 6.0]})
    run_once(f, x=whole[1:].reset_index(drop=True))
    assert run_once(f, x=pd.concat([whole[1:2], whole[2:]], ignore_index=True))[0] == "cached"


def test_a_module_that_the_code_imports_as_it_runs_counts_and_so_does_its_version(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for folder, name in ((tmp_path, "jb_helpers"), (tmp_path / "site-packages", "jb_installed")):
        folder.mkdir(exist_ok=True)
        monkeypatch.syspath_prepend(folder)

        def result_of(source, folder=folder, name=name):
            (folder / f"{name}.py").write_text(source)
            sys.modules.pop(name, None)
            own = cell(f"def f(x):\n from {name} import f\n return f(x)")["f"]
            return run_once(own if name == "jb_helpers" else __import__(name).f, x=1)[:2]

        first = "__version__ = '1'\nN = 1\ndef f(x): return x + N"
        assert [result_of(first), result_of(first)] == [("fired", 2), ("cached", 2)]
        assert result_of(first.replace("'1'", "'2'").replace("N = 1", "N = 22")) == ("fired", 23)
        assert result_of(first.replace("'1'", "'3'")) == ("fired", 2)
        del sys.modules[name]


@pytest.mark.parametrize(
    "source",
    [
        "def f(x: Path): return x.read_text()",
        "def f(x: str): return Path(x).read_text()",
        "def f(x: Path = FILE.parent): return FILE.name and (x.parent / 'a.txt').read_text()",
        "def f(x): return FILE.read_text()",
        "def f(x): return Path('a.txt').read_text()",
    ],
)
def test_a_file_counts_by_its_content(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file = tmp_path / "a.txt"
    f = cell(source, Path=type(file), FILE=file)["f"]
    for text, how in (("one", "fired"), ("one", "cached"), ("two", "fired")):
        file.write_text(text)
        assert run_once(f, x="a.txt" if "x:" in source else 0) == (how, text, "")
    file.unlink()
    with pytest.raises(jb.FlowError):
        run_once(f, x="a.txt" if "x:" in source else 0)


def test_a_folder_of_tables_is_read_again_when_it_gains_a_file(tmp_path):
    flow = jb.Flow()
    read = flow.add(blocks.ReadTableBlock, "read", path=str(tmp_path / "*.csv")).configure(cache=True)
    (tmp_path / "1.csv").write_text("a\n1\n")
    assert [flow.run().cached, flow.run().cached] == [{}, {"read": 1}]
    (tmp_path / "2.csv").write_text("a\n2\n")
    assert flow.run()[read.outputs.table].a.tolist() == [1, 2]


def test_counting_or_logging_the_calls_does_not_spoil_the_key(tmp_path):
    source = """
calls, count, by_item = [], 0, {3: 0}
def f(x):
    global count
    count += 1
    by_item[x] += 1
    calls.append(str(x))
    with LOG.open("a") as log:
        log.write("called")
    return x
"""
    namespace = cell(source, LOG=tmp_path / "calls.log")
    assert [run_once(namespace["f"], x=3) for _ in "12"] == [("fired", 3, ""), ("cached", 3, "")]
    assert namespace["calls"] == ["3"]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("n = 0\ndef f(x):\n global n\n n += 1\n return n", "a variable that its code reads changed"),
        ("seen = []\ndef f(x):\n seen.append(x)\n return len(seen)", "a variable that its code reads changed"),
        ("rng = np.random.default_rng(0)\ndef f(x): return rng.random()", "a variable that its code reads changed"),
        ("g = (n for n in range(9))\ndef f(x): return next(g)", "it reads generator, which cannot be hashed"),
        ("def f(x): return (n for n in [1])", "the generator on result cannot be pickled"),
        ("def f(x): return OUT.write_text('done')", "out.txt' changed while it ran"),
        ("def f(x):\n x.n += 1\n return 0", "it edits the SimpleNamespace that it is given"),
        ("sent = []\ndef f(x): sent.append(x)", "it gives nothing"),
    ],
)
def test_what_a_kept_result_would_get_wrong_runs_each_time_with_a_note(source, reason, tmp_path):
    for _ in "12":
        how, _, note = run_once(cell(source, OUT=tmp_path / "out.txt")["f"], x=types.SimpleNamespace(n=0))
        assert how == "fired"
        assert reason in note


def test_an_input_that_cannot_be_hashed_just_runs():
    f = cell("def f(x): return sum(x)")["f"]
    assert run_once(f, x=(n for n in [1, 2])) == ("fired", 3, "Not kept: the generator on x cannot be hashed.")


def test_a_kept_object_is_of_the_class_as_it_is_defined_now():
    source = "class Point:\n def __init__(self, x): self.x = x\ndef f(x): return [Point(x)]"
    run_once(cell(source)["f"], x=1)
    namespace = cell(source)
    how, [point], _ = run_once(namespace["f"], x=1)
    assert (how, type(point), point.x) == ("cached", namespace["Point"], 1)


def test_a_function_that_arrives_as_a_value_counts_by_its_code():
    f = cell("def f(x): return x(2)")["f"]
    results = [run_once(f, x=cell(f"N = {n}\ng = lambda x: x * N")["g"])[:2] for n in (2, 2, 3)]
    assert results == [("fired", 4), ("cached", 4), ("fired", 6)]


def test_the_inputs_of_the_run_count_for_a_block_that_reads_them():
    flow = jb.Flow()
    flow.cache = True
    flow.add(blocks.AgentInputBlock, name="who")
    node = flow.add(cell("def f(context: jb.Context): return context.inputs['who']")["f"], "f")
    runs = [flow.run({"who": who}) for who in "aba"]
    assert [(run[node.outputs.result], run.cached) for run in runs] == [("a", {}), ("b", {}), ("a", {"f": 1})]


def test_a_large_value_is_hashed_once_however_many_nodes_read_it(monkeypatch):
    from jupyter_blocks.engine.cache import digests

    hashed, parts_of_table = [], digests.parts_of_table
    monkeypatch.setattr(digests, "parts_of_table", lambda table: hashed.append(1) or parts_of_table(table))
    code = cell("def make(): return pd.DataFrame({'a': range(50_000)})\ndef f(t: pd.DataFrame, n): return len(t) + n")
    flow = jb.Flow()
    flow.cache = True
    make = flow.add(code["make"], "make")
    for n in range(5):
        flow.add(code["f"], t=make.outputs.result, n=n)
    assert (len(flow.run().fired), len(hashed)) == (6, 1)
    assert (len(flow.run().cached), len(hashed)) == (6, 1)  # its digest was kept with it
    make.configure(cache=False)
    assert (len(flow.run().cached), len(hashed)) == (5, 2)


def test_a_large_object_that_is_edited_and_passed_on_is_hashed_anew():
    code = cell(
        "import types\n"
        "def make(): return types.SimpleNamespace(weights=np.zeros(50_000))\n"
        "def fit(model, n):\n model.weights += n\n return model\n"
        "def score(model): return float(model.weights[0])"
    )
    flow = jb.Flow()
    flow.cache = True
    fit = flow.add(code["fit"], model=flow.add(code["make"]).outputs.result)
    score = flow.add(code["score"], model=fit.outputs.result)
    for cache in (True, False):
        fit.configure(cache=cache)
        assert [fit.set(n=n) and flow.run()[score.outputs.result] for n in (1, 2, 1)] == [1, 2, 1]


def test_a_list_item_with_fields_left_out_is_the_same_once_it_comes_from_the_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"town": ["[Oslo"]}).to_csv("towns.csv", index=False)
    flow = jb.Flow.open("towns.flow.json")
    flow.cache = True
    read = flow.add(blocks.ReadTableBlock, "read", path="towns.csv")
    item = blocks.CleanColumnsBlock.Input(table=pd.DataFrame(), replace=[{"old": "["}]).replace[0]
    flow.add(blocks.CleanColumnsBlock, "clean", table=read.outputs.table, replace=[item])
    flow.run()
    flow.save()
    assert jb.Flow.load("towns.flow.json").run().cached == {"read": 1, "clean": 1}
