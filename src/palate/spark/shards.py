"""An engine in two parts: the item side, which every task gets, and a shard of the users.

The item side is an engine with no users. With a shard put into it, it is an ordinary engine again,
which answers for that shard's users exactly as one that held everybody would.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from palate.history import Ids
from palate.history.entries import LOOKUP_SLOTS
from palate.ranking import learning
from palate.recommender import packing
from palate.recommender.engine import Engine
from palate.recommender.erasures import Erasures
from palate.recommender.packing import Contents

# The tables of a model's state that are not the item side's, by what has a row in them.
BY_USER, BY_SERIAL = ("users", "seats"), ("traces",)


class Shard(NamedTuple):
    """Some users, with their ratings and their rows of the model. Row 0 is the stranger's."""

    names: pl.Series
    learned: int
    accounts: NDArray[Any]
    entries: NDArray[Any]
    lookup: NDArray[Any]
    tables: dict[str, NDArray[Any]]

    @property
    def arrays(self) -> dict[str, NDArray[Any]]:
        history = {"accounts": self.accounts, "entries": self.entries, "lookup": self.lookup}
        return history | self.tables

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.arrays.values())


def packed(engine: Engine, about: dict[str, Any] | None = None) -> Contents:
    return packing.pack(engine, Erasures(), about or {})


def without_ranker(items: Contents) -> Contents:
    """For tasks that make no lists. Links are most of an item side."""
    blobs = {name: blob for name, blob in items.blobs.items() if not name.startswith("ranker.")}
    return Contents(items.header, blobs)


def unpacked(items: Contents) -> Engine:
    """An engine of its own, so that one broadcast serves many tasks."""
    return packing.unpack(Contents(items.header, dict(items.blobs)))[0]


def shard_of(engine: Engine, users: int | None = None) -> Shard:
    """The engine's users, as views. With `users=1` it is only the stranger, who has no ratings."""
    predictor = engine.predictor
    history, state = predictor.history, predictor.state._asdict()
    users = users or len(predictor.users)
    learned, pool = (predictor.learned, history.totals["pool_used"][0]) if users > 1 else (0, 0)
    rows = dict.fromkeys(BY_USER, users) | dict.fromkeys(BY_SERIAL, learned)
    return Shard(
        pl.Series(predictor.users.names[:users], dtype=pl.String),
        learned,
        history.users[:users],
        history.entries[:pool],
        history.lookup[: LOOKUP_SLOTS * pool],
        {name: state[name][:count] for name, count in rows.items() if name in state},
    )


def put(shard: Shard, engine: Engine) -> Engine:
    """Give the engine the shard's users in place of its own. Lists also need `lay_trails`."""
    predictor = engine.predictor
    predictor.users = Ids(shard.names.to_list())
    predictor.history.totals[["learned", "pool_used"]] = shard.learned, len(shard.entries)
    predictor.history = predictor.history._replace(
        users=_plain(shard.accounts), entries=_plain(shard.entries), lookup=_plain(shard.lookup)
    )
    tables = {name: _plain(table) for name, table in shard.tables.items()}
    predictor.state = predictor.state._replace(**tables)
    engine.seen = engine.seen._replace(users=np.zeros(1, engine.seen.users.dtype))
    engine.ranker = engine.ranker._replace(users=np.zeros(1, engine.ranker.users.dtype))
    engine.make_room(predictor.reserve(0))
    return engine


def lay_trails(engine: Engine, users: Iterable[int]) -> None:
    """A trail follows from the user's ratings, so a shard does not keep it."""
    for user in users:
        learning.retrace(engine.ranker, user, *engine.picks_of(user))


def joined(shards: Sequence[Shard]) -> Shard:
    """One shard with the users of all. Theirs are renumbered in place."""
    pool = learned = 0
    for shard in shards:
        shard.accounts["start"][1:] += pool
        shard.entries["serial"][shard.entries["item"] > 0] += learned
        pool, learned = pool + len(shard.entries), learned + shard.learned

    def end_to_end(arrays: list[NDArray[Any]], *, by_user: bool = False) -> NDArray[Any]:
        first, *others = arrays
        return np.concatenate([first, *(rows[by_user:] for rows in others)], dtype=first.dtype)

    return Shard(
        pl.concat([shards[0].names[:1], *(shard.names[1:] for shard in shards)]),
        learned,
        end_to_end([shard.accounts for shard in shards], by_user=True),
        end_to_end([shard.entries for shard in shards]),
        end_to_end([shard.lookup for shard in shards]),
        {
            name: end_to_end([shard.tables[name] for shard in shards], by_user=name in BY_USER)
            for name in shards[0].tables
        },
    )


def _plain(array: NDArray[Any]) -> NDArray[Any]:
    """An array as the kernels were compiled for, whatever buffer it arrived in."""
    return np.require(array, requirements=["C", "A", "W"])
