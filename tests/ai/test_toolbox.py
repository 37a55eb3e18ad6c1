import asyncio
import datetime
import itertools
import json
import re
from collections.abc import Iterator
from typing import NamedTuple

import jsonschema
import pandas as pd
import pytest
from pydantic import BaseModel, SecretStr

import jupyter_blocks as jb
from jupyter_blocks import SchemaField, blocks
from jupyter_blocks.ai import Toolbox


class Address(BaseModel):
    title: str
    shard: int = SchemaField(default=7, hidden=True)


class Login(BaseModel):
    user: str
    phrase: SecretStr


@pytest.fixture
def ran():
    return []


@pytest.fixture
def book(ran):
    @jb.block
    def book(
        city: str,
        day: datetime.date | None = None,
        nights: int = SchemaField(default=1, ge=1, description="How long"),
        stops: list[Address] = SchemaField(default_factory=list),
        pin: str = SchemaField(default="made-up-pin-0815", secret=True),
        login: Login | None = None,
        trace: bool = SchemaField(default=False, hidden=True),
        credentials: jb.CredentialsMetaInput | None = jb.CredentialsField(default=None),
    ) -> str:
        """Books a room."""
        ran.append((city, day, nights))
        if city == "Atlantis":
            raise LookupError(f"No such city, even with {pin}")
        return f"{nights} in {city}"

    return book


def names_of(toolbox):
    return [each["function"]["name"] for each in toolbox.schemas()]


def test_a_schema_has_nothing_private(book):
    (schema,) = Toolbox([book]).schemas()
    function, parameters = schema["function"], schema["function"]["parameters"]
    assert (schema["type"], function["name"], function["description"]) == ("function", "book", "Books a room.")
    assert list(parameters["properties"]) == ["city", "day", "nights", "stops"] and parameters["required"] == ["city"]
    assert parameters["properties"]["nights"] == {
        "type": "integer",
        "minimum": 1,
        "default": 1,
        "description": "How long",
    }
    assert not re.search("made-up|shard|phrase|Login|Credentials|advanced", json.dumps(schema))
    jsonschema.validate({"city": "Oslo", "stops": [{"title": "Inn"}]}, parameters)


def test_every_built_in_block_is_a_tool_or_says_why_not():
    usable = 0
    for block in (each for each in jb.registry if each.is_built_in):
        try:
            (schema,) = Toolbox([block]).schemas()
        except jb.BlocksError as error:
            assert "a model cannot give it" in str(error)
        else:
            jsonschema.Draft202012Validator.check_schema(json.loads(json.dumps(schema))["function"]["parameters"])
            usable += 1
    assert usable > 50


@pytest.mark.parametrize(
    "arguments",
    [
        {"city": "Oslo", "day": "2024-03-01"},
        '{"city": "Oslo", "day": "2024-03-01"}',
        "{'city': 'Oslo', 'day': '2024-03-01',}",
        json.dumps('{"city": "Oslo", "day": "2024-03-01"}'),
    ],
)
def test_a_call_runs_the_block_on_typed_values(book, ran, arguments):
    assert Toolbox([book]).call("book", arguments) == "1 in Oslo"
    assert ran == [("Oslo", datetime.date(2024, 3, 1), 1)]


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("boook", {}, "There is no tool 'boook'. Did you mean 'book'?"),
        (None, {}, "There is no tool 'None'"),
        (
            "book",
            {"city": "Oslo", "nigths": 2, "dya": None},
            "'nigths'. Did you mean 'nights'? There is no argument 'dya'",
        ),
        ("book", {"city": "Oslo", "stops": [{"title": "a", "titel": "b"}]}, "'stops.0.titel'. Did you mean 'title'?"),
        ("book", {"city": "Oslo", "stops": [{"title": "a", "shard": 1}]}, "no argument 'stops.0.shard'"),
        ("book", {"city": "Oslo", "pin": "1"}, "no argument 'pin'"),
        ("book", {"city": "Oslo", "trace": True}, "no argument 'trace'"),
        (
            "book",
            {"city": "Oslo", "credentials": {"name": "HOME", "source": "environment"}},
            "no argument 'credentials'",
        ),
        ("book", {"nights": 0}, "city: This field is required. nights: Must be at least 1."),
        ("book", '{"city": "Os', "cut off"),
        ("book", '["Oslo"]', "must be one JSON object"),
    ],
)
def test_a_bad_call_does_not_run_and_tells_the_model_why(book, ran, name, arguments, message):
    told = Toolbox([book]).call(name, arguments)
    assert told.startswith("Error: ") and message in told and ran == []


