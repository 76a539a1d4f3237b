"""No cheap request buys much CPU, and no backlog of slow work holds up the rest."""

import pytest

from leaderboard import jobs, limits
from leaderboard.laps import planning
from leaderboard.models import Board
from tests.fixtures import RACES, refusal

FIVE_MINUTES = {"inputs": [[18_000, 0, 0]]}
ONE_SECOND = {"inputs": [[60, 0, 0]]}
LIMITED = (429, "rate_limited")


def allow(settings, rate, most):
    settings.RALLY_RATE_SCALE = (most - 0.5) / rate.most


def test_practice_is_charged_by_its_length(game, settings):
    allow(settings, limits.PRACTICE_SECONDS, 303)
    path = "tracks/today-race1/practice"
    for lap in (FIVE_MINUTES, ONE_SECOND, ONE_SECOND, ONE_SECOND):
        assert game.post(path, lap).status_code == 200
    assert refusal(game.post(path, ONE_SECOND)) == LIMITED
    assert game.post(path, ONE_SECOND, REMOTE_ADDR="192.0.2.1").status_code == 200


def test_practice_pays_for_a_new_circuit_and_not_for_a_known_one(game, settings):
    allow(settings, limits.COLD_TRACKS, 1)
    assert game.post("tracks/circuit-1/practice", ONE_SECOND).status_code == 200
    assert refusal(game.post("tracks/circuit-2/practice", ONE_SECOND)) == LIMITED
    assert game.post("tracks/circuit-1/practice", ONE_SECOND).status_code == 200


def test_a_new_ghost_is_charged_by_its_length_and_a_known_one_is_free(game, settings):
    first, second = (game.race(game.player()) for _ in range(2))
    allow(settings, limits.COLD_GHOST_SECONDS, first["time_ms"] // 1000 + 2)
    assert game.get(f"laps/{first['id']}/ghost").status_code == 200
    assert refusal(game.get(f"laps/{second['id']}/ghost")) == LIMITED
    assert game.get(f"laps/{first['id']}/ghost").status_code == 200


def test_more_players_buy_an_address_no_more_rooms(game, settings):
    ann, bob = game.player(), game.player()
    allow(settings, limits.ROOMS_BY_ADDRESS, 1)
    assert game.post("rooms", by=ann).status_code == 201
    assert refusal(game.post("rooms", by=bob)) == LIMITED


@pytest.fixture
def planned(monkeypatch):
    """The names of the boards that are planned, in order, without the second that each takes."""
    names = []

    def plan_board(board, now):
        if board.name == RACES[0] and "fixed" not in names:
            raise RuntimeError("no route")
        names.append(board.name)
        Board.objects.filter(pk=board.pk).update(planned_at=now)

    monkeypatch.setattr(planning, "plan_board", plan_board)
    return names


def run_slow_lane(game):
    for _ in range(40):
        for job in jobs.JOBS:
            if job.lane == "slow":
                job.step()


def test_today_is_planned_first_then_rooms_then_closed_boards_that_were_raced(game, planned):
    planned.append("fixed")
    game.wait(days=-1)
    game.score(game.player(), 30_000, "2026-09-06-race2")
    game.wait(days=1)
    room = game.post("rooms", by=game.player()).json()["board"]
    run_slow_lane(game)
    assert planned[1:] == [*RACES, room, "2026-09-06-race2"]


def test_a_board_that_cannot_be_planned_blocks_no_other_and_is_tried_again(game, planned):
    run_slow_lane(game)
    assert planned == RACES[1:]
    planned.append("fixed")
    game.clock.shift(planning.RETRY_AFTER)
    run_slow_lane(game)
    assert planned[-1] == RACES[0]


def test_every_slow_job_gets_a_turn_after_each_plan(game, planned, monkeypatch):
    planned.append("fixed")
    waiting = jobs.Job("slow", lambda now: bool(planned.append("turn")), every_s=1)
    monkeypatch.setattr(jobs, "JOBS", [*jobs.JOBS, waiting])
    run_slow_lane(game)
    assert planned[1:7] == [RACES[0], "turn", RACES[1], "turn", RACES[2], "turn"]
