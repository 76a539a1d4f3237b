import random

import pytest

from leaderboard.admin.links import evidence
from leaderboard.models import Board, Case, Flag, Medal
from leaderboard.replay.compiled import judge
from leaderboard.replay.inputs import pack, unpack
from tests.fairplay.forgeries import forge
from tests.fixtures import RACE1
from tests.moderation.acting import act
from trackgen.generate import generate


def examine(game, par=None, par_ms=1):
    """Runs the jobs as if each board had been planned. `par` is race 1's par lap."""
    if par:
        inputs = pack(par["inputs"])
        Medal.objects.create(
            board=game.board(), kind="par", time_ms=par_ms, inputs=inputs, path_hash=0
        )
    Board.objects.exclude(kind="set").update(planned_at=game.now, screening_due=1)
    for lane in ("fast", "slow", "fast"):
        game.work(lane)


def flags_of(lap_id):
    flags = Flag.objects.filter(case__lap=str(lap_id).partition("-")[0])
    return {flag.kind: flag.evidence for flag in flags}


def altered(game, lap, alteration, board=RACE1, seed=1):
    track = generate(game.board(board).spec)
    copy = forge(alteration, track, pack(lap["inputs"]), random.Random(seed))
    return {"inputs": unpack(copy), "time_ms": judge(track, [(copy, None)])[0].time_ms}


def send_after(game, lap, times_its_length, player=None):
    ticket = game.post(f"boards/{RACE1}/tickets").json()["ticket"]
    game.wait(milliseconds=lap["time_ms"] * times_its_length)
    return game.send(player or game.player(), lap | {"ticket": ticket})


def test_a_lap_driven_in_slow_motion_is_flagged_with_the_ratio_and_still_ranks(game):
    honest, slowed = send_after(game, game.lap(), 1.1), send_after(game, game.lap(seed=2), 4)
    examine(game)
    assert flags_of(honest) == {}
    assert flags_of(slowed)["slow_arrival"]["ratio"] == 4
    assert game.ranking()["total"] == 2


def test_a_slow_lap_says_whether_its_player_signed_in_while_it_waited(game):
    known = send_after(game, game.lap(), 2, game.player())
    first = send_after(game, game.lap(seed=2), 2)
    examine(game)
    assert "signed in" not in evidence(Flag.objects.get(case__lap=known))
    assert "signed in" in evidence(Flag.objects.get(case__lap=first))


def test_a_lap_with_no_ticket_is_flagged_once_unless_a_game_server_sent_it(game):
    lap, vouched = game.send(game.player(), game.lap()), game.score(game.player(), 90_000)
    examine(game)
    act(game, "clear", lap)
    game.score(game.player(), 1_000)
    examine(game)
    assert (list(flags_of(lap)), flags_of(vouched)) == (["no_ticket"], {})
    assert not Flag.objects.filter(case__lap=lap, closed_by=None)


@pytest.mark.parametrize("alteration", ["tweaked", "traced", "spliced"])
def test_a_near_copy_is_flagged_and_the_earlier_lap_is_not(game, alteration):
    original = game.send(game.player(), game.lap())
    copy = game.send(game.player(), altered(game, game.lap(), alteration))
    examine(game)
    assert flags_of(copy)["near_copy"]["lap"] == int(original)
    assert "near_copy" not in flags_of(original)


def test_a_player_may_resemble_themselves(game):
    ann = game.player()
    game.send(ann, altered(game, game.lap(), "delayed"))
    best = game.send(ann, game.lap())
    examine(game)
    assert list(flags_of(best)) == ["no_ticket"]


@pytest.mark.parametrize("fate", ["beaten", "banned", "far down"])
def test_a_copy_of_a_lap_that_is_not_at_the_top_is_flagged(game, fate):
    victim, slow = game.player(), altered(game, game.lap(), "delayed")
    original = game.send(victim, slow)
    game.work()
    if fate == "beaten":
        game.race(victim, skill=1)
    elif fate == "banned":
        act(game, "ban", victim)
    else:
        Board.objects.update(flag_depth=1)
    copy = game.send(game.player(), game.lap())
    examine(game)
    assert flags_of(copy)["near_copy"]["lap"] == int(original)


def test_a_copy_of_a_medal_and_a_lap_far_under_par_are_flagged(game):
    lap = altered(game, game.lap(), "traced")
    copy = game.send(game.player(), lap)
    examine(game, par=game.lap(), par_ms=2 * lap["time_ms"])
    assert flags_of(copy)["near_copy"]["medal"] == "par"
    assert flags_of(copy)["under_par"]["under"] == 0.5


def test_a_lap_that_rises_to_the_top_of_an_old_board_after_a_ban_is_examined(game):
    game.board()
    Board.objects.update(flag_depth=1)
    leader = game.player()
    game.score(leader, 1_000)
    second = game.send(game.player(), game.lap())
    examine(game)
    assert flags_of(second) == {}
    game.wait(days=30)
    act(game, "ban", leader)
    examine(game)
    assert list(flags_of(second)) == ["no_ticket"]


def test_the_queue_puts_higher_ranks_first_and_rooms_last(game):
    ann, bob = game.player(), game.player()
    room = game.post("rooms", {"seed": 5}, ann).json()
    board = room["board"]
    game.post(f"rooms/{room['code']}/players", by=bob)
    casual = game.send(ann, game.lap(board), board)
    copy = game.send(bob, altered(game, game.lap(board), "spliced", board), board)
    slower = game.send(ann, game.lap(skill=0.2))
    examine(game)
    faster = game.send(bob, game.lap(skill=0.9))
    examine(game)
    queue = Case.objects.filter(priority__gt=0).order_by("-priority", "id")
    assert [(case.lap.public_id, case.rank) for case in queue] == [
        (faster, 1),
        (slower, 2),
        (copy, 1),
    ]
    assert flags_of(casual) == {}
