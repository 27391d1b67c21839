"""The catalogue as a recommender needs it: by item index, and cheap to change a little."""

import polars as pl

from palate.compiled import Indices
from palate.data import Catalog, Titles
from palate.models.predictor import Predictor
from palate.recommender.genre_index import GenreIndex


class Shelf:
    """Holds titles by index. The merged catalogue and its indexes are made when asked for."""

    def __init__(self) -> None:
        self.titles: dict[int, str] = {}
        self._changes: list[Catalog] = []
        self._index: Titles | None = None
        self._genre_index: GenreIndex | None = None

    def stock(self, changes: Catalog, items: Indices) -> None:
        """Take in changes, whose rows have these item indices."""
        self._changes.append(changes)
        titles = changes.frame["title"]
        titled = items[titles.is_not_null().to_numpy()].tolist()
        self.titles.update(zip(titled, titles.drop_nulls().to_list(), strict=True))
        self._index = None if titled else self._index
        self._genre_index = None if changes.frame["genres"].count() else self._genre_index

    @property
    def catalog(self) -> Catalog:
        if len(self._changes) != 1:
            changes = pl.concat([Catalog().frame, *(change.frame for change in self._changes)])
            self._changes = [Catalog().updated(Catalog(changes))]
        return self._changes[0]

    def genre_index(self, predictor: Predictor) -> GenreIndex:
        self._genre_index = self._genre_index or GenreIndex(predictor)
        return self._genre_index

    def index(self, predictor: Predictor) -> Titles:
        if self._index is None:
            items = predictor.items.find_all(self.catalog.frame["item"])
            self._index = Titles(self.catalog, predictor.history.items["count"][items])
        return self._index
