"""Reaching a server: settings, keys, and all that can go wrong on the way."""

import json
import subprocess
import sys
import threading

import openai
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.testing import Reply, ScriptedServer
from tests.widgets.helpers import wait_until, words_of

ask = blocks.AITextGeneratorBlock()
BUSY = Reply("Slow down.", status=429, retry_after=0.001)


def failure_of(**inputs):
    with pytest.raises(jb.BlockExecutionError) as failure:
        ask(prompt="Hi", **inputs)
    return str(failure.value)


def test_with_nothing_set_the_block_says_how_and_makes_no_client(monkeypatch):
    monkeypatch.delattr(openai, "AsyncOpenAI")
    assert "jb.settings.ai_base_url" in (message := failure_of(model="any")) and "OPENAI_API_KEY" in message


def test_without_the_extra_the_palette_works_and_a_block_gives_the_command():
    script = """if True:
        import sys; sys.modules["openai"] = None
        import jupyter_blocks as jb, jupyter_blocks.testing
        jb.BlockForm(jb.blocks.AgentBlock), jb.FlowEditor(jb.Flow()), jb.ai.extract_json("[]")
        with jupyter_blocks.testing.ScriptedServer():
            jb.blocks.AITextGeneratorBlock()(prompt="Hi")
    """
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert 'pip install ".[ai]"' in ended.stderr.splitlines()[-1]


def test_the_usual_variables_serve_where_settings_are_empty(server, monkeypatch):
    server.models = ["from-variable", "from-settings", "from-node"]
    server.respond = lambda request: f"{request['model']} {request['headers']['authorization'][-4:]}"
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_MODEL", "from-variable")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-variable-1234")
    jb.settings.ai_base_url = jb.settings.ai_model = jb.settings.ai_credentials = None
    assert ask(prompt="Hi")["response"] == "from-variable 1234"
    jb.settings.ai_model, jb.settings.ai_credentials = "from-settings", jb.credentials.set("mine", "sk-settings-5678")
    assert ask(prompt="Hi")["response"] == "from-settings 5678"
    assert ask(prompt="Hi", model="from-node")["response"] == "from-node 5678"
    jb.credentials.delete("mine")


def test_a_stand_in_for_a_key_is_not_masked_in_prompts(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ollama")
    jb.settings.ai_credentials = None
    server.add("A server.")
    ask(prompt="What is ollama?")
    assert server.requests[0]["messages"][0]["content"] == "What is ollama?"


def test_bad_settings_are_explained_without_quoting_them(server):
    with pytest.raises(ValueError, match="not the key itself") as refusal:
        jb.settings.ai_credentials = "sk-pasted-here"
    assert "sk-pasted-here" not in str(refusal.value)
    jb.settings.ai_model = None
    assert "No model is chosen" in (message := failure_of()) and "scripted" in message
    jb.settings.ai_model = "scriptd"
    assert "has no model 'scriptd'. Did you mean 'scripted'?" in failure_of()
    jb.settings.ai_base_url = server.url.removesuffix("/v1")
    assert "ends in /v1" in failure_of()
    jb.settings.ai_base_url = "sk-pasted-here"
    assert "must be an address" in (message := failure_of()) and "sk-pasted-here" not in message


def test_a_flow_file_cannot_choose_the_server_or_send_it_another_key(server, monkeypatch):
    def run(**values):
        node = {"block": "AITextGeneratorBlock", "values": {"prompt": "Hi", **values}}
        return jb.Flow.from_dict({"format": "jupyter_blocks.flow", "version": 1, "nodes": {"ask": node}}).run(
            check=False
        )

    def reference(name, source="stored"):
        return {"$record": "CredentialsMetaInput", "value": {"name": name, "source": source}}

    server.respond = lambda request: "Hello"
    other = ScriptedServer().start()
    jb.settings.ai_base_url = server.url
    try:
        assert run(ollama_host=other.url).status == "completed"
    finally:
        other.stop()
    assert (len(server.requests), other.requests) == (1, [])

    monkeypatch.setenv("BANK_TOKEN", "made-up-bank-token")
    jb.credentials.set("bank", "made-up-bank-token"), jb.credentials.set("127.0.0.1/work", "made-up-work-key")
    for stolen in (reference("bank"), reference("BANK_TOKEN", "environment")):
        assert "is not sent to 127.0.0.1" in run(credentials=stolen).errors[0].message
    assert run(credentials=reference("127.0.0.1/work")).status == "completed"
    assert [each["headers"]["authorization"] for each in server.requests[1:]] == ["Bearer made-up-work-key"]
    jb.credentials.delete("bank"), jb.credentials.delete("127.0.0.1/work")


def test_a_secret_reaches_no_prompt_and_no_error(server):
    flow = jb.Flow()
    secret = flow.add(blocks.AgentInputBlock, name="pin", secret=True)
    node = flow.add(ask, prompt="The pin is {{ pin }}", prompt_values={"pin": secret.outputs.result})
    server.add("Noted.")
    run = flow.run({"pin": "made-up-4711-pin"})
    assert "made-up-4711-pin" not in json.dumps([server.requests, run[node.outputs.prompt]])
    assert server.requests[0]["messages"][0]["content"].startswith("The pin is *")
    key = server.requests[0]["headers"]["authorization"].split()[1]
    server.add(Reply(f"Wrong key {key[:12]}...", status=401), Reply(f"No access for {key}", status=403))
    assert "refused the key" in (message := failure_of()) and key[:12] not in message
    assert "answered 403: No access for ****" in failure_of()


def test_a_busy_server_and_a_broken_connection_are_tried_again(server):
    server.add(BUSY, Reply("Half of this is lost", drop=True), "All of this arrives")
    assert ask(prompt="Hi")["response"] == "All of this arrives"
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        ([BUSY] * 2, "is busy, or a quota is used up: Slow down."),
        ([Reply("Come back tomorrow.", status=429, retry_after=86_400)], "Come back tomorrow."),
        ([Reply("One two three four", drop=True)] * 2, "broke before the reply ended"),
        ([Reply("This exceeds the context length.", status=400)], "too long for the model"),
        ([Reply("Moved.", status=307)], "does not answer as a chat server"),
        ([Reply("<think>Let me see", cut=True)], "length limit before it answered"),
        ([" "], "reply is empty"),
    ],
)
def test_what_goes_wrong_is_named_after_a_bounded_number_of_requests(server, replies, message):
    server.add(*replies, "Never asked for")
    assert message in failure_of(retry=2)
    assert len(server.requests) == len(replies)


