"""The short cut for large files gives what the careful reader gives, whatever lies far down in the file."""

from pathlib import Path

import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks.blocks import ReadTableBlock
from tests.blocks.helpers import result

HEADER = "n,kg,zip,day,name,land,ok\n"
ROW = "{},2.5,00501,2026-01-05,Adelie,NA,True\n"
ROWS = "".join(map(ROW.format, range(100)))


@pytest.fixture
def both_ways(monkeypatch):
    """Compares the readers on a text, and tells whether the short cut was taken."""
    read_whole, whole_reads = Path.read_bytes, []
    monkeypatch.setattr(Path, "read_bytes", lambda path: whole_reads.append(path.name) or read_whole(path))

    def outcome(least_bytes, options):
        monkeypatch.setattr("jupyter_blocks.blocks.tables.reading._formats.LEAST_BYTES", least_bytes)
        whole_reads.clear()
        try:
            return result(ReadTableBlock, path="a.csv", **options)
        except jb.BlockExecutionError as error:
            return str(error)

    def compare(text, piece_bytes=1024, **options):
        monkeypatch.setattr("jupyter_blocks.blocks.tables.reading._large_files.PIECE_BYTES", piece_bytes)
        Path("a.csv").write_bytes(text.encode())
        careful, quick = outcome(10**9, options), outcome(0, options)
        if isinstance(careful, str):
            assert quick == careful
        else:
            pd.testing.assert_frame_equal(quick, careful, check_exact=True)
        return "a.csv" not in whole_reads

    return compare


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: text,
        lambda text: text.rstrip(),
        lambda text: text + "\n\n",
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "Penguins\n\n" + text,
        lambda text: text.replace(",", ";").replace("2.5", "2,05"),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace("\n", ",\n"),
        lambda text: text.replace("Adelie", '"Adélie, 007\n""x"""'),
        lambda text: text.replace("Adelie", " Adelie "),
        lambda text: text + ROW.format("NA").replace("2.5", "-1e-05").replace("Adelie", "N/A"),
    ],
)
def test_regular_files_take_the_short_cut(both_ways, respell):
    assert both_ways(respell(HEADER + ROWS))


def test_text_columns_stay_as_written(both_ways):
    assert both_ways(HEADER + ROWS + ROW.format(1).replace("Adelie", "NULL"), text_columns=["kg", "name"])


ODD_CELLS = ["007", "-01", " 07", '"007"', "+4712345678", "1234567890123456", "0x10", "tbd", "1 234", "inf", "TRUE", ""]
ODD_LINES = [
    *(ROW.format(cell) for cell in ODD_CELLS),
    *(ROW.format(1).replace(cell, odd) for cell in ("2.5", "2026-01-05", "True") for odd in ("1", "", "00.5")),
    *(
        ROW.format(1).replace("Adelie", odd)
        for odd in ('"open', 'a"b', "a\0b", "a\xa0b", "e\u0301", "a\rb", '"a\r\nb"')
    ),
    "1,2.5\n",
    "\n",
    ",,,,,,\n",
    "NA,NA,NA,NA,NA,NA,NA\n",
    ROW.format("1,1"),
    ROW.format("1,1") + ROW.format(1).replace(",True", ""),
    ROW.format("Total"),
]


@pytest.mark.parametrize("line", ODD_LINES)
def test_an_odd_line_far_down(both_ways, line):
    both_ways(HEADER + ROWS + line + ROWS)
    both_ways(HEADER + ROWS + line)


def test_a_doubtful_mark_far_down(both_ways):
    assert not both_ways("name;n\n" + "Adelie;1\n" * 300 + "Adelie;1.234\n")


def test_text_that_turns_to_digits_for_a_long_stretch_keeps_its_zeros(both_ways):
    both_ways("name,n\n" + "Adelie,1\n" * 600_000 + "007,1\n" * 600_000, piece_bytes=1 << 18)
