"""`jupyter blocks cache`"""

from __future__ import annotations

import shutil
from pathlib import Path

from pydantic import ByteSize

from ..core.language import tr
from ..core.settings import settings
from ..flow import Flow
from ..store.cache import cache_folder, sizes_by_flow
from .printing import output_to_stderr, print_json, print_rows


def _size(size: int) -> str:
    return ByteSize(size).human_readable(decimal=True, separator=" ")


def cache(verb: str, path: Path | None, *, clear: bool, as_json: bool) -> int:
    if clear or verb == "clear":
        _clear(path)
        return 0
    folder, flows = cache_folder(), sizes_by_flow()
    count, size = sum(map(len, flows.values())), sum(map(sum, flows.values()))
    largest_first = sorted(flows.items(), key=lambda each: -sum(each[1]))
    if as_json:
        by_flow = [{"flow": name, "results": len(sizes), "bytes": sum(sizes)} for name, sizes in largest_first]
        totals = {"results": count, "bytes": size, "limit": int(settings.cache_size)}
        print_json({"folder": str(folder), **totals, "flows": by_flow})
        return 0
    figures = {"count": f"{count:,}", "size": _size(size), "limit": _size(settings.cache_size)}
    print(tr("Kept results in {path}: {count}, taking {size} of {limit}.", path=folder, **figures))
    print_rows([(f"{len(sizes):,}", _size(sum(sizes)), name or "?") for name, sizes in largest_first], indent="  ")
    return 0


def _clear(path: Path | None) -> None:
    before = sum(map(len, sizes_by_flow().values()))
    if path is not None:
        with output_to_stderr():
            Flow.load(path).clear_cache()
    elif cache_folder().exists():
        for part in list(cache_folder().iterdir()):  # the folder itself may be a link to a larger disk
            shutil.rmtree(part) if part.is_dir() else part.unlink()
    removed = before - sum(map(len, sizes_by_flow().values()))
    print(tr("Kept results removed: {count}.", count=f"{max(removed, 0):,}"))
