"""Driving widgets as a browser would, without one."""

import html
import re
import time

import ipywidgets
from pydantic import create_model

import jupyter_blocks as jb


def block_of(**fields):
    """A block with these fields, each a type or `(type, default)`, that yields its inputs."""
    schema = create_model("Input", __base__=jb.BlockSchemaInput, **fields)

    class Output(jb.BlockSchemaOutput):
        inputs: dict = jb.SchemaField()

    class EchoBlock(jb.Block):
        def __init__(self, schema):
            super().__init__(input_schema=schema, output_schema=Output)

        async def run(self, input_data, **kwargs):
            yield "inputs", dict(input_data)

    return EchoBlock(schema)


def form_of(**fields):
    return jb.BlockForm(block_of(**fields))


def received(form):
    return form.run()[form.outputs.inputs]


def in_sight(widget):
    if "jb-invisible" not in widget._dom_classes:
        yield widget
        for child in getattr(widget, "children", ()):
            yield from in_sight(child)


def labelled(widget, label):
    return [each for each in in_sight(widget) if getattr(each, "description", None) == label]


def type_into(widget, label, text, nth=0):
    labelled(widget, label)[nth].set_state({"value": text})


def text_in(widget, label, nth=0):
    return labelled(widget, label)[nth].get_state("value")["value"]


def pick(widget, label, option, nth=0):
    dropdown = labelled(widget, label)[nth]
    dropdown.set_state({"index": dropdown._options_labels.index(option)})


def press(widget, label, nth=0):
    labelled(widget, label)[nth].click()


def html_of(widget):
    return "".join(each.value for each in in_sight(widget) if isinstance(each, ipywidgets.HTML))


def displayed_in(widget):
    """The data, by MIME type, of each rich output."""
    outputs = (each for each in in_sight(widget) if isinstance(each, ipywidgets.Output))
    return [output["data"] for each in outputs for output in each.outputs]


def words_of(widget):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", html_of(widget))).split())


def alerts_in(widget):
    return [html.unescape(text) for text in re.findall(r'role="alert">([^<]*)', html_of(widget))]


def act(widget, action, argument=""):
    """Click a button of a panel's HTML."""
    panels = (each for each in in_sight(widget) if isinstance(each, ipywidgets.HTML))
    return next(panel for panel in panels if f'data-action="{action}"' in panel.value).act(action, str(argument))


def command(editor, type, **arguments):
    """Send what the canvas sends, and return the reply."""
    canvas, replies = editor.children[1], [{}]
    canvas.send = replies.append
    canvas._handle_custom_msg({"view": "test", "command": {"type": type, **arguments}}, [])
    return replies[-1]


def graph_in(traits):
    """A canvas's graph, put together from its traits as `js/src/canvas/shards.ts` does."""
    graph = dict(traits["outline"])
    revisions = graph.pop("revisions")
    shards = [traits[f"shard_{index}"] for index in range(len(revisions))]
    assert [shard["revision"] for shard in shards] == revisions
    for kind in ("node", "link"):
        rests = [iter(shard[f"{kind}s"]) for shard in shards]
        graph[f"{kind}s"] = [next(rests[index]) for index in graph.pop(f"{kind}_shards")]
        assert not any(list(rest) for rest in rests)
    return graph


def graph_on(canvas):
    return graph_in(canvas.get_state())


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "The condition never came to hold."
        time.sleep(0.01)
