"""Inventing the films and the people, and collecting what they rate."""

import math

import numpy as np
import polars as pl
from numpy.typing import NDArray

from palate.compiled import Floats, on_all_cores
from palate.data.catalog import SCHEMA, Catalog
from palate.data.ratings import Ratings
from palate.data.scale import FIVE_STARS
from palate.data.simulator.people import Diary, Films, live
from palate.data.simulator.titles import GENRES, invent_titles
from palate.errors import InputError
from palate.progress import task

RATINGS_PER_USER = 145  # As in MovieLens 20M.
MOST_ROWS = 200_000_000  # Of ratings, users or items. More would take over 10 GB.
TRAITS = 8
BLOCK = 4096  # People who share a seed. It is fixed, so that the number of cores changes nothing.


def simulate(
    ratings: int = 100_000, *, users: int | None = None, items: int | None = None, seed: int = 0
) -> tuple[Ratings, Catalog]:
    """Invent exactly that many ratings of 1 to 5 stars, and the films that they are about.

    Activity and fame are heavy-tailed. People rate in visits, each with a mood, and their hidden
    tastes drift over the years. By default the counts of users and items are in MovieLens's
    proportions.

    >>> simulate(5000, seed=1)
    (<5,000 ratings from 1 to 5>, <catalogue of 424 items in 14 genres>)
    """
    if users is None:
        users = max(math.ceil(ratings / RATINGS_PER_USER), min(ratings, 20))
        users = max(users, math.ceil(2 * ratings / items)) if items else users
    if items is None:
        items = max(round(6 * math.sqrt(max(ratings, 1))), math.ceil(2 * ratings / max(users, 1)))
    if not all(1 <= count <= MOST_ROWS for count in (ratings, users, items)) or seed < 0:
        raise InputError(
            f"Ask for 1 to {MOST_ROWS:,} ratings, users and items, and a seed of 0 or more."
        )
    if ratings > users * items:
        raise InputError(
            f"{users:,} users can rate {items:,} items at most {users * items:,} times. "
            "Ask for more users or items, or fewer ratings."
        )

    rng = np.random.default_rng(seed)
    with task("Simulating"):
        films, catalog = _invent_films(items, rng)
        counts = _activity(ratings, users, items, rng)
        diary = _write_diary(films, counts, rng)
        order = pl.Series(diary.times).arg_sort().to_numpy()
        table = Ratings(
            users=np.repeat(np.arange(users, dtype=np.int32), counts)[order],
            items=diary.items[order],
            values=diary.stars[order].astype(np.float64),
            times=diary.times[order].astype(np.float64),
            user_ids=_numbered(users),
            item_ids=catalog.frame["item"],
            scale=FIVE_STARS,
        )
    return table, catalog


def _invent_films(count: int, rng: np.random.Generator) -> tuple[Films, Catalog]:
    shares = np.array([share for share, _ in GENRES.values()], float)
    # Three draws each, of which a film keeps the first and sometimes the others.
    drawn = rng.choice(len(GENRES), (count, 3), p=shares / shares.sum()).astype(np.int32)
    kept = rng.random((count, 3)) < [1, 0.6, 0.25]
    has_genre = np.zeros((count, len(GENRES)), bool)
    has_genre[kept.nonzero()[0], drawn[kept]] = True

    genre_traits = _unit_rows(rng.normal(size=(len(GENRES), TRAITS)))
    own_traits = _unit_rows(rng.normal(size=(count, TRAITS)))
    quality = rng.normal(0, 0.45, count)
    fame = np.exp(rng.normal(0, 1.5, count) + quality)  # Good films are better known.
    genres, by_genre = has_genre.T.nonzero()
    films = Films(
        quality=quality,
        traits=_unit_rows(_unit_rows(has_genre @ genre_traits) + 0.8 * own_traits),
        genre_traits=genre_traits,
        genre_starts=np.searchsorted(genres, np.arange(len(GENRES) + 1)),
        by_genre=by_genre.astype(np.int32),
        fame=np.cumulative_sum(fame[by_genre], include_initial=True),
    )

    names = pl.DataFrame({"film": by_genre, "genres": pl.Series(list(GENRES)).gather(genres)})
    frame = names.group_by("film").agg("genres").sort("film")
    frame = frame.with_columns(
        item=_numbered(count), title=invent_titles(drawn[:, 0], rng), available=None, imdb=None
    )
    return films, Catalog(frame.select(SCHEMA.names()).cast(SCHEMA))


def _activity(ratings: int, users: int, items: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """How many ratings each user gives: log-normal, and at least one if there are enough."""
    most = max(items // 2, math.ceil(ratings / users))
    appetite = rng.lognormal(0, 1.15, users)
    counts = np.full(users, int(ratings >= users))
    while left := ratings - counts.sum():
        shares = appetite * (counts < most)
        counts = np.minimum(counts + rng.multinomial(left, shares / shares.sum()), most)
    return counts


def _write_diary(films: Films, counts: NDArray[np.int64], rng: np.random.Generator) -> Diary:
    starts = np.cumulative_sum(counts, include_initial=True)
    rows = starts[-1]
    diary = Diary(
        starts, np.empty(rows, np.int32), np.empty(rows, np.int8), np.empty(rows, np.int64)
    )
    seeds = rng.integers(2**32, size=math.ceil(len(counts) / BLOCK)).tolist()

    def write_block(block: int) -> None:
        first, last = block * BLOCK, min((block + 1) * BLOCK, len(counts))
        nobody = np.full(len(films.quality), -1, np.int32)
        live(films, diary, first, last, seeds[block], np.zeros(TRAITS), nobody)

    on_all_cores(write_block, range(len(seeds)))
    return diary


def _unit_rows(rows: Floats) -> Floats:
    unit: Floats = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return unit


def _numbered(count: int) -> pl.Series:
    return pl.int_range(1, count + 1, eager=True).cast(pl.String)
