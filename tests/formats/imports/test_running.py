"""Imported AutoGPT Platform flows that call a model or the web, from the file to their outputs."""

import email.utils
import json
import warnings

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.ai.conftest import no_model_is_set, server  # noqa: F401
from tests.blocks.conftest import Server, in_empty_folder  # noqa: F401
from tests.formats.helpers import saved_and_loaded
from tests.formats.imports.test_imports import EXPORTS, export, link, needs_exports, node

# As exports have them: a model and a vault entry that do not exist here.
THEIRS = {"model": "gpt-4o", "credentials": {"id": "53c25cb8", "provider": "openai", "type": "api_key"}}


@pytest.fixture
def web():
    with Server() as started:
        yield started


@pytest.fixture
def model(server):  # noqa: F811
    return server


def loaded(folder, nodes, links):
    """Through the export's file, and then through ours."""
    (folder / "export.json").write_text(json.dumps(export(nodes, [link(*each.split(" ")) for each in links])))
    flow = saved_and_loaded(jb.Flow.load(folder / "export.json"), folder)
    assert {each.field for each in flow.problems()} <= {"value"}  # an input's, which the run gives
    return flow


def asked(request):
    return request["messages"][-1]["content"]


def test_a_page_is_summarised_and_posted(tmp_path, web, model):
    page = web.serve("/news", "<h1>Ice</h1><script>track()</script><p>It melts.</p>", Content_Type="text/html")
    hook = web.serve("/hook", '{"id": 7}', Content_Type="application/json")
    web.serve("/hook", '{"why": "twice"}', 409, Content_Type="application/json")
    score = {"expected_format": {"score": "integer"}}
    nodes = [
        node("url", "AgentShortTextInputBlock", name="url"),
        node("page", "ExtractWebsiteContentBlock", credentials={"id": "7f26de70", "provider": "jina"}),
        node("short", "AITextSummarizerBlock", style="bullet points", **THEIRS),
        node("fields", "AIStructuredResponseGeneratorBlock", prompt="Rate: {{ text }}", **score, **THEIRS),
        node("post", "SendWebRequestBlock", url=hook, body={"source": "flow"}),
        node("id", "AgentOutputBlock", name="id", format="Posted as {{ id }}"),
        node("refused", "AgentOutputBlock", name="refused"),
    ]
    links = [
        "url.result page.url",
        "page.content short.text",
        "short.summary fields.prompt_values_#_text",
        "fields.response_#_score post.body_#_score",
        "post.response_#_id id.value",
        "post.client_error refused.value",
    ]
    flow = loaded(tmp_path, nodes, links)
    model.add("- Melting", '```json\n{"score": "4"}\n```', "- Melting", '{"score": 4}')
    run = flow.run({"url": page})
    assert run.outputs["id"] == ["Posted as 7"] and "no model gpt-4o" in run.notes["short"]
    assert [asked(each) for each in model.requests if each["model"] == "scripted"] == [
        "# Ice\n\nIt melts.",
        "Rate: - Melting",
    ]
    assert (web.requests[1].method, json.loads(web.requests[1].body)) == ("POST", {"source": "flow", "score": 4})
    assert flow.run({"url": page}).outputs["refused"] == [{"why": "twice"}]


def test_a_feed_is_sifted_by_a_model(tmp_path, web, model):
    date = f"<pubDate>{email.utils.formatdate()}</pubDate>"
    items = "".join(f"<item><title>{title}</title>{date}</item>" for title in ("Penguins", "Taxes", "Puffins"))
    feed = web.serve("/rss", f'<rss version="2.0"><channel>{items}</channel></rss>')
    nodes = [
        node("feed", "ReadRSSFeedBlock", rss_url=feed, polling_rate=60, run_continuously=False),
        node("sift", "AIConditionBlock", condition="It is about birds", **THEIRS),
        node("write", "AITextGeneratorBlock", prompt="Post on {{ title }}", ollama_host="localhost:11434", **THEIRS),
        node("posts", "AgentOutputBlock", name="posts"),
    ]
    links = [
        "feed.entry_#_title sift.input_value",
        "sift.yes_output write.prompt_values_#_title",
        "write.response posts.value",
    ]
    model.respond = lambda r: str("Taxes" not in asked(r)) if "birds" in asked(r) else asked(r).upper()
    assert loaded(tmp_path, nodes, links).run().outputs == {"posts": ["POST ON PENGUINS", "POST ON PUFFINS"]}


def test_a_models_list_is_looked_up_and_a_failure_takes_its_wire(tmp_path, web, model):
    web.serve("/gentoo", "Fast.", Content_Type="text/plain")
    nodes = [
        node("list", "AIListGeneratorBlock", focus="penguins", **THEIRS),
        node("url", "FillTextTemplateBlock", format=f"http://{web.host}/{{{{ name | lower }}}}"),
        node("page", "ExtractWebsiteContentBlock", raw_content=True),
        node("talk", "AIConversationBlock", messages=[{"role": "system", "content": "Translate."}], **THEIRS),
        node("said", "AgentOutputBlock", name="said"),
        node("lost", "AgentOutputBlock", name="lost"),
    ]
    links = [
        "list.list_item url.values_#_name",
        "url.output page.url",
        "page.content talk.prompt",
        "talk.response said.value",
        "page.error lost.value",
    ]
    model.add('["Dodo", "Gentoo"]', "Schnell.")
    outputs = loaded(tmp_path, nodes, links).run().outputs
    assert outputs == {"said": ["Schnell."], "lost": [f"http://{web.host}/dodo answered 404 Not Found."]}
    assert [each["content"] for each in model.requests[-1]["messages"]] == ["Translate.", "Fast."]


@needs_exports
def test_the_model_nodes_of_real_exports_run(model):
    """Their flows also need Discord, Medium or an image service, so each is given what those would send."""
    model.respond = lambda request: json.dumps(dict.fromkeys(fields, "Text"))
    answered = 0
    for path in EXPORTS.glob("*.json"):
        with warnings.catch_warnings(action="ignore"):
            nodes = jb.Flow.load(path).nodes
        for each in (each for each in nodes if jb.BlockCategory.AI in each.block.categories):
            fields = each.values.get("expected_format", {})
            values = {pin: value for pin, value in each.values.items() if pin in each.block.input_pins}
            response = each.block(**{**values, "prompt": "Penguins"})["response"]
            assert response == (dict.fromkeys(fields, "Text") or "{}")
            answered += 1
    assert answered == 5


def test_the_listed_differences_in_templates(tmp_path):
    template = "{{ n }} {{ n | int }} {{ n | format('%.2f') }} {{ '%03d' | format(n) }} {{ '2' | format('%.1f') }}\n"
    nodes = [
        node("sum", "CalculatorBlock", operation="Add", a=2, b=1.9, round_result=True),
        node("text", "FillTextTemplateBlock", format=template),
        node("out", "AgentOutputBlock", name="out"),
    ]
    flow = loaded(tmp_path, nodes, ["sum.result text.values_#_n", "text.output out.value"])
    assert flow.run().outputs["out"] == ["4.0 4 4.00 004 2.0\n"]
    with pytest.raises(jb.BlockExecutionError, match="cannot be filled"):
        blocks.FillTextTemplateBlock()(format="{{ 'many' | format('%d') }}")
