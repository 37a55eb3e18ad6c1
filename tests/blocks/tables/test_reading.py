"""Files as people save them give the same table as clean ones, or a message that names the cause."""

import datetime
import io
import json
import re
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

import jupyter_blocks as jb
from jupyter_blocks.blocks import ReadTableBlock
from tests.blocks.helpers import cells, failure, result

JANUARY_31, FEBRUARY_1 = pd.Timestamp(2026, 1, 31), pd.Timestamp(2026, 2, 1)
MIXED_DAYS = "a,b\nx,31.01.2026\ny,46054\nz,46055"


def saved(content, name="table.csv"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def read(content, name="table.csv", **options):
    return result(ReadTableBlock, path=saved(content, name), **options)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def packed(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def european(text):
    return re.sub(r"(\d)\.(\d)", r"\1,\2", text.replace(",", ";"))


SAVED_AS = {
    "clean": lambda text: text,
    "semicolons and decimal commas": european,
    "tabs": lambda text: text.replace(",", "\t"),
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: european(text).replace(";", "\t").encode("utf-16"),
    "old Mac line ends": lambda text: text.replace("\n", "\r"),
    "title rows": lambda text: f"Penguins, 2007 to 2009\nExported by Ada,,,,,,,\n\n{text}",
    "empty rows": lambda text: text.replace("\nGentoo", "\n,,,,,,,\n\nGentoo") + "\n\n",
    "sep= line": lambda text: f"sep=;\n{european(text)}",
    "all quoted": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
    "spaces after commas": lambda text: text.replace(",", ", "),
    "separator at line ends": lambda text: text.replace("\n", ",\n"),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_text_as_people_save_it(way, penguins, penguins_text):
    pd.testing.assert_frame_equal(read(SAVED_AS[way](penguins_text)), penguins)


WRITTEN_AS = {
    "xlsx": lambda table, file: table.to_excel(file, index=False),
    "xlsx away from the corner": lambda table, file: table.to_excel(file, index=False, startrow=3, startcol=2),
    "parquet": lambda table, file: table.to_parquet(file),
    "json rows": lambda table, file: table.to_json(file, orient="records", indent=2),
    "json columns": lambda table, file: table.to_json(file),
    "json lists": lambda table, file: file.write(json.dumps(table.to_dict("list")).encode()),
    "json answer": lambda table, file: file.write(
        json.dumps({"tags": [], "data": {"rows": table.to_dict("records")}}).encode()
    ),
    "json split": lambda table, file: table.to_json(file, orient="split"),
    "json lines": lambda table, file: table.to_json(file, orient="records", lines=True),
}


@pytest.mark.parametrize("way", WRITTEN_AS)
def test_other_formats_are_told_by_their_content(way, penguins):
    WRITTEN_AS[way](penguins, file := io.BytesIO())
    pd.testing.assert_frame_equal(read(file.getvalue(), "download"), penguins)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["007", "12"], ["007", "12"]),
        (["12345678901234567890", "NA", "1"], ["12345678901234567890", None, "1"]),
        (["+4712345678", "+4787654321"], ["+4712345678", "+4787654321"]),
        (["1,234.5", "(7)"], [1234.5, -7]),
        (["1.234,5 €", "2 €"], [1234.5, 2]),
        (["NA", "NO"], ["NA", "NO"]),
        (["46054", "2026-01-31", "SW1A", "EC2"], ["46054", "2026-01-31", "SW1A", "EC2"]),
        (["TRUE", "false"], [True, False]),
        (["31.01.2026", "1.2.2026"], [JANUARY_31, FEBRUARY_1]),
        (["1/31/26", "2/1/26"], [JANUARY_31, FEBRUARY_1]),
        (["31 Jan 2026", "February 1, 2026"], [JANUARY_31, FEBRUARY_1]),
        (["2026年1月31日", "2026/02/01"], [JANUARY_31, FEBRUARY_1]),
    ],
)
def test_cells(written, expected):
    assert cells(read("name;value\n" + "".join(f"x;{cell}\n" for cell in written)))["value"] == expected


