"""`taste` in parts: the filter runs in each shard, and the refit's sweeps go round the cluster.

In a sweep, each shard solves for its users with the items held still, and gathers what their
ratings say about each item. That evidence adds up, and the driver solves for the items. Users'
beliefs follow from the items', so a sweep changes nothing in a shard and can be run again.

Each shard trains the sample's head further, and the heads are averaged. The units and the usual
noise stay as the sample left them. An item's prior leaves out who rated it, because that needs a
pull from every user.
"""

from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyspark import RDD, Broadcast

from palate.models.taste.refit.links import Links, new_vectors
from palate.models.taste.refit.rounds import OVERSHOOT, genre_feature, keep_items, list_ratings
from palate.models.taste.refit.side import Side, learn_covariance, partner_feature
from palate.models.taste.refit.sweep import EVIDENCE, Beliefs, gather
from palate.models.taste.replay import replay
from palate.models.taste.start import first_variances
from palate.models.taste.state import ITEMS, PARTY, USERS, Singles, State
from palate.recommender.engine import Engine
from palate.recommender.packing import Contents
from palate.spark.holding import Holding
from palate.spark.shards import Shard, packed, put, shard_of, unpacked, without_ranker
from palate.spark.sums import total

SWEEPS = 4  # The sample's items are a good start, and more sweeps gain under 0.001 in RMSE.

# Of an item's habits, these describe its latest ratings. The others are averages.
LATEST = ["time", "last", "last_item", "last_error", "earlier"]
AVERAGES = [name for name in PARTY.fields or () if not PARTY[name].shape and name not in LATEST]
HABITS = np.dtype([(name, "f8") for name in LATEST + AVERAGES])

Filtered = tuple[NDArray[Any], NDArray[Any]]  # The habits and the head that the filter left.


class Report(NamedTuple):
    """All that the sweeps need of a shard."""

    ratings: Links  # By user, and net of mood.
    excess_noise: Singles
    habits: NDArray[Any]  # Of every item. `count` is that of the shard's own ratings.
    head: NDArray[Any]


class Given(NamedTuple):
    """What a sweep holds still. Every item has a row."""

    items: Beliefs
    pulls: Singles
    prior: NDArray[Any]  # The users'.
    noise: float
    ratings: int


class Found(NamedTuple):
    """What a shard finds in a sweep. Each field adds up over shards."""

    evidence: Singles  # Rows of `EVIDENCE`, as plain numbers.
    users: int
    scatter: Singles
    # These are weighted by the shard's share of all ratings.
    prior_mean: Singles
    pulls: Singles
    typical: NDArray[np.float64]
    squares: NDArray[np.float64]


class Items(Side):
    """The items' side of a refit, whose ratings are elsewhere."""

    added_up: NDArray[Any]

    def evidence(self, part: slice, partners: Beliefs) -> NDArray[Any]:
        evidence: NDArray[Any] = self.added_up[self.rows[part]]
        return evidence


def prepare(engine: Engine) -> None:
    engine.predictor.state.items["pulled"] = 0


def report(engine: Engine, start: Contents) -> Report:
    history, count = engine.predictor.history, len(engine.predictor.items)
    habits = engine.predictor.state.items[LATEST + AVERAGES][:count].astype(HABITS)
    habits["count"], head = history.items["count"][:count], engine.predictor.state.head

    # The filter has moved this shard's units, and all shards must measure in the same.
    predictor = put(shard_of(engine), unpacked(start)).predictor
    users = np.arange(1, len(predictor.users), dtype=np.int32)
    ratings = Links.blank(history.users["count"][users])
    list_ratings(
        predictor.state, predictor.history, users, np.arange(count, dtype=np.int32), ratings
    )
    return Report(ratings, predictor.state.users["excess_noise"][users], habits, head)


def combine(
    engine: Engine, reports: "RDD[Report]", shards: "RDD[Shard]", holding: Holding
) -> "RDD[Shard]":
    ((habits, head),) = total(reports.map(lambda report: (report.habits, report.head)), _merge)
    state: State = engine.predictor.state
    rated = np.flatnonzero(habits["count"]).astype(np.int32)
    state.head[:], state.overall["time"] = head, habits["time"][rated].max()
    for name in LATEST + AVERAGES:
        state.items[name][rated] = habits[name][rated]
    _alternate(engine, rated, reports, holding)
    items = holding.broadcast(without_ranker(packed(engine)))
    return shards.map(partial(_replayed, items=items))


