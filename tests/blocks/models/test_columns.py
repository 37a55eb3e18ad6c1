"""AI columns: the prompts, the answers and the table that comes out."""

import json

import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.testing import Reply

MOOD = [{"name": "mood", "choices": ["good", "bad"]}]


def ask(table, prompt="{{ text }}", columns=MOOD, **more):
    return blocks.AIColumnsBlock()(table=pd.DataFrame(table), prompt=prompt, columns=columns, **more)["table"]


def prompts(server):
    return [request["messages"][1]["content"] for request in server.requests]


def cells(column):
    return [None if pd.isna(cell) else cell for cell in column]


def test_columns_are_typed_and_the_table_keeps_its_rows_and_labels(server):
    kinds = {"n": "integer", "x": "number", "ok": "boolean", "day": "date", "note": "text"}
    columns = [*MOOD, *({"name": name, "type": kind} for name, kind in kinds.items())]
    columns.append({"name": "stars", "choices": [1, 2], "optional": True, "description": "How many"})
    answer = {"mood": "GOOD", "n": str(2**60 + 1), "x": 1, "ok": "no", "day": "2026-03-02", "note": 7, "stars": None}
    server.add(f"<think>{{}}</think>Here:\n```json\n{json.dumps(answer)}\n```", Reply("Not that one", status=400))
    given = pd.DataFrame({"text": ["a", "b", "a"]}, index=[7, 7, 3])
    table = ask(given, columns=columns, concurrency=1)
    assert list(given) == ["text"] and list(table.index) == [7, 7, 3] and prompts(server) == ["a", "b"]
    assert cells(table.iloc[2]) == ["a", "good", 2**60 + 1, 1.0, False, pd.Timestamp("2026-03-02"), "7", None, None]
    assert cells(table.iloc[1])[:-1] == ["b", *[None] * 7] and "Not that one" in table["error"].iloc[1]
    assert [table[name].dtype.kind for name in ("n", "x", "ok", "day", "stars")] == list("ifbMi")
    assert '"stars": How many' in server.requests[0]["messages"][0]["content"]
    assert list(ask(given.head(0), columns=columns).dtypes) == list(table.dtypes)


@pytest.mark.parametrize(
    ("column", "wrong", "reason"),
    [
        (MOOD[0], "fine", 'one of "good", "bad", not "fine"'),
        ({"type": "integer"}, 4.5, "a whole number"),
        ({"type": "integer"}, True, "a whole number"),
        ({"type": "integer"}, 2**63, "a whole number"),
        ({"type": "number"}, "1,500", "a number"),
        ({"type": "date"}, "2026-02-30", "YYYY-MM-DD"),
        ({}, None, "text, not null"),
    ],
)
def test_an_answer_that_does_not_fit_is_asked_again_with_the_reason(server, column, wrong, reason):
    server.respond = lambda _: json.dumps({"mood": wrong})
    table = ask({"text": ["a"]}, columns=[{"name": "mood", **column}], retries=1)
    assert len(server.requests) == 2 and reason in server.requests[1]["messages"][-1]["content"]
    assert cells(table["mood"]) == [None] and reason in table["error"][0]


def test_a_second_attempt_counts_and_a_cut_reply_does_not(server):
    server.add(Reply('{"mood": "bad"}', cut=True), "Good.")
    assert cells(ask({"text": ["a"]}).iloc[0]) == ["a", "good", None]


def test_a_short_float_keeps_its_digits_and_a_bare_choice_its_full_stop(server):
    server.add("U.S.", "U.K.")
    table = {"text": pd.array([0.1, None], dtype="Float32")}
    answered = ask(table, "n: {{ text }}", [{"name": "land", "choices": ["U.S.", "U.K."]}], concurrency=1)
    assert (prompts(server), cells(answered["land"])) == (["n: 0.1", "n: "], ["U.S.", "U.K."])


def test_any_column_can_be_named_and_cells_stay_text(server):
    names = ["unit price", 'say "hi"', "a-b", "none", 2024, "row", "range", "items", "a}}b", "gap", "day"]
    row = [3.0, "{{ 7 * 7 }} {% x %}", "<b>", "n", 5, "r", "x", "i", "z", None, pd.Timestamp("2026-03-02")]
    server.add("good")
    prompt = (
        '{{unit price}}|{{ say "hi" }}|{{ a-b }}|{{ none }}|{{ 2024 }}|{{ row }}|{{ range | upper }}|{{ row.items }}|'
        '{{ row["a}}b"] }}|{{ Gap }}|{{ day }}|{{ row["unit price"] * 2 }}|{% raw %}{{ gap }}{% endraw %}'
    )
    ask(pd.DataFrame([row], columns=names), prompt)
    assert prompts(server) == ["3|{{ 7 * 7 }} {% x %}|<b>|n|5|r|X|i|z||2026-03-02|6|{{ gap }}"]


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"prompt": "{{ txet }}"}, "no column 'txet'. Did you mean 'text'"),
        ({"prompt": "{{ unit prize }}"}, "Did you mean 'unit price'"),
        ({"prompt": "{% if text == 'z' %}{{ row['txet'] }}{% endif %}"}, "no column 'txet'"),
        ({"prompt": "Judge {unit price}"}, "names no column.*{{ unit price }}"),
        ({"prompt": "{{ text"}, "mistake on line 1"),
        ({"prompt": "{{ row['unit price'] + 1 }}"}, "Row 2: "),
        ({"prompt": "{{ text.__class__ }}"}, "may not use"),
        ({"columns": [{"name": "Text"}]}, "a column 'Text' already"),
        ({"columns": MOOD * 2}, "columns.1.name"),
        ({"columns": [{"name": "n", "type": "integer", "choices": ["few"]}]}, "'few' does not fit"),
        ({"columns": []}, "columns"),
    ],
)
def test_a_mistake_is_refused_before_any_request(server, inputs, message):
    with pytest.raises(jb.BlockInputError, match=message):
        ask({"text": ["a", "b"], "unit price": [1, None]}, **inputs)
    assert server.requests == []


def test_a_second_node_has_an_error_column_of_its_own(server):
    server.add("good", "3")
    table = ask(ask({"text": ["a"]}), "{{ mood }}", [{"name": "n", "type": "integer"}])
    assert list(table) == ["text", "mood", "error", "n", "error_2"]