@pytest.mark.parametrize(
    ("content", "cause", "option", "expected"),
    [
        ("a;b\nx;01/02/2026", "'01/02/2026' may have the day", {"date_order": "day first"}, [FEBRUARY_1]),
        ("a;b\nx;1.234", "'1.234' may have decimals", {"decimal_mark": "comma"}, [1234]),
        ("a,b\nx,Tromsø".encode("cp1252"), "Line 2 is not utf-8", {"encoding": "windows-1252"}, ["Tromsø"]),
        ("a,b\nx,企鹅".encode("gbk"), "'Encoding'", {"encoding": "gbk"}, ["企鹅"]),
        ("a,b\nx,1\nTotal,1", "Line 3 starts with 'Total'", {"footer_lines": 1}, [1]),
        ("a,b\nx,1\ny\nz,3", "Line 3", {"fill_short_rows": True}, [1, None, 3]),
        ("a,b\nw,1\nx,2\ny,3\nz,tbd", "'tbd' is not one", {"missing_values": ["tbd"]}, [1, 2, 3, None]),
        ("a,b\nw,1\nx,2\ny,3\nz,4a", "'4a' is not one", {"text_columns": ["b"]}, ["1", "2", "3", "4a"]),
        (MIXED_DAYS, "day numbers such as '46054'", {"text_columns": ["b"]}, ["31.01.2026", "46054", "46055"]),
        ("x,1\ny,2", "not column names", {"header_line": 0}, [1, 2]),
    ],
)
def test_a_doubtful_file_stops_until_an_option_settles_it(content, cause, option, expected):
    assert cause in failure(ReadTableBlock, path=saved(content))
    assert list(cells(read(content, **option)).values())[1] == expected


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", 'a,b\nx,"open\ny,2\n', "Line 2 has a quotation mark"),
        ("a.csv", "a,b\nx,1\ny,2,3\nz,4", "Line 3"),
        ("a.csv", ",".join(f"c{n}" for n in range(2001)), "limit is 2000"),
        ("a.csv.gz", b"\x1f\x8b\x08", "cut short"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "damaged"),
        ("a.xlsx", b"PK\x03\x04 cut short", "damaged"),
        ("a.parquet", b"PAR1 cut short", "damaged"),
        ("a.jsonl", '{"a": 1}\n\n{"a": }\n', "line 3"),
        ("a.json", "[1, 2]", "holds no table"),
        ("a.json", '{"cats": [{"a": 1}], "dogs": [{"a": 2}]}', "several tables (cats, dogs)"),
    ],
    ids=range(11),
)
def test_a_broken_file_names_the_cause(name, content, cause):
    assert cause in failure(ReadTableBlock, path=saved(content, name))


def test_a_missing_or_huge_file():
    saved("a", "penguins.csv")
    assert (
        failure(ReadTableBlock, path="pinguins.csv") == "There is no file 'pinguins.csv'. Did you mean 'penguins.csv'?"
    )
    with Path("huge.csv").open("wb") as file:
        file.truncate(10**9 + 1)
    assert "limit of 1,000 MB" in failure(ReadTableBlock, path="huge.csv")


def test_an_overwritten_file_is_read_again():
    flow = jb.Flow()
    node = flow.add(ReadTableBlock, path=saved("a\nx\n"))
    flow.run()
    assert flow.update().fired == {}
    saved("a\nx\ny\n")
    assert len(flow.update()[node.outputs.table]) == 2


def test_a_messy_sheet():
    rows = [
        ["Sales report"],
        [],
        ["zip", "id", "day", "kg", "note"],
        [501, "12345678901234567890", datetime.date(2026, 1, 31), 1.234, "two\nlines"],
        [],
        [10001, "7", "1 Feb 2026", "2,5", "#N/A"],
        ["Total", None, None, 3.734],
    ]
    book = workbook(Notes=[["Read me"]], Sales=rows)
    book["Sales"]["A4"].number_format = "00000"
    name = saved(packed(book), "a.xlsx")
    assert "enter one of Notes, Sales" in failure(ReadTableBlock, path=name)
    assert "Did you mean 'Sales'" in failure(ReadTableBlock, path=name, sheet="Sails")
    assert "Line 7 starts with 'Total'" in failure(ReadTableBlock, path=name, sheet="sales")
    assert cells(result(ReadTableBlock, path=name, sheet="Sales", footer_lines=1)) == {
        "zip": ["00501", "10001"],
        "id": ["12345678901234567890", "7"],
        "day": [JANUARY_31, FEBRUARY_1],
        "kg": [1.234, 2.5],
        "note": ["two\nlines", None],
    }


