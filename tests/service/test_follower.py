"""Several servers on one PostgreSQL database."""

import signal

from tests.databases import PASSWORD
from tests.service.servers import eventually
from tests.service.writers import Writers

RATING = {"user": "ann", "item": "heat", "rating": 4}


def test_two_servers_lose_nothing_when_one_is_killed_and_the_database_crashes(
    serve, cluster, films
):
    db = cluster.new_database()
    servers = [serve(db, "--load", films) for _ in range(2)]
    steady, unlucky = (server.ready() for server in servers)
    with Writers(steady, unlucky) as writers:
        writers.await_progress()
        unlucky.stop(signal.SIGKILL)
        unlucky.launch().ready()
        writers.await_progress()

        cluster.crash()
        try:
            refusal = steady.http.post("/v1/ratings", json=RATING)
            assert refusal.status_code == 503
            assert len(steady.get("recommend", user=1)["items"]) == 10
        finally:
            cluster.start()
        writers.await_progress()
        writers.await_progress()

    for server in servers:  # A write is answered only when all before it have been applied.
        eventually(lambda server=server: server.http.post("/v1/ratings", json=RATING).is_success)
        writers.check(server)
    for user in writers.acknowledged:
        assert steady.ratings(user) == unlucky.ratings(user)
    written = sum(len(steady.ratings(user)) for user in writers.acknowledged)
    assert steady.get("stats")["ratings"] == unlucky.get("stats")["ratings"] == 4001 + written
    assert PASSWORD not in steady.output + unlucky.output + refusal.text


def test_a_server_follows_items_and_erasures_even_if_it_slept_through_the_scrub(
    serve, cluster, user
):
    db = cluster.new_database()
    awake, asleep = [server.ready() for server in (serve(db), serve(db))]
    awake.rate(user, "heat", 5)
    awake.post("items", {"item": "heat", "title": "Heat"})
    eventually(lambda: asleep.get("items")["items"])
    assert asleep.ratings(user) == {"heat": 5}

    asleep.process.suspend()
    awake.delete("users", user=user)
    awake.rate("bob", "heat", 3)
    eventually(lambda: awake.get("stats")["refits"])
    asleep.process.resume()
    eventually(lambda: asleep.ratings("bob"))
    assert asleep.ratings(user) == {}
    assert asleep.rate("cy", "heat", 1)["accepted"] == 1
