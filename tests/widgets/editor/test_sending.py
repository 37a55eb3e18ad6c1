"""What the browser holds after edits, of which it is sent only the difference."""

import json
import random

import pytest

import jupyter_blocks as jb
from tests.widgets.editor.test_commands import add, random_command
from tests.widgets.helpers import command, graph_in, wait_until


class Browser:
    """An editor, with the traits that its messages add up to."""

    def __init__(self, flow):
        self.editor = jb.FlowEditor(flow)
        self.canvas = self.editor.children[1]
        self.traits, self.received = json.loads(json.dumps(self.canvas.get_state())), 0
        self.canvas.comm.send = self._receive

    def _receive(self, data, **_):
        text = json.dumps(data.get("state", {}))
        self.received += len(text)
        self.traits.update(json.loads(text))

    def shown(self):
        with self.editor._follower.lock:
            graph, traits = graph_in(self.traits), dict(self.traits)
        nodes = [{**node, "block": {**graph["blocks"][node["block"]], "key": ""}} for node in graph["nodes"]]
        toolbar = traits["toolbar"]
        return nodes, graph["links"], traits["states"], traits["glimpses"], toolbar["problems"], toolbar["warning"]

    def move(self, node_id):
        command(self.editor, "move", positions={node_id: [random.random(), 0]})


def drawn_afresh(flow, entered=()):
    browser = Browser(flow)
    for node_id in entered:
        command(browser.editor, "enter", nodes=[node_id])
    browser.editor.close()
    return browser.shown()


def chain(length):
    flow, value = jb.Flow(), 0
    for number in range(length):
        value = flow.add(add, f"n{number}", x=value).outputs.result
    return flow


def has_loop(plan):
    return any(step.in_loop or (step.inner and has_loop(step.inner)) for step in plan.steps.values())


@pytest.mark.filterwarnings("ignore:Code undid edits")
@pytest.mark.parametrize("seed", range(4))
def test_after_any_edits_the_browser_holds_what_a_new_editor_would_draw(seed):
    rng, flow = random.Random(seed), chain(8)
    browser = Browser(flow)
    for _ in range(25):
        node, step = rng.choice(list(flow.nodes)), rng.choice(["edit"] * 3 + ["undo", "redo", "cell", "run", "visit"])
        if step == "edit":
            command(browser.editor, **random_command(rng, flow))
        elif step == "cell":
            flow.add(add, rng.choice(["late", "later"]), y=rng.choice([2, 3]))
        elif step == "run" and not has_loop(browser.editor._root.runner.plan()):
            command(browser.editor, "run_upto", nodes=[node.id])
            wait_until(lambda: not browser.editor._root.runner.active)
            command(browser.editor, "select", nodes=[])
        elif step == "visit" and hasattr(node.block, "graph"):
            command(browser.editor, "enter", nodes=[node.id])
            browser.move(browser.shown()[0][0]["id"])
            assert browser.shown() == drawn_afresh(flow, [node.id])
        elif step in ("undo", "redo"):
            command(browser.editor, step)
        if len(browser.traits["outline"]["trail"]) > 1:
            command(browser.editor, "leave", number=0)
        if step == "cell" or rng.random() < 0.5:
            browser.move(rng.choice(list(flow.nodes)).id)
        assert browser.shown() == drawn_afresh(flow)


def test_a_small_edit_of_a_large_flow_sends_a_small_part_of_it():
    browser = Browser(chain(300))
    browser.move("n5")
    assert 0 < browser.received < len(json.dumps(graph_in(browser.traits))) / 4


def test_no_trait_keeps_a_value_that_was_removed():
    flow = chain(30)
    flow["n5"].set(y=918273)
    browser = Browser(flow)
    assert "918273" in json.dumps(browser.traits)
    command(browser.editor, "remove", nodes=["n5"], links=[])
    assert "918273" not in json.dumps(browser.traits)


def test_a_move_shows_that_a_file_changed(tmp_path):
    path, flow = tmp_path / "a.csv", jb.Flow()
    path.write_text("a\n1\n")
    flow.add(jb.blocks.ReadTableBlock, "read", path=path)
    flow.run()
    browser = Browser(flow)
    path.write_text("a\n1\n2\n")
    wait_until(lambda: browser.move("read") or browser.traits["states"]["read"]["status"] == "stale")


def test_a_view_that_missed_a_message_gets_everything_again():
    browser = Browser(chain(3))
    shown = browser.shown()
    browser.traits.clear()
    command(browser.editor, "send_again")
    assert browser.shown() == shown
