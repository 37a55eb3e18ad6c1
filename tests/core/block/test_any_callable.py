"""Classes, methods, partials, ufuncs, builtins and undecorated functions as blocks."""

import collections
import dataclasses
import functools
import json
import operator
import os
import statistics
import subprocess
import sys
import threading
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.core.block.import_paths import import_object, import_path_of
from jupyter_blocks.core.kernel import after_cell

TABLE = pd.DataFrame({"key": ["a", "b"], "x": [1, 2]})


class Mean:
    """Learns a mean.

    Args:
        shift (float): Added to it.
    """

    def __init__(self, shift=0):
        self.shift, self.seen = shift, []

    def fit(self, numbers):
        self.seen += numbers
        numbers.clear()
        return self

    def __call__(self, scale: int = 1):
        return (statistics.mean(self.seen) + self.shift) * scale


@dataclasses.dataclass
class Box:
    size: int
    items: list = dataclasses.field(default_factory=list)


def result_of(given, /, **inputs):
    flow = jb.Flow()
    node = flow.add(given, **inputs)
    return flow.run()[node.outputs.result]


@pytest.mark.parametrize(
    ("given", "inputs", "wanted"),
    [
        (len, {"obj": "abc"}, 3),
        (max, {"args": [[1, -5]], "kwargs": {"key": abs}}, -5),
        (range, {"args": [1, 3]}, range(1, 3)),
        (str.upper, {"self": "a"}, "A"),
        ({"a": 1}.get, {"key": "b", "default": 2}, 2),
        (np.add, {"x1": 1, "x2": 2, "kwargs": {"dtype": "float32"}}, np.float32(3)),
        (np.sum, {"a": np.ones((2, 2))}, np.float64(4)),
        (os.path.join, {"a": "x", "p": ["y", "z"]}, str(Path("x/y/z"))),
        (collections.Counter, {"iterable": "aab"}, collections.Counter("aab")),
        (pd.Timestamp, {"ts_input": "2026-01-02"}, pd.Timestamp("2026-01-02")),
        (Box, {"size": "2"}, Box(2)),
        (Mean(1).fit([1, 3]), {"scale": "2"}, 6),
        (functools.partial(round, ndigits=1), {"number": 1.26}, 1.3),
        (functools.partial(round, ndigits=1), {"number": 1.267, "ndigits": 2}, 1.27),
        (functools.partial(np.subtract, 5), {"x2": 2}, np.int64(3)),
        (lambda a=1, b=2, /, *rest: (a, b, rest), {"b": 5}, (1, 5, ())),
        (lambda a=1, *rest, **named: (a, rest, named), {"rest": [2], "named": {"c": 3}}, (1, (2,), {"c": 3})),
    ],
)
def test_a_node_gives_what_the_call_gives(given, inputs, wanted):
    result = result_of(given, **inputs)
    assert (result, type(result)) == (wanted, type(wanted))


def test_pandas_functions_run_though_their_annotations_cannot_be_read():
    assert result_of(pd.melt, frame=TABLE, id_vars="key").equals(pd.melt(TABLE, "key"))
    assert result_of(pd.DataFrame.merge, self=TABLE, right=TABLE).equals(TABLE)
    assert result_of(pd.concat, objs=[TABLE, TABLE], ignore_index=1).index.tolist() == [0, 1, 2, 3]


def test_an_installed_functions_plain_annotations_convert_its_values(tmp_path, monkeypatch):
    folder = tmp_path / "site-packages"
    folder.mkdir()
    source = "import typing\nclass Two(typing.NamedTuple): a: int\ndef twice(x: int) -> Two: return Two(2 * x)\n"
    (folder / "any_library.py").write_text(source)
    (folder / "block_library.py").write_text(f"import jupyter_blocks\n{source}")
    monkeypatch.syspath_prepend(folder)
    flow = jb.Flow()
    nodes = [flow.add(import_object(f"{name}_library.twice"), x="2") for name in ("any", "block")]
    run = flow.run()
    assert [run[node.outputs.a] for node in nodes] == [4, 4]
    assert run[nodes[0].outputs.result] == (4,)


