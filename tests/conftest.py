import pytest


@pytest.fixture(autouse=True)
def blocks_home(tmp_path_factory, monkeypatch):
    """Keep every test, and the processes that it starts, away from the user's store."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("JUPYTER_BLOCKS_HOME", str(home))
    return home
