"""The shape of the package: what import-linter's contracts cannot say."""

import graphlib
import importlib
import inspect
from collections import Counter
from pathlib import Path

import pytest

import jupyter_blocks as jb

PACKAGE = Path(jb.__file__).parent


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions and for type checking count too."""
    grimp = pytest.importorskip("grimp")  # comes with the linters
    imports = grimp.build_graph("jupyter_blocks", cache_dir=None)
    graphlib.TopologicalSorter(
        {each: imports.find_modules_directly_imported_by(each) for each in imports.modules}
    ).prepare()


def test_no_folder_holds_more_modules_than_a_reader_can_take_in():
    counts = Counter(file.parent for file in PACKAGE.rglob("*.py") if file.name != "__init__.py")
    assert {folder: count for folder, count in counts.items() if count > 16} == {}


def test_every_error_is_exported_and_drawn_in_the_tree():
    errors = importlib.import_module("jupyter_blocks.core.errors")
    for name, error in inspect.getmembers(errors, inspect.isclass):
        if issubclass(error, Exception):
            assert getattr(jb, name) is error
            assert f"{name} " in errors.__doc__.replace("\n", " ")


@pytest.mark.parametrize(
    "path",
    [
        "core.errors.BlockInputError",
        "core.errors.EditError",
        "formats.placeholder.MissingBlock",  # exported Python imports it
        "testing.ScriptedServer",
        "widgets.forms.choosing.register_control",
        "widgets.markup.tag",
        "widgets.outputs.value_view.VIEWERS",
    ],
)
def test_a_name_that_a_released_manual_gave_is_still_there(path):
    module, _, name = path.rpartition(".")
    assert hasattr(importlib.import_module(f"jupyter_blocks.{module}"), name)
