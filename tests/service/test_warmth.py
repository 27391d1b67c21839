from filelock import FileLock

LOADED = "[cache]"  # How Numba's account of finding or storing a kernel begins.


def test_no_request_waits_for_a_kernel_once_the_server_is_ready(serve, tmp_path, films):
    settings = {"NUMBA_DEBUG_CACHE": "1", "PYTHONUNBUFFERED": "1"}
    server = serve(tmp_path / "shop.db", "--load", films, **settings).ready()
    server.restart()  # From the snapshot, so that no fit has warmed anything.

    with FileLock(tmp_path / "shop.db.snapshots" / ".lock"):  # Keeps a refit out of the output.
        for size in (1, 100):
            pairs = [{"user": f"new-{size}", "item": item} for item in range(size)]
            server.post("seen", pairs)
            server.post("ratings", [{**pair, "rating": 4} for pair in pairs])
            server.post("predict", pairs)
        server.post("items", {"item": 1, "genres": ["Noir"], "available": False})
        for by in ("next", "rating", "trending", "popular"):
            for wishes in ({"user": 1}, {"user": 1, "n": 1000}, {"history": {"3": 5, "4": 1}}):
                for filters in ({}, {"genres": ["Drama"], "exclude": [2]}, {"among": [5, 6]}):
                    server.post("recommend", {"by": by, **wishes, **filters})
        for path in ("timeline", "ratings"):
            server.get(path, user=1)
        server.get("explain", user=1, item=2)
        server.get("similar", item=2)
        server.get("items", q="the")
        server.post("deletions", {"users": [1], "ratings": [{"user": "new-1", "item": 0}]})
        before, _, after = server.output.partition("Ready at")
    assert LOADED in before
    assert LOADED not in after
