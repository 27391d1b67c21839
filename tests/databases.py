"""Real databases for the tests: an SQLite file, or a PostgreSQL cluster of their own."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg
import pytest

from tests.conftest import require

PASSWORD = "sesame-4f1c"


class Cluster:
    """PostgreSQL on a loopback port. It will not run as root, so root runs it as nobody."""

    def __init__(self, programs):
        self._programs, self._folder = programs, Path(tempfile.mkdtemp())
        self._user = "nobody" if os.geteuid() == 0 else None
        (self._folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self._folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        self.address = f"postgresql://palate:{PASSWORD}@127.0.0.1:{self._port}/postgres"
        self._run("initdb", "-U", "palate", "-A", "password", "--pwfile=password", "--no-sync")

    def start(self):
        # With no fsync, what was committed still outlives a crash of the server alone.
        options = f"-F -p {self._port} -h 127.0.0.1 -k {self._folder}"
        self._run("pg_ctl", "start", "--wait", "-l", "log", "-o", options)

    def crash(self):
        self._run("pg_ctl", "stop", "--wait", "-m", "immediate")

    def remove(self):
        self.crash()
        shutil.rmtree(self._folder)

    def new_database(self):
        """An empty schema. A whole database is hundreds of files, which are slow to remove."""
        name, address = f"s{uuid.uuid4().hex}", f"{self.address}?options=-csearch_path%3D"
        with psycopg.connect(self.address, autocommit=True) as connection:
            connection.execute(f"CREATE SCHEMA {name}")
        return address + name

    def _run(self, program, *arguments):
        subprocess.run(
            [self._programs / program, "-D", "data", *arguments],
            cwd=self._folder,
            user=self._user,
            check=True,
            stdout=subprocess.DEVNULL,
        )


@pytest.fixture(scope="session")
def cluster():
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    require(found, "needs PostgreSQL's initdb")
    running = Cluster(Path(found).resolve().parent)
    running.start()
    yield running
    running.remove()


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def new_database(request, tmp_path_factory):
    """Gives the address of an empty database. The test runs once for each kind."""
    if request.param == "postgres":
        return request.getfixturevalue("cluster").new_database
    return lambda: str(tmp_path_factory.mktemp("sqlite") / "shop.db")
