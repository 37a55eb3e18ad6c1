"""`Flow.open`: saving after each edit, and never over someone else's."""

import errno
import fcntl
import gc
import json
import resource
import subprocess
import sys

import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.formats.flow_file import file
from tests.formats.helpers import doubling, edit_file, outline


@pytest.fixture
def path(tmp_path):
    return tmp_path / "work.flow.json"


def ids_in(path):
    return list(json.loads(path.read_text())["nodes"])


def add_theirs(path):
    edit_file(path, lambda data: data["nodes"].update(theirs={"block": "EmptyBlock"}))


def test_each_edit_is_saved(path):
    flow, inner = jb.Flow.open(path), doubling()
    assert (flow.name, flow.path, flow._file.state, ids_in(path)) == ("work", path, "saved", [])
    for edit in (
        lambda: flow.add(blocks.EmptyBlock, "a"),
        lambda: flow.add(inner, "b", n=1),
        lambda: flow.connect(flow["a"], flow["b"]),
        lambda: flow["b"].configure(retries=1),
        lambda: inner["twice"].set(b=3),
        lambda: flow.remove("a"),
    ):
        edit()
        assert outline(jb.Flow.load(path)) == outline(flow)
    assert [each.name for each in path.parent.iterdir()] == [path.name]


def test_one_path_gives_one_flow_and_a_link_stays_a_link(path, monkeypatch):
    node = jb.Flow.open(path).add(blocks.EmptyBlock, "a")
    gc.collect()
    path.chmod(0o640)
    path.with_name("link").symlink_to(path)
    monkeypatch.chdir(path.parent)
    assert jb.Flow.open("link")["a"] is node
    jb.Flow.open("link").add(blocks.EmptyBlock, "b")
    assert (ids_in(path), path.stat().st_mode & 0o777) == (["a", "b"], 0o640)
    assert path.with_name("link").is_symlink()


def test_an_edit_on_the_canvas_survives_a_restart_and_the_cell_run_again(path):
    def cell(b=2):
        flow = jb.Flow.open(path)
        one, two = (flow.add(blocks.StoreValueBlock, id, input=n) for id, n in (("one", 1), ("two", 2)))
        flow.add(blocks.CalculatorBlock, "sum", operation="Add", a=one.outputs.output, b=b)
        return flow, two

    flow, two = cell()
    flow["sum"].set(a=two.outputs.output, b=10)
    path = path.rename(path.with_name("restarted.flow.json"))  # so that it is read afresh
    flow, _ = cell()
    assert flow.run()[flow["sum"].outputs.result] == 12
    cell(b=3)
    assert flow.run()[flow["sum"].outputs.result] == 5


def test_what_cannot_be_stored_is_told_once_and_given_again_by_its_cell(path):
    table = pd.DataFrame({"a": [1]})
    with pytest.warns(UserWarning, match=r"keep\.input.*DataFrame"):
        (flow := jb.Flow.open(path)).add(blocks.StoreValueBlock, "keep", input=table)
    flow.add(blocks.EmptyBlock)
    assert "keep.input" in flow._file.message
    assert jb.Flow.load(path).add(blocks.StoreValueBlock, "keep", input=table).values["input"] is table


@pytest.mark.parametrize(("answer", "ids"), [("overwrite", ["mine", "more"]), ("reload", ["theirs"])])
def test_a_change_by_someone_else_waits_for_an_answer(path, answer, ids):
    flow = jb.Flow.open(path)
    add_theirs(path)
    with pytest.warns(UserWarning, match="changed by someone else"):
        flow.add(blocks.EmptyBlock, "mine")
    flow.add(blocks.EmptyBlock, "more")
    with pytest.raises(jb.BlocksError, match="overwrite=True"):
        flow.save()
    assert jb.Flow.open(path) is flow
    assert (flow._file.state, ids_in(path)) == ("conflict", ["theirs"])
    getattr(flow._file, answer)()
    flow.add(blocks.EmptyBlock, "later")
    assert flow._file.state == "saved"
    assert ids_in(path) == [node.id for node in flow.nodes] == [*ids, "later"]


def test_opening_again_takes_in_a_change_when_nothing_would_be_lost(path):
    flow = jb.Flow.open(path)
    add_theirs(path)
    assert jb.Flow.open(path) is flow
    assert "theirs" in flow


def test_a_failed_save_keeps_the_edit_and_the_old_file(path):
    flow = jb.Flow.open(path)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000_000, limits[1]))  # as a full disk would
    try:
        with pytest.warns(UserWarning, match="cannot be saved"):
            flow.add(blocks.NoteBlock, "long", text="x" * 11_000_000)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (flow._file.state, ids_in(path), list(path.parent.iterdir())) == ("failed", [], [path])
    flow["long"].set(text="short")
    assert (flow._file.state, ids_in(path)) == ("saved", ["long"])


def test_a_kill_at_any_moment_leaves_a_whole_file(path):
    script = """if True:
        import itertools, sys, jupyter_blocks as jb
        note = jb.Flow.open(sys.argv[1]).add(jb.blocks.NoteBlock, "note", text="0" * 500_000)
        print(flush=True)
        for n in itertools.count():
            note.set(text=str(n % 10) * 500_000)
    """
    with subprocess.Popen([sys.executable, "-c", script, path], stdout=subprocess.PIPE) as writer:
        try:
            writer.stdout.readline()
            seen = set()
            while len(seen) < 10 and writer.poll() is None:  # each read is what a kill just then would have left
                seen.add(json.loads(path.read_bytes())["nodes"]["note"]["values"]["text"])
        finally:
            writer.kill()
    assert seen == {digit * 500_000 for digit in "0123456789"}
    assert jb.Flow.load(path)["note"].values["text"] in seen


