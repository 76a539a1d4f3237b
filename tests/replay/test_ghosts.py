from itertools import pairwise
from math import cos, dist, radians

from leaderboard.driver.laps import drive
from leaderboard.replay.ghosts import trace
from leaderboard.replay.inputs import pack
from leaderboard.replay.physics import state as at
from tests.replay.samples import BUGGY, DIRT, all_states
from trackgen.vehicles import tuned


def test_a_ghost_follows_the_lap_and_stops_at_the_finish(track):
    runs = drive(track, seed=1, skill=0.8).inputs
    states, ghost = all_states(track, runs), trace(track, pack([*runs, (300, 8, 1)]))
    assert ghost.ticks == states[-1][at.TICK]
    sampled = [*states[: -1 : ghost.interval_ticks], states[-1]]
    for state, x, y, heading in zip(sampled, ghost.x, ghost.y, ghost.heading, strict=True):
        assert dist((x, y), (state[at.X] / at.ONE, state[at.Y] / at.ONE)) < 1
        assert abs(cos(radians(heading)) - state[at.HEADING_X] / at.ONE) < 0.01


def test_progress_runs_smoothly_from_the_grid_to_the_distance(track):
    progress = trace(track, pack(drive(track, seed=1, skill=1).inputs)).progress
    assert -360 < progress[0] < 0
    assert abs(progress[-1] - track.distance) < 25
    assert all(0 <= after - before < 120 for before, after in pairwise(progress))


def test_progress_keeps_rising_over_several_laps(track):
    raced = tuned(track, BUGGY, 3)
    ghost = trace(raced, pack(drive(raced, seed=1, skill=1).inputs))
    assert abs(ghost.progress[-1] - 3 * track.distance) < 25
    assert all(0 <= after - before < 120 for before, after in pairwise(ghost.progress))


def test_progress_falls_when_a_truck_reverses():
    progress = trace(DIRT, pack([(90, 0, 2)])).progress
    assert progress[-1] < progress[0] - 50