def test_odd_callables_work_or_say_what_is_wrong():
    class Client:
        def __init__(self, credentials=None):
            self.credentials = credentials

    assert result_of(Client, credentials="the-key-of-a-client").credentials == "the-key-of-a-client"
    assert hasattr(result_of(pd.option_context, args=["display.max_rows", 3]), "__enter__")
    with pytest.raises(jb.BlockDefinitionError, match=r"do not fit median: .*'dta'"):
        jb.block(functools.partial(statistics.median, dta=[]))


def test_a_default_left_alone_is_not_passed():
    def function(a, b=1, c=object()): ...  # noqa: B008

    @functools.wraps(function)
    def spy(*args, **kwargs):
        return kwargs

    assert result_of(spy, a=0) == {"a": 0}
    assert result_of(spy, a=0, b=1) == {"a": 0, "b": 1}


def test_a_block_with_stars_is_called_as_the_function_was():
    @jb.block
    def spread(first: int, *rest: int, gap: str = "", **named: int):
        return first, rest, gap, named

    assert spread("1", "2", 3, gap="-", more="4") == (1, (2, 3), "-", {"more": 4})
    with pytest.raises(jb.BlockInputError, match="a list, with an item for each argument"):
        spread(1, rest=np.arange(2))
    with pytest.raises(jb.BlockInputError, match="gap is given twice"):
        spread(1, gap="-", named={"gap": 1})


def test_blocks_of_one_function_do_not_take_each_others_place():
    flow, one, other = jb.Flow(), Mean().fit([1]), Mean().fit([5])
    nodes = [
        *(flow.add(functools.partial(operator.mul, factor), b=2) for factor in (2, 3)),
        *(flow.add(functools.partial(np.polyval, np.array([factor, 0])), x=2) for factor in (4, 5)),
        *(flow.add(each.__call__) for each in (one, other)),
        *(flow.add(each) for each in (one, other)),
        *(flow.add(each.get, key=0) for each in ({0: 7}, {0: 8})),
    ]
    run = flow.run()
    assert [run[node.outputs.result] for node in nodes] == [4, 6, 8, 10, 1, 5, 1, 5, 7, 8]
    assert nodes[0].block.id != nodes[1].block.id

    named = flow.add(jb.block(Mean, name="Learn a mean"))
    plain = flow.add(Mean, "plain")
    assert (named.id, named.block.info().name, plain.block.name) == ("learn_a_mean", "Learn a mean", "Mean")
    flow.update()
    flow.add(Mean, "plain"), flow.add(functools.partial(operator.mul, 2), nodes[0].id, b=2)  # the cell, run again
    assert not flow.update().fired


def test_a_node_follows_an_undecorated_function_that_a_cell_defines_again(monkeypatch):
    cells = vars(sys.modules["__main__"])
    monkeypatch.setitem(cells, "plain_twice", None)
    exec("def plain_twice(x): return 2 * x", cells)
    flow = jb.Flow()
    node = flow.add(cells["plain_twice"], x=5)
    flow.run()
    exec("def plain_twice(x): return 3 * x", cells)
    after_cell.notify()
    assert node.status == "stale" and flow.update()[node.outputs.result] == 15


def test_a_key_among_a_partials_keywords_is_a_secret():
    def ask(question, api_key=None): ...

    block = jb.block(functools.partial(ask, api_key="sk-0123456789"))
    assert block.input_pins["api_key"].secret and "sk-0" not in json.dumps(block.input_schema.jsonschema())


