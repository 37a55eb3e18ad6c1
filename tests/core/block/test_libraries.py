"""How much of six libraries' namespaces makes a block. `tests/run libraries -s` prints the figures."""

import copy
import importlib
import inspect
import warnings
from typing import Any

import numpy as np
import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.core.block.callables import parameters_of
from jupyter_blocks.core.block.import_paths import import_object, import_path_of
from jupyter_blocks.core.schemas.guesses import guess_of
from jupyter_blocks.widgets.editor.catalogue import block_view
from tests.widgets.helpers import alerts_in, html_of, labelled, press

pytestmark = pytest.mark.libraries

_random = np.random.default_rng(0)
X, IMAGE, WAVE, OTHER = (_random.random(shape) for shape in [(30, 3), (16, 16), 64, 64])
TRUE, GUESSED = _random.integers(0, 2, (2, 30))
TABLE = pd.DataFrame({"key": list("abab"), "x": [1, 2, 3, 4], "y": [0.5, 1.5, 2.5, 3.5]})

# Each callable is tried with these arguments in turn. It joins the sample if the direct call takes one set of them.
ARGUMENTS = {
    "sklearn.preprocessing": [(), (X,)],
    "sklearn.metrics": [(TRUE, GUESSED), (X,), (X, X), (X, TRUE), ()],
    "scipy.signal": [(WAVE,), (WAVE, OTHER), (WAVE, 5, 2), (3, 0.2), ([1.0, 0.5], [1.0, 0.2], WAVE)],
    "scipy.stats": [(WAVE,), (WAVE, OTHER), ()],
    "skimage.filters": [(IMAGE,), (IMAGE, 0.3)],
    "pandas": [(TABLE,), (TABLE, TABLE), ([1, 2, 2],), ("2026-01-02",), (WAVE, 3), ()],
}
# They have effects, such as running pandas' own tests, or take minutes on these arguments.
NOT_CALLED = ("test", "show_versions", "read_", "set_", "reset_", "describe_option", "Excel", "HDF", "multiscale_")


def public_callables(namespace):
    module = importlib.import_module(namespace)
    members = {name: getattr(module, name) for name in module.__all__}
    return {name: member for name, member in members.items() if callable(member)}


def drawn_form(block):
    form = jb.BlockForm(block)
    if labelled(form, "Advanced"):
        press(form, "Advanced")
    assert "could not be made" not in html_of(form) and not alerts_in(form)
    return form


@pytest.mark.parametrize("namespace", ARGUMENTS)
def test_public_callables_make_blocks_whose_forms_draw(namespace):
    members, refused, pins, lost = public_callables(namespace), {}, [], []
    for name, member in members.items():
        try:
            block = jb.block(member)
        except jb.BlockDefinitionError as error:
            refused[name] = str(error)
            continue
        drawn_form(block).close()
        block_view(block, name)
        assert block.input_schema.jsonschema()["properties"].keys() == block.input_pins.keys()
        pins += block.input_pins.values()
        path = import_path_of(member)
        if path is None or import_object(path) != member or path.count(".") > namespace.count(".") + 1:
            lost.append((name, path))
    helped = sum(bool(pin.description) for pin in pins)
    guessed = sum(getattr(guess_of(pin), "annotation", pin.annotation) is not Any for pin in pins)
    print(f"\n{namespace}: {len(members) - len(refused)} of {len(members)} draw; refused: {refused}")
    print(f"{len(pins)} fields, {helped / len(pins):.0%} with help, {guessed / len(pins):.0%} with a type or choices")
    assert len(refused) <= 0.02 * len(members)
    assert lost == []


def is_alike(one, other, depth=4):
    if type(one) is not type(other):
        return False
    if isinstance(one, pd.DataFrame | pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        return one.equals(other)
    if isinstance(one, np.ndarray | np.generic | float):
        return np.asarray(one).dtype == np.asarray(other).dtype and pd.Series(np.ravel(one)).equals(
            pd.Series(np.ravel(other))
        )
    if isinstance(one, dict):
        return one.keys() == other.keys() and is_alike(list(one.values()), list(other.values()), depth)
    if isinstance(one, list | tuple):
        return len(one) == len(other) and all(is_alike(*pair, depth) for pair in zip(one, other, strict=True))
    if getattr(one, "__dict__", None) and not callable(one):
        return depth == 0 or is_alike(vars(one), vars(other), depth - 1)
    return callable(one) or " at 0x" in repr(one) or repr(one) == repr(other)


def direct_call(member, candidates):
    """The first arguments that it takes, and its result; None unless a second call gives the same."""
    for arguments in candidates:
        try:
            results = [member(*copy.deepcopy(arguments)) for _ in range(2)]
            results = [list(each)[-1] if inspect.isgenerator(each) else each for each in results]  # a stream's last
        except Exception:
            continue
        return (arguments, results[0]) if is_alike(*results) else None
    return None


def by_pin(member, arguments):
    values, rest = {}, list(arguments)
    for name, parameter in parameters_of(member).items():
        if parameter.kind is parameter.VAR_POSITIONAL:
            return {**values, name: rest}
        if rest:
            values[name] = rest.pop(0)
    return values


@pytest.mark.parametrize("namespace", ARGUMENTS)
def test_a_node_with_its_defaults_gives_what_the_direct_call_gives(namespace):
    tried, differing = 0, {}
    for name, member in public_callables(namespace).items():
        with warnings.catch_warnings(action="ignore"):
            called = None if name.startswith(NOT_CALLED) else direct_call(member, ARGUMENTS[namespace])
            if called is None:
                continue
            flow = jb.Flow()
            node = flow.add(member, **by_pin(member, called[0]))
            run = flow.run(check=False)
        tried += 1
        if run.errors or not is_alike(run[node.outputs.result], called[1]):
            differing[name] = str(run.errors)[:300]
    print(f"\n{namespace}: {tried - len(differing)} of {tried} give what the direct call gives")
    assert differing == {} and tried >= 20


def test_a_library_that_declares_an_array_gets_a_series_as_it_is():
    from scipy.signal import detrend  # which declares an ndarray, and "linear" or "constant"

    assert is_alike(jb.block(detrend)(TABLE["y"], type="constant"), detrend(TABLE["y"], type="constant"))


def test_a_model_is_split_fitted_and_scored():
    from sklearn.datasets import load_iris
    from sklearn.metrics import accuracy_score
    from sklearn.model_selection import train_test_split
    from sklearn.svm import SVC

    flow = jb.Flow()
    iris = flow.add(load_iris, return_X_y=True).outputs.result
    parts = flow.add(train_test_split, arrays=[iris[0], iris[1]], random_state=0).outputs.result
    model = flow.add(SVC, C=10, gamma=0.5)
    fit = flow.add(blocks.CallMethodBlock, object=model.outputs.result, method="fit", args=[parts[0], parts[2]])
    predict = flow.add(blocks.CallMethodBlock, object=fit.outputs.result, method="predict", args=[parts[1]])
    score = flow.add(accuracy_score, y_true=parts[3], y_pred=predict.outputs.result)
    run = flow.run()

    x, new_x, y, new_y = train_test_split(*load_iris(return_X_y=True), random_state=0)
    assert run[score.outputs.result] == SVC(C=10, gamma=0.5).fit(x, y).score(new_x, new_y)
    assert not hasattr(run[model.outputs.result], "support_")
    assert not flow.update().fired
