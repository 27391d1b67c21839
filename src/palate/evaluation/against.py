"""Another system's predictions, lined up with the ratings that Palate scored."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from palate.data.output import as_text
from palate.errors import InputError
from palate.evaluation.runs import Run

PAIR = ["user", "item"]


def rival_runs(predictions: pl.DataFrame, name: str, ours: Run) -> Iterator[Run]:
    """A run for each model in `predictions`, on exactly the rows of `ours`."""
    # A spreadsheet-safe CSV has an apostrophe before some ids, so both sides are given one.
    spelled_alike = as_text(pl.col(PAIR))
    scored = ours.scored.to_frame().select(spelled_alike, at=pl.Series(ours.scored.times))
    predictions = predictions.with_columns(spelled_alike, pl.col("model").fill_null(""))
    for (model,), theirs in predictions.group_by("model", maintain_order=True):
        label = f"{model} ({name})" if model else name
        guesses = ours.guesses._replace(
            predicted=_lined_up(theirs, scored, label), covered=np.full(len(scored), -1, np.int8)
        )
        yield Run(label, ours.scored, guesses, None)


def _lined_up(theirs: pl.DataFrame, scored: pl.DataFrame, label: str) -> np.ndarray:
    rows = scored.with_row_index().join(theirs, on=PAIR, how="left", maintain_order="left")
    if len(rows) > len(scored):  # A pair was predicted more than once: its time says which counts.
        distance = (pl.col("time") - pl.col("at")).abs().fill_nan(None).fill_null(0)
        rows = rows.filter(distance == distance.min().over("index"))
        rows = rows.unique(["index", "predicted"], maintain_order=True)
    for faulty, fault in (
        (rows.filter(pl.col("index").is_duplicated()), "two different predictions"),
        (rows.filter(pl.col("predicted").is_null()), "no prediction"),
    ):
        if len(faulty):
            user, item = faulty.select(PAIR).row(0)
            raise InputError(
                f"{label} has {fault} for {faulty['index'].n_unique():,} of the {len(scored):,} "
                f'scored ratings, such as user "{user}" and item "{item}". It needs one for each '
                "row that --predictions writes."
            )
    return rows["predicted"].to_numpy(writable=True)
