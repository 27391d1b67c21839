"""Errors added up by user, by what was known, and along the stream."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from palate.compiled import Floats, Indices, Record, Table, kernel, record, step
from palate.evaluation.runs import Guesses, Run

ERRORS = record(n="f8", absolute="f8", squared="f8", ranges="f8", covered="f8")
STRETCHES = 200  # Points on a curve.
KNOWN_BANDS = 10  # The user's earlier ratings: 0, 1, 2–3, 4–7, and so on up to 256 or more.
RESAMPLES = 1000
MOST_UNITS = 10_000  # More users than this are resampled in random groups, which is as valid.


@dataclass(frozen=True)
class Score:
    """The errors on some ratings. With no ratings they are None."""

    n: int
    mae: float | None
    rmse: float | None


@dataclass(frozen=True)
class Difference:
    """A model's error less the best model's, with a 95% interval from resampling users."""

    value: float
    low: float
    high: float

    def __format__(self, number: str) -> str:
        span = f"{self.low:{number}} to {self.high:{number}}"
        return f"{self.value:{number}} ({span})" if self.value else "best"


class Tallies(NamedTuple):
    by_user: Table
    by_known: Table
    by_stretch: Table
    by_cold_item: Table


def tally(run: Run) -> Tallies:
    sizes = len(run.scored.user_ids), KNOWN_BANDS, min(STRETCHES, len(run.scored)), 2
    tallies = Tallies._make(np.zeros(size, ERRORS) for size in sizes)
    _tally(run.scored.users, run.scored.values, run.guesses, tallies)
    return tallies._replace(by_user=tallies.by_user[tallies.by_user["n"] > 0])


def pooled(errors: Table) -> Score:
    n = errors["n"].sum()
    if not n:
        return Score(0, None, None)
    return Score(
        int(n), float(errors["absolute"].sum() / n), math.sqrt(errors["squared"].sum() / n)
    )


def mean_over_users(by_user: Table) -> tuple[float, float]:
    """The mean of the users' own MAEs, and of their RMSEs."""
    mae, squared = by_user["absolute"] / by_user["n"], by_user["squared"] / by_user["n"]
    return float(mae.mean()), float(np.sqrt(squared).mean())


def coverage(errors: Table) -> float | None:
    """The share of ratings that fell in their predicted range, if there were ranges."""
    ranges = errors["ranges"].sum()
    return float(errors["covered"].sum() / ranges) if ranges else None


def running(errors: Table) -> list[Score]:
    """The score from the start to the end of each stretch."""
    n, absolute, squared = (np.cumsum(errors[name]) for name in ("n", "absolute", "squared"))
    columns = n.astype(int).tolist(), (absolute / n).tolist(), np.sqrt(squared / n).tolist()
    return list(map(Score, *columns))


def differences(by_user: Sequence[Table], field: str, seed: int) -> list[Difference]:
    """Each model's pooled MAE (`absolute`) or RMSE (`squared`), less the lowest.

    One person's errors are alike, so whole users are resampled, and the same ones for each model.
    """
    if len(by_user) == 1:
        return [Difference(0.0, 0.0, 0.0)]
    rng = np.random.default_rng(seed)
    unit = rng.permutation(len(by_user[0])) % MOST_UNITS
    counts = np.bincount(unit, by_user[0]["n"])
    sums = np.array([np.bincount(unit, errors[field]) for errors in by_user])

    def errors_on(units: np.ndarray) -> Floats:
        weights = np.bincount(units, minlength=len(counts))
        means: Floats = (sums * weights).sum(axis=1) / (counts * weights).sum()
        return np.sqrt(means) if field == "squared" else means

    whole = errors_on(np.arange(len(counts)))
    drawn = np.array(
        [errors_on(rng.integers(len(counts), size=len(counts))) for _ in range(RESAMPLES)]
    )
    best = whole.argmin()
    low, high = np.percentile(drawn - drawn[:, [best]], [2.5, 97.5], axis=0)
    return list(map(Difference, (whole - whole[best]).tolist(), low.tolist(), high.tolist()))


def stretch_edges(rows: int) -> list[int]:
    """Where the stretches of a curve begin and end."""
    edges: list[int] = np.linspace(0, rows, min(STRETCHES, rows) + 1).astype(int).tolist()
    return edges


def band_names() -> list[str]:
    """What the bands of `by_known` stand for.

    >>> band_names()[:4], band_names()[-1]
    (['0', '1', '2–3', '4–7'], '256+')
    """
    middle = [f"{2**power}–{2 ** (power + 1) - 1}" for power in range(1, KNOWN_BANDS - 2)]
    return ["0", "1", *middle, f"{2 ** (KNOWN_BANDS - 2)}+"]


@kernel
def _tally(users: Indices, ratings: Floats, guesses: Guesses, tallies: Tallies) -> None:
    for row in range(len(ratings)):
        error, covered = guesses.predicted[row] - ratings[row], guesses.covered[row]
        band = 0
        for power in range(KNOWN_BANDS - 1):
            band += guesses.known_user[row] >= 1 << power
        _add(tallies.by_user[users[row]], error, covered)
        _add(tallies.by_known[band], error, covered)
        _add(tallies.by_stretch[row * len(tallies.by_stretch) // len(ratings)], error, covered)
        _add(tallies.by_cold_item[int(guesses.cold_item[row])], error, covered)


@step
def _add(errors: Record, error: float, covered: int) -> None:
    errors.n += 1
    errors.absolute += abs(error)
    errors.squared += error * error
    errors.ranges += covered >= 0
    errors.covered += covered > 0
