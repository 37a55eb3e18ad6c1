import datetime
import json
import re
import threading

import ipywidgets
import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import SchemaField, blocks
from jupyter_blocks.testing import Reply
from tests.widgets.helpers import alerts_in, labelled, press, type_into, wait_until, words_of


@jb.block(enable_filling=True)
def trip(city: str, day: datetime.date, nights: int = SchemaField(ge=1), note: str = "none") -> str:
    return f"{city} {day:%d.%m.} {nights} {note}"


@jb.block
def locked(city: str, is_open: bool, pin: str = SchemaField(secret=True)) -> str:
    return city


def wish_and(block, **inputs):
    flow = jb.Flow()
    flow.add(blocks.AgentInputBlock, "wish", name="wish", value="Two nights from 1 March")
    return flow, flow.add(block, "it", **inputs)


def test_missing_required_inputs_are_filled_validated_and_marked(server):
    server.add('{"day": "soon", "nights": 0}', '{"day": "2024-03-01", "nights": 2, "city": "Rome", "note": "x"}')
    flow, node = wish_and(trip, city="Oslo")
    run = flow.run()
    assert run[node.outputs.result] == "Oslo 01.03. 2 none"
    assert run.filled == {"it": {"day": datetime.date(2024, 3, 1), "nights": 2}} and node.values == {"city": "Oslo"}
    first, second = (each["messages"] for each in server.requests)
    assert first[1]["content"] == "Run input wish: Two nights from 1 March\nField city: Oslo"
    assert "day: Enter a date" in second[-1]["content"] and "nights: Must be at least 1" in second[-1]["content"]
    form = jb.BlockForm(node)
    assert form.errors == {} and "Filled by the model day = 2024-03-01 nights = 2" in words_of(form)


def test_nothing_is_asked_when_nothing_is_missing_or_on_an_edit(server):
    flow, node = wish_and(trip, city="Oslo", day="2024-03-01", nights=1)
    assert flow.run().filled == {}
    flow.auto_run = True
    node.set(nights=...)
    assert node.status == "stale" and "it" not in flow.last_run.wait().filled and server.requests == []


def test_a_filled_node_is_stale_when_the_inputs_of_the_run_change(server):
    server.respond = lambda request: json.dumps({"city": request["messages"][1]["content"].split()[3]})
    flow, node = wish_and(trip, day="2024-03-01", nights=1)
    assert flow.run({"wish": "Oslo"}).filled["it"] == {"city": "Oslo"}
    assert flow.update({"wish": "Oslo"}).fired == {}
    assert flow.update({"wish": "Rome"})[node.outputs.result].startswith("Rome")


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ('{"nights": null}', "found no value for nights"),
        ('{"nigths": 2}', "could not be filled.*Did you mean 'nights'"),
    ],
)
def test_what_cannot_be_filled_fails_the_node(server, reply, message):
    server.respond = lambda request: reply
    with pytest.raises(jb.FlowError, match=f"it: .*{message}"):
        wish_and(trip, city="Oslo", day="2024-03-01")[0].run()


def test_each_item_of_a_stream_is_filled_from_its_own_results(server):
    @jb.block
    async def length(text: str) -> int:
        return len(text)

    server.respond = lambda asked: json.dumps(
        {"city": re.search(r"each.item: (\w+)", asked["messages"][1]["content"])[1]}
    )
    flow = jb.Flow()
    each = flow.add(blocks.StepThroughItemsBlock, "each", items=["Oslo", "Paris", "Ulm"])
    node = flow.add(trip, day="2024-03-01", nights=flow.add(length, text=each.outputs.item).outputs.result)
    assert flow.run().values(node.outputs.result) == ["Oslo 01.03. 4 none", "Paris 01.03. 5 none", "Ulm 01.03. 3 none"]


