"""The model features on a real server and a real, very small model.

A wrong answer is the model's, so it is counted and printed. A test fails if the server refuses what we send, if we
cannot read what it sends, or if no case comes right. Changing a prompt to suit the model would spoil the figures.
"""

import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks

pytestmark = pytest.mark.llama

MODELS_FAULTS = ("No usable reply", "has no answer at step", "neither true nor false", "found no value")


@pytest.fixture
def score(request, capsys):
    """Takes pairs of what came and whether it is right."""

    def report(outcomes):
        right = sum(is_right for _, is_right in outcomes)
        with capsys.disabled():
            print(f"\n{request.node.name}: {right} of {len(outcomes)} right")
            for got, is_right in outcomes:
                print(f"  {'right' if is_right else 'wrong'}: {got!r}")
        return right

    return report


def run_of(block, wish=None, **inputs):
    flow = jb.Flow()
    if wish:
        flow.add(blocks.AgentInputBlock, name="wish", value=wish)
    node = flow.add(block, "it", **inputs)
    run = flow.run(check=False)
    for error in run.errors:
        assert any(fault in error.message for fault in MODELS_FAULTS), error.message
    assert min(run.tokens["it"]) > 0
    return run, node.outputs


def output_of(block, pin, **inputs):
    run, outputs = run_of(block, **inputs)
    return run.errors[0].message if run.errors else run[outputs[pin]]


def test_text(score):
    cases = {
        "What is the capital of Japan?": "Tokyo",
        "Which planet is called the red planet?": "Mars",
        "What is 6 times 7?": "42",
        "Who wrote Hamlet?": "Shakespeare",
    }
    replies = [output_of(blocks.AITextGeneratorBlock, "response", prompt=each, max_tokens=20) for each in cases]
    assert score([(reply, word in reply) for reply, word in zip(replies, cases.values(), strict=True)])


def test_conversation(score):
    earlier = ["My dog is called Biscuit.", {"role": "assistant", "content": "A fine name."}]
    inputs = {"messages": earlier, "prompt": "What is my dog called?", "max_tokens": 20}
    reply = output_of(blocks.AIConversationBlock, "response", **inputs)
    assert score([(reply, "Biscuit" in reply)])


def test_fields(score):
    cases = {
        "Grace turned 52 last week.": {"name": "Grace", "age": 52},
        "At 19, Omar is the youngest on the team.": {"name": "Omar", "age": 19},
    }
    inputs = {"expected_format": {"name": "string", "age": "integer"}, "max_tokens": 30, "force_json_output": True}
    records = [output_of(blocks.AIStructuredResponseGeneratorBlock, "response", prompt=t, **inputs) for t in cases]
    assert score([(got, got == wanted) for got, wanted in zip(records, cases.values(), strict=True)])


def test_columns(score):
    reviews = [
        ("Lovely soup and kind staff. 5 stars.", "good", 5),
        ("Cold food and a long wait. 1 star.", "bad", 1),
        ("I give it 4 stars, as the bread was very tasty.", "good", 4),
        ("Dirty tables, rude waiter. 2 stars.", "bad", 2),
        ("5 stars: the best pizza in town.", "good", 5),
        ("Never again. It deserves 1 star.", "bad", 1),
    ]
    table = output_of(
        blocks.AIColumnsBlock,
        "table",
        table=pd.DataFrame({"text": [text for text, *_ in reviews]}),
        prompt="Review: {{ text }}",
        columns=[{"name": "mood", "choices": ["good", "bad"]}, {"name": "stars", "type": "integer"}],
        max_tokens=30,
    )
    assert pd.api.types.is_integer_dtype(table["stars"]) and set(table["mood"].dropna()) <= {"good", "bad"}
    rows = table[["text", "mood", "stars"]].astype(object).where(table.notna(), None).itertuples(False, None)
    assert score([(got, got == wanted) for got, wanted in zip(rows, reviews, strict=True)])


def test_filling(score):
    @jb.block(enable_filling=True)
    def order_pizza(topping: str, count: int = jb.SchemaField(ge=1)) -> str:
        """Orders pizzas."""
        return f"{count} {topping.lower()}"

    cases = {
        "Bring us 4 pizzas with ham.": "4 ham",
        "I would like two pizzas with onion, please.": "2 onion",
        "Spinach on all of them. We need 12.": "12 spinach",
    }
    orders = [output_of(order_pizza, "result", wish=wish) for wish in cases]
    assert score([(got, got == wanted) for got, wanted in zip(orders, cases.values(), strict=True)])


@jb.block
def price_of(item: str) -> int:
    """Gives the price of an item, in euros."""
    return {"kettle": 37, "chair": 85, "clock": 29}.get(item.lower(), 0)


@jb.block
def room_of(person: str) -> str:
    """Gives the room in which a person works."""
    return {"mira": "B214", "theo": "A330", "priya": "D12"}.get(person.lower(), "unknown")


TASKS = {
    "What is the price of a kettle?": "37",
    "In which room does Mira work?": "B214",
    "Tell me what a chair costs.": "85",
    "Which room is Theo's?": "A330",
    "I want to buy a clock. How much is it?": "29",
    "I am looking for Priya. Where does she sit?": "D12",
}


def work_on(task, calling):
    inputs = {"tools": [price_of, room_of], "max_steps": 3, "max_tokens": 40, "tool_calls": calling}
    run, outputs = run_of(blocks.AgentBlock, task=task, **inputs)
    return run, outputs, (run.values(outputs.log), not run.errors and TASKS[task] in run[outputs.answer])


def test_agent_with_native_calls(with_tools, score):
    worked = [work_on(task, "native") for task in list(TASKS)[2:]]
    score([outcome for *_, outcome in worked])
    exchanges = [run[outputs.prompt] for run, outputs, _ in worked if not run.errors]
    with_calls = [messages for messages in exchanges if "tool_calls" in messages[2]]
    assert with_calls
    for _, _, asking, result, *_ in with_calls:
        assert result["tool_call_id"] == asking["tool_calls"][0]["id"] and not result["content"].startswith("Error")


def test_agent_on_a_server_that_drops_its_tools(score):
    worked = [work_on(task, "auto") for task in list(TASKS)[:2]]
    score([outcome for *_, outcome in worked])
    assert all("Used JSON actions" in run.notes["it"] for run, *_ in worked)


def test_what_the_server_refuses_or_cuts_is_named():
    ask = blocks.AITextGeneratorBlock()
    run, _ = run_of(ask, prompt="Count from 1 to 50.", max_tokens=3)
    assert "cut at the length limit" in run.notes["it"]
    with pytest.raises(jb.BlockInputError, match=r"too long for the model.*1024"):
        ask(prompt="penguin " * 2000)
    jb.settings.ai_base_url += "/v1"
    with pytest.raises(jb.BlockInputError, match="ends in /v1"):
        ask(prompt="Hi")
    jb.settings.ai_base_url = jb.settings.ai_base_url.removesuffix("/v1")
    jb.credentials.set("llama", "another-made-up-key")
    with pytest.raises(jb.BlockInputError, match="refused the key"):
        ask(prompt="Hi")
