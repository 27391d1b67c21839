import subprocess
import sys
import time
from pathlib import Path

from palate.service import limits

GOOD = {"user": "ann", "item": "1", "rating": 4}
JSON = {"content-type": "application/json"}


def test_a_bad_body_gets_a_sentence_and_changes_nothing(shop):
    before = shop.get("stats")["position"]
    for body, problem in (
        ({**GOOD, "rating": "four"}, "rating: Input should be a valid number"),
        ({**GOOD, "rating": True}, "rating: Input should be a valid number"),
        ({"user": "ann", "item": "1"}, "rating: Field required"),
        ({**GOOD, "timestamp": 5}, "timestamp: Extra inputs"),
        ([GOOD, {**GOOD, "user": "x" * 257}], "1 to 256 characters"),
        ({**GOOD, "item": "a\0b"}, "is not an id"),
        ({**GOOD, "time": time.time() + 2 * limits.FUTURE_SECONDS}, "in the future"),
        ({**GOOD, "time": "soon"}, "is not a time"),
        ([GOOD] * (limits.LIST_LENGTH + 1), "at most 10000 items"),
    ):
        reply = shop.http.post("/v1/ratings", json=body)
        assert (reply.status_code, problem in reply.json()["detail"]) == (422, True), reply.text
    assert shop.get("stats")["position"] == before


def test_a_body_that_cannot_be_read_is_refused(shop):
    oversize = b" " * (limits.BODY_BYTES + 1)
    for content, headers, status in (
        (b"{", JSON, 400),
        (b"[" * 100_000, JSON, 400),
        (b'{"user": "a", "item": "b", "rating": NaN}', JSON, 400),
        (b'{"user": "\\ud800", "item": "b", "rating": 1}', JSON, 400),
        (b'{"user": "a", "item": "b", "rating": 1}', {"content-type": "text/plain"}, 415),
        (oversize, JSON, 413),
        (iter([oversize[:9], oversize]), JSON, 413),
    ):
        assert shop.http.post("/v1/ratings", content=content, headers=headers).status_code == status


def test_a_bad_query_gets_a_sentence(shop):
    for query, problem in (
        ("recommend?n=1001", "n: Input should be less than or equal to 1000"),
        ("recommend?by=luck", "by: Input should be 'next'"),
        ("recommend?genres=Drama", "genres: Extra inputs"),
        ("predict?user=a", "item: Field required"),
        ("predict?user=a&user=b&item=1", "user: give it once"),
        ("predict?user=%ff&item=1", "The query is not UTF-8"),
        ("ratings?user=a&cursor=x", "cursor: give"),
        ("predict?user&item=1", 'user: "" is not an id'),
        ("rating", "There is no such route"),
    ):
        reply = shop.http.get(f"/v1/{query}")
        assert reply.is_client_error
        assert reply.json()["detail"].startswith(problem)


def test_a_history_is_never_taken_for_the_name_of_a_file(shop, films):
    reply = shop.http.post("/v1/recommend", json={"history": str(films / "ratings.csv")})
    assert (reply.status_code, reply.json()["detail"][:8]) == (422, "history:")


def test_schemathesis_finds_no_server_error_and_no_reply_off_the_spec(serve, tmp_path, films):
    server = serve(tmp_path / "shop.db", "--load", films).ready()
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    run = subprocess.run(
        [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"),
            *("--checks", checks, "--phases", "examples,coverage,fuzzing"),
            *("--max-examples", "15", "--seed", "1", "--suppress-health-check", "all"),
            *("--request-timeout", "120"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.returncode == 0, run.stdout
    assert server.get("stats")["accuracy"]["n"] > 0, "no generated rating got through"
    assert "Traceback" not in server.output
