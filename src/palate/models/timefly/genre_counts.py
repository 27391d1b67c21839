"""How many items of each genre lie in each of a user's cycles.

It is a hash table, so it holds only the genres that a user has met, however many there are. One
user's genres hash to neighbouring slots, and so share cache lines.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from palate.compiled import Indices, kernel, step
from palate.history.entries import GOLDEN_RATIO

EMPTY = 0
MOST_FULL = 0.75


class GenreCounts(NamedTuple):
    keys: NDArray[np.int64]  # Its length is a power of two.
    counts: Indices  # Slots × cycles. An empty slot's are 0.
    used: NDArray[np.int64]


def no_counts(cycles: int, slots: int = 1) -> GenreCounts:
    return GenreCounts(
        np.zeros(slots, np.int64), np.zeros((slots, cycles), np.int32), np.zeros(1, np.int64)
    )


def with_room(table: GenreCounts, keys: int) -> GenreCounts:
    """The table with room for that many keys in all."""
    if keys <= MOST_FULL * len(table.keys):
        return table
    larger = no_counts(table.counts.shape[1], 1 << int(keys / MOST_FULL).bit_length())
    _copy(table, larger)
    return larger


@step
def slot_of(table: GenreCounts, user: int, genre: int) -> int:
    """The slot of the user's genre, or the empty one where it belongs."""
    key, last = _key(user, genre), len(table.keys) - 1
    scattered = user * GOLDEN_RATIO >> 7
    slot, stride = (scattered + genre) & last, scattered >> 3 | 1
    while table.keys[slot] != key and table.keys[slot] != EMPTY:
        slot = (slot + stride) & last
    return slot


@step
def claim_slot(table: GenreCounts, user: int, genre: int) -> int:
    slot = slot_of(table, user, genre)
    table.used[0] += table.keys[slot] == EMPTY
    table.keys[slot] = _key(user, genre)
    return slot


@step
def _key(user: int, genre: int) -> int:
    return user << 32 | genre + 1


@kernel
def _copy(source: GenreCounts, target: GenreCounts) -> None:
    for old, key in enumerate(source.keys):
        if key != EMPTY:
            new = claim_slot(target, key >> 32, (key & 0xFFFFFFFF) - 1)
            for cycle in range(source.counts.shape[1]):
                target.counts[new, cycle] = source.counts[old, cycle]
