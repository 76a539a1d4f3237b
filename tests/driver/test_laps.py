from datetime import date, timedelta
from statistics import median

import msgspec
import pytest

from leaderboard.driver import routes
from leaderboard.driver.laps import drive, follow_route
from leaderboard.driver.medals import EXPERT
from leaderboard.replay.compiled import judge
from leaderboard.replay.inputs import NITRO, pack
from leaderboard.replay.physics import state as at
from leaderboard.rulesets.interface import Undrivable
from tests.driver.keyboard import keyboard_lap
from tests.replay.samples import DIRT, FLAT, TRACKS
from trackgen.generate import generate
from trackgen.spec import circuit_spec, daily_spec


def verdicts(track, laps):
    return judge(track, [(pack(lap.inputs), lap.time_ms) for lap in laps])


def finishing_times(track):
    laps = [drive(track, seed=1, skill=skill) for skill in (0, 0.5, 0.8, 1)]
    assert [found.reason for found in verdicts(track, laps)] == [None] * 4, track.id
    return [lap.time_ms for lap in laps]


def test_the_driver_finishes_a_sampled_year_and_a_good_lap_takes_30_to_50_seconds():
    good = []
    for number in range(365):
        day = date(2027, 1, 1) + timedelta(number)
        times = finishing_times(generate(daily_spec(day, number % 3 + 1, surfaces=number % 2 == 1)))
        assert times[0] > times[1] > times[3]
        good.append(times[2])
    assert 30_000 < median(good) < 40_000
    assert sum(28_000 < time_ms < 50_000 for time_ms in good) > 0.95 * len(good)


def test_the_driver_finishes_sampled_circuits():
    for seed in range(60):
        times = finishing_times(generate(circuit_spec(seed * 17_000_003, hills=seed % 2 == 1)))
        assert times[0] > times[1] > times[3]


@pytest.mark.parametrize("track", [DIRT, FLAT], ids=["dirt", "circuit"])
def test_every_seed_drives_its_own_path_and_drives_it_again(track):
    laps = [drive(track, seed=seed, skill=1) for seed in (*range(-500, 500), 2**70)]
    assert len({found.path_hash for found in verdicts(track, laps)}) == len(laps)
    assert drive(track, seed=-500, skill=1) == laps[0]


def test_a_bot_changes_its_controls_about_as_often_as_a_person_and_uses_nitro():
    for seed in range(20):
        runs = drive(DIRT, seed=seed, skill=0.8).inputs
        assert 100 <= len(runs) <= 250
        assert sum(ticks for ticks, _, buttons in runs if buttons & NITRO) > 150


@pytest.mark.parametrize("row", [routes.OFFSET, routes.BOOST], ids=["line", "nitro"])
def test_line_and_nitro_are_each_worth_over_a_second(row):
    route = routes.racing_route(DIRT)
    with_it = follow_route(DIRT, route, EXPERT).time_ms
    route[row] = 0
    assert follow_route(DIRT, route, EXPERT).time_ms > with_it + 1000


@pytest.mark.parametrize("name", TRACKS)
def test_a_keyboard_and_a_quarter_second_of_lag_get_round_cleanly(name):
    state = keyboard_lap(TRACKS[name], lag_ticks=15)
    assert 0 < state[at.FINISH_MS] < 65_000
    assert state[at.HITS] < 30


@pytest.mark.parametrize("skill", [-0.1, 1.1, float("nan")])
def test_skill_out_of_range_is_refused(skill):
    with pytest.raises(ValueError, match="Skill runs from 0 to 1"):
        drive(DIRT, seed=1, skill=skill)


@pytest.mark.parametrize(
    ("track", "edit"),
    [
        (DIRT, {"tiles": []}),
        (DIRT, {"tiles": DIRT.tiles[:1] * 9}),
        (DIRT, {"tiles": DIRT.tiles[::-1]}),
        (FLAT, {"gates": []}),
        (FLAT, {"points": [(0.0, 0.0, 0.0)] * 20}),
        (FLAT, {"points": [(1e300, 0.0, 0.0), *FLAT.points]}),
        (FLAT, {"points": [(float("nan"), 0.0, 0.0), *FLAT.points]}),
    ],
)
def test_an_edited_track_that_cannot_be_driven_says_so(track, edit):
    with pytest.raises(Undrivable, match=track.id):
        drive(msgspec.structs.replace(track, **edit), seed=1, skill=1)
