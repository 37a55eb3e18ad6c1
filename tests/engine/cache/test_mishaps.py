"""Whatever happens to the cache's files costs a firing and a note, and never the run."""

import os
import resource
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import jupyter_blocks as jb
from jupyter_blocks.store import history


def ramp(n: int, size: int = 10):
    return np.arange(size) + n


@pytest.fixture
def node(flow):
    flow.cache = True
    return flow.add(ramp, "ramp", n=1)


def entries(home):
    return sorted((home / "cache" / "results").iterdir())


@pytest.mark.parametrize("size", [10, 100_000])
def test_a_damaged_entry_is_made_anew(flow, node, blocks_home, size):
    node.set(n=2, size=size)
    flow.run()
    [other] = entries(blocks_home)
    node.set(n=1)
    flow.run()
    [file] = set(entries(blocks_home)) - {other}
    whole = file.read_bytes()
    flipped = [whole[:at] + bytes([whole[at] ^ 64]) + whole[at + 1 :] for at in (0, 15, 30, len(whole) - 1)]
    for content in (b"", b"junk", whole[:-1], bytes(len(whole)), other.read_bytes(), *flipped):
        file.write_bytes(content)
        run = flow.run()
        assert (run.fired, run.notes) == ({"ramp": 1}, {"ramp": "A kept result was damaged, and is made anew."})
        assert (run[node.outputs.result] == ramp(1, size)).all()
    run = flow.run()
    assert (run.cached, run.notes, run[node.outputs.result].flags.writeable) == ({"ramp": 1}, {}, True)


def test_a_disk_that_takes_no_more_costs_a_note_and_leaves_nothing(flow, node, blocks_home):
    node.set(size=10_000_000)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000_000, limits[1]))
    try:
        run = flow.run()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "cannot be used (File too large)" in run.notes["ramp"]
    assert (len(run[node.outputs.result]), entries(blocks_home)) == (10_000_000, [])


def test_a_folder_that_cannot_be_made_costs_a_note(flow, node, blocks_home):
    (blocks_home / "cache").write_text("in the way")
    node.invalidate()
    assert "cannot be used" in flow.run().notes["ramp"]


def test_a_read_only_cache_still_answers_and_can_be_forgotten(flow, node, blocks_home, monkeypatch):
    def refusing(*arguments, **_):
        raise OSError(30, "Read-only file system")

    flow.run()
    opening = os.open
    with monkeypatch.context() as patch:  # permissions would not stop root
        patch.setattr(os, "open", lambda path, flags, *rest: (refusing if flags & 3 else opening)(path, flags, *rest))
        for name in ("utime", "unlink", "replace"):
            patch.setattr(os, name, refusing)
        assert flow.run().cached == {"ramp": 1}
        node.invalidate()
        run = flow.run()
    assert (run.fired, "Read-only file system" in run.notes["ramp"]) == ({"ramp": 1}, True)


def test_the_least_recently_used_go_first_and_the_files_are_the_users_alone(flow, node, blocks_home):
    jb.settings.cache_size = "500 kB"
    for n in range(1, 12):
        assert node.set(n=n, size=10_000) and flow.run().fired
        assert node.set(n=1) and flow.run().cached
        assert sum(file.stat().st_size for file in entries(blocks_home)) <= 500_000
    assert [bool(node.set(n=n) and flow.run().cached) for n in (11, 10, 2)] == [True, True, False]
    node.set(size=100_000)
    assert flow.run().notes == {"ramp": "Not kept: it is larger than jb.settings.cache_size."}
    folder = blocks_home / "cache"
    assert {each.stat().st_mode & 0o077 for each in (folder, *folder.rglob("*"))} == {0}


def test_a_cache_of_another_user_is_not_read(flow, node, monkeypatch):
    flow.run()
    monkeypatch.setattr(os, "getuid", lambda: 54321)
    run = flow.run()
    assert (run.cached, "it belongs to another user" in run.notes["ramp"]) == ({}, True)


def test_two_kernels_share_it_while_they_write_trim_and_clear(blocks_home, monkeypatch):
    script = """
import sys, jupyter_blocks as jb
jb.settings.cache_size = 400_000
def items(): yield from range(60)
def text(x: int): return str(x) * 3_000
flow = jb.Flow()
flow.cache = True
node = flow.add(text, x=flow.add(items).outputs.result)
print("ready", flush=True)
sys.stdin.readline()
for turn in range(6):
    run = flow.run()
    assert run.values(node.outputs.result) == [text(x) for x in range(60)] and not run.notes, run.notes
    if turn == 2:
        flow.clear_cache()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    kernels = [subprocess.Popen([sys.executable, "-c", script], **pipes) for _ in "12"]
    assert [kernel.stdout.readline() for kernel in kernels] == ["ready\n"] * 2
    for kernel in kernels:
        print(file=kernel.stdin, flush=True)
    assert [kernel.communicate()[0] for kernel in kernels] == ["", ""]


def test_a_store_of_the_first_release_stays_as_it_is(flow, node, blocks_home):
    store = blocks_home / "store.sqlite"
    with closing(sqlite3.connect(store)) as connection:
        connection.executescript((Path(history.__file__).parents[2] / "tests/store/version-1.sql").read_text())
    before = store.read_bytes()
    assert [flow.run().cached, flow.run().cached] == [{}, {"ramp": 1}]
    assert (store.read_bytes(), len(history.runs_of(Path("/flows/old.flow.json")))) == (before, 1)
