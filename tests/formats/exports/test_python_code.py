"""A flow as Python code."""

import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.graph.edits.nodes import change_node
from tests.formats.helpers import cell, doubling, outline, rebuilt, tangle, unique
from tests.kernel import Kernel

AWKWARD = ['"""\nraise SystemExit\r#', "<script>alert(1)</script>&amp;]]>", "\x00\x1b\ud800", "flow", "class", "ﬁ", "7"]


def test_the_code_is_what_a_person_would_write():
    assert doubling().to_python().splitlines() == [
        "import jupyter_blocks as jb",
        "from jupyter_blocks import blocks",
        "",
        'flow = jb.Flow("Double")',
        'n = flow.add(blocks.AgentInputBlock, "n", name="n")',
        'twice = flow.add(blocks.CalculatorBlock, "twice", operation="Multiply", a=n.outputs.result, b=2)',
        'out = flow.add(blocks.AgentOutputBlock, "out", value=twice.outputs.result, name="doubled")',
    ]


def test_the_code_rebuilds_an_equal_flow():
    flow = tangle()
    name = unique("shout")
    flow.add(cell(f"@jb.block\ndef {name}(text: str) -> str: return text")[name], "shout", text="hi")
    copy = rebuilt(flow)
    assert outline(copy) == outline(flow)
    assert copy.run().outputs == flow.run().outputs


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


def test_users_text_stays_text_in_code():
    assert outline(rebuilt(flow := awkward_flow())) == outline(flow)


def test_what_code_cannot_say_is_in_a_comment_and_a_warning():
    flow = jb.Flow()
    flow.add(blocks.StoreValueBlock, "keep", input=pd.DataFrame())
    with pytest.warns(UserWarning, match=r"keep\.input"):
        assert "# Left out: keep.input" in flow.to_python()


def test_in_a_notebook_code_names_its_variables_and_a_shown_flow_has_a_picture():
    with Kernel() as kernel:
        kernel.run(
            "import jupyter_blocks as jb, ipywidgets\n"
            "slider, keep = ipywidgets.IntSlider(3), object()\n"
            "flow = jb.Flow()\n"
            "node = flow.add(jb.blocks.StoreValueBlock, 'keep', input=slider, data=keep)\n"
            "flow.connect(node.outputs.output, label := ipywidgets.Label())"
        )
        code = kernel.value("flow.to_python()")
        assert code.splitlines()[-2:] == [
            'keep_2 = flow.add(blocks.StoreValueBlock, "keep", input=slider, data=keep)',
            "flow.connect(keep_2.outputs.output, label)",
        ]
        [bundle] = kernel.run("flow").shown
        assert {"application/vnd.jupyter.widget-view+json", "image/svg+xml"} <= bundle.keys()
