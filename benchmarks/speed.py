"""The same work, by Palate and by the fastest peer at it."""

import copy
from collections.abc import Iterator
from pathlib import Path

import polars as pl

import palate
from benchmarks import peers
from benchmarks.timing import Row, duration, race, seconds
from palate.data import find_items

SINGLE_CALLS = 200_000
PEARSON_RATINGS = 100_000


def streams(data: str, folder: Path) -> Iterator[Row]:
    ratings, items = palate.read_ratings(data), find_items(data)
    for model, options in (("blend", ""), ("taste-online", "--lrq ui16")):
        needed = model != "blend"
        ours = seconds(
            lambda m=model, n=needed: palate.evaluate(
                data, m, items=find_items(data) if n else None
            )
        )
        theirs = peers.vowpal_wabbit(ratings, folder, options)
        yield race(
            f"{model}, file to stream score", ours, f"Vowpal Wabbit {options}".strip(), theirs, 2, 4
        )

    rows = ratings.to_frame().with_columns(time=ratings.times).rows()
    river = {"BiasedMF": peers.river(rows, factors=10), "Baseline": peers.river(rows, factors=0)}
    for model, peer, goal in (
        ("taste", "BiasedMF", 15),
        ("itfa", "Baseline", 10),
        ("timefly", "Baseline", 10),
    ):
        ours = seconds(lambda model=model: palate.evaluate(ratings, model, items=items))
        yield race(f"{model}, stream", ours, f"River {peer}", river[peer], 5, goal)

    head, tail = ratings.take(slice(-SINGLE_CALLS)), rows[-SINGLE_CALLS:]
    fitted = palate.Recommender(items=items, scale=ratings.scale).fit(head)

    def one_at_a_time(rec: palate.Recommender) -> None:
        for user, item, rating, time in tail:
            rec.predict(user, item, time)
            rec.rate(user, item, rating, time)

    ours = seconds(one_at_a_time, lambda: copy.deepcopy(fitted)) / len(tail)
    yield race("predict then rate", ours, "River BiasedMF", river["BiasedMF"] / len(rows), 2, 3)

    few = ratings.take(slice(PEARSON_RATINGS))
    ours = seconds(lambda: palate.evaluate(few, "pearson"))
    yield Row(
        f"pearson, stream of the first {len(few):,}", duration(ours), "", ours, None, unit=" s"
    )


def batches(data: str, folder: Path) -> Iterator[Row]:
    ratings, rec = palate.read_ratings(data), palate.Recommender(items=find_items(data))
    pairs = ratings.to_frame().select("user", "item").sample(fraction=1, shuffle=True, seed=0)
    fitting, predicting = peers.surprise_svd(ratings, pairs.rows())
    yield race("fit", seconds(lambda: rec.fit(ratings)), "Surprise SVD", fitting, 2, None)
    ours = seconds(lambda: rec.predict_many(pairs))
    yield race("predict_many, text ids", ours, "Surprise SVD", predicting, 10, 30)

    users, (one, many) = rec.users().to_list(), peers.implicit_als(ratings)

    def singly() -> None:
        for user in users:
            rec.recommend(user)

    yield race("recommend", seconds(singly) / len(users), "implicit ALS", one / len(users), 2, 5)
    yield race("recommend_many, all users", seconds(rec.recommend_many), "implicit ALS", many, 2, 8)

    path = folder / "clean.csv"
    ratings.to_frame().with_columns(pl.col("time").dt.epoch("s")).write_csv(path)
    yield reading(path, len(ratings))


def reading(path: Path, rows: int) -> Row:
    ours, theirs = seconds(lambda: palate.read_ratings(path)), peers.polars_read(path)
    work, peer = f"read_ratings, CSV of {rows:,}", f"Polars, read and sort: {duration(theirs)}"
    return Row(work, duration(ours), peer, ours / theirs, 1.5, 1.1, "× its time", ceiling=True)
