import pytest

from palate.store import Log, open_database
from tests.databases import cluster, new_database  # noqa: F401


@pytest.fixture
def new_log(new_database, request):  # noqa: F811
    def make():
        database = open_database(new_database())
        request.addfinalizer(database.close)
        with database.claimed():
            return Log(database, create=True)

    return make


@pytest.fixture
def log(new_log):
    return new_log()
