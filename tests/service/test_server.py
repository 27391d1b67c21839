import signal
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import FileLock

from tests.cli.conftest import palate  # noqa: F401
from tests.service.servers import eventually
from tests.service.writers import Writers


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def open_files(process):
    with suppress(psutil.NoSuchProcess):
        return [file.path for file in process.open_files()]
    return []


def test_twenty_kills_lose_no_acknowledged_rating_and_undo_no_erasure(serve, tmp_path, films):
    server = serve(tmp_path / "shop.db", "--load", films)
    snapshots, erased = Path(f"{server.db}.snapshots"), []

    def during_writes():
        return []

    def during_a_refit():
        """Once the refit has opened the log. The server's death must end it."""
        server.post("refit")
        (refit,) = eventually(server.process.children)
        eventually(lambda: has_ended(refit) or server.db in open_files(refit), pause=0.005)
        return [refit]

    def during_an_erasure():
        erased.append(len(erased) + 1)
        assert server.delete("users", user=erased[-1]) == {"deleted": 1}
        return during_a_refit()

    def during_a_snapshot():
        earlier = set(snapshots.iterdir())
        server.post("refit")
        refits = eventually(server.process.children)
        eventually(lambda: set(snapshots.iterdir()) - earlier, pause=0.0005)  # A draft is brief.
        with suppress(psutil.NoSuchProcess):
            refits[0].kill()
        return refits

    slow_moments = during_a_refit, during_an_erasure, during_a_snapshot
    with Writers(server) as writers:
        for moment in [during_writes] * 11 + [*slow_moments] * 3:
            server.ready()
            writers.await_progress()
            refits = moment()
            server.stop(signal.SIGKILL)
            eventually(lambda refits=refits: all(map(has_ended, refits)))
            server.launch()
    writers.check(server.ready())
    assert len(server.ratings("writer-1")) % 5 == 0, "half of a list was kept"
    assert list(map(server.ratings, erased)) == [{}] * 3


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
    server.process.rlimit(psutil.RLIMIT_FSIZE, (1000, usual[1]))  # Too little for a snapshot.
    server.post("refit")
    eventually(lambda: "palate_refit_failures_total 1" in server.http.get("/metrics").text)
    assert server.ratings("ann") == kept

    server.process.rlimit(psutil.RLIMIT_FSIZE, usual)
    server.rate("ann", "later", 4)
    server.stop(signal.SIGKILL)
    assert server.launch().ready().ratings("ann") == {**kept, "later": 4}


def test_an_export_of_a_running_server_restores_it(palate, serve, new_database, films, tmp_path):  # noqa: F811
    server = serve(new_database(), "--load", films).ready()
    server.rate("=ann", "007", 2.5)
    server.post("seen", {"user": "=ann", "item": 1})
    server.delete("users", user=1)
    assert palate("export", "--db", server.db, "-o", tmp_path / "backup").status == 0

    restored = serve(new_database(), "--load", tmp_path / "backup").ready()
    assert restored.get("stats")["ratings"] == server.get("stats")["ratings"]
    for path, query in (("ratings", {"user": "=ann"}), ("ratings", {"user": 2}), ("items", {})):
        assert restored.get(path, **query) == server.get(path, **query)
    assert restored.get("recommend", user="=ann", among=1)["items"] == []
    assert restored.rate(1, 1, 5, 1000) == {"accepted": 0, "ignored": 1}
