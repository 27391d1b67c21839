from pathlib import Path

from palate.store import Log, open_database
from tests.service.servers import eventually
from tests.service.writers import Writers


def on_disk(server):
    """Every byte of the snapshots, of SQLite's files, and of the log's rows."""
    folders = [server.folder, *([] if "://" in server.db else [Path(server.db).parent])]
    files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    assert any(file.suffix == ".palate" for file in files)
    found = b"".join(file.read_bytes() for file in files)
    log = Log(open_database(server.db))
    rows = str(list(log.entries(0, log.head().position)))
    log.database.close()
    return found + rows.encode()


def test_a_refit_comes_when_due_and_keeps_the_ratings_that_arrive_during_it(
    serve, new_database, films
):
    server = serve(new_database(), "--load", films).ready()
    assert server.get("stats")["refitting"] is False
    with Writers(server) as writers:
        eventually(lambda: server.get("stats")["refits"])
        writers.await_progress()
    writers.check(server)
    stats, written = server.get("stats"), sum(map(len, writers.acknowledged.values()))
    assert (stats["ratings"], stats["accuracy"]["n"]) == (4000 + written, written)


def test_an_erased_user_leaves_the_disk_and_a_repeated_load_does_not_bring_them_back(
    serve, new_database, user, tmp_path
):
    rows = [
        f"{who},{item},{1 + item % 5},{1000 + item}" for item in range(300) for who in (user, 1)
    ]
    (tmp_path / "mine.csv").write_text("\n".join(["user,item,rating,time", *rows, ""]))
    server = serve(new_database(), "--load", tmp_path / "mine.csv").ready()
    server.rate(user, "live", 4)
    server.post("seen", {"user": user, "item": "viewed"})
    assert user.encode() in on_disk(server)

    server.post("deletions", {"users": [user], "ratings": [{"user": 1, "item": 0}]})
    eventually(lambda: server.get("stats")["refits"])
    assert server.rate(user, "retried", 4, 1000)["ignored"] == 1
    assert user.encode() not in on_disk(server)

    with (tmp_path / "mine.csv").open("a") as file:
        file.write("2,0,3,5000\n")
    assert server.restart().get("stats")["ratings"] == 299 + 1
    assert user.encode() not in on_disk(server)
