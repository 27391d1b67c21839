"""`palate inspect`."""

from palate.cli import terminal
from palate.cli.reading import Data, Reading, with_reading


@with_reading
def inspect(reading: Reading, data: Data, as_json: terminal.Json = False) -> None:
    """Show what a file of ratings holds, and how it was understood."""
    summary = reading.ratings(data).summary()
    if as_json:
        terminal.show_json(summary)
        return
    for name, value in summary.items():
        terminal.say(f"{name:8} {value}")
