"""Turns checked cells into `Ratings`: ids numbered, rows in time order, repeats left out."""

from concurrent.futures import Executor, ThreadPoolExecutor
from operator import itemgetter
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from palate.data.cells import Cells
from palate.data.ratings import Ratings
from palate.data.scale import Scale
from palate.data.values.numbers import extremes

THREADS = 2
"""NumPy sorts and gathers without the GIL. More threads would hold more columns twice."""
STRETCH = 1 << 16
"""Rows that are searched for repeats together: few enough to stay in cache."""
_MIXER = np.uint64(0x9E3779B97F4A7C15)
"""An odd number with well-spread bits: 2⁶⁴ over the golden ratio."""


def arrange(cells: dict[str, Cells], scale: Scale | None) -> Ratings:
    """The ratings in the cells of each role. It empties `cells`, to free each as it goes."""
    with ThreadPoolExecutor(THREADS) as pool:
        numbering = [pool.submit(_numbered, cells.pop(role)) for role in ("user", "item")]
        values = _array(cells.pop("rating").values)
        times = _array(cells.pop("time").values) if cells else np.full(len(values), np.nan)
        rows = _time_order(times) if (times[:-1] > times[1:]).any() else None
        (users, user_ids), (items, item_ids) = (job.result() for job in numbering)
        if rows is not None:
            users, items, values, times = pool.map(itemgetter(rows), (users, items, values, times))
        if not np.isnan(times[0]) and len(repeats := _repeats(pool, users, items, times)):
            users, items, values, times = (
                np.delete(column, repeats) for column in (users, items, values, times)
            )
    scale = scale or Scale.spanning(values.min(), values.max())
    return Ratings(users, items, values, times, user_ids, item_ids, scale)


def _array(column: pl.Series) -> NDArray[Any]:
    """A writable copy in NumPy's memory, which goes back to the system as soon as it is freed."""
    return np.concatenate([chunk.to_numpy() for chunk in column.get_chunks()])


def _numbered(cells: Cells) -> tuple[NDArray[np.int32], pl.Series]:
    """Each row's position among the ids. Those are sorted, whichever thread met them first."""
    names, codes = cells if cells.codes is not None else _coded(cells.values)
    assert codes is not None
    positions = names.rank("dense").fill_null(1).cast(pl.Int32).to_numpy() - 1
    rows = np.empty(len(codes), np.int32)
    start = 0
    for chunk in codes.get_chunks():
        positions.take(chunk.to_numpy(), out=rows[start : start + len(chunk)], mode="clip")
        start += len(chunk)
    return rows, names.drop_nulls().unique().sort().alias("")


def _coded(integers: pl.Series) -> Cells:
    """Integer ids as codes. Small ones are their own codes, which saves hashing each row."""
    low, high = extremes(integers)
    if low < 0 or high > len(integers):
        distinct = integers.unique()
        return Cells(
            distinct.cast(pl.String), integers.replace_strict(distinct, np.arange(len(distinct)))
        )
    used = np.zeros(int(high) + 1, np.bool_)
    for chunk in integers.get_chunks():
        used[chunk.to_numpy()] = True
    every = pl.int_range(len(used), eager=True)
    return Cells(every.set(pl.Series(~used), None).cast(pl.String), integers)


def _time_order(times: NDArray[np.float64]) -> NDArray[np.int64]:
    """The rows by time, with ties in their given order."""
    row_bits = len(times).bit_length()
    keys: NDArray[np.int64] = times.astype(np.int64)
    if not (keys == times).all() or int(max(-keys.min(), keys.max())).bit_length() + row_bits > 63:
        rows = pl.DataFrame({"time": times}).with_row_index().sort("time", maintain_order=True)
        return rows["index"].to_numpy().astype(np.int64)
    # Whole seconds and the row fit in one integer, and NumPy sorts those six times as fast.
    keys <<= row_bits
    keys |= np.arange(len(times), dtype=np.uint32)
    keys.sort()
    keys &= (1 << row_bits) - 1
    return keys


def _repeats(
    pool: Executor, users: NDArray[np.int32], items: NDArray[np.int32], times: NDArray[np.float64]
) -> NDArray[np.intp]:
    """`_superseded` for rows in time order, in stretches that never part two rows of one time."""

    def within(start: int, stop: int) -> NDArray[np.intp]:
        return start + _superseded(users[start:stop], items[start:stop], times[start:stop])

    starts = np.unique(np.searchsorted(times, times[::STRETCH]))
    return np.concatenate(list(pool.map(within, starts, [*starts[1:], len(times)])))


def _superseded(
    users: NDArray[np.int32], items: NDArray[np.int32], times: NDArray[np.float64]
) -> NDArray[np.intp]:
    """The rows whose user, item and time come again later. Only those that share a hash can."""
    hashes = _hashes(users, items, times)
    hashes.sort()
    shared = hashes[1:][hashes[1:] == hashes[:-1]]
    if not len(shared):
        return np.empty(0, np.intp)
    del hashes
    suspect = pl.Series(_hashes(users, items, times)).is_in(pl.Series(shared).implode())
    rows = np.flatnonzero(suspect.to_numpy())
    keys = pl.DataFrame({"user": users[rows], "item": items[rows], "time": times[rows]})
    last = keys.select(pl.struct(pl.all()).is_last_distinct()).to_series()
    return np.extract(~last.to_numpy(), rows)


def _hashes(
    users: NDArray[np.int32], items: NDArray[np.int32], times: NDArray[np.float64]
) -> NDArray[np.uint64]:
    hashes = users.astype(np.uint64)
    hashes <<= np.uint64(32)
    hashes |= items.view(np.uint32)
    hashes *= _MIXER
    hashes += times.view(np.uint64)
    return hashes
