"""The peers in each race, in seconds. Each gets its input ready-made, and its best setting."""

import os
from pathlib import Path

import implicit
import numpy as np
import polars as pl
import surprise
import vowpalwabbit
from river import reco
from scipy import sparse
from threadpoolctl import threadpool_limits

from benchmarks.timing import seconds
from palate import Ratings

Rows = list[tuple[str, str, float, float]]


def vowpal_wabbit(ratings: Ratings, folder: Path, options: str) -> float:
    """Its own driver over a file that is already in its format and in time order."""
    path = folder / "ratings.vw"
    lines = ratings.to_frame().select(pl.format("{} |u {} |i {}", "rating", "user", "item"))
    lines.write_csv(path, include_header=False, quote_style="never")

    def run() -> None:
        vowpalwabbit.Workspace(arg_list=["-d", str(path), "--quiet", *options.split()]).finish()

    quickest = seconds(run)
    if hasattr(os, "sched_setaffinity"):  # Its two threads can be quicker on one core.
        cores = os.sched_getaffinity(0)
        os.sched_setaffinity(0, [min(cores)])
        quickest = min(quickest, seconds(run))
        os.sched_setaffinity(0, cores)
    return quickest


def river(rows: Rows, *, factors: int) -> float:
    def run(model: reco.base.Ranker) -> None:
        for user, item, rating, _ in rows:
            model.predict_one(user, item)
            model.learn_one(user, item, rating)

    return seconds(run, lambda: reco.BiasedMF(factors) if factors else reco.Baseline(), repeats=2)


def surprise_svd(ratings: Ratings, pairs: list[tuple[str, str]]) -> tuple[float, float]:
    """Fitting, and then predicting the pairs."""
    rows = [(*row[:3], None) for row in ratings.to_frame().iter_rows()]
    reader = surprise.Reader(rating_scale=ratings.scale)
    trainset, model = surprise.Dataset(reader).construct_trainset(rows), surprise.SVD()
    fitting = seconds(lambda: model.fit(trainset), repeats=2)
    return fitting, seconds(lambda: [model.predict(*pair).est for pair in pairs], repeats=2)


def implicit_als(ratings: Ratings) -> tuple[float, float]:
    """A list for each user in turn, and then for all at once."""
    picks = sparse.csr_matrix((np.ones(len(ratings), np.float32), (ratings.users, ratings.items)))
    users = np.arange(picks.shape[0])
    with threadpool_limits(1, "blas"):
        model = implicit.als.AlternatingLeastSquares(factors=64, iterations=3)
        model.fit(picks, show_progress=False)

    def singly() -> None:
        for user in users.tolist():
            model.recommend(user, picks[user], N=10)

    times = []
    for blas, threads in ((1, 1), (1, 0), (None, 1), (None, 0)):
        model.num_threads = threads
        with threadpool_limits(blas, "blas"):
            times.append(
                (seconds(singly, repeats=2), seconds(lambda: model.recommend(users, picks)))
            )
    one, many = zip(*times, strict=True)
    return min(one), min(many)


def polars_read(path: Path) -> float:
    ids = dict.fromkeys(pl.read_csv(path, n_rows=0).columns[:2], pl.String)
    return seconds(
        lambda: pl.read_csv(path, schema_overrides=ids).sort(pl.nth(3), maintain_order=True)
    )