def test_of_two_edits_at_once_one_is_saved_and_the_other_is_warned(tmp_path):
    script = """if True:
        import sys, warnings, jupyter_blocks as jb
        for line in sys.stdin:
            flow = jb.Flow.open(line.strip())
            print(flush=True)
            input()
            with warnings.catch_warnings(record=True, action="always") as caught:
                flow.add(jb.blocks.EmptyBlock, sys.argv[1])
            print("warned" if caught else sys.argv[1], flush=True)
    """
    paths = [tmp_path / f"{number}.flow.json" for number in range(40)]
    with started(script, "a") as one, started(script, "b") as other:

        def tell_both(line):
            for process in (one, other):
                print(line, file=process.stdin, flush=True)
            return sorted(process.stdout.readline().strip() for process in (one, other))

        for path in paths:
            tell_both(path)  # they also make the file at the same moment
            assert tell_both("") == [*ids_in(path), "warned"]
    assert sorted(tmp_path.iterdir()) == sorted(paths)


def started(script, *arguments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", script, *arguments], text=True, **pipes)


@pytest.mark.parametrize("afterwards", ["edit", "open"])
def test_a_save_under_way_is_left_alone_and_a_killed_one_is_cleared_up(path, afterwards, monkeypatch):
    script = """if True:
        import os, sys, jupyter_blocks as jb
        os.fsync = lambda _: input("in the middle\\n")
        jb.Flow().save(sys.argv[1])
    """
    monkeypatch.setattr(file, "PATIENCE", 0.02)
    doubling().save(path)
    own = path.with_name(f".{path.name}.mine.tmp")
    own.touch()
    with started(script, path) as writer:
        writer.stdout.readline()
        during = set(path.parent.iterdir())
        if afterwards == "edit":
            flow = jb.Flow.open(path)
            with pytest.warns(UserWarning, match="Another process is still writing it"):
                flow.add(blocks.EmptyBlock, "held up")
        writer.kill()
    assert (set(path.parent.iterdir()), len(during)) == (during, 4)
    if afterwards == "edit":
        flow.add(blocks.EmptyBlock, "next")
        assert {"held up", "next"} <= set(ids_in(path))
    else:
        jb.Flow.open(path)
    assert set(path.parent.iterdir()) == {path, own}


def test_a_drive_without_locks_is_still_saved_to(path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(fcntl, "flock", refuse)
    jb.Flow.open(path).add(blocks.EmptyBlock, "mine")
    assert (ids_in(path), list(path.parent.iterdir())) == (["mine"], [path])


def test_a_loaded_flow_is_saved_only_when_asked(path):
    doubling().save(path)
    flow = jb.Flow.load(path)
    flow.add(blocks.EmptyBlock, "new")
    assert (flow._file.state, "new" in ids_in(path)) == ("unsaved", False)
    flow.save()
    assert (flow._file.state, "new" in ids_in(path)) == ("saved", True)


def test_saving_an_open_flow_elsewhere_makes_a_copy(path):
    flow = jb.Flow.open(path)
    flow.save(copy := path.with_name("copy.flow.json"))
    flow.add(blocks.EmptyBlock, "a")
    assert (flow.path, ids_in(path), ids_in(copy)) == (path, ["a"], [])


def test_the_editors_save_does_not_replace_another_flow(path):
    doubling().save(path)
    flow = jb.Flow()
    assert (flow.path, flow._file.state) == (None, "unsaved")
    flow._file.attach(path)
    assert (flow._file.state, ids_in(path)) == ("conflict", ["n", "twice", "out"])
    flow._file.attach(other := path.with_name("other.flow.json"))
    flow.add(blocks.EmptyBlock, "a")
    assert (ids_in(other), jb.Flow.open(other)) == (["a"], flow)


def test_the_editors_open_runs_nothing_and_a_bad_file_changes_nothing(path):
    flow = jb.Flow()
    history = flow._workspace.history()
    flow.remove(flow.add(blocks.EmptyBlock, "removed"))
    flow.add(blocks.EmptyBlock, "mine")
    flow.auto_run = True
    doubling().save(path)
    good = path.read_text()
    edit_file(path, lambda data: data["links"].append({"from": ["n"], "to": ["gone"]}))
    with pytest.raises(jb.BlocksError, match="gone"):
        flow._file.replace_with(path)
    assert ([node.id for node in flow.nodes], flow.path) == (["mine"], None)
    path.write_text(good)
    flow._file.replace_with(path)
    history.undo()
    history.undo()
    assert ids_in(path) == ["n", "twice", "out"]
    flow["n"].set(value=4)
    assert (flow.name, flow.last_run, flow._file.is_unconfirmed) == ("Double", None, True)
    assert flow.run().outputs == {"doubled": [8]}
    assert not flow._file.is_unconfirmed


def test_another_tools_file_is_never_saved_over(path):
    path.write_text(content := '{"nodes": [{"id": "a", "type": "start"}]}')
    with pytest.warns(UserWarning, match="another tool's file"):
        flow = jb.Flow.open(path)
    flow.add(blocks.EmptyBlock)
    with pytest.raises(jb.BlocksError, match="holds something else"):
        flow.save()
    assert path.read_text() == content
