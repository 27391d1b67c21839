"""How time and memory grow, on simulated ratings."""

import resource
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import palate
from benchmarks.speed import reading
from benchmarks.timing import Row, duration, seconds
from palate.data import find_items, simulator

SMALL, LARGE, ITEMS = 2_000_000, 20_000_000, 27_000
MODELS = ("blend", "itfa", "taste-online", "taste")
HUGE_ACCOUNT = 100_000


def growth(data: str, folder: Path) -> Iterator[Row]:
    for size in (SMALL, LARGE):
        start = time.perf_counter()
        simulator.write_folder(*palate.simulate(size, items=ITEMS), folder / str(size))
    elapsed = time.perf_counter() - start
    yield Row(
        "simulate 20M, and write them", duration(elapsed), "", elapsed, 60, unit=" s", ceiling=True
    )
    yield reading(folder / str(LARGE) / "ratings.csv", LARGE)

    for model in MODELS:
        # A process for each, so that the peak memory is its own.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            small, large, peak = process.submit(_file_to_score, model, folder).result()
        work, times = f"{model}, 20M simulated", (duration(large), f"at 2M: {duration(small)}")
        yield Row(f"{work}, a rating", *times, large / small, 1.5, ceiling=True)
        yield Row(f"{work}, peak memory", "", "", peak, 3, unit=" GB", ceiling=True)


def shapes(data: str, folder: Path) -> Iterator[Row]:
    """One huge account, and a huge catalogue, each beside ordinary data."""
    ordinary, items = palate.simulate(HUGE_ACCOUNT, items=2 * HUGE_ACCOUNT)
    huge, _ = palate.simulate(HUGE_ACCOUNT, users=1, items=2 * HUGE_ACCOUNT)
    for model in MODELS:
        one, many = (
            seconds(lambda r=r, m=model: palate.evaluate(r, m, items=items))
            for r in (huge, ordinary)
        )
        work = f"{model}, 100,000 ratings by one user"
        yield Row(work, duration(one), f"by many: {duration(many)}", one / many, None)

    usual = _one_list(palate.read_ratings(data), find_items(data))
    vast = _one_list(*palate.simulate(5_000_000, items=1_000_000))
    work = "recommend, 1M simulated items"
    yield Row(
        work, duration(vast), f"on the data: {duration(usual)}", vast / usual, 5, ceiling=True
    )


def _one_list(ratings: palate.Ratings, items: palate.Catalog | None) -> float:
    rec = palate.Recommender(items=items).fit(ratings)
    users = rec.users().sample(5000, with_replacement=True, seed=0).to_list()
    return seconds(lambda: sum(len(rec.recommend(user)) for user in users)) / len(users)


def _file_to_score(model: str, folder: Path) -> tuple[float, float, float]:
    def per_rating(size: int, repeats: int) -> float:
        data = folder / str(size)
        return (
            seconds(lambda: palate.evaluate(data, model, items=find_items(data)), None, repeats)
            / size
        )

    small, large = per_rating(SMALL, 3), per_rating(LARGE, 2)
    return small, large, peak_gigabytes()


def peak_gigabytes(process: int | str = "self") -> float:
    status = Path(f"/proc/{process}/status")
    if status.exists():  # Linux carries the other figure over from the parent process.
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e9
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e9