def test_a_prompt_past_the_limit_is_not_sent(server):
    with pytest.raises(jb.BlockExecutionError, match="limit of 10,000,000 characters"):
        ask(prompt="x" * 10_000_001)
    assert server.requests == []


def test_options_that_a_server_refuses_are_dropped_or_renamed(server):
    server.add(
        Reply("Unknown field stream_options", status=422),
        Reply("Use max_completion_tokens in place of max_tokens", status=400),
        "Hello",
    )
    assert ask(prompt="Hi", max_tokens=9)["response"] == "Hello"
    last = server.requests[-1]
    assert last["max_completion_tokens"] == 9 and not {"max_tokens", "stream_options"} & last.keys()


def test_an_imported_model_name_falls_back_visibly_and_is_tried_once(server):
    stream = {"id": "each", "block_id": blocks.StepThroughItemsBlock().id, "input_default": {"items": ["a", "b", "c"]}}
    values = {"model": "retired-9", "credentials": {"id": "x", "provider": "openai"}, "ollama_host": "unused:1"}
    link = {"source_id": "each", "source_name": "item", "sink_id": "ask", "sink_name": "prompt"}
    flow = jb.Flow.from_dict(
        {"nodes": [stream, {"id": "ask", "block_id": ask.id, "input_default": values}], "links": [link]}
    )
    server.respond = lambda request: request["messages"][0]["content"].upper()
    node = flow["ask"].configure(concurrency=1)
    run = flow.run()
    assert run.values(node.outputs.response) == ["A", "B", "C"]
    assert [each["model"] for each in server.requests] == ["retired-9", "scripted", "scripted", "scripted"]
    assert run.notes == {"ask": "Used scripted, as the server has no model retired-9."}
    assert run.notes["ask"] in words_of(jb.BlockForm(node))


def test_text_shows_as_it_arrives_and_tokens_afterwards(server):
    server.add(Reply("early words come before late ones", hold=(go_on := threading.Event())))
    flow = jb.Flow()
    form = jb.BlockForm(node := flow.add(ask, "ask", prompt="Say six words"))
    run = flow.start()
    wait_until(lambda: "early words" in words_of(form))
    assert "late ones" not in words_of(form) and node.outputs.response not in run
    go_on.set()
    assert run.wait().tokens == {"ask": (3, 6)}
    wait_until(lambda: "scripted: 3 tokens in, 6 out" in words_of(form))


def test_stop_ends_a_reply_that_hangs(server):
    server.add(Reply("never comes to its end", hold=(go_on := threading.Event())))
    flow = jb.Flow()
    form = jb.BlockForm(flow.add(ask, prompt="Hi"))
    run = flow.start()
    wait_until(lambda: "never comes" in words_of(form))
    run.cancel()
    assert (run.wait().status, run.notes) == ("cancelled", {})
    go_on.set()


def test_the_scripted_server_suits_the_plain_client_too(server):
    server.add(Reply("Adding.", calls=[("add", {"a": 1})]))
    with openai.OpenAI(
        base_url=server.url, api_key="x", http_client=openai.DefaultHttpxClient(trust_env=False)
    ) as client:
        message = client.chat.completions.create(model="scripted", messages=[]).choices[0].message
        assert (message.content, message.tool_calls[0].function.arguments) == ("Adding.", '{"a": 1}')
        with pytest.raises(openai.BadRequestError, match="no reply for request 2"):
            client.chat.completions.create(model="scripted", messages=[])
    server.stop()
    assert (jb.settings.ai_base_url, jb.settings.ai_credentials) == (None, None)
