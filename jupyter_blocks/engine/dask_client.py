"""The Dask client that a run is given. Dask is imported only for a run that has one."""

from __future__ import annotations

from importlib.util import find_spec
from typing import Any

from ..core.errors import BlocksError, WaitError
from ..core.language import tr
from ..core.types.annotations import is_instance
from .firing.run_state import Cluster


def missing_extra() -> str:
    return tr('A cluster needs the extra "dask". In the project\'s folder, run: pip install ".[dask]"')


def checked_executor(executor: Any) -> Any:
    if executor is None or is_instance(executor, "distributed", "Client"):
        return executor
    message = f"The executor must be a dask.distributed Client, such as Client(address), not {type(executor).__name__}."
    raise BlocksError(message if find_spec("distributed") else f"{message} {missing_extra()}")


def refuse_to_wait_on_its_loop(executor: Any) -> None:
    if executor is not None and executor.asynchronous:
        raise WaitError("An asynchronous client cannot work while this call waits. Use `await flow.arun()`.")


def cluster_for(executor: Any) -> Cluster | None:
    if executor is None:
        return None
    from .cluster.in_kernel import DaskExecutor

    return DaskExecutor(executor)
