"""The rules of a run, each shown by a small graph of built-in blocks with the result that it must give."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks


@dataclass
class Case:
    build: Callable[[jb.Flow], None]
    outputs: dict[str, list[Any]]
    fired: dict[str, int]
    waiting: dict[str, list[Any]] = field(default_factory=dict)
    failed: list[str] = field(default_factory=list)
    in_any_order: bool = False


def stream(flow, id, *items):
    return flow.add(blocks.StepThroughItemsBlock, id, items=list(items)).outputs.item


def product(flow, **inputs):
    return flow.add(blocks.CalculatorBlock, "product", **{"operation": "Multiply", **inputs})


def show(flow, value, name="shown", **inputs):
    return flow.add(blocks.AgentOutputBlock, name, name=name, value=value, **inputs)


def two_streams_pair_in_order_and_the_surplus_waits(flow):
    show(flow, product(flow, a=stream(flow, "prices", 2, 3, 5, 7), b=stream(flow, "counts", 10, 100)).outputs.result)


def a_static_output_serves_every_item(flow):
    rate = flow.add(blocks.StoreValueBlock, "rate", input=4).outputs.output
    show(flow, product(flow, a=stream(flow, "prices", 2, 3, 5), b=rate).outputs.result)


def a_link_made_static_serves_every_item(flow):
    node = product(flow, a=stream(flow, "prices", 2, 3, 5))
    flow.connect(stream(flow, "rates", 6), node.inputs.b, static=True)
    show(flow, node.outputs.result)


def a_static_stream_is_used_up_before_its_last_value_repeats(flow):
    node = product(flow, a=stream(flow, "prices", 2, 3, 5, 7))
    flow.connect(stream(flow, "rates", 10, 100), node.inputs.b, static=True)
    show(flow, node.outputs.result)


def a_default_does_not_stand_in_for_a_link(flow):
    lists = stream(flow, "lists", ["ab", "cd"], ["ef", "gh"])
    joined = flow.add(blocks.CombineTextsBlock, "join", input=lists, delimiter=stream(flow, "marks", "+"))
    show(flow, joined.outputs.output)


def links_into_one_pin_merge(flow):
    node = show(flow, stream(flow, "north", "Oslo", "Bergen"))
    flow.connect(stream(flow, "south", "Lima"), node.inputs.value)


def linked_parts_join_the_stored_value(flow):
    record = flow.add(blocks.CreateDictionaryBlock, "record", values={"land": "Peru", "town": "unknown"})
    flow.connect(stream(flow, "towns", "Lima", "Cusco"), record.inputs.values["town"])
    show(flow, record.outputs.dictionary)


def none_and_empty_values_travel(flow):
    show(flow, stream(flow, "blanks", 0, None, "", []))


def none_fills_a_required_pin(flow):
    show(flow, flow.add(blocks.StoreValueBlock, "keep", input=stream(flow, "readings", 8, None, 9)).outputs.output)


def a_wired_error_is_handled(flow):
    pick = flow.add(blocks.GetListItemBlock, "pick", list=["gold", "silver"], index=stream(flow, "places", 1, 5, 0))
    show(flow, pick.outputs.item)
    show(flow, pick.outputs.error, "errors")


def an_unwired_error_fails_the_run_and_spares_the_other_items(flow):
    pick = flow.add(blocks.GetListItemBlock, "pick", list=["gold", "silver"], index=stream(flow, "places", 1, 5, 0))
    show(flow, pick.outputs.item)


def a_value_outside_the_schema_fails_its_own_firing(flow):
    node = product(flow, operation=stream(flow, "operations", "Subtract", "Juggle", "Divide"), a=9, b=2)
    show(flow, node.outputs.result)
    names_the_pin = "{{ 'input operation' in blamed }}"
    show(flow, node.outputs.error, "blamed", format=names_the_pin)


def only_what_spells_a_number_becomes_one(flow):
    show(flow, product(flow, a=stream(flow, "cells", "1.25", "many", 3, False, [4, 5]), b=2).outputs.result)


def other_values_become_json_text(flow):
    values = stream(flow, "values", {"town": "Tromsø"}, False, 2.0, ["a", None])
    show(flow, flow.add(blocks.TextReplaceBlock, "text", text=values, old="absent", new="").outputs.output)


def a_loop_ends_when_nothing_comes_back(flow):
    triple = product(flow, a=stream(flow, "seed", 1), b=3)
    check = flow.add(blocks.ConditionBlock, "check", value1=triple.outputs.result, operator="<", value2=50)
    flow.connect(check.outputs.yes_output, triple.inputs.a)
    show(flow, triple.outputs.result)


def an_output_is_recorded_as_formatted(flow):
    first = show(flow, stream(flow, "masses", 4, 5), "mass", format="{{ mass }} kg")
    show(flow, first.outputs.output)


def a_template_fills_only_double_braces(flow):
    template = "{town} is {{ town }}{{ absent }}, {{ sizes }}"
    filled = flow.add(blocks.FillTextTemplateBlock, "fill", format=template, values={"town": "Lima", "sizes": [1, 2]})
    show(flow, filled.outputs.output)


CASES = [
    Case(
        two_streams_pair_in_order_and_the_surplus_waits,
        outputs={"shown": [20.0, 300.0]},
        fired={"prices": 1, "counts": 1, "product": 2, "shown": 2},
        waiting={"product": [5, 7]},
    ),
    Case(
        a_static_output_serves_every_item,
        outputs={"shown": [8.0, 12.0, 20.0]},
        fired={"rate": 1, "prices": 1, "product": 3, "shown": 3},
    ),
    Case(
        a_link_made_static_serves_every_item,
        outputs={"shown": [12.0, 18.0, 30.0]},
        fired={"rates": 1, "prices": 1, "product": 3, "shown": 3},
    ),
    Case(
        a_static_stream_is_used_up_before_its_last_value_repeats,
        outputs={"shown": [20.0, 300.0, 500.0, 700.0]},
        fired={"rates": 1, "prices": 1, "product": 4, "shown": 4},
    ),
    Case(
        a_default_does_not_stand_in_for_a_link,
        outputs={"shown": ["ab+cd"]},
        fired={"lists": 1, "marks": 1, "join": 1, "shown": 1},
        waiting={"join": [["ef", "gh"]]},
    ),
    Case(
        links_into_one_pin_merge,
        outputs={"shown": ["Bergen", "Lima", "Oslo"]},
        fired={"north": 1, "south": 1, "shown": 3},
        in_any_order=True,
    ),
    Case(
        linked_parts_join_the_stored_value,
        outputs={"shown": [{"land": "Peru", "town": "Lima"}, {"land": "Peru", "town": "Cusco"}]},
        fired={"towns": 1, "record": 2, "shown": 2},
    ),
    Case(
        none_and_empty_values_travel,
        outputs={"shown": [0, None, "", []]},
        fired={"blanks": 1, "shown": 4},
    ),
    Case(
        none_fills_a_required_pin,
        outputs={"shown": [8, None, 9]},
        fired={"readings": 1, "keep": 3, "shown": 3},
    ),
    Case(
        a_wired_error_is_handled,
        outputs={"shown": ["silver", "gold"], "errors": ["Index 5 is out of range for a list of length 2."]},
        fired={"places": 1, "pick": 3, "shown": 2, "errors": 1},
    ),
    Case(
        an_unwired_error_fails_the_run_and_spares_the_other_items,
        outputs={"shown": ["silver", "gold"]},
        fired={"places": 1, "pick": 3, "shown": 2},
        failed=["pick"],
    ),
    Case(
        a_value_outside_the_schema_fails_its_own_firing,
        outputs={"shown": [7.0, 4.5], "blamed": ["True"]},
        fired={"operations": 1, "product": 3, "shown": 2, "blamed": 1},
    ),
    Case(
        only_what_spells_a_number_becomes_one,
        outputs={"shown": [2.5, 6.0]},
        fired={"cells": 1, "product": 5, "shown": 2},
        failed=["product"] * 3,
    ),
    Case(
        other_values_become_json_text,
        outputs={"shown": ['{"town": "Tromsø"}', "false", "2.0", '["a", null]']},
        fired={"values": 1, "text": 4, "shown": 4},
    ),
    Case(
        a_loop_ends_when_nothing_comes_back,
        outputs={"shown": [3.0, 9.0, 27.0, 81.0]},
        fired={"seed": 1, "product": 4, "check": 4, "shown": 4},
    ),
    Case(
        an_output_is_recorded_as_formatted,
        outputs={"mass": ["4 kg", "5 kg"], "shown": ["4 kg", "5 kg"]},
        fired={"masses": 1, "mass": 2, "shown": 2},
    ),
    Case(
        a_template_fills_only_double_braces,
        outputs={"shown": ["{town} is Lima, [1, 2]"]},
        fired={"fill": 1, "shown": 1},
    ),
]


def spelled(outputs):
    """As text, since 1 equals 1.0 and True, and the rules tell them apart."""
    return {name: repr(values) for name, values in outputs.items()}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.build.__name__)
def test_a_graph_gives_its_result(flow, case):
    case.build(flow)

    run = flow.run(check=False)

    outputs = {name: sorted(values) if case.in_any_order else values for name, values in run.outputs.items()}
    assert spelled(outputs) == spelled(case.outputs)
    assert run.fired == case.fired
    assert run.waiting == case.waiting
    assert [failure.node_id for failure in run.errors] == case.failed
    assert run.status == ("failed" if case.failed else "completed")


def test_an_input_without_a_value_refuses_the_run(flow):
    show(flow, flow.add(blocks.AgentInputBlock, name="town").outputs.result)
    with pytest.raises(jb.FlowError, match="The input 'town' has no value"):
        flow.run()
    assert flow["shown"].status == "idle"
    assert flow.run({"town": "Lima"}).outputs == {"shown": ["Lima"]}
