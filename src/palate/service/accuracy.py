"""The running error of the service's predictions, each made just before its rating arrived."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

MOST_POINTS = 120


@dataclass
class Score:
    """The errors over the first `n` new ratings since this server started."""

    n: int
    mae: float | None
    rmse: float | None


class Accuracy:
    """`curve` has the score at even steps, and thins itself out to stay short."""

    def __init__(self) -> None:
        self.curve: list[Score] = []
        self._count, self._step = 0, 1
        self._absolute = self._squared = 0.0

    def add(self, errors: Sequence[float]) -> None:
        while errors:
            room = self._step - self._count % self._step
            part, errors = errors[:room], errors[room:]
            self._count += len(part)
            self._absolute += sum(map(abs, part))
            self._squared += math.hypot(*part) ** 2
            if len(part) == room:
                self.curve.append(self.score())
            if len(self.curve) == MOST_POINTS:
                self.curve, self._step = self.curve[1::2], 2 * self._step

    def score(self) -> Score:
        if not (n := self._count):
            return Score(0, None, None)
        return Score(n, self._absolute / n, math.sqrt(self._squared / n))
