"""The usual names of columns. Case, accents, spaces and punctuation do not count."""

import re
import unicodedata
from functools import lru_cache

_ID = "(id|idx|index|key|no|nr|num|number|code|uuid)"
_USERS = ["user|u|usr", "customer|cust|client|reviewer|rater", "member|account|person|profile"]
_USERS += ["viewer|visitor|reader|listener|player|buyer|shopper|student|critic", "author"]
_ITEMS = ["item|i", "movie|film|product|prod", "book|anime|game|song|track|video|recipe|joke"]
_ITEMS += ["business|restaurant|hotel|place|article|content|course|show|album|app|listing|beer"]
_EVENTS = "(rating|rated|review|reviewed|created|creation|event|submitted|submission|posted)"

ROLES: dict[str, list[str]] = {
    "user": [
        *(f"({nouns}){suffix}" for nouns in _USERS for suffix in (_ID, "s?", "name")),
        f"{_ID}(user|customer|client)",
    ],
    "item": [
        *(f"({nouns}){_ID}" for nouns in _ITEMS[:2]),
        "items?|i|mid|pid",
        "asin|sku",
        *(f"({nouns}){_ID}" for nouns in _ITEMS[2:]),
        *(f"({nouns})s?" for nouns in _ITEMS[1:]),
        f"parentasin|isbn|isbn13|{_ID}(item|movie|product)",
    ],
    "rating": [
        "(your|my|user)?ratings?",
        "(your|my|user|star|review|book|movie|item|product|overall|customer)?"
        "(rating|score|stars?|rate|overall)(value|given|(outof)?[0-9]+(to[0-9]+)?)?",
        "grade|vote|mark|note|value|label|preference|r|rui",
    ],
    "time": [
        "(unix|epoch)?(timestamp|ts|tstamp)(utc|s|ms|us|ns)?|unix(review)?time|epoch(time)?",
        "date(and)?time(utc)?",
        f"{_EVENTS}(at|on|date|timestamp|datetime|ts)(utc)?|date{_EVENTS}",
        "date(utc)?",
        f"{_EVENTS}?time(utc|s|ms)?|when|at|day|dt|t",
        "created|submitted|posted|rated|reviewed",
        "(watched|updated|modified)(at|on|date)|date(watched|added|updated|read)",
    ],
    "clock": [f"{_EVENTS}?time(ofday)?"],
    "predicted": [
        "predicted(rating|score)?|predictions?|preds?|est|estimated?(rating)?|yhat|ypred",
        "scores?",
    ],
    "model": ["model(name)?", "algorithm|algo|method|system|recommender"],
    "id": [_ID],
    "title": [
        "(primary)?title",
        f"({'|'.join(_ITEMS)})(title|name)",
        "name",
        "originaltitle|movie|film|product",
    ],
    "genres": [f"({'|'.join(_ITEMS)})?{noun}" for noun in ("genres?", "categor(y|ies)", "tags?")]
    + ["class|maincategory|department"],
    "year": ["(release|start|movie)?year|yearofrelease"],
    "available": ["(is)?available|availability", "(is)?(instock|active)"],
    "imdb": [f"imdb{_ID}?|t?const", "imdb(url|link)"],
}
"""For each role that a column can play, patterns for its name, the most telling first."""


def plain(name: str) -> str:
    """A name without what does not count, or a remark in brackets or after a colon.

    >>> plain("User ID"), plain("Rating (1-5)"), plain("item_id:token")
    ('userid', 'rating', 'itemid')
    """
    bare = re.sub(r"(?<=\w)\s*[(\[:].*", "", unicodedata.normalize("NFKD", name[:100]))
    return "".join(filter(str.isalnum, bare)).casefold()


@lru_cache(maxsize=4096)
def ranks(name: str) -> dict[str, int]:
    """The roles that a name suggests, each with how telling it is: 0 is the most."""
    key = plain(name)
    matches = ((role, _pattern(role).fullmatch(key)) for role in ROLES)
    return {role: int(str(match.lastgroup)[1:]) for role, match in matches if match}


@lru_cache
def _pattern(role: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<r{rank}>{names})" for rank, names in enumerate(ROLES[role])))
