"""How often a list of ten holds the item that its user goes on to like."""

from collections.abc import Iterator
from pathlib import Path

import palate
from benchmarks.timing import Row
from palate.data import find_items

HIT_RATES = {  # What must be reached, and the goal.
    "ml-100k": (0.21, 0.31),
    "ml-latest-small": (0.15, 0.2),
    "ml-1m": (0.16, 0.22),
    "movietweetings-100k": (0.18, 0.22),
    "amazon-ca": (0.042, 0.06),
}


def lists(data: str, folder: Path) -> Iterator[Row]:
    """On the data, and on each usual set that lies beside it."""
    beside = (Path(data).with_name(name) for name in HIT_RATES)
    for source in dict.fromkeys([*filter(Path.exists, beside), Path(data)]):
        found = palate.evaluate(
            str(source), "taste", items=find_items(str(source)), protocol="next"
        )
        ours, trending, popular = found.results
        others = f"trending {trending.hit_rate:.3f}, popular {popular.hit_rate:.3f}"
        targets = HIT_RATES.get(source.name, (None, None))
        yield Row(f"{source.name}, hit rate", "", others, ours.hit_rate, *targets, unit="")
        starts, rival = ours.visit_starts.hit_rate, trending.visit_starts.hit_rate
        if starts is not None:
            work = f"{source.name}, at the start of a visit"
            yield Row(work, "", f"trending {rival:.3f}", starts, None, unit="")
