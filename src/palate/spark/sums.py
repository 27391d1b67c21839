"""Adding up over partitions, in an order that does not depend on which task ends first."""

from collections.abc import Callable, Iterable
from functools import reduce
from operator import itemgetter
from typing import TypeVar

from pyspark import RDD

Part = TypeVar("Part")

FAN_IN = 8  # No process, the driver included, holds the sums of more partitions than this.


def total(parts: "RDD[Part]", add: Callable[[Part, Part], Part]) -> list[Part]:
    """The sum of all the parts, from first to last, in a list that is empty if there are none."""

    def add_up(partition: int, own: Iterable[Part]) -> list[tuple[int, Part]]:
        return [(partition, part) for part in _sum(own, add)]

    def in_order(numbered: Iterable[tuple[int, Part]]) -> list[Part]:
        return [part for _, part in sorted(numbered, key=itemgetter(0))]

    sums = parts.mapPartitionsWithIndex(add_up)
    while (count := sums.getNumPartitions()) > FAN_IN:
        groups = sums.partitionBy(-(-count // FAN_IN), lambda partition: partition // FAN_IN)
        sums = groups.mapPartitions(in_order).mapPartitionsWithIndex(add_up)
    return _sum(in_order(sums.collect()), add)


def _sum(parts: Iterable[Part], add: Callable[[Part, Part], Part]) -> list[Part]:
    rest = iter(parts)
    return [reduce(add, rest, first) for first in rest]
