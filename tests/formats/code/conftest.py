import uuid

import pytest

import jupyter_blocks as jb
from jupyter_blocks.core.listeners import Listeners
from tests.formats.helpers import run_cell


@pytest.fixture
def cell(tmp_path, monkeypatch):
    """Runs code as the cells of one notebook, in a kernel that knows no other test's blocks or flows."""
    monkeypatch.chdir(tmp_path)
    jb.registry.settle()
    monkeypatch.setattr(jb.registry, "_defined", {})
    monkeypatch.setattr(jb.registry, "_made_by_factory", set())
    monkeypatch.setattr(jb.registry, "on_define", Listeners())
    names = {"__name__": "__main__", "jb": jb, "blocks": jb.blocks}
    return lambda source: run_cell(source, names)


@pytest.fixture
def go_elsewhere(tmp_path, monkeypatch):
    """From its call on, this is a colleague's kernel: it knows no cell's block, and has a store of its own."""

    def go():
        jb.registry.settle()
        monkeypatch.setattr(jb.registry, "_defined", {})
        monkeypatch.setenv("JUPYTER_BLOCKS_HOME", str(tmp_path / uuid.uuid4().hex))

    return go
