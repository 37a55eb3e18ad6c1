import json
import threading

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.testing import Reply
from tests.widgets.helpers import act, alerts_in, labelled, pick, press, wait_until, words_of


@jb.block
def plus(a: int, b: int) -> int:
    """Adds two numbers."""
    return a + b


@jb.block(is_sensitive_action=True, effects={"writes_files"})
def post(to: str) -> str:
    return f"posted to {to}"


def agent_with(*tools, **inputs):
    flow = jb.Flow("Errand")
    return flow, flow.add(blocks.AgentBlock, "agent", task="Do it", tools=list(tools), **inputs)


def last_said(server, count=1):
    return [each["content"] for each in server.requests[-1]["messages"][-count:]]


def test_split_and_parallel_calls_are_run_and_answered_by_id(server):
    calls = [("plus", {"a": 1000, "b": 2000}), ("plus", {"a": 30, "b": 40})]
    server.add(Reply("Two sums.", calls=calls), "3000 and 70.")
    flow, agent = agent_with(plus)
    run = flow.run()
    assert run[agent.outputs.answer] == "3000 and 70."
    assert run.values(agent.outputs.log) == [
        "Step 1: thinks: Two sums.",
        'Step 1: calls plus with {"a": 1000, "b": 2000}',
        "Step 1: plus gives: 3000",
        'Step 1: calls plus with {"a": 30, "b": 40}',
        "Step 1: plus gives: 70",
        "Step 2: answers: 3000 and 70.",
    ]
    asked, *results = server.requests[1]["messages"][2:]
    ids = [call["id"] for call in asked["tool_calls"]]
    assert [(each["tool_call_id"], each["content"]) for each in results] == list(zip(ids, ["3000", "70"], strict=True))
    assert server.requests[0]["tools"] == jb.ai.Toolbox([plus]).schemas()


def test_the_model_hears_of_its_mistakes_and_mends_them(server):
    server.add(
        Reply(calls=[("plus", {"a": 1, "bb": 2}), ("plus", '{"a": 1')]),
        Reply(calls=[("plus", {"a": 1, "b": 1})], cut=True),
        Reply(calls=[("plus", {"a": 1, "b": 2})]),
        "3",
    )
    flow, agent = agent_with(plus)
    assert flow.run()[agent.outputs.answer] == "3"
    history = server.requests[-1]["messages"]
    told = [each["content"] for each in history[2:] if each["role"] != "assistant"]
    assert (
        "no argument 'bb'" in told[0] and "cut off" in told[1] and "nothing was done" in told[2] and told[3:] == ["3"]
    )
    assert all(json.loads(call["function"]["arguments"]) is not None for call in history[2]["tool_calls"])


def test_a_model_without_native_calls_uses_json_actions(server):
    server.tools = "refused"
    server.add(
        "I will add them.",
        'Using {a, b}:\n```json\n{"action": "call_tool", "name": "plus", "args": {"a": 1, "b": 2}}\n```',
        '{"action": "finish", "answer": 3}',
    )
    flow, agent = agent_with(plus)
    run = flow.run()
    assert run[agent.outputs.answer] == "3" and "JSON actions" in run.notes["agent"]
    assert ["tools" in each for each in server.requests] == [True, False, False, False]
    assert "Adds two numbers." in server.requests[-1]["messages"][0]["content"]
    assert "Which action comes next?" in server.requests[1]["messages"][-1]["content"]
    assert last_said(server)[0].startswith("Result of plus: 3\n\nIf that settles the task")
    assert run.values(agent.outputs.log)[0] == "Step 1: says: I will add them."
    agent.set(tool_calls="native")
    assert "takes no native tool calls" in flow.run(check=False).errors[0].message


def test_a_server_that_silently_ignores_tools_is_found_out(server):
    server.tools = "ignored"
    server.add("I cannot add.", "I", '{"action": "call_tool", "name": "plus", "args": {"a": 1, "b": 2}}', "It is 3.")
    flow, agent = agent_with(plus)
    run = flow.run()
    assert run[agent.outputs.answer] == "It is 3." and "JSON actions" in run.notes["agent"]
    assert [each.get("max_tokens") for each in server.requests] == [None, 1, None, None]


def test_a_call_written_as_text_is_made_but_other_json_is_an_answer(server):
    server.add(
        '<tool_call>{"name": "plus", "arguments": {"a": 2, "b": 2}}</tool_call>', '{"name": "Ada", "action": "run"}'
    )
    assert blocks.AgentBlock()(task="Do it", tools=[plus])["answer"] == '{"name": "Ada", "action": "run"}'
    assert last_said(server) == ["Result of plus: 4"]


def test_the_limit_of_steps_ends_it(server):
    server.respond = lambda request: Reply(calls=[("plus", {"a": 1, "b": 1})])
    flow, agent = agent_with(plus, max_steps=3)
    run = flow.run(check=False)
    assert "no answer at step 3" in run.errors[0].message
    assert len(server.requests) == 3 and len(run.values(agent.outputs.log)) == 6