@pytest.mark.parametrize("name", ["accessToken", "clientSecret", "dbPassword", "passWord"])
def test_a_secrets_name_is_known_in_camel_case_too(name):
    names = {}
    exec(f"def ask(question, {name}=None, maxTokens=5): ...", names)
    block = jb.block(functools.partial(names["ask"], **{name: "hunter2hunter2"}))
    assert [pin for pin, spec in block.input_pins.items() if spec.secret] == [name]
    assert "hunter2" not in json.dumps([block.id, block.name, block.input_schema.jsonschema()])


class Pair(NamedTuple):
    low: int
    name: str


def test_the_parts_of_a_tuple_are_wired_one_by_one():
    def untyped():
        return Pair(1, "a")

    def typed() -> tuple[int, pd.DataFrame]:
        return 1, TABLE

    def double(x: int):
        return 2 * x

    flow = jb.Flow()
    pair, both = flow.add(untyped).outputs.result, flow.add(typed).outputs.result
    parts = flow.add(divmod, x=7, y=2).outputs.result
    node = flow.add(lambda *values: values, values=[parts[1], parts[0], pair["name"], pair[0], both[0]])
    assert flow.run()[node.outputs.result] == (1, 3, "a", 1, 1)
    with pytest.raises(jb.EditError, match="can never fit"):
        flow.add(double, x=both[1])


def test_call_method_changes_nothing_that_others_see():
    flow = jb.Flow()
    model, numbers = flow.add(Mean, shift=1).outputs.result, flow.add(sorted, iterable=[1, 3]).outputs.result
    fits = [flow.add(blocks.CallMethodBlock, object=model, method="fit", args=[numbers]) for _ in range(2)]
    seen = flow.add(blocks.CallMethodBlock, object=fits[1].outputs.object, method="seen")
    run = flow.run()
    assert (run[model].seen, run[numbers], run[seen.outputs.result]) == ([], [1, 3], [1, 3])
    assert not flow.update().fired

    for inputs, cause in [
        ({"object": Mean(), "method": "fits"}, "Did you mean 'fit'"),
        ({"object": Mean(), "method": "__init__"}, "nothing called"),
        ({"object": Mean(), "method": "shift", "args": [1]}, "takes no arguments"),
        ({"object": threading.Lock(), "method": "acquire"}, "cannot be copied"),
    ]:
        with pytest.raises(jb.BlockExecutionError, match=cause):
            blocks.CallMethodBlock()(**inputs)


PATHS = [
    "numpy.add",
    "numpy.random.normal",
    "pandas.melt",
    "pandas.DataFrame",
    "pandas.DataFrame.from_dict",
    "pandas.api.types.infer_dtype",
    "operator.add",
    "os.path.join",
    "builtins.str.upper",
    "datetime.datetime.now",
]


def test_import_paths_are_the_short_public_ones():
    assert [import_path_of(import_object(path)) for path in PATHS] == PATHS
    assert {import_path_of(each) for each in (lambda: 0, Mean().fit, TABLE.head, functools.partial(len))} == {None}


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("no_such_package.f", "No package called 'no_such_package' is installed"),
        ("numpy.linalgg.norm", "numpy has nothing called 'linalgg'. Did you mean 'linalg'"),
        ("needs_more.f", "Importing needs_more failed: .*no_such_package"),
        ("numpy.add(1)", "not an import path"),
    ],
)
def test_a_path_that_leads_nowhere_says_why(path, cause, tmp_path, monkeypatch):
    (tmp_path / "needs_more.py").write_text("import no_such_package")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(jb.NotFoundError, match=cause):
        import_object(path)


def test_another_process_makes_the_same_block():
    script = f"""if True:
        import jupyter_blocks as jb
        from jupyter_blocks.core.block.import_paths import import_object
        made = [jb.block(import_object(path), **options) for path in {PATHS} for options in ({{}}, {{"name": "N"}})]
        described = [(each.id, repr(each)) for each in made]
    """
    here = {}
    exec(script, here)
    there = subprocess.check_output([sys.executable, "-c", f"{script}\nprint(described)"], text=True)
    assert there.strip() == str(here["described"]) and len(dict(here["described"])) == 2 * len(PATHS)
