"""The two taste models."""

import math
from dataclasses import dataclass

import numpy as np

from palate.compiled import grown
from palate.history import STRANGER, History
from palate.models.contract import Model, Room
from palate.models.taste.refit import refit
from palate.models.taste.replay import rebuild
from palate.models.taste.start import blank_state
from palate.models.taste.state import TRACE, State
from palate.models.taste.steps import terms

PARTS = ("overall level", "this item", "this user", "mood of the visit", "genres", "similar tastes")
FIRST_REFIT = 5000  # Ratings. With fewer, a refit has little to add to the filter.
GROWTH = 1.25  # Between refits, so that together they cost five times the last one.


@dataclass(frozen=True)
class TasteOnline(Model[State]):
    """A Kalman filter with a small network on top. Each rating costs the same, however many came.

        rating = overall level + this user + this item + mood of the visit + genres
                 + user's factors · item's factors + the network's correction

    It has no parameters. `docs/taste.md` says how it works.
    """

    name = "taste-online"

    def start(self, history: History) -> State:
        return blank_state(history)

    def reserve(self, state: State, history: History, room: Room) -> State:
        totals = history.totals[0]
        _drop_thought(state)  # Genres may have changed.
        return state._replace(
            users=grown(state.users, room.users),
            items=grown(state.items, room.items),
            genres=grown(state.genres, int(totals["genre_count"])),
            traces=grown(state.traces, int(totals["learned"]) + room.ratings),
        )

    def rebuild_user(self, state: State, history: History, user: int) -> None:
        state.overall[["withdrawn", "withdrawn_time"]] = math.nan, 0
        _drop_thought(state)
        rebuild(state, history, user)

    def host(self, state: State, history: History) -> State:
        guest_traces = np.zeros(history.users["count"][STRANGER], TRACE)
        return super().host(state._replace(traces=guest_traces), history)

    def parts(
        self, state: State, history: History, user: int, item: int, time: float
    ) -> dict[str, float]:
        return dict(zip(PARTS, terms(state, history, user, item, time), strict=True))


@dataclass(frozen=True)
class Taste(TasteOnline):
    """`TasteOnline`, with a variational refit each time that the ratings have grown by a quarter.

    >>> import palate
    >>> ratings, items = palate.simulate(20_000)
    >>> scores = palate.evaluate(ratings, ["bias", "taste"], items=items)
    >>> scores["taste"].rmse < scores["bias"].rmse
    True
    """

    name = "taste"

    def next_refit(self, state: State) -> int:
        return max(FIRST_REFIT, math.ceil(GROWTH * int(state.overall["refitted"][0])))

    def refit(self, state: State, history: History) -> State:
        _drop_thought(state)
        refit(state, history)
        return state


def _drop_thought(state: State) -> None:
    state.scratch.view(np.uint8).fill(0)
