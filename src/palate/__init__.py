"""Palate: a recommender that learns from each rating the moment it arrives."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from palate.errors import InputError

if TYPE_CHECKING:
    from palate import models
    from palate.data import Catalog, Ratings, Scale, read_items, read_ratings
    from palate.data.simulator import simulate
    from palate.evaluation import evaluate
    from palate.recommender import Recommender, editing, load

__all__ = [
    "Catalog",
    "InputError",
    "Ratings",
    "Recommender",
    "Scale",
    "editing",
    "evaluate",
    "load",
    "models",
    "read_items",
    "read_ratings",
    "simulate",
]

# Names load on first use, so that `palate --help` does not wait for Numba and Polars.
_HOMES = {
    "Catalog": "data",
    "Ratings": "data",
    "Recommender": "recommender",
    "Scale": "data",
    "editing": "recommender",
    "load": "recommender",
    "evaluate": "evaluation",
    "read_items": "data",
    "read_ratings": "data",
    "simulate": "data.simulator",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("palate")
    if name == "models":
        return import_module("palate.models")
    if name in _HOMES:
        return getattr(import_module(f"palate.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'palate' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
