import pytest
import redis

from leaderboard.models import Best, Board
from leaderboard.rankings import redis_store, stores, sync, writer
from leaderboard.rankings.window import Ask
from tests.fixtures import MIDNIGHT, RACES, SET

pytestmark = pytest.mark.stack


@pytest.fixture
def client(settings):
    with redis.Redis.from_url(settings.REDIS_URL) as connected:
        yield connected


@pytest.fixture
def five(game):
    for n in range(5):
        game.score(game.player(f"P{n}", "FI"), 30_000 + n)
    return [f"P{n}" for n in range(5)]


def test_an_open_board_is_read_from_redis_and_a_closed_one_from_sql(game, five, client):
    assert stores.read(game.board(), Ask(), game.now).from_redis
    keep_s = (MIDNIGHT - game.now).total_seconds()
    assert {keep_s < client.ttl(key) < keep_s + 1000 for key in client.keys("*race1*")} == {True}
    game.wait(days=1)
    assert not stores.read(game.board(), Ask(), game.now).from_redis


@pytest.mark.parametrize("lost", ["ranks", "countries", "players", "state"])
def test_a_board_that_loses_any_key_is_rebuilt(game, five, client, lost):
    assert client.delete(*client.keys(f"*race1*:{lost}"))
    assert game.names(country="FI", around=Best.objects.all()[0].player_id) == five
    assert stores.read(game.board(), Ask(), game.now).from_redis


def test_no_reader_gets_a_half_built_board(game, five, client, monkeypatch):
    monkeypatch.setattr(stores, "READER_SYNCS_CHANGES", 2)
    client.flushall()
    windows = [stores.read(game.board(), Ask(limit=9), game.now) for _ in range(3)]
    assert [(w.total, w.from_redis) for w in windows] == [(5, False), (5, False), (5, True)]


def test_a_worker_rebuilds_a_wiped_board_with_no_reader(game, five, client):
    client.flushall()
    game.work()
    assert redis_store.read(game.board(), Ask(), game.now).total == 5


def test_a_writer_that_dies_before_telling_redis_misleads_nobody_for_long(game, five, monkeypatch):
    monkeypatch.setattr(writer, "sync_soon", lambda boards, now: None)
    lap_id = game.score(game.player("Told"), 1000)
    assert game.names() == five
    assert game.read(f"laps/{lap_id}")["status"] == "verified"
    assert game.names() == ["Told", *five]

    game.score(game.player("Untold"), 999)
    game.clock.shift(sync.TRUST)
    assert game.names() == ["Untold", "Told", *five]


def test_redis_that_is_ahead_of_a_restored_database_starts_again(game, five):
    Best.objects.filter(revision=5).delete()
    Board.objects.filter(revision=5).update(revision=4)
    game.work()
    assert game.names() == five[:4]


def test_a_lap_is_called_verified_only_once_the_set_has_it_too(game, monkeypatch):
    player = game.player("Whole")
    assert game.names(SET) == []
    monkeypatch.setattr(writer, "sync_soon", lambda boards, now: None)
    *_, last = (game.score(player, 30_000, board) for board in RACES)
    assert game.read(f"laps/{last}")["status"] == "verified"
    assert game.names(SET) == ["Whole"]
