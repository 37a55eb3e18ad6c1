"""Reviews: nothing is approved unseen, and nothing is done twice unless a person chose that."""

import threading
from types import SimpleNamespace

import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.testing import Reply, ScriptedServer
from tests.widgets.helpers import act, alerts_in, command, labelled, press, text_in, type_into, wait_until, words_of

NAMES = ["Ada", "Bo", "Cy", "Di"]


@pytest.fixture
def bank():
    """`pay` notes each payment, and then waits until `gate` is set."""
    paid, gate = [], threading.Event()
    gate.set()

    @jb.block(is_sensitive_action=True)
    def pay(to: str, amount: int = 500) -> str:
        bank.paid.append((to, amount))
        bank.gate.wait(60)
        return f"{to}: {amount}"

    bank = SimpleNamespace(pay=pay, paid=paid, gate=gate)
    yield bank
    gate.set()


def stepping(block, names=NAMES):
    flow = jb.Flow()
    items = flow.add(blocks.StepThroughItemsBlock, "names", items=names)
    flow.add(block, "pay", to=items.outputs.item)
    return flow


def wrapped(block):
    inner = jb.Flow("Payment")
    sent = inner.add(block, "send", to=inner.add(blocks.AgentInputBlock, name="to").outputs.result)
    inner.add(blocks.AgentOutputBlock, name="result", value=sent.outputs.result)
    return inner


class Desk:
    """A person at the node `pay`, in its form or on the canvas."""

    def __init__(self, flow, *, on_canvas=True):
        self.flow, self.on_canvas = flow, on_canvas
        self.view = jb.FlowEditor(flow) if on_canvas else jb.BlockForm(flow["pay"])
        if on_canvas:
            command(self.view, "select", nodes=["pay"])

    def run(self):
        return command(self.view, "run") if self.on_canvas else press(self.view, "Run")

    def card(self, name):
        def shown():
            cards = [each for each in cards_in(self.view) if each.review.pending]
            return cards and text_in(cards[0], "To") == name and cards[0]

        wait_until(shown)
        return shown()

    def decide(self, **decisions):
        for name, decision in decisions.items():
            press(self.card(name), decision)

    def reads(self, text):
        wait_until(lambda: text in words_of(self.view))

    def end(self):
        return self.flow.last_run.wait(60)


def cards_in(widget):
    if "jb-review" in widget._dom_classes:
        return [widget]
    return [card for child in getattr(widget, "children", ()) for card in cards_in(child)]


@pytest.fixture(params=["form", "canvas", "sub-flow", "agent"])
def desk(request, bank):
    if request.param != "agent":
        block = wrapped(bank.pay) if request.param == "sub-flow" else bank.pay
        yield Desk(stepping(block), on_canvas=request.param != "form")
        return
    with ScriptedServer() as server:
        calls = Reply(calls=[("pay", {"to": name}) for name in NAMES])
        server.respond = lambda asked: "Done." if len(asked["messages"]) > 2 else calls
        flow = jb.Flow()
        flow.add(blocks.AgentBlock, "pay", task="Pay them", tools=[bank.pay])
        yield Desk(flow)


def test_cards_are_numbered_and_a_second_click_approves_nothing_more(desk, bank):
    desk.run()
    first = desk.card("Ada")
    (approve,) = labelled(first, "Approve")
    approve.click()
    second = desk.card("Bo")
    approve.click()
    desk.reads("2 of 4")
    assert (bank.paid, second.review.pending, alerts_in(desk.view)) == ([("Ada", 500)], True, [])
    desk.flow.last_run.cancel()


def test_after_a_stop_what_is_left_is_offered(desk, bank):
    desk.run()
    desk.decide(Ada="Approve", Bo="Reject", Cy="Approve")
    desk.card("Di")
    desk.flow.last_run.cancel()
    desk.run()
    desk.decide(Bo="Approve", Di="Approve")
    assert desk.end().status == "completed"
    assert [name for name, _ in bank.paid] == ["Ada", "Cy", "Bo", "Di"]
    desk.reads("Already done and not repeated: 2")


def test_run_during_an_approved_call_neither_stops_nor_repeats_it(desk, bank):
    bank.gate.clear()
    desk.run()
    desk.decide(Ada="Approve")
    wait_until(lambda: bank.paid)
    run = desk.flow.last_run
    desk.run()
    if desk.on_canvas:
        assert "approved call is still running" in command(desk.view, "run_all")["notice"]["text"]
    bank.gate.set()
    desk.decide(Bo="Approve", Cy="Approve", Di="Approve")
    assert desk.end() is run and run.status == "completed"
    assert [name for name, _ in bank.paid] == NAMES


def test_a_call_that_was_stopped_halfway_is_not_offered_as_new(desk, bank):
    bank.gate.clear()
    desk.run()
    desk.decide(Ada="Approve")
    wait_until(lambda: bank.paid)
    desk.flow.last_run.cancel()
    desk.end()
    desk.run()
    card = desk.card("Ada")
    assert "It may have been done." in words_of(card)
    assert labelled(card, "Approve again") and not labelled(card, "Approve") and not labelled(card, "Skip")
    desk.flow.last_run.cancel()


