"""A node whose values passed is not checked again after an edit elsewhere, unless they may fail now."""

from pydantic import BaseModel, ConfigDict, FilePath

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.engine.parts import add
from tests.formats.helpers import run_cell, unique


class Size(BaseModel):
    model_config = ConfigDict(revalidate_instances="always")
    rows: int


@jb.block
def take(x: int, y: int = 0, file: FilePath | None = None, size: Size | None = None) -> int:
    return x


def fields_at_fault(flow):
    return [problem.field for problem in flow.problems()]


def test_a_wire_that_is_taken_away_leaves_a_problem(flow):
    node = flow.add(take, x=add(flow, take, "source", x=1), y=1)
    assert fields_at_fault(flow) == []
    flow.remove(flow["source"])
    assert fields_at_fault(flow) == ["x"]
    node.set(x=1)
    assert fields_at_fault(flow) == []


def test_a_file_that_is_gone_and_a_record_that_was_edited_are_found_after_any_edit(flow, tmp_path):
    file, size = tmp_path / "a.txt", Size(rows=1)
    file.touch()
    flow.add(take, x=1, file=file)
    flow.add(take, x=1, size=size)
    assert fields_at_fault(flow) == []
    file.unlink()
    size.rows = "many"
    flow.add(blocks.EmptyBlock)
    assert fields_at_fault(flow) == ["file", "size"]


def test_a_list_that_was_edited_inside_a_tuple_is_found_after_any_edit(flow):
    @jb.block
    def first(rows: tuple[list[int], ...]) -> int:
        return rows[0][0]

    row = [1]
    flow.add(first, rows=(row,))
    assert fields_at_fault(flow) == []
    row[0] = "one"
    flow.add(blocks.EmptyBlock)
    assert fields_at_fault(flow) == ["rows"]


def test_values_are_checked_against_a_block_that_was_defined_again(flow):
    name, names = unique("scale"), {"__name__": "__main__", "jb": jb}
    source = "@jb.block\ndef {name}(x: {kind}) -> int: ..."
    inner = jb.Flow("Inner")
    run_cell(source.format(name=name, kind="str"), names)
    for each in (flow, inner):
        each.add(names[name], "node", x="text")
    flow.add(inner, "inner")
    assert flow.problems() == []
    run_cell(source.format(name=name, kind="int"), names)
    assert [problem.node_id for problem in flow.problems()] == ["node", "inner/node"]
