from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from leaderboard import limits
from tests.fixtures import Game, refusal


@pytest.fixture
def maker(game):
    return game.player("Maker")


@pytest.fixture
def room(game, maker):
    response = game.post("rooms", {"seed": 12345, "hills": True}, maker)
    assert response.status_code == 201
    return response.json()


def join(game, room, player):
    return game.post(f"rooms/{room['code']}/players", by=player)


def remove(game, room, who, by):
    return game.request("DELETE", f"rooms/{room['code']}/players/{who}", by=by)


def test_a_room_has_its_circuit_its_maker_and_a_code_typed_in_any_case(game, room, maker):
    code = room["code"]
    assert (room["track"], room["board"]) == ("circuit-12345-hills", f"room-{code}")
    assert [player["name"] for player in room["players"]] == ["Maker"]
    assert game.read(f"rooms/{code[:3].lower()} {code[3:]}") == room
    fresh = {game.post("rooms", by=maker).json()["track"] for _ in range(2)}
    assert len(fresh) == 2


def test_of_forty_who_try_at_once_thirty_are_in_and_race_each_others_ghosts(game, room, maker):
    players = [game.player() for _ in range(40)]

    def try_to_join(player):
        try:
            return join(Game(game.clock), room, player)
        finally:
            connection.close()

    with ThreadPoolExecutor(40) as pool:
        replies = list(pool.map(try_to_join, players))
    members = [p for p, reply in zip(players, replies, strict=True) if reply.status_code == 200]
    assert len(members) == 29
    assert {refusal(r) for r in replies if r.status_code != 200} == {(409, "room_full")}
    assert join(game, room, maker).status_code == 200

    for seed, member in enumerate([maker, *members]):
        game.send(member, game.lap(room["board"], seed), room["board"])
    game.work()
    assert game.ranking(room["board"])["total"] == 30
    assert len(game.read(f"boards/{room['board']}/ghosts")["ghosts"]) == 30
    assert len(game.read(f"boards/{room['board']}/ghosts?around=me", maker)["ghosts"]) == 29


def test_only_members_submit_and_one_who_leaves_keeps_their_time(game, room):
    guest, board = game.player("Guest"), room["board"]
    path = f"boards/{board}/laps"
    assert refusal(game.post(path, game.lap(board), guest)) == (403, "not_a_member")
    join(game, room, guest)
    assert len(game.race(guest, board, seed=1)["splits_ms"]) == 10
    assert remove(game, room, "me", guest).status_code == 204
    assert refusal(game.post(path, game.lap(board, 2), guest)) == (403, "not_a_member")
    assert game.names(board) == ["Guest"]


def test_a_removed_member_loses_their_time_and_stays_out(game, room, maker):
    guest = game.player()
    join(game, room, guest)
    game.race(guest, room["board"])
    assert refusal(remove(game, room, maker.id, guest)) == (403, "not_the_maker")
    assert remove(game, room, guest.id, maker).status_code == 204
    assert game.names(room["board"]) == []
    remove(game, room, "me", guest)
    assert refusal(join(game, room, guest)) == (403, "removed_from_room")


@pytest.mark.parametrize("how", ["by its maker", "by the clock"])
def test_a_closed_room_takes_nobody_and_keeps_its_result(game, room, maker, how):
    board = room["board"]
    game.wait(hours=23)
    game.race(maker, board, seed=1)
    if how == "by its maker":
        assert refusal(game.post(f"rooms/{room['code']}/close", by=game.player()))[0] == 403
        assert not game.post(f"rooms/{room['code']}/close", by=maker).json()["open"]
    else:
        game.wait(hours=1)
    assert refusal(join(game, room, game.player())) == (409, "room_closed")
    assert refusal(game.post(f"boards/{board}/laps", game.lap(board, 2), maker))[1] == "room_closed"
    game.wait(days=30)
    assert game.names(board) == ["Maker"]


def test_a_rematch_has_a_new_seed_and_the_same_members(game, room, maker):
    guest = game.player()
    players = join(game, room, guest).json()["players"]
    path = f"rooms/{room['code']}/rematch"
    assert refusal(game.post(path, by=guest)) == (403, "not_the_maker")
    first, again = game.post(path, by=maker), game.post(path, by=maker)
    assert (first.status_code, again.status_code, again.json()) == (201, 200, first.json())
    assert first.json()["players"] == players
    assert first.json()["track"] != room["track"]
    assert game.read(f"rooms/{room['code']}")["next"] == first.json()["code"]


@pytest.mark.parametrize("seed", [-1, 2**30, 1.5, "7"])
def test_a_bad_seed_is_refused(game, maker, seed):
    response = game.post("rooms", {"seed": seed}, maker)
    assert response.status_code == 400
    assert "seed" in response.json()["detail"]


def test_counting_through_lap_ids_finds_no_rooms_code(game, room, maker):
    lap_id = game.race(maker, room["board"])["id"]
    assert refusal(game.get(f"laps/{lap_id.split('-')[0]}")) == (404, "not_found")


def test_joining_and_leaving_without_end_is_refused(game, room, settings):
    guest = game.player()
    settings.RALLY_RATE_SCALE = 2 / limits.ROOM_CHANGES.most
    assert join(game, room, guest).status_code == 200
    assert remove(game, room, "me", guest).status_code == 204
    assert refusal(join(game, room, guest)) == (429, "rate_limited")


def test_a_room_may_name_its_track(game, maker):
    for track in ("circuit-777", "circuit-777-hills"):
        assert game.post("rooms", {"track": track.upper()}, maker).json()["track"] == track
    for body in ({"seed": 7}, {"hills": True}, {"track": "today-race1"}):
        assert refusal(game.post("rooms", {"track": "circuit-777"} | body, maker))[0] == 400


def test_guessed_codes_at_a_members_address_never_cost_the_member_a_lap(
    game, settings, room, maker
):
    stranger, lap, path = game.player(), game.lap(room["board"]), f"boards/{room['board']}"
    settings.RALLY_RATE_SCALE = 2.5 / limits.BAD_ROOM_CODES.most
    assert [game.get(f"rooms/WRONG{n}").status_code for n in range(4)] == [404, 404, 404, 429]
    assert game.post(f"{path}/tickets", by=maker).status_code == 201
    assert game.post(f"{path}/laps", lap, maker).status_code == 202
    assert game.get(f"{path}/ranking", maker).status_code == 200
    assert refusal(game.post(f"{path}/laps", lap, stranger)) == (429, "rate_limited")
    assert refusal(game.get("rooms/WRONG", maker)) == (429, "rate_limited")
