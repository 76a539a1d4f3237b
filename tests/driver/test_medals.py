import pytest

from leaderboard.driver.laps import drive
from leaderboard.driver.medals import plan
from leaderboard.replay.physics import state as at
from tests.driver.keyboard import keyboard_lap
from tests.driver.test_laps import verdicts
from tests.replay.samples import DIRT, TRACKS


@pytest.fixture(scope="module", params=TRACKS)
def planned(request):
    track = TRACKS[request.param]
    return track, plan(track)


def test_each_medal_is_a_lap_that_counts_and_is_clearly_slower_than_the_last(planned):
    track, laps = planned
    assert list(laps) == ["par", "gold", "silver", "bronze"]
    assert [found.reason for found in verdicts(track, laps.values())] == [None] * 4
    par, gold, silver, bronze = (lap.time_ms for lap in laps.values())
    assert par + 1000 < gold < silver - 1000 < bronze - 2000


def test_par_beats_every_lap_of_the_full_skill_driver(planned):
    track, laps = planned
    assert laps["par"].time_ms < min(drive(track, seed=n, skill=1).time_ms for n in range(200))


def test_a_newcomer_at_a_keyboard_wins_bronze_but_not_gold(planned):
    track, laps = planned
    time_ms = keyboard_lap(track, lag_ticks=15)[at.FINISH_MS]
    assert laps["gold"].time_ms < time_ms < laps["bronze"].time_ms


def test_no_bot_drives_the_path_of_a_medal(planned):
    track, laps = planned
    bots = [drive(track, seed=n, skill=n / 100) for n in range(101)]
    assert len({found.path_hash for found in verdicts(track, [*laps.values(), *bots])}) == 105


def test_planning_again_gives_the_same_laps():
    assert plan(DIRT) == plan(DIRT)
