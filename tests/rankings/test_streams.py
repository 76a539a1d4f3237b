"""`GET /boards/{id}/stream`, over real connections to granian in this process."""

import json
import threading
from contextlib import ExitStack

import pytest

from bench import load
from leaderboard import limits
from leaderboard.api.views import streams as view
from leaderboard.infra import redis_client
from leaderboard.laps.planning import plan_board
from leaderboard.rankings import feeds, revision_channel, streams
from tests import asgi
from tests.fixtures import MIDNIGHT, RACE1, RACE2, RACES, SET, refusal
from tests.moderation.acting import act, rename_self
from tests.servers import ON_STACK, eventually


class Stream:
    def __init__(self, response):
        self.response, self.lines = response, filter(None, response.iter_lines())

    def __iter__(self):
        return (json.loads(line[5:]) for line in self.lines if line.startswith("data:"))

    def next(self):
        return next(iter(self))


def names(event):
    return [row["player"]["name"] for row in event["standings"]]


@pytest.fixture
def hub(game, monkeypatch):
    """A new set of streams, which are told quickly, and which are all gone after the test."""
    fresh = streams.Streams()
    monkeypatch.setattr(view, "streams", fresh)
    for name in ("SHORTEST_GAP_S", "MINOR_GAP_S", "ASK_SQL_EVERY_S"):
        monkeypatch.setattr(streams, name, 0.02)
    yield fresh
    eventually(lambda: fresh._watcher is None)


@pytest.fixture
def follow(hub, api):
    with ExitStack() as opened:

        def follow(board=RACE1, **query):
            request = api.stream("GET", f"boards/{board}/stream", params=query)
            return Stream(opened.enter_context(request))

        yield follow


def await_subscribers(count):
    if ON_STACK:
        with redis_client.connected() as client:
            eventually(lambda: client.pubsub_numsub("rally:0:revisions")[0][1] == count)


def test_a_stream_starts_with_the_top_of_the_ranking_and_tells_of_a_new_leader(game, follow):
    for number in range(limits.STREAM_STANDINGS + 1):
        game.score(game.player(), 31_000 + number)
    stream = follow("today-race1")
    first = stream.next()
    assert (first["board"], first["open"], first["total"]) == (RACE1, True, 11)
    assert first["standings"] == game.ranking(limit=10)["standings"]
    game.score(game.player("Ann"), 30_000)
    second = stream.next()
    assert (names(second)[0], second["total"]) == ("Ann", 12)
    assert second["revision"] > first["revision"]


def test_any_origin_may_read_it_and_no_proxy_may_hold_it(game, hub):
    headers = game.get(f"boards/{RACE1}/stream", HTTP_ORIGIN="https://game.example").headers
    assert headers["Content-Type"] == "text/event-stream"
    assert (headers["Access-Control-Allow-Origin"], headers["X-Accel-Buffering"]) == ("*", "no")


def test_renames_and_moderation_move_a_race_and_its_set(game, follow):
    ann = game.player("Ann")
    stream = follow(SET, also=f" {RACE1},,{SET}")

    def both():
        return {event["board"]: names(event) for event in (stream.next(), stream.next())}

    assert both() == {SET: [], RACE1: []}
    *_, lap = (game.score(ann, 30_000, board) for board in reversed(RACES))
    assert both() == {SET: ["Ann"], RACE1: ["Ann"]}
    rename_self(game, ann, "Anna")
    assert both() == {SET: ["Anna"], RACE1: ["Anna"]}
    act(game, "disqualify", lap)
    assert both() == {SET: [], RACE1: []}


def test_a_rooms_medals_members_and_closing_are_changes(game, follow):
    maker = game.player()
    room = game.post("rooms", {"seed": 1}, maker).json()
    stream = follow(room["board"])
    first = stream.next()
    assert first["medals"] == {}
    assert "room_revision" not in follow().next()
    plan_board(game.board(room["board"]), game.now)
    assert stream.next()["medals"] == game.read(f"boards/{room['board']}")["medals"] != {}
    game.post(f"rooms/{room['code']}/players", by=game.player())
    assert stream.next()["room_revision"] > first["room_revision"]
    game.post(f"rooms/{room['code']}/close", by=maker)
    assert stream.next()["open"] is False


def test_at_midnight_a_stream_of_today_ends_and_a_dated_one_goes_on(game, follow):
    late = game.enter(game.player("Late"), 30_000)
    today, dated = follow("today-race1"), follow(RACE1)
    game.clock.move_to(MIDNIGHT)
    assert [event["open"] for event in today] == [True, False]
    game.prove(late, 30_000)
    assert next(filter(names, dated))["open"] is False


def test_a_day_that_passed_unused_has_a_stream_too(game, follow):
    event = follow("2020-02-02-race1").next()
    assert (event["open"], event["total"], event["revision"]) == (False, 0, 0)


def test_a_published_change_does_not_wait_for_the_check_of_sql(game, hub, api, monkeypatch):
    monkeypatch.setattr(streams, "ASK_SQL_EVERY_S", 600)
    game.score(game.player(), 30_000, RACE2)  # Earlier tests' subscriptions end at a message.
    await_subscribers(0)
    with api.stream("GET", f"boards/{RACE1}/stream") as response:
        await_subscribers(1)
        game.score(game.player("Ann"), 30_000)
        stream = Stream(response)
        assert [names(stream.next()) for _ in range(2)] == [[], ["Ann"]]
    eventually(lambda: not hub._feeds)
    asgi.event_loop().call_soon_threadsafe(hub._has_heard.set)


