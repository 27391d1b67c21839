import time

import pytest
from prometheus_client.parser import text_string_to_metric_families

import palate

AT = 2e9


def test_http_gives_the_answers_that_python_does(serve, new_database, films):
    server = serve(new_database(), "--load", films).ready()
    rec = palate.Recommender(items=films / "movies.csv").fit(films)
    for item, stars, at in (("3", 5, 1.7e9), ("9", 1, 1.7e9 + 5)):
        rec.rate("ann", item, stars, at)
        server.rate("ann", item, stars, at)

    def listed(found):
        return {"items": [each._asdict() for each in found]}

    pair = {"user": "ann", "item": 7, "at": AT}
    assert server.get("predict", **pair) == rec.predict(**pair)._asdict()
    assert server.get("explain", **pair) == rec.explain(**pair)._asdict()
    assert server.post("predict", [pair, {**pair, "user": "nobody"}])["predictions"] == [
        rec.predict(**pair)._asdict(),
        rec.predict("nobody", 7, AT)._asdict(),
    ]
    wishes = {"user": "ann", "n": 5, "offset": 1, "exclude": [1, 2], "by": "rating", "at": AT}
    expected = listed(rec.recommend(**wishes, genres=["Drama", "Crime"]))
    assert len(expected["items"]) == 5
    assert server.get("recommend", **wishes, genre=["Drama", "Crime"]) == expected
    assert server.post("recommend", {**wishes, "genres": ["Drama", "Crime"]}) == expected
    guest = {"history": {"3": 5, rec.title(9): 1}, "among": list(range(50)), "at": AT}
    assert server.post("recommend", guest) == listed(rec.recommend(**guest))
    assert server.get("similar", item=3, n=4) == listed(rec.similar(3, 4))
    cycles = server.get("timeline", user=1)["cycles"]
    assert [(c["mean"], c["genres"]) for c in cycles] == [c[-2:] for c in rec.timeline(1)]


def test_the_next_read_reflects_a_rating_or_a_view(shop, user):
    first, second = (found["item"] for found in shop.get("recommend", user=user, n=2)["items"])
    assert shop.rate(user, first, 5) == {"accepted": 1, "ignored": 0}
    shop.post("seen", {"user": user, "item": second})
    listed = {found["item"] for found in shop.get("recommend", user=user, n=1000)["items"]}
    assert listed
    assert not listed & {first, second}
    assert shop.ratings(user) == {first: 5}


@pytest.mark.parametrize("at", [None, "2021-01-09T08:30:00Z"])
def test_a_retried_write_counts_once(shop, user, at):
    before = shop.get("stats")
    for _ in range(3):
        shop.rate(user, 1, 5, at)
    after = shop.get("stats")
    assert after["ratings"] == before["ratings"] + 1
    assert after["accuracy"]["n"] == before["accuracy"]["n"] + 1


def test_a_retry_changes_no_prediction(shop, user):
    rows = [{"user": user, "item": item, "rating": 5, "time": 1.7e9} for item in range(50)]
    shop.post("ratings", rows)
    before = shop.get("explain", user=user, item=99, at=AT)
    shop.post("ratings", rows)
    assert shop.get("explain", user=user, item=99, at=AT) == before


def test_asking_about_unknown_ids_stores_nothing(shop, user):
    before = shop.get("stats")
    assert shop.get("predict", user=user, item=user)["basis"] == "neither"
    assert len(shop.get("recommend", user=user, exclude=user)["items"]) == 10
    assert shop.get("similar", item=user) == {"items": []}
    assert shop.get("timeline", user=user) == {"cycles": []}
    after = shop.get("stats")
    assert all(after[name] == before[name] for name in ("users", "items", "position"))


def test_a_late_retry_undoes_neither_a_correction_nor_a_deletion(shop, user):
    shop.rate(user, 1, 5, 1000)
    shop.rate(user, 1, 2, 2000)
    shop.rate(user, 1, 5, 1000)
    assert shop.ratings(user) == {"1": 2}
    assert shop.delete("ratings", user=user, item=1) == {"deleted": 1}
    assert shop.rate(user, 1, 2, 2000) == {"accepted": 0, "ignored": 1}
    assert shop.ratings(user) == {}
    shop.rate(user, 1, 4, 2001)
    assert shop.ratings(user) == {"1": 4}


