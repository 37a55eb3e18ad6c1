"""Each step is a process of its own, since what matters is what a fresh one imports."""

import contextlib
import json
import os
import sqlite3
import subprocess
import sys

import pytest

import jupyter_blocks as jb

GREETINGS = """
import sys, jupyter_blocks as jb
print("imported", __name__, file=sys.stderr)

@jb.block(id="9c1f3b7e-52a4-4d08-8e6b-0a7d2c4f1e93", categories={jb.BlockCategory.TEXT})
def greet_warmly(who: str, times: int = 1) -> str:
    "Greets someone."
    return f"Hello {who}" * times
"""


def install(folder, name, source, version="1.0"):
    (folder / f"{name}.py").write_text(source)
    (info := folder / f"{name}.dist-info").mkdir(exist_ok=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
    (info / "entry_points.txt").write_text(f"[jupyter_blocks]\n{name} = {name}\n")


def python(folder, *arguments):
    environment = {**os.environ, "PYTHONPATH": str(folder)}
    return subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True, check=True)


def listed(folder):
    result = python(folder, "-m", "jupyter_blocks.cli", "list", "warmly", "--json")
    return json.loads(result.stdout), result.stderr


def test_a_packages_blocks_are_listed_unimported_until_it_is_upgraded(tmp_path):
    install(tmp_path, "greetings", GREETINGS)
    install(tmp_path, "broken", "import a_module_that_is_not_installed")
    assert "broken were left out" in python(tmp_path, "-c", "import jupyter_blocks as j; j.initialize_blocks()").stderr
    [entry], said = listed(tmp_path)
    assert (entry["name"], entry["categories"], list(entry["inputs"])) == ("greet_warmly", ["Text"], ["who", "times"])
    assert "imported greetings" not in said
    assert "a_module_that_is_not_installed" in said

    install(tmp_path, "greetings", GREETINGS.replace("someone", "anyone at all"), version="2.0")
    [entry], said = listed(tmp_path)
    assert entry["description"] == "Greets anyone at all."

    # This process does not have the package.
    node = jb.Flow.from_dict({"nodes": [{"id": "a", "block_id": entry["id"]}], "links": []})["a"]
    assert (node.block.name, list(node.inputs), list(node.outputs)) == (
        "greet_warmly",
        ["who", "times"],
        ["result", "error"],
    )


def test_a_package_with_a_damaged_row_is_recorded_again(tmp_path, blocks_home):
    install(tmp_path, "greetings", GREETINGS)
    [entry], _ = listed(tmp_path)
    with contextlib.closing(sqlite3.connect(blocks_home / "store.sqlite", isolation_level=None)) as connection:
        connection.execute("UPDATE blocks SET details = json_set(details, '$.inputs', 3)")
    with pytest.warns(UserWarning) as caught:
        node = jb.Flow.from_dict({"nodes": [{"id": "a", "block_id": entry["id"]}], "links": []})["a"]
    assert (list(node.inputs), "damaged rows" in str(caught[0].message)) == ([], True)
    assert listed(tmp_path) == ([entry], "imported greetings\n")
    assert (
        jb.Flow.from_dict({"nodes": [{"id": "a", "block_id": entry["id"]}], "links": []})["a"].block.name
        == entry["name"]
    )


def test_only_what_changed_is_written(blocks_home):
    names = {"__name__": "__main__", "jb": jb}
    exec("@jb.block\ndef from_a_cell() -> int: ...", names)
    recorded = jb.initialize_blocks()
    assert jb.blocks.EmptyBlock().id in recorded
    assert names["from_a_cell"].id not in recorded
    before = (blocks_home / "store.sqlite").read_bytes()
    assert jb.initialize_blocks() == []
    assert (blocks_home / "store.sqlite").read_bytes() == before
