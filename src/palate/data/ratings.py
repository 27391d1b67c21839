"""A validated table of ratings, in time order."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from palate.data.reading import Reading
from palate.data.scale import Scale


@dataclass(frozen=True, eq=False, repr=False)
class Ratings:
    """Ratings as contiguous columns, oldest first. `palate.read_ratings` makes them.

    `users` and `items` are positions in `user_ids` and `item_ids`, which hold each id once, as
    text. `times` are Unix seconds, or all NaN if the source had none. No two timed rows share a
    user, an item and a time. `notes` say what reading left out or assumed, and `reading` how
    the source was understood.
    """

    users: NDArray[np.int32]
    items: NDArray[np.int32]
    values: NDArray[np.float64]
    times: NDArray[np.float64]
    user_ids: pl.Series
    item_ids: pl.Series
    scale: Scale
    notes: tuple[str, ...] = ()
    reading: Reading | None = None

    @classmethod
    def empty(cls, scale: Scale) -> "Ratings":
        """No ratings."""
        codes, figures, ids = np.empty(0, np.int32), np.empty(0), pl.Series(dtype=pl.String)
        return cls(codes, codes, figures, figures, ids, ids, scale)

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"<{len(self):,} ratings from {self.scale}>"

    @property
    def timed(self) -> bool:
        """Whether the ratings have times."""
        return len(self) > 0 and not np.isnan(self.times[0])

    def take(self, rows: slice | NDArray[Any]) -> "Ratings":
        """Some of the rows, by a slice, a mask or rising positions. The id lists stay whole."""
        return replace(
            self,
            users=self.users[rows],
            items=self.items[rows],
            values=self.values[rows],
            times=self.times[rows],
        )

    def to_frame(self) -> pl.DataFrame:
        """The columns `user`, `item`, `rating` and `time` (UTC, or null)."""
        microseconds = (pl.Series(self.times, nan_to_null=True) * 1e6).round().cast(pl.Int64)
        return pl.DataFrame(
            {
                "user": self.user_ids.gather(self.users),
                "item": self.item_ids.gather(self.items),
                "rating": self.values,
                "time": microseconds.cast(pl.Datetime("us", "UTC")),
            }
        )

    def summary(self) -> dict[str, Any]:
        """The counts, scale, mean and time span, ready for JSON."""
        return {
            "ratings": len(self),
            "users": int(np.count_nonzero(np.bincount(self.users))),
            "items": int(np.count_nonzero(np.bincount(self.items))),
            "scale": list(self.scale),
            "mean": float(self.values.mean()) if len(self) else None,
            "first": iso_time(self.times[0]) if self.timed else None,
            "last": iso_time(self.times[-1]) if self.timed else None,
        }


def iso_time(seconds: float) -> str:
    """Unix seconds in ISO 8601.

    >>> iso_time(1610181000)
    '2021-01-09T08:30:00Z'
    """
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")