def _merge(one: Filtered, other: Filtered) -> Filtered:
    """Heads that set out from the same weights stay close enough to be averaged."""
    habits, head = _merge_habits(one[0], other[0]), one[1].copy()
    share = other[0]["count"].sum() / habits["count"].sum()
    for name in head.dtype.names or ():
        head[name] = (1 - share) * one[1][name] + share * other[1][name]
    return habits, head


def _merge_habits(one: NDArray[Any], other: NDArray[Any]) -> NDArray[Any]:
    counts = one["count"] + other["count"]
    later = (other["count"] > 0) & ~((one["count"] > 0) & (one["time"] > other["time"]))
    merged = np.where(later, other, one)
    for name in AVERAGES:
        weighted = one["count"] * one[name] + other["count"] * other[name]
        merged[name] = weighted / np.maximum(counts, 1)
    merged["count"] = counts
    return merged


def _alternate(
    engine: Engine, rated: NDArray[np.int32], reports: "RDD[Report]", holding: Holding
) -> None:
    state, history = engine.predictor.state, engine.predictor.history
    count, ratings = len(engine.predictor.items), int(history.totals["count"][0])
    starts = np.concatenate([[0], np.cumsum(history.items["count"][rated], dtype=np.int64)])
    elsewhere = Links(starts, np.zeros(0, np.int32), np.zeros(0, np.float32))
    user_prior, item_prior = state.priors[USERS:][:1], state.priors[ITEMS:][:1]
    items = Items(state.items, rated, elsewhere, item_prior, [genre_feature(state, history, rated)])

    for sweep in range(SWEEPS):
        beliefs = Beliefs(new_vectors(count), new_vectors(count), np.ones(count, np.float32))
        for of_all, of_rated in zip(beliefs, items.beliefs, strict=True):
            of_all[rated] = of_rated
        pulls, noise = state.items["pull"][:count].copy(), float(state.overall["noise"][0])
        given = holding.broadcast(Given(beliefs, pulls, user_prior, noise, ratings))
        (found,) = total(reports.map(partial(_sweep_users, sent=given)), _add)
        given.unpersist()

        last = sweep == SWEEPS - 1
        items.added_up = found.evidence.view(EVIDENCE)
        items.sweep(beliefs, 0.0 if last else OVERSHOOT, keep=last)
        if not last:  # The items that are kept must be those of the priors that are kept.
            items.learn_prior(first_variances(ITEMS))
            learn_covariance(user_prior, found.scatter, found.users, first_variances(USERS))
            user_prior["mean"], state.items["pull"][:count] = found.prior_mean, found.pulls

    user_prior["typical"], state.overall["refitted"] = found.typical, ratings
    keep_items(state, items, found.squares)


def _sweep_users(report: Report, sent: "Broadcast[Given]") -> Found:
    given, by_user = sent.value, report.ratings
    by_item = by_user.transposed(np.bincount(by_user.partners, minlength=len(given.pulls)))
    share = len(by_user.partners) / given.ratings
    # Each shard regresses under its share of the ridge, and the results are averaged. One
    # regression over all of them would take a job for each step, and gains 0.0002 in RMSE.
    choices = partner_feature(by_user, by_item, given.pulls)
    choices = choices._replace(ridge=share * choices.ridge)
    table = np.zeros(len(report.excess_noise), PARTY)
    table["excess_noise"] = report.excess_noise
    users = Side(table, np.arange(len(table), dtype=np.int32), by_user, given.prior, [choices])
    users.beliefs.weights[:] /= given.noise
    users.sweep(given.items, 0.0)

    evidence, means, scatter = (
        np.zeros(len(given.pulls), EVIDENCE),
        users.beliefs.means,
        users.scatter(),
    )
    gather(by_item, users.beliefs, evidence)
    users.regression.fit(means)
    averaged: list[Any] = [*users.regression.pulls, users.average(means), users.average(means**2)]
    return Found(
        evidence.view(np.float32), len(table), scatter, *(share * each for each in averaged)
    )


def _add(one: Found, other: Found) -> Found:
    pairs: Iterable[tuple[Any, Any]] = zip(one, other, strict=True)
    return Found._make(left + right for left, right in pairs)


def _replayed(shard: Shard, items: "Broadcast[Contents]") -> Shard:
    engine = put(shard, unpacked(items.value))
    if len(shard.names) > 1:
        users = np.arange(1, len(shard.names), dtype=np.int32)
        replay(engine.predictor.state, engine.predictor.history, users)
    return shard_of(engine)
