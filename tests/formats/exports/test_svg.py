"""A flow as a picture."""

import itertools
from xml.etree import ElementTree

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.graph.edits.nodes import change_node
from tests.formats.helpers import tangle

SVG = "{http://www.w3.org/2000/svg}"
AWKWARD = ['"""\nraise SystemExit\r#', "<script>alert(1)</script>&amp;]]>", "\x00\x1b\ud800", "flow", "class", "ﬁ", "7"]


def awkward_flow():
    inner = jb.Flow(AWKWARD[0])
    for text in AWKWARD[:2] + AWKWARD[3:]:
        given = inner.add(blocks.AgentInputBlock, name=text, value=1)
        inner.add(blocks.AgentOutputBlock, name=text, value=given.outputs.result)
    flow = jb.Flow(AWKWARD[1])
    sub = flow.add(inner, "blocks", **{text: text for text in inner.as_block().input_pins})
    for text, pin in zip(AWKWARD, sub.outputs, strict=True):
        flow.add(blocks.StoreValueBlock, text, input=sub.outputs[pin][text] if pin != "error" else text)
        change_node(flow._graph, text, title=text)
    return flow


def test_users_text_stays_text_in_the_picture():
    picture = ElementTree.fromstring(awkward_flow().to_svg().encode())
    assert {each.tag.removeprefix(SVG) for each in picture.iter()} == {
        *["svg", "title", "rect", "text", "path", "g", "circle"]
    }
    assert picture.find(f"{SVG}title").text == AWKWARD[1]


def test_the_picture_has_every_node_and_wire_and_no_overlap():
    flow = tangle()
    change_node(flow._graph, "each", position=(-300, 40))
    picture = ElementTree.fromstring(flow.to_svg())
    cards = [
        [float(each.get(key)) for key in ("x", "y", "width", "height")] for each in picture.findall(f"*/{SVG}rect")
    ]
    assert (len(cards), len(picture.findall(f"{SVG}path"))) == (len(flow.nodes), len(flow.links))
    assert [-300, 40] in [card[:2] for card in cards]
    for (x, y, width, height), (x2, y2, width2, height2) in itertools.combinations(cards, 2):
        assert x + width <= x2 or x2 + width2 <= x or y + height <= y2 or y2 + height2 <= y
