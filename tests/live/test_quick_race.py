from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from tests.fixtures import Game, refusal


@pytest.fixture
def lobby(game, enter):
    """A public room, in place of the private one."""
    maker = game.player("Ann")
    lobby = enter(game.post("quick-race", by=maker).json())
    lobby.maker = lobby.seat(maker)
    return lobby


def test_players_who_ask_at_once_fill_one_public_room_before_the_next(game):
    private = game.post("rooms", by=game.player()).json()
    players = [game.player() for _ in range(32)]

    def ask(player):
        try:
            return Game(game.clock).post("quick-race", by=player)
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(ask, players))
    rooms = Counter(reply.json()["code"] for reply in replies)
    assert Counter(reply.status_code for reply in replies) == {201: 2, 200: 30}
    assert sorted(rooms.values()) == [2, 30]
    assert private["code"] not in rooms
    assert (private["public"], replies[0].json()["public"]) == (False, True)
    assert ask(players[0]).json()["code"] == replies[0].json()["code"]


def test_a_heat_starts_twenty_seconds_after_two_are_ready(lobby, ann, bob, cat):
    for player in (ann, bob):
        player.socket.say("ready")
    cat.socket.sees("room", lambda room: room["next_heat_in_ms"] == 20_000)
    lobby.wait(10)
    bob.socket.say("ready", ready=False)
    cat.socket.sees("room", lambda room: room["next_heat_in_ms"] is None)
    bob.socket.say("ready")
    cat.socket.sees("room", lambda room: room["next_heat_in_ms"] == 20_000)
    lobby.wait(19)
    assert lobby.heats()["heats"] == []
    lobby.wait(1)
    lobby.take_tickets(ann, bob)
    assert "ticket" not in cat.socket.take("heat")


def test_a_seat_is_freed_after_a_minute_offline_but_its_lap_is_kept(game, lobby, ann, bob):
    for player in (ann, bob):
        player.socket.say("ready")
    lobby.take_tickets(ann, bob)
    ann.socket.hang_up()
    bob.socket.sees_players("online", [False, True])
    lobby.wait(59)
    assert len(game.read(f"rooms/{lobby.code}")["players"]) == 2
    lobby.wait(1)
    assert bob.socket.sees_players("name", ["Bob"])["maker"] == bob.id
    lobby.finish(ann, 60_000)
    assert lobby.points() == [("Ann", 30)]


def test_a_player_who_never_connects_loses_their_seat_but_not_in_a_private_room(game):
    ann = game.player()
    codes = [game.post(path, by=ann).json()["code"] for path in ("quick-race", "rooms")]
    game.wait(minutes=1)
    game.work()
    assert [len(game.read(f"rooms/{code}")["players"]) for code in codes] == [0, 1]
    assert game.post("quick-race", by=game.player()).json()["code"] == codes[0]
    game.wait(hours=1)
    assert game.post("quick-race", by=ann).status_code == 201


def test_asking_again_keeps_the_seat_for_another_minute(game):
    ann = game.player()
    for _ in range(2):
        code = game.post("quick-race", by=ann).json()["code"]
        game.wait(seconds=59)
        game.work()
        assert len(game.read(f"rooms/{code}")["players"]) == 1


def test_the_maker_of_a_public_room_has_no_power_over_strangers(game, lobby, ann, bob):
    ann.socket.say("start")
    assert ann.socket.take("error")["code"] == "not_the_maker"
    for method, path in (("POST", "close"), ("POST", "rematch"), ("DELETE", f"players/{bob.id}")):
        response = game.request(method, f"rooms/{lobby.code}/{path}", by=ann)
        assert refusal(response) == (403, "not_the_maker")
