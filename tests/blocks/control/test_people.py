"""Asking a person in the middle of a run."""

import threading

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks as b


def asking(**inputs):
    flow = jb.Flow()
    return flow, flow.add(b.HumanInTheLoopBlock, data="draft", name="Send it?", **inputs).outputs


def test_a_person_approves_with_edits():
    flow, pins = asking()
    run = flow.run(approve=lambda review: {"data": review.inputs["data"].upper(), "message": "Louder"})
    assert [run.values(pins[pin]) for pin in ("approved_data", "rejected_data", "review_message")] == [
        ["DRAFT"],
        [],
        ["Louder"],
    ]


def test_a_rejection_is_an_output_and_no_failure():
    flow, pins = asking()
    run = flow.run(approve=lambda review: review.reject("Too rude"))
    assert [run.values(pins[pin]) for pin in ("approved_data", "rejected_data", "review_message")] == [
        [],
        ["draft"],
        ["Too rude"],
    ]


def test_a_question_waits_and_fixed_data_stays_fixed():
    flow, pins = asking(editable=False)
    with pytest.raises(jb.FlowError, match="needs approval"):
        flow.run()
    run, pause = flow.start(), threading.Event()
    while not run.reviews:
        assert run.status in ("running", "review") and not pause.wait(0.005)
    with pytest.raises(jb.BlocksError, match="cannot be edited"):
        run.reviews[0].approve(data="other")
    run.reviews[0].approve()
    run.wait()
    assert run[pins.approved_data] == "draft"
