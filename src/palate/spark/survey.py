"""One look at all the pieces, to settle what none of them can tell alone, such as the scale."""

from collections import Counter
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pyspark import RDD

from palate.data import Scale
from palate.data.rating_reader import LARGEST_RATING
from palate.data.strays import NEVER_STRAY, usual_bounds
from palate.data.values.dates import ORDERS
from palate.data.wording import counted
from palate.errors import InputError
from palate.spark.frames import NAME, Layout, Place, read_pieces
from palate.spark.holding import Holding
from palate.spark.pieces import Piece, read_piece
from palate.spark.routing import LOTS, lots_of
from palate.spark.sums import total

ANY_SCALE = Scale(-LARGEST_RATING, LARGEST_RATING)
ROUGH = np.uint64(2**64 - 2**42)  # Keeps 11 bits of a rating, so that few distinct ones are left.


class Survey(NamedTuple):
    """Its size follows the number of items, and not that of users or ratings."""

    items: pl.Series
    lots: NDArray[np.int64]  # The rows in each.
    values: Counter[float]
    ratings: tuple[float, ...]  # The least and the greatest, if there are any.
    times: tuple[float, ...]
    spellings: frozenset[str]  # Of the times.
    counts: Counter[str]
    first: dict[str, Any]  # The first refusal, and the like.

    @property
    def rows(self) -> int:
        return int(self.lots.sum())

    def lots_holding(self, rows: int) -> int:
        """How many lots hold at most that many rows, or else the fewest that hold any."""
        running = np.cumsum(self.lots)
        return max(int((running <= rows).sum()), int((running == 0).sum()) + 1)


class Surveyed(NamedTuple):
    pieces: "RDD[Piece]"
    survey: Survey
    scale: Scale
    notes: list[str]


def surveyed(
    layout: Layout,
    scale: Scale | None,
    date_format: str | None,
    skip_bad_rows: bool,
    holding: Holding,
) -> Surveyed:
    """The good rows, which are kept so that every later step sees the same ones."""
    options = {**layout.options, "date_format": date_format, "skip_bad_rows": skip_bad_rows}

    def read(bounds: Scale) -> tuple["RDD[Piece]", Survey]:
        reader = partial(read_piece, options={**options, "scale": bounds})
        pieces = holding.cached(read_pieces(layout.frame, layout.header, reader))
        return _settled(pieces, total(pieces.map(_survey_of), _add), skip_bad_rows)

    pieces, survey = read(scale or ANY_SCALE)
    if not scale and (usual := _without_strays(survey)):
        pieces, survey = read(usual)
    scale = scale or Scale.spanning(*survey.ratings)
    return Surveyed(pieces, survey, scale, [*layout.notes, *_notes(survey)])


def _survey_of(piece: Piece) -> Survey:
    ratings, reading = piece.ratings, piece.ratings.reading
    rough = pl.Series((ratings.values.view(np.uint64) & ROUGH).view(np.float64))
    rows_of_users = np.bincount(ratings.users, minlength=len(ratings.user_ids))
    untimed = 0 if ratings.timed else len(ratings)
    first = {
        "skipped" if piece.bad_rows else "refusal": piece.refusal,
        "untimed": untimed and piece.place,
    }
    return Survey(
        ratings.item_ids,
        np.bincount(lots_of(ratings.user_ids), rows_of_users, LOTS).astype(np.int64),
        Counter(dict(rough.value_counts().iter_rows())),
        (ratings.values.min(), ratings.values.max()) if len(ratings) else (),
        (ratings.times[0], ratings.times[-1]) if ratings.timed else (),
        frozenset([reading.times] if reading and reading.times else []),
        Counter(
            {**(reading.left_out if reading else {}), "bad": piece.bad_rows, "untimed": untimed}
        ),
        {kind: value for kind, value in first.items() if value},
    )


def _add(one: Survey, other: Survey) -> Survey:
    def span(*ends: float) -> tuple[float, ...]:
        return (min(ends), max(ends)) if ends else ()

    return Survey(
        pl.concat([one.items, other.items]).unique().sort(),
        one.lots + other.lots,
        one.values + other.values,
        span(*one.ratings, *other.ratings),
        span(*one.times, *other.times),
        one.spellings | other.spellings,
        one.counts + other.counts,
        other.first | one.first,
    )


def _settled(
    pieces: "RDD[Piece]", found: list[Survey], skip_bad_rows: bool
) -> tuple["RDD[Piece]", Survey]:
    """Refuse what one machine would, had it read all the pieces as one table."""
    if found and "refusal" in found[0].first:
        raise found[0].first["refusal"]
    if not found or not found[0].rows:
        nothing = InputError(f"{NAME} has no ratings. Give it a row for each rating.")
        raise found[0].first.get("skipped", nothing) if found else nothing
    survey = found[0]
    if len(survey.spellings & {f"dates, {order}" for order in ORDERS.values()}) > 1:
        raise InputError(
            f"{NAME} has dates with the day and the month in more than one order. Pass "
            "--date-format dmy if the day comes first, or mdy if the month does."
        )
    if not (survey.times and "untimed" in survey.first):
        return pieces, survey
    if not skip_bad_rows:
        place: Place = survey.first["untimed"]
        raise InputError(
            f"Partition {place.partition} of the DataFrame has ratings with no time, and others "
            "have one. Fix it, ignore all times with --time-col none, or pass --skip-bad-rows."
        )
    timed, counts = pieces.filter(lambda piece: piece.ratings.timed), survey.counts
    _, survey = _settled(timed, total(timed.map(_survey_of), _add), skip_bad_rows)
    return timed, survey._replace(counts=counts + Counter(bad=counts["untimed"]))


def _without_strays(survey: Survey) -> Scale | None:
    """The bounds to read again with, if any rating is far from the others."""
    if all(map(NEVER_STRAY.holds, survey.ratings)):
        return None
    values, counts = map(np.array, zip(*survey.values.items(), strict=True))
    low, high = usual_bounds(values, counts)
    usual = Scale(max(low, ANY_SCALE.low), min(high, ANY_SCALE.high))
    return None if all(map(usual.holds, values)) else usual


def _notes(survey: Survey) -> list[str]:
    bad, unrated = survey.counts["bad"], survey.counts["unrated"]
    notes = [f"Left out {counted(bad, 'bad row')}."] if bad else []
    return notes + [f"Left out {counted(unrated, 'row')} with no rating."] * bool(unrated)
