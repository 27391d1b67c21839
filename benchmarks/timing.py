"""Timing a piece of work, and the row that reports it."""

import gc
import time
from collections.abc import Callable
from typing import NamedTuple

REPEATS = 3


class Row(NamedTuple):
    """`score` must be at least `must`, or at most if `ceiling` is set."""

    work: str
    ours: str
    theirs: str
    score: float
    must: float | None
    goal: float | None = None
    unit: str = "×"
    ceiling: bool = False

    @property
    def verdict(self) -> str:
        def meets(target: float | None) -> bool:
            sign = -1 if self.ceiling else 1
            return target is not None and sign * self.score >= sign * target

        if meets(self.goal):
            return "goal"
        return "" if self.must is None else "must" if meets(self.must) else "MISSED"


def seconds(
    work: Callable[..., object], setup: Callable[[], object] | None = None, repeats: int = REPEATS
) -> float:
    """The quickest of a few runs, so that neither side pays for compiling or for a noisy moment."""
    times = []
    for _ in range(repeats):
        prepared = [setup()] if setup else []
        gc.collect()
        start = time.perf_counter()
        work(*prepared)
        times.append(time.perf_counter() - start)
    return min(times)


def duration(elapsed: float) -> str:
    unit, size = next(
        (pair for pair in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)) if elapsed >= pair[1]),
        ("ns", 1e-9),
    )
    return f"{elapsed / size:.3g} {unit}"


def race(
    work: str, ours: float, peer: str, theirs: float, must: float | None, goal: float | None
) -> Row:
    return Row(work, duration(ours), f"{peer}: {duration(theirs)}", theirs / ours, must, goal)
