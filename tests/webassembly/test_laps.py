"""A module's laps, from the request to the ranking."""

from base64 import b64encode

import pytest

from leaderboard import limits
from leaderboard.admin.timeline import timeline
from leaderboard.boards import medals
from leaderboard.laps import claims, module_queues
from leaderboard.laps.planning import plan_board
from leaderboard.models import Claim, Flag, Lap
from tests.fixtures import RACE1, refusal
from tests.webassembly.modules import (
    BOARD,
    ENDLESS_AT_FULL_LOCK,
    GAME,
    LAP,
    cart,
    nudged,
    publish,
    ruleset_of,
    wandering,
)

OTHER_GAME = (
    GAME.replace("events.cup", "events.other")
    .replace('"cart"', '"van"')
    .replace("rulesets.cart", "rulesets.van")
)


def endless(number):
    return {"inputs": [[number + 1, 127, 0]], "time_ms": 1000}


def statuses(*lap_ids):
    return [Lap.objects.get(pk=pk).verdict for pk in lap_ids]


@pytest.fixture
def cup(game, tmp_path):
    publish(tmp_path, module=cart(step=ENDLESS_AT_FULL_LOCK))


def test_a_lap_is_replayed_ranked_and_has_a_ghost(game, cup):
    player = game.player()
    lap_id = game.send(player, LAP | {"rules_version": 3}, BOARD)
    game.work("modules")
    report = game.read(f"laps/{lap_id}")
    assert (report["status"], report["rank"]) == ("verified", 1)
    assert report["splits_ms"] == [680, 1340, 2000]
    assert game.read(f"laps/{lap_id}/ghost")["height"][0] == 7
    assert str(LAP["inputs"]).replace(" ", "") in b"".join(
        game.get("players/me/export", player)
    ).decode().replace(" ", "")

    packed = b64encode(game.board(BOARD).ruleset.pack(LAP["inputs"])).decode()
    assert (
        game.post(f"boards/{BOARD}/laps", LAP | {"inputs": packed}, player).json()["id"] == lap_id
    )


def test_each_board_reads_runs_by_its_own_ruleset(game, cup):
    player, small = game.player(), {"inputs": [[5, 1.0, 1]], "time_ms": 100}
    game.send(player, small, BOARD)
    response = game.post(f"boards/{BOARD}/laps", LAP | {"inputs": [[5, 0, 1001]]}, player)
    assert refusal(response) == (400, "malformed")
    assert "gas from 0 to 1000" in response.json()["detail"]
    response = game.post(f"boards/{RACE1}/laps", LAP, player)
    assert refusal(response) == (400, "malformed")
    assert (
        "at most 7 - at `$.inputs[0][2]`. A run is [ticks from 1, steer"
        in response.json()["detail"]
    )
    assert refusal(game.post(f"boards/{BOARD}/laps", {"inputs": LAP["inputs"]}, player))[0] == 400


def test_practice_is_judged_at_once_and_charged_for_the_fuel_that_it_may_burn(
    game, cup, monkeypatch
):
    monkeypatch.setattr(limits, "PRACTICE_SECONDS", limits.PRACTICE_SECONDS._replace(most=300))
    path = f"tracks/{BOARD}/practice"
    assert game.post(path, {"inputs": LAP["inputs"]}).json()["time_ms"] == 2000
    assert game.post(path, endless(0)).json()["reason"] == "out_of_fuel"
    assert refusal(game.post(path, endless(0))) == (429, "rate_limited")


def test_built_in_laps_and_a_modules_have_lanes_and_backlogs_of_their_own(game, cup, monkeypatch):
    monkeypatch.setattr(limits, "BACKLOG_LAPS", 1)
    player = game.player()
    theirs = game.send(player, LAP, BOARD)
    game.wait(seconds=1)
    assert refusal(game.post(f"boards/{BOARD}/laps", endless(0), player))[1] == "backlog_full"
    ours = game.send(player, game.lap())
    game.work("fast")
    assert statuses(theirs, ours) == ["pending", "verified"]


def test_laps_that_burn_their_fuel_hold_up_no_other_module_or_player(
    game, cup, tmp_path, monkeypatch
):
    monkeypatch.setattr(module_queues, "TURN_S", 0)
    publish(tmp_path, OTHER_GAME)
    burner = game.player()
    burning = [game.send(burner, endless(number), BOARD) for number in range(3)]
    honest = [game.send(game.player(), LAP, board) for board in (BOARD, "event-other-race1")]
    assert module_queues.verify_module_laps(game.now) == claims.MODULE_BATCH_LAPS
    assert statuses(*burning, *honest) == ["pending"] * 3 + ["verified"] * 2
    assert not Claim.objects.exists()
    game.work("modules")
    assert {game.read(f"laps/{each}")["reason"] for each in burning} == {"out_of_fuel"}


def test_a_modules_laps_outlive_workers_that_die(game, cup):
    lap_id = game.send(game.player(), LAP, BOARD)
    batch = claims.claim_new(game.now, game.board(BOARD).ruleset.queue)
    game.work("modules")
    while batch.attempt < claims.SUSPECT_AFTER_ATTEMPTS:
        game.clock.shift(claims.MODULE_LEASE)
        batch = claims.claim_expired(game.now, of_modules=True)
    game.clock.shift(claims.MODULE_LEASE)
    game.work("fast")
    assert statuses(lap_id) == ["pending"]
    game.work("modules")
    assert statuses(lap_id) == ["verified"]