def test_a_write_with_no_time_wins_over_one_from_a_fast_clock(shop, user):
    shop.rate(user, 1, 5, time.time() + 3600)
    shop.rate(user, 1, 2)
    assert shop.ratings(user) == {"1": 2}
    shop.delete("users", user=user)
    shop.rate(user, 1, 3)
    assert shop.ratings(user) == {"1": 3}


def test_a_list_with_one_bad_row_is_refused_whole(shop, user):
    rows = [{"user": user, "item": item, "rating": stars} for item, stars in ((1, 4), (2, 9))]
    reply = shop.http.post("/v1/ratings", json=rows)
    assert reply.status_code == 422
    assert reply.json()["detail"].startswith("[1].rating: 9 is outside the scale 1 to 5")
    assert shop.ratings(user) == {}


def test_deletions_can_be_sent_in_bulk(shop, user):
    users = [f"{user}-{number}" for number in range(3)]
    shop.post("ratings", [{"user": u, "item": item, "rating": 3} for u in users for item in (1, 2)])
    pairs = [{"user": users[0], "item": item} for item in (1, 99)]
    assert shop.post("deletions", {"ratings": pairs, "users": users[1:]}) == {"deleted": 3}
    assert list(map(shop.ratings, users)) == [{"2": 3}, {}, {}]
    assert shop.get("users", q=user) == {"users": users[:1]}


def test_paging_skips_nothing_when_an_earlier_rating_is_deleted(shop, user):
    shop.post("ratings", [{"user": user, "item": item, "rating": 3} for item in range(5)])
    first = shop.get("ratings", user=user, n=2)
    shop.delete("ratings", user=user, item=0)
    rest = shop.get("ratings", user=user, cursor=first["next"])
    assert [row["item"] for row in first["ratings"] + rest["ratings"]] == list("01234")
    assert rest["next"] is None


def test_an_item_can_be_added_found_and_withdrawn(shop, user):
    item = f"{user} '; DROP TABLE palate_log; --/?&#+%é"
    shop.post("items", {"item": item, "title": "<b>Zyzzyva</b> (1999)", "genres": "Noir|War"})
    assert shop.get("recommend", among=item)["items"][0]["item"] == item
    shop.post("items", [{"item": item, "available": False}])
    assert shop.get("recommend", among=item)["items"] == []
    stored = {"item": item, "title": "<b>Zyzzyva</b> (1999)", "genres": ["Noir", "War"]}
    for text in ("zyzz", item):
        assert shop.get("items", q=text)["items"][0] == {**stored, "available": False}


def test_an_export_is_matched_and_not_stored(shop):
    title = shop.get("items", q=5)["items"][0]["title"]
    export = f"Date,Name,Year,Letterboxd URI,Rating\n2020-01-01,{title[:-7]},{title[-5:-1]},x,5\n"
    before = shop.get("stats")["position"]
    found = shop.http.post("/v1/match", content=export + "2020-01-02,Heat,1995,y,2\n").json()
    assert found["ratings"] == [{"item": "5", "rating": 5, "time": 1577836800}]
    assert (found["unmatched"], shop.get("stats")["position"]) == (["Heat (1995)"], before)


def test_the_running_error_is_that_of_the_prediction_before_the_rating(serve, tmp_path):
    server = serve(tmp_path / "new.db", "--scale", 0, 10).ready()
    server.rate("ann", "heat", 9)  # With no ratings, the prediction is 5, the middle of the scale.
    miss = server.get("predict", user="bob", item="heat", at=1e9)["rating"]
    server.rate("bob", "heat", 0, 1e9)
    accuracy = server.get("stats")["accuracy"]
    assert [point["mae"] for point in accuracy["curve"]] == [4, (4 + miss) / 2]
    assert accuracy["rmse"] == pytest.approx(((16 + miss**2) / 2) ** 0.5)
    assert f"palate_mae {accuracy['mae']}" in server.http.get("/metrics").text


def test_requests_are_counted_and_no_id_reaches_the_metrics_or_the_output(shop, user):
    shop.rate(user, user, 3)
    shop.http.get(f"/{user}", params={"user": user})
    text = shop.http.get("/metrics").text
    samples = [
        sample for family in text_string_to_metric_families(text) for sample in family.samples
    ]
    labels = {"method": "POST", "route": "/v1/ratings", "status": "200"}
    assert any(sample.labels == labels and sample.value for sample in samples)
    assert user not in text + shop.output
