"""`palate inspect`."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from palate.cli import terminal
from palate.cli.reading import Data, Items, Reading, catalog_for, with_reading

BAR_WIDTH = 40
SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", " ": "spaces", "spaces": "spaces"}


@with_reading
def inspect(
    reading: Reading, data: Data, items: Items = None, as_json: terminal.Json = False
) -> None:
    """Show what a file of ratings holds, and how it was understood."""
    from palate.data import mismatch_note
    from palate.data.overview import activity, histogram

    ratings = reading.ratings(data)
    facts: dict[str, Any] = ratings.summary() | {
        "reading": ratings.reading and asdict(ratings.reading),
        "catalog": None,
        "histogram": histogram(ratings),
        "activity": activity(ratings),
        "notes": list(ratings.notes),
    }
    if catalog := catalog_for(data, items, reading):
        facts["catalog"] = {"items": len(catalog), "genres": catalog.genres}
        if note := mismatch_note(ratings, catalog):
            terminal.note(note)
            facts["notes"].append(note)
    if as_json:
        terminal.show_json(facts)
        return
    for name, text in _described(facts):
        terminal.say(f"{name:11}{text}")
    _chart("Ratings by value", facts["histogram"])
    _chart("Ratings over time", facts["activity"])


def _described(facts: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    reading, catalog = facts["reading"], facts["catalog"]
    separator = reading["separator"]
    split = separator and f"split at {SEPARATORS.get(separator, separator)}"
    columns = (
        f"{role}: column {title}" if isinstance(title, int) else f'{role}: "{title}"'
        for role, title in reading["columns"].items()
    )
    left_out = (f"{count:,} {why}" for why, count in reading["left_out"].items() if count)
    low, high = facts["scale"]
    origin = "as stated" if reading["scale_stated"] else "from the ratings"

    yield "Source", reading["source"]
    yield "Format", ", ".join(filter(None, [reading["form"], reading["encoding"], split]))
    yield "Columns", ", ".join(columns)
    yield "Ratings", "{ratings:,} by {users:,} users of {items:,} items".format_map(facts)
    yield "Left out", ", ".join(left_out) or "no rows"
    yield "Scale", f"{low:g} to {high:g}, {origin}; the mean is {facts['mean']:.4g}"
    if facts["first"]:
        yield "Times", f"{facts['first']} to {facts['last']}, written as {reading['times']}"
    else:
        yield "Times", "none, so the rows are taken to be in time order"
    if catalog:
        yield "Catalogue", f"{catalog['items']:,} items in {len(catalog['genres']):,} genres"


def _chart(title: str, counts: Mapping[str, int]) -> None:
    if not counts:
        return
    block = terminal.printable("█").replace("?", "#")
    most, width = max(counts.values()), max(map(len, counts))
    terminal.say(f"\n{title}")
    for label, count in counts.items():
        bar = block * round(BAR_WIDTH * count / most)
        terminal.say(f"  {label:>{width}}  {count:>{len(f'{most:,}')},}  {bar}".rstrip())
