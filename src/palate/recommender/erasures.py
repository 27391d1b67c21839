"""Who was forgotten and when, kept without their ids, so that an old export cannot undo it."""

import hashlib
import math
import secrets
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from palate.compiled import Flags, Floats, Indices


@dataclass
class Erasures:
    """The time of each erasure, under a keyed hash of the id. The key is made at the first."""

    key: str = ""
    times: dict[str, float] = field(default_factory=dict)

    def digest(self, user: str) -> str:
        self.key = self.key or secrets.token_hex(32)
        key = bytes.fromhex(self.key)
        return hashlib.blake2b(user.encode(), key=key, digest_size=16).hexdigest()

    def record(self, user: str, time: float) -> None:
        self.times[self.digest(user)] = max(time, self.time_of(user))

    def time_of(self, user: str) -> float:
        """When the user was last erased, or minus infinity."""
        return self.times.get(self.digest(user), -math.inf) if self.times else -math.inf

    def covers(self, user: str) -> bool:
        return self.time_of(user) > -math.inf

    def spares(self, names: pl.Series, users: Indices, times: Floats) -> Flags | None:
        """Which rows stand, or None if all do. A row with no time cannot show that it is newer."""
        if not self.times:
            return None
        erased = np.fromiter(map(self.time_of, names.to_list()), float)[users]
        spared: Flags = (times > erased) | np.isneginf(erased)
        return None if spared.all() else spared
