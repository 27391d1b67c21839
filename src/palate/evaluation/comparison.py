"""`evaluate`: several models, one protocol, the same rows."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from palate.data import (
    Catalog,
    Ratings,
    Scale,
    mismatch_note,
    read_items,
    read_predictions,
    read_ratings,
)
from palate.errors import InputError
from palate.evaluation.against import rival_runs
from palate.evaluation.error_results import ErrorEvaluation, results_of
from palate.evaluation.list_results import ListEvaluation, list_results_of
from palate.evaluation.next_picks import BASELINES, run_lists, trials_of
from palate.evaluation.results import Evaluation
from palate.evaluation.runs import Run, run_hold_out, run_stream
from palate.evaluation.splits import HOLD_OUTS, Split, latest_only, split
from palate.models import Model, resolve
from palate.models.contract import Room
from palate.models.predictor import Predictor

PROTOCOLS = ("stream", *HOLD_OUTS, "next")
DEFAULT_MODELS = ("taste", "blend", "bias")


def evaluate(
    ratings: Any,
    models: str | Model[Any] | Sequence[str | Model[Any]] = DEFAULT_MODELS,
    *,
    items: Any = None,
    protocol: str | None = None,
    test: Any = None,
    against: Any = None,
    seed: int = 0,
) -> Evaluation[Any]:
    """Score models on the same ratings.

    `ratings`, `test`, `items` and `against` are anything that the readers take. `protocol` is
    `stream` (the default), `time`, `per-user`, `random` or `next`. With `test`, the models learn
    `ratings` and are scored on `test`. `against` holds another system's predictions, to score
    beside them. `seed` fixes the random split and the resampling.

    >>> import palate
    >>> ratings, items = palate.simulate(5000)
    >>> scores = palate.evaluate(ratings, ["mean", "blend"], items=items)
    >>> scores["blend"].n, scores["blend"].rmse < scores["mean"].rmse
    (5000, True)
    """
    chosen = _distinct([models] if isinstance(models, str | Model) else models)
    protocol = _checked(protocol, has_test=test is not None)
    if seed < 0:
        raise InputError(f"A seed is 0 or more, not {seed}.")
    ratings = read_ratings(ratings)
    catalog = None if items is None else read_items(items)
    rivals = None if against is None else read_predictions(against)
    _refuse_early(chosen, ratings, catalog)

    notes = [mismatch_note(ratings, catalog) if catalog else None]
    if protocol in ("time", "per-user", "next") and not ratings.timed:
        notes.append(
            "These ratings have no times, so the order of the rows stands for time. If they were "
            "sorted, such as by user or item, these figures mean little: use the protocol random."
        )
    if protocol == "next":
        if rivals is not None:
            raise InputError("Another system's predictions are ratings, and next scores lists.")
        return _compare_lists(chosen, ratings, catalog or Catalog(), notes, seed)
    if protocol == "stream":
        _require_rows(ratings)
        runs = [run_stream(model, ratings, catalog) for model in chosen]
    else:
        if test is None:
            parts = split(ratings, HOLD_OUTS[protocol], seed)
        else:
            parts = _on_one_scale(latest_only(ratings), latest_only(read_ratings(test)))
            notes.append(_overlap_note(parts))
            if parts.train.scale != ratings.scale:
                notes.append(f"Some test ratings lie outside the others' scale, {ratings.scale}.")
        _require_rows(parts.test)
        runs = [run_hold_out(model, parts, catalog) for model in chosen]
    if rivals is not None:
        name = Path(against).name if isinstance(against, str | os.PathLike) else "against"
        runs += rival_runs(rivals, name, runs[0])

    notes += [_cold_note(runs[0]), *map(_perfect_note, runs[len(chosen) :])]
    return ErrorEvaluation(
        data=ratings.summary(),
        protocol=protocol,
        results=results_of(runs, seed),
        notes=[note for note in notes if note],
        scored=runs[0].scored,
        predicted={run.label: run.guesses.predicted for run in runs},
    )


def _compare_lists(
    models: list[Model[Any]], ratings: Ratings, catalog: Catalog, notes: list[str | None], seed: int
) -> ListEvaluation:
    trials = trials_of(ratings)
    scored = ratings.take(trials.scored)
    _require_rows(scored)
    runs = [
        run
        for model in models
        for run in run_lists(model, ratings, catalog, trials, BASELINES * (model is models[-1]))
    ]
    return ListEvaluation(
        data=ratings.summary(),
        protocol="next",
        results=list_results_of(runs, scored, trials.starts_visit, seed),
        notes=[note for note in notes if note],
        scored=scored,
        predicted={run.label: run.predicted for run in runs},
        ranks={run.label: run.ranks for run in runs},
    )


def _distinct(models: Sequence[str | Model[Any]]) -> list[Model[Any]]:
    if not models:
        raise InputError("Name at least one model to evaluate.")
    return list(dict.fromkeys(map(resolve, models)))


def _checked(protocol: str | None, *, has_test: bool) -> str:
    if has_test and protocol is not None:
        raise InputError("A test file is a protocol of its own. Give it or a protocol, not both.")
    if protocol not in (None, *PROTOCOLS):
        raise InputError(f"There is no protocol {protocol!r}. Choose from {', '.join(PROTOCOLS)}.")
    return protocol or ("test" if has_test else "stream")


def _refuse_early(models: list[Model[Any]], ratings: Ratings, catalog: Catalog | None) -> None:
    """Let a model that lacks genres or memory say so before the others have run for minutes."""
    room = Room(len(ratings.user_ids), len(ratings.item_ids), 0)
    for model in models[1:]:
        predictor = Predictor(model, ratings.scale, catalog)
        model.reserve(predictor.state, predictor.history, room)


def _require_rows(scored: Ratings) -> None:
    if not len(scored):
        raise InputError(
            "This protocol leaves no rating to score. Give more ratings, or use the protocol "
            "stream, which scores every one."
        )


def _on_one_scale(train: Ratings, test: Ratings) -> Split:
    ends = (
        [*train.scale, *test.values[[test.values.argmin(), test.values.argmax()]]]
        if test
        else train.scale
    )
    return Split(replace(train, scale=Scale.spanning(min(ends), max(ends))), test)


def _overlap_note(parts: Split) -> str | None:
    train, test = (part.to_frame().select("user", "item") for part in parts)
    if count := len(test.join(train, on=["user", "item"], how="semi")):
        return (
            f"{count:,} of the {len(test):,} test ratings are of pairs that were also learned, "
            "which flatters the models."
        )
    return None


def _perfect_note(run: Run) -> str | None:
    if np.array_equal(run.guesses.predicted, run.scored.values):
        return f"{run.label} holds the true ratings themselves. Check that it is the right file."
    return None


def _cold_note(run: Run) -> str | None:
    share = np.mean((run.guesses.known_user == 0) | run.guesses.cold_item)
    if share > 0.5:
        return (
            f"Most scored ratings ({share:.0%}) are cold: their user or item had no earlier "
            "rating. These errors say more about fallbacks than about the models."
        )
    return None
