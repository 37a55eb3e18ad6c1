"""Copying and pasting nodes."""

import json

import pytest

import jupyter_blocks as jb
from jupyter_blocks.graph.edits.nodes import change_node
from tests.formats.helpers import doubling, outline, tangle


def test_pasting_adds_copies_with_their_links_as_one_edit():
    flow = tangle()
    change_node(flow._graph, "double", position=(10, 20))
    before, history = outline(flow), flow._workspace.history()
    text = flow._workspace.copy(["each", "double"])
    assert flow._workspace.paste(text, (5, 5)) == ["each_2", "double_2"]
    assert [str(link.source) for link in flow.links if "_2" in link.target.node_id] == ["each_2.item['n'][0]"]
    assert flow._graph.nodes["double_2"].position == (15, 25)
    assert flow.run().values(flow["double_2"].outputs.doubled) == [2, 4]
    history.undo()
    assert outline(flow) == before


def test_text_that_is_no_fragment_adds_nothing():
    flow = doubling()
    half_good = json.loads(flow._workspace.copy(["n"])) | {"links": [{"from": ["n"], "to": ["gone"]}]}
    flow._workspace.copy(["out"])  # so that the text is read, as in another kernel
    for text in ("hello", "[1]", json.dumps(half_good)):
        with pytest.raises(jb.BlocksError, match="clipboard"):
            flow._workspace.paste(text, (0, 0))
    assert len(flow.nodes) == 3
