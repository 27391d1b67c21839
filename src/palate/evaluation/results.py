"""What an evaluation found, as objects, as JSON and as tables."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, Generic, TypeVar

import polars as pl

from palate.data import Ratings
from palate.evaluation.exhibits import Chart, Sheet

Row = TypeVar("Row")


@dataclass(frozen=True, repr=False)
class Evaluation(ABC, Generic[Row]):
    """A result for each model, in the order asked for. Index it by position or by name."""

    data: dict[str, Any]
    protocol: str
    results: list[Row]
    notes: list[str]
    scored: Ratings
    predicted: dict[str, Any]

    def __len__(self) -> int:
        return len(self.results)

    def __iter__(self) -> Iterator[Row]:
        return iter(self.results)

    def __getitem__(self, model: int | str) -> Row:
        if isinstance(model, str):
            return dict(zip(self.predicted, self.results, strict=True))[model]
        return self.results[model]

    def __repr__(self) -> str:
        return "\n".join([str(self.sheets()[0]), *self.notes])

    def to_dict(self) -> dict[str, Any]:
        """Everything but the curves and the predictions, ready for JSON."""
        rows: list[Any] = self.results
        results = [{k: v for k, v in asdict(row).items() if k != "curve"} for row in rows]
        return {
            "data": self.data,
            "protocol": self.protocol,
            "results": results,
            "notes": self.notes,
        }

    def to_frame(self) -> pl.DataFrame:
        """A row for each model."""
        return pl.json_normalize(self.to_dict()["results"], separator="_").drop("^by_known.*$")

    def predictions(self) -> Iterator[pl.DataFrame]:
        """A frame for each model: `model`, `user`, `item`, `time`, `rating` and `predicted`."""
        rows = self.scored.to_frame().select("user", "item", "time", "rating")
        for model, predicted in self.predicted.items():
            yield rows.select(pl.lit(model).alias("model"), pl.all(), predicted=predicted)

    @abstractmethod
    def headline(self) -> str:
        """The finding, in a sentence."""

    @abstractmethod
    def sheets(self) -> list[Sheet]:
        """The results as tables for people to read, the main one first."""

    @abstractmethod
    def charts(self) -> list[Chart]:
        """The results as curves."""
