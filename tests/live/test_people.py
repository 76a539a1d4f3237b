import json

import pytest
from django.conf import settings
from django.db import OperationalError

from leaderboard.infra.bus import Channel
from leaderboard.live.hub import hub
from leaderboard.models import Action, HeatResult, Lap, Player, Presence, Token
from leaderboard.moderation.actions import moderate
from leaderboard.rooms import lobbies, presence
from leaderboard.rooms.advancing import changing_room
from tests.asgi import run
from tests.fixtures import refusal


def leave(game, lobby, player, by=None):
    response = game.request("DELETE", f"rooms/{lobby.code}/players/{player.id}", by=by or player)
    assert response.status_code == 204


def ban(game, player):
    moderate(Action.Kind.BAN, Player.objects.get(pk=player.id), "Cheating", "Mod", game.now)


def test_the_lobby_shows_who_is_online_on_any_of_their_sockets(game, lobby, ann, bob):
    listed = {"id": bob.id, "name": "Bob", "country": None, "bot": False}
    room = ann.socket.sees_players("online", [True, True])
    assert room["players"][1] == listed | {"online": True, "ready": False, "points": 0}
    report = game.read(f"rooms/{lobby.code}")
    assert {key: room[key] for key in report} | {"players": []} == report | {"players": []}
    phone = lobby.connect(bob)
    bob.socket.hang_up()
    phone.say("ready")
    ann.socket.sees_players("ready", [False, True])
    phone.hang_up()
    assert not ann.socket.sees_players("online", [True, False])["players"][1]["ready"]
    game.request("PATCH", "players/me", {"name": "Robert"}, bob)
    ann.socket.sees_players("name", ["Ann", "Robert"])


def test_hello_joins_nobody_and_joining_takes_effect_on_the_open_socket(game, lobby, ann):
    visitor = game.player()
    socket = lobby.connect(visitor)
    socket.say("ready")
    assert socket.take("error")["code"] == "not_a_member"
    game.post(f"rooms/{lobby.code}/players", by=visitor)
    socket.say("ready")
    ann.socket.sees_players("ready", [False, True])


def test_only_racers_poses_are_passed_on_in_a_heat(game, lobby, ann, bob):
    watcher = lobby.connect(game.player())
    lobby.start(ann, bob)
    latecomer = lobby.seat()
    heat = latecomer.socket.take("heat")
    assert (heat["starts_in_ms"], "ticket" in heat) == (0, False)
    for client in (watcher, latecomer.socket):
        client.pose(1)
        client.say("ping", t=1)
        client.take("pong")
    ann.socket.pose(6)
    assert watcher.take("poses")["poses"] == [[ann.id, 6, 1.5, 2, 90, 0]]
    bob.socket.say("pose", tick=7, x=1, y=2, heading=3, height=4.5)
    assert ann.socket.take("poses", lambda frame: frame["poses"] == [[bob.id, 7, 1, 2, 3, 4.5]])


def test_a_racer_who_drops_gets_the_same_ticket_and_needs_no_socket_to_finish(lobby, ann, bob):
    lobby.start(ann, bob)
    bob.socket.hang_up()
    lobby.wait(10)
    back = lobby.connect(bob)
    heat = back.take("heat")
    assert (heat["ticket"], heat["starts_in_ms"]) == (bob.ticket, -10_000)
    back.hang_up()
    lobby.wait(20)
    lobby.finish(bob, 30_000)
    ann.socket.sees_results(["finished", "racing"])
    assert "ticket" not in lobby.connect(bob).take("heat")


def test_the_longest_standing_member_takes_over_from_the_maker(game, lobby, ann, bob, cat):
    leave(game, lobby, ann)
    cat.socket.sees("room", lambda room: room["maker"] == bob.id)
    game.post(f"rooms/{lobby.code}/players", by=ann)
    assert refusal(game.post(f"rooms/{lobby.code}/close", by=ann)) == (403, "not_the_maker")
    game.request("DELETE", "players/me", by=bob)
    cat.socket.sees("room", lambda room: room["maker"] == cat.id)
    lobby.start(cat, ann)


def time_out():
    raise OperationalError("no answer")


ENDINGS = {
    "removal": (4403, "removed_from_room"),
    "ban": (4403, "banned"),
    "revocation": (4401, "unauthenticated"),
    "deletion": (4401, "unauthenticated"),
}


