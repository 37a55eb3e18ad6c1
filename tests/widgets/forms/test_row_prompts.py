"""The form of AI columns: the prompt's list of columns, and the trial."""

import threading

import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.testing import Reply, ScriptedServer
from tests.widgets.forms.test_table_forms import ask, offers
from tests.widgets.helpers import act, alerts_in, press, type_into, wait_until, words_of

MOOD = [{"name": "mood", "choices": ["good", "bad"]}]


@pytest.fixture
def server():
    with ScriptedServer(respond=lambda _: "good") as started:
        yield started


def test_whatever_is_picked_from_the_list_stands_for_its_column(server):
    names = ["text", "unit price", 'say "hi"', "two\nlines", " padded", "a}}b", "true", "row", "价格", "back\\slash}"]
    form = jb.BlockForm(blocks.AIColumnsBlock, table=pd.DataFrame([range(10)], columns=names), columns=MOOD)
    assert offers(form, "Prompt", "Judge the uni") == []
    answer = ask(form, "Prompt", "Judge {{ uni", " }} now")
    assert (answer["before"], answer["options"][0]["text"], answer["after"]) == ("Judge ", "{{ unit price }}", " now")
    type_into(form, "Prompt", "{{ txet }}")
    wait_until(lambda: "Did you mean 'text'" in words_of(form))
    type_into(form, "Prompt", "".join(offers(form, "Prompt")))
    wait_until(lambda: "Row 1: 0123456789" in words_of(form))
    assert server.requests == []


def test_a_trial_fetches_its_table_and_never_passes_for_the_result(server):
    flow = jb.Flow()
    flow.cache = True
    read = flow.add(blocks.ReadTableBlock, path="data:,text%0A" + "%0A".join("abcdefgh"))
    node = flow.add(blocks.AIColumnsBlock, table=read.outputs.table, prompt="{{ text }}", columns=MOOD)
    form = jb.BlockForm(node)
    press(form, "Try on 5 rows")
    act(next(each for each in form.children if "jb-trying" in each._dom_classes), "run")
    wait_until(lambda: "A trial on 5 of 8 rows" in words_of(form))
    assert "e mood good" in words_of(form) and len(server.requests) == 5 and node.status == "idle"
    type_into(form, "Prompt", "Mood: {{ text }}")
    wait_until(lambda: "Changed since this was tried" in words_of(form))
    assert len(form.run()[node.outputs.table].dropna(subset="mood")) == 8
    wait_until(lambda: "A trial" not in words_of(form))


def test_a_trial_can_be_stopped_and_tells_why_it_failed(server):
    go_on = threading.Event()
    server.add(Reply("good", hold=go_on), Reply(status=401))
    form = jb.BlockForm(blocks.AIColumnsBlock, table=pd.DataFrame({"text": ["a"]}), prompt="{{ text }}", columns=MOOD)
    press(form, "Try on 5 rows")
    press(form, "Try on 5 rows")
    wait_until(lambda: server.requests)
    act(form, "stop")
    go_on.set()
    press(form, "Try on 5 rows")
    wait_until(lambda: alerts_in(form))
    assert "refused the key" in alerts_in(form)[0] and len(server.requests) == 2
