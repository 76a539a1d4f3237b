import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import connection

from leaderboard import limits
from leaderboard.models import Lap, Player, Token
from tests.fixtures import MIDNIGHT, RACE1, RACE2, Game, refusal

LAPS = f"boards/{RACE1}/laps"


def test_a_lap_is_pending_until_it_is_replayed_and_then_ranks(game):
    player, lap = game.player("Ada", "gb"), game.lap()
    lap_id = game.send(player, lap)
    waiting = game.get(f"laps/{lap_id}")
    assert (waiting.json()["status"], waiting["Retry-After"]) == ("pending", "1")
    assert game.names() == []

    game.work()

    report = game.read(f"laps/{lap_id}")
    assert (report["status"], report["rank"], report["reason"]) == ("verified", 1, None)
    assert report["splits_ms"][0] < report["splits_ms"][-1] == report["time_ms"] == lap["time_ms"]
    (standing,) = game.ranking()["standings"]
    assert standing["player"] == {"id": player.id, "name": "Ada", "country": "GB", "bot": False}
    assert (standing["rank"], standing["time_ms"], standing["lap"]) == (1, lap["time_ms"], lap_id)


def test_a_forged_time_is_rejected_with_the_replayed_time(game):
    lap = game.lap()
    lap_id = game.send(game.player(), lap | {"time_ms": lap["time_ms"] - 1})
    game.work()
    report = game.read(f"laps/{lap_id}")
    assert (report["status"], report["reason"]) == ("rejected", "time_differs")
    assert (report["replayed_ms"], report["rank"]) == (lap["time_ms"], None)
    assert f"tick {report['tick']}" in report["detail"]
    assert game.ranking()["total"] == 0


def test_a_lap_of_another_track_is_rejected(game):
    lap_id = game.send(game.player(), game.lap(RACE2))
    game.work()
    assert game.read(f"laps/{lap_id}")["status"] == "rejected"


def test_a_resent_lap_ranks_once_however_its_runs_are_split(game):
    player, lap = game.player(), game.lap()
    lap_id = game.send(player, lap)
    game.work()
    by_tick = [[1.0, float(s), float(b)] for ticks, s, b in lap["inputs"] for _ in range(ticks)]
    again = game.post(LAPS, {"inputs": by_tick, "time_ms": float(lap["time_ms"])}, player)
    assert (again.status_code, again.json()) == (200, {"id": lap_id, "status": "verified"})
    assert Lap.objects.count() == 1


def test_concurrent_requests_each_get_their_own_answer(game):
    players = [game.player() for _ in range(8)]
    lap = game.lap()

    def send(turn):
        own = Game(game.clock)
        try:
            return own.post(LAPS, lap | {"time_ms": 1000 + turn % 8}, players[turn % 8])
        finally:
            connection.close()

    with ThreadPoolExecutor(12) as pool:
        replies = list(pool.map(send, range(48)))
    assert sorted(reply.status_code for reply in replies) == [200] * 40 + [202] * 8
    owners = dict(Lap.objects.values_list("id", "player_id"))
    assert [owners[int(r.json()["id"])] for r in replies] == [p.id for p in players] * 6


def test_a_lap_that_ends_after_midnight_ranks_on_the_old_day(game):
    player, lap = game.player("Late"), game.lap()
    game.clock.move_to(MIDNIGHT + timedelta(seconds=30))
    game.send(player, lap)
    game.work()
    assert game.names(RACE1) == ["Late"]
    assert game.ranking("today-race1")["total"] == 0


def test_a_resend_after_the_grace_gets_its_id_and_a_new_lap_is_refused(game):
    player, lap = game.player("Late"), game.lap()
    game.clock.move_to(MIDNIGHT + timedelta(minutes=4, seconds=59))
    lap_id = game.send(player, lap)
    game.wait(seconds=11)
    again = game.post(LAPS, lap, player)
    assert (again.status_code, again.json()["id"]) == (200, lap_id)
    assert refusal(game.post(LAPS, game.lap(seed=2), player)) == (409, "board_closed")
    game.work()
    game.wait(days=2)
    assert game.names() == ["Late"]


@pytest.mark.parametrize(
    ("board", "expected"),
    [
        ("2026-09-06-race1", (409, "board_closed")),
        ("2026-09-08-race1", (404, "not_open_yet")),
        ("2026-09-07-race4", (404, "not_found")),
        ("2026-09-07-set", (404, "not_found")),
        ("2026-02-30-race1", (400, "bad_date")),
        ("today-race1", (400, "today_in_write")),
        ("room-NOSUCH", (404, "not_found")),
        ("room-%00", (404, "not_found")),
    ],
)
def test_a_lap_for_a_board_that_takes_none_stores_nothing(game, board, expected):
    assert refusal(game.post(f"boards/{board}/laps", game.lap(), game.player())) == expected
    assert not Lap.objects.exists()


