"""A flow's code goes into its file, and gives the same results from there."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import jupyter_blocks as jb
from jupyter_blocks.formats.python_nodes import code_of, fault_of, python_block
from tests.formats.helpers import run_cell
from tests.kernel import Kernel

FILE = Path("a.flow.json")


def flow_of(block, **inputs):
    flow = jb.Flow()
    flow.add(jb.blocks.AgentOutputBlock, "out", name="out", value=flow.add(block, "n", **inputs).outputs.result)
    return flow


def rebuilt(flow):
    return run_cell(flow.to_python(), {"__name__": "__main__"})["flow"]


def result(flow):
    return flow.run().outputs["out"]


def saved():
    return json.loads(FILE.read_text())


CELLS = {
    "helpers and constants": """
        import datetime, os.path, re, statistics as stats
        from functools import cache
        from pathlib import Path
        from typing import Literal
        RATE, DAY, FOLDER, WORD = 1.5, datetime.date(2026, 1, 31), Path("a/b"), re.compile("[a-z]+", re.I)
        Mode = Literal["x", "y"]
        UNUSED = "never meant to be sent"
        @cache
        def fib(n):
            return n if n < 2 else fib(n - 1) + fib(n - 2)
        twice, other_name = (lambda x: 2 * x), fib
        @jb.block(description="Mixes")
        def f(mode: Mode = "x", rate: float = RATE) -> list:
            day = DAY + datetime.timedelta(1)
            return [twice(other_name(10)) * rate, day.month, FOLDER.name, WORD.findall("A1b"), stats.mean([1, 3]),
                    os.path.basename("c/d"), mode]
    """,
    "a class that a method names before it exists": """
        class Base:
            def child(self):
                return Child()
        class Child(Base):
            SIZE = 3
            def __len__(self):
                return self.SIZE
        def f():
            return len(Base().child())
    """,
    "a closure, with a text at the margin": '''
        def make(factor):
            def f(x: int = 2):
                return """a
                b""" * factor * x
            return f
        f = make(3)
    ''',
    "a lambda": "import math\nf = lambda x=9: math.sqrt(x)",
    "a partial": "import functools\ndef scale(a, b=1, c=1): return a * b * c\nf = functools.partial(scale, 2, c=5)",
    "options given by a call": "def plain(): return 7\nf = jb.block(plain, name='Seven', auto_run=False)",
    "a query's variable": """
        import pandas as pd
        limit = 1
        def f():
            return len(pd.DataFrame({"x": [1, 2, 3]}).query("x > @limit"))
    """,
    "a stream with late annotations": """
        from __future__ import annotations
        from collections.abc import Iterator
        def f(n: int = 3) -> Iterator[int]:
            yield from range(n)
    """,
    "a block made with arguments": """
        class ScaleBlock(jb.Block):
            class Output(jb.BlockSchemaOutput):
                result: int = jb.SchemaField()
            def __init__(self, factor, *, extra=0):
                super().__init__()
                self.total = factor * 10 + extra
            def run(self, input_data, **kwargs):
                yield "result", self.total
        f = ScaleBlock(3, extra=4)
    """,
}


@pytest.mark.parametrize("source", CELLS.values(), ids=CELLS)
def test_the_file_and_the_python_give_what_the_cell_gave(source, cell, go_elsewhere):
    flow = flow_of(cell(source)["f"])
    expected, name = result(flow), flow["n"].block.name
    flow.save(FILE, with_code=True)
    content = FILE.read_text()
    assert "never meant" not in content
    go_elsewhere()
    jb.Flow.load(FILE).save("untrusted.flow.json")
    assert Path("untrusted.flow.json").read_text() == content

    loaded = jb.Flow.load(FILE, trust=True)
    assert (result(loaded), loaded["n"].block.name) == (expected, name)
    assert loaded["n"].block.auto_run == flow["n"].block.auto_run
    loaded.save()
    assert FILE.read_text() == content
    assert result(rebuilt(loaded)) == result(rebuilt(flow)) == expected


def test_code_is_stored_only_when_asked_for_and_a_line_to_a_line(cell):
    flow = flow_of(cell("@jb.block\ndef f():\n    return 'mine'")["f"])
    flow.save(FILE)
    assert saved()["version"] == 1 and "mine" not in FILE.read_text()
    flow.save(with_code=True)
    assert saved()["version"] == 2 and "\n      \"    return 'mine'\"\n" in FILE.read_text()
    flow.save()
    jb.Flow.load(FILE).save()
    assert saved()["with_code"] and "mine" in FILE.read_text()
    flow.save(with_code=False)
    assert saved()["version"] == 1 and "mine" not in FILE.read_text()


REFUSED = {
    "the global table, a DataFrame": "import pandas\ntable = pandas.DataFrame()\ndef f(): return len(table)",
    "uses nowhere, which is not defined": "def f(): return nowhere",
    "LIMIT has changed since f": "LIMIT = 1\ndef f(x=LIMIT): return x\nLIMIT = 2",
    "was wrapped by a call": "import functools\ndef g(): return 1\ng = functools.cache(g)\ndef f(): return g()",
    "source of its own": "class A:\n    def m(self): return 1\nf = A().m",
    "secret, in API_KEY": "API_KEY = 'marker-secret'\ndef f(): return len(API_KEY)",
    "secret, in password": "def f(password='marker-secret'): return 1",
    "secret, in x-api-key": "def f(): return {'x-api-key': 'marker-secret'}",
    "secret, in URL": "URL = 'postgresql://me:marker-secret@db/shop'\ndef f(): return len(URL)",
    "secret, in k": "import os\nk = os.environ['SOME_TOKEN']\ndef f(): return len(k)",
    "secret, in the line # ": "def f():\n    # sk-marker-secret-0123456789abcdef\n    return 1",
    "argument token is a secret": "import functools\ndef g(token): return 1\nf = functools.partial(g, 'marker-secret')",
}


@pytest.mark.parametrize(("reason", "source"), REFUSED.items(), ids=REFUSED)
def test_what_cannot_travel_is_named_and_nothing_is_written(reason, source, cell, monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", "env-marker-secret")
    flow = flow_of(cell(source)["f"])
    with pytest.raises(jb.FlowFileError, match=reason) as refusal:
        flow.save(FILE, with_code=True)
    assert not FILE.exists() and "marker-secret" not in str(refusal.value)
    flow.save(FILE)
    assert "with_code" not in saved() and "marker-secret" not in FILE.read_text()


def test_an_open_flow_goes_on_saving_its_edits_when_some_code_cannot_go_along(cell):
    flow = jb.Flow.open(FILE)
    flow.save(with_code=True)
    with pytest.warns(jb.FlowFileWarning, match="Code was left out.*API_KEY"):
        flow.add(cell(REFUSED["secret, in API_KEY"])["f"], "n")
    assert "n" in saved()["nodes"] and "marker-secret" not in FILE.read_text()


def test_a_notebooks_own_version_runs_and_says_so_if_it_differs(cell, go_elsewhere):
    flow_of(cell("N = 1\ndef f(): return N")["f"]).save(FILE, with_code=True)
    assert result(jb.Flow.load(FILE)) == [1]
    cell("N = 2")
    with pytest.warns(jb.FlowFileWarning, match="f is defined here too"):
        assert result(jb.Flow.load(FILE)) == [2]
    go_elsewhere()
    waiting = jb.Flow.load(FILE)
    with pytest.warns(jb.FlowFileWarning, match="f is defined here too"):
        cell("@jb.block\ndef f(): return 3")
    assert result(waiting) == [3]


def test_an_installed_callable_is_stored_by_its_path_with_its_package(cell, go_elsewhere):
    flow = flow_of(cell("import functools, numpy\nf = functools.partial(numpy.clip, a_max=2)")["f"], a=5, a_min=0)
    flow.save(FILE)
    (entry,) = (each for each in saved()["blocks"].values() if "import" in each)
    assert (entry["import"], entry["keywords"], entry["packages"]) == ("numpy.clip", {"a_max": 2}, {"numpy": "numpy"})
    go_elsewhere()
    assert result(jb.Flow.load(FILE, trust=True)) == result(rebuilt(flow)) == [2]

    FILE.write_text(FILE.read_text().replace('"numpy": "numpy"', '"absent": "an-absent"').replace("numpy.", "absent."))
    for trust in (False, True):
        assert "pip install an-absent" in str(jb.Flow.load(FILE, trust=trust).problems()[0])
    FILE.write_text(FILE.read_text().replace("an-absent", "x; rm y"))
    with pytest.raises(jb.FlowFileError, match=r"blocks\..*packages"):
        jb.Flow.load(FILE)


def test_a_block_with_arguments_comes_back_once_its_class_is_defined(cell):
    source = CELLS["a block made with arguments"].replace("ScaleBlock", "OwnScaleBlock")
    flow_of(cell(source)["f"]).save(FILE)
    assert "code" not in saved() and result(jb.Flow.load(FILE)) == [34]
    cell("OwnScaleBlock.__name__ = 'Forgotten'")
    flow = jb.Flow.load(FILE)
    assert "Run the cell that defines OwnScaleBlock" in str(flow.problems()[0])
    cell(source)
    assert result(flow) == [34]


def test_python_nodes_always_travel_and_keep_apart(cell, go_elsewhere):
    codes = ["N = 1\ndef f(x: int = 0):\n    return x + N\n", "N = 10\ndef f(x: int = 0):\n    return x * N\n"]
    flow = flow_of(python_block(codes[1]))
    flow["n"].set(x=0)
    flow.connect(flow.add(python_block(codes[0]), "first", x=2).outputs.result, flow["n"].inputs.x)
    cell("@jb.block\ndef f(x: int = 0): return -1")
    flow.save(FILE, with_code=False)
    go_elsewhere()
    loaded = jb.Flow.load(FILE, trust=True)
    assert [code_of(loaded[each].block) for each in ("first", "n")] == codes
    assert result(flow) == result(loaded) == result(rebuilt(loaded)) == [30]


@pytest.mark.parametrize(
    ("code", "line", "reason"),
    [
        ("def f():\n    return (", 2, "never closed"),
        ("x = 1\ny = x / 0\ndef f(): ...", 2, "ZeroDivisionError"),
        ("import sys\nsys.exit()\ndef f(): ...", 2, "SystemExit"),
        ("x = 1", None, "Write a function"),
        ("\ndef f(token='marker-secret'): ...", 2, "secret, in token"),
    ],
)
def test_a_python_nodes_error_has_its_line_and_its_code_is_kept(code, line, reason, cell):
    flow = flow_of(python_block(code))
    flow.save(FILE)
    assert code_of(jb.Flow.load(FILE)["n"].block) == code.replace("marker-secret", "**********")
    assert reason in str(flow.problems()[0]) and fault_of(flow["n"].block).line == line


def test_a_flow_and_a_function_given_as_tools_come_back_as_themselves(cell, go_elsewhere):
    names = cell("""
        def triple(n: int) -> int: return 3 * n
        @jb.block
        def half(n: int) -> float: return n / 2
        tool = jb.Flow("Tripler")
        given = tool.add(blocks.AgentInputBlock, "n", name="n")
        tripled = tool.add(triple, n=given.outputs.result)
        tool.add(blocks.AgentOutputBlock, "out", name="out", value=tripled.outputs.result)
        flow = jb.Flow()
        flow.add(blocks.AgentBlock, "agent", task="Count", tools=[tool, "half", blocks.CalculatorBlock])
    """)
    names["flow"].save(FILE, with_code=True)
    content = FILE.read_text()
    go_elsewhere()
    waiting = jb.Flow.load(FILE)
    assert "has not been trusted" in str(waiting.problems())
    waiting.save()
    assert FILE.read_text() == content
    loaded = jb.Flow.load(FILE, trust=True)
    loaded.save()
    assert FILE.read_text() == content
    for flow in (loaded, jb.Flow.load(FILE), rebuilt(loaded)):
        toolbox = jb.ai.Toolbox(flow["agent"].values["tools"])
        assert [each["function"]["name"] for each in toolbox.schemas()] == ["tripler", "half", "calculator"]
        assert (toolbox.call("tripler", {"n": 4}), toolbox.call("half", {"n": 3})) == ("12", "1.5")


def test_from_a_real_notebook_to_the_command_line_of_a_colleague(tmp_path, go_elsewhere, cell):
    with Kernel() as kernel:
        kernel.run(f"import os, jupyter_blocks as jb; os.chdir({str(tmp_path)!r})")
        kernel.run("from dataclasses import dataclass\n@dataclass\nclass Point:\n    x: int\nSTEP = 1")
        kernel.run("def make() -> list[Point]:\n    return [Point(STEP)]")
        body = "    display(points)\n    return [isinstance(points[0], Point), points[0].x]"
        kernel.run(f"def read(points: list[Point]):\n{body}")
        built = kernel.run("""
flow = jb.Flow.open("a.flow.json")
last = flow.add(read, points=flow.add(make).outputs.result)
flow.add("AgentOutputBlock", name="out", value=last.outputs.result)
flow.save(with_code=True)""")
        assert built.error is None
        kernel.run("STEP = 5")
    go_elsewhere()
    command = [sys.executable, "-m", "jupyter_blocks.cli", "run", "--trust", FILE]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout) == {"out": [[True, 5]]}
    assert "read | [Point(x=5)]" in done.stderr


def test_a_partial_and_its_function_never_stand_for_each_other(cell, go_elsewhere):
    names = cell(CELLS["a partial"])
    for kept, known in (("f", "scale"), ("scale", "f")):
        flow_of(names[kept], b=1).save(FILE)
        go_elsewhere()
        jb.block(names[known])
        assert "The block scale is" in str(jb.Flow.load(FILE).problems()[0])
