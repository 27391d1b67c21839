"""Why a prediction is what it is, and how a user's taste has moved."""

import math
from datetime import UTC, datetime

import numpy as np

from palate.history import STRANGER
from palate.history.listing import all_entries, genres_of_all, own_entries
from palate.models import Itfa
from palate.recommender.engine import Engine
from palate.recommender.results import Cycle

LEADING_GENRES = 3


def parts_of(engine: Engine, user: int, item: int, time: float, rating: float) -> dict[str, float]:
    """Named parts that add up to the predicted `rating`."""
    predictor = engine.predictor
    parts = predictor.model.parts(predictor.state, predictor.history, user, item, time)
    if not parts:  # The model names none, so see what it says when told less.
        level, with_item, with_user = (
            engine.guess_one(predictor.state, predictor.history, *pair, time)[0]
            for pair in ((STRANGER, STRANGER), (STRANGER, item), (user, STRANGER))
        )
        parts = {
            "overall level": level,
            "this item": with_item - level,
            "this user": with_user - level,
        }
    return {**parts, "the rest": rating - sum(parts.values())}


def timeline_of(engine: Engine, user: int) -> list[Cycle]:
    """The user's history in the cycles of the improved TimeFly algorithm."""
    history, genre_names = engine.predictor.history, engine.predictor.genres.names
    entries = own_entries(history, user)
    count = min(Itfa.cycles, len(entries))
    starts = [math.ceil(cycle * len(entries) / count) for cycle in range(1, count)]
    timeline = []
    for rows in np.split(entries, starts)[:count]:
        genres, tallies = np.unique(genres_of_all(history, rows["item"]), return_counts=True)
        leading = genres[np.argsort(-tallies, kind="stable")[:LEADING_GENRES]]
        timeline.append(
            Cycle(
                first=_moment(np.fmin.reduce(rows["time"])),
                last=_moment(np.fmax.reduce(rows["time"])),
                ratings=len(rows),
                mean=float(rows["rating"].mean()),
                genres=[str(genre_names[genre]) for genre in leading],
            )
        )
    return timeline


def latest_time(engine: Engine, user: int | None, item: int | None) -> float | None:
    """The time of the latest pick: of all, of one user's, or their rating of one item."""
    both = engine.predictor.history, engine.seen
    if user is None:
        times = [all_entries(history)[1]["time"] for history in both]
    elif item is None:
        times = [own_entries(history, user)["time"] for history in both]
    else:
        entries = own_entries(both[0], user)
        times = [entries["time"][entries["item"] == item]]
    found = np.concatenate(times)
    return float(np.fmax.reduce(found, initial=-math.inf)) if len(found) else None


def _moment(seconds: float) -> datetime | None:
    return None if math.isnan(seconds) else datetime.fromtimestamp(seconds, UTC)
