"""What the `next` protocol found."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field

import numpy as np
import polars as pl

from palate.compiled import Flags
from palate.data import Ratings
from palate.evaluation import metrics
from palate.evaluation.exhibits import Chart, Sheet
from palate.evaluation.metrics import Difference
from palate.evaluation.next_picks import LENGTH, ListRun
from palate.evaluation.results import Evaluation


@dataclass(frozen=True)
class ListScore:
    """`coverage` is the share of the catalogue that was ever recommended."""

    n: int
    hit_rate: float | None
    ndcg: float | None
    coverage: float | None


@dataclass(frozen=True)
class ListResult:
    """One model's lists: for all scored ratings, and for those that start a visit."""

    model: str
    n: int
    hit_rate: float
    ndcg: float
    coverage: float
    seconds: float | None
    visit_starts: ListScore
    hit_rate_difference: Difference
    curve: list[float] = field(repr=False)


@dataclass(frozen=True, repr=False)
class ListEvaluation(Evaluation[ListResult]):
    ranks: dict[str, np.ndarray]

    def predictions(self) -> Iterator[pl.DataFrame]:
        """As for errors, with each item's `rank` on the list, or null for a miss."""
        for frame, ranks in zip(super().predictions(), self.ranks.values(), strict=True):
            rank = pl.Series(ranks).replace(0, None)
            yield frame.with_columns(pl.col("predicted").fill_nan(None), rank=rank)

    def headline(self) -> str:
        best = max(self.results, key=lambda row: row.hit_rate)
        return f"{best.model} has the best lists: {best.hit_rate:.1%} hold the next item liked"

    def sheets(self) -> list[Sheet]:
        rows, starts = self.results, [row.visit_starts for row in self.results]
        main = Sheet(f"{rows[0].n:,} lists of {LENGTH} scored (next)")
        apart = Sheet(f"The {starts[0].n:,} that start a visit")
        for sheet, scores in ((main, rows), (apart, starts)):
            sheet.add("Model", [row.model for row in rows])
            sheet.add("Hit rate", [score.hit_rate for score in scores], ".3f")
            sheet.add("NDCG", [score.ndcg for score in scores], ".3f")
            sheet.add("Catalogue", [score.coverage for score in scores], ".1%")
        main.add("Hit rate behind best (95%)", [row.hit_rate_difference for row in rows], ".3f")
        main.add("Seconds", [row.seconds for row in rows], ".2f")
        return [main, apart]

    def charts(self) -> list[Chart]:
        scored = _curve_points(self.results[0].n).tolist()
        curves = {row.model: row.curve for row in self.results}
        return [
            Chart("Cumulative hit rate", "Lists scored", "Hit rate", scored, curves, settling=True)
        ]


def list_results_of(
    runs: Sequence[ListRun], scored: Ratings, starts_visit: Flags, seed: int
) -> list[ListResult]:
    # The share of misses is the mean absolute error of always foretelling a hit.
    _, users = np.unique(scored.users, return_inverse=True)
    misses = [np.zeros(users.max() + 1, metrics.ERRORS) for _ in runs]
    for table, run in zip(misses, runs, strict=True):
        table["n"], table["absolute"] = np.bincount(users), np.bincount(users, run.ranks == 0)
    points = _curve_points(len(scored))
    return [
        ListResult(
            model=run.label,
            **asdict(_score(run, np.ones(len(scored), np.bool_))),
            seconds=run.seconds,
            visit_starts=_score(run, starts_visit),
            hit_rate_difference=difference,
            curve=(np.cumsum(run.ranks > 0)[points - 1] / points).tolist(),
        )
        for run, difference in zip(runs, metrics.differences(misses, "absolute", seed), strict=True)
    ]


def _score(run: ListRun, chosen: Flags) -> ListScore:
    ranks = run.ranks[chosen]
    if not len(ranks):
        return ListScore(0, None, None, None)
    hits = ranks[ranks > 0]
    recommended = np.count_nonzero(np.bincount(run.lists[chosen].ravel())[1:])
    ndcg = float((1 / np.log2(1 + hits)).sum() / len(ranks))
    return ListScore(len(ranks), len(hits) / len(ranks), ndcg, float(recommended / run.catalogue))


def _curve_points(rows: int) -> np.ndarray:
    return np.array(metrics.stretch_edges(rows)[1:])
