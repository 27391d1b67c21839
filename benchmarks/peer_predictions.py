"""What the peers predict, under each of several settings."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
import surprise
import vowpalwabbit
from river import optim, reco

from palate import Catalog, Ratings
from palate.evaluation.splits import Split

Attempts = Iterator[tuple[str, np.ndarray]]
"""A setting's name, with a prediction for each rating."""

VOWPAL_WABBIT = (
    *(f"{terms} -l {rate}" for terms in ("--ignore g", "", "-q ug") for rate in (0.5, 0.75, 1.25)),
    "--ignore g --lrq ui16",
)
BIASED_MF_RATES = ((0.05, 0.025), *((0.025, rate) for rate in (0.05, 0.075, 0.15)))
MOST_NEIGHBOURS = 6100  # Surprise's kNN holds several dense squares of this side.


def river_models(ratings: Ratings) -> Attempts:
    """Each rating is predicted, and then learned."""
    models = {
        f"River Baseline, rate {rate}": reco.Baseline(optim.SGD(rate))
        for rate in (0.025, 0.05, 0.075)
    }
    for biases, factors in BIASED_MF_RATES:
        models[f"River BiasedMF, rates {biases} and {factors}"] = reco.BiasedMF(
            bias_optimizer=optim.SGD(biases), latent_optimizer=optim.SGD(factors), seed=0
        )
    rows = _rows(ratings)
    for setting, model in models.items():
        yield setting, _progressive(model, rows)


def vowpal_wabbit_models(ratings: Ratings, items: Catalog | None, folder: Path) -> Attempts:
    """Its progressive predictions. It is given the genres too, as the namespace `g`."""
    examples, output = folder / "examples.vw", folder / "predictions.vw"
    words = pl.element().str.replace_all(r"\W", "_")
    genres = (items or Catalog()).frame.select("item", pl.col("genres").list.eval(words))
    rows = ratings.to_frame().join(genres, "item", "left", maintain_order="left")
    listed = pl.col("genres").list.join(" ").fill_null("")
    lines = rows.select(pl.format("{} |u {} |i {} |g {}", "rating", "user", "item", listed))
    lines.write_csv(examples, include_header=False, quote_style="never")
    for options in VOWPAL_WABBIT:
        arguments = ["-d", str(examples), "-p", str(output), "-b", "22", "--quiet"]
        vowpalwabbit.Workspace(arg_list=arguments + options.split()).finish()
        yield f"Vowpal Wabbit {options.strip()}", np.loadtxt(output)


def surprise_models(parts: Split) -> Attempts:
    """Each is fitted to the training ratings, and predicts the others."""
    reader = surprise.Reader(rating_scale=parts.train.scale)
    train = surprise.Dataset(reader).construct_trainset([(*r, None) for r in _rows(parts.train)])
    models = {"BaselineOnly": surprise.BaselineOnly({"reg_u": 3, "reg_i": 3}, verbose=False)}
    for penalty in 0.04, 0.06, 0.08, 0.12:
        models[f"SVD, penalty {penalty}"] = surprise.SVD(
            n_epochs=40, lr_all=0.01, reg_all=penalty, init_std_dev=0.03, random_state=0
        )
    if min(train.n_items, train.n_users) <= MOST_NEIGHBOURS:
        similarity = {"name": "pearson_baseline", "user_based": train.n_items > MOST_NEIGHBOURS}
        models["KNNBaseline"] = surprise.KNNBaseline(sim_options=similarity, verbose=False)
    pairs = [row[:2] for row in _rows(parts.test)]
    for setting, model in models.items():
        model.fit(train)
        yield f"Surprise {setting}", np.array([model.predict(*pair).est for pair in pairs])


@np.errstate(over="ignore", invalid="ignore")
def _progressive(model: reco.base.Ranker, rows: list[tuple[str, str, float]]) -> np.ndarray:
    predicted = np.full(len(rows), np.nan)
    for row, (user, item, rating) in enumerate(rows):
        predicted[row] = guess = model.predict_one(user, item)
        if math.isnan(guess):  # It has diverged.
            break
        model.learn_one(user, item, rating)
    return predicted


def _rows(ratings: Ratings) -> list[tuple[str, str, float]]:
    return ratings.to_frame().select("user", "item", "rating").rows()
