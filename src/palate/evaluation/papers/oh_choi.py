"""Oh and Choi's experiment (§4): predict each rating from those before it, by both methods."""

from typing import Any, NamedTuple

import numpy as np

from palate.compiled import Floats, Stopwatch
from palate.data import Ratings
from palate.errors import InputError
from palate.evaluation.exhibits import Chart, Sheet
from palate.evaluation.metrics import stretch_edges
from palate.evaluation.papers.study import Claim, Study, movielens_name, verdict
from palate.evaluation.papers.sweep import USER_WEIGHTS, Outcome, sweep
from palate.models import Blend, Model, Pearson, PearsonPlain
from palate.models.loops import LATE
from palate.models.predictor import Predictor
from palate.progress import task

PAPER = (
    "Oh and Choi (2019), A Simple and Effective Combination of User-Based and Item-Based "
    "Recommendation Methods"
)
PUBLISHED_GAIN, PUBLISHED_EMPTY, PUBLISHED_SPEED_UP = 0.06, (0.9978, 0.984), 18
GAIN_ROUNDING = 0.005  # The paper says "about 6%".
NEARLY_AS_EMPTY = 0.02
STEADY = 0.005  # An MAE that rises by less than this has stayed level.

DEFAULT = Pearson()
SETTINGS = (
    Pearson(user_threshold=0, item_threshold=0),
    Pearson(user_threshold=0.2, item_threshold=0.2),
    DEFAULT,
    Pearson(user_overlap=10, item_overlap=10),
    Pearson(user_overlap=50, item_overlap=50),
    Pearson(user_threshold=0.8, item_threshold=0.7),
    Pearson(user_threshold=0.8, item_threshold=0.8),
    PearsonPlain(),
)
DEFAULT_WEIGHT = USER_WEIGHTS.index(DEFAULT.user_weight)


class Curves(NamedTuple):
    mae: Floats
    seconds: Floats


def study(ratings: Ratings) -> Study:
    found = Study("The user and item blend", PAPER)
    if movielens_name(ratings) != "100K":
        found.notes.append("The paper's figures are for MovieLens 100K, and this is another set.")
    blend = _curves(Blend(), ratings)
    maes, seconds = {"blend": blend.mae}, {"blend": blend.seconds}
    found.figures["blend"] = {"mae": blend.mae[-1], "seconds": blend.seconds[-1]}
    try:
        former = _curves(DEFAULT, ratings)
        outcomes = sweep(ratings, SETTINGS)
    except InputError as refusal:
        found.notes.append(f"blend's MAE is {blend.mae[-1]:.4f}, with nothing to compare it to.")
        found.notes.append(f"The former method is left out: {refusal}")
    else:
        emptiest = min(outcomes, key=_distance_from_published_emptiness)
        maes["pearson"], seconds["pearson"] = former
        maes[f"pearson, {_constants(emptiest)}, λ 0.9"] = emptiest.running_mae[:, -1]
        found.claims = [
            _gain_claim(blend, outcomes),
            _emptiness_claim(outcomes, emptiest),
            _trend_claim(blend, former, outcomes),
            _speed_claim(blend, former),
        ]
        found.tables = [_accuracy_sheet(blend, outcomes), _emptiness_sheet(outcomes)]
        found.figures["pearson"] = {"mae": former.mae[-1], "seconds": former.seconds[-1]}
        found.figures["sweep"] = [_figures(outcome) for outcome in outcomes]
        found.notes.append(
            "The paper timed a former method that rescans the ratings. Ours keeps running sums: a "
            "faster algorithm for the same formula."
        )
    seen = stretch_edges(len(ratings))[1:]
    found.charts = [
        Chart("Cumulative MAE (Fig. 3)", "Ratings", "MAE", seen, maes, settling=True),
        Chart("Cumulative time (Fig. 4)", "Ratings", "Seconds", seen, seconds),
    ]
    return found


def _curves(model: Model[Any], ratings: Ratings) -> Curves:
    predictor = Predictor(model, ratings.scale)
    batch, edges = predictor.admit(ratings), stretch_edges(len(ratings))
    scored, absolute, seconds = np.zeros((3, len(edges) - 1))
    with task(model.label, len(ratings)) as advance:
        for stretch in range(len(edges) - 1):
            rows = batch.rows(edges[stretch], edges[stretch + 1])
            with Stopwatch() as watch:
                learned = list(predictor.learn(rows, guess=True))
            for start, stop, outcomes, guesses in learned:
                errors = (guesses["rating"] - rows.ratings[start:stop])[outcomes >= LATE]
                scored[stretch] += len(errors)
                absolute[stretch] += np.abs(errors).sum()
            seconds[stretch] = watch.seconds
            advance(len(rows.users))
    return Curves(absolute.cumsum() / scored.cumsum(), seconds.cumsum())


def _gains(blend: Curves, outcome: Outcome) -> Floats:
    former = outcome.running_mae[-1]
    gains: Floats = np.divide(
        former - blend.mae[-1], former, np.zeros_like(former), where=former > 0
    )
    return gains


