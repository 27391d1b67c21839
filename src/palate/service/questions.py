"""What requests may hold. Each is checked whole, before anything is done with it."""

import time
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator
from pydantic import WithJsonSchema as Shown

from palate.data import as_id, as_time
from palate.data.limits import MAX_ID_CHARACTERS
from palate.data.wording import quoted
from palate.service import limits

Value = TypeVar("Value")


def _listed(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _happened(seconds: float) -> float:
    if seconds > time.time() + limits.FUTURE_SECONDS:
        raise ValueError("It is more than a day in the future. Check the clock and the unit.")
    return seconds


def _time(value: object) -> float:
    if isinstance(value, str) and len(value) > MAX_ID_CHARACTERS:
        raise ValueError(f"{quoted(value)} is too long to be a time.")
    return as_time(value)


def _split(genres: object) -> object:
    return genres.split("|") if isinstance(genres, str) else genres


def _rows(history: object) -> object:
    if not isinstance(history, dict):
        return history
    return [{"item": item, "rating": rating} for item, rating in history.items()]


def _or_one(row: Any) -> BeforeValidator:
    return BeforeValidator(_listed, json_schema_input_type=row | Several[row])


ID = {"type": ["string", "integer"], "minLength": 1, "maxLength": MAX_ID_CHARACTERS}
TIME = {"type": ["number", "string"], "description": "Unix time, or ISO 8601."}

Id = Annotated[str, PlainValidator(as_id), Shown(ID)]
Time = Annotated[float, PlainValidator(_time), Shown({**TIME, "examples": ["2021-01-09T08:30Z"]})]
PastTime = Annotated[Time, AfterValidator(_happened)]
Stars = Annotated[float, Field(strict=True, allow_inf_nan=False, examples=[4])]
Count = Annotated[int, Field(ge=0, le=limits.RESULTS)]
Title = Annotated[str, Field(max_length=limits.TITLE_CHARACTERS)]
Genre = Annotated[str, Field(max_length=MAX_ID_CHARACTERS)]
Genres = Annotated[
    list[Genre],
    Field(max_length=limits.GENRES),
    BeforeValidator(_split, json_schema_input_type=list[Genre] | str),
]
Several = Annotated[list[Value], Field(max_length=limits.LIST_LENGTH)]


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid")  # A misspelt field would be lost in silence.


class User(Question):
    user: Id


class Users(Question):
    user: Several[Id]


class Pair(User):
    item: Id


class PairAt(Pair):
    at: Time | None = None


class View(Pair):
    time: PastTime | None = None


class Rating(View):
    rating: Stars


class Item(Question):
    """What is left out stays as it was."""

    item: Id
    title: Title | None = None
    genres: Genres | None = None
    available: Annotated[bool, Field(strict=True)] | None = None
    imdb: Id | None = None


class Deletions(Question):
    ratings: Several[Pair] = []
    users: Several[Id] = []


class RatingsPage(User):
    n: Annotated[Count, Field(ge=1)] = limits.RESULTS
    cursor: str | None = None


class Search(Question):
    q: Title = ""
    n: Count = 10


class Filters(Question):
    n: Count = 10
    among: Several[Id] | None = None
    exclude: Several[Id] | None = None


class SimilarQuery(Filters):
    item: Id
    genre: Several[Genre] | None = None


class Wishes(Filters):
    user: Id | None = None
    offset: Annotated[int, Field(ge=0, le=limits.OFFSET)] = 0
    by: Literal["next", "rating", "trending", "popular"] = "next"
    at: Time | None = None


class ListQuery(Wishes):
    genre: Several[Genre] | None = None


class OwnRating(Question):
    item: Annotated[Id, Field(description="An id or a title.")]
    rating: Stars
    time: Time | None = None


class ListBody(Wishes):
    genres: Several[Genre] | None = None
    history: Annotated[
        Several[OwnRating] | None,
        BeforeValidator(_rows, json_schema_input_type=list[OwnRating] | dict[str, float] | None),
        Field(description="In place of a user, the ratings of someone who is not stored."),
    ] = None


Pairs = Annotated[Several[PairAt], _or_one(PairAt)]
Views = Annotated[Several[View], _or_one(View)]
Ratings = Annotated[Several[Rating], _or_one(Rating)]
Items = Annotated[Several[Item], _or_one(Item)]
