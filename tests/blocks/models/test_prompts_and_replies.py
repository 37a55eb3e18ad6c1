"""Slips in a prompt, the types in a reply, and a chat's memory."""

import json

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks

structured = blocks.AIStructuredResponseGeneratorBlock()


@pytest.mark.parametrize(
    ("prompt", "remark"),
    [
        ("Rate {{ reveiw }}", "has no 'reveiw'. Did you mean 'review'?"),
        ("Rate {{ reveiw | upper }}", "has no 'reveiw'"),
        ("Greet {{ user.nmae }}", "has no 'nmae'"),
        ("Go {% for each in usres %}{{ each }}{% endfor %}", "has no 'usres'"),
        ("{{ review }}{% if tone %}{{ tone }}{% endif %}{{ mood | default('calm') }}{{ 'x' if false }}", None),
    ],
)
def test_a_gap_in_a_prompt_is_remarked_on(server, prompt, remark):
    server.respond = lambda request: "{}"
    flow, values = jb.Flow(), {"review": "Good", "user": {"name": "Ada"}}
    flow.add(blocks.AITextGeneratorBlock, "text", prompt=prompt, prompt_values=values)
    flow.add(structured, "fields", prompt="Hi", sys_prompt=prompt, prompt_values=values, expected_format={})
    notes = flow.run().notes
    assert notes == {} if remark is None else remark in notes["text"] and remark in notes["fields"]


@pytest.mark.parametrize(
    ("description", "wrong", "given", "taken"),
    [
        ("Years, as a number", "thirty", "36", 36),
        ("number", True, 2.5, 2.5),
        ("float between 0 and 1", "NaN", "0.5", 0.5),
        ("The stars (integer)", 4.5, 4.0, 4),
        ("Boolean: whether it is spam", "maybe", "false", False),
        ("True or false.", [], None, None),
        ("string", {"first": "Ada"}, 90210, "90210"),
        ("A list of strings", "a, b", ["a", "b"], ["a", "b"]),
        ("list[int]", [1, "two"], [1, "2"], [1, 2]),
        ("The address, as an object", "Oslo", {"town": "Oslo"}, {"town": "Oslo"}),
    ],
)
def test_a_field_is_held_to_the_type_that_its_description_names(server, description, wrong, given, taken):
    server.add(json.dumps([{"it": wrong}]), json.dumps([{"it": given}]))
    [record] = structured(prompt="Hi", expected_format={"it": description}, list_result=True)["response"]
    assert repr(record["it"]) == repr(taken)
    assert "0: it: Must be of the type" in server.requests[1]["messages"][-1]["content"]


def test_a_description_that_only_has_such_a_word_names_no_type(server):
    descriptions = ["Phone number", "Street, number", "Number of the order", "A list of names, with commas", "int or ?"]
    reply = dict.fromkeys(descriptions, "007-B")
    server.add(json.dumps(reply))
    assert structured(prompt="Hi", expected_format={each: each for each in descriptions})["response"] == reply


def recalling():
    flow = jb.Flow()
    value = flow.add(blocks.RetrieveInformationBlock, key="chat", scope="across_agents", default_value=[]).outputs.value
    flow.add(blocks.AgentOutputBlock, name="value", value=value)
    return flow


@pytest.mark.parametrize("is_nested", [False, True])
def test_a_chat_keeps_its_turns_under_update(server, is_nested):
    server.respond = lambda request: request["messages"][-1]["content"].upper()
    flow, where = jb.Flow(), {"key": "chat", "scope": "across_agents"}
    if is_nested:
        earlier = flow.add(recalling())
    else:
        earlier = flow.add(blocks.RetrieveInformationBlock, default_value=[], **where)
    passed_on = flow.add(blocks.StoreValueBlock, input=earlier.outputs.value).outputs.output
    talk = flow.add(blocks.AIConversationBlock, messages=passed_on, prompt="a")
    flow.add(blocks.PersistInformationBlock, value=talk.outputs.prompt, **where)
    shown = flow.add(blocks.AgentOutputBlock, name="reply", value=talk.outputs.response)
    flow.update()
    talk.set(prompt="b")
    flow.update(upto=talk)
    flow.update()
    talk.set(prompt="c")
    flow.update()

    # Neither an update with nothing new nor an edit beside the chat is a turn.
    flow.update()
    shown.set(format="{{ reply }}!")
    assert flow.update().outputs["reply"] == ["C!"]
    assert [each["content"] for each in recalling().run().outputs["value"][0]] == list("aAbBcC")
    assert len(server.requests) == 3
