import gc
import signal
import sys
import tempfile
from pathlib import Path

import pytest

pytest_plugins = ["tests.tiers"]


def pytest_configure():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job, and its children, ignore it


def pytest_collection_finish():
    # The imported libraries live to the end. Unless they are set aside, each full collection spends a second on them.
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def blocks_home(homes, monkeypatch):
    """Keep every test, and the processes that it starts, away from the user's store."""
    home = Path(tempfile.mkdtemp(dir=homes))  # pytest's own numbering lists all the earlier folders each time
    monkeypatch.setenv("JUPYTER_BLOCKS_HOME", str(home))
    return home


@pytest.fixture(autouse=True)
def close_widgets(blocks_home):
    """An open view draws on a thread of its own, which would go on during later tests."""
    yield
    if "ipywidgets" in sys.modules:
        sys.modules["ipywidgets"].Widget.close_all()
