import pytest

from palate import InputError
from palate.service.guard import READ_KEY, WRITE_KEY, Guard
from palate.service.routes import ROUTES

RATING = {"user": "ann", "item": "1", "rating": 4}


def test_a_page_on_another_origin_can_neither_read_nor_write(shop, user):
    port = shop.url.rpartition(":")[2]
    for headers in (
        {"origin": "https://elsewhere.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
        {"host": f"rebound.example:{port}", "sec-fetch-site": "same-origin"},
    ):
        read = shop.http.get("/v1/stats", headers=headers)
        write = shop.http.post("/v1/ratings", json={**RATING, "user": user}, headers=headers)
        assert (read.status_code, write.status_code) == (403, 403), headers
    assert shop.ratings(user) == {}
    for headers in ({"origin": shop.url}, {"host": f"localhost:{port}"}, {"host": f"[::1]:{port}"}):
        assert shop.http.get("/v1/stats", headers=headers).status_code == 200


def test_keys_guard_every_route_but_health_and_one_can_only_read(serve, tmp_path):
    server = serve(tmp_path / "shop.db", **{WRITE_KEY: "to-write", READ_KEY: "to-read"}).ready()

    def refusals(key):
        headers = {"authorization": f"Bearer {key}"} if key else {}
        replies = {
            (method, path): server.http.request(method, path, headers=headers).status_code
            for method, path, *_ in ROUTES
        }
        return {route for route, status in replies.items() if status in (401, 403)}

    guarded = {route[:2] for route in ROUTES if not route.path.startswith("/health")}
    questions = {("POST", f"/v1/{name}") for name in ("predict", "recommend", "match")}
    assert refusals(None) == refusals("to-writ") == guarded
    assert refusals("to-read") == {route for route in guarded if route[0] != "GET"} - questions
    assert refusals("to-write") == set()
    assert server.http.get("/v1/stats", headers={"x-api-key": "to-read"}).status_code == 200
    assert server.stop() == 0
    assert "to-" not in server.output


@pytest.mark.parametrize(
    ("host", "keys"),
    [
        ("0.0.0.0", {}),
        ("", {}),
        ("::", {WRITE_KEY: " "}),
        ("127.0.0.1", {READ_KEY: "k"}),
        ("127.0.0.1", {READ_KEY: "k", WRITE_KEY: "k"}),
    ],
)
def test_a_setup_that_would_leave_writes_open_is_refused(monkeypatch, host, keys):
    for name in (WRITE_KEY, READ_KEY):
        monkeypatch.setenv(name, keys.get(name, ""))
    with pytest.raises(InputError, match=WRITE_KEY):
        Guard(host)
