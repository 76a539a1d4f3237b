import math
import time
from types import SimpleNamespace

import pytest

from leaderboard import limits
from leaderboard.live import room, sockets
from leaderboard.live.hub import hub
from leaderboard.models import Room
from leaderboard.rooms import lifecycle
from tests.asgi import run
from tests.fixtures import refusal

POSE = '{"type": "pose", "tick": 1, "x": %s, "y": 0, "heading": 0}'
MALFORMED = [
    "",
    "[]",
    "{}",
    '{"type": "teleport"}',
    '{"type": "hello"}',
    '{"type": "pose"}',
    '{"type": "ping", "t": %s' % ("[" * 1000),
    *(POSE % x for x in ("NaN", "1e999", "1e300", '"1"', "null", "9" * 30)),
]


def test_a_malformed_client_is_closed_with_a_reason_and_nobody_else_is(lobby, ann):
    for event in [{"text": text} for text in MALFORMED] + [{"bytes": b"{}"}]:
        client = lobby.hello()
        client.put(type="websocket.receive", **event)
        assert client.ending() == (4400, "malformed"), event
        assert client.all("error")[0]["detail"]
    large, rude = lobby.hello(), lobby.open()
    large.say("ping", t="x" * limits.MESSAGE_CHARACTERS)
    rude.say("ready")
    assert (large.ending(), rude.ending()) == ((4413, "too_large"), (4400, "malformed"))
    lobby.start(ann)


def test_messages_may_be_written_as_game_engines_do(game, lobby, ann):
    ann.socket.say("ready", ready=1.0, colour="red")
    ann.socket.sees_players("ready", [True])
    ann.socket.say("pose", tick=6.0, x=0, y=0, heading=0, height=None)
    assert ann.socket.take("poses")["poses"] == [[ann.id, 6, 0, 0, 0, 0]]
    ann.socket.say("ping", t=12.5)
    now_ms = game.now.timestamp() * 1000
    assert ann.socket.take("pong") == {"type": "pong", "t": 12.5, "now_ms": now_ms}


@pytest.mark.parametrize(("kind", "allowed"), [("pong", 199), ("retire", 19)])
def test_a_flood_is_closed(lobby, bob, monkeypatch, kind, allowed):
    monkeypatch.setattr(limits, "MESSAGES_PER_SECOND", 0)
    client = lobby.connect(bob)
    for _ in range(allowed - 1):
        client.say(kind)
    client.say("ping")
    client.take("pong")
    for _ in range(2):
        client.say(kind)
    assert client.ending() == (4429, "rate_limited")


def test_a_client_must_say_hello_in_time(lobby, monkeypatch):
    monkeypatch.setattr(limits, "HELLO_SECONDS", 0.01)
    assert lobby.open().ending() == (4408, "timed_out")


def test_a_slow_reader_skips_frames_misses_nothing_else_and_delays_nobody(
    game, lobby, ann, bob, monkeypatch
):
    monkeypatch.setattr(room, "FRAME_S", 0)
    bob.socket.reading.clear()
    for tick in range(1, 11):
        ann.socket.pose(tick)
        assert ann.socket.take("poses")["poses"][0][1] == tick
    game.post(f"rooms/{lobby.code}/rematch", by=ann)
    ann.socket.take("rematch")
    bob.socket.reading.set()
    bob.socket.take("poses", lambda frame: frame["poses"][0][1] == 10)
    assert len(bob.socket.all("poses")) <= 2
    bob.socket.take("rematch")


def test_a_client_that_reads_nothing_is_dropped(lobby, ann, bob, monkeypatch):
    monkeypatch.setattr(limits, "UNREAD_MESSAGES", 5)
    bob.socket.reading.clear()
    for _ in range(10):
        bob.socket.say("ping")
    ann.socket.sees_players("online", [True, False])
    bob.socket.reading.set()


def pass_time(seconds):
    """For the heartbeats of all sockets, which go by the monotonic clock."""
    with pytest.MonkeyPatch.context() as patch:
        later = time.monotonic() + seconds
        patch.setattr("leaderboard.live.hub.time", SimpleNamespace(monotonic=lambda: later))
        run(hub.keep_alive())