@pytest.mark.parametrize("fault", ["message lost", "Redis unavailable"])
def test_a_change_that_is_not_heard_of_is_found_in_sql(game, follow, monkeypatch, settings, fault):
    stream, ann = follow(), game.player("Ann")
    stream.next()
    if fault == "message lost":
        monkeypatch.setattr(revision_channel, "publish", lambda revisions: None)
    else:
        monkeypatch.setitem(redis_client._retry_at, settings.REDIS_URL, float("inf"))
    game.score(ann, 30_000)
    assert names(stream.next()) == ["Ann"]


def test_a_change_is_rendered_once_for_all_streams(game, follow, monkeypatch):
    rendered, render = [], feeds._render
    monkeypatch.setattr(feeds, "_render", lambda *given: rendered.append(1) or render(*given))
    readers = [follow() for _ in range(5)]
    game.score(game.player(), 30_000)
    assert [next(filter(names, each))["total"] for each in readers] == [1] * 5
    assert len(rendered) == 2


def test_a_slow_reader_skips_to_the_latest_and_holds_up_nobody(game, hub, follow):
    async def read(events):
        return json.loads((await anext(events))[5:])["total"]

    slow, quick = hub.follow({RACE1: game.board()}, "192.0.2.1"), follow()
    assert (asgi.run(read(slow)), quick.next()["total"]) == (0, 0)
    for total in (1, 2, 3):
        game.score(game.player(), 30_000)
        assert quick.next()["total"] == total
    assert asgi.run(read(slow)) == 3
    asgi.run(slow.aclose())


def test_changes_below_the_top_are_held_back_and_a_new_leader_is_not(game, follow, monkeypatch):
    monkeypatch.setattr(limits, "STREAM_STANDINGS", 1)
    monkeypatch.setattr(streams, "MINOR_GAP_S", 600)
    stream, witness = follow(), follow(RACE2)
    game.score(game.player(), 30_000)
    assert next(filter(names, stream))["total"] == 1
    game.score(game.player(), 31_000)
    game.score(game.player(), 31_000, RACE2)
    next(filter(names, witness))  # By now the change to the first board has been seen too.
    game.score(game.player(), 29_000)
    assert stream.next()["total"] == 3


def test_a_quiet_stream_is_kept_alive_past_the_limit_on_stalls(game, follow, monkeypatch):
    monkeypatch.setattr(limits, "STALL_SECONDS", 0.25)
    monkeypatch.setattr(limits, "KEEP_ALIVE_SECONDS", 0.3)
    stream = follow()
    stream.next()
    assert [next(stream.lines) for _ in range(3)] == [": keep-alive"] * 3


def test_a_stream_that_nobody_reads_gives_up_its_place(game, hub, connect, monkeypatch):
    monkeypatch.setattr(limits, "STALL_SECONDS", 0.1)
    monkeypatch.setattr(limits, "KEEP_ALIVE_SECONDS", 0)
    monkeypatch.setattr(streams, "KEEP_ALIVE", b":" * 2**22)
    assert connect(load.request(f"/api/v1/boards/{RACE1}/stream")).recv(12) == b"HTTP/1.1 200"
    eventually(lambda: not hub._feeds)


@pytest.mark.parametrize(
    ("limit", "refused", "from_elsewhere"),
    [("STREAMS_BY_ADDRESS", (429, "rate_limited"), 200), ("STREAMS", (503, "unavailable"), 503)],
)
def test_streams_are_bounded(game, follow, monkeypatch, limit, refused, from_elsewhere):
    monkeypatch.setattr(limits, limit, 2)
    path, held = f"boards/{RACE1}/stream", [follow(), follow(RACE2)]
    third = game.get(path)
    assert (refusal(third), third["Retry-After"]) == (refused, "5")
    assert game.get(path, REMOTE_ADDR="192.0.2.1").status_code == from_elsewhere
    assert [event["board"] for event in follow(once="true", also=RACE2)] == [RACE1, RACE2]
    held[0].response.close()
    eventually(lambda: game.get(path).status_code == 200)


def test_a_head_request_holds_no_stream(game, hub, api):
    assert api.head(f"boards/{RACE1}/stream").status_code == 200
    eventually(lambda: not hub._feeds)


def test_wrong_boards_are_refused_and_wrong_room_codes_are_counted(game, hub, settings):
    many = ",".join(f"2026-08-{day:02}-set" for day in range(1, limits.STREAM_BOARDS + 1))
    assert refusal(game.get(f"boards/{RACE1}/stream?also={many}")) == (400, "malformed")
    maker = game.player()
    path = f"boards/{game.post('rooms', by=maker).json()['board']}/stream"
    settings.RALLY_RATE_SCALE = 1.5 / limits.BAD_ROOM_CODES.most
    for guess in ("room-AAAAAAA/stream", f"{RACE1}/stream?also=room-BBBBBBB"):
        assert refusal(game.get(f"boards/{guess}")) == (404, "not_found")
    assert refusal(game.get(path)) == (429, "rate_limited")
    assert game.get(path, maker).status_code == 200


def test_a_process_hears_of_changes_only_while_it_has_streams(game, hub, follow):
    stream = follow()
    eventually(lambda: revision_channel.channel._listeners)
    stream.response.close()
    eventually(lambda: not revision_channel.channel._listeners)
    game.score(game.player(), 30_000)
    await_subscribers(0)
    eventually(lambda: "revisions" not in [each.name for each in threading.enumerate()])
