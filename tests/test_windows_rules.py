"""What Windows does differently, as far as another system can act it out."""

import os
import subprocess
import sys
from pathlib import Path, PureWindowsPath

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.blocks.tables.sql.databases._sqlite import _uri_of


@pytest.fixture
def held_open(monkeypatch, tmp_path):
    """Makes so many renamings fail, as they do onto a file that is open."""
    monkeypatch.chdir(tmp_path)

    def hold(times):
        refusals, replace = iter(range(times)), Path.replace

        def refusing(draft, path):
            if next(refusals, None) is not None:
                raise PermissionError(13, "Access is denied")
            return replace(draft, path)

        monkeypatch.setattr(Path, "replace", refusing)

    return hold


def test_a_save_outlasts_a_reader_of_the_file(held_open):
    flow = jb.Flow()
    flow.add(blocks.EmptyBlock, "mine")
    held_open(2)
    flow.save("work.flow.json")
    assert "mine" in Path("work.flow.json").read_text()


def test_a_file_that_stays_open_is_named_and_kept(held_open):
    Path("notes.txt").write_text("old")
    held_open(100)
    with pytest.raises(jb.BlockExecutionError, match=r"notes\.txt.*open in another program"):
        blocks.WriteFileBlock()(content="new", path="notes.txt", overwrite=True)
    assert {each.name: each.read_text() for each in Path().iterdir()} == {"notes.txt": "old"}


def test_a_path_typed_on_windows_says_what_is_wrong_with_it():
    with pytest.raises(jb.BlockExecutionError, match="Write / between folders"):
        blocks.ReadTableBlock()(path=r"exports\sales.csv")


def test_a_database_on_a_share_has_no_server_in_its_uri():
    uris = [_uri_of(PureWindowsPath(each)) for each in (r"\\office\data\a b.db", r"C:\data\a.db")]
    assert uris == ["file:////office/data/a%20b.db", "file:///C:/data/a.db"]


def test_the_command_line_prints_into_a_code_page():
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "JUPYTER_BLOCKS_LANGUAGE": "zh"}
    done = subprocess.run([sys.executable, "-m", "jupyter_blocks.cli", "list"], env=environment, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"ReadTableBlock" in done.stdout and b"\\u" in done.stdout
