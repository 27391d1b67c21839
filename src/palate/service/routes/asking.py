"""Predictions and lists. These take microseconds, so they run on the event loop."""

import asyncio
from collections.abc import Iterable
from typing import Annotated, Any

from fastapi import Query

from palate.errors import InputError
from palate.recommender import Recommendation
from palate.service import questions, replies
from palate.service.live import Service
from palate.service.questions import ListBody, ListQuery, PairAt, SimilarQuery, User, Wishes

BETWEEN_PAUSES = 1000  # Predictions.


async def recommend(
    service: Service, asked: Annotated[ListQuery, Query()]
) -> replies.Recommendations:
    """What a user should try next. An unknown user, or none, gets a general list."""
    return _list(service, asked, asked.genre)


async def recommend_for(service: Service, asked: ListBody) -> replies.Recommendations:
    """The same, with room for long filters, or for the `history` of someone who is not stored."""
    if not asked.history:
        return _list(service, asked, asked.genres)
    if asked.user is not None:
        raise InputError("Give a user or a history, not both.")
    rows = [rating.model_dump(exclude_none=True) for rating in asked.history]
    guest = await asyncio.to_thread(service.recommender.match, rows)
    return _list(service, asked, asked.genres, guest)


async def predict(service: Service, asked: Annotated[PairAt, Query()]) -> replies.Prediction:
    """The rating that a user would give an item. Either may be unknown."""
    return replies.Prediction(*service.recommender.predict(asked.user, asked.item, asked.at))


async def predict_many(service: Service, asked: questions.Pairs) -> replies.Predictions:
    """A prediction for each pair, in order."""
    found = []
    for pair in asked:
        found.append(await predict(service, pair))
        if len(found) % BETWEEN_PAUSES == 0:
            await asyncio.sleep(0)
    return replies.Predictions(found)


async def explain(service: Service, asked: Annotated[PairAt, Query()]) -> replies.Explanation:
    """A prediction, with named parts that add up to it."""
    return replies.Explanation(*service.recommender.explain(asked.user, asked.item, asked.at))


async def similar(
    service: Service, asked: Annotated[SimilarQuery, Query()]
) -> replies.Recommendations:
    """Items that people choose together with this one, and then others of its genres."""
    return _reply(
        service.recommender.similar(
            asked.item, asked.n, genres=asked.genre, among=asked.among, exclude=asked.exclude
        )
    )


async def timeline(service: Service, asked: Annotated[User, Query()]) -> replies.Timeline:
    """A user's history in five cycles, oldest first, each with its leading genres."""
    cycles = service.recommender.timeline(asked.user)
    return replies.Timeline([replies.Cycle(*cycle) for cycle in cycles])


def _list(
    service: Service, asked: Wishes, genres: list[str] | None, guest: Any = None
) -> replies.Recommendations:
    return _reply(
        service.recommender.recommend(
            asked.user,
            asked.n,
            offset=asked.offset,
            genres=genres,
            among=asked.among,
            exclude=asked.exclude,
            by=asked.by,
            history=guest,
            at=asked.at,
        )
    )


def _reply(found: Iterable[Recommendation]) -> replies.Recommendations:
    return replies.Recommendations([replies.Recommendation(*each) for each in found])