def test_a_secret_is_neither_sent_nor_filled(server):
    flow, node = wish_and(locked)
    node.configure(enable_filling=True)
    assert [each.field for each in flow.problems()] == ["pin"]
    flow.add(blocks.AgentInputBlock, "marked", name="marked", value="ab1", secret=True)
    unmarked = flow.add(blocks.AgentInputBlock, name="unmarked")
    echo = flow.add(blocks.StoreValueBlock, "echo", input="It is made-up-pin-2231, or made-up-pin-9942")
    flow.add(locked, "later", city=node.outputs.result, is_open=True, pin=ipywidgets.Password("made-up-pin-9942"))
    node.set(pin=unmarked.outputs.result)
    flow.connect(echo, node), flow.connect(flow["marked"], node)
    server.add('{"city": "Oslo", "is_open": true, "pin": "0000"}')
    assert flow.run({"unmarked": "made-up-pin-2231"}).filled == {"it": {"city": "Oslo", "is_open": True}}
    sent = json.dumps(server.requests[0]["messages"])
    assert "Result echo.output: It is ****" in sent and not re.search("pin|ab1|marked", sent)


def test_filling_is_saved_and_can_be_turned_off(server):
    flow, node = wish_and(trip)
    flow.add(blocks.WordCharacterCountBlock, "count").configure(enable_filling=True)
    node.configure(enable_filling=False)
    flow.save("a.flow.json")
    assert {each.node_id for each in jb.Flow.load("a.flow.json").problems()} == {"it"}
    assert "count.configure(enable_filling=True)" in flow.to_python()
    with pytest.raises(jb.BlocksError, match="enable_filling must be True, False or None"):
        node.configure(enable_filling="yes")


def test_a_reviewer_sees_what_was_filled_and_a_retry_keeps_it(server):
    seen = []

    @jb.block(is_sensitive_action=True, enable_filling=True)
    def flaky(to: str) -> str:
        return to if len(seen) > 1 else 1 / 0

    server.add('{"to": "Ada"}')
    flow, node = wish_and(flaky)
    node.configure(retries=1)
    flow.run(approve=lambda review: seen.append(review.inputs) or True)
    assert seen == [{"to": "Ada"}] * 2 and len(server.requests) == 1


def describe(form, text):
    press(form, "Fill from a description")
    type_into(form, "Description", text)
    press(form, "Propose")


def test_a_form_proposes_and_the_person_accepts(server):
    server.add('{"city": "Rome", "day": "2024-03-01", "nights": 2, "note": "quiet"}')
    form = jb.BlockForm(trip, city="Oslo")
    describe(form, "Two quiet nights in Rome from 1 March")
    wait_until(lambda: labelled(form, "Accept"))
    assert form.value == {"city": "Oslo", "note": "none"}
    labelled(form, "Note")[-1].value = False
    press(form, "Accept")
    assert form.value == {"city": "Oslo", "day": datetime.date(2024, 3, 1), "nights": 2, "note": "none"}
    assert not labelled(form, "Description")


def test_a_form_keeps_secrets_and_what_was_typed_meanwhile(server):
    server.add(Reply('{"city": "Rome", "is_open": true, "pin": "0000"}', hold=(go_on := threading.Event())))
    form = jb.BlockForm(locked, pin="made-up-pin-7730")
    describe(form, "Rome, open, with made-up-pin-7730")
    wait_until(lambda: server.requests)
    type_into(form, "City", "Oslo")
    go_on.set()
    wait_until(lambda: labelled(form, "Accept"))
    press(form, "Accept")
    assert form.value == {"city": "Oslo", "is_open": True, "pin": "made-up-pin-7730"}
    assert "pin" not in json.dumps(server.requests[0]["messages"])


def test_a_form_tells_the_model_the_columns_of_a_wired_table(server):
    @jb.block
    def scales() -> pd.DataFrame:
        return pd.DataFrame({"mass_g": [31337]})

    server.add('{"by": ["mass_g"]}')
    flow = jb.Flow()
    source = flow.add(scales)
    flow.run()
    form = jb.BlockForm(flow.add(blocks.SortRowsBlock, table=source.outputs.result))
    describe(form, "Lightest first")
    wait_until(lambda: labelled(form, "Accept"))
    assert (
        server.requests[0]["messages"][1]["content"] == 'Description: Lightest first\nColumns of the table: ["mass_g"]'
    )


def test_a_form_says_how_to_set_a_model():
    form = jb.BlockForm(locked)
    describe(form, "Rome")
    wait_until(lambda: "No language model is set" in "".join(alerts_in(form)))
