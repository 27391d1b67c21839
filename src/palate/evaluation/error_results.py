"""What a protocol that scores predicted ratings found."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from operator import attrgetter

from palate.evaluation import metrics
from palate.evaluation.exhibits import Chart, Sheet
from palate.evaluation.metrics import Difference, Score
from palate.evaluation.results import Evaluation
from palate.evaluation.runs import Run


@dataclass(frozen=True)
class Result:
    """One model's errors. A cold user or item had no ratings when the prediction was made."""

    model: str
    n: int
    mae: float
    rmse: float
    coverage: float | None
    seconds: float | None
    mae_by_user: float
    rmse_by_user: float
    cold_users: Score
    cold_items: Score
    mae_difference: Difference
    rmse_difference: Difference
    by_known: dict[str, Score] = field(repr=False)
    curve: list[Score] = field(repr=False)


class ErrorEvaluation(Evaluation[Result]):
    def headline(self) -> str:
        best, *others = sorted(self.results, key=lambda row: row.rmse)
        if not others:
            return f"{best.model} has an RMSE of {best.rmse:.4f}"
        margin = (
            "clearly ahead of" if others[0].rmse_difference.low > 0 else "too close to call with"
        )
        return f"{best.model} has the lowest RMSE, {best.rmse:.4f}, {margin} {others[0].model}"

    def sheets(self) -> list[Sheet]:
        results = self.results
        main = Sheet(f"{results[0].n:,} ratings scored ({self.protocol})")
        main.add("Model", [row.model for row in results])
        main.add("MAE", [row.mae for row in results], ".4f")
        main.add("RMSE", [row.rmse for row in results], ".4f")
        if len(results) > 1:
            main.add("RMSE behind best (95%)", [row.rmse_difference for row in results], ".4f")
        if any(row.coverage is not None for row in results):
            main.add("In 80% range", [row.coverage for row in results], ".1%")
        main.add("Seconds", [row.seconds for row in results], ".2f")

        apart = Sheet("MAE / RMSE, averaged over users, and where nothing was known")
        apart.add("Model", [row.model for row in results])
        apart.add("By user", [_both(row.mae_by_user, row.rmse_by_user) for row in results], "")
        for name, scores in (
            ("users", [row.cold_users for row in results]),
            ("items", [row.cold_items for row in results]),
        ):
            apart.add(f"Cold {name} ({scores[0].n:,})", [_both(s.mae, s.rmse) for s in scores], "")
        return [main, apart]

    def charts(self) -> list[Chart]:
        results = self.results
        scored = [point.n for point in results[0].curve]
        bands = [band for band, score in results[0].by_known.items() if score.n]
        charts = []
        for metric in ("rmse", "mae"):
            name, error = metric.upper(), attrgetter(metric)
            curves = {row.model: list(map(error, row.curve)) for row in results}
            by_known = {row.model: [error(row.by_known[band]) for band in bands] for row in results}
            charts += [
                Chart(f"Cumulative {name}", "Ratings scored", name, scored, curves, settling=True),
                Chart(
                    f"{name} by what is known of the user", "Earlier ratings", name, bands, by_known
                ),
            ]
        return charts


def results_of(runs: Sequence[Run], seed: int) -> list[Result]:
    """Score runs that predicted the same rows."""
    tallies = [metrics.tally(run) for run in runs]
    by_user = [tally.by_user for tally in tallies]
    mae_differences = metrics.differences(by_user, "absolute", seed)
    rmse_differences = metrics.differences(by_user, "squared", seed)
    return list(map(_result, runs, tallies, mae_differences, rmse_differences))


def _result(run: Run, tally: metrics.Tallies, mae: Difference, rmse: Difference) -> Result:
    mae_by_user, rmse_by_user = metrics.mean_over_users(tally.by_user)
    by_known = [metrics.pooled(band) for band in tally.by_known[:, None]]
    return Result(
        model=run.label,
        **asdict(metrics.pooled(tally.by_known)),
        coverage=metrics.coverage(tally.by_known),
        seconds=run.seconds,
        mae_by_user=mae_by_user,
        rmse_by_user=rmse_by_user,
        cold_users=by_known[0],
        cold_items=metrics.pooled(tally.by_cold_item[1:]),
        mae_difference=mae,
        rmse_difference=rmse,
        by_known=dict(zip(metrics.band_names(), by_known, strict=True)),
        curve=metrics.running(tally.by_stretch),
    )


def _both(mae: float | None, rmse: float | None) -> str | None:
    return None if mae is None else f"{mae:.4f} / {rmse:.4f}"
