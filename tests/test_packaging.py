"""Each way of installing works in a new environment, outside the checkout, with no Node on the path."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from tests.paths import ROOT

UV = [sys.executable, "-m", "uv", "--quiet"]
USE = """
import jupyter_blocks as jb, sys
assert jb.__file__.startswith(sys.prefix), jb.__file__
flow = jb.Flow()
read = flow.add("ReadTableBlock", path="jupyter-blocks-examples/penguins.csv")
jb.FlowEditor(flow), jb.BlockForm(read)
print(len(flow.run()[read.outputs.table]))
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository of the files as they are now, with nothing built."""
    folder = tmp_path_factory.mktemp("clone")
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "--no-verify", "-m", "Copy"]):
        run("git", *arguments, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    run(sys.executable, "-m", "hatchling", "build", "--directory", folder := tmp_path_factory.mktemp("dist"), cwd=ROOT)
    return {"wheel": next(folder.glob("*.whl")), "sdist": next(folder.glob("*.tar.gz"))}


@pytest.fixture(scope="module")
def without_node(tmp_path_factory):
    tools = tmp_path_factory.mktemp("tools")
    programs = {each.name: each for folder in ("/bin", "/usr/bin") for each in Path(folder).iterdir()}
    for name in programs.keys() - {"node", "nodejs", "npm", "npx"}:
        (tools / name).symlink_to(programs[name])
    return os.environ | {"PATH": str(tools)}


def lend_bytecode(env):
    """Compiling pandas and the rest would take most of the test. Python ignores bytecode of any other source."""
    ours = Path(sysconfig.get_path("purelib"))
    theirs = env / ours.relative_to(sys.prefix)
    for cache in ours.rglob("__pycache__"):
        copy = theirs / cache.relative_to(ours)
        if copy.parent.is_dir():
            copy.mkdir(exist_ok=True)
            for file in cache.glob("*.pyc"):  # not the temporary files of a process that is compiling
                shutil.copyfile(file, copy / file.name)


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_it_installs_and_works(kind, built, clone, without_node, tmp_path):
    run(*UV, "venv", "--python", sys.executable, tmp_path / "env")
    python = tmp_path / "env/bin/python"
    run(*UV, "pip", "install", "--python", python, built.get(kind) or f"git+{clone.as_uri()}", env=without_node)
    lend_bytecode(tmp_path / "env")
    run(python, "-m", "jupyter", "blocks", "demo", "--no-open", cwd=tmp_path, env=without_node)
    assert run(python, "-c", USE, cwd=tmp_path, env=without_node).strip() == "344"
    listing = [tmp_path / "env/bin/jupyter-labextension", "list"]
    listed = subprocess.run(listing, capture_output=True, text=True, env=without_node, check=True).stderr
    assert re.search(r"jupyter-blocks v\S+ \S*enabled\S* \S*OK", listed), listed


def test_the_wheel_is_typed_translated_and_needs_no_cdn(built):
    with zipfile.ZipFile(built["wheel"]) as wheel:
        assert {"jupyter_blocks/py.typed", "jupyter_blocks/core/locales/zh.po"} <= set(wheel.namelist())
        bundles = [wheel.read(name).decode() for name in wheel.namelist() if "/widgets/static/" in name]
    assert len(bundles) == 10
    for loading in ('from"http', 'import("http', 'import"http', "url(http", 'url("http', "@import"):
        assert not any(loading in bundle for bundle in bundles)
