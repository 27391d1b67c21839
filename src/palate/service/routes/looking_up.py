"""Looking through what is stored. These take milliseconds, so they run in threads."""

import asyncio
import math
import re
from typing import Annotated

import polars as pl
from fastapi import Body, Query

from palate.errors import InputError
from palate.recommender import Recommender
from palate.service import replies
from palate.service.live import Service
from palate.service.questions import RatingsPage, Search

CURSOR = re.compile(r"(-?[0-9]{1,18}):(.+)", re.DOTALL)  # The last row's time and item.
UNTIMED = -(10**17)  # Microseconds, before any time that a rating can have.

_one_upload = asyncio.Semaphore()


async def list_ratings(
    service: Service, asked: Annotated[RatingsPage, Query()]
) -> replies.StoredRatings:
    """A user's current ratings, oldest first, a page at a time."""
    return await asyncio.to_thread(_page, service.recommender, asked)


async def search_items(service: Service, asked: Annotated[Search, Query()]) -> replies.StoredItems:
    """The items that an id, or a partial or misspelt title, may mean. With no `q`, the first."""
    return await asyncio.to_thread(_items, service.recommender, asked)


async def list_genres(service: Service) -> replies.StoredGenres:
    """Every genre that some item has, in alphabetical order."""
    return replies.StoredGenres(await asyncio.to_thread(lambda: service.recommender.catalog.genres))


async def search_users(service: Service, asked: Annotated[Search, Query()]) -> replies.StoredUsers:
    """The users whose ids start with `q`, shortest first."""
    return await asyncio.to_thread(_users, service.recommender, asked)


async def match_export(
    service: Service, asked: Annotated[bytes, Body(media_type="application/octet-stream")]
) -> replies.Match:
    """Match an IMDb or Letterboxd export, sent as the body, to the items. It stores nothing."""
    async with _one_upload:
        found = await asyncio.to_thread(service.recommender.match, asked)
    rows = zip(found.items, found.ratings.tolist(), found.times.tolist(), strict=True)
    ratings = [
        replies.MatchedRating(item, rating, None if math.isnan(time) else time)
        for item, rating, time in rows
    ]
    return replies.Match(ratings, found.seen, found.unmatched, list(found.notes))


def _page(recommender: Recommender, asked: RatingsPage) -> replies.StoredRatings:
    moment = pl.col("time").dt.epoch("us").fill_null(UNTIMED)
    rows = recommender.ratings(asked.user).sort(moment, "item")
    if asked.cursor:
        if not (last := CURSOR.fullmatch(asked.cursor)):
            raise InputError('cursor: give the "next" of the page before, or leave it out.')
        time, item = int(last[1]), last[2]
        rows = rows.filter((moment > time) | (moment == time) & (pl.col("item") > item))
    page = rows.head(asked.n)
    ratings = [
        replies.StoredRating(**row, title=recommender.title(row["item"]))
        for row in page.iter_rows(named=True)
    ]
    if len(rows) == len(page):
        return replies.StoredRatings(ratings, None)
    return replies.StoredRatings(ratings, "{}:{}".format(*page.select(moment, "item").row(-1)))


def _items(recommender: Recommender, asked: Search) -> replies.StoredItems:
    catalog = recommender.catalog.frame
    ids = catalog["item"].head(asked.n)
    if asked.q.strip():
        found = [*_as_item(recommender, asked.q), *recommender.search(asked.q, asked.n)]
        ids = pl.Series("item", found, pl.String).unique(maintain_order=True).head(asked.n)
    rows = ids.to_frame().join(catalog, on="item", how="left", maintain_order="left")
    rows = rows.select("item", "title", "genres", pl.col("available").fill_null(True))
    return replies.StoredItems([replies.StoredItem(*row) for row in rows.iter_rows()])


def _as_item(recommender: Recommender, text: str) -> list[str]:
    try:
        return [recommender.find(text)]
    except InputError:
        return []


def _users(recommender: Recommender, asked: Search) -> replies.StoredUsers:
    users = recommender.users()
    found = users.filter(users.str.starts_with(asked.q.strip())).to_frame()
    shortest = found.sort(pl.col("user").str.len_chars(), "user").head(asked.n)
    return replies.StoredUsers(shortest["user"].to_list())
