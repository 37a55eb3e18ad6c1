"""Values that are kept from one run to the next."""

import warnings

import jupyter_blocks as jb
from jupyter_blocks import blocks as b
from tests.blocks.helpers import failure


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
    with warnings.catch_warnings(action="ignore"):
        assert "cannot be used" in failure(b.RetrieveInformationBlock, key="seen")
        assert "cannot be used" in failure(b.PersistInformationBlock, key="seen", value=1)
