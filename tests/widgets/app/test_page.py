"""The page for a colleague, without a browser: what it lets a run open, and what it says."""

import contextlib
import json
import re
import sqlite3
from pathlib import Path
from typing import Annotated

import pandas as pd
import pytest
from pydantic import AfterValidator, Field

import jupyter_blocks as jb
from jupyter_blocks import blocks as b
from jupyter_blocks.cli import main
from jupyter_blocks.cli.app import token_for
from jupyter_blocks.flow import workspace_of
from jupyter_blocks.widgets.app.page import AppPage
from jupyter_blocks.widgets.app.visit import Visit
from jupyter_blocks.widgets.page import Panel
from jupyter_blocks.widgets.parts import walk


class Visitor:
    def __init__(self, flow, name="ann", **options):
        self.visit = Visit(flow.path.parent.parent / "visits" / name, upload_mb=1, address="/files")
        self.page = AppPage(workspace_of(flow), self.visit, **options)

    def start(self, **typed):
        for name, value in typed.items():
            self.page._fields.rows[name].control.value = value
        self.page._run_button.click()
        return self.page._run

    def run(self, **typed):
        run = self.start(**typed).wait(30)
        self.page._follower.draw_now()
        return run

    def upload(self, field, name, content, claimed=None):
        size = len(content) if claimed is None else claimed
        panel, about = self.page._fields.rows[field].control._panel, json.dumps([name, size, 0, 1, size])
        panel.act("upload", about)
        panel.act("upload", about, [content])

    @property
    def text(self):
        return re.sub("<[^>]*>", "", " ".join(each.value for each in walk(self.page) if isinstance(each, Panel)))

    @property
    def files(self):
        return {each.relative_to(self.visit.written).as_posix(): each.read_text() for each in self.visit.files()}


