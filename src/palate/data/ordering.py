"""Puts rows in time order, and finds those that repeat a user, an item and a time."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

_MIXER = np.uint64(0x9E3779B97F4A7C15)
"""An odd number with well-spread bits: 2⁶⁴ over the golden ratio."""


def time_order(times: NDArray[np.float64]) -> NDArray[np.integer] | None:
    """The rows by time, with ties in their given order. None if they are in order already."""
    if (times[:-1] <= times[1:]).all():
        return None
    row_bits = len(times).bit_length()
    keys: NDArray[np.int64] = times.astype(np.int64)
    if not (keys == times).all() or int(np.ptp(keys)).bit_length() + row_bits > 63:
        rows = pl.DataFrame({"time": times}).with_row_index().sort("time", maintain_order=True)
        return rows["index"].to_numpy()
    # Whole seconds and the row fit in one integer, and NumPy sorts those six times as fast.
    keys -= keys.min()
    keys <<= row_bits
    keys |= np.arange(len(times), dtype=np.uint32)
    keys.sort()
    keys &= (1 << row_bits) - 1
    return keys


def superseded(
    users: NDArray[np.int32], items: NDArray[np.int32], times: NDArray[np.float64]
) -> NDArray[np.intp]:
    """The rows whose user, item and time come again in a later row."""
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