def _gain_claim(blend: Curves, outcomes: list[Outcome]) -> Claim:
    gains = np.array([_gains(blend, row) for row in outcomes if isinstance(row.model, Pearson)])
    usual, enough = gains[SETTINGS.index(DEFAULT), DEFAULT_WEIGHT], PUBLISHED_GAIN - GAIN_ROUNDING
    return Claim(
        "blend has a lower MAE than the former method",
        "by 0.0494, about 6%",
        f"by {usual:.1%} at our defaults; {gains.min():.1%} to {gains.max():.1%} in the sweep",
        verdict(by_default=usual >= enough, by_some=gains.max() >= enough),
    )


def _distance_from_published_emptiness(outcome: Outcome) -> float:
    shares = outcome.no_useful_user, outcome.no_useful_item
    return float(np.abs(np.subtract(shares, PUBLISHED_EMPTY)).max())


def _emptiness_claim(outcomes: list[Outcome], nearest: Outcome) -> Claim:
    usual = outcomes[SETTINGS.index(DEFAULT)]
    return Claim(
        "Nearly all user and item neighbourhoods are empty",
        "{:.2%} and {:.1%}".format(*PUBLISHED_EMPTY),
        f"{usual.no_useful_user:.1%} and {usual.no_useful_item:.1%} at our defaults; "
        f"{nearest.no_useful_user:.2%} and {nearest.no_useful_item:.1%} at {_constants(nearest)}",
        verdict(
            by_default=_distance_from_published_emptiness(usual) <= NEARLY_AS_EMPTY,
            by_some=_distance_from_published_emptiness(nearest) <= NEARLY_AS_EMPTY,
        ),
    )


def _trend_claim(blend: Curves, former: Curves, outcomes: list[Outcome]) -> Claim:
    def rise(mae: Floats) -> Floats:
        change: Floats = mae[-1] - mae[len(mae) // 5]
        return change

    steady = bool(rise(blend.mae) < STEADY)
    steepest = max(rise(outcome.running_mae).max() for outcome in outcomes)
    return Claim(
        "The former method's MAE keeps rising, and blend's does not",
        "Fig. 3",
        f"after the first fifth, {rise(former.mae):+.4f} (at most {steepest:+.4f} in the sweep) "
        f"and {rise(blend.mae):+.4f}",
        verdict(
            by_default=steady and bool(rise(former.mae) >= STEADY),
            by_some=steady and steepest >= STEADY,
        ),
    )


def _speed_claim(blend: Curves, former: Curves) -> Claim:
    ratio = former.seconds[-1] / blend.seconds[-1]
    return Claim(
        "blend is faster than the former method",
        f"{PUBLISHED_SPEED_UP}× (26.1 s against 472.5 s)",
        f"{ratio:.0f}× ({blend.seconds[-1]:.3f} s against {former.seconds[-1]:.2f} s)",
        verdict(by_default=ratio >= PUBLISHED_SPEED_UP, by_some=False),
    )


def _constants(outcome: Outcome) -> str:
    model = outcome.model
    thresholds = f"η {model.user_threshold:g}, θ {model.item_threshold:g}"
    if isinstance(model, PearsonPlain):
        return f"{thresholds}, plain (§2.4)"
    if (model.user_overlap, model.item_overlap) == (DEFAULT.user_overlap, DEFAULT.item_overlap):
        return thresholds
    return f"{thresholds}, γ {model.user_overlap}, δ {model.item_overlap}"


def _accuracy_sheet(blend: Curves, outcomes: list[Outcome]) -> Sheet:
    sheet = Sheet(
        f"The former method's MAE, and blend's gain on it (blend's MAE is {blend.mae[-1]:.4f})",
        f"The paper gives no constants. Our defaults are λ {DEFAULT.user_weight}, "
        f"η {DEFAULT.user_threshold}, θ {DEFAULT.item_threshold}, γ {DEFAULT.user_overlap} and "
        f"δ {DEFAULT.item_overlap}.",
    )
    sheet.add("Constants", map(_constants, outcomes))
    for column, weight in enumerate(USER_WEIGHTS):
        cells = [
            f"{o.running_mae[-1, column]:.4f} {_gains(blend, o)[column]:+.1%}" for o in outcomes
        ]
        sheet.add(f"λ {weight}", cells, "")
    return sheet


def _emptiness_sheet(outcomes: list[Outcome]) -> Sheet:
    sheet = Sheet(
        "Predictions with an empty neighbourhood",
        "A useful neighbour has the rating that Eq. 5 needs; the claim above counts those. The "
        "last two columns count any neighbour, on evenly spaced samples of the stream.",
    )
    sheet.add("Constants", map(_constants, outcomes))
    for share in Outcome._fields[2:]:
        heading = share.replace("_", " ").capitalize()
        sheet.add(heading, [getattr(outcome, share) for outcome in outcomes], ".2%")
    return sheet


def _figures(outcome: Outcome) -> dict[str, Any]:
    maes = dict(zip(map(str, USER_WEIGHTS), outcome.running_mae[-1].tolist(), strict=True))
    shares = {share: getattr(outcome, share) for share in Outcome._fields[2:]}
    return {"model": outcome.model.label, "mae_by_user_weight": maes, **shares}
