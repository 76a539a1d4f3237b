import msgspec
import pytest

from leaderboard.driver import routes
from leaderboard.driver.laps import drive
from leaderboard.driver.medals import EXPERT
from leaderboard.driver.pilot import choose_steer
from leaderboard.replay.inputs import BRAKE, THROTTLE
from leaderboard.replay.physics import state as at
from leaderboard.replay.physics.tick import reset, step
from tests.replay.rings import ring
from tests.replay.samples import DIRT, FLAT, all_states, verdict


def wander(track, legs):
    """Inputs for legs of (way, passed): go that way, 1 or -1, until just past that count."""
    state, runs = [0] * at.STATE_SIZE, []
    reset(state, track.course)
    for way, passed in legs:
        route = routes.racing_route(track)[:, ::way]
        route[routes.OFFSET] = 0
        more = 30
        while more and not state[at.FINISH_MS]:
            assert state[at.TICK] < 18_000
            x = route[routes.CENTRE_X] - state[at.X] / at.ONE
            y = route[routes.CENTRE_Y] - state[at.Y] / at.ONE
            point = int((x * x + y * y).argmin())
            speed = abs(complex(state[at.VX], state[at.VY])) / at.ONE
            runs.append((1, choose_steer(state, route, point, speed, EXPERT), THROTTLE))
            step(state, track.course, *runs[-1][1:])
            more -= state[at.PASSED] == passed
    return runs


def test_a_lap_has_a_split_at_each_gate_and_ends_with_its_time(track):
    lap = drive(track, seed=1, skill=0.8)
    found = verdict(track, lap.inputs, lap.time_ms)
    assert found.reason is None
    assert len(found.splits_ms) == (10 if track.checkpoint_count == 10 else 2)
    assert found.splits_ms == sorted(set(found.splits_ms))
    assert found.splits_ms[-1] == found.time_ms == lap.time_ms


def test_the_finish_is_interpolated_within_its_tick():
    track = ring()
    *_, before, after = all_states(track, drive(track, seed=1, skill=0.8).inputs)
    share = (track.start_line.x * at.ONE - before[at.X]) / (after[at.X] - before[at.X])
    assert 0 <= after[at.FINISH_MS] - (before[at.TICK] + share) * 1000 / 60 < 1.02


def test_crossing_the_line_reversing_over_it_and_crossing_again_is_no_lap(track):
    runs = [(60, 0, THROTTLE), (170, 0, BRAKE), (170, 0, THROTTLE)]
    passed = [state[at.PASSED] for state in all_states(track, runs)]
    assert (passed[60], passed[230], passed[-1]) == (1, 0, 1)
    found = verdict(track, runs)
    assert (found.reason, found.time_ms, found.path_hash) == ("missed_checkpoint", None, None)
    assert passed[found.tick - 1 : found.tick + 1] == [0, 1]


@pytest.mark.parametrize(
    ("track", "legs"),
    [
        pytest.param(DIRT, [(-1, -1), (1, 1)], id="back to the checkpoint and home"),
        pytest.param(DIRT, [(1, 2), (-1, 0), (1, 1)], id="out to the checkpoint and home"),
        pytest.param(DIRT, [(-1, -2), (1, -1)], id="all the way backwards"),
        pytest.param(FLAT, [(-1, -2), (1, 1)], id="back through two gates and home"),
    ],
)
def test_driving_part_of_the_loop_twice_is_no_lap(track, legs):
    assert verdict(track, wander(track, legs)).reason == "missed_checkpoint"


def test_a_truck_that_went_the_wrong_way_can_still_finish_a_whole_lap():
    found = verdict(DIRT, wander(DIRT, [(1, 2), (-1, 1), (1, 3)]))
    assert found.reason is None
    assert len(found.splits_ms) == 2


def test_inputs_that_stop_a_tick_short_never_finish(track):
    *runs, (ticks, steer, buttons) = drive(track, seed=2, skill=0.8).inputs
    whole = verdict(track, [*runs, (ticks, steer, buttons)])
    short = verdict(track, [*runs, (ticks - 1, steer, buttons)])
    assert (short.reason, short.tick) == ("never_finished", whole.tick - 1)
    assert short.splits_ms == whole.splits_ms[:-1]


def test_a_forged_time_is_rejected_with_the_true_one():
    lap = drive(DIRT, seed=3, skill=0.8)
    honest = verdict(DIRT, lap.inputs, lap.time_ms)
    forged = verdict(DIRT, lap.inputs, lap.time_ms - 1)
    assert forged == msgspec.structs.replace(honest, reason="time_differs")