def test_a_ticket_waits_for_the_driving_and_not_for_a_penalty(game, cup):
    player = game.player()
    lap = LAP | {"time_ms": 7000} | game.post(f"boards/{BOARD}/tickets", by=player).json()
    game.wait(seconds=1.9)
    assert refusal(game.post(f"boards/{BOARD}/laps", lap, player))[1] == "too_early"
    game.wait(seconds=0.1)
    game.send(player, lap, BOARD)


def test_that_a_board_has_no_medals_is_read_once(game, cup, monkeypatch):
    plan_board(board := game.board(BOARD), game.now)
    assert medals.medal_times(board) == {}
    monkeypatch.setattr(medals, "sql", None)
    assert medals.medal_times(board) == {}


def test_an_exact_copy_is_rejected_even_when_padded(game, cup):
    padded = LAP | {"inputs": [*LAP["inputs"], [9, 1, 1]]}
    laps = [game.send(game.player(), lap, BOARD) for lap in (LAP, padded)]
    game.work("modules")
    assert [game.read(f"laps/{each}")["reason"] for each in laps] == [None, "copy"]


def test_a_nudged_copy_is_removed_and_honest_laps_are_not_even_flagged(game, tmp_path):
    publish(tmp_path, module=cart(length=1_500_000))
    plan_board(game.board(BOARD), game.now)
    laps = [*map(wandering, range(4)), nudged(wandering(0))]
    lap_ids = [game.send(game.player(), lap, BOARD) for lap in laps]
    for lane in ("modules", "slow", "fast"):
        game.work(lane)
    found = [game.read(f"laps/{each}")["status"] for each in lap_ids]
    assert found == ["verified"] * 4 + ["disqualified"]
    assert [str(flag.case.lap_id) for flag in Flag.objects.filter(kind="near_copy")] == lap_ids[-1:]


@pytest.mark.parametrize("scale", [1e-7, 1.0, 1e4])
def test_likeness_does_not_depend_on_the_units(scale):
    ruleset = ruleset_of(cart(length=1_500_000, scale=scale))

    def likeness(lap, source):
        outlines = (ruleset.outline(ruleset.pack(each["inputs"])) for each in (lap, source))
        return ruleset.likeness(*outlines)

    def fingerprints(lap):
        return set(ruleset.fingerprints(ruleset.pack(lap["inputs"]), lap["time_ms"] // 20, 5))

    source = wandering(0)
    late = source | {"inputs": [[70, 0, 0], *source["inputs"]]}
    assert likeness(nudged(source), source).is_certain
    assert likeness(late, source).is_certain
    assert max(likeness(wandering(seed), source).degree for seed in range(1, 30)) < 0.7
    assert fingerprints(nudged(source)) & fingerprints(source)
    assert not fingerprints(wandering(1)) & fingerprints(source)


def test_laps_that_anyone_would_drive_alike_are_never_certain_copies():
    on_rails = """
      (local.set $steer (i32.and (i32.shr_u (global.get $driven) (i32.const 10)) (i32.const 127)))
      (local.set $gas (i32.const 1000))"""
    rails, straight = (ruleset_of(cart(step=step, length=1_500_000)) for step in (on_rails, ""))
    one, other = (rails.outline(rails.pack(wandering(seed)["inputs"])) for seed in (1, 2))
    assert rails.likeness(one, other).line > 0.99
    assert not rails.likeness(one, other).is_certain
    one, other = (straight.outline(straight.pack([[2000, 0, gas]])) for gas in (990, 1000))
    assert straight.likeness(one, other).degree == 0
    tapping = straight.outline(straight.pack([[5, 50, 1000], [5, -50, 1000]] * 150))
    assert not straight.likeness(tapping, tapping).is_certain


def test_moderators_see_a_timeline_of_the_controls():
    ruleset = ruleset_of(cart())
    drawn = timeline("", ruleset, ruleset.pack([[10, -127, 0], [5, 127, 300]]))
    assert (drawn.steering, drawn.buttons) == ("M0 0V-8.0H10V8.0H15V0", {"gas": "M10 0H15"})


def test_a_room_can_race_a_published_ruleset(game, cup):
    maker = game.player()
    assert "needs a `ruleset`" in game.post("rooms", {"track": "canyon"}, maker).json()["detail"]
    assert refusal(game.post("rooms", {"ruleset": "van"}, maker)) == (404, "not_found")
    for choice in ({"track": "canyon", "ruleset": "Cart"}, {"track": BOARD}, {"ruleset": "cart"}):
        room = game.post("rooms", choice, maker).json()
        lap_id = game.send(maker, LAP, room["board"])
        game.work("modules")
        assert game.read(f"laps/{lap_id}")["rank"] == 1
        rematch = game.post(f"rooms/{room['code']}/rematch", by=maker).json()
        assert game.board(rematch["board"]).spec.ruleset.name == "cart"
