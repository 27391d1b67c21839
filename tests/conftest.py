import os
from pathlib import Path

import pytest
from hypothesis import settings

# Seeded and quick. The first example pays for compiling, so there is no deadline.
settings.register_profile("palate", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("palate")

SHARED = Path(__file__).parents[2] / "shared"


def require(present, reason):
    """Skip a test that lacks something, except in CI, where nothing may be missing."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    """The folder of real ratings (`data/`) and sample files (`inputs/`) beside the checkout."""
    require(SHARED.is_dir(), "needs the real data in ../shared, which may not be redistributed")
    return SHARED
