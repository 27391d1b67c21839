"""The catalogue as a recommender needs it: by item index, and cheap to change a little."""

import polars as pl

from palate.compiled import Indices
from palate.data import Catalog, Titles
from palate.models.predictor import Predictor


class Shelf:
    """Holds titles by index. The merged catalogue and its search index are made when asked for."""

    def __init__(self) -> None:
        self.titles: list[str | None] = []
        self._changes: list[Catalog] = []
        self._index: Titles | None = None

    def stock(self, changes: Catalog, items: Indices) -> None:
        """Take in changes, whose rows have these item indices."""
        self._changes.append(changes)
        titled = changes.frame["title"].is_not_null()
        if titled.any():
            self._index = None
            self.titles += [None] * (items.max() + 1 - len(self.titles))
            titles = changes.frame["title"].drop_nulls().to_list()
            for item, title in zip(items[titled.to_numpy()].tolist(), titles, strict=True):
                self.titles[item] = title

    def reindex(self, items: Indices) -> None:
        """Give the catalogue's rows other item indices."""
        catalog = self.catalog
        self.titles, self._changes = [], []
        self.stock(catalog, items)

    @property
    def catalog(self) -> Catalog:
        if len(self._changes) != 1:
            changes = pl.concat([Catalog().frame, *(change.frame for change in self._changes)])
            self._changes = [Catalog().updated(Catalog(changes))]
        return self._changes[0]

    def title(self, item: int) -> str | None:
        return self.titles[item] if item < len(self.titles) else None

    def index(self, predictor: Predictor) -> Titles:
        if self._index is None:
            items = predictor.items.find_all(self.catalog.frame["item"])
            self._index = Titles(self.catalog, predictor.history.items["count"][items])
        return self._index
