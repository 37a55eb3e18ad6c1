"""Which tests `--tier` runs, and how they are shared among parallel workers."""

import functools
import inspect
import types

import pytest

from tests.paths import ROOT

# Markers whose tests run only as `tests/run NAME`, each with its description.
NAMED_TIERS: dict[str, str] = {
    "libraries": "makes blocks of the callables of scikit-learn, SciPy, scikit-image and pandas, and shows Plotly",
    "keyring": "keeps credentials in a real Secret Service, gnome-keyring on a D-Bus of its own",
    "mcp": "starts MCP servers and clients, many processes in all",
    "postgres": "reads and writes a real PostgreSQL, which it starts on loopback",
    "pictures": "follows the tutorial and the how-tos in JupyterLab, and replaces the pictures in docs/",
    "llama": "asks a small public model through llama.cpp's server, which it starts on loopback",
}

# Tests of outside programs that take minutes, by where they lie. Those marked `essential` are in the usual run as well.
SLOW_TIERS: dict[str, tuple[str, ...]] = {
    "browser": ("tests/browser/",),
    "cluster": ("tests/engine/cluster/", "examples/dask_cluster.ipynb"),
    "packaging": ("tests/test_packaging.py",),
}

PROCESS_STARTERS = {"subprocess", "Kernel", "LocalCluster", "sync_playwright"}

# Each of these goes whole to one worker, so its server or cluster starts once. They go first, so that no worker is
# left with a long one at the end.
LONG_BATCHES = ["tests/browser/", "tests/engine/cluster/", "tests/test_packaging.py", "tests/test_docs.py"]


def pytest_addoption(parser):
    tiers = ["quick", "usual", "all", "firefox", *NAMED_TIERS, *SLOW_TIERS]
    parser.addoption("--tier", choices=tiers, help="run only the tests of this tier")


def pytest_configure(config):
    for name, description in NAMED_TIERS.items():
        config.addinivalue_line("markers", f"{name}: {description}")


def names_in(code):
    inner = [names_in(constant) for constant in code.co_consts if isinstance(constant, types.CodeType)]
    return set(code.co_names).union(*inner)


def is_test_code(value):
    return inspect.isfunction(value) and value.__code__.co_filename.startswith(str(ROOT / "tests"))


@functools.cache
def starts_a_process(function):
    """Whether the function, or a helper in the tests that it calls, names a starter or a subclass of one."""
    pending, seen = [inspect.unwrap(function)], set()
    while pending:
        current = pending.pop()
        if current in seen or not is_test_code(current):
            continue
        seen.add(current)
        names = names_in(current.__code__)
        named = [current.__globals__.get(name) for name in names]
        bases = {base.__name__ for value in named if inspect.isclass(value) for base in value.__mro__}
        if (names | bases) & PROCESS_STARTERS:
            return True
        pending += [inspect.unwrap(value) for value in named if inspect.isfunction(value)]
    return False


def mark(item):
    if not isinstance(item, pytest.Function):  # a cell of an example notebook
        item.add_marker("process")
        item.add_marker(pytest.mark.filterwarnings("default"))  # nbval's own warnings are not ours to mend
        return
    fixtures = [each.func for definitions in item._fixtureinfo.name2fixturedefs.values() for each in definitions]
    if any(map(starts_a_process, [item.function, *fixtures])):
        item.add_marker("process")
    if getattr(item.function, "is_hypothesis_test", False):
        item.add_marker("thorough")


def is_in_tier(item, tier):
    markers = {marker.name for marker in item.iter_markers()}
    if tier in NAMED_TIERS or tier == "firefox":
        return tier in markers
    slow_tier = next((name for name, places in SLOW_TIERS.items() if item.nodeid.startswith(places)), None)
    if tier in SLOW_TIERS:
        return tier == slow_tier and markers.isdisjoint(NAMED_TIERS)
    if slow_tier and tier != "all" and "essential" not in markers:
        return False
    left_out = {"process", "thorough", *NAMED_TIERS} if tier == "quick" else NAMED_TIERS
    return markers.isdisjoint(left_out)


def batch_of(test_id):
    return next((batch for batch in LONG_BATCHES if test_id.startswith(batch)), test_id.partition("::")[0])


def place_in_queue(item):
    batch = batch_of(item.nodeid)
    return LONG_BATCHES.index(batch) if batch in LONG_BATCHES else len(LONG_BATCHES)


@pytest.hookimpl(tryfirst=True)  # before `-m` reads the markers
def pytest_collection_modifyitems(config, items):
    for item in items:
        mark(item)
    tier = config.getoption("tier") or "all"
    config.hook.pytest_deselected(items=[item for item in items if not is_in_tier(item, tier)])
    items[:] = sorted((item for item in items if is_in_tier(item, tier)), key=place_in_queue)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    from xdist.scheduler import LoadFileScheduling

    class BatchScheduling(LoadFileScheduling):
        def _split_scope(self, nodeid):
            return batch_of(nodeid)

    config.option.loadscopereorder = False  # keep the order of the queue
    return BatchScheduling(config, log)
