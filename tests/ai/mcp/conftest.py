import pytest

from jupyter_blocks.ai.mcp.servers import servers
from tests.ai.mcp.setting import Home


@pytest.fixture
def home(blocks_home):
    yield Home(blocks_home)
    servers.close()