MALFORMED = [
    b"",
    b"{",
    b"[]",
    b"\xff\xfe",
    b'{"inputs": [], "time_ms": 1}',
    b'{"inputs": [[1, 0, 1]]}',
    b'{"inputs": [[0, 0, 1]], "time_ms": 1}',
    b'{"inputs": [[1, 9, 1]], "time_ms": 1}',
    b'{"inputs": [[1, 0, 8]], "time_ms": 1}',
    b'{"inputs": [[1, 0.5, 1]], "time_ms": 1}',
    b'{"inputs": [[1, 0, true]], "time_ms": 1}',
    b'{"inputs": [["1", 0, 1]], "time_ms": 1}',
    b'{"inputs": [[1, 0]], "time_ms": 1}',
    b'{"inputs": [[18000, 0, 1], [1, 0, 0]], "time_ms": 1}',
    b'{"inputs": [[1, 0, 1]], "time_ms": 1e999}',
    b'{"inputs": [[1, 0, 1]], "time_ms": -1}',
    b'{"inputs": [[1, 0, 1]], "time_ms": 1, "ticket": "\\ud800"}',
    b'{"inputs": [[1, 0, 1]], "time_ms": 1, "ticket": "\xff"}',
    b'{"inputs": [[1, 0, 1]], "time_ms": 1, "x": ' + b"[" * 500_000 + b"]" * 500_000 + b"}",
]


def test_a_bad_run_is_explained(game):
    lap = {"inputs": [[1, 0, 1], [1, 0.5, 1]], "time_ms": 1}
    detail = game.post(LAPS, lap, game.player()).json()["detail"]
    assert "a whole number - at `$.inputs[1][1]`" in detail
    assert "steer from -8 to 8" in detail


def test_malformed_laps_are_refused_and_store_nothing(game):
    player = game.player()
    for body in MALFORMED:
        assert refusal(game.post(LAPS, body, player)) == (400, "malformed"), body[:80]
    oversized = b" " * (limits.LAP_BODY_BYTES + 1)
    assert refusal(game.post(LAPS, oversized, player)) == (413, "too_large")
    assert not Lap.objects.exists()


def test_a_file_saved_on_windows_is_the_same_lap(game):
    player, lap = game.player(), game.lap()
    lap_id = game.send(player, lap)
    saved = json.dumps(lap, indent=4).replace("\n", "\r\n").encode("utf-8-sig")
    assert game.post("boards/2026-9-7-RACE1/laps", saved, player).json()["id"] == lap_id


def test_a_lap_needs_a_valid_token(game):
    stranger = game.player()
    stranger.token += "x"
    for by in (None, stranger):
        response = game.post(LAPS, game.lap(), by)
        assert refusal(response) == (401, "unauthenticated")
        assert response["WWW-Authenticate"] == "Bearer"
    assert not Lap.objects.exists()


def test_a_lap_under_other_rules_is_refused(game):
    player = game.player()
    assert refusal(game.post(LAPS, game.lap() | {"rules_version": 2}, player))[1] == "other_rules"
    game.send(player, game.lap() | {"rules_version": 1})


def test_a_full_backlog_refuses_laps_until_workers_catch_up(game, monkeypatch):
    monkeypatch.setattr(limits, "BACKLOG_LAPS", 2)
    player = game.player()
    for seed in (1, 2):
        game.send(player, game.lap(seed=seed))
    game.wait(seconds=1)
    response = game.post(LAPS, game.lap(seed=3), player)
    assert (*refusal(response), response["Retry-After"]) == (503, "backlog_full", "5")
    game.work()
    game.wait(seconds=1)
    game.send(player, game.lap(seed=3))


def test_a_practice_lap_is_judged_and_changes_no_ranking(game):
    lap = game.lap("2025-01-01-race2")
    verdict = game.post("tracks/2025-01-01-race2/practice", {"inputs": lap["inputs"]}).json()
    assert (verdict["status"], verdict["time_ms"]) == ("verified", lap["time_ms"])
    forged = game.post("tracks/2025-01-01-race2/practice", lap | {"time_ms": 5}).json()
    assert (forged["status"], forged["reason"]) == ("rejected", "time_differs")
    assert game.post("tracks/circuit-1/practice", lap).json()["status"] == "rejected"
    assert refusal(game.post("tracks/2026-09-08-race1/practice", lap)) == (404, "not_open_yet")
    assert not Lap.objects.exists()


def test_huge_laps_use_up_a_players_rate_sooner(game):
    player, jitter = game.player(), [[1, n % 2, 1] for n in range(18_000)]
    statuses = [
        game.post(LAPS, {"inputs": jitter, "time_ms": n}, player).status_code for n in range(1, 10)
    ]
    assert statuses == [202] * 8 + [429]


def test_a_stale_token_does_not_tell_a_banned_players_lap_from_others(game):
    player, stranger = game.player(), game.player()
    lap_id = game.race(player)["id"]
    Player.objects.filter(pk=player.id).update(banned_until=MIDNIGHT)
    stranger.token += "x"
    assert game.read(f"laps/{lap_id}", stranger) == game.read(f"laps/{lap_id}")


def test_a_lap_that_names_another_account_is_refused(game):
    ann, bob, path = game.player(), game.player(), f"boards/{RACE1}/laps"
    assert game.post(path, game.lap(), bob, HTTP_RALLY_PLAYER=str(ann.id)).status_code == 412
    tickets = f"boards/{RACE1}/tickets"
    assert game.post(tickets, by=bob, HTTP_RALLY_PLAYER=str(ann.id)).status_code == 412
    assert game.post(path, game.lap(), ann, HTTP_RALLY_PLAYER=str(ann.id)).status_code == 202


def test_a_token_that_is_revoked_during_its_upload_stores_nothing(game):
    player, body = game.player(), json.dumps(game.lap()).encode()

    def read():
        Token.objects.all().delete()
        return body

    upload = {"wsgi.input": SimpleNamespace(read=read)}
    assert game.post(f"boards/{RACE1}/laps", body, player, **upload).status_code == 401
