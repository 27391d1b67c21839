import uuid
from contextlib import ExitStack, closing

import pytest

from palate import simulate
from palate.data.simulator import write_folder
from tests.databases import cluster, new_database  # noqa: F401
from tests.service.servers import Server


@pytest.fixture(scope="session")
def films(tmp_path_factory):
    """A folder of simulated ratings, a few too few for a refit to be due."""
    folder = tmp_path_factory.mktemp("films")
    write_folder(*simulate(4000), folder)
    return folder


@pytest.fixture(scope="module")
def shop(new_database, films, tmp_path_factory):  # noqa: F811
    """A server that a module's tests share, each with users of its own."""
    with closing(
        Server(tmp_path_factory.mktemp("shop"), new_database(), "--load", films)
    ) as server:
        yield server.ready()


@pytest.fixture
def serve(tmp_path_factory):
    """Starts servers that last for one test."""
    with ExitStack() as stack:

        def start(db, *arguments, **keys):
            server = Server(tmp_path_factory.mktemp("server"), db, *arguments, **keys)
            return stack.enter_context(closing(server))

        yield start


@pytest.fixture
def user():
    return f"user-{uuid.uuid4().hex}"
