"""Writes. Each is answered once it is on disk and in the model. A list is taken whole or not."""

import asyncio
from typing import Annotated

import polars as pl
from fastapi import Query

from palate.data import Catalog
from palate.data.catalog import SCHEMA
from palate.data.genres import split_genres
from palate.data.item_reader import imdb_numbers
from palate.errors import InputError
from palate.service import questions
from palate.service.live import Service
from palate.service.replies import Accepted, Deleted
from palate.store import Kind


async def rate(service: Service, asked: questions.Ratings) -> Accepted:
    """Learn one rating or a list. A rating replaces the user's earlier one of that item."""
    scale = service.recommender.scale
    for number, row in enumerate(asked):
        if not scale.holds(row.rating):
            raise InputError(
                f"{f'[{number}].' * (len(asked) > 1)}rating: {row.rating:g} is outside the scale "
                f"{scale}. To widen the scale, start the server with --scale LOW HIGH."
            )
    rows = [[row.user, row.item, row.rating, row.time] for row in asked]
    accepted = await service.record(Kind.RATE, rows)
    return Accepted(accepted, len(asked) - accepted)


async def see(service: Service, asked: questions.Views) -> Accepted:
    """Record purchases or views. They hide the item and feed the lists, but no prediction."""
    accepted = await service.record(Kind.SEE, [[row.user, row.item, row.time] for row in asked])
    return Accepted(accepted, len(asked) - accepted)


async def update_items(service: Service, asked: questions.Items) -> Accepted:
    """Add items, or change their titles, genres or availability."""
    if asked:
        await service.describe(await asyncio.to_thread(_catalog, asked))
    return Accepted(len(asked))


async def unrate(service: Service, asked: Annotated[questions.Pair, Query()]) -> Deleted:
    """Delete one rating."""
    return Deleted(await service.delete([(asked.user, asked.item)], []))


async def forget(service: Service, asked: Annotated[questions.Users, Query()]) -> Deleted:
    """Erase users, with their ratings and views."""
    return Deleted(await service.delete([], asked.user))


async def delete_many(service: Service, asked: questions.Deletions) -> Deleted:
    """Delete ratings and erase users in bulk."""
    pairs = [(pair.user, pair.item) for pair in asked.ratings]
    return Deleted(await service.delete(pairs, asked.users))


def _catalog(items: list[questions.Item]) -> Catalog:
    """The items, tidied as a file's would be. Two rows for one id are two changes."""
    schema = {**SCHEMA, "imdb": pl.String()}
    rows = pl.DataFrame([item.model_dump() for item in items], schema)
    tidy = rows.with_columns(genres=split_genres(rows["genres"]), imdb=imdb_numbers(rows["imdb"]))
    return Catalog().updated(Catalog(tidy))
