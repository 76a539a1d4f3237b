"""Laps of a track that runs rules version 2, through the API."""

import base64
import json
from itertools import accumulate

import pytest
from django.core.management import call_command

from leaderboard import limits
from leaderboard.laps import verifying
from leaderboard.replay.inputs import pack
from tests.accounts.conftest import Studio
from tests.fairplay.test_certain_copies import ranked, screen, waiting
from tests.fixtures import RACE1, refusal
from tests.management.test_audit_of_events import key
from trackgen.course import TUNED_TICKS


@pytest.fixture
def cup(game):
    return game.event("cup", ["circuit-7"], laps=3)[-1]


def practise(game, board, lap):
    return game.post(f"tracks/{game.board(board).spec.id}/practice", lap)


def test_a_verdict_gives_each_laps_time_and_the_best(game, cup):
    report, practised = game.race(game.player(), cup, 1), practise(game, cup, game.lap(cup)).json()
    assert (report["status"], report["rank"], len(report["splits_ms"])) == ("verified", 1, 30)
    assert list(accumulate(report["lap_times_ms"])) == report["splits_ms"][9::10]
    assert report["best_lap_ms"] == min(report["lap_times_ms"]) == practised["best_lap_ms"]
    assert report["lap_times_ms"] == practised["lap_times_ms"]


def test_a_verdict_on_one_lap_has_neither(game):
    for reply in (game.race(game.player()), practise(game, RACE1, game.lap()).json()):
        assert reply["status"] == "verified"
        assert not {"lap_times_ms", "best_lap_ms"} & set(reply)


def test_stopping_short_is_no_lap_but_gives_the_laps_completed(game, cup):
    lap = game.lap(cup)
    lap_id = game.send(game.player(), lap | {"inputs": lap["inputs"][:-20]}, cup)
    assert game.read(f"laps/{lap_id}")["lap_times_ms"] == []
    game.work()
    report = game.read(f"laps/{lap_id}")
    assert (report["reason"], len(report["lap_times_ms"])) == ("never_finished", 2)


def test_a_game_with_the_first_rules_is_told_to_update(game, cup):
    sent = game.post(f"boards/{cup}/laps", game.lap(cup) | {"rules_version": 1}, game.player())
    assert refusal(sent)[1] == "other_rules"


def test_the_longest_and_busiest_lap_is_taken_by_every_way_in(game, cup, monkeypatch, tmp_path):
    driven = game.lap(cup)["inputs"]
    idle = TUNED_TICKS - sum(ticks for ticks, _, _ in driven)
    runs = [[1, -7 - tick % 2, 0] for tick in range(idle - 9)] + [[9, 0, 0]]
    runs += [[1, steer, buttons] for ticks, steer, buttons in driven for _ in range(ticks)]
    practised = practise(game, cup, {"inputs": runs}).json()
    assert (practised["status"], practised["tick"]) == ("verified", TUNED_TICKS)

    lap = {"inputs": [list(map(float, run)) for run in runs], "time_ms": practised["time_ms"]}
    assert limits.LAP_BODY_BYTES * 0.9 < len(json.dumps(lap)) < limits.LAP_BODY_BYTES
    lap_id = game.send(game.player(), lap, cup)
    studio, packed = Studio(game), base64.b64encode(pack(runs)).decode()
    [sent] = studio.send([lap | {"inputs": packed, "board": cup, "player": studio.user("a").id}])
    monkeypatch.setattr(verifying, "replay", verifying._replay_isolated)
    game.work()
    assert game.read(f"laps/{lap_id}")["rank"] == 1
    assert game.read(f"laps/{sent['id']}")["reason"] == "copy"
    assert game.read(f"laps/{lap_id}/ghost")["ticks"] == TUNED_TICKS

    file = tmp_path / "round.jsonl"
    file.write_bytes(game.get("events/cup/rounds/today/laps.jsonl", key(game)).getvalue())
    call_command("audit", str(file))  # It raises unless it confirms the round.
    assert file.stat().st_size > 8 * idle


@pytest.mark.parametrize("over", ["ticks", "packed ticks", "time"])
def test_each_board_has_the_limit_of_its_own_rules(game, cup, over):
    studio = Studio(game)
    user = studio.user("a")
    for board, ticks, time_ms in ((RACE1, 18_000, 300_000), (cup, 54_000, 900_000)):
        lap = {"inputs": [[ticks, 0, 0]], "time_ms": time_ms}
        game.send(user, lap, board)
        packed = bytes([1, *(ticks + 1).to_bytes(2, "little"), 64])
        lap |= {
            "ticks": {"inputs": [[ticks + 1, 0, 0]]},
            "packed ticks": {"inputs": base64.b64encode(packed).decode()},
            "time": {"time_ms": time_ms + 1},
        }[over]
        for response in (game.post(f"boards/{board}/laps", lap, user), practise(game, board, lap)):
            assert refusal(response) == (400, "malformed")
            assert f"at most {time_ms if over == 'time' else ticks}" in response.json()["detail"]
        [result] = studio.send([lap | {"board": board, "player": user.id}])
        assert result["problem"]["code"] == "malformed"


def test_a_delayed_copy_of_several_laps_is_removed(game, cup):
    original = game.send(game.player(), game.lap(cup), cup)
    rival = game.send(game.player(), game.lap(cup, seed=2), cup)
    game.send(game.player(), waiting(game, game.lap(cup), 9, cup), cup)
    screen(game)
    assert {*ranked(game, cup)} == {original, rival}
