import asyncio
from contextlib import closing

import pytest

from palate.models import resolve
from palate.service import limits
from palate.service.follower import Follower
from palate.service.replica import Replica
from palate.service.writer import Writer
from palate.store import Change, Kind, Log, UnavailableError, open_database


@pytest.fixture
def follower(new_database):
    with closing(open_database(new_database())) as database, database.claimed():
        log = Log(database, create=True)
        yield Follower(log, Replica.restored(log, resolve("taste"), log.head()))


def play(follower, scene):
    """Run a scene, which is given a function that rates one item."""

    async def run():
        writer = Writer(follower)
        running = asyncio.create_task(writer.run())
        await scene(lambda item: writer.write(Change(Kind.RATE, [["ann", str(item), 4.0, 1e9]])))
        running.cancel()

    asyncio.run(run())


def test_concurrent_writes_share_one_commit(follower):
    play(follower, lambda rate: asyncio.gather(*map(rate, range(50))))
    assert (follower.log.head().position, len(follower.replica.recommender)) == (1, 50)


def test_writes_are_refused_while_too_many_wait(follower, monkeypatch):
    monkeypatch.setattr(limits, "WAITING_ROWS", 2)

    async def scene(rate):
        outcomes = await asyncio.gather(*map(rate, range(4)), return_exceptions=True)
        assert outcomes[:3] == [None] * 3
        assert "faster than the database" in str(outcomes[3])
        await rate(3)

    play(follower, scene)
    assert len(follower.replica.recommender) == 4


def test_a_commit_that_hangs_is_refused_and_writing_resumes_after_it(follower, monkeypatch):
    async def scene(rate):
        with monkeypatch.context() as patch, follower.log.database.writing():
            patch.setattr(limits, "WRITE_SECONDS", 0.05)
            for item in ("hung", "behind"):
                with pytest.raises(UnavailableError, match="not answering"):
                    await rate(item)
        while not len(follower.replica.recommender):
            await asyncio.sleep(0.01)
        await rate("later")

    play(follower, scene)
    assert follower.replica.recommender.ratings()["item"].to_list() == ["hung", "later"]
