"""How long work reports its progress, with no knowledge of who is watching."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[float], None]
Watcher = Callable[[str, float | None], AbstractContextManager[Advance]]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def task(description: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Announce some work. The context gives a function to call with each amount done."""
    watcher = _watcher.get()
    return watcher(description, total) if watcher else nullcontext(lambda _: None)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    """Pass the tasks that start in this context to `watcher`."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
