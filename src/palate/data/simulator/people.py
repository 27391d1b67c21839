"""How a simulated person behaves: visits, choices, and ratings from a taste that drifts."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from palate.compiled import Floats, Indices, kernel, step, wide

DAY = 86_400.0
OPENING, CLOSING = 1_420_070_400.0, 1_735_689_600.0  # 2015 to 2025.
VISIT_LENGTH = 12  # Ratings, on average.
TASTE_MEMORY = 1500 * DAY  # After this long, a taste keeps 1/e of what it was.
KEENNESS = 1.2  # How strongly people choose the genres that they like.
CHANGE_OF_GENRE = 0.3  # The chance of it, from one rating of a visit to the next.
TRIES = 8  # At finding a popular film that is still unrated, before taking any.

# A rating in stars: its centre, and the spread of each cause. These are near MovieLens's.
CENTRE, GENEROSITY, MOOD, LIKING, NOISE = 3.4, 0.4, 0.25, 0.5, 0.6


class Films(NamedTuple):
    quality: Floats
    traits: Floats  # Films × hidden traits, each row of length 1.
    genre_traits: Floats
    genre_starts: NDArray[np.int64]  # Where each genre's films lie in `by_genre`.
    by_genre: Indices
    fame: Floats  # The running total of fame along `by_genre`, from 0.


class Diary(NamedTuple):
    """Where people's ratings are written, one person after another."""

    starts: NDArray[np.int64]
    items: Indices
    stars: NDArray[np.int8]
    times: NDArray[np.int64]


@kernel
def live(
    films: Films, diary: Diary, first: int, last: int, seed: int, taste: Floats, rater: Indices
) -> None:
    """Write the ratings of people `first` to `last`. `rater` marks who last rated each film."""
    np.random.seed(seed)
    for person in range(first, last):
        generosity = np.random.normal(0.0, GENEROSITY)
        for trait in range(len(taste)):
            taste[trait] = np.random.normal(0.0, 1.0)
        now = np.random.uniform(OPENING, CLOSING)
        leaving = now + (CLOSING - now) * np.random.random() ** 2

        row, end = diary.starts[person], diary.starts[person + 1]
        while row < end:
            mood, genre = np.random.normal(0.0, MOOD), _choose_genre(films, taste)
            for _ in range(min(np.random.geometric(1 / VISIT_LENGTH), end - row)):
                if np.random.random() < CHANGE_OF_GENRE:
                    genre = _choose_genre(films, taste)
                film = _choose_film(films, genre, rater, person)
                rating = CENTRE + generosity + mood + films.quality[film]
                rating += LIKING * _dot(taste, films.traits[film]) + np.random.normal(0.0, NOISE)
                now += 1 + np.random.exponential(20.0)
                diary.items[row], diary.times[row] = film, now
                diary.stars[row] = min(max(round(rating), 1), 5)
                row += 1
            # The earliest of the visits still to come, were they spread evenly until leaving.
            visits = 1 + (end - row) / VISIT_LENGTH
            gap = max(leaving - now, 0.0) * (1 - np.random.random() ** (1 / visits))
            _drift(taste, gap)
            now += gap


@step
def _drift(taste: Floats, gap: float) -> None:
    kept = math.exp(-gap / TASTE_MEMORY)
    for trait in range(len(taste)):
        taste[trait] = kept * taste[trait] + np.random.normal(0.0, math.sqrt(1 - kept**2))


@step
def _choose_genre(films: Films, taste: Floats) -> int:
    """Draw a genre in proportion to its fame and its appeal, in one pass."""
    chosen, total = 0, 0.0
    for genre in range(len(films.genre_traits)):
        fame = films.fame[films.genre_starts[genre + 1]] - films.fame[films.genre_starts[genre]]
        weight = fame * math.exp(KEENNESS * _dot(taste, films.genre_traits[genre]))
        total += weight
        if np.random.random() * total < weight:
            chosen = genre
    return chosen


@step
def _choose_film(films: Films, genre: int, rater: Indices, person: int) -> int:
    start, stop = films.genre_starts[genre], films.genre_starts[genre + 1]
    for _ in range(TRIES):
        drawn = np.random.uniform(films.fame[start], films.fame[stop])
        place = np.searchsorted(films.fame[start + 1 : stop], drawn)
        film = wide(films.by_genre[start + place])
        if rater[film] != person:
            break
    while rater[film] == person:
        film = np.random.randint(0, len(rater))
    rater[film] = person
    return film


@step
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for index in range(len(a)):
        total += a[index] * b[index]
    return total
