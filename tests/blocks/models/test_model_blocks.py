import json
import threading
import warnings

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.testing import Reply, ScriptedServer
from tests.paths import AUTOGPT

EXPORTS = AUTOGPT / "exports"
PERSON = {"name": "Who", "age": "Years"}
structured, listed = blocks.AIStructuredResponseGeneratorBlock(), blocks.AIListGeneratorBlock()
summarise, judge = blocks.AITextSummarizerBlock(), blocks.AIConditionBlock()


def said(request):
    return [message["content"] for message in request["messages"]]


def test_prompts_are_templates_only_when_there_are_values(server):
    server.add("<think>Easy.</think>\nOne", "Two")
    ask = blocks.AITextGeneratorBlock()
    outputs = ask(prompt="On {{ topic }}", sys_prompt="Be {{ mood }}", prompt_values={"topic": "ice", "mood": "<b>"})
    assert outputs["response"] == "One"
    assert [each["content"] for each in outputs["prompt"]] == ["Be <b>", "On ice", "One"]
    ask(prompt="Keep {{ this }}")
    assert [said(each) for each in server.requests] == [["Be <b>", "On ice"], ["Keep {{ this }}"]]


def test_cut_text_is_given_with_a_remark(server):
    server.add(Reply("It was a dark and", cut=True))
    flow = jb.Flow()
    node = flow.add(blocks.AITextGeneratorBlock, "ask", prompt="A story", max_tokens=5)
    run = flow.run()
    assert run[node.outputs.response] == "It was a dark and" and "cut at the length limit" in run.notes["ask"]
    assert server.requests[0]["max_tokens"] == 5


def test_a_conversation_goes_on_from_its_own_output(server):
    server.add("Hello, Ada.", "Ada.")
    talk = blocks.AIConversationBlock()
    talk(messages=talk(messages=["I am Ada."])["prompt"], prompt="Who am I?")
    assert [each["role"] for each in server.requests[1]["messages"]] == ["user", "assistant", "user"]
    assert said(server.requests[1]) == ["I am Ada.", "Hello, Ada.", "Who am I?"]


@pytest.mark.parametrize(
    ("block", "inputs", "message"),
    [
        (blocks.AIConversationBlock(), {}, "nothing to ask"),
        (blocks.AIConversationBlock(), {"messages": ["Hi", 3]}, "messages.1: A message is text"),
        (blocks.AIConversationBlock(), {"messages": [{"role": "usr", "content": "Hi"}]}, "Did you mean 'user'"),
        (blocks.AITextGeneratorBlock(), {"prompt": "{{ x.__class__ }}", "prompt_values": {"x": 1}}, "may not use"),
        (listed, {"focus": " "}, "nothing to list"),
        (summarise, {"text": " "}, "nothing to summarise"),
        (summarise, {"text": "word " * 9000, "max_tokens": 16}, "over 500 requests"),
    ],
)
def test_bad_input_costs_no_request(server, block, inputs, message):
    with pytest.raises(jb.BlockExecutionError, match=message):
        block(**inputs)
    assert server.requests == []


def test_reasoning_with_braces_then_fenced_json_is_taken_at_the_first_try(server):
    server.add('The keys are {name, age}.\n```json\n{"age": 36, "name": "Ada", "mood": "fine"}\n```')
    assert structured(prompt="Ada is 36", expected_format=PERSON)["response"] == {"name": "Ada", "age": 36}
    assert len(server.requests) == 1 and '"age": <Years>}' in said(server.requests[0])[0]


def test_a_structured_reply_is_asked_for_again_with_the_complaint(server):
    server.add('{"name": "Ada"}', Reply('{"name": "Ada", "age": 3} or rather', cut=True), '{"name": "Ada", "age": 36}')
    assert structured(prompt="Ada is 36", expected_format=PERSON)["response"]["age"] == 36
    assert 'These keys are missing: "age"' in said(server.requests[1])[-1]
    assert "cut at the length limit" in said(server.requests[2])[-1]
    server.respond = lambda request: "Sorry."
    with pytest.raises(jb.BlockExecutionError, match=r"attempts: 2\). The reply holds no JSON. The last was: Sorry"):
        structured(prompt="Ada is 36", expected_format=PERSON, retry=2)
    assert len(server.requests) == 5


def test_lists_of_records_in_json_mode(server):
    people = [{"name": "Ada", "age": 36}, {"name": "Bo", "age": None}]
    server.add('{"items": [{"name": "Ada", "age": 36}, {"name": "Bo"}]}', json.dumps({"items": people}))
    outputs = structured(prompt="Ada, Bo", expected_format=PERSON, list_result=True, force_json_output=True)
    assert outputs["response"] == people and "1: These keys are missing" in said(server.requests[1])[-1]
    assert server.requests[0]["response_format"] == {"type": "json_object"}