def test_a_failure_is_a_message_without_secrets(book):
    told = asyncio.run(Toolbox([book]).acall("book", {"city": "Atlantis"}))
    assert told == "Error: book failed. No such city, even with **********"


def test_tools_that_share_a_name_get_unique_stable_ones():
    def named(name, id, answer):
        def function() -> str:
            return answer

        function.__name__ = name
        return jb.block(function, id=f"00000000-0000-4000-8000-00000000a1{id:02}")

    wishes = ["find", "find", "x" * 80 + "a", "x" * 80 + "b", "查找", "搜索"]
    tools = [named(name, number, str(number)) for number, name in enumerate(wishes)]
    toolbox = Toolbox([*tools, tools[0]])
    names = names_of(toolbox)
    assert all(re.fullmatch(r"[a-z0-9_]{1,64}", name) for name in names)
    assert [toolbox.call(name) for name in names] == list("012345")
    assert names_of(Toolbox(tools[::-1])) == names[::-1]
    twins = Toolbox([named("find", 50, "one"), named("find", 50, "other")])
    assert [twins.call(name) for name in names_of(twins)] == ["one", "other"]


def test_a_flow_is_a_tool():
    flow = jb.Flow("Count words")
    text = flow.add(blocks.AgentShortTextInputBlock, name="text", description="What to count")
    flow.add(blocks.AgentInputBlock, name="key", value="made-up-flow-key", secret=True)
    count = flow.add(blocks.WordCharacterCountBlock, text=text.outputs.result)
    flow.add(blocks.AgentOutputBlock, name="words", value=count.outputs.word_count)
    flow.add(blocks.AgentOutputBlock, name="size", value=count.outputs.character_count, secret=True)
    toolbox = Toolbox([flow])
    assert list(toolbox.schemas()[0]["function"]["parameters"]["properties"]) == ["text"]
    assert json.loads(toolbox.call("count_words", {"text": "a b c"})) == {"words": 3, "size": "**********"}


def test_a_node_fixes_what_a_model_cannot_give():
    with pytest.raises(jb.BlocksError, match="FilterRowsBlock cannot be a tool, as a model cannot give it table"):
        Toolbox([blocks.FilterRowsBlock])
    table = pd.DataFrame({"kg": [*range(100), None]})
    toolbox = Toolbox([jb.Flow().add(blocks.SortRowsBlock, table=table)])
    assert "no argument 'table'" in toolbox.call("sort_rows", {"table": []})
    told = json.loads(toolbox.call("sort_rows", {"by": ["kg"]}))
    assert (told["row_count"], told["columns"], told["first_rows"][:2]) == (101, ["kg"], [[0], [1]])


def test_outputs_are_bounded_and_hold_no_secret():
    class Session(NamedTuple):
        login: Login
        client: object
        text: str

    class Client:
        def __repr__(self):
            return "Client(key=unknown-to-the-package)"

    @jb.block
    def open_session() -> Session:
        return Session(Login(user="ada", phrase="abc"), Client(), "x" * 100_000)

    @jb.block
    async def endless() -> Iterator[int]:
        for number in itertools.count():
            yield number

    toolbox = Toolbox([open_session, endless])
    told = toolbox.call("open_session")
    assert told.startswith('{"login": {"user": "ada", "phrase": "**********"}, "client": "(Client)"')
    assert len(told) < 8_100 and told.endswith("more characters left out)")
    assert "stopped after 10,000 values" in toolbox.call("endless")


def test_a_sensitive_tool_needs_approval(ran):
    @jb.block(is_sensitive_action=True)
    def send(to: str) -> str:
        ran.append(to)
        return "sent"

    toolbox = Toolbox([send])
    assert "needs approval" in toolbox.call("send", {"to": "a"})
    assert "A person rejected" in toolbox.call("send", {"to": "a"}, approve=lambda review: False)
    assert toolbox.call("send", {"to": "a"}, approve=lambda review: {"to": "b"}) == "sent" and ran == ["b"]
