"""The service under wrk on loopback, beside an empty FastAPI route."""

import json
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import psutil
import requests

import palate
from benchmarks.timing import Row, duration

CONNECTIONS = 32
SECONDS = 5
UNKNOWN_READS = 1_000_000
LIST_LENGTH = 1000  # As in the script.
SCRIPT = Path(__file__).with_name("traffic.lua")


class Server(NamedTuple):
    process: psutil.Popen
    url: str
    seconds_to_ready: float


class Traffic(NamedTuple):
    """What a run of wrk found, and the CPU time that the server's own process took."""

    requests: int
    seconds: float
    p99: float
    cpu: float

    @property
    def rate(self) -> float:
        return self.requests / self.seconds

    def summary(self, rows: int = 1) -> str:
        return f"{rows * self.rate:,.0f}/s, {duration(self.cpu / self.requests / rows)} of CPU"


def http(data: str, folder: Path) -> Iterator[Row]:
    if not shutil.which("wrk"):
        sys.exit("The http part needs wrk. Install it, or choose other parts with --only.")
    _write_ids(palate.read_ratings(data), folder)
    serve = ("palate", "serve", "--db", str(folder / "bench.db"))
    drive = partial(_drive, folder)

    with running(*serve, "--load", data, "--port") as first:
        yield _start("first start, with --load", first)
    with running(*serve, "--port") as ours, running("benchmarks.empty_route") as empty:
        yield _start("restart", ours)

        def race(work: str, kind: str, must: float, goal: float, rows: int = 1) -> Iterator[Row]:
            theirs, rest = drive(empty, "empty"), drive(ours, kind)
            beside, ratio = f"empty route: {theirs.summary()}", rows * rest.rate / theirs.rate
            yield Row(work, rest.summary(rows), beside, ratio, must, goal)
            if rows == 1:
                busy = drive(ours, kind, partial(refit, ours))
                times = duration(busy.p99), f"at rest: {duration(rest.p99)}"
                yield Row(f"{work}, p99 in a refit", *times, busy.p99 / rest.p99, 5, ceiling=True)

        yield from race("predict", "predict", 0.7, 2)
        yield from race("recommend", "recommend", 0.5, 2)
        yield _growth(ours, partial(drive, ours, "unknown"))
        yield from race("single durable writes", "write", 0.3, 0.6)
        yield from race("ratings in lists of 1,000", "lists", 5, 20, LIST_LENGTH)


def _start(work: str, server: Server) -> Row:
    return Row(f"{work}, until ready", "", "", server.seconds_to_ready, None, unit=" s")


def _growth(server: Server, read: Callable[[], Traffic]) -> Row:
    read()  # The allocator's pools fill up first.
    before, count = server.process.memory_info().rss / 1e6, 0
    while count < UNKNOWN_READS:
        count += read().requests
    after = server.process.memory_info().rss / 1e6
    work, sizes = f"memory, {count:,} unknown ids", (f"{after:.1f} MB", f"before: {before:.1f} MB")
    return Row(work, *sizes, after - before, 1, unit=" MB", ceiling=True)


def refit(server: Server) -> None:
    """Ask for a refit, and wait until its model is the one that serves."""
    before = call("GET", f"{server.url}/v1/stats")["refits"]
    call("POST", f"{server.url}/v1/refit")
    while call("GET", f"{server.url}/v1/stats")["refits"] == before:
        time.sleep(0.2)


def _drive(
    folder: Path, server: Server, kind: str, wait: Callable[[], None] = lambda: time.sleep(SECONDS)
) -> Traffic:
    """Send requests of one kind until `wait` returns."""
    options = ("-t1", f"-c{CONNECTIONS}", "-d1h", "--timeout=60s", f"--script={SCRIPT}")
    command = ["wrk", *options, server.url, "--", kind, str(folder)]
    before = sum(server.process.cpu_times()[:2])
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
        try:
            wait()
        finally:
            wrk.send_signal(signal.SIGINT)
        count, failed, seconds, p99 = map(float, wrk.communicate()[0].split()[-4:])
    if failed:
        sys.exit(f"{failed:,.0f} of {count:,.0f} {kind} requests failed.")
    return Traffic(int(count), seconds, p99, sum(server.process.cpu_times()[:2]) - before)


@contextmanager
def running(*command: str) -> Iterator[Server]:
    """Run a module whose last argument is a port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, start = f"http://127.0.0.1:{port}", time.perf_counter()
    with psutil.Popen([sys.executable, "-m", *command, str(port)]) as process:
        try:
            while not _is_ready(url):
                if process.poll() is not None:
                    sys.exit(f"{command[0]} did not start.")
                time.sleep(0.05)
            yield Server(process, url, time.perf_counter() - start)
        finally:
            if process.poll() is None:
                process.terminate()


def _is_ready(url: str) -> bool:
    try:
        call("GET", f"{url}/health/ready")
    except requests.RequestException:
        return False
    return True


def call(method: str, url: str, **request: object) -> dict[str, object]:
    with requests.Session() as session:
        session.trust_env = False  # A proxy has no part in loopback.
        reply = session.request(method, url, timeout=60, **request)
    reply.raise_for_status()
    return reply.json()


def _write_ids(ratings: palate.Ratings, folder: Path) -> None:
    for name, ids in (("users", ratings.user_ids), ("items", ratings.item_ids)):
        (folder / name).write_text("".join(f"{json.dumps(id_)} {quote(id_)}\n" for id_ in ids))
