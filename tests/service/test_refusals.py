"""What `palate serve` and `palate export` will not start on."""

import subprocess
import sys
from contextlib import closing

import pytest

from palate.service.guard import WRITE_KEY
from palate.store import Change, Kind, Log, open_database
from palate.store.log import FACTS
from tests.cli.conftest import palate  # noqa: F401
from tests.databases import PASSWORD

EXTRAS = ["fastapi", "orjson", "psycopg", "sqlalchemy", "starlette", "uvicorn"]


@pytest.fixture
def refusal(palate):  # noqa: F811
    """Runs a command that must be refused, and gives all that it said."""

    def run(command, *arguments):
        rest = ("--port", 0) if command == "serve" else ("-o", "backup")
        outcome = palate(command, *rest, *arguments)
        assert outcome.status == 2
        return outcome.out + outcome.err

    return run


@pytest.fixture
def log(new_database):
    with closing(open_database(new_database())) as database:
        with database.claimed():
            log = Log(database, create=True)
        yield log


def without(modules, *arguments):
    """Run the command as if these were not installed."""
    code = f"import sys; sys.modules.update(dict.fromkeys({modules})); import palate.__main__"
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_a_second_server_on_one_file_or_port_is_refused(refusal, serve, tmp_path):
    server = serve(tmp_path / "shop.db")
    (tmp_path / "link.db").symlink_to(server.db)
    assert "Another server is using link.db" in refusal("serve", "--db", "link.db")
    assert "cannot listen" in refusal("serve", "--port", server.url.split(":")[-1])


def test_an_address_that_others_can_reach_needs_a_key(refusal, monkeypatch, tmp_path):
    monkeypatch.delenv(WRITE_KEY, raising=False)
    assert WRITE_KEY in refusal("serve", "--host", "0.0.0.0")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", ["serve", "export"])
def test_a_database_of_a_newer_format_is_refused(refusal, log, command):
    with log.database.writing() as connection:
        connection.execute(FACTS.update().where(FACTS.c.name == "format").values(value="2"))
    said = refusal(command, "--db", log.database.address)
    assert "has format version 2, and this Palate reads 1. Upgrade Palate." in said


def test_the_demo_is_not_mixed_with_real_ratings(refusal, log):
    log.append([Change(Kind.RATE, [["ann", "heat", 4.0, 1e9]])])
    assert "would mix" in refusal("serve", "--demo", "--db", log.database.address)
    assert log.head().position == 1


def test_a_file_that_is_no_database_is_left_as_it_was(refusal, tmp_path):
    (tmp_path / "ratings.csv").write_text(text := "user,item,rating\n" + "ann,heat,4\n" * 99)
    assert "not a database" in refusal("serve", "--db", "ratings.csv")
    assert (tmp_path / "ratings.csv").read_text() == text


@pytest.mark.parametrize("command", ["serve", "export"])
def test_no_failure_to_connect_shows_the_password(refusal, cluster, command):
    good = cluster.address
    for address in (
        good.replace(PASSWORD, f"{PASSWORD}/#?%40"),
        good.replace(f":{PASSWORD}", "") + f"?password=not-{PASSWORD}",
        good + "-missing",
        good + "?no_such_option=1",
        good + "?connect_timeout=soon",
    ):
        said = refusal(command, "--db", address)
        assert "cannot be used" in said
        assert PASSWORD not in said


def test_without_an_extra_its_commands_say_what_to_install_and_others_work(films, tmp_path):
    for arguments, hidden, extra in (
        (["serve", "--db", tmp_path / "shop.db"], EXTRAS, "serve"),
        (["export", "-o", tmp_path / "out"], EXTRAS, "serve"),
        (["export", "-o", tmp_path / "out", "--db", "postgresql:///shop"], ["psycopg"], "postgres"),
    ):
        run = without(hidden, *arguments)
        assert (run.returncode, f'pip install ".[{extra}]"' in run.stderr) == (2, True), run.stderr
    assert without(EXTRAS, "fit", films, "-o", tmp_path / "model").returncode == 0
