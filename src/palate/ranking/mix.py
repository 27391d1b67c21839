"""How to weigh links against trends and the rest, learned online from what people pick.

The chance of picking a shortlisted item is a softmax over a weighted sum of its signals. Each
context has weights of its own: trends tend to win at the start of a visit, and links within one.
"""

import math
from typing import Any

import numpy as np

from palate.compiled import Record, step, vector_step, wide
from palate.ranking.best import bits_of
from palate.ranking.instructions import count_bits
from palate.ranking.state import DAY, SIGNALS, TRAIL, WEEK, Ranker
from palate.ranking.trails import DISLIKED, VISIT_GAP, liking_at
from palate.ranking.trends import share

NEWCOMER, RETURNING, BROWSING, HURRYING = range(4)
HURRY = 60.0  # Seconds between picks.

(
    NEAR_PULL,
    FAR_PULL,
    TODAY,
    THIS_WEEK,
    EVER,
    QUALITY,
    AGE,
    FAME_GAP,
    QUALITY_GAP,
    GENRES_EARLIER,
    GENRES_LATEST,
    GENRES_DISLIKED,
) = range(SIGNALS)
FIRST_WEIGHTS = {FAR_PULL: 1.0, THIS_WEEK: 0.5, GENRES_LATEST: 0.5, GENRES_DISLIKED: -0.5}

LEARNING_RATE = 0.1
FAINT_PULL, FAINT_SHARE = 0.003, 0.0005  # Below these, a logarithm would only magnify noise.
QUALITY_SHRINKAGE = 3
GENRE_SCALE = 6
LOOK_BACK = 4  # The picks whose fame, quality and genres set the tone of a visit.


@step
def context_of(trail: Record, time: float) -> int:
    gap = time - trail.time
    if trail.picks == 0:
        return NEWCOMER
    return RETURNING if gap >= VISIT_GAP else HURRYING if gap < HURRY else BROWSING


@step
def score(ranker: Ranker, trail: Record, context: int, count: int) -> None:
    """Fill in the desk's signals and scores for its first `count` items."""
    desk = ranker.scratch.desk[0]
    _describe(ranker, trail, count)
    desk.scores[:] = 0
    for signal in range(SIGNALS):
        weight = ranker.totals[0].weights[context, signal]
        for place in range(count):
            desk.scores[place] += weight * desk.signals[signal, place]


@vector_step
def learn(ranker: Ranker, context: int, count: int, picked: int) -> None:
    """One AdaGrad step toward the item at place `picked` of the scored shortlist."""
    desk, totals = ranker.scratch.desk[0], ranker.totals[0]
    chances, highest, total = desk.scores[:count], desk.scores[0], np.float32(0)
    for place in range(count):
        highest = max(highest, chances[place])
    for place in range(count):
        chances[place] = math.exp(chances[place] - highest)
        total += chances[place]
    for signal in range(SIGNALS):
        expected = np.float32(0)
        for place in range(count):
            expected += chances[place] * desk.signals[signal, place]
        gradient = desk.signals[signal, picked] - expected / total
        totals.gradient_squares[context, signal] += gradient**2
        rate = LEARNING_RATE / math.sqrt(1 + totals.gradient_squares[context, signal])
        totals.weights[context, signal] += rate * gradient


@step
def quality(ranker: Ranker, item: int) -> float:
    """How much more than usual the item is liked."""
    row, totals = ranker.items[item], ranker.totals[0]
    usual = totals.liking / max(totals.picks, 1)
    more: float = (row.liking - row.picks * usual) / (row.picks + QUALITY_SHRINKAGE)
    return more


@step
def genre_overlap(a: int, b: int) -> float:
    """Jaccard's index of two sets of genre bits."""
    overlap: Any = np.float32(count_bits(a & b)) / np.float32(max(count_bits(a | b), 1))
    return overlap  # type: ignore[no-any-return]


@step
def _describe(ranker: Ranker, trail: Record, count: int) -> None:
    """Work out the signals, each scaled to vary by about 1 across a shortlist."""
    desk, picks = ranker.scratch.desk[0], ranker.totals[0].picks
    recent = min(trail.picks, LOOK_BACK)
    usual_fame = usual_quality = 0.0
    for item in trail.items[:recent]:
        usual_fame += _log(1 + ranker.items[item].picks) / recent
        usual_quality += quality(ranker, wide(item)) / recent

    for place in range(count):
        item, signals = wide(desk.items[place]), desk.signals[:, place]
        row, pull = ranker.items[item], ranker.scratch.pull[item]
        fame, liked = _log(1 + row.picks), quality(ranker, item)
        signals[NEAR_PULL] = _log(1 + pull.near * (1 / FAINT_PULL)) / 2
        signals[FAR_PULL] = _log(1 + pull.far * (1 / FAINT_PULL)) / 2
        signals[TODAY] = _log(FAINT_SHARE + share(ranker, item, DAY)) / 2
        signals[THIS_WEEK] = _log(FAINT_SHARE + share(ranker, item, WEEK)) / 2
        signals[EVER] = fame / 2
        signals[QUALITY] = 8 * liked
        signals[AGE] = _log(10 + picks - row.born) / 2
        signals[FAME_GAP] = abs(fame - usual_fame) if recent else 0.0
        signals[QUALITY_GAP] = 8 * abs(liked - usual_quality) if recent else 0.0
        desk.genres[place] = row.genres
    _compare_genres(ranker, trail, count)


@vector_step
def _compare_genres(ranker: Ranker, trail: Record, count: int) -> None:
    """The mean overlap with the trail's genres, so that three picks say as much as twelve."""
    desk, sources = ranker.scratch.desk[0], min(trail.picks, TRAIL)
    desk.signals[GENRES_EARLIER:, :] = 0
    for back in range(sources):
        genres, liked = ranker.items[trail.items[back]].genres, liking_at(trail, back) >= DISLIKED
        signal = (
            GENRES_DISLIKED if not liked else GENRES_LATEST if back < LOOK_BACK else GENRES_EARLIER
        )
        overlaps, weight = desk.signals[signal], np.float32(GENRE_SCALE / sources)
        for place in range(count):
            overlaps[place] += weight * genre_overlap(desk.genres[place], genres)


@step
def _log(value: float) -> float:
    """A rough natural logarithm, read off a float's exponent and mantissa. It always rises."""
    return bits_of(value) * (math.log(2) / 2**23) - 127 * math.log(2)
