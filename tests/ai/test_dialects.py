"""What real servers send beyond the protocol, and how they say no. The answers are modelled on theirs."""

import json

import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.blocks.conftest import Server
from tests.widgets.helpers import wait_until, words_of

PATH = "/v1/chat/completions"


class ChatServer(Server):
    def stream(self, *deltas, ending="stop", counted=0, model="m"):
        chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
        usage = {"prompt_tokens": counted, "completion_tokens": 1}
        chunks.append({"model": model, "choices": [{"index": 0, "finish_reason": ending}], "usage": usage})
        events = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
        self.serve(PATH, events + "data: [DONE]\n\n", Content_Type="text/event-stream")

    def refuse(self, status, body):
        self.serve(PATH, body if isinstance(body, str) else json.dumps(body), status)

    def sent(self, number):
        return json.loads(self.requests[number].body)


@pytest.fixture
def chat(no_model_is_set):
    with ChatServer() as server:
        jb.settings.ai_base_url, jb.settings.ai_model = f"http://{server.host}/v1", "m"
        yield server


def ask(prompt="Hi", **inputs):
    """The reply or the error, and the node's remarks."""
    flow = jb.Flow()
    node = flow.add(blocks.AITextGeneratorBlock, "ask", prompt=prompt, **inputs)
    run = flow.run(check=False)
    return run.errors[0].message if run.errors else run[node.outputs.response], run.notes.get("ask", "")


@jb.block
def count() -> int:
    return 3


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("The user greets me.\n</think>\n\nHello.", "Hello."),
        ("A greeting.</think>Hello.", "Hello."),
        ("</think>Hello.", "Hello."),
        ("Try\n```py\n1\n```\nyes</think>\nHello.", "Hello."),
        ([{"type": "thinking", "thinking": [{"type": "text", "text": "Hm"}]}, {"type": "text", "text": "Hi"}], "Hi"),
        ("It ends with </think> as a rule.", None),
        ("Like this:\n```\n</think>\n```", None),
        ("<answer>\n<reasoning>\nWhy.\n</reasoning>\n</answer>", None),
    ],
)
def test_reasoning_is_left_out_and_talk_of_it_is_not(chat, content, said):
    chat.stream({"content": content})
    assert ask() == (said or content, "")


@pytest.mark.parametrize(
    ("ending", "said", "remark", "requests"),
    [
        ("model_length", "First", "cut at the length limit", 1),
        ("MAX_TOKENS", "First", "cut at the length limit", 1),
        ("abort", "gave up before the reply ended (abort)", "", 2),
        ("error", "gave up before the reply ended (error)", "", 2),
        ("SAFETY", "declined", "", 1),
        ("repetition", "First", "may not be whole: the server ended it with 'repetition'", 1),
        ("eos", "First", "", 1),
    ],
)
def test_why_a_reply_ended(chat, ending, said, remark, requests):
    chat.stream({"content": "First"}, ending=ending)
    reply, remarks = ask(retry=2)
    assert said in reply and remark in remarks and bool(remark) == bool(remarks)
    assert len(chat.requests) == requests


def test_reasoning_and_signatures_go_back_with_the_results_of_calls(chat):
    signature = {"extra_content": {"google": {"thought_signature": "sig-1"}}}
    call = {"id": "c", "type": "function", "function": {"name": "count", "arguments": "{}"}, **signature}
    thought, sealed = {"type": "reasoning.text", "index": 0}, {"type": "reasoning.encrypted", "data": "xyz"}
    chat.stream(
        {"reasoning_content": "I must ", "reasoning_details": [thought | {"text": "I must "}]},
        {"reasoning_content": "count.", "reasoning_details": [thought | {"text": "count.", "signature": "s"}, sealed]},
        {"reasoning_content": None, "tool_calls": [call | {"index": 0}]},
        ending="tool_calls",
    )
    chat.stream({"content": "Three."})
    assert blocks.AgentBlock()(task="How many?", tools=[count])["answer"] == "Three."
    assert chat.sent(1)["messages"][2] == {
        "role": "assistant",
        "content": "",
        "tool_calls": [call],
        "reasoning_content": "I must count.",
        "reasoning_details": [thought | {"text": "I must count.", "signature": "s"}, sealed],
    }


@pytest.mark.parametrize(
    ("prompt", "counted", "is_cut"),
    [
        ("word " * 6000, 2050, True),
        ("企鹅不会飞" * 3000, 4095, True),
        ("17,4.5,north;" * 3000, 4095, True),
        ("Quite interesting. " * 2000, 4096, True),
        ("Quite interesting. " * 1365, 4096, False),
        ("word " * 6000, 6012, False),
        ("企鹅不会飞" * 3000, 7500, False),
        ("-" * 50_000, 800, False),
        ("word " * 6000, 0, False),
    ],
    ids=lambda value: str(value)[:8],
)
def test_a_prompt_that_the_server_cut_without_a_word_is_remarked_on(chat, prompt, counted, is_cut):
    chat.stream({"content": "Read."}, counted=counted)
    reply, remarks = ask(prompt)
    assert reply == "Read." and ("OLLAMA_CONTEXT_LENGTH" in remarks) == is_cut


