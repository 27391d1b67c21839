"""Who is linked to whom, as a sparse matrix that is walked by row."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from palate.compiled import Indices, aligned_zeros, kernel, on_all_cores
from palate.models.taste.simd import LANES, filled, load, store
from palate.models.taste.state import Singles

Result = TypeVar("Result")

SUM_JOB = 300_000  # Links. Adding up fewer takes less time than handing them to a thread.


class Links(NamedTuple):
    """Row r is linked to `partners[starts[r] : starts[r + 1]]`, and each link has a value."""

    starts: NDArray[np.int64]
    partners: Indices
    values: Singles

    @classmethod
    def blank(cls, counts: NDArray[np.integer[Any]]) -> "Links":
        """Rows with that many links each, all of them to partner 0."""
        starts = np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])
        return cls(starts, np.zeros(starts[-1], np.int32), np.zeros(starts[-1], np.float32))

    @property
    def counts(self) -> NDArray[np.int64]:
        return np.diff(self.starts)

    def rows(self, part: slice) -> "Links":
        return Links(self.starts[part.start : part.stop + 1], self.partners, self.values)

    def transposed(self, counts: NDArray[np.integer[Any]]) -> "Links":
        """The same links from the partners' side. `counts` says how many each of them has."""
        flipped = Links.blank(counts)
        _transpose(self, flipped, flipped.starts.copy())
        return flipped

    def sums(self, vectors: Singles) -> Singles:
        """For each row, the sum of its partners' vectors."""
        sums = new_vectors(len(self.starts) - 1)
        self.add_sums(vectors, np.ones((len(sums), 1), np.float32), sums)
        return sums

    def add_sums(self, vectors: Singles, scale: Singles, totals: Singles) -> None:
        """To each row of `totals`, add its `scale` times the sum of its partners' vectors."""

        def add_part(part: slice) -> None:
            _add_up(self.rows(part), vectors, scale[part], totals[part])

        in_parts(add_part, self.starts, SUM_JOB)


def new_vectors(count: int) -> Singles:
    return aligned_zeros((count, LANES), np.float32)


def in_parts(work: Callable[[slice], Result], costs: NDArray[np.int64], job: int) -> list[Result]:
    """Run `work` on all cores, on stretches of rows that each cost about `job`.

    `costs` is a running total from 0. The cuts depend on it alone, so threads change no result.
    """
    if costs[-1] <= job:
        return [work(slice(0, len(costs) - 1))]
    cuts = {0, len(costs) - 1, *np.searchsorted(costs, range(job, costs[-1], job)).tolist()}
    return on_all_cores(work, [slice(*ends) for ends in pairwise(sorted(cuts))])


@kernel
def _transpose(links: Links, flipped: Links, free: NDArray[np.int64]) -> None:
    for row in range(len(links.starts) - 1):
        for link in range(links.starts[row], links.starts[row + 1]):
            partner = links.partners[link]
            place, free[partner] = free[partner], free[partner] + 1
            flipped.partners[place], flipped.values[place] = row, links.values[link]


@kernel
def _add_up(links: Links, vectors: Singles, scale: Singles, totals: Singles) -> None:
    for row in range(len(totals)):
        total = filled(0.0)
        for partner in links.partners[links.starts[row] : links.starts[row + 1]]:
            total += load(vectors[partner])
        store(totals[row], load(totals[row]) + total * scale[row, 0])
