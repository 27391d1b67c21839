"""The taste models' errors, beside the best of several settings of each peer on the same rows."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import palate
from benchmarks import peer_predictions
from benchmarks.peer_predictions import Attempts
from benchmarks.scale import ITEMS, LARGE
from benchmarks.timing import Row
from palate import Catalog, Ratings
from palate.data import find_items
from palate.evaluation.runs import run_stream
from palate.evaluation.splits import Split, random_tenth, split
from palate.models import resolve

# The RMSE that must be reached, and the goal.
TARGETS = {
    "ml-100k": {"taste-online": (0.923, None), "taste": (0.900, 0.890), "u1": (0.885, 0.875)},
    "ml-latest-small": {"taste-online": (0.834, None), "taste": (0.820, 0.810)},
    "ml-1m": {"taste-online": (0.874, None), "taste": (0.855, 0.845), "random": (0.822, 0.810)},
    "movietweetings-100k": {"taste-online": (1.570, None), "taste": (1.563, 1.540)},
    "amazon-ca": {"taste-online": (0.898, None), "taste": (0.894, 0.880)},
}
MODELS = ("taste-online", "taste")
TAIL = 1_000_000
COVERAGE_SLACK = 3  # Points on either side of 80%.


def accuracy(data: str, folder: Path) -> Iterator[Row]:
    ratings, items = palate.read_ratings(data), find_items(data)
    targets = TARGETS.get(Path(data).name, {})
    yield from _stream(ratings, items, targets, folder)

    name, parts = _hold_out(data, ratings)
    ours = palate.evaluate(parts.train, "taste", items=items, test=parts.test)["taste"].rmse
    theirs = _best(peer_predictions.surprise_models(parts), parts.test)
    yield _error(f"taste, {name} hold-out RMSE", ours, theirs, targets.get(name))


def endurance(data: str, folder: Path) -> Iterator[Row]:
    """Whether the models are still sound on the last million of a long simulated stream."""
    ratings, items = palate.simulate(LARGE, items=ITEMS)

    def tail(model: str) -> tuple[float, float]:
        _, scored, guesses, _ = run_stream(resolve(model), ratings, items)
        errors = guesses.predicted[-TAIL:] - scored.values[-TAIL:]
        return np.sqrt(np.mean(errors**2)), guesses.covered[-TAIL:].mean()

    biases, _ = tail("bias")
    for model in MODELS:
        (ours, coverage), work = tail(model), f"{model}, end of 20M simulated"
        yield _error(f"{work}, RMSE", ours, f"bias: {biases:.4f}", (round(biases, 3), None))
        yield _coverage(work, coverage)


def _hold_out(data: str, ratings: Ratings) -> tuple[str, Split]:
    """MovieLens 100K's own first fold where there is one, or else a random tenth."""
    fold = [Path(data, name) for name in ("u1.base", "u1.test")]
    if all(path.exists() for path in fold):
        return "u1", Split(*map(palate.read_ratings, fold))
    return "random", split(ratings, random_tenth, seed=0)


def _stream(ratings: Ratings, items: Catalog | None, targets: dict, folder: Path) -> Iterator[Row]:
    pairs = pl.Series(ratings.users.astype(np.int64) << 32 | ratings.items)
    scored = pairs.is_first_distinct().to_numpy()
    river = _best(peer_predictions.river_models(ratings), ratings, scored)
    wabbit = _best(peer_predictions.vowpal_wabbit_models(ratings, items, folder), ratings, scored)
    for result in palate.evaluate(ratings, MODELS, items=items):
        model = result.model
        for theirs in river, wabbit:
            yield _error(f"{model}, stream RMSE", result.rmse, theirs, targets.get(model))
        yield _coverage(model, result.coverage)


def _coverage(work: str, share: float) -> Row:
    work, off = f"{work}, in the 80% range", round(abs(100 * share - 80), 1)
    return Row(work, f"{share:.1%}", "", off, COVERAGE_SLACK, unit=" off", ceiling=True)


def _best(attempts: Attempts, ratings: Ratings, scored: np.ndarray | slice = slice(None)) -> str:
    errors = {
        setting: np.sqrt(
            np.mean((np.clip(predicted, *ratings.scale) - ratings.values)[scored] ** 2)
        )
        for setting, predicted in attempts
    }
    best = list(errors)[np.nanargmin(list(errors.values()))]
    return f"{best}: {errors[best]:.4f} (best of {len(errors)})"


def _error(work: str, ours: float, theirs: str, target: tuple | None) -> Row:
    must, goal = target or (None, None)
    return Row(work, f"{ours:.4f}", theirs, ours, must, goal, unit="", ceiling=True)
