"""Values that are kept from one run to the next."""

import contextlib
import sqlite3

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks as b
from jupyter_blocks.store import database
from tests.blocks.helpers import failure, result


def recalled(flow_name, scope):
    flow = jb.Flow(flow_name)
    node = flow.add(b.RetrieveInformationBlock, key="seen", scope=scope, default_value="nothing")
    return flow.run()[node.outputs.value]


def test_values_are_kept_by_flow_or_for_all():
    assert recalled("One", "within_agent") == "nothing"
    flow = jb.Flow("One")
    flow.add(b.PersistInformationBlock, key="seen", value=None)
    flow.add(b.PersistInformationBlock, key="seen", value={"ids": [2**70]}, scope="across_agents")
    flow.run()
    assert [recalled("One", "within_agent"), recalled("Two", "within_agent")] == [None, "nothing"]
    assert recalled("Two", "across_agents") == {"ids": [2**70]}
    assert "secret" in failure(b.PersistInformationBlock, key="k", value="https://ada:hush@example.com")


def test_a_broken_store_is_not_taken_for_an_empty_one(blocks_home):
    (blocks_home / "store.sqlite").write_text("not a database, though long enough to be read as one")
    assert "file is not a database" in failure(b.RetrieveInformationBlock, key="seen")
    assert "file is not a database" in failure(b.PersistInformationBlock, key="seen", value=1)


@pytest.fixture
def store(blocks_home):
    for key in ("seen", "other"):
        result(b.PersistInformationBlock, key=key, value=1)
    with contextlib.closing(sqlite3.connect(blocks_home / "store.sqlite", isolation_level=None)) as connection:
        yield connection


def test_each_failed_write_gives_its_own_cause(store, blocks_home, monkeypatch):
    monkeypatch.setattr(database, "PATIENCE", 0.01)
    store.execute("BEGIN EXCLUSIVE")
    assert "locked" in failure(b.PersistInformationBlock, key="seen", value=2)
    monkeypatch.setenv("JUPYTER_BLOCKS_HOME", str(blocks_home / "store.sqlite"))
    assert "Not a directory" in failure(b.PersistInformationBlock, key="seen", value=2)


@pytest.mark.parametrize("damage", ["'[1,'", "x'ff'", "CAST(x'ff' AS TEXT)"])
def test_a_damaged_value_is_named_and_can_be_kept_again(store, damage):
    store.execute(f"UPDATE kept SET value = {damage} WHERE key = 'seen'")
    assert "kept under 'seen'" in failure(b.RetrieveInformationBlock, key="seen")
    assert result(b.RetrieveInformationBlock, key="other") == 1
    result(b.PersistInformationBlock, key="seen", value=2)
    assert result(b.RetrieveInformationBlock, key="seen") == 2
