"""The usual baseline: an overall level, with an offset for the user and one for the item."""

from dataclasses import dataclass
from typing import NamedTuple

from palate.compiled import Record, step
from palate.history import History
from palate.history.entries import overall_mean
from palate.models import contract
from palate.models.contract import Guess, Model, implements, point


class State(NamedTuple):
    user_shrinkage: float
    item_shrinkage: float


@dataclass(frozen=True)
class Bias(Model[State]):
    """The overall mean μ, plus a shrunken offset for the user and one for the item.

        offset = Σ (rating − μ) / (count + shrinkage)

    A shrinkage is a number of imagined ratings at the overall mean. It is the ratio of the noise's
    variance to the offsets', which on rating data is around five.
    """

    name = "bias"

    user_shrinkage: float = 5.0
    item_shrinkage: float = 5.0

    def __post_init__(self) -> None:
        self._require(
            self.user_shrinkage > 0 and self.item_shrinkage > 0, "a shrinkage must be above 0"
        )

    def start(self, history: History) -> State:
        return State(float(self.user_shrinkage), float(self.item_shrinkage))


@implements(contract.predict, State)
def predict(state: State, history: History, user: int, item: int, time: float) -> Guess:
    level = overall_mean(history)
    user_offset = _offset(history.users[user], level, state.user_shrinkage)
    item_offset = _offset(history.items[item], level, state.item_shrinkage)
    return point(level + user_offset + item_offset)


@step
def _offset(tally: Record, level: float, shrinkage: float) -> float:
    offset: float = (tally.total - tally.count * level) / (tally.count + shrinkage)
    return offset
