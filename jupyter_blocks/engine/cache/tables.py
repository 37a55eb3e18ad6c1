"""What a table or an array holds, in parts that do not depend on how it lies in memory."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...core.types.annotations import is_instance


def parts_of_array(array: Any) -> Iterator[Any]:
    import numpy

    yield str(array.dtype), *array.shape
    if array.dtype.hasobject:
        yield array.ravel().tolist()
    elif array.nbytes:
        yield numpy.ascontiguousarray(array).reshape(-1).view("u1").data


def parts_of_table(table: Any) -> Iterator[Any]:
    yield type(table)
    yield table.attrs, table.flags.allows_duplicate_labels, [getattr(table, name, None) for name in table._metadata]
    for axis in table.axes:
        yield from _parts_of_index(axis)
    for _, column in table.items() if table.ndim == 2 else [(None, table)]:
        yield from _parts_of_cells(column)


def _parts_of_index(index: Any) -> Iterator[Any]:
    yield type(index).__name__, list(index.names), str(getattr(index, "freq", None))
    if is_instance(index, "pandas", "RangeIndex"):
        yield index.start, index.stop, index.step
    elif is_instance(index, "pandas", "MultiIndex"):
        for level, codes in zip(index.levels, index.codes, strict=True):
            yield from _parts_of_index(level)
            yield from parts_of_array(codes)
    else:
        yield from _parts_of_cells(index)


def _parts_of_cells(column: Any) -> Iterator[Any]:
    """Of a series or an index."""
    import pandas

    dtype, cells = column.dtype, column.array
    if is_instance(dtype, "numpy", "dtype"):
        yield from parts_of_array(column.to_numpy())
    elif isinstance(dtype, pandas.CategoricalDtype):
        yield "categories", dtype.ordered
        yield from _parts_of_index(dtype.categories)
        yield from parts_of_array(cells.codes)
    else:
        yield repr(dtype)
        yield from parts_of_array(cells.isna())
        if isinstance(dtype, pandas.DatetimeTZDtype | pandas.PeriodDtype):
            yield from parts_of_array(cells.asi8)
        elif isinstance(dtype, pandas.StringDtype) and dtype.storage == "pyarrow":
            yield from _parts_of_text(cells)
        elif dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
            yield from parts_of_array(cells.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0)))
        else:
            yield cells.tolist()


def _parts_of_text(cells: Any) -> Iterator[Any]:
    import numpy
    import pyarrow

    texts = cells.__arrow_array__().cast(pyarrow.large_string())
    texts = texts.chunk(0) if texts.num_chunks == 1 else texts.combine_chunks()
    if len(texts):
        _, offsets, letters = texts.buffers()
        ends = numpy.frombuffer(offsets, "int64")[texts.offset : texts.offset + len(texts) + 1]
        yield from parts_of_array(ends - ends[0] if ends[0] else ends)
        yield memoryview(letters or b"")[ends[0] : ends[-1]]
