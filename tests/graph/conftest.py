from tests.engine.conftest import flow, leaves_nothing_behind  # noqa: F401