def test_history_is_shortened_to_fit(server, capsys):
    too_long = Reply("Over the context window.", status=400)
    server.respond = lambda request: too_long if len(request["messages"]) > 4 else "{}"
    history = [{"role": "user", "content": str(number)} for number in range(8)]
    structured(prompt="Now", expected_format={}, conversation_history=history)
    assert said(server.requests[-1])[1:] == ["6", "7", "Now"] and "oldest messages" in capsys.readouterr().out
    with pytest.raises(jb.BlockExecutionError, match="too long"):
        structured(prompt="Now", expected_format={}, conversation_history=history, compress_prompt_to_fit=False)


def test_a_list_streams_its_items(server):
    server.add('[{"a": 1}]', "Sure: ['Gentoo', 'King',]")
    flow = jb.Flow()
    node = flow.add(listed, focus="penguins", source_data="Gentoo and King")
    run = flow.run()
    assert run.values(node.outputs.list_item) == run[node.outputs.generated_list] == ["Gentoo", "King"]
    assert "Gentoo and King" in said(server.requests[0])[1] and "0: Must be text" in said(server.requests[1])[-1]


@pytest.mark.parametrize("words", [[f"w{n} " for n in range(50)], [chr(0x4E00 + n) for n in range(50)]])
def test_a_long_text_is_summarised_in_overlapping_pieces(server, words):
    server.add("one", "two", "three", "all")
    assert summarise(text="".join(words), max_tokens=20, chunk_overlap=5)["summary"] == "all"
    pieces = ["".join(words[start : start + 20]) for start in (0, 15, 30)]
    assert [said(each)[1] for each in server.requests] == [*pieces, "one\n\ntwo\n\nthree"]


def test_summaries_that_do_not_shrink_end(server):
    server.respond = lambda request: "long " * 30
    with pytest.raises(jb.BlockExecutionError, match="no shorter"):
        summarise(text="word " * 30, max_tokens=20, chunk_overlap=0)
    assert len(server.requests) == 2


def test_a_condition_routes_its_value(server):
    server.add("**True.**", "<think>true?</think>No, it is a fish.", "It has no wings.\nAnswer: false")
    assert judge(input_value=[1], condition="c") == {"result": True, "yes_output": [1]}
    assert judge(input_value="cod", condition="c", no_value=0) == {"result": False, "no_output": 0}
    assert judge(input_value="cod", condition="c", yes_value=1) == {"result": False, "no_output": "cod"}


@pytest.mark.parametrize("reply", ["That is not true.", "No idea", "true or false", "True. Well, false.", "Maybe"])
def test_an_unclear_verdict_is_an_error(server, reply):
    server.add(reply)
    with pytest.raises(jb.BlockExecutionError, match="neither true nor false"):
        judge(input_value=1, condition="c")


def test_eight_are_asked_at_once_and_failures_go_aside_in_order(server):
    together = threading.Barrier(8)

    def respond(request):
        together.wait(30)
        return "No." if (text := said(request)[1]) == "3" else json.dumps({"n": int(text)})

    server.respond = respond
    flow = jb.Flow()
    each = flow.add(blocks.StepThroughItemsBlock, items=[str(number) for number in range(8)])
    node = flow.add(structured, "ask", prompt=each.outputs.item, expected_format={"n": "It"}, retry=1)
    flow.add(blocks.AgentOutputBlock, name="failed", value=node.configure(concurrency=8).outputs.error)
    run = flow.run()
    assert run.values(node.outputs.response["n"]) == [0, 1, 2, 4, 5, 6, 7] and len(run.outputs["failed"]) == 1
    assert run.tokens["ask"].reply == 7 * 2 + 1


@pytest.mark.skipif(not EXPORTS.exists(), reason="AutoGPT's exports are not beside the checkout")
def test_model_nodes_of_real_exports_are_ready_to_run():
    found = 0
    for path in EXPORTS.glob("*.json"):
        with warnings.catch_warnings(action="ignore"):
            flow = jb.Flow.load(path)
        ids = {node.id for node in flow.nodes if jb.BlockCategory.AI in node.block.categories}
        assert [str(each) for each in flow.problems() if each.node_id in ids] == []
        found += len(ids)
    assert found == 5


@pytest.mark.parametrize(
    ("block", "values", "older"),
    [
        (blocks.AIStructuredResponseGeneratorBlock, {"prompt": "Ada is 36", "expected_format": PERSON}, "retry"),
        (blocks.AIListGeneratorBlock, {"focus": "towns"}, "max_retries"),
    ],
)
def test_retries_count_as_on_a_node_and_the_older_pin_counts_attempts(block, values, older):
    for given, attempts in [({}, 3), ({"retries": 0}, 1), ({older: 2}, 2), ({older: 5, "retries": 1}, 2)]:
        with ScriptedServer(*["..."] * 5) as server, pytest.raises(jb.BlockExecutionError, match="No usable reply"):
            block()(**values, **given)
        assert len(server.requests) == attempts
