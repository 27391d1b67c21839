"""The simplest baseline: the mean of all ratings so far."""

from dataclasses import dataclass
from typing import NamedTuple

from palate.history import History
from palate.history.entries import overall_mean
from palate.models import contract
from palate.models.contract import Guess, Model, implements, point


class State(NamedTuple):
    """Nothing but a type: the history already keeps the sum."""

    unused: bool = False


@dataclass(frozen=True)
class Mean(Model[State]):
    """Predicts the mean of all ratings so far, whoever asks about whatever."""

    name = "mean"

    def start(self, history: History) -> State:
        return State()


@implements(contract.predict, State)
def predict(state: State, history: History, user: int, item: int, time: float) -> Guess:
    return point(overall_mean(history))
