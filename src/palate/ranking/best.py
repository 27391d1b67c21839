"""The best few of many: a min-heap of keys, each a score and an item packed into one integer.

A heap starts as zeros, which every key beats. Equal scores go to the item that came first.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from palate.compiled import step, wide

Heap: TypeAlias = NDArray[np.int64]
LOW_BITS = 2**31 - 1


@step
def bits_of(number: float) -> int:
    """A 32-bit float's bits. For positive numbers they rise with it, much like its logarithm."""
    return wide(np.float32(number).view(np.int32))


@step
def key_of(score: float, item: int) -> int:
    bits = bits_of(score)
    ordered = (bits ^ (LOW_BITS & bits >> 31)) + 2**31  # Floats sort as these do.
    return ordered << 31 | LOW_BITS - item


@step
def item_of(key: int) -> int:
    return LOW_BITS - (key & LOW_BITS)


@step
def offer(heap: Heap, key: int) -> None:
    """Keep the key, if it beats the worst that is kept."""
    if key > heap[0]:
        _sink(heap, key)


@step
def sort_best_first(heap: Heap) -> int:
    """Sort the heap in place, and say how many keys it holds."""
    count = len(heap)
    for last in range(len(heap) - 1, -1, -1):
        worst = heap[0]
        _sink(heap[:last] if last else heap[:1], heap[last])
        heap[last] = worst
        count -= worst == 0
    return count


@step
def _sink(heap: Heap, key: int) -> None:
    """Put the key in place of the worst."""
    place, child = 0, 1
    while child < len(heap):
        child += heap[min(child + 1, len(heap) - 1)] < heap[child]
        if heap[child] >= key:
            break
        heap[place] = heap[child]
        place, child = child, 2 * child + 1
    heap[place] = key
