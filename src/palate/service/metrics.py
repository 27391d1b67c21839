"""Prometheus metrics. Labels come from the table of routes, and never from a request."""

import math
from collections.abc import Iterator
from functools import cache

from prometheus_client import CollectorRegistry, Histogram, Metric, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from palate.service.live import Service

REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)
REQUESTS = Histogram(
    "palate_request_seconds",
    "Time spent on requests.",
    ["method", "route", "status"],
    buckets=(0.0001, 0.0005, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5),
    registry=REGISTRY,
)


@cache
def timings(method: str, route: str, status: int) -> Histogram:
    return REQUESTS.labels(method, route, status)


class Vitals(Collector):
    """Reads the service when it is scraped, so that requests pay nothing for these."""

    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[Metric]:
        follower, refits = self._service.follower, self._service.refits
        score = follower.accuracy.score()
        for name, count in self._service.recommender.counts().items():
            yield GaugeMetricFamily(f"palate_{name}", f"How many {name} the model holds.", count)
        for name, meaning, level in (
            ("mae", "Mean absolute error on new ratings.", score.mae),
            ("rmse", "Root mean squared error on new ratings.", score.rmse),
            ("log_position", "The last entry applied.", follower.replica.place.position),
            ("database_up", "0 while a shared database is away.", follower.connected),
            ("refitting", "1 during a refit.", refits.running),
            ("erasure_pending", "1 until deleted rows are scrubbed.", follower.replica.unscrubbed),
        ):
            yield GaugeMetricFamily(f"palate_{name}", meaning, math.nan if level is None else level)
        for name, meaning, total in (
            ("scored_ratings", "New ratings that were predicted first.", score.n),
            ("refits", "Refits done.", refits.done),
            ("refit_failures", "Refits that failed.", refits.failed),
        ):
            yield CounterMetricFamily(f"palate_{name}", meaning, total)
