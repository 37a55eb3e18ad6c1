"""Reading a file as text."""

from pathlib import Path

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks as b
from tests.blocks.helpers import failure, result


def test_a_text_file_is_read_in_its_encoding_or_not_at_all():
    Path("a.txt").write_bytes("one\r\nTromsø\r\nthree".encode("cp1252"))
    assert "Line 2 is not utf-8" in failure(b.FileReadBlock, file_input="a.txt")
    assert result(b.FileReadBlock, file_input="a.txt", encoding="windows-1252", skip_rows=1, row_limit=1) == "Tromsø"
    Path("empty.txt").touch()
    assert result(b.FileReadBlock, file_input="empty.txt") == ""


@pytest.mark.parametrize("base_64", [False, True])
def test_a_file_input_feeds_a_reader(base_64):
    Path("a.txt").write_text("企鹅", "utf-8")
    flow = jb.Flow()
    given = flow.add(b.AgentFileInputBlock, name="file", base_64=base_64)
    read = flow.add(b.FileReadBlock, file_input=given.outputs.result)
    assert flow.run({"file": "a.txt"})[read.outputs.content] == "企鹅"
