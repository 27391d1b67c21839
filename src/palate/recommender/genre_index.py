"""From genres to their items, so that a list within a small genre visits only those."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from palate.compiled import Flags, Indices
from palate.history.listing import genres_of_all
from palate.models.predictor import Predictor
from palate.ranking.filters import NO_ITEMS

NARROW = 1 / 16  # Of all items. A wider genre has enough among the leaders to fill a list.


class GenreIndex:
    """It is out of date once any item's genres change."""

    def __init__(self, predictor: Predictor) -> None:
        self._named = defaultdict(list)
        for genre, name in enumerate(predictor.genres.names):
            self._named[str(name).casefold()].append(genre)
        items = np.arange(len(predictor.items), dtype=np.int32)
        genres = genres_of_all(predictor.history, items)
        owners = np.repeat(items, predictor.history.items["genre_count"][items])
        self._sizes = np.bincount(genres, minlength=len(predictor.genres))
        self._items = np.split(owners[np.argsort(genres, kind="stable")], np.cumsum(self._sizes))
        self._most = NARROW * len(items)

    def select(self, names: Iterable[object]) -> tuple[Flags, Indices]:
        """A flag on each genre named, in any letter case, and their sorted items if few."""
        chosen = [g for name in names for g in self._named.get(str(name).strip().casefold(), ())]
        # One more flag than there are genres, so that a filter is never empty for want of them.
        flags = np.zeros(len(self._sizes) + 1, np.bool_)
        flags[chosen] = True
        if self._sizes[chosen].sum() > self._most:
            return flags, NO_ITEMS
        # The stranger, whom no list holds, keeps a genre with no items from allowing them all.
        members = [np.zeros(1, np.int32), *(self._items[genre] for genre in chosen)]
        return flags, np.unique(np.concatenate(members))
