"""Text ids, and the dense indices that stand for them in kernels."""

from collections.abc import Iterable
from itertools import repeat

import numpy as np
import polars as pl

from palate.compiled import Flags, Indices, kernel
from palate.data import as_id

STRANGER = 0
"""The index of every unknown id. Nothing is learned there, so kernels need no special case."""

BULK = 4  # With this many names to find for each id, Polars repays building its own table.


class Ids:
    """Numbers ids from 1 in the order in which they first appear.

    That order matters: an index never depends on a later rating, or on how ratings are batched.
    """

    def __init__(self, names: Iterable[str | None] = (None,)) -> None:
        self.names = list(names)
        self.indices = {name: index for index, name in enumerate(self.names) if name is not None}

    def __len__(self) -> int:
        """How many rows a table needs, the stranger's included."""
        return len(self.names)

    def find(self, value: object) -> int:
        """The index of anything that may be an id, or `STRANGER`. A known text needs no check."""
        known = type(value) is str and self.indices.get(value)
        return known or self.indices.get(as_id(value), STRANGER)

    def add(self, name: str) -> int:
        """The index of an id, which is given one if it is new."""
        index = self.indices.setdefault(name, len(self.names))
        if index == len(self.names):
            self.names.append(name)
        return index

    def erase(self, name: str) -> None:
        """Drop an id for good. Its index is not used again."""
        self.names[self.indices.pop(name)] = None

    def truncate(self, length: int) -> None:
        """Take back the newest ids."""
        for name in filter(None, self.names[length:]):
            del self.indices[name]
        del self.names[length:]

    def find_all(self, names: pl.Series) -> Indices:
        """The index of each id, or `STRANGER`."""
        if len(names) > BULK * len(self) + 1000:
            known = pl.Series(list(self.indices), dtype=pl.String), list(self.indices.values())
            indices = names.replace_strict(*known, default=STRANGER, return_dtype=pl.Int32)
            return indices.to_numpy(writable=True)
        found = map(self.indices.get, names.to_list(), repeat(STRANGER))
        return np.fromiter(found, np.int32, len(names))

    def add_all(self, names: pl.Series, codes: Indices) -> Indices:
        """The index of `names[code]` for each code, with new ids added."""
        order = np.empty(len(names), np.int32)
        order = order[: _first_appearances(codes, np.zeros(len(names), np.bool_), order)]
        indices = np.zeros(len(names), np.int32)
        indices[order] = np.fromiter(map(self.add, names.gather(order).to_list()), np.int32)
        return indices[codes]


@kernel
def _first_appearances(codes: Indices, met: Flags, order: Indices) -> int:
    count = 0
    for code in codes:
        if not met[code]:
            met[code] = True
            order[count] = code
            count += 1
    return count
