"""For random schemas and random use, the block gets exactly what the form shows, or the run is refused."""

import random as randomness
from collections import Counter

import ipywidgets
import pytest

import jupyter_blocks as jb
from tests.widgets.forms.screen import WRONG, Many, as_read, fills_a_field, random_kind, rows_in
from tests.widgets.helpers import alerts_in, command, in_sight, labelled, press

STEPS = 25


class OwnForm:
    def __init__(self, block):
        self.view = jb.BlockForm(block)
        self.acts = [self.reset]
        self.at_first = texts_in(self.view)

    def reset(self):
        press(self.view, "Reset")
        assert texts_in(self.view) == self.at_first

    def run(self):
        return self.view.run()[self.view.outputs.result]


class OnCanvas:
    def __init__(self, block):
        self.flow = jb.Flow()
        self.node = self.flow.add(block, "node")
        self.view = jb.FlowEditor(self.flow)
        self.acts = [self.undo, self.come_back]
        self.come_back()

    def undo(self):
        if self.view.children[1].toolbar["can_undo"]:
            command(self.view, "undo")

    def come_back(self):
        for nodes in ([], ["node"]):
            command(self.view, "select", nodes=nodes)

    def run(self):
        before = self.flow.last_run
        press(self.view, "Run up to here")
        if self.flow.last_run is not before:
            self.flow.last_run.wait()
        return self.flow.run()[self.node.outputs.result]

    def run_from_a_file(self, path):
        self.flow.save(path, overwrite=True)
        loaded = jb.Flow.load(path)
        return loaded.run()[loaded["node"].outputs.result]


def echo_of(annotation):
    def echo(field: annotation) -> list:
        return [field]

    return jb.block(echo)


def outcome_of(run, *arguments):
    try:
        return as_read(run(*arguments)[0])
    except jb.FlowError:
        return WRONG


def texts_in(view):
    inputs = (each for each in in_sight(view) if "jb-input" in each._dom_classes)
    return [each.label if isinstance(each, ipywidgets.Dropdown) else each.get_state("value") for each in inputs]


def use(random, kind, form):
    row = next(rows_in(form.view))
    boxes = list(kind.boxes(row))
    inputs = [each for each in in_sight(row) if {"jb-input", "jb-checkbox"} & {*each._dom_classes}]
    choices = [each for each in inputs if isinstance(each, ipywidgets.Dropdown | ipywidgets.Checkbox)]
    buttons = [each for name in ("Add", "Add", "Remove", "Move up", "Move down") for each in labelled(row, name)]
    chance = random.random()
    if chance < 0.1:
        random.choice(form.acts)()
    elif chance < 0.25 and choices:
        choice = random.choice(choices)
        is_tick = isinstance(choice, ipywidgets.Checkbox)
        choice.set_state({"value": not choice.value} if is_tick else {"index": random.randrange(len(choice.options))})
    elif buttons and (chance < 0.5 or not boxes):
        random.choice(buttons).click()
    else:
        for box, texts in boxes:  # mostly filling in, or few forms would ever be complete
            if not box.get_state("value")["value"] or random.random() < 0.3:
                box.set_state({"value": random.choice(texts if random.random() < 0.3 else texts[:3])})


def check_a_move(random, kind, form):
    row = next(rows_in(form.view))
    items = list(rows_in(row))
    if isinstance(kind, Many) and len(kind.kinds) == 1 and len(items) > 1:
        before = [kind.kinds[0].read(item) for item in items]
        labelled(row, "Move up")[-1].click()
        assert repr([kind.kinds[0].read(item) for item in rows_in(row)]) == repr([*before[:-2], *before[:-3:-1]])


@pytest.mark.parametrize(("place", "schemas"), [(OwnForm, 70), (OnCanvas, 20)])
def test_the_block_gets_what_the_form_shows_or_the_run_is_refused(place, schemas, tmp_path):
    outcomes = Counter()
    for seed in range(schemas):
        random = randomness.Random(f"{place.__name__} {seed}")
        kind = random_kind(random, random.choice([0, 1, 1, 2, 2, 2]))
        form = place(echo_of(kind.annotation))
        for step in range(STEPS):
            use(random, kind, form)
            if step % 2:
                continue
            check_a_move(random, kind, form)
            shown, where = kind.read(next(rows_in(form.view))), f"seed {seed}, step {step}: {kind.annotation}"
            shown = shown if fills_a_field(kind, shown) else WRONG
            got = outcome_of(form.run)
            assert repr(got) == repr(shown), where
            assert bool(alerts_in(form.view)) == (got is WRONG), where
            if place is OnCanvas and step % 6 == 0:
                assert repr(outcome_of(form.run_from_a_file, tmp_path / "a.flow.json")) == repr(shown), where
            outcomes[got is WRONG] += 1
        form.view.close()
    assert min(outcomes[True], outcomes[False]) > schemas
