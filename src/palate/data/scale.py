"""The range that ratings lie in."""

import math
from decimal import Decimal
from numbers import Real
from typing import NamedTuple

import numpy as np

from palate.errors import InputError


class Scale(NamedTuple):
    """The lowest and highest rating allowed. Build one with `stated` or `spanning`."""

    low: float
    high: float

    @classmethod
    def stated(cls, bounds: tuple[float, float]) -> "Scale":
        """The scale that a user asked for, checked."""
        try:
            low, high = map(float, bounds)
        except (TypeError, ValueError):
            raise InputError(f"A scale is two numbers, such as (1, 5), not {bounds!r}.") from None
        if not (low < high and math.isfinite(high - low)):
            raise InputError(
                f"The scale {low:g} to {high:g} is not a range. Give the lowest rating, then the "
                "highest."
            )
        return cls(low, high)

    @classmethod
    def spanning(cls, low: float, high: float) -> "Scale":
        """The scale that ratings from `low` to `high` suggest.

        One value spans nothing, so it gets five stars if it fits them, or else a range from 0.

        >>> Scale.spanning(4, 4), Scale.spanning(10, 10)
        (Scale(low=1.0, high=5.0), Scale(low=0.0, high=10.0))
        """
        if low < high:
            return cls(float(low), float(high))
        if FIVE_STARS.holds(low):
            return FIVE_STARS
        return cls(float(min(low, 0)), float(max(high, 1)))

    def holds(self, rating: float) -> bool:
        """Whether the rating is on the scale. NaN never is."""
        return self.low <= rating <= self.high

    def checked(self, rating: object) -> float:
        """One rating as a float, if it is a number on the scale."""
        if not isinstance(rating, Real | Decimal | np.bool_) or math.isnan(rating):
            raise InputError(f"The rating {rating!r} is not a number.")
        if not self.holds(float(rating)):
            low, high = min(self.low, float(rating)), max(self.high, float(rating))
            raise InputError(
                f"The rating {rating} is outside the scale {self}. To widen it, call "
                f"refit(scale=({low:g}, {high:g})), or start again with --scale {low:g} {high:g}."
            )
        return float(rating)

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}"


FIVE_STARS = Scale(1.0, 5.0)