def test_a_tables_rows_are_read_by_the_same_rules(chat):
    parts = [{"type": "thinking", "thinking": []}, {"type": "text", "text": '{"n": 1}'}]
    for ending in ("abort", "stop"):
        choice = {"message": {"content": parts}, "finish_reason": ending}
        chat.serve(PATH, json.dumps({"choices": [choice], "usage": {"prompt_tokens": 2048}}))
    flow, table = jb.Flow(), pd.DataFrame({"text": ["short", "word " * 6000]})
    inputs = {"prompt": "{{ text }}", "columns": [{"name": "n", "type": "integer"}], "concurrency": 1}
    node = flow.add(blocks.AIColumnsBlock, "ask", table=table, **inputs)
    run = flow.run()
    first, second = run[node.outputs.table].to_dict("records")
    assert "gave up" in str(first) and second["n"] == 1 and "OLLAMA_CONTEXT_LENGTH" in run.notes["ask"]


def test_the_scripted_server_never_seems_to_cut(server):
    server.add("Read.")
    assert ask("17,4.5,north;" * 3000) == ("Read.", "")


RESPONSES_ONLY = "This model is only supported in v1/responses and not in v1/chat/completions."


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("No endpoints found matching your data policy (Free model training).", 404),
        ("No allowed providers are available.", 404),
        ("The API deployment for this resource does not exist.", "DeploymentNotFound"),
        ("Your organization must be verified to use the model `m`.", "model_not_found"),
        ("This is not a chat model and thus not supported in the v1/chat/completions endpoint.", None),
        (RESPONSES_ONLY, None),
    ],
)
def test_a_404_is_told_in_the_servers_own_words(chat, words, code):
    chat.refuse(404, {"error": {"message": words, "code": code}})
    message, _ = ask()
    assert words in message and "has no model" not in message and "/v1." not in message


@pytest.mark.parametrize(
    ("status", "body", "ending"),
    [
        (404, "<html><body>nginx</body></html>", "ends in /v1. The server at HOST answered 404: Not Found"),
        (404, "404 page not found", "ends in /v1. The server at HOST answered 404: 404 page not found"),
        (404, {"error": "model 'm' not found, pull it"}, "has no model 'm'. It says: model 'm' not found, pull it"),
        (400, [{"error": {"message": "No such region."}}], "answered 400: No such region."),
        (400, {"error": {"message": "Provider error.", "metadata": {"raw": "Bad image."}}}, "error. Bad image."),
    ],
)
def test_the_words_are_found_in_each_shape_of_error(chat, status, body, ending):
    chat.refuse(status, body)
    assert ask()[0].replace(chat.host, "HOST").endswith(ending)


def test_a_model_that_stands_in_says_why(chat):
    chat.refuse(404, {"error": {"message": RESPONSES_ONLY}})
    chat.stream({"content": "Hello."})
    assert ask(model="pro") == ("Hello.", f"Used m, as the server refused pro: {RESPONSES_ONLY}")


def test_a_404_over_tools_leads_to_json_actions(chat):
    chat.refuse(404, {"error": {"message": "No endpoints found that support tool use.", "code": 404}})
    chat.stream({"content": '{"action": "finish", "answer": "None."}'})
    assert blocks.AgentBlock()(task="How many?", tools=[count])["answer"] == "None."
    assert "tools" not in chat.sent(1)


def test_the_node_names_the_model_that_answered(chat):
    chat.stream({"content": "Hello."}, counted=9, model="smol")
    flow = jb.Flow()
    form = jb.BlockForm(flow.add(blocks.AITextGeneratorBlock, prompt="Hi", model="huge"))
    flow.run()
    wait_until(lambda: "smol: 9 tokens in" in words_of(form))


def test_every_array_in_a_tools_schema_has_items():
    @jb.block
    def move(to: tuple[float, float], stops: list[tuple[str, int]] | None = None, rest: tuple[()] = ()) -> str:
        return f"{to} {stops}"

    toolbox = jb.ai.Toolbox([move])
    to, stops, rest = toolbox.schemas()[0]["function"]["parameters"]["properties"].values()
    assert (to["items"], to["minItems"], to["maxItems"], rest["items"]) == ({"type": "number"}, 2, 2, {})
    assert stops["anyOf"][0]["items"]["items"] == {"anyOf": [{"type": "string"}, {"type": "integer"}]}
    assert toolbox.call("move", {"to": [1, 2], "stops": [["a", 1]]}) == "(1.0, 2.0) [('a', 1)]"