def test_a_repeat_is_a_choice_that_says_when_it_was_done(desk, bank):
    desk.flow.run(approve=lambda review: {"amount": 7})
    desk.flow.start()
    card = desk.card("Ada")
    assert f"Already done at {card.review.earlier.approved:%Y-%m-%d %H:%M:%S}" in words_of(card)
    assert "amount = 7" in words_of(card)
    desk.decide(Ada="Skip", Bo="Approve again", Cy="Skip all that are done")
    assert desk.end().status == "completed"
    assert bank.paid[4:] == [("Bo", 500)]


@pytest.mark.parametrize("on_canvas", [False, True])
def test_after_a_rejection_only_that_is_offered_and_the_results_are_whole(bank, on_canvas):
    desk = Desk(stepping(bank.pay), on_canvas=on_canvas)
    desk.run()
    desk.decide(Ada="Approve", Bo="Reject", Cy="Approve", Di="Approve")
    desk.end()
    desk.run()
    desk.decide(Bo="Reject")
    desk.end()
    desk.run()
    desk.decide(Bo="Approve")
    assert desk.end().values(desk.flow["pay"].outputs.result) == [f"{name}: 500" for name in NAMES]
    assert len(bank.paid) == 4
    wait_until(lambda: "Offer them again" in words_of(desk.view))
    act(desk.view, "repeat")
    assert "Already done" in words_of(desk.card("Ada"))
    desk.flow.last_run.cancel()


def test_in_code_an_update_goes_on_and_a_run_does_all_again(bank):
    flow, seen = stepping(bank.pay, ["Ada", "Ada", "Bo"]), []

    def all_but_repeats(review):
        seen.append((review.inputs["to"], review.earlier and review.earlier.outcome))
        return review.earlier is None

    flow.run(check=False, approve=all_but_repeats)
    assert seen == [("Ada", None), ("Ada", "done"), ("Bo", None)]
    assert "not repeated: 2" in flow.update(approve=True).notes["pay"]
    assert [name for name, _ in bank.paid] == ["Ada", "Bo", "Ada"]
    flow.run(approve=True)
    assert len(bank.paid) == 6


def test_calls_are_told_apart_by_content():
    class Account:
        def __init__(self):
            self.lock = threading.Lock()

    @jb.block(is_sensitive_action=True)
    def send(to) -> None:
        pass

    def values():
        table = pd.DataFrame({"a": [1, 2], "b": [["x"], None]})
        alike = [1, 1.0, True, "1", [1], (1,), [[1], 2], [[1, 2]], {"a": 1, "b": 2}, {"a": 2, "b": 1}]
        return [*alike, table, table.iloc[::-1], table.rename(columns={"a": "c"}), Account()]

    first, is_new = values(), []
    flow = stepping(send, [*first, *values(), {"b": 2, "a": 1}, first[-1]])
    flow.run(approve=lambda review: is_new.append(review.earlier is None) or True)
    assert is_new == [True] * 14 + [False] * 13 + [True, False, False]


def test_a_failed_call_is_offered_again_and_says_so():
    @jb.block(is_sensitive_action=True)
    def pay(to: str) -> str:
        raise TimeoutError("The bank did not answer")

    desk = Desk(stepping(pay, ["Ada"]))
    desk.flow["pay"].configure(retries=1)
    desk.run()
    desk.decide(Ada="Approve")
    assert "and failed: The bank did not answer" in words_of(desk.card("Ada"))
    desk.flow.last_run.cancel()


def test_edits_stay_with_the_review_and_a_cleared_field_is_refused(desk, bank):
    desk.run()
    type_into(desk.card("Ada"), "Amount", "7")
    if desk.on_canvas:
        command(desk.view, "select", nodes=[])
        command(desk.view, "select", nodes=["pay"])
    other = Desk(desk.flow, on_canvas=False)
    assert text_in(desk.card("Ada"), "Amount") == text_in(other.card("Ada"), "Amount") == "7"
    type_into(other.card("Ada"), "Amount", "")
    wait_until(lambda: text_in(desk.card("Ada"), "Amount") == "")
    late = Desk(desk.flow, on_canvas=False)
    for each in (desk, other, late):
        each.decide(Ada="Approve")
        assert (text_in(each.card("Ada"), "Amount"), len(alerts_in(each.card("Ada")))) == ("", 1)
    type_into(desk.card("Ada"), "Amount", "8")
    desk.decide(Ada="Approve")
    assert text_in(desk.card("Bo"), "Amount") == "500"
    assert bank.paid == [("Ada", 8)]
    desk.flow.last_run.cancel()


def test_deleting_the_node_ends_its_reviews(desk, bank):
    desk.run()
    desk.card("Ada")
    desk.flow.remove("pay")
    desk.end()
    assert bank.paid == []


def test_deleting_a_node_inside_a_sub_flow_ends_its_reviews_and_decides_nothing(bank):
    inner = wrapped(bank.pay)
    flow = stepping(inner)
    ask = flow.add(blocks.HumanInTheLoopBlock, "ask", name="Go on?", data=1)
    rejected = ask.outputs.rejected_data
    run = flow.start()
    wait_until(lambda: len(run.reviews) == 2)
    inner.remove("send")
    flow.remove("ask")
    assert len(run.wait(60).errors) == 5 and all("was deleted" in each.message for each in run.errors)
    assert rejected not in run
