"""What a model must provide: parameters, a state, and a few compiled steps.

A model's state is a `NamedTuple` of arrays and numbers. Its steps are chosen by that tuple's type
when a loop is compiled, so the loops in `loops.py` serve every model at full speed. Ids,
corrections, clipping and saving are handled once, outside the model.

An array called `scratch` in a state is working memory. It is the one thing that `predict` may
write to: each thread gets its own, and it is zeroed when saved.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from palate.compiled import step
from palate.dispatch import generic
from palate.dispatch import implements as implements
from palate.errors import InputError
from palate.history import STRANGER, History

State = TypeVar("State", bound=tuple[Any, ...])
NEVER = 2**62


class Guess(NamedTuple):
    """A predicted rating with its 80% range, which is NaN if the model has none."""

    rating: float
    low: float
    high: float


class Room(NamedTuple):
    """What a state must have room for."""

    users: int
    items: int
    ratings: int  # How many more may be learned before `reserve` is called again.


@dataclass(frozen=True)
class Model(ABC, Generic[State]):
    """A method and its parameters. It holds nothing that was learned."""

    name: ClassVar[str]
    needs_genres: ClassVar[bool] = False
    # Whether the state indexes the history by position or genre. If so, `unlearn` and `learn`
    # also run when a rating only moves in time, and a change of genres replays the history.
    positional: ClassVar[bool] = False

    @property
    def label(self) -> str:
        """The name, with any parameters that are not the defaults."""
        values = [(field.name, getattr(self, field.name), field.default) for field in fields(self)]
        changed = [f"{name}={value}" for name, value, default in values if value != default]
        return f"{self.name}({', '.join(changed)})" if changed else self.name

    @abstractmethod
    def start(self, history: History) -> State:
        """The state that has learned nothing. `history` is empty, but has the scale."""

    def reserve(self, state: State, history: History, room: Room) -> State:
        """The state with its tables grown to `room`. No prediction may depend on their sizes."""
        return state

    def next_refit(self, state: State) -> int:
        """The count of ratings ever learned at which `refit` falls due."""
        return NEVER

    def refit(self, state: State, history: History) -> State:
        """The state after a pass over the whole history. `state` may be changed."""
        return state

    def rebuild_user(self, state: State, history: History, user: int) -> None:
        """After some of a user's ratings were removed, finish what `unlearn` could not undo."""

    def host(self, state: State, history: History) -> State:
        """A state that knows a guest, whose entries `history` holds for now as the stranger's.

        Their serials count from 0. It must learn nothing about items, and `rebuild_user` is
        called when the guest has gone.
        """
        self.rebuild_user(state, history, STRANGER)
        return state

    def parts(
        self, state: State, history: History, user: int, item: int, time: float
    ) -> dict[str, float]:
        """Named terms of the prediction, if the model has them. What they omit is "the rest"."""
        return {}

    def _require(self, condition: bool, rule: str) -> None:
        if not condition:
            raise InputError(f"{self!r} is not valid: {rule}.")


@generic
def predict(state: Any, history: History, user: int, item: int, time: float) -> Guess:
    """Guess a rating and change nothing. The user or the item may have no ratings."""
    raise NotImplementedError


@generic
def learn(state: Any, history: History, user: int, position: int) -> None:
    """Learn the user's entry at `position`, which the history has just taken in."""


@generic
def unlearn(state: Any, history: History, user: int, position: int) -> None:
    """Undo the user's entry at `position`, which the history is about to drop."""


@generic
def expect(state: Any, user: int, item: int) -> None:
    """Prefetch the rows of a pair that will soon be learned. It only saves time."""


def for_another_thread(state: State) -> State:
    """The same state with working memory of its own."""
    fields: Any = state
    if hasattr(state, "scratch"):
        state = fields._replace(scratch=np.zeros_like(fields.scratch))
    return state


@step
def point(rating: float) -> Guess:
    """A guess with no range."""
    return Guess(rating, math.nan, math.nan)