def test_a_sheets_own_numbers_are_never_doubtful():
    book = workbook(Hidden=[["x"]], Data=[["a", "b", "c"], ["x", 1.234, "2,5"], ["y", 5.678, "3,5"]])
    book["Hidden"].sheet_state = "hidden"
    book.active = 1
    assert cells(read(packed(book))) == {"a": ["x", "y"], "b": [1.234, 5.678], "c": ["2,5", "3,5"]}
    assert cells(read(packed(book), decimal_mark="comma")) == {"a": ["x", "y"], "b": [1.234, 5.678], "c": [2.5, 3.5]}


def test_among_a_sheets_whole_numbers_a_comma_may_make_a_list():
    book = workbook(Data=[["who", "choices"], ["x", 2], ["y", "4,7"]])
    message = failure(ReadTableBlock, path=saved(packed(book)))
    assert "a list of two" in message
    assert "'Text columns'" in message


def test_a_sheet_reads_the_same_cell_by_cell():
    moment = datetime.datetime(2026, 1, 31, 14, 30)
    rows = [
        [],
        [None, *"abcdefg"],
        [None, 1, 0.1 + 0.2, moment, moment.date(), moment.time(), True, " x\ny "],
        [None, 0],
    ]
    plain = read(packed(workbook(Data=rows)), header_line=2)
    pd.testing.assert_frame_equal(read(packed(workbook(Data=rows, Other=[["#REF!"]])), header_line=2), plain)
    assert (cells(plain)["a"], cells(plain)["c"]) == ([1, 0], [moment, None])


def test_an_error_cell_is_not_an_empty_one():
    book = workbook(Data=[["a", "b"], *(["x", value] for value in (1, 2, 3, "#DIV/0!"))])
    assert "'#DIV/0!' is not one" in failure(ReadTableBlock, path=saved(packed(book)))


def test_a_formula_without_a_result_is_not_an_empty_cell():
    book = workbook(Data=[["a", "b"], [1, "=A2*2"]])
    assert "Cell B2 has a formula" in failure(ReadTableBlock, path=saved(packed(book)))


def test_a_sheet_with_a_far_cell_is_refused():
    book = workbook(Data=[["a"]])
    book["Data"].cell(20_000, 1000, "stray")
    assert "over the limit" in failure(ReadTableBlock, path=saved(packed(book)))


def test_a_workbooks_entities_are_not_expanded():
    with (
        zipfile.ZipFile(io.BytesIO(packed(workbook(Data=[["a"], [7]])))) as source,
        zipfile.ZipFile("a.xlsx", "w") as copy,
    ):
        for name in source.namelist():
            content = source.read(name)
            if "sheet1" in name:
                content = b'<!DOCTYPE w [<!ENTITY e "8">]>' + content.replace(b"<v>7", b"<v>&e;")
            copy.writestr(name, content)
    assert "damaged" in failure(ReadTableBlock, path="a.xlsx")


def test_long_ids_survive_beside_a_gap():
    long = 12345678901234567
    rows = [{"id": long, "day": "2026-01-31", "at": {"zip": "007"}}, {"id": None, "day": None, "at": None}]
    assert cells(read(json.dumps(rows), date_columns=["day"])) == {
        "id": [str(long), None],
        "day": [JANUARY_31, None],
        "at.zip": ["007", None],
    }
    pyarrow.parquet.write_table(pa.table({"id": [long, None]}), "a.parquet")
    assert cells(result(ReadTableBlock, path="a.parquet")) == {"id": [long, None]}


def test_an_answer_with_no_results_has_no_rows():
    assert len(read('{"count": 0, "results": []}')) == 0


