"""What to say when a command needs more than the base install."""

from collections.abc import Iterator
from contextlib import contextmanager

from palate.errors import InputError


@contextmanager
def needing_extra() -> Iterator[None]:
    """Turn a missing library into advice."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"This needs {error.name}, from Palate's serve extra. In its folder, run: "
            'pip install ".[serve]"'
        ) from error
