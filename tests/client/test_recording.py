import pytest

from leaderboard.driver.laps import drive
from leaderboard.replay.inputs import pack, unpack
from tests.client.node import run_in_node
from tests.replay.samples import BUGGY, DIRT
from trackgen.vehicles import tuned


@pytest.fixture
def run(tmp_path):
    def with_a_truck(script, **given):
        head = "const track = {course: given.course}, state = rally.start(track);"
        return run_in_node(tmp_path, head + script, course=DIRT.course, **given)

    return with_a_truck


def test_the_recording_is_merged_runs_that_end_at_the_finish(run):
    lap = drive(DIRT, seed=1, skill=0.7)
    script = """
    for (const [ticks, steer, buttons] of [...given.runs, [90, 8, 2]]) {
        for (let n = 0; n < ticks; n++) rally.step(state, steer, buttons);
    }
    answer([state.inputs, state.time_ms]);
    """
    inputs, time_ms = run(script, runs=lap.inputs)
    assert list(map(tuple, inputs)) == unpack(pack(lap.inputs))
    assert time_ms == lap.time_ms


def test_analogue_steering_is_recorded_as_it_was_simulated(run):
    script = """
    for (const steer of [-0.2, 0, 2.6, 3.2, 40, -Infinity]) rally.step(state, steer, 1);
    answer(state.inputs);
    """
    assert run(script) == [[2, 0, 1], [2, 3, 1], [1, 8, 1], [1, -8, 1]]


def test_the_recording_stops_at_the_longest_lap(run):
    script = "for (let n = 0; n < 18100; n++) rally.step(state, 0, 0); answer(state.inputs);"
    assert run(script) == [[18_000, 0, 0]]


def test_a_state_counts_its_laps_and_records_for_15_minutes(run):
    track = tuned(DIRT, BUGGY, 2)
    lap = drive(track, seed=1, skill=0.7)
    script = """
    const raced = rally.start({course: given.tuned}), seen = new Set();
    for (let n = 0; n < 20000; n++) rally.step(raced, 0, 0);
    for (const [ticks, steer, buttons] of given.runs) {
        for (let n = 0; n < ticks; n++) seen.add(rally.step(raced, steer, buttons).lap);
    }
    answer([raced, [...seen], rally.replay({course: given.tuned}, raced.inputs).time_ms]);
    """
    state, seen, replayed_ms = run(script, tuned=track.course, runs=lap.inputs)
    assert (state["rules_version"], state["max_ticks"], seen) == (2, 54_000, [1, 2])
    first, second = state["lap_times_ms"]
    assert first + second == state["time_ms"] == replayed_ms > 20_000 * 1000 / 60
    assert state["best_lap_ms"] == second


def test_a_cloned_state_drives_on_by_itself(run):
    script = """
    const twin = rally.step(structuredClone(state), 0, 1);
    answer([state.tick, state.inputs, twin.tick, twin.speed > 0]);
    """
    assert run(script) == [0, [], 1, True]


@pytest.mark.parametrize(
    ("call", "says"),
    [
        ("rally.step(state, NaN, 1)", "steer must be"),
        ("rally.step(state, 0, 8)", "buttons must be"),
        ("rally.replay(track, [[0, 0, 1]])", "A run's ticks must be"),
        ("rally.replay(track, [[1, 0.5, 1]])", "steer must be"),
        ("rally.replay(track, [[18000, 0, 1], [1, 0, 0]])", "A lap's ticks must be"),
        ("rally.start('today-race1')", "A track is the JSON"),
        ("rally.start({...track, rules_version: 99})", "rules version 99"),
    ],
)
def test_bad_input_gets_an_error_that_names_it(run, call, says):
    assert says in run(f"try {{ {call}; answer('') }} catch (error) {{ answer(error.message) }}")