def test_text_in_json_stays_text_until_the_node_is_asked(capsys):
    text = '[{"day": "31.01.2026", "kg": "1.50"}, {"day": "1.2.2026", "kg": "n/a"}]'
    assert cells(read(text)) == {"day": ["31.01.2026", "1.2.2026"], "kg": ["1.50", "n/a"]}
    assert "To read '1.50' as a number, add it to 'Number columns'" in capsys.readouterr().out
    table = read(text, number_columns=["kg"], date_columns=["day"])
    assert cells(table) == {"day": [JANUARY_31, FEBRUARY_1], "kg": [1.5, None]}


def test_options_apply_to_json_too():
    table = read('[{"a": 7, "b": -999}, {"a": null, "b": 1.5}]', text_columns=["a"], missing_values=["-999"])
    assert cells(table) == {"a": ["7", None], "b": [None, 1.5]}


@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        ("room,area\n12E3,20\n1204,31\n", "room", ["12E3", "1204"]),
        ('"mpg"\t"cyl"\n"a"\t21\t6\n"b"\t22\t4\n', "mpg", [21, 22]),
        ('id,text\n1,"a \\"big\\" one, boxed"\n2,"plain"\n', "text", ['a "big" one, boxed', "plain"]),
        ("at,n\n2026-01-01 10:00:00.123456789,1\n", "at", [pd.Timestamp("2026-01-01 10:00:00.123456789")]),
        ("a,b\n\nx,1\n\ny,2\n\nz,\n", "b", [1, 2, None]),
        ("n,b\n-007,x\n-1,y\n", "n", ["-007", "-1"]),
        ("n,b\n-0.5,x\n0,y\n", "n", [-0.5, 0]),
    ],
)
def test_values_that_are_easily_misread(text, column, expected):
    assert cells(read(text))[column] == expected


@pytest.mark.parametrize(
    ("text", "cause", "option", "expected"),
    [
        ('a,b\n1.5,"4,7"\n2.5,2\n', "a list of two", {"text_columns": ["b"]}, ["4,7", "2"]),
        ("a,b\nx,23/04/61\n", "last century", {"latest_year": 2030}, [pd.Timestamp(1961, 4, 23)]),
        ("a,b\nx,1\n,\nSource: the census,\n", "a total or a note", {"footer_lines": 1}, [1]),
        ("By,Stock\nPeriod,2026\n\na,b\nx,3\ny,4\n", "on line 1 or on line 4", {"header_line": 4}, [3, 4]),
    ],
)
def test_a_guess_is_left_to_the_user(text, cause, option, expected):
    assert cause in failure(ReadTableBlock, path=saved(text))
    assert cells(read(text, **option))["b"] == expected


def test_a_short_year_soon_to_come_is_read_and_told_of(capsys):
    due = pd.Timestamp(datetime.date.today().year + 4, 1, 31)
    assert cells(read(f"a,due\nx,{due:%d/%m/%y}\n"))["due"] == [due]
    assert capsys.readouterr().out.count("'Latest year'") == 1


@pytest.mark.parametrize("other", ["CAFÉ", "café.", "cafe\u0301", "\uff43afé"])
def test_labels_that_look_alike_are_kept_and_told_of(other, capsys):
    assert cells(read(f"a,n\ncafé,1\n{other},2\n"))["a"] == ["café", other]
    assert f"has both 'café' and {other!r}" in capsys.readouterr().out


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8-sig", "cp850"])
def test_encodings_by_their_names_in_python(encoding):
    assert cells(read("town,n\nZürich,1\n".encode(encoding), encoding=encoding))["town"] == ["Zürich"]


def test_a_time_keeps_its_offset():
    assert str(read("at,n\n2026-03-01T00:30:00+02:00,1\n")["at"][0]) == "2026-03-01 00:30:00+02:00"


def test_merged_cells_and_durations():
    hours = [datetime.timedelta(hours=7.5), datetime.timedelta(hours=38)]
    book = workbook(Data=[["region", "worked"], ["North", hours[0]], [None, hours[1]]])
    book["Data"].merge_cells("A2:A3")
    assert cells(read(packed(book))) == {"region": ["North", "North"], "worked": hours}
