"""An engine's ratings and views as tables, and a new engine that has learned only those."""

import math

import numpy as np
import polars as pl

from palate.compiled import Indices, Table
from palate.data import Ratings, Scale, read_ratings
from palate.history import History
from palate.history.listing import all_entries, own_entries
from palate.models.loops import NEW
from palate.recommender.engine import Engine


def replayed(engine: Engine, scale: Scale | None = None) -> Engine:
    """An engine fitted to what is still stored, in which nothing that was removed has a part."""
    if scale:
        read_ratings(as_table(engine, engine.predictor.history), scale=scale)  # It must hold them.
    fresh = Engine(engine.predictor.model, scale or engine.scale, engine.shelf.catalog)
    if not engine.seen.totals["count"][0]:
        fresh.learn(as_table(engine, engine.predictor.history), fit=True)
        return fresh

    # The ranker must meet ratings and views in the order in which they came.
    (viewers, views), (raters, rated) = map(all_entries, (engine.seen, engine.predictor.history))
    views["rating"] = math.nan
    picks = _in_order(engine, np.concatenate([viewers, raters]), np.concatenate([views, rated]))
    unrated = np.isnan(picks.values)
    for _ in fresh.predictor.fit(fresh.predictor.admit(picks.take(~unrated))):
        pass
    fresh.see(fresh.predictor.name(picks.take(unrated)), follow=False)
    fresh.follow(fresh.predictor.look_up(picks), np.full(len(picks), NEW, np.int8))
    return fresh


def as_table(engine: Engine, history: History, user: int | None = None) -> Ratings:
    """One of the engine's two histories, or one user's part of it, oldest first."""
    if user is None:
        return _in_order(engine, *all_entries(history))
    entries, predictor = own_entries(history, user), engine.predictor
    return Ratings(
        users=np.zeros(len(entries), np.int32),
        items=np.arange(len(entries), dtype=np.int32),
        values=entries["rating"].copy(),
        times=entries["time"].copy(),
        user_ids=pl.Series([predictor.users.names[user]], dtype=pl.String),
        item_ids=pl.Series(
            [predictor.items.names[item] for item in entries["item"].tolist()], dtype=pl.String
        ),
        scale=engine.scale,
    )


def _in_order(engine: Engine, users: Indices, entries: Table) -> Ratings:
    """By time, or by arrival if any time is missing."""
    keys = ["serial"] if np.isnan(entries["time"]).any() else ["time", "serial"]
    frame = pl.DataFrame({key: entries[key] for key in keys})
    order = frame.select(pl.arg_sort_by(keys, maintain_order=True)).to_series().to_numpy()
    return Ratings(
        users=users[order],
        items=entries["item"][order],
        values=entries["rating"][order],
        times=entries["time"][order],
        user_ids=pl.Series(engine.predictor.users.names, dtype=pl.String),
        item_ids=pl.Series(engine.predictor.items.names, dtype=pl.String),
        scale=engine.scale,
    )
