"""The manual's code runs, and its links lead somewhere."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.manual import scripted_model, snippets_of
from tests.paths import DOCS, EXAMPLES, ROOT

PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
ASKS_A_MODEL = DOCS / "how-to/models.md"


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def printed_by(page, folder):
    shutil.copytree(EXAMPLES, folder, dirs_exist_ok=True)
    (folder / "page.txt").write_text("\n".join(snippets_of(page)), encoding="utf-8")
    # Like a cell, it has source that can be read, but is no script that a Dask worker would run again.
    code = "import pathlib; exec(compile(pathlib.Path('page.txt').read_bytes(), 'page.txt', 'exec'))"
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {"", *(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)}


@pytest.mark.parametrize("page", [page for page in PAGES if snippets_of(page) and page != ASKS_A_MODEL], ids=name_of)
def test_a_pages_code_runs_from_top_to_bottom(page, tmp_path):
    printed_by(page, tmp_path)


def test_the_how_to_for_models_gets_an_answer_for_each_row(tmp_path, monkeypatch):
    with scripted_model(monkeypatch) as model:
        assert printed_by(ASKS_A_MODEL, tmp_path).count("mixed") == len(model.requests) == 4


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors_of(target), f"{name}#{anchor}"
