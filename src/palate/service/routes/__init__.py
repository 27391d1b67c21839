"""The HTTP interface, as one table. A handler takes the service, and what was asked."""

from collections.abc import Awaitable, Callable
from typing import Any, Literal, NamedTuple

from palate.service.routes import asking, changing, looking_up, operations


class Route(NamedTuple):
    """`access` is the key that it needs, if the service has keys."""

    method: str
    path: str
    handler: Callable[..., Awaitable[Any]]
    access: Literal["open", "read", "write"]


ROUTES = (
    Route("GET", "/v1/recommend", asking.recommend, "read"),
    Route("POST", "/v1/recommend", asking.recommend_for, "read"),
    Route("GET", "/v1/predict", asking.predict, "read"),
    Route("POST", "/v1/predict", asking.predict_many, "read"),
    Route("GET", "/v1/explain", asking.explain, "read"),
    Route("GET", "/v1/similar", asking.similar, "read"),
    Route("GET", "/v1/timeline", asking.timeline, "read"),
    Route("POST", "/v1/ratings", changing.rate, "write"),
    Route("POST", "/v1/seen", changing.see, "write"),
    Route("POST", "/v1/items", changing.update_items, "write"),
    Route("DELETE", "/v1/ratings", changing.unrate, "write"),
    Route("DELETE", "/v1/users", changing.forget, "write"),
    Route("POST", "/v1/deletions", changing.delete_many, "write"),
    Route("GET", "/v1/ratings", looking_up.list_ratings, "read"),
    Route("GET", "/v1/items", looking_up.search_items, "read"),
    Route("GET", "/v1/genres", looking_up.list_genres, "read"),
    Route("GET", "/v1/users", looking_up.search_users, "read"),
    Route("POST", "/v1/match", looking_up.match_export, "read"),
    Route("POST", "/v1/refit", operations.refit, "write"),
    Route("GET", "/v1/stats", operations.stats, "read"),
    Route("GET", "/metrics", operations.metrics, "read"),
    Route("GET", "/health/live", operations.live, "open"),
    Route("GET", "/health/ready", operations.ready, "open"),
)
