"""Real sockets. On the stack they fall to either of two web processes."""

import json
import secrets
from contextlib import ExitStack, suppress

import httpx
import pytest
from websockets.exceptions import ConnectionClosedError, InvalidStatus
from websockets.sync.client import connect

from leaderboard import limits
from tests.servers import eventually

RACERS = 8  # Enough that both processes nearly always get some.


class RealRoom:
    """A room on a real server, and its members' sockets."""

    def __init__(self, server, stack, count):
        self.api = stack.enter_context(httpx.Client(base_url=f"{server.url}/api/v1", timeout=60))
        names = [{"name": secrets.token_hex(8), "bot": True} for _ in range(count)]
        self.players = [self.api.post("players", json=name).json() for name in names]
        self.report = self.post("rooms", self.players[0], {"seed": 12345})
        self.url = f"ws{server.url.removeprefix('http')}/api/v1/rooms/{self.report['code']}/live"
        self.sockets = []
        for player in self.players:
            self.post(f"rooms/{self.report['code']}/players", player)
            self.sockets.append(stack.enter_context(open_socket(self.url)))
            say(self.sockets[-1], "hello", token=player["token"])
            assert json.loads(self.sockets[-1].recv(60))["type"] == "room"

    def post(self, path, player, body=None):
        headers = {"Authorization": f"Bearer {player['token']}"}
        return self.api.post(path, json=body, headers=headers).raise_for_status().json()


def open_socket(url):
    options = {"open_timeout": 60, "ping_interval": None, "max_queue": None}
    return connect(url, origin="https://game.example", proxy=None, **options)


def say(socket, type, **fields):
    socket.send(json.dumps({"type": type, **fields}))


def hear(socket, type, where=bool):
    while not ((message := json.loads(socket.recv(60)))["type"] == type and where(message)):
        pass
    return message


def ending(socket):
    with pytest.raises(ConnectionClosedError) as closed:
        hear(socket, "nothing")
    return closed.value.rcvd.code, closed.value.rcvd.reason


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def test_racers_start_together_see_each_other_and_hear_the_verdicts(server, stack):
    room = RealRoom(server, stack, RACERS)
    for socket in room.sockets:
        say(socket, "ready")
    heats = [hear(socket, "heat") for socket in room.sockets]
    assert len({heat["starts_at_ms"] for heat in heats}) == 1

    seen = [set() for _ in room.sockets]

    def all_see_all():
        for socket in room.sockets:
            say(socket, "pose", tick=6, x=1, y=2, heading=3)
        for socket, players in zip(room.sockets, seen, strict=True):
            players.update(pose[0] for pose in hear(socket, "poses")["poses"])
        return seen == [{player["id"] for player in room.players}] * RACERS

    eventually(all_see_all)

    for socket in room.sockets[1:]:
        say(socket, "retire")
    lap = {"inputs": [[1, 0, 1]], "time_ms": 1, "ticket": heats[0]["ticket"]}
    headers = {"Authorization": f"Bearer {room.players[0]['token']}"}
    path = f"boards/{heats[0]['board']}/laps"
    eventually(lambda: room.api.post(path, json=lap, headers=headers).status_code == 202)
    for socket in room.sockets[::2]:
        assert hear(socket, "lap")["lap"]["reason"] == "never_finished"
    for socket in room.sockets[1::2]:
        heat = hear(socket, "results", lambda message: message["heat"]["ended_at"])["heat"]
        statuses = [result["status"] for result in heat["results"]]
        assert statuses == ["rejected"] + ["did_not_finish"] * (RACERS - 1)


def test_a_client_that_breaks_a_rule_learns_which(server, stack):
    room = RealRoom(server, stack, 4)
    calm, garbled, large, flooding = room.sockets
    garbled.send(b"\xff")
    large.send("x" * 1_000_000)
    with suppress(ConnectionClosedError):
        for _ in range(5 * limits.MESSAGE_BURST):
            say(flooding, "pong")
    endings = [ending(socket) for socket in (garbled, large, flooding)]
    assert endings == [(4400, "malformed"), (4413, "too_large"), (4429, "rate_limited")]
    hear(calm, "room", lambda state: sum(each["online"] for each in state["players"]) == 1)
    with pytest.raises(InvalidStatus, match="403"):
        open_socket(room.url.removesuffix("/live"))
    assert "live room" not in server.web.output()


def test_a_restart_sends_sockets_away_and_the_heat_goes_on(start_server, stack):
    server = start_server()
    room = RealRoom(server, stack, 1)
    [socket] = room.sockets
    say(socket, "start")
    ticket = hear(socket, "heat")["ticket"]
    server.web.restart()
    assert ending(socket) == (1012, "restarting")
    back = stack.enter_context(open_socket(room.url))
    say(back, "hello", token=room.players[0]["token"])
    assert hear(back, "heat")["ticket"] == ticket
