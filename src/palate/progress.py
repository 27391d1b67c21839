"""Progress on long work: a bar on a terminal, and a line in the log now and then elsewhere."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[float], None]
Watcher = Callable[[str, float | None], AbstractContextManager[Advance]]

BAR_DELAY = 1.0  # Seconds. Quicker work shows nothing.
LOG_INTERVAL = 10.0

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def task(description: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Announce some work. The context gives a function to call with each amount done."""
    watched = "ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty())
    return (_watcher.get() or (_bar if watched else _log))(description, total)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    """Pass the tasks that start in this context to `watcher` instead."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def _bar(description: str, total: float | None) -> Iterator[Advance]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    job = bar.add_task(escape(description), total=total)
    delay = threading.Timer(BAR_DELAY, bar.start)
    delay.start()
    try:
        yield lambda amount: bar.advance(job, amount)
    finally:
        delay.cancel()
        delay.join()
        bar.stop()


@contextmanager
def _log(description: str, total: float | None) -> Iterator[Advance]:
    done, due = 0.0, time.monotonic() + LOG_INTERVAL

    def advance(amount: float) -> None:
        nonlocal done, due
        done += amount
        if total and time.monotonic() > due:
            due = time.monotonic() + LOG_INTERVAL
            logging.getLogger("palate").info("%s: %.0f%%", description, 100 * done / total)

    yield advance
