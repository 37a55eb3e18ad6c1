import datetime
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, ConfigDict

import jupyter_blocks as jb
from jupyter_blocks.ai import ReplyError, extract_json

A = {"a": 1}
REPLIES = [
    ('{"a": 1}', A),
    ('\ufeff  {"a": 1}\n', A),
    ('```json\n{"a": 1}\n```', A),
    ('```\n{"a": 1}\n```', A),
    ('```JSON {"a": 1}```', A),
    ('The set {x | x > 0} needs {braces}, so:\n```json\n{"a": 1}\n```\nSee {note} and [1].', A),
    ('First I thought {"a": 0}, but no. It is {"a": 1}.', A),
    ('```json\n{"a": 1}\n```\nHad it been zero, I would say {"a": 0}.', A),
    ('```python\nx = {"a": 0}\n```\n{"a": 1}', A),
    ('<think>Maybe {"a": 0}, or {"a": </think>It is {"a": 1}', A),
    ('<think>\n```json\n{"a": 0}\n```\n</think>\nIt is {"a": 1}', A),
    ('Draft:\n{"a": 0}\n</think>It is {"a": 1}', A),
    ('{"a": "<think> and </think>"}', {"a": "<think> and </think>"}),
    ('好的，集合{甲、乙}的结果是：{"a": 1}。参见[1]。', A),
    ('الجواب {س} هو {"a": 1} شكرا', A),
    ("C'est l'objet {qu'on} veut : {\"a\": 1}, n'est-ce pas {}?", A),
    ('Open with "{" and you get {"a": 1}', A),
    ('In [0, 1) we have, {"a": 1} :-[', A),
    ('So [\'tis: {"a": 1}', A),
    ('As {"a": <number>}: {"a": 1}', A),
    ('It is {"a": 1}, in the form {"a": ...}', A),
    ('{{"a": 1}}', A),
    ('<answer>{"a": 1}</answer>', A),
    (
        "{'a': True, 'b': None, 'c': [1, 2,], 'd': 'it\\'s \"so\"',}",
        {"a": True, "b": None, "c": [1, 2], "d": 'it\'s "so"'},
    ),
    ('{a: 1, // the first\n "b": "http://x"}', {"a": 1, "b": "http://x"}),
    ("{“a”: 1}", A),
    ('{"a": "True, ] } \'x\',}"}', {"a": "True, ] } 'x',}"}),
    ('{"a": "two\nlines \\d \\ud83d\\ude00"}', {"a": "two\nlines \\d 😀"}),
    ('{"a": "```json\\n{}\\n```"}', {"a": "```json\n{}\n```"}),
    ('{"a": 12345678901112131415}', {"a": 12345678901112131415}),
    ('As [2] says: ["x", "y"], see [3].', ["x", "y"]),
    ("The numbers: [1, 2.5, -3e2]", [1, 2.5, -300.0]),
    ("[]", []),
    ("<think>hm</think> 42", 42),
    ('```json\n"yes"\n```', "yes"),
]


@pytest.mark.parametrize(("reply", "value"), REPLIES)
def test_the_json_of_a_reply(reply, value):
    assert extract_json(reply) == value


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ("", "no JSON"),
        ("I cannot help with {that}.", "no JSON"),
        ("42 is the answer", "no JSON"),
        ('<think>Perhaps {"a": 1}', "still reasoning"),
        ('For example {"a": 0}. Mine:\n{"a": 1, "b": ', "cut off"),
        ('Here: ["see [1] and', "cut off"),
        ('{\n"a": oops, "b": {"c": 1}}', "broken at line 2, column 6"),
        ('Say {"a": 0}.\n```json\n{"a": 1 "b": 2}\n```', "broken at line 3"),
        ('```json\n{"a": [{"b": 1}, {"b": 2}\n```', "broken"),
        ('{"a": NaN}', "broken"),
        ('{"a": 1e999}', "broken"),
        ('{"a": ' + "9" * 5000 + "}", "broken"),
        ("[" * 100_000, "nested over 200 deep"),
        ("x" * 5_000_001, "limit of 5,000,000 characters"),
        (None, "not NoneType"),
    ],
    ids=lambda each: str(each)[:30],
)
def test_a_reply_without_json_is_refused(reply, message):
    with pytest.raises(ReplyError, match=message) as refusal:
        extract_json(reply)
    assert isinstance(refusal.value, jb.BlocksError)


SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
TRICKY = st.text("{}[]\"'\\,: a1\n`")
VALUES = st.recursive(SCALARS | TRICKY, lambda inner: st.lists(inner) | st.dictionaries(TRICKY, inner), max_leaves=8)
OBJECTS = st.dictionaries(TRICKY, VALUES, min_size=1, max_size=3)


@settings(max_examples=100, deadline=None)
@given(OBJECTS, st.sampled_from(["", "Well {so}: ", "```json\n"]), st.sampled_from([None, 2]))
def test_any_object_is_found_whole_and_never_when_cut(value, before, indent):
    text = json.dumps(value, indent=indent, ensure_ascii=False)
    assert extract_json(before + text) == value
    for end in range(1, len(text)):
        with pytest.raises(ReplyError):
            extract_json(before + text[:end])


class Visit(BaseModel):
    model_config = ConfigDict(strict=True)
    who: str
    day: datetime.date


def test_a_schema_picks_the_candidate_that_fits():
    reply = 'It is {"who": "Ada", "day": "2024-03-01"}. I read\n```json\n{"who": 3}\n```'
    assert extract_json(reply, Visit) == Visit(who="Ada", day=datetime.date(2024, 3, 1))
    assert extract_json('{"a": 1} or ["x"] or [2]', list[int]) == [2]
    with pytest.raises(ReplyError, match=r"does not fit. day: This field is required"):
        extract_json('{"who": "Ada"}', Visit)


@pytest.mark.parametrize("unit", ["{x", '{"', "['", "{“", '["[//', "<think>", '{"a":x', "[1] ", '"{" ', "{ \n", "{'\\"])
@pytest.mark.thorough
def test_hostile_text_is_read_through_once(unit):
    """Read again from each bracket, each of these would take minutes."""
    assert extract_json("So " + unit * (100_000 // len(unit)) + "\n'\"” x\n</think>" + '\n{"a": 1}') == A
