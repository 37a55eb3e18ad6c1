import asyncio
from collections.abc import Iterator

import pytest

import jupyter_blocks as jb
from jupyter_blocks.core.firing.loop import engine_loop
from tests.engine.parts import Gate, until


@pytest.fixture
def flow() -> jb.Flow:
    return jb.Flow()


@pytest.fixture
def gate() -> Iterator[Gate]:
    yield (gate := Gate())
    gate.open()


@pytest.fixture(autouse=True)
def leaves_nothing_behind() -> Iterator[None]:
    """Every test also shows that its runs left no task on the engine's loop."""
    settings, loop = jb.settings.model_dump(), engine_loop()
    earlier = asyncio.all_tasks(loop)
    yield
    for name, value in settings.items():
        setattr(jb.settings, name, value)
    until(lambda: asyncio.all_tasks(loop) <= earlier)