def test_only_a_client_that_promised_a_heartbeat_must_keep_it(lobby, ann):
    promised = lobby.connect(heartbeat=True)
    pass_time(sockets.PING_EVERY_S)
    for client in (ann.socket, promised):
        client.take("ping")
    pass_time(limits.SILENT_SECONDS + 1)
    assert promised.ending() == (4408, "timed_out")
    lobby.start(ann)


def test_a_late_pong_holds_frames_back_until_it_comes(lobby, ann, monkeypatch):
    monkeypatch.setattr(sockets, "BEHIND_AFTER_S", -math.inf)
    lagging = lobby.connect(heartbeat=True)
    for _ in range(2):
        pass_time(sockets.PING_EVERY_S)
    ann.socket.pose(1)
    ann.socket.take("poses")
    monkeypatch.setattr(sockets, "BEHIND_AFTER_S", math.inf)
    lagging.say("pong")
    lagging.say("ping")
    lagging.take("pong")
    ann.socket.pose(2)
    assert lagging.take("poses")["poses"][0][1] == 2


def test_sockets_are_limited_for_each_player_room_and_address(game, lobby, ann, monkeypatch):
    for name, most in {"SOCKETS_PER_PLAYER": 2, "ROOM_WATCHERS": 2}.items():
        monkeypatch.setattr(limits, name, most)
    second = lobby.connect(ann)
    assert lobby.hello(ann).ending() == (4409, "limit_reached")
    second.hang_up()
    lobby.connect(ann)
    for visitor in (None, game.player()):
        lobby.connect(visitor)
    for visitor in (None, game.player()):
        refused = lobby.hello(visitor)
        assert refused.ending() == (4409, "limit_reached")
    lobby.seat()

    monkeypatch.setattr(limits, "SOCKETS_BY_ADDRESS", 5)
    assert lobby.open().ending() == (4409, "limit_reached")
    monkeypatch.setattr(limits, "ROOM_WATCHERS", 3)
    elsewhere = lobby.open(address="192.0.2.1")
    elsewhere.say("hello")
    elsewhere.take("room")
    monkeypatch.setattr(limits, "SOCKETS", 5)
    assert lobby.open(address="192.0.2.2").ending() == (4503, "unavailable")


def test_a_socket_counts_against_the_rate_before_anything_is_read_from_it(lobby, settings):
    """granian buffers a whole message, of any size, as soon as it is asked for one."""
    settings.RALLY_RATE_SCALE = 9.5 / limits.NEW_SOCKETS.most
    for _ in range(10):
        garbled = lobby.open(address="192.0.2.1")
        garbled.say("teleport")
        assert garbled.ending() == (4400, "malformed")
    refused = lobby.open(address="192.0.2.1")
    refused.say("teleport")
    assert refused.ending() == (4429, "rate_limited")


def test_a_refused_command_makes_no_work_for_those_who_follow_the_room(lobby, bob):
    watcher = lobby.connect()
    before = Room.objects.get().revision
    for client in (bob.socket, watcher):
        client.say("start")
        client.take("error")
    assert Room.objects.get().revision == before


def test_a_school_has_room_for_two_sockets_each_and_a_reconnect_every_ten_seconds():
    assert limits.SOCKETS >= limits.SOCKETS_BY_ADDRESS >= 2_000
    assert limits.NEW_SOCKETS.most / limits.NEW_SOCKETS.seconds >= 2_000 / 10


def test_wrong_codes_count_as_they_do_over_rest(game, enter, lobby, ann, settings):
    settings.RALLY_RATE_SCALE = 1.5 / limits.BAD_ROOM_CODES.most
    wrong = enter({"code": "C" * lifecycle.CODE_LENGTH, "board": ""})
    assert [wrong.hello().ending() for _ in range(2)] == [(4404, "not_found")] * 2
    assert refusal(game.get("rooms/WRONG")) == (429, "rate_limited")
    assert lobby.hello().ending() == (4429, "rate_limited")
    lobby.connect(ann)


def test_a_wrong_token_is_refused_rather_than_left_to_watch(lobby):
    for token in ("rp_wrong", "two words", "\0"):
        assert lobby.hello(SimpleNamespace(token=token)).ending() == (4401, "unauthenticated")


def test_a_handshake_follows_the_host_rule(lobby, settings):
    settings.ALLOWED_HOSTS = ["testserver"]
    assert lobby.open(host="elsewhere.example").ending() == (None, None)
