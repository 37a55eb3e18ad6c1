"""Processor time of saving, loading and refusing flow files: `python tests/benchmarks/files.py`."""

import contextlib
import gc
import json
import tempfile
import time
import timeit
from pathlib import Path

import jupyter_blocks as jb


def chain(length):
    flow = jb.Flow()
    node = flow.add(jb.blocks.StoreValueBlock, input=0)
    for _ in range(length - 1):
        node = flow.add(jb.blocks.StoreValueBlock, input=node.outputs.output, data="text")
    return flow


def report(what, action):
    seconds = min(timeit.repeat(action, gc.enable, time.process_time, number=1, repeat=3))
    print(f"{what}: {seconds * 1000:,.0f} ms")


def refuse(path):
    with contextlib.suppress(jb.BlocksError):
        jb.Flow.load(path)


with tempfile.TemporaryDirectory() as folder:
    path = Path(folder) / "a.flow.json"
    for length in (100, 1_000, 20_000):
        flow = chain(length)
        report(f"Save {length:,} nodes", lambda flow=flow: flow.save(path))
        report(f"Load {length:,} nodes", lambda: jb.Flow.load(path))
    for length in (20_001, 1_300_000):
        path.write_text(json.dumps({"nodes": [{"id": str(n), "type": "Empty"} for n in range(length)]}))
        report(f"Refuse {length:,} nodes ({path.stat().st_size / 2**20:.0f} MB)", lambda: refuse(path))
