"""`python -m benchmarks.features` times every feature on every shape of data, in one table.

It has no targets: it is for finding what is out of proportion to its job.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path

import polars as pl

import palate
from benchmarks.oddities import SHAPES, write
from benchmarks.serving import call, refit, running
from benchmarks.timing import duration, seconds
from palate.evaluation.exhibits import Sheet
from palate.report import write_evaluation

Timings = Iterator[tuple[str, float]]
CALLS = 50
REQUESTS = (
    "GET predict user item",
    "GET explain user item",
    "GET recommend user",
    "GET similar item",
    "GET timeline user",
    "GET ratings user",
    "GET items q",
    "GET users q",
    "GET stats",
    "POST ratings user item rating",
    "POST seen user item",
    "POST items item available",
    "DELETE ratings user item",
    "DELETE users user",
)
once = partial(seconds, repeats=1)


def in_python(model: str, folder: Path) -> Timings:
    yield "read_ratings", once(lambda: palate.read_ratings(folder))
    yield "read_items", once(lambda: palate.read_items(folder))
    ratings, items = palate.read_ratings(folder), palate.read_items(folder)
    last = -max(len(ratings) // 100, 1)

    def report() -> None:
        write_evaluation(palate.evaluate(ratings, model, items=items), "", folder / "report.html")

    yield "evaluate, with a report", once(report)
    rec = palate.Recommender(model, scale=ratings.scale, items=items)
    yield "fit", once(lambda: rec.fit(ratings.take(slice(last))))
    yield "learn 1% more", once(lambda: rec.learn(ratings.take(slice(last, None))))
    yield "save", once(lambda: rec.save(folder / "model"))
    yield "load", once(lambda: palate.load(folder / "model"))

    pairs = ratings.take(slice(last, None)).to_frame()
    users = pairs["user"].sample(1000, with_replacement=True, seed=0)
    yield "predict_many, 1% of the pairs", once(lambda: rec.predict_many(pairs))
    yield "recommend_many, 1,000 users", once(lambda: rec.recommend_many(users))
    yield from _single_calls(rec, pairs.sample(CALLS + 1, with_replacement=True, seed=0))
    yield "refit, after forget", once(rec.refit)


def as_commands(model: str, folder: Path) -> Timings:
    ratings = pl.scan_csv(folder / "ratings.csv", infer_schema=False).tail(100).collect()
    ratings.write_csv(folder / "more.csv")
    user, item, *_ = ratings.row(0)
    for label, *words in (
        ("inspect", "."),
        ("fit", ".", "-o", "model", "--model", model),
        ("update", "model", "more.csv"),
        ("predict --explain", "model", user, item),
        ("recommend", "model", user),
        ("similar", "model", item),
        ("forget", "model", user),
    ):
        command = [sys.executable, "-m", "palate", *label.split(), *words]
        run = partial(subprocess.run, command, cwd=folder, capture_output=True, check=True)
        yield f"palate {label}", once(run)


def over_http(model: str, folder: Path) -> Timings:
    rows = pl.scan_csv(folder / "ratings.csv", infer_schema=False).tail(CALLS).collect().rows()
    serve = ("palate", "serve", "--model", model, "--db", str(folder / "palate.db"))
    with running(*serve, "--load", str(folder), "--port") as server:
        yield "palate serve --load, until ready", server.seconds_to_ready
    with running(*serve, "--port") as server:
        yield "a restart, until ready", server.seconds_to_ready

        def send(method: str, route: str, fields: list[str]) -> None:
            for user, item, *_ in rows:
                values = {"user": user, "item": item, "q": item, "rating": 3, "available": False}
                request = {field: values[field] for field in fields}
                place = "json" if method == "POST" else "params"
                call(method, f"{server.url}/v1/{route}", **{place: request})

        for method, route, *fields in map(str.split, REQUESTS):
            yield f"{method} {route}", once(partial(send, method, route, fields)) / len(rows)
        yield "POST refit, until it serves", once(partial(refit, server))


def _single_calls(rec: palate.Recommender, pairs: pl.DataFrame) -> Timings:
    genre, title, fresh = rec.catalog.genres[0], rec.title(pairs["item"][0]), count()
    yield "search, the first", once(lambda: rec.search(title))
    calls: dict[str, Callable[[str, str], object]] = {
        "search": lambda user, item: rec.search(rec.title(item)[:9]),
        "search, misspelt": lambda user, item: rec.search("x" + title[2:]),
        "predict": rec.predict,
        "explain": rec.explain,
        "timeline": lambda user, item: rec.timeline(user),
        "ratings of a user": lambda user, item: rec.ratings(user),
        "similar": lambda user, item: rec.similar(item),
        "recommend": lambda user, item: rec.recommend(user),
        "recommend, a genre": lambda user, item: rec.recommend(user, genres=genre),
        "recommend, page 10": lambda user, item: rec.recommend(user, offset=90),
        "recommend, by rating": lambda user, item: rec.recommend(user, by="rating"),
        "recommend, trending": lambda user, item: rec.recommend(user, by="trending"),
        "recommend, a guest": lambda user, item: rec.recommend(history={item: 5}),
        "rate": lambda user, item: rec.rate(user, f"new {next(fresh)}", 3),
        "rate again": lambda user, item: rec.rate(user, item, 1 + next(fresh) % 5),
        "seen": lambda user, item: rec.seen(user, f"new {next(fresh)}"),
        "update_items": lambda user, item: rec.update_items([{"item": item, "available": False}]),
        "unrate": rec.unrate,
        "forget": lambda user, item: rec.forget(user),
    }
    first, *rest = pairs.select("user", "item").rows()
    for name, use in calls.items():
        use(*first)
        yield name, once(lambda use=use: [use(*pair) for pair in rest]) / len(rest)


def main() -> None:
    interfaces = {"python": in_python, "command": as_commands, "http": over_http}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.features")
    parser.add_argument("--model", default="taste")
    parser.add_argument("--shape", action="append", choices=SHAPES)
    parser.add_argument("--through", action="append", choices=interfaces)
    arguments = parser.parse_args()

    def timed(shape: str) -> dict[str, float]:
        with tempfile.TemporaryDirectory() as scratch:
            write(*SHAPES[shape](), Path(scratch))
            chosen = (interfaces[name] for name in arguments.through or interfaces)
            return dict(row for run in chosen for row in run(arguments.model, Path(scratch)))

    sheet = Sheet(f"{arguments.model}, on simulated ratings")
    sheet.add("Work", timed("1k"))  # This run also compiles.
    for shape in arguments.shape or SHAPES:
        sheet.add(shape, map(duration, timed(shape).values()), "")
    print(sheet)


if __name__ == "__main__":
    main()
