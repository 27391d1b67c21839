import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import FileLock

from tests.service.servers import eventually
from tests.service.writers import Writers


def palate(*arguments, hiding=()):
    """Run the command, as if the modules in `hiding` were not installed."""
    code = f"import sys; sys.modules.update(dict.fromkeys({hiding})); import palate.__main__"
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, timeout=120)


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_twenty_kills_lose_no_acknowledged_rating(serve, tmp_path, films):
    server = serve(tmp_path / "shop.db", "--load", films)
    snapshots = Path(f"{server.db}.snapshots")

    def during_writes():
        return []

    def during_a_refit():
        server.post("refit")
        return eventually(server.process.children)

    def during_a_snapshot():
        earlier = set(snapshots.iterdir())
        refitters = during_a_refit()
        eventually(lambda: set(snapshots.iterdir()) - earlier, pause=0.0005)  # A draft is brief.
        return refitters

    with Writers(server) as writers:
        for moment in [during_writes, during_a_refit] * 8 + [during_a_snapshot] * 4:
            server.ready()
            writers.await_progress()
            refitters = moment()
            server.stop(signal.SIGKILL)
            eventually(lambda refitters=refitters: all(map(is_gone, refitters)))
            server.launch()
    writers.check(server.ready())
    assert len(server.ratings("writer-1")) % 5 == 0, "half of a list was kept"


def test_it_is_live_before_it_is_ready_and_stops_cleanly_under_writes(serve, new_database):
    server = serve(new_database())
    assert server.http.get("/health/live").status_code == 200
    eventually(lambda: server.http.get("/health/ready").status_code == 200)
    assert server.get("stats")["scale"] == [1, 5]
    with Writers(server) as writers:
        writers.await_progress()
        assert server.stop() == 0
    assert server.output.splitlines()[-1] == "Stopped."
    writers.check(server.launch().ready())


def test_it_is_not_ready_while_its_model_is_being_restored(serve, tmp_path):
    snapshots = tmp_path / "shop.db.snapshots"
    snapshots.mkdir()
    with FileLock(snapshots / ".lock"):
        server = serve(tmp_path / "shop.db")
        paths = ("/health/live", "/health/ready", "/v1/stats")
        assert [server.http.get(path).status_code for path in paths] == [200, 503, 503]
        assert server.stop() == 0


def test_a_full_disk_gives_503_and_loses_nothing(serve, tmp_path):
    server = serve(tmp_path / "shop.db").ready()
    usual = server.process.rlimit(psutil.RLIMIT_FSIZE)
    server.process.rlimit(psutil.RLIMIT_FSIZE, (200_000, usual[1]))
    replies = [
        server.http.post("/v1/ratings", json={"user": "ann", "item": item, "rating": 3})
        for item in range(100)
    ]
    kept = {str(item): 3 for item, reply in enumerate(replies) if reply.status_code == 200}
    assert {reply.status_code for reply in replies} == {200, 503}
    assert server.ratings("ann") == kept

    server.process.rlimit(psutil.RLIMIT_FSIZE, usual)
    server.rate("ann", "later", 4)
    server.stop(signal.SIGKILL)
    assert server.launch().ready().ratings("ann") == {**kept, "later": 4}


def test_an_export_of_a_running_server_restores_it(serve, new_database, films, tmp_path):
    server = serve(new_database(), "--load", films).ready()
    server.rate("=ann", "007", 2.5)
    server.post("seen", {"user": "=ann", "item": 1})
    server.delete("users", user=1)
    assert palate("export", "--db", server.db, "-o", tmp_path / "backup").returncode == 0

    restored = serve(new_database(), "--load", tmp_path / "backup").ready()
    assert restored.get("stats")["ratings"] == server.get("stats")["ratings"]
    for path, query in (("ratings", {"user": "=ann"}), ("ratings", {"user": 2}), ("items", {})):
        assert restored.get(path, **query) == server.get(path, **query)
    assert restored.get("recommend", user="=ann", among=1)["items"] == []
    assert restored.rate(1, 1, 5, 1000) == {"accepted": 0, "ignored": 1}


def test_a_second_server_on_one_file_or_port_is_refused(serve, tmp_path):
    server = serve(tmp_path / "shop.db")
    (tmp_path / "link.db").symlink_to(server.db)
    same_file = palate("serve", "--db", tmp_path / "link.db", "--port", 0)
    same_port = palate("serve", "--db", tmp_path / "b.db", "--port", server.url.split(":")[-1])
    assert (same_file.returncode, same_port.returncode) == (2, 2)
    assert "Another server is using" in same_file.stderr
    assert "cannot listen" in same_port.stderr


def test_without_an_extra_the_commands_say_what_to_install(tmp_path):
    for arguments, hidden, extra in (
        (["serve", "--db", tmp_path / "shop.db"], "uvicorn", "serve"),
        (["export", "-o", tmp_path / "out"], "sqlalchemy", "serve"),
        (["export", "-o", tmp_path / "out", "--db", "postgresql:///shop"], "psycopg", "postgres"),
    ):
        run = palate(*arguments, hiding=[hidden])
        assert (run.returncode, f'pip install ".[{extra}]"' in run.stderr) == (2, True), run.stderr
