"""What someone who has not read the manual tries first."""

from typing import Literal

import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.widgets.editor.catalogue import palette
from jupyter_blocks.widgets.editor.search_words import SEARCH_WORDS
from tests.widgets.helpers import command, graph_on, text_in, type_into, wait_until, words_of


def loose(node, pin, *, is_source):
    return {"end": {"node": node.id, "pin": pin, "path": []}, "is_source": is_source}


def drop_on_canvas(editor, flow, wire, block):
    command(editor, "add", block=jb.registry.get(block.__name__).id, position=[0, 0], wire=wire)
    return list(flow.nodes)[-1]


@pytest.mark.parametrize(
    ("word", "name"),
    [("spreadsheet", "Read table"), ("average", "Group rows"), ("lookup", "Join tables"), ("graph", "Plot")],
)
def test_everyday_words_find_blocks(word, name):
    assert name in [entry["block"]["name"] for entry in palette() if word in entry["search"]]
    assert SEARCH_WORDS.keys() <= set(blocks.__all__)


@pytest.mark.parametrize(
    ("phrase", "name"),
    [("replace values", "Clean columns"), ("find and replace", "Clean columns"), ("calculated column", "Add column")],
)
def test_a_spreadsheets_phrases_find_blocks(phrase, name):
    found = [entry for entry in palette() if all(word in entry["search"] for word in phrase.split())]
    assert name in [entry["block"]["name"] for entry in found]


def test_a_workbook_says_which_ending_it_needs():
    flow = jb.Flow()
    flow.add(blocks.WriteWorkbookBlock, sheets={"a": pd.DataFrame({"kg": [3]})}, path="delays")
    assert [problem.message for problem in flow.problems()] == ["The name must end in .xlsx."]


def test_a_note_takes_no_wire():
    flow = jb.Flow()
    note, counter = flow.add(blocks.NoteBlock), flow.add(blocks.WordCharacterCountBlock)
    reply = command(jb.FlowEditor(flow), "attach", wire=loose(counter, "text", is_source=False), node=note.id)
    assert reply["notice"]["text"] == "A note takes no wires."
    assert not flow.links


def test_a_table_dropped_on_a_template_is_one_of_its_values():
    flow = jb.Flow()
    table = flow.add(blocks.SortRowsBlock, table=pd.DataFrame({"kg": [5, 3]}), by=["kg"])
    editor = jb.FlowEditor(flow)
    template = drop_on_canvas(editor, flow, loose(table, "table", is_source=True), blocks.FillTextTemplateBlock)
    template.set(format="{% for row in table %}{{ row.kg }};{% endfor %}")
    assert flow.run()[template.outputs.output] == "3;5;"


def test_tables_dropped_on_a_workbooks_pin_are_sheets_that_can_be_renamed(tmp_path):
    flow = jb.Flow()
    book = flow.add(blocks.WriteWorkbookBlock, path=tmp_path / "book.xlsx")
    editor = jb.FlowEditor(flow)
    sheets = loose(book, "sheets", is_source=False)["end"]

    def drop(node, pin):
        link = {"source": loose(node, pin, is_source=True)["end"], "target": sheets, "static": False}
        return command(editor, "connect", link=link)

    def rename(old, new):
        return command(editor, "rename_entry", end=sheets | {"path": [old]}, text=new)

    for name, kg in (("light", 3), ("heavy", 5)):
        drop(flow.add(blocks.SortRowsBlock, name, table=pd.DataFrame({"kg": [kg]}), by=["kg"]), "table")
    counter = flow.add(blocks.WordCharacterCountBlock, text="a")
    assert "never fit Write workbook › sheets: that takes dictionary" in drop(counter, "word_count")["notice"]["text"]
    assert "has an entry 'heavy' already" in rename("table", "heavy")["notice"]["text"]
    rename("table", "Light ones")
    rename("heavy", "Wrong")
    command(editor, "undo")
    rename("Light ones", "Light")
    assert [link["target"]["path"] for link in graph_on(editor.children[1])["links"]] == [["Light"], ["heavy"]]
    flow.run()
    written = pd.read_excel(tmp_path / "book.xlsx", None, engine="calamine")
    assert [(name, table.kg[0]) for name, table in written.items()] == [("Light", 3), ("heavy", 5)]


