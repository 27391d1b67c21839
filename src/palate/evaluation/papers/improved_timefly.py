"""The improved TimeFly paper's experiment: a random tenth of each user, errors averaged by user."""

from typing import NamedTuple

import numpy as np

from palate.data import Catalog, Ratings
from palate.errors import InputError
from palate.evaluation import metrics
from palate.evaluation.exhibits import Sheet
from palate.evaluation.papers.study import Claim, Study, movielens_name, verdict
from palate.evaluation.runs import Run, fitted, run_fitted
from palate.evaluation.splits import Split, random_tenth_of_each_user, split
from palate.models import Itfa, TimeFly
from palate.models.predictor import Predictor

PAPER = (
    "Arun Kumar, Deepika, Sathesh Kumar and Dinesh, An Automated Movie Rating Prediction Using an "
    "Improved TimeFly Algorithm"
)
CLOSE = 0.05  # A figure within this share of the published one reproduces it.
READINGS = {"count": "equal counts", "time": "equal spans"}


class Errors(NamedTuple):
    rmse: float
    mae: float

    def __str__(self) -> str:
        return f"{self.rmse:.3f} / {self.mae:.3f}"


TABLE_1 = {
    "100K": {"timefly": Errors(0.712, 0.594), "itfa": Errors(0.654, 0.517)},
    "1M": {"timefly": Errors(0.739, 0.606), "itfa": Errors(0.643, 0.508)},
    "10M": {"timefly": Errors(0.711, 0.473), "itfa": Errors(0.589, 0.327)},
    "20M": {"timefly": Errors(0.701, 0.508), "itfa": Errors(0.541, 0.384)},
}


class Row(NamedTuple):
    model: str
    cycles_by: str | None
    peeking: bool
    errors: Errors


def study(ratings: Ratings, catalog: Catalog | None, users: int | None, seed: int) -> Study:
    found = Study("Improved TimeFly", PAPER)
    parts = split(_some_users(ratings, users, seed), random_tenth_of_each_user, seed)
    if not (catalog and catalog.genres and parts.test):
        found.notes.append(
            "Left out: it needs genres (--items FILE), and users with two ratings or more."
        )
        return found

    rows = _measure(parts, catalog)
    published = TABLE_1.get(movielens_name(ratings) or "", {})
    if not published:
        found.notes.append(
            "Table 1 covers MovieLens 100K, 1M, 10M and 20M, and this is another set."
        )
    honest = {
        name: [row.errors for row in rows if row.model == name and not row.peeking]
        for name in ("timefly", "itfa")
    }
    found.claims = [_table_claim(name, ours, published.get(name)) for name, ours in honest.items()]
    found.claims.append(_gain_claim(honest, published))
    found.tables = [_sheet(rows, published, parts.test)]
    found.figures["table"] = [
        {"model": row.model, "cycles_by": row.cycles_by, "peeking": row.peeking}
        | row.errors._asdict()
        for row in rows
    ]
    found.figures["published"] = {name: errors._asdict() for name, errors in published.items()}
    return found


def _some_users(ratings: Ratings, count: int | None, seed: int) -> Ratings:
    if count is None:
        return ratings
    if count < 1:
        raise InputError(f"Choose one user or more, not {count}.")
    chosen = np.random.default_rng(seed).permutation(np.unique(ratings.users))[:count]
    return ratings.take(np.isin(ratings.users, chosen))


def _measure(parts: Split, catalog: Catalog) -> list[Row]:
    rows = []
    for kind in (TimeFly, Itfa):
        for model in (kind(cycles_by="count"), kind(cycles_by="time")):
            predictor = fitted(model, parts.train, catalog)
            run = run_fitted(predictor, parts.test)
            rows.append(Row(model.name, model.cycles_by, False, _by_user(run)))
            rows.append(Row(model.name, model.cycles_by, True, _by_user(_peeking(predictor, run))))
    one_cycle = run_fitted(fitted(TimeFly(cycles=1), parts.train, catalog), parts.test)
    rows.append(Row("the user's mean", None, False, _by_user(one_cycle)))
    return sorted(rows, key=lambda row: row.peeking)


def _peeking(predictor: Predictor, run: Run) -> Run:
    """The run if each cycle were chosen by looking at the true rating: a bound, not a model."""
    cycles = predictor.state.cycles
    trends = np.where(cycles["count"], cycles["total"] / np.maximum(cycles["count"], 1), np.inf)
    choices = trends[predictor.look_up(run.scored).users]
    nearest = np.abs(choices - run.scored.values[:, None]).argmin(axis=1)
    return run._replace(
        guesses=run.guesses._replace(predicted=choices[range(len(nearest)), nearest])
    )


def _by_user(run: Run) -> Errors:
    mae, rmse = metrics.mean_over_users(metrics.tally(run).by_user)
    return Errors(rmse, mae)


def _table_claim(name: str, ours: list[Errors], published: Errors | None) -> Claim:
    claim, measured = f"{name}'s RMSE / MAE (Table 1)", "{}, or {} with equal spans".format(*ours)
    if published is None:
        return Claim(claim, "–", measured, "not comparable")
    reached = [
        bool(np.all(np.array(errors) <= np.multiply(published, 1 + CLOSE))) for errors in ours
    ]
    return Claim(
        claim, str(published), measured, verdict(by_default=reached[0], by_some=any(reached))
    )


def _gain_claim(honest: dict[str, list[Errors]], published: dict[str, Errors]) -> Claim:
    def gain(base: Errors, improved: Errors) -> float:
        return 1 - improved.rmse / base.rmse if base.rmse else 0.0

    tables = [published] if published else TABLE_1.values()
    claimed = min(gain(table["timefly"], table["itfa"]) for table in tables)
    gains = list(map(gain, honest["timefly"], honest["itfa"]))
    return Claim(
        "itfa has a lower RMSE than timefly",
        f"by {claimed:.1%}" if published else f"by {claimed:.1%} or more",
        "by {:.1%}, or {:.1%} with equal spans".format(*gains),
        # Half of the published gain would bear the claim out.
        verdict(by_default=gains[0] >= claimed / 2, by_some=max(gains) >= claimed / 2),
    )


def _sheet(rows: list[Row], published: dict[str, Errors], test: Ratings) -> Sheet:
    sheet = Sheet(
        f"Table 1: {len(test):,} ratings of {test.summary()['users']:,} users, averaged by user",
        "A peeking row picks each cycle by looking at the true rating. It is a bound on any rule "
        "that picks one cycle, and is not a model.",
    )
    sheet.add("Method", [f"{row.model}, peeking" if row.peeking else row.model for row in rows])
    sheet.add("Cycles of", [READINGS.get(row.cycles_by or "") for row in rows])
    sheet.add("RMSE", [row.errors.rmse for row in rows], ".3f")
    sheet.add("MAE", [row.errors.mae for row in rows], ".3f")
    cells = [str(published[row.model]) if row.model in published else None for row in rows]
    sheet.add("Published RMSE / MAE", cells, "")
    return sheet
