"""Clients that keep writing, whatever happens to the servers, and note what was acknowledged."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.service.servers import PATIENCE, eventually

MOST_WRITES = 100_000


class Writers:
    """Each has a user of its own. The even ones send single ratings, and the odd ones lists."""

    def __init__(self, *servers, count=4):
        self.acknowledged = {f"writer-{number}": {} for number in range(count)}
        self._jobs = list(zip(self.acknowledged, itertools.cycle(servers), itertools.cycle((1, 5))))
        self._stop = threading.Event()

    def __enter__(self):
        self._pool = ThreadPoolExecutor(len(self._jobs))
        self._running = [self._pool.submit(self._write, *job) for job in self._jobs]
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._pool.shutdown()
        for writer in self._running:
            writer.result()

    def await_progress(self):
        """Wait until each has had another write acknowledged."""
        for ratings in self.acknowledged.values():
            before = len(ratings)
            eventually(lambda ratings=ratings, before=before: len(ratings) > before)

    def check(self, server):
        """The server has every acknowledged rating."""
        for user, ratings in self.acknowledged.items():
            assert ratings
            assert ratings.items() <= server.ratings(user).items()

    def _write(self, user, server, size):
        with httpx.Client(timeout=PATIENCE, trust_env=False) as http:
            for batch in range(MOST_WRITES):
                ratings = {f"{batch}.{row}": 1 + batch % 5 for row in range(size)}
                rows = [{"user": user, "item": i, "rating": r} for i, r in ratings.items()]
                try:
                    status = http.post(f"{server.url}/v1/ratings", json=rows).status_code
                except httpx.TransportError:
                    status = 503
                assert status in (200, 503)
                if status == 200:
                    self.acknowledged[user].update(ratings)
                if self._stop.wait(0.005 if status == 200 else 0.05):
                    return
