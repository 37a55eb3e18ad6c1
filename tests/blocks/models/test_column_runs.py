"""AI columns over many rows: the pace, the limits, and what is kept."""

import json
import subprocess
import sys
import threading
import time
from collections.abc import Iterator

import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.ai import pacing
from jupyter_blocks.cli import main
from jupyter_blocks.testing import Reply
from tests.widgets.helpers import command, wait_until

ASKING = {"prompt": "{{ n }}", "columns": [{"name": "twice", "type": "integer"}]}


def number_in(request):
    return int(request["messages"][1]["content"])


def doubling(request):
    return json.dumps({"twice": 2 * number_in(request)})


def rows(count):
    return pd.DataFrame({"n": range(count)})


def flow_of(count, *, cache=False, **inputs):
    flow = jb.Flow("Doubles")
    flow.cache = cache
    return flow, flow.add(blocks.AIColumnsBlock, "ask", table=rows(count), **ASKING, **inputs)


def answers(flow):
    return flow.run()[flow["ask"].outputs.table]["twice"].dropna().tolist()


def test_requests_go_side_by_side_up_to_the_limit_and_rows_keep_their_order(server):
    together, under_way, most = threading.Barrier(3, timeout=60), set(), []

    def respond(request):
        under_way.add(number_in(request))
        most.append(len(under_way))
        together.wait()
        under_way.remove(number_in(request))
        return doubling(request)

    server.respond = respond
    flow, node = flow_of(9)
    node.configure(concurrency=3)
    assert answers(flow) == list(range(0, 18, 2)) and max(most) == 3


def test_a_busy_server_holds_back_every_request_and_costs_no_attempt(server):
    together, arrivals = threading.Barrier(2, timeout=60), []

    def respond(request):
        arrivals.append(time.monotonic())
        if len(arrivals) > 2:
            return doubling(request)
        together.wait()
        return Reply("Slow down", status=429, retry_after=0.3 if number_in(request) == 0 else 0)

    server.respond = respond
    assert answers(flow_of(4, concurrency=2, retries=0)[0]) == [0, 2, 4, 6]
    assert min(arrivals[2:]) - arrivals[1] >= 0.3


@pytest.mark.parametrize(
    ("reply", "inputs", "message", "most"),
    [
        (Reply("Bad key", status=401), {}, "refused the key", 2),
        (Reply("No credit", status=402), {}, "No credit", 2),
        ("0", {"model": "scriptd"}, "no model 'scriptd'", 2),
        (Reply("Used up", status=429, retry_after=86_400), {}, "Used up.*86,400 s", 2),
        (Reply("Busy", status=429, retry_after=0), {}, "Busy", 18),
        (Reply("Odd option", status=400), {}, "No row got a reply.*Odd option", 11),
    ],
)
def test_a_fault_that_every_row_would_meet_stops_the_run(server, monkeypatch, reply, inputs, message, most):
    monkeypatch.setattr(pacing, "LEAST_SHARE", 0)
    server.respond = lambda _: reply
    with pytest.raises(jb.FlowError, match=message):
        flow_of(500, concurrency=2, **inputs)[0].run()
    assert len(server.requests) <= most


def test_one_row_that_the_server_never_takes_costs_no_other(server):
    refusals = {1: Reply("Request too large", status=429), 2: Reply("The context length is exceeded", status=400)}
    server.respond = lambda request: refusals.get(number_in(request)) or doubling(request)
    assert answers(flow_of(4, concurrency=1)[0]) == [0, 6] and len(server.requests) == 4


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after-ms": "250", "retry-after": "1"}, 0.25),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"retry-after": "soon"}, None),
        ({"retry-after": "nan"}, None),
    ],
)
def test_the_ways_to_name_a_wait(headers, seconds):
    assert pacing.retry_after(headers) == seconds


def test_a_server_may_refuse_the_schema_or_drop_a_connection(server):
    server.add(Reply("json_schema is unknown here", status=400), Reply(drop=True), "0")
    assert answers(flow_of(1)[0]) == [0]
    assert ["response_format" in request for request in server.requests] == [True, False, False]


def test_a_limit_gives_what_there_is_with_a_warning_and_the_next_run_goes_on(server):
    server.respond = doubling
    flow, node = flow_of(10, cache=True, max_requests=4)
    assert answers(flow) == [0, 2, 4, 6] and len(server.requests) == 4
    assert flow.last_run.warnings == [
        "ask: Stopped at the limit of 4 requests. 6 of 10 rows have no answer: see the column 'error'."
    ]
    assert flow.last_run[node.outputs.table]["error"][9].startswith("Not asked")
    assert len(answers(flow)) == 8 and not flow.last_run.cached
    node.set(max_requests=None, max_total_tokens=1, concurrency=1)
    assert len(answers(flow)) == 9 and "tokens" in flow.last_run.warnings[0]
    assert len(answers(flow)) == 10 == len(server.requests) and not flow.last_run.warnings


