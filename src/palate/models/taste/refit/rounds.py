"""The refit: look at all ratings again, and leave the filter better beliefs to carry on from.

A round alternates variational Bayes between the users and the items, on ratings net of mood, and
learns the priors as it goes. It then keeps the items, and replays each user against them, which
also gives the moods for the next round.
"""

import numpy as np

from palate.compiled import Floats, Indices, kernel, wide
from palate.history import History
from palate.history.entries import entries_of
from palate.models.taste.noise import LEAST_USUAL
from palate.models.taste.refit.links import Links, in_parts, new_vectors
from palate.models.taste.refit.priors import Feature
from palate.models.taste.refit.side import JOB, Side, partner_feature
from palate.models.taste.replay import replay
from palate.models.taste.start import first_variances
from palate.models.taste.state import FACTORS, FIRST_FACTOR, ITEMS, LEVEL, MOOD, USERS, State
from palate.models.taste.units import in_spreads

WARM_SWEEPS = (3,)  # For each round. Enough when the last refit saw most of the ratings.
COLD_SWEEPS = (6, 6)  # For when it saw less than half. More gain under 0.001 in RMSE.
OVERSHOOT = 0.75  # Alternating creeps, and overshooting each step about doubles its speed.
SHAKE = 0.1  # Added to the items' factors, so that one that has died can come back.
GENRE_RIDGE = 5.0  # Genres explain about a fifth as much as is left to the item itself.
NOISE_SHARE = 0.9  # Of the squared error. What is left of the fitted ratings would understate it.


def refit(state: State, history: History) -> None:
    overall, learned = state.overall[0], history.totals["learned"][0]
    rounds = COLD_SWEEPS if learned > 2 * overall["refitted"] else WARM_SWEEPS
    overall["refitted"] = learned
    if history.totals["count"][0]:
        overall["noise"] = max(NOISE_SHARE * overall["squared_error"], LEAST_USUAL)
        for done, sweeps in enumerate(rounds):
            _round(state, history, sweeps, 0.0 if done else SHAKE)


def _round(state: State, history: History, sweeps: int, shake: float) -> None:
    users, items = _sides(state, history)
    random = np.random.default_rng(state.overall["refitted"])
    items.beliefs.means[:, FIRST_FACTOR:] += random.normal(0, shake, (len(items.rows), FACTORS))
    _alternate(users, items, sweeps)
    _keep(state, users, items)
    in_parts(lambda part: replay(state, history, users.rows[part]), users.costs, JOB)


def _sides(state: State, history: History) -> tuple[Side, Side]:
    user_counts, item_counts = history.users["count"], history.items["count"]
    raters, rated = (np.flatnonzero(each).astype(np.int32) for each in (user_counts, item_counts))
    by_user = Links.blank(user_counts[raters])
    list_ratings(state, history, raters, np.cumsum(item_counts > 0, dtype=np.int32) - 1, by_user)
    by_item = by_user.transposed(item_counts[rated])

    choices = partner_feature(by_user, by_item, state.items["pull"][rated])
    audience = partner_feature(by_item, by_user, state.users["pull"][raters])
    genres = genre_feature(state, history, rated)
    users = Side(state.users, raters, by_user, state.priors[USERS:][:1], [choices])
    items = Side(state.items, rated, by_item, state.priors[ITEMS:][:1], [audience, genres])
    users.beliefs.weights[:] /= state.overall["noise"]

    # The levels that the filter found for genres become part of their items, and of their pulls.
    levels = genres.pulls - state.genres["pull"][: len(genres.pulls)]
    genres.links.add_sums(levels, genres.scale, items.beliefs.means)
    state.genres["level"] = 0
    return users, items


def genre_feature(state: State, history: History, rated: Indices) -> Feature:
    genres = state.genres[: history.totals["genre_count"][0]]
    counts, starts = history.items["genre_count"][rated], history.items["genre_start"][rated]
    links = Links.blank(counts)
    places = np.repeat(starts - links.starts[:-1], counts) + np.arange(len(links.partners))
    links.partners[:] = history.genres[places]
    back = links.transposed(np.bincount(links.partners, minlength=len(genres)))
    pulls = new_vectors(len(genres)) + genres["pull"]
    pulls[:, LEVEL] += genres["level"]
    scale = np.maximum(counts, 1).astype(np.float32)[:, None] ** -0.5
    return Feature(links, back, scale, GENRE_RIDGE, pulls)


def _alternate(users: Side, items: Side, sweeps: int) -> None:
    for sweep in range(sweeps):
        first, last = sweep == 0, sweep == sweeps - 1
        users.sweep(items.beliefs, 0.0 if first else OVERSHOOT)
        users.learn_prior(first_variances(USERS))
        items.sweep(users.beliefs, 0.0 if last else OVERSHOOT, keep=last)
        if not last:  # The items that are kept must be those of the prior that is kept.
            items.learn_prior(first_variances(ITEMS))


def _keep(state: State, users: Side, items: Side) -> None:
    """Write what the sweeps found to the state. The users' own beliefs are left to the replay."""
    _, item_pulls = users.regression.pulls
    _, user_pulls, _ = items.regression.pulls
    state.users["pull"][users.rows], state.items["pull"][items.rows] = user_pulls, item_pulls
    state.items["pulled"][items.rows] = items.links.sums(user_pulls)
    users.prior["typical"] = users.average(users.beliefs.means)
    keep_items(state, items, users.average(users.beliefs.means**2))


def keep_items(state: State, items: Side, squared_slope: Floats) -> None:
    """Write the items' beliefs to the state, given the average square of the users' means."""
    genre_pulls = items.regression.pulls[-1]
    state.genres["pull"][: len(genre_pulls)] = genre_pulls
    state.items["mean"][items.rows] = items.beliefs.means
    squared_slope[[LEVEL, MOOD]] = 1, 0
    state.items["doubt"][items.rows] = (items.beliefs.variances * squared_slope).sum(axis=1)
    items.prior["typical"] = items.average(items.beliefs.means)


@kernel
def list_ratings(
    state: State, history: History, users: Indices, places: Indices, links: Links
) -> None:
    """Link each user to their items' `places`, with what the two vectors have to explain."""
    for row, user in enumerate(users):
        for link, entry in enumerate(entries_of(history, wide(user)), links.starts[row]):
            known = state.overall[0].level + state.traces[entry.serial].mood
            links.partners[link] = places[entry.item]
            links.values[link] = in_spreads(state, entry.rating) - known
