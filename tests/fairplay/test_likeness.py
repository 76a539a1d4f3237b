"""The short form of bench/near_copies.py. The laps are simulated."""

from collections import defaultdict
from datetime import date

import pytest

from leaderboard.driver.laps import follow_route
from leaderboard.driver.medals import EXPERT
from leaderboard.driver.routes import racing_route
from leaderboard.replay.compiled import judge
from leaderboard.replay.inputs import NITRO, THROTTLE, pack
from leaderboard.replay.likeness import likeness, outline
from leaderboard.rulesets.likeness import CERTAIN_SHARE
from tests.fairplay.forgeries import ALTERATIONS
from tests.fairplay.trials import DRIVERS, HONEST, count, trial
from tests.replay.samples import BUGGY, DIRT
from trackgen.generate import generate
from trackgen.spec import circuit_spec, daily_spec
from trackgen.vehicles import tuned


def test_altered_copies_are_caught_and_independent_laps_are_not():
    results = defaultdict(list)
    for spec in (daily_spec(date(2026, 9, 7), 1), circuit_spec(5)):
        for kind, found in trial(generate(spec), honest_laps=100, copies=6).items():
            results[kind] += found
    caught, copies = count(results, ALTERATIONS, "is_flagged")
    accused, honest = count(results, DRIVERS, "is_flagged")
    assert all(len(results[kind]) >= 6 for kind in (*ALTERATIONS, *HONEST))
    assert caught / copies >= 0.95
    assert accused / honest < 0.01
    removed, plain = count(results, ("delayed", "tweaked", "jittered"), "is_removed_at_any_rank")
    assert removed / plain >= 0.85
    assert count(results, HONEST, "is_removed_at_the_top") == (0, 200)


def test_copies_of_several_laps_are_caught_and_independent_laps_are_not():
    results = trial(tuned(DIRT, BUGGY, 3), honest_laps=30, copies=3)
    caught, copies = count(results, ALTERATIONS, "is_flagged")
    assert caught / copies >= 0.9
    assert count(results, DRIVERS, "is_flagged")[0] == 0
    assert count(results, ("delayed",), "is_removed_at_any_rank") == (3, 3)
    assert count(results, HONEST, "is_removed_at_the_top") == (0, 30)


HELD = [(6_000, 0, THROTTLE)]
MACRO = [(20, 0, THROTTLE), (3, 0, THROTTLE + NITRO), (9, 0, THROTTLE), (2, 0, 0)] * 400


@pytest.mark.parametrize("runs", [HELD * 2, MACRO], ids=["throttle held", "macro"])
def test_two_players_who_let_the_walls_steer_are_alike_but_never_certain(runs):
    track = generate(circuit_spec(5))
    laps = [pack([(wait, 0, 0), *runs]) for wait in (5, 12)]
    assert all(verdict.time_ms for verdict in judge(track, [(lap, None) for lap in laps]))
    found = likeness(*(outline(track, lap) for lap in laps))
    assert found.line > CERTAIN_SHARE
    assert not found.is_certain


def test_one_rule_for_steering_at_two_speeds_is_not_a_certain_copy():
    track = generate(circuit_spec(5))
    styles = [EXPERT._replace(cruise=cruise) for cruise in (0.6, 0.66)]
    laps = [follow_route(track, racing_route(track), style) for style in styles]
    found = likeness(*(outline(track, pack(lap.inputs)) for lap in laps))
    assert found.line > CERTAIN_SHARE
    assert not found.is_certain