def test_a_limit_holds_for_a_whole_stream_and_is_told_through_a_sub_flow(server):
    def tables() -> Iterator[pd.DataFrame]:
        yield from (rows(2), rows(2) + 2, rows(2) + 4)

    server.respond = doubling
    flow = jb.Flow()
    table = flow.add(blocks.AgentInputBlock, name="table").outputs.result
    node = flow.add(blocks.AIColumnsBlock, "ask", table=table, max_requests=3, **ASKING)
    flow.add(blocks.AgentOutputBlock, name="answered", value=node.outputs.table)
    outer = jb.Flow()
    outer.add(flow, "inner", table=outer.add(tables).outputs.result)
    assert outer.run().warnings[0].startswith("inner: ask: Stopped at the limit of 3")
    assert len(server.requests) == 3


def test_only_missing_rows_are_asked_after_a_stop_a_failure_or_a_new_row(server):
    go_on = threading.Event()
    server.respond = lambda request: Reply(doubling(request), hold=go_on if number_in(request) == 3 else None)
    flow, node = flow_of(6, cache=True, concurrency=1, retries=0)
    run = flow.start()
    wait_until(lambda: len(server.requests) == 4)
    run.cancel()
    assert run.wait().status == "cancelled" and node.outputs.table not in run
    go_on.set()
    server.add("no idea")
    assert answers(flow) == [0, 2, 4, 8, 10] and "3 of 6 rows were kept" in flow.last_run.notes["ask"]
    node.set(table=rows(7).iloc[::-1])
    assert answers(flow) == [12, 10, 8, 6, 4, 2, 0]
    assert [number_in(each) for each in server.requests] == [0, 1, 2, 3, 3, 4, 5, 6, 3]
    for change in (node.invalidate, lambda: node.set(sys_prompt="Be exact"), lambda: node.configure(cache=False)):
        server.requests.clear()
        change()
        assert len(answers(flow)) == len(server.requests) == 7


def test_run_for_a_new_node_throws_no_answer_away_unless_the_question_changed(server):
    go_on = threading.Event()
    server.add('{"twice": 0}', Reply('{"twice": 2}', hold=go_on), '{"twice": 0}')
    flow, ask = flow_of(2, concurrency=1)
    editor = jb.FlowEditor(flow)
    command(editor, "run")
    wait_until(lambda: len(server.requests) == 2)
    flow.add(blocks.SortRowsBlock, table=ask.outputs.table, by=["twice"])
    assert "ask is still asking the model" in command(editor, "run")["notice"]["text"]
    ask.set(table=rows(1))
    command(editor, "run")
    assert flow.last_run.wait()[ask.outputs.table]["twice"].tolist() == [0]
    go_on.set()


def test_no_secret_is_kept(server, blocks_home):
    def notes(word: str) -> pd.DataFrame:
        return pd.DataFrame({"note": [f"it is {word}", "harmless"]})

    server.respond = lambda request: json.dumps({"copy": request["messages"][1]["content"]})
    flow = jb.Flow()
    flow.cache = True
    word = flow.add(blocks.AgentInputBlock, name="word", secret=True).outputs.result
    table = flow.add(notes, word=word).outputs.result
    flow.add(blocks.AIColumnsBlock, table=table, prompt="{{ note }}", columns=[{"name": "copy"}])
    flow.run({"word": "s3same-oil"})
    kept = b"".join(file.read_bytes() for file in blocks_home.rglob("*") if file.is_file())
    assert b"harmless" in kept and b"s3same-oil" not in kept and b"sk-made-up" not in kept


def test_the_command_line_goes_on_after_a_kill_and_warns_of_a_limit(server, tmp_path, monkeypatch, capfd):
    go_on = threading.Event()
    server.respond = lambda request: Reply(doubling(request), hold=go_on if number_in(request) == 4 else None)
    rows(8).to_csv("n.csv", index=False)
    flow = jb.Flow.open("doubles.flow.json")
    table = flow.add(blocks.ReadTableBlock, path="n.csv").outputs.table
    node = flow.add(blocks.AIColumnsBlock, "ask", table=table, concurrency=1, **ASKING)
    flow.add(blocks.AgentOutputBlock, name="doubles", value=node.outputs.table)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_MODEL", "scripted")
    arguments = ["run", "doubles.flow.json", "--cache"]
    with subprocess.Popen([sys.executable, "-m", "jupyter_blocks.cli", *arguments]) as process:
        try:
            wait_until(lambda: len(server.requests) == 5)
        finally:
            process.kill()
    go_on.set()
    node.set(max_requests=3)
    capfd.readouterr()
    assert main(arguments) == 0
    printed, told = capfd.readouterr()
    assert [number_in(each) for each in server.requests[5:]] == [4, 5, 6]
    assert "Warning: ask: Stopped at the limit of 3 requests. 1 of 8 rows" in told and "Not asked" in printed