def test_an_input_made_for_a_pin_takes_its_name_and_choices():
    @jb.block
    def season_of(month: Literal["May", "June"]) -> str:
        return month

    flow = jb.Flow()
    node = flow.add(season_of)
    wire = loose(node, "month", is_source=False)
    made = drop_on_canvas(jb.FlowEditor(flow), flow, wire, blocks.AgentDropdownInputBlock)
    assert made.values["options"] == ["May", "June"]
    assert flow.run({"month": "June"})[node.outputs.result] == "June"


@pytest.mark.parametrize(
    ("pin", "stored", "block", "wanted"),
    [
        ("anything", "3500", blocks.AgentNumberInputBlock, 3500),
        ("anything", "007", blocks.AgentShortTextInputBlock, "007"),
        ("anything", False, blocks.AgentToggleInputBlock, False),
        ("anything", "birds.csv", blocks.AgentFileInputBlock, "birds.csv"),
        ("count", None, blocks.AgentNumberInputBlock, 5),
        ("anything", 2.5, blocks.AgentNumberInputBlock, None),
        ("anything", "postgresql://ann:hunter22@localhost/birds", blocks.AgentShortTextInputBlock, None),
        ("key", "open sesame", blocks.AgentInputBlock, None),
    ],
)
def test_an_input_made_for_a_pin_takes_its_value_if_that_fits_and_is_no_secret(pin, stored, block, wanted):
    @jb.block
    def take(anything=None, count: int = 5, key: str = jb.SchemaField("", secret=True)) -> None: ...

    flow = jb.Flow()
    node = flow.add(take, **({} if stored is None else {pin: stored}))
    made = drop_on_canvas(jb.FlowEditor(flow), flow, loose(node, pin, is_source=False), block)
    assert repr(made.values.get("value")) == repr(wanted)


def test_an_output_made_for_a_pin_takes_its_name_if_that_is_free():
    flow = jb.Flow()
    wire = loose(flow.add(blocks.WordCharacterCountBlock, text="two words"), "word_count", is_source=True)
    editor = jb.FlowEditor(flow)
    drop_on_canvas(editor, flow, wire, blocks.AgentOutputBlock)
    assert flow.run().outputs == {"word_count": [2]}
    assert "name" not in drop_on_canvas(editor, flow, wire, blocks.AgentOutputBlock).values


def test_saving_says_how_to_get_the_flow_back(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flow = jb.Flow()
    flow.add(blocks.EmptyBlock, "kept")
    editor = jb.FlowEditor(flow)
    command(editor, "save", text="Ann's")
    code = command(editor, "copy_opening")["clipboard"]
    assert str(tmp_path) not in code
    assert [node.id for node in eval(code).nodes] == ["kept"]


def test_the_form_of_an_empty_flow_says_so():
    assert "This flow is empty" in words_of(jb.BlockForm(jb.Flow()))


def test_a_key_can_be_typed_at_once():
    form = jb.BlockForm(blocks.FindInDictionaryBlock, input={"data": 1})
    type_into(form, "Its value", "data")
    assert form.run()[form.outputs.output] == 1


def test_a_box_for_any_value_starts_empty():
    form = jb.BlockForm(jb.block(lambda value=None: value))
    assert text_in(form, "Value") == ""
    assert "Read as" not in words_of(form)
    type_into(form, "Value", "null")
    assert (text_in(form, "Value"), form.value["value"]) == ("null", None)


def test_a_card_says_that_auto_run_leaves_it_to_run(tmp_path):
    flow = jb.Flow()
    rows = flow.add(jb.block(lambda: pd.DataFrame({"a": [1]}), name="Rows"), "rows")
    write = flow.add(blocks.WriteTableBlock, "write", table=rows.outputs.result, path=tmp_path / "a.csv")
    flow.add(blocks.StoreValueBlock, "after", input=write.outputs.path)
    editor = jb.FlowEditor(flow)

    def told():
        return [name for name, state in editor.children[1].states.items() if "press Run" in state.get("message", "")]

    command(editor, "auto_run", number=1)
    wait_until(lambda: told() == ["write"])
    command(editor, "run")
    wait_until(lambda: editor.children[1].states["after"]["status"] == "completed" and not told())
