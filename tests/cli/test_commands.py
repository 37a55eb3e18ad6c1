import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.cli import main
from tests.formats.helpers import document, doubling, outline, unique

OWN_BLOCKS = """
import os, threading, jupyter_blocks as jb

@jb.block(test_input={"text": "a"}, test_output=("result", "A"))
def shout_aloud(text: str) -> str:
    print("about to shout")
    os.system("echo from a program")
    return text.upper()

@jb.block
def wait_for_ever() -> None:
    threading.Event().wait()
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    doubling().save("double.flow.json")


@pytest.fixture
def command(capfd):
    def call(*arguments):
        return main(arguments), *capfd.readouterr()

    return call


def started(*arguments):
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(["jupyter", "blocks", *arguments], env=environment, **pipes)


def echoing(block=blocks.AgentInputBlock, **values):
    flow = jb.Flow()
    given = flow.add(block, "given", name="x", **values)
    flow.add(blocks.AgentOutputBlock, "out", name="x", value=given.outputs.result)
    flow.save("echo.flow.json")
    return flow


def test_standard_output_is_only_json_also_with_blocks_that_were_imported_when_it_was_saved(monkeypatch):
    Path("own_blocks.py").write_text(OWN_BLOCKS)
    monkeypatch.syspath_prepend(".")
    flow = echoing()
    shout = flow.add(__import__("own_blocks").shout_aloud, "shout", text=flow["given"].outputs.result)
    flow["out"].set(value=shout.outputs.result)
    flow.save()
    process = started("run", "echo.flow.json", "--input", "x=å=1", "--blocks", "own_blocks.py")
    out, err = process.communicate()
    assert (process.returncode, json.loads(out)) == (0, {"x": ["Å=1"]})
    assert all(text in err for text in ("shout | about to shout", "from a program", "[3/3] out: completed"))


def test_an_interrupt_stops_the_run_and_is_recorded(command):
    Path("own.py").write_text(OWN_BLOCKS)
    Path("wait.flow.json").write_text(json.dumps(document({"wait": {"block": "wait_for_ever"}})))
    process = started("run", "wait.flow.json", "--blocks", "own.py")
    assert "wait: running" in process.stderr.readline()
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert "cancelled" in command("history", "wait.flow.json")[1]


@pytest.mark.parametrize(
    ("block", "stored", "text", "value"),
    [
        (blocks.AgentInputBlock, None, '[1, {"a": null}]', [1, {"a": None}]),
        (blocks.AgentInputBlock, None, "007", "007"),
        (blocks.AgentInputBlock, None, "NaN", "NaN"),
        (blocks.AgentInputBlock, "text", "1.10", "1.10"),
        (blocks.AgentShortTextInputBlock, None, "true", "true"),
        (blocks.AgentNumberInputBlock, None, "12345678901112131", 12345678901112131),
        (blocks.AgentDateInputBlock, None, "2024-02-29", "2024-02-29"),
    ],
)
def test_an_input_becomes_what_its_node_wants(command, block, stored, text, value):
    echoing(block, value=stored)
    status, out, err = command("run", "echo.flow.json", "-i", f"x={text}", "--quiet")
    assert (status, json.loads(out), err) == (0, {"x": [value]}, "")


def test_a_whole_number_with_a_point_between_thousands_is_refused(command):
    echoing(blocks.AgentNumberInputBlock)
    status, _, err = command("run", "echo.flow.json", "-i", "x=250.000")
    assert status != 0 and "x: Write 250 or 250000, with no point." in err


def test_a_table_is_printed_as_rows_and_a_typed_path_is_the_shells(command):
    Path("rows.csv").write_text("day,n\n2024-01-02,1.5\n2024-01-03,\n")
    flow = echoing()
    flow["out"].set(value=flow.add(blocks.ReadTableBlock, path=flow["given"].outputs.result).outputs.table)
    flow.save("elsewhere/table.flow.json")
    [rows] = json.loads(command("run", "elsewhere/table.flow.json", "-i", "x=rows.csv")[1])["x"]
    assert [(row["day"][:10], row["n"]) for row in rows] == [("2024-01-02", 1.5), ("2024-01-03", None)]


def test_bins_and_periods_are_printed_as_a_table_shows_them(command):
    pd.DataFrame({"bin": [pd.Interval(0, 2)], "month": pd.Period("2026-01")}).to_parquet("bins.parquet")
    flow = echoing()
    flow["out"].set(value=flow.add(blocks.ReadTableBlock, path=flow["given"].outputs.result).outputs.table)
    flow.save("bins.flow.json")
    [rows] = json.loads(command("run", "bins.flow.json", "-i", "x=bins.parquet")[1])["x"]
    assert rows == [{"bin": "(0, 2]", "month": "2026-01"}]


def test_a_secret_input_is_not_printed(command):
    echoing(secret=True)
    status, *printed = command("run", "echo.flow.json", "-i", "x=hush-command")
    assert status == 0
    assert "hush" not in "".join(printed)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run double.flow.json", "n.value: The input 'n' has no value"),
        ("run double.flow.json -i n=two", "twice: The input a takes float"),
        ("run double.flow.json -i nn=2", "Did you mean 'n'?"),
        ("run double.flow.json -i 2", "name=value"),
        ("run double.flow.json --blocks absent.py", "absent.py"),
        ("check absent.flow.json", "absent.flow.json cannot be opened"),
        ("history absent.flow.json", "no file absent.flow.json"),
        ("show EmptyBlok", "Did you mean 'EmptyBlock'?"),
        ("convert double.flow.json double.flow.json", "--force"),
        ("convert double.flow.json out.png", "--to"),
    ],
)
def test_a_failure_is_a_message_and_a_status(command, arguments, message):
    status, _, err = command(*arguments.split())
    assert status == 1
    assert message in err


def test_a_notebooks_block_is_asked_for_as_a_python_file(command):
    Path("own.flow.json").write_text(json.dumps(document({"own": {"block": "defined_in_a_cell"}})))
    Path("own.ipynb").write_text("{}")
    assert "--blocks" in command("run", "own.flow.json")[2]
    assert "into a .py file" in command("run", "own.flow.json", "--blocks", "own.ipynb")[2]


def test_a_review_needs_approve(command):
    flow = jb.Flow()
    flow.add(blocks.HumanInTheLoopBlock, "ask", data=1, name="Ask")
    flow.save("ask.flow.json")
    status, _, err = command("run", "ask.flow.json")
    assert (status, "--approve: ask" in err) == (1, True)
    assert command("run", "ask.flow.json", "--approve")[0] == 0


def test_check_lists_problems_and_runs_nothing(command):
    status, out, _ = command("check", "double.flow.json")
    assert (status, out.splitlines()[-1]) == (0, "A run needs these inputs: n.")
    Path("bad.flow.json").write_text(json.dumps(document({"a": {"block": "Absent"}, "b": {"block": "TextReplace"}})))
    status, out, _ = command("check", "bad.flow.json")
    assert (status, [line.split(":")[0] for line in out.splitlines()]) == (1, ["a", "b.text", "b.old"])
    assert command("history", "double.flow.json", "--json")[1] == "[]\n"


def test_history_shows_runs_with_their_errors(command):
    for value in ("1", "one"):
        command("run", "double.flow.json", "-i", f"n={value}")
    assert [run["status"] for run in json.loads(command("history", "double.flow.json", "--json")[1])] == [
        "failed",
        "completed",
    ]
    summary, error = command("history", "double.flow.json", "-n", "1")[1].splitlines()
    assert "failed" in summary
    assert "twice: " in error


def test_convert_writes_each_format(command):
    Path("steps.json").write_text('{"nodes": [{"id": "a", "type": "Empty"}]}')
    flow = jb.Flow.load("steps.json")
    assert [command("convert", "steps.json", f"out{end}")[0] for end in (".flow.json", ".py", ".svg")] == [0] * 3
    assert outline(jb.Flow.load("out.flow.json")) == outline(flow)
    assert Path("out.py").read_text() == flow.to_python() == command("convert", "steps.json", "--to", "python")[1]
    assert Path("out.svg").read_text().startswith("<svg")
    assert command("convert", "steps.json")[1] == Path("out.flow.json").read_text()


def test_list_and_show(command):
    assert [line.split()[0] for line in command("list", "EmptyBlock", "step")[1].splitlines()] == ["EmptyBlock"]
    assert "round_result" in command("show", "CalculatorBlock")[1]
    assert "a" in json.loads(command("show", "CalculatorBlock", "--json")[1])["input_schema"]["required"]


def test_test_runs_the_examples_of_the_given_blocks(command):
    good, bad, bare = unique("good"), unique("bad"), unique("bare")
    example = "@jb.block(test_input={{}}, test_output=('result', 1))\ndef {}() -> int: return {}\n"
    source = example.format(good, 1) + example.format(bad, 2) + f"@jb.block\ndef {bare}() -> int: ..."
    Path("mine.py").write_text(f"import jupyter_blocks as jb\n{source}")
    status, out, _ = command("test", "--blocks", "mine.py")
    assert (status, out.splitlines()[-1]) == (1, "1 passed, 1 failed, 1 without an example.")
    assert "should be result=1, but is result=2" in out
    assert command("test", good, "EmptyBlock")[0] == 0


def test_demo_copies_the_examples_but_not_over_edits(command):
    assert command("demo", "--no-open")[0] == 0
    Path("jupyter-blocks-examples/tour.ipynb").write_text("my edits")
    Path("jupyter-blocks-examples/penguins.csv").unlink()
    command("demo", "--no-open")
    assert Path("jupyter-blocks-examples/tour.ipynb").read_text() == "my edits"
    assert Path("jupyter-blocks-examples/penguins.csv").exists()


def test_demo_hands_other_options_to_jupyterlab():
    out, _ = started("demo", "--port", "9123", "--show-config-json").communicate()
    assert "9123" in out
    assert "/lab/tree/tour.ipynb" in out
    assert not Path("9123").exists()


def test_sweep_prints_a_table(command):
    status, out, err = command("sweep", "double.flow.json", "--vary", "n=1..2,=x")
    lines = out.splitlines()
    assert (status, lines[:3], lines[3][:5]) == (1, ["n,doubled,error", "1,2.0,", "2,4.0,"], "'=x,,")
    assert err.endswith("3 of 3 combinations done. Failed: 1.\n")
    arguments = ["-i", "n=5", "-v", "twice.b=3", "-c", "x=twice.result", "--json", "-q"]
    status, out, err = command("sweep", "double.flow.json", *arguments)
    assert (status, json.loads(out), err) == (0, [{"b": 3, "x": 15, "error": None}], "")
    assert "names no pin" in command("sweep", "double.flow.json", "-v", "m=1")[2]
