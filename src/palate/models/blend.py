"""Oh and Choi's blend of the user-based and item-based methods.

Eq. 8 needs two sums: the means of the item's raters, and the means of the user's items. Walking
them costs more as the data grows, so neither is walked for each rating:

- Each item keeps the sum of its raters' means.
- A user who rates takes one of a few *seats*. Sitting down walks their items once, to take their
  mean out of those sums and to add up the items' means. While they sit, a rating costs the same
  whatever their history, because an item finds its seated raters from a bit mask. Standing up puts
  their mean back.

People rate in bursts, so most ratings find their user seated. The results are exact either way.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from palate.compiled import Floats, Table, grown, record, step, vector_step, wide
from palate.history import History
from palate.history.entries import entries_of, item_mean, user_mean
from palate.models import contract
from palate.models.contract import Guess, Model, Room, implements, point

SEATS = 16  # One bit each in `seated_raters`, and few enough to add up in a few SIMD steps.
STANDING = -1

ITEM = record(mean="f8", standing_means="f8", seated_raters="u4")
BENCH = record(
    user=("i4", SEATS),
    mean=("f8", SEATS),
    item_means=("f8", SEATS),
    claim=("i8", SEATS),  # The user with the lowest claim is the next to stand up.
    lowest_claim="i8",
)


class State(NamedTuple):
    items: Table
    bench: Table
    seats: NDArray[np.int8]  # Each user's seat plus one, so that a new row is standing.


@dataclass(frozen=True)
class Blend(Model[State]):
    """The proposed method of Oh and Choi (2019), Eq. 8. It has no parameters.

        prediction = mean(u) + mean(m)
                     − (Σ mean(a) over m's raters + Σ mean(i) over u's items) / (|U_m| + |I_u|)

    If only the user or only the item is known, the prediction is that one's mean.
    """

    name = "blend"

    def start(self, history: History) -> State:
        return State(np.zeros(0, ITEM), np.zeros(1, BENCH), np.zeros(0, np.int8))

    def reserve(self, state: State, history: History, room: Room) -> State:
        return state._replace(
            items=grown(state.items, room.items), seats=grown(state.seats, room.users)
        )


@implements(contract.predict, State)
def predict(state: State, history: History, user: int, item: int, time: float) -> Guess:
    rated, raters = history.users[user].count, history.items[item].count
    if rated == 0:
        return point(item_mean(history, item))
    if raters == 0:
        return point(user_mean(history, user))

    bench, row = state.bench[0], state.items[item]
    rater_means = row.standing_means + _sum_seats(bench.mean, row.seated_raters)
    seat = wide(state.seats[user]) - 1
    item_means = _item_means(state, history, user) if seat == STANDING else bench.item_means[seat]
    offset = (rater_means + item_means) / (raters + rated)
    return point(user_mean(history, user) + row.mean - offset)


@implements(contract.learn, State)
def learn(state: State, history: History, user: int, position: int) -> None:
    item = wide(entries_of(history, user)[position].item)
    bench, row = state.bench[0], state.items[item]
    seat = _seat(state, history, user, position)
    _move_item_mean(state, item, item_mean(history, item))
    row.seated_raters |= 1 << seat
    bench.item_means[seat] += row.mean
    bench.mean[seat] = user_mean(history, user)


@implements(contract.unlearn, State)
def unlearn(state: State, history: History, user: int, position: int) -> None:
    entry = entries_of(history, user)[position]
    bench, row = state.bench[0], state.items[entry.item]
    seat = _seat(state, history, user, -1)
    row.seated_raters &= ~(1 << seat)
    bench.item_means[seat] -= row.mean
    account, tally = history.users[user], history.items[entry.item]
    bench.mean[seat] = (account.total - entry.rating) / max(account.count - 1, 1)
    mean = (tally.total - entry.rating) / max(tally.count - 1, 1)
    _move_item_mean(state, wide(entry.item), mean)


@step
def _seat(state: State, history: History, user: int, unlearned: int) -> int:
    """The user's seat, taken now if need be. The entry at `unlearned` is not in the sums yet.

    A claim is worth the walk that it saves (GreedyDual caching), so a crowd of small accounts
    does not keep unseating a huge one.
    """
    bench = state.bench[0]
    seat = wide(state.seats[user]) - 1
    if seat == STANDING:
        seat = int(np.argmin(bench.claim))
        bench.lowest_claim = bench.claim[seat]
        _stand_up(state, history, seat)
        _sit_down(state, history, user, seat, unlearned)
    bench.claim[seat] = bench.lowest_claim + history.users[user].count
    return seat


@step
def _stand_up(state: State, history: History, seat: int) -> None:
    bench = state.bench[0]
    for entry in entries_of(history, bench.user[seat]):
        row = state.items[entry.item]
        row.standing_means += bench.mean[seat]
        row.seated_raters &= ~(1 << seat)
    state.seats[bench.user[seat]] = STANDING + 1


@step
def _sit_down(state: State, history: History, user: int, seat: int, unlearned: int) -> None:
    entries, account = entries_of(history, user), history.users[user]
    mean = account.total / account.count
    if unlearned >= 0:
        mean = (account.total - entries[unlearned].rating) / max(account.count - 1, 1)
    item_means = 0.0
    for position, entry in enumerate(entries):
        if position != unlearned:
            row = state.items[entry.item]
            row.standing_means -= mean
            row.seated_raters |= 1 << seat
            item_means += row.mean
    bench = state.bench[0]
    bench.user[seat], bench.mean[seat], bench.item_means[seat] = user, mean, item_means
    state.seats[user] = seat + 1


@vector_step
def _move_item_mean(state: State, item: int, mean: float) -> None:
    row, item_means = state.items[item], state.bench[0].item_means
    change, raters = mean - row.mean, row.seated_raters
    for seat in range(SEATS):
        item_means[seat] += change if raters & (1 << seat) else 0.0
    row.mean = mean


@vector_step
def _sum_seats(values: Floats, seats: int) -> float:
    total = 0.0
    for seat in range(SEATS):
        total += values[seat] if seats & (1 << seat) else 0.0
    return total


@vector_step
def _item_means(state: State, history: History, user: int) -> float:
    total = 0.0
    for entry in entries_of(history, user):
        total += state.items[entry.item].mean
    return total
