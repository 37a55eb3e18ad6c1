import gc
import os

import dask
import pytest
from distributed import Client, LocalCluster

import jupyter_blocks as jb
from tests.engine.parts import DEADLINE, until


@pytest.fixture(scope="package")
def cluster():
    with (
        # Else the cluster gives up a worker that happens to be restarting 15 s after an earlier death.
        dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"}),
        # Else it drops a value's second copy every two seconds, and a slow test sees it sent again.
        dask.config.set({"distributed.scheduler.active-memory-manager.start": False}),
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as started,
    ):
        yield started


@pytest.fixture(scope="package")
def connected(cluster):
    with Client(cluster, set_as_default=False) as opened:
        yield opened


@pytest.fixture
def client(cluster, connected):
    """Every test also shows that its runs left nothing on the scheduler."""
    connected.wait_for_workers(2, timeout=DEADLINE)
    gc.disable()  # which would hide a leak on some runs and not on others
    try:
        yield connected
        until(lambda: not cluster.scheduler.tasks)
    finally:
        gc.enable()


@pytest.fixture
def flow(client):
    made = jb.Flow()
    made.executor = client
    return made


@pytest.fixture
def pids(client):
    return set(client.run(os.getpid).values())