@pytest.mark.parametrize("how", ENDINGS)
def test_a_socket_ends_with_its_players_right_to_it(game, lobby, ann, bob, how, monkeypatch):
    lobby.start(ann, bob)
    if not settings.REDIS_URL:  # This bus loses no message, so the news must come without a poll.
        monkeypatch.setattr("leaderboard.live.hub._look_at", lambda _: time_out())
    {
        "removal": lambda: leave(game, lobby, bob, by=ann),
        "ban": lambda: ban(game, bob),
        "revocation": lambda: game.request("DELETE", "players/me/tokens/current", by=bob),
        "deletion": lambda: game.request("DELETE", "players/me", by=bob),
    }[how]()
    assert bob.socket.ending() == lobby.hello(bob).ending() == ENDINGS[how]
    ann.socket.sees("room", lambda room: sum(each["online"] for each in room["players"]) == 1)
    lobby.wait(30)
    assert lobby.send(bob, {"inputs": [[1, 0, 1]], "time_ms": 30_000}).status_code in (401, 403)


def test_with_every_message_lost_sql_still_brings_the_news(game, lobby, ann, bob, monkeypatch):
    monkeypatch.setattr(Channel, "publish", lambda *_: None)
    lobby.start(ann, bob)
    lobby.wait(30)
    lobby.finish(ann, 30_000)
    game.score(bob, 31_000, lobby.board)
    Token.objects.filter(player=bob.id).delete()
    assert {ann.socket.take("lap")["lap"]["time_ms"] for _ in range(2)} == {30_000, 31_000}
    assert bob.socket.ending() == (4401, "unauthenticated")


def test_the_players_of_a_dead_process_go_offline_and_a_living_ones_come_back(game, lobby, ann):
    bob = game.player()
    game.post(f"rooms/{lobby.code}/players", by=bob)
    elsewhere = presence.Visitor(1, bob.id, Token.objects.get(player=bob.id).pk)
    with changing_room(game.board(lobby.board).pk, game.now) as room:
        presence.arrive(room, elsewhere, game.now)
    ann.socket.sees_players("online", [True, True])
    Presence.objects.filter(player=bob.id).update(expires_at=game.now)
    game.work()
    ann.socket.sees_players("online", [True, False])
    Presence.objects.all().delete()
    run(hub.renew())
    lobby.start(ann)


def test_places_and_points_follow_moderation(game, lobby, ann, bob, cat):
    lobby.start(ann, bob, cat)
    lobby.wait(32)
    laps = [lobby.finish(player, 30_000 + player.id) for player in (ann, bob, cat)]
    cat.socket.sees_players("points", [30, 29, 28])
    lap = Lap.objects.get(pk=laps[0])
    moderate(Action.Kind.DISQUALIFY, lap, "Cheating", "Mod", game.now)
    cat.socket.sees_results(["finished", "finished", "disqualified"], "ended")
    ban(game, bob)
    cat.socket.sees_players("points", [0, 0, 30])


@pytest.mark.parametrize("how", ["removal", "ban"])
def test_old_heats_are_counted_again_only_when_they_may_have_changed(
    game, lobby, ann, bob, how, monkeypatch
):
    for _ in range(4):
        lobby.start(ann, bob)
        lobby.wait(31)
        lobby.finish(bob, 30_000)
        lobby.finish(ann, 31_000)
        ann.socket.sees_results(["finished", "finished"], "ended")
    ann.socket.sees_players("points", [4 * 29, 4 * 30])
    monkeypatch.setattr("leaderboard.live.hub.POLLS_PER_FULL_READ", 10**9)
    ann.socket.say("ready")
    ann.socket.sees_players("ready", [True, False])

    counted, count = {}, lobbies.points_until
    monkeypatch.setattr(
        lobbies, "points_until", lambda rooms, now: counted.update(rooms) or count(rooms, now)
    )
    ann.socket.say("ready", ready=False)
    ann.socket.sees_players("ready", [False, False])
    assert not counted
    leave(game, lobby, bob, by=ann) if how == "removal" else ban(game, bob)
    ann.socket.sees("room", lambda room: room["players"][0]["points"] == 4 * 30)


def test_an_export_has_the_players_heats_and_deletion_erases_them(game, lobby, ann, bob):
    lobby.start(ann, bob)
    lobby.wait(31)
    lobby.finish(bob, 30_000)
    lobby.finish(ann, 31_000)
    heat = ann.socket.sees_results(["finished", "finished"], "ended")["heat"]
    export = json.loads(game.get("players/me/export", bob).getvalue())
    own = {"room": lobby.code, "number": 1, "starts_at": heat["starts_at"]}
    assert export["heats"] == [own | {"result": heat["results"][0]}]
    assert heat["results"][0]["lap"] == export["laps"][0]["id"]
    game.request("DELETE", "players/me", by=bob)
    ann.socket.sees_results(["finished"], "ended")
    assert lobby.points() == [("Ann", 30)]
    assert not HeatResult.objects.filter(player=bob.id).exists()