def test_steps_leave_the_log_pin_while_the_agent_works(server):
    heard = threading.Event()

    @jb.block
    def listen(line: str) -> str:
        heard.set()
        return line

    server.add(Reply(calls=[("plus", {"a": 1, "b": 2})]))
    server.respond = lambda request: str(heard.wait(30))
    flow, agent = agent_with(plus)
    flow.add(listen, line=agent.outputs.log)
    assert flow.run()[agent.outputs.answer] == "True"


def test_a_sensitive_tool_waits_for_review(server):
    server.add(Reply(calls=[("post", {"to": "Ada"}), ("post", {"to": "Bo"})]), "Done.")
    flow, agent = agent_with(plus, post)
    with pytest.raises(jb.FlowError, match="agent: AgentBlock needs approval"):
        flow.run()
    assert server.requests == []
    form, run = jb.BlockForm(agent), flow.start()
    wait_until(lambda: run.reviews)
    first = run.reviews[0]
    assert (first.node_id, first.inputs, agent.status) == ("agent/post", {"to": "Ada"}, "review")
    first.reject("Not her.")
    wait_until(lambda: run.reviews and labelled(form, "To") and labelled(form, "To")[0].value == "Bo")
    press(form, "Approve")
    assert run.wait().status == "completed"
    rejected, posted = last_said(server, 2)
    assert "A person rejected" in rejected and "Not her." in rejected and posted == "posted to Bo"


def test_review_and_effects_are_seen_through_flows(server):
    inner = jb.Flow("Mail")
    sent = inner.add(post, "send", to=inner.add(blocks.AgentInputBlock, name="to").outputs.result)
    inner.add(blocks.AgentOutputBlock, name="receipt", value=sent.outputs.result)
    flow, agent = agent_with(inner)
    assert agent.block.effects_for(agent.values) == {"network", "writes_files"}
    outer = jb.Flow()
    outer.add(flow, "errand")
    with pytest.raises(jb.FlowError, match="needs approval"):
        outer.run()
    server.add(Reply(calls=[("mail", {"to": "Ada"})]), "Done.", "Nothing to do.")
    places = []
    run = outer.run(approve=lambda review: places.append(review.node_id) or True)
    assert places == ["errand/agent/mail/send"] and last_said(server) == ["posted to Ada"]
    assert run.tokens["errand"].reply == 3
    agent.set(tools=[plus])
    assert outer.run().status == "completed"


def test_an_agent_that_calls_its_own_flow_comes_to_an_end(server):
    flow, agent = agent_with(plus)
    flow.add(blocks.AgentOutputBlock, name="answer", value=agent.outputs.answer)
    agent.set(tools=[flow])
    server.respond = lambda asked: (
        asked["messages"][-1]["content"] if len(asked["messages"]) > 2 else Reply(calls=[("errand", {})])
    )
    assert "5 deep" in flow.run().outputs["answer"][0]


def test_an_agent_follows_the_cell_that_defines_its_tool(server):
    def cell(number):
        names = {"jb": jb, "__name__": "__main__"}
        exec(f"@jb.block\ndef lucky_number() -> int:\n    return {number}", names)
        return names["lucky_number"]

    server.respond = lambda asked: (
        asked["messages"][-1]["content"] if len(asked["messages"]) > 2 else Reply(calls=[("lucky_number", {})])
    )
    flow, agent = agent_with(cell(7))
    assert flow.run()[agent.outputs.answer] == "7" and flow.update().fired == {}
    cell(8)
    assert agent.status == "stale" and flow.update()[agent.outputs.answer] == "8"


def test_tools_are_saved_by_name(server):
    @jb.block
    def weigh_flour(bags: int) -> int:  # of two blocks with one name, the id would be saved
        return bags * 25

    flow, _ = agent_with(weigh_flour, blocks.CalculatorBlock)
    flow.save("a.flow.json")
    loaded = jb.Flow.load("a.flow.json")
    assert loaded["agent"].values["tools"] == ["weigh_flour", "CalculatorBlock"]
    server.add("Done.")
    loaded.run()
    assert [each["function"]["name"] for each in server.requests[0]["tools"]] == ["weigh_flour", "calculator"]


def test_tools_are_picked_in_the_form():
    form = jb.BlockForm(blocks.AgentBlock, task="Do it")
    assert list(form.errors) == ["tools"]
    offered = labelled(form, "Add a tool")[0].options
    assert "Calculator" in offered and not {"Filter rows", "Agent", "Note"} & {*offered}
    pick(form, "Add a tool", "Calculator"), pick(form, "Add a tool", "Post")
    assert form.value["tools"] == ["CalculatorBlock", "post"] and "Post Waits for review" in words_of(form)
    act(form, "remove", 0)
    assert (form.value["tools"], form.errors) == (["post"], {})
    form.value = {"task": "Do it", "tools": ["pluss"]}
    assert "Did you mean 'plus'" in alerts_in(form)[0]
