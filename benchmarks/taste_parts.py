"""`python -m benchmarks.taste_parts DATA...` shows what each part of `taste` is worth.

Nothing else is retuned, and the other parts make up for the loss as they can, so the figures do not
add up. A part is taken out by withholding data, or by replacing a constant or a step before the
kernels are compiled. Each variant therefore has a process and a kernel cache of its own.
"""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import palate
from palate.compiled import step
from palate.data import find_items
from palate.evaluation.exhibits import Sheet
from palate.models.taste.belief import lanes
from palate.models.taste.simd import filled


class Variant(NamedTuple):
    replaced: dict[str, Any] | None = None
    model: str = "taste"
    genres: bool = True
    times: bool = True


@step
def flat_slope(partner, mood):
    return lanes(1.0, mood, filled(0.0))


@step
def no_kinship(item, other):
    return 0.0


NO_MOODS = {"MOOD_VARIANCE": 1e-6}
NO_HEAD = {"HIDDEN_RATE": 0.0, "SHIFT_RATE": 0.0}  # It starts by correcting nothing.
WHOLE = "Nothing"
WITHOUT = {
    WHOLE: Variant(),
    "Refits": Variant(model="taste-online"),
    "Priors from who rated what": Variant({"PARTNER_RIDGE": 1e12}),
    "Factors": Variant({"slope": flat_slope}),
    "Moods": Variant(NO_MOODS),
    "Each one's own noise": Variant({"FACTOR_PRIOR": 1e12}),
    "The head": Variant(NO_HEAD),
    "Moods and the head": Variant(NO_MOODS | NO_HEAD),
    "Leanings": Variant({"LEANING_RATE": 0.0}),
    "Kinship": Variant({"kinship": no_kinship}),
    "Genres": Variant(genres=False),
    "Times": Variant(times=False),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.taste_parts")
    parser.add_argument("data", nargs="+", help="MovieLens folders or names")
    data = parser.parse_args().data

    errors = {}
    with tempfile.TemporaryDirectory() as caches:
        for part, variant in WITHOUT.items():
            os.environ["NUMBA_CACHE_DIR"] = str(Path(caches, part if variant.replaced else WHOLE))
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                errors[part] = np.array(process.submit(_errors_without, part, data).result())
    whole = errors.pop(WHOLE)
    sheet = Sheet("The rise in stream RMSE")
    sheet.add("Without", errors)
    for column, name in enumerate(data):
        rises = [each[column] - whole[column] for each in errors.values()]
        sheet.add(f"{Path(name).name} ({whole[column]:.4f})", rises, "+.4f")
    print(sheet)


def _errors_without(part: str, data: list[str]) -> list[float]:
    variant = WITHOUT[part]
    for name, value in (variant.replaced or {}).items():
        _replace_everywhere(name, value)

    def error(source: str) -> float:
        ratings, items = palate.read_ratings(source), find_items(source) if variant.genres else None
        if not variant.times:
            ratings = replace(ratings, times=np.full(len(ratings), np.nan))
        return palate.evaluate(ratings, variant.model, items=items)[0].rmse

    return [error(source) for source in data]


def _replace_everywhere(name: str, value: Any) -> None:
    modules = [each for path, each in sys.modules.items() if path.startswith("palate.models.taste")]
    holders = [module for module in modules if hasattr(module, name)]
    if not holders:
        raise LookupError(f"taste has no {name} to replace.")
    for module in holders:
        setattr(module, name, value)


if __name__ == "__main__":
    main()