@pytest.fixture
def flow(tmp_path):
    for name in ("home/default.csv", "home/private.csv", "home/data/may.csv", "outside.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"name\n{Path(name).stem}\n")
    (tmp_path / "home/data/link.csv").symlink_to(tmp_path / "outside.csv")
    return jb.Flow.open(tmp_path / "home/job.flow.json")


def text_input(flow, value="default.csv"):
    return flow.add(b.AgentShortTextInputBlock, name="name", value=value).outputs.result


def output(flow, pin):
    flow.add(b.AgentOutputBlock, name="out", value=pin)


def read_table(flow, name):
    return flow.add(b.ReadTableBlock, path=name).outputs.table


def read_in_sub_flow(flow, name):
    inner = jb.Flow.open(flow.path.with_name("inner.flow.json"))
    output(inner, read_table(inner, text_input(inner, None)))
    return flow.add(inner, "the_group", name=name).outputs.out


def read_in_a_list(flow, name):
    @jb.block
    def first_of(paths: list[Path]) -> pd.DataFrame:
        return pd.read_csv(paths[0])

    return flow.add(first_of, paths=name).outputs.result


def read_by_a_query(flow, name):
    query = flow.add(b.QueryTablesBlock, query="SELECT * FROM t")
    flow.connect(name, query.inputs.files["t"])
    return query.outputs.table


@pytest.mark.parametrize("read", [read_table, read_by_a_query, read_in_sub_flow, read_in_a_list])
def test_text_wired_to_a_path_reads_only_what_the_flow_names(flow, tmp_path, read):
    read_table(flow, "private.csv")  # for this node alone
    output(flow, read(flow, text_input(flow)))
    ann, bob = Visitor(flow, shared_folders=[tmp_path / "home/data"]), Visitor(flow, "bob")
    (bob.visit.written / "his.csv").write_text("name\nbob\n")
    assert ann.run().outputs["out"][0].name[0] == "default"
    assert ann.run(name="data/may.csv").outputs["out"][0].name[0] == "may"
    others = [tmp_path / "outside.csv", bob.visit.written / "his.csv", ann.visit.folder / "*/../../bob/*/*/*.csv"]
    for name in ["private.csv", "../outside.csv", "data/../private.csv", "data/link.csv", "*.csv", ".", *others]:
        run = ann.run(name=str(name))
        assert (run.status, run.outputs) == ("failed", {}), name
        assert not re.search(f"the_group|read_table|default|{tmp_path}", ann.text)


def test_a_pattern_or_a_folder_that_the_flow_names_is_read_whole(flow):
    (flow.path.parent / "data/link.csv").unlink()
    output(flow, read_table(flow, text_input(flow, "data/*.csv")))
    output(flow, read_table(flow, flow.add(b.FolderInputBlock, name="folder", value="data").outputs.result))
    visitor = Visitor(flow)
    assert [list(table.name) for table in visitor.run().outputs["out"]] == [["may"], ["may"]]
    visitor.upload("folder", "mine/june.csv", b"name\njune\n")
    assert [list(table.name) for table in visitor.run(name="**/*.csv").outputs["out"]] == [["june"]]


def test_a_database_is_a_file_like_any_other(flow):
    shop, private = flow.path.with_name("shop.db"), flow.path.with_name("private.db")
    for path in (shop, private):
        with contextlib.closing(sqlite3.connect(path)) as database:
            database.execute("CREATE TABLE t AS SELECT 1 AS n")
    query = flow.add(b.AgentShortTextInputBlock, name="query", value="SELECT * FROM t").outputs.result
    read = flow.add(b.ReadDatabaseBlock, database=text_input(flow, "shop.db"), query=query)
    output(flow, read.outputs.table)
    fixed = flow.add(b.ReadDatabaseBlock, database=f"sqlite:///{shop}", query="SELECT * FROM t")
    flow.add(b.WriteDatabaseBlock, table=fixed.outputs.table, database="shop.db", name="copy")
    flow.connect(read, fixed)
    before, visitor = shop.read_bytes(), Visitor(flow)
    assert visitor.run().status == "completed"
    assert [each.name for each in visitor.visit.files()] == ["shop.db"] and shop.read_bytes() == before
    for name in ("private.db", f"sqlite:///{private}", "postgresql://db.invalid/shop"):
        assert "may not open" in visitor.run(name=name).errors[0].message
    assert visitor.run(name="shop.db", query=f"ATTACH '{private}' AS other").status == "failed"


def test_outputs_are_not_spelled_as_in_python(flow):
    for block, value in [(b.AgentToggleInputBlock, False), (b.AgentFileInputBlock, "default.csv")]:
        output(flow, flow.add(block, name=block.__name__, value=value).outputs.result)
    output(flow, flow.add(b.AgentTableInputBlock, name="rows", value=[{"town": "Oslo"}]).outputs.result)
    visitor = Visitor(flow)
    visitor.run()
    assert "Oslo" in visitor.text and not re.search("False|dict|/home", visitor.text)


def test_an_address_must_be_on_a_site_that_the_flow_names(flow):
    output(flow, read_table(flow, text_input(flow)))
    visitor = Visitor(flow)
    for address in ("https://tables.invalid/a.csv", flow.path.with_name("private.csv").as_uri()):
        assert "may not open" in visitor.run(name=address).errors[0].message
    assert visitor.run(name="data:text/csv,name%0Amine").outputs["out"][0].name[0] == "mine"


def test_whatever_a_run_writes_is_the_visitors_own(flow, tmp_path):
    @jb.block(effects={"writes_files"})
    def shout(source: Path, target: Path) -> None:
        target.write_text(source.read_text().upper())

    written = flow.add(b.WriteTableBlock, table=read_table(flow, "default.csv"), path=text_input(flow, "out/a.csv"))
    output(flow, read_table(flow, written.outputs.path))
    flow.add(shout, source="data/may.csv", target="private.csv")
    before = {each: each.read_bytes() for each in tmp_path.rglob("*.csv")}
    visitor = Visitor(flow)
    for name, listed in [("out/a.csv",) * 2, ("out/a.csv",) * 2, ("../outside.csv", "outside.csv")]:
        assert visitor.run(name=name).status == "completed"
        assert visitor.files == {listed: "name\ndefault\n", "private.csv": "NAME\nMAY\n"}
    assert {each: each.read_bytes() for each in before} == before
    assert not (tmp_path / "home/out").exists() and flow.history() == []


def test_a_written_file_does_not_stand_in_for_another_of_its_name(flow, tmp_path):
    written = flow.add(b.WriteTableBlock, table=read_table(flow, "default.csv"), path="outside.csv")
    for name in ("outside.csv", "../outside.csv"):
        read = flow.add(b.ReadTableBlock, path=name)
        flow.connect(written, read)
        flow.add(b.AgentOutputBlock, name=name, value=read.outputs.table)
    names = {name: table.name[0] for name, [table] in Visitor(flow).run().outputs.items()}
    assert names == {"outside.csv": "default", "../outside.csv": "outside"}


def test_an_upload_stays_in_its_folder_and_under_its_limit(flow):
    output(flow, read_table(flow, flow.add(b.AgentInputBlock, name="table").outputs.result))
    visitor = Visitor(flow)
    visitor.upload("table", "big.csv", b"1" * 1_000_001, claimed=5)
    assert "larger than the limit of 1 MB" in visitor.text and visitor.start() is None
    visitor.upload("table", "half.csv", b"name", claimed=9)
    assert visitor.start() is None and "has not finished" in visitor.text
    visitor.upload("table", "../../[mine].csv", b"name\nmine\n")
    assert visitor.run().outputs["out"][0].name[0] == "mine"
    assert [each.name for each in visitor.visit.folder.glob("uploads/*/*")] == ["[mine].csv"]


def test_errors_are_told_in_the_authors_words_or_in_none(flow):
    @jb.block
    def check_mass(mass: str) -> int:
        if mass == "-1":
            raise ValueError("A mass is never negative.")
        return int(mass)

    flow.add(check_mass, "step_7", mass=text_input(flow, "1"))
    logged = []
    visitor = Visitor(flow, log=logged.append)
    visitor.run(name="-1")
    assert "Check mass: A mass is never negative." in visitor.text
    visitor.run(name="heavy")
    assert "Check mass: This step did not work" in visitor.text and not re.search("int|step_7", visitor.text)
    assert "invalid literal" in logged[-1]


def test_a_refused_value_is_named_by_its_field_and_not_by_the_pin(flow):
    @jb.block
    def fit(since: Annotated[int, Field(le=1950)], least: Annotated[int, Field(ge=1)]) -> int:
        return since + least

    year = flow.add(b.AgentNumberInputBlock, name="year", title="First year", value=1935)
    rows = flow.add(b.AgentNumberInputBlock, name="rows", value=1)
    flow.add(fit, since=year.outputs.result, least=rows.outputs.result)
    visitor = Visitor(flow)
    visitor.run(year="1960", rows="0")
    assert "First year: Must be at most 1950." in visitor.text and "Rows: Must be at least 1." in visitor.text
    assert not re.search("since|least:", visitor.text)


@pytest.mark.parametrize("message", ["Too late. least: is fine", "Too late\nfor us", "太晚了！", "too late"])
def test_a_complaint_finds_its_field_whatever_its_text(flow, message):
    def refuse(_):
        raise ValueError(message)

    @jb.block
    def fit(since: Annotated[int, AfterValidator(refuse)], least: Annotated[int, Field(ge=1)]) -> int:
        return since + least

    year = flow.add(b.AgentNumberInputBlock, name="year", value=1935)
    rows = flow.add(b.AgentNumberInputBlock, name="rows", value=0)
    flow.add(fit, since=year.outputs.result, least=rows.outputs.result)
    visitor = Visitor(flow)
    (failure,) = visitor.run().errors
    assert f"Year: {message}Rows: Must be at least 1." in visitor.text
    assert type(failure.exception) is jb.BlockInputError
    assert str(failure.exception) == f"since: {message} least: Must be at least 1."


def test_a_value_of_the_wrong_type_is_named_by_its_field(flow):
    count = flow.add(b.AgentInputBlock, name="count", title="How many", value=1)
    table = flow.add(b.ReadTableBlock, path="default.csv").outputs.table
    flow.add(b.SortRowsBlock, table=table, by=["name"], limit=count.outputs.result)
    visitor = Visitor(flow)
    visitor.run(count="several")
    assert "How many: " in visitor.text


def test_only_loopback_goes_without_a_token(monkeypatch):
    monkeypatch.delenv("JUPYTER_TOKEN", raising=False)
    assert [token_for(ip) for ip in ("127.0.0.1", "::1", "localhost")] == ["", "", ""]
    assert all(len(token_for(ip)) >= 32 for ip in ("0.0.0.0", "", "::", "192.0.2.1", "localhost.example"))


def test_a_flow_that_cannot_run_is_not_served(flow, capsys):
    text_input(flow, None)
    flow.add(b.ReadTableBlock, "read")
    assert main(["app", str(flow.path)]) == 1
    assert [line.split(":")[0] for line in capsys.readouterr().err.splitlines()[1:]] == ["  read.path"]
