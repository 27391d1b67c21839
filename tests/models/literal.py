"""The papers' equations, word for word and with no running sums. They judge the kernels."""

import math
from statistics import fmean

from palate.models import Bias, Blend, Itfa, Mean, Pearson, PearsonPlain, TimeFly
from tests.streams import GENRES, SCALE

TIE = 1e-9


def mean(model, ledger, user, item):
    return ledger.mean()


def bias(model, ledger, user, item):
    def offset(ratings, shrinkage):
        return sum(r - ledger.mean() for r in ratings.values()) / (len(ratings) + shrinkage)

    return (
        ledger.mean()
        + offset(ledger.by(user), model.user_shrinkage)
        + offset(ledger.of(item), model.item_shrinkage)
    )


def blend(model, ledger, user, item):
    rated, raters = ledger.by(user), ledger.of(item)
    if not (rated and raters):
        return ledger.mean(rated or raters)
    user_based = [ledger.mean(rated) + r - ledger.mean(ledger.by(a)) for a, r in raters.items()]
    item_based = [ledger.mean(raters) + r - ledger.mean(ledger.of(i)) for i, r in rated.items()]
    return fmean(user_based + item_based)  # Eq. 8


def pearson(model, ledger, user, item):
    plain = isinstance(model, PearsonPlain)

    def similarity(a, b, overlap):  # Eq. 1 and 2
        common = [(a[key] - ledger.mean(a), b[key] - ledger.mean(b)) for key in a if key in b]
        spreads = [math.hypot(*(pair[side] for pair in common)) for side in (0, 1)]
        if min(spreads) < TIE:
            return 0
        weight = 1 if plain else min(len(common), overlap) / overlap
        return weight * sum(x * y for x, y in common) / math.prod(spreads)

    def side(me, ratings_of, needed, overlap, threshold):  # Eq. 3 to 5
        own = ratings_of(me)
        weights = {other: similarity(own, ratings_of(other), overlap) for other in needed}
        near = {other: w for other, w in weights.items() if other != me and w > threshold + TIE}
        if not near:
            return ledger.mean(own)
        if plain:
            return fmean([needed[other] for other in near], list(near.values()))
        offsets = [needed[other] - ledger.mean(ratings_of(other)) for other in near]
        return ledger.mean(own) + fmean(offsets, list(near.values()))

    gamma, delta = (None, None) if plain else (model.user_overlap, model.item_overlap)
    by_users = side(user, ledger.by, ledger.of(item), gamma, model.user_threshold)
    by_items = side(item, ledger.of, ledger.by(user), delta, model.item_threshold)
    return model.user_weight * by_users + (1 - model.user_weight) * by_items


def cycles_of(model, rows):
    count, span = min(model.cycles, len(rows)), rows[-1][2] - rows[0][2]
    cycles = {}
    for position, row in enumerate(rows):
        if model.cycles_by == "count":
            index = position * count // len(rows)
        else:
            index = min((row[2] - rows[0][2]) * model.cycles // (span or 1), model.cycles - 1)
        cycles.setdefault(index, []).append(row)
    return list(cycles.values())


def timefly(model, ledger, user, item):
    if not ledger.by(user):
        return ledger.mean(ledger.of(item))
    names = sorted({genre for genres in GENRES.values() for genre in genres})

    def vector(item):
        return [name in GENRES.get(item, []) for name in names]

    def cosine(a, b):
        return sum(x * y for x, y in zip(a, b, strict=True)) / (
            math.hypot(*a) * math.hypot(*b) or 1
        )

    def jaccard(a, b):
        return sum(map(min, a, b)) / (sum(map(max, a, b)) or 1)

    cycles = cycles_of(model, ledger.rated[user])
    profiles = [list(map(fmean, zip(*(vector(r[0]) for r in c), strict=True))) for c in cycles]
    trends = []
    for measure in (cosine, jaccard) if isinstance(model, Itfa) else (cosine,):
        scores = [measure(vector(item), profile) for profile in profiles]
        if not any(scores):
            return ledger.mean(ledger.by(user))
        latest = max(c for c, score in enumerate(scores) if score >= max(scores) - TIE)
        trends.append(fmean(row[1] for row in cycles[latest]))
    return fmean(trends)


EQUATIONS = {
    Mean: mean,
    Bias: bias,
    Blend: blend,
    Pearson: pearson,
    PearsonPlain: pearson,
    TimeFly: timefly,
    Itfa: timefly,
}


def predict(model, ledger, user, item):
    return min(max(EQUATIONS[type(model)](model, ledger, user, item), SCALE.low), SCALE.high)
