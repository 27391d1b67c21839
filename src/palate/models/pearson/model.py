"""The former method of Oh and Choi's paper (Eq. 1–5), and its simplification (§2.4)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import psutil

from palate.compiled import Table, grown, record, step, wide
from palate.errors import InputError
from palate.history import History
from palate.history.entries import entries_of, item_mean, user_mean
from palate.models import contract
from palate.models.contract import Guess, Model, Room, implements, point
from palate.models.pearson.pairs import PAIR, add_common, correlation, pair_count, pair_of

RATER = record(user="i8", rating="f8")
TIE = 1e-9  # A similarity this near its threshold equals it, and so is not above it.
MEMORY_SHARE = 0.75  # Of the free memory. The rest is for the ratings and the results.


class Side(NamedTuple):
    """The user-based or the item-based half of the method."""

    pairs: Table
    overlap: float
    threshold: float


class State(NamedTuple):
    users: Side
    items: Side
    raters: Table  # A row for each item, filled from the left. Smaller than the pairs.
    user_weight: float
    centred: bool


@dataclass(frozen=True)
class _Neighbourhoods(Model[State]):
    user_weight: float = 0.7
    user_threshold: float = 0.4
    item_threshold: float = 0.4

    def __post_init__(self) -> None:
        shares = self.user_weight, self.user_threshold, self.item_threshold
        self._require(all(0 <= x <= 1 for x in shares), "weights and thresholds lie from 0 to 1")

    def reserve(self, state: State, history: History, room: Room) -> State:
        items, users = state.raters.shape
        if room.users <= users and room.items <= items:
            return state
        # Memory is quadratic, so it grows by a quarter where other tables double.
        users = users if room.users <= users else max(room.users, users + users // 4)
        items = items if room.items <= items else max(room.items, items + items // 4)
        self._check_memory(users, items)
        raters = np.zeros((items, users), RATER)
        raters[: len(state.raters), : state.raters.shape[1]] = state.raters
        return state._replace(
            users=state.users._replace(
                pairs=grown(state.users.pairs, pair_count(users), exactly=True)
            ),
            items=state.items._replace(
                pairs=grown(state.items.pairs, pair_count(items), exactly=True)
            ),
            raters=raters,
        )

    def _check_memory(self, users: int, items: int) -> None:
        needed = (pair_count(users) + pair_count(items)) * PAIR.itemsize
        needed += users * items * RATER.itemsize
        free = psutil.virtual_memory().available
        if needed > MEMORY_SHARE * free:
            raise InputError(
                f"{self.name} keeps sums for every pair of {users - 1:,} users and of "
                f"{items - 1:,} items. That needs {needed / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB "
                "is free. Choose another model, such as blend."
            )

    def _state(self, user_overlap: float, item_overlap: float, *, centred: bool) -> State:
        return State(
            Side(np.zeros(0, PAIR), float(user_overlap), float(self.user_threshold)),
            Side(np.zeros(0, PAIR), float(item_overlap), float(self.item_threshold)),
            np.zeros((0, 0), RATER),
            float(self.user_weight),
            centred,
        )


@dataclass(frozen=True)
class Pearson(_Neighbourhoods):
    """The former method of Oh and Choi (2019), Eq. 1–5. The paper gives no constants.

        prediction = λ · (mean(u) + Σ sim(a, u) · (r(a, m) − mean(a)) / Σ sim(a, u))
               + (1 − λ) · (mean(m) + Σ sim(i, m) · (r(u, i) − mean(i)) / Σ sim(i, m))

    `user_weight` is λ. A neighbour's similarity must exceed `user_threshold` (η) or
    `item_threshold` (θ). It is Pearson's correlation, scaled down if the two have fewer than
    `user_overlap` (γ) or `item_overlap` (δ) ratings in common. Memory is quadratic.
    """

    name = "pearson"

    user_overlap: int = 30
    item_overlap: int = 25

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require(self.user_overlap >= 1 and self.item_overlap >= 1, "an overlap is 1 or more")

    def start(self, history: History) -> State:
        return self._state(self.user_overlap, self.item_overlap, centred=True)


@dataclass(frozen=True)
class PearsonPlain(_Neighbourhoods):
    """`Pearson` as §2.4 simplifies it: no γ or δ, and weighted means of the raw ratings."""

    name = "pearson-plain"

    def start(self, history: History) -> State:
        return self._state(1, 1, centred=False)


@implements(contract.predict, State)
def predict(state: State, history: History, user: int, item: int, time: float) -> Guess:
    by_users, _ = from_similar_users(state, history, user, item)
    by_items, _ = from_similar_items(state, history, user, item)
    return point(combined(state.user_weight, by_users, by_items))


@implements(contract.learn, State)
def learn(state: State, history: History, user: int, position: int) -> None:
    entry = entries_of(history, user)[position]
    rater = state.raters[entry.item, history.items[entry.item].count - 1]
    rater.user, rater.rating = user, entry.rating
    _update_pairs(state, history, user, position, 1)


@implements(contract.unlearn, State)
def unlearn(state: State, history: History, user: int, position: int) -> None:
    _update_pairs(state, history, user, position, -1)
    item = entries_of(history, user)[position].item
    raters = state.raters[item, : history.items[item].count]
    for place in range(len(raters)):
        if raters[place].user == user:
            raters[place] = raters[-1]
    raters[-1].user, raters[-1].rating = 0, 0.0


@step
def combined(user_weight: float, by_users: float, by_items: float) -> float:
    return user_weight * by_users + (1 - user_weight) * by_items


@step
def from_similar_users(state: State, history: History, user: int, item: int) -> tuple[float, bool]:
    """The first half of Eq. 5, and whether any neighbour had the rating that it needs."""
    mean = user_mean(history, user)
    weighted = weights = 0.0
    for rater in state.raters[item, : history.items[item].count]:
        weight = similarity(state.users, history, history.users, user, rater.user)
        if weight:
            centre = user_mean(history, rater.user) if state.centred else mean
            weighted += weight * (rater.rating - centre)
            weights += weight
    return mean + (weighted / weights if weights else 0.0), weights > 0


@step
def from_similar_items(state: State, history: History, user: int, item: int) -> tuple[float, bool]:
    """The second half of Eq. 5, and whether any neighbour had the rating that it needs."""
    mean = item_mean(history, item)
    weighted = weights = 0.0
    for entry in entries_of(history, user):
        other = wide(entry.item)
        weight = similarity(state.items, history, history.items, item, other)
        if weight:
            centre = item_mean(history, other) if state.centred else mean
            weighted += weight * (entry.rating - centre)
            weights += weight
    return mean + (weighted / weights if weights else 0.0), weights > 0


@step
def similarity(side: Side, history: History, tallies: Table, a: int, b: int) -> float:
    """Eq. 1 or 2 if it makes the two neighbours (Eq. 3 or 4), or else 0."""
    # The first factor of Eq. 1 bounds the similarity, and the counts bound that factor.
    fewest = side.threshold * side.overlap
    if a == b or min(tallies[a].count, tallies[b].count) <= fewest:
        return 0.0
    pair = pair_of(side.pairs, a, b)
    if pair.count <= fewest:
        return 0.0
    low, high, totals = tallies[min(a, b)], tallies[max(a, b)], history.totals[0]
    unit = max(totals.low**2, totals.high**2)
    pearson = correlation(pair, low.total / low.count, high.total / high.count, unit)
    value: float = min(pair.count / side.overlap, 1.0) * pearson
    return value if value > side.threshold + TIE else 0.0


@step
def _update_pairs(state: State, history: History, user: int, position: int, sign: int) -> None:
    entries = entries_of(history, user)
    item, rating = wide(entries[position].item), entries[position].rating
    for rater in state.raters[item, : history.items[item].count]:
        if rater.user != user:
            add_common(state.users.pairs, user, rater.user, rating, rater.rating, sign)
    for entry in entries:
        if entry.item != item:
            add_common(state.items.pairs, item, wide(entry.item), rating, entry.rating, sign)
