"""What holds for every vehicle, tried at each corner of the ranges."""

import random
from itertools import pairwise, product
from math import cos, hypot, sin

import msgspec
import pytest

from leaderboard.replay import compiled, interpreted
from leaderboard.replay.inputs import BRAKE, NITRO, THROTTLE, pack
from leaderboard.replay.physics import state as at
from leaderboard.replay.physics.circuit import gap_to_point
from leaderboard.replay.physics.gates import GATE_POINTS
from leaderboard.replay.physics.tick import reset, step
from tests.replay.rings import ring
from tests.replay.samples import BUGGY, DIRT, FASTEST, HILLY, all_states, wild_runs
from tests.replay.test_ground import Watched, touches_grass
from tests.replay.test_truck import speed
from tests.trackgen.layouts import HAIRPINS, build
from trackgen import course as layout
from trackgen.circuit.road import STEEPEST, least_radius
from trackgen.course_building import circuit_course
from trackgen.course_checking import check_course
from trackgen.dirt.masks import stored_masks
from trackgen.generate import check_generated_length
from trackgen.layouts import MAX_HALF_WIDTH
from trackgen.track import TILE_UNITS, Gate, Vehicle
from trackgen.vehicles import RANGES, check_length, check_vehicle, tuned

CORNERS = [Vehicle(*corner) for corner in product(*RANGES.values())]
every_corner = pytest.mark.parametrize(
    "vehicle", CORNERS, ids=lambda vehicle: "-".join(map(str, msgspec.structs.astuple(vehicle)))
)
OFF_THE_ROAD = [(100, 0, THROTTLE | NITRO), (40, 8, THROTTLE), (450, 0, THROTTLE | NITRO)]


def crashes(track):
    """The states of some laps that end in crashes. Both engines must agree on each."""
    for seed in range(2):
        runs = wild_runs(track, seed, count=15)
        laps = [(pack(runs + OFF_THE_ROAD), None)]
        assert compiled.judge(track, laps) == interpreted.judge(track, laps)
        states = all_states(track, runs + OFF_THE_ROAD)
        assert states[-1][at.HITS] or states[-1][at.FINISH_MS]
        assert max(map(speed, states)) < 21
        assert all(abs(hypot(s[at.HEADING_X], s[at.HEADING_Y]) - at.ONE) < 32 for s in states)
        yield states


def unwrapped(indexes, count):
    """Indexes round a loop, as steps from its start that go on counting past its end."""
    total = 0
    for before, index in pairwise([0, *indexes]):
        total += (index - before + count // 2) % count - count // 2
        yield total


def gates_behind(place, gates, count):
    return sum((place - gate) // count + 1 for gate in gates)


@every_corner
def test_no_vehicle_enters_the_grass_or_skips_a_checkpoint(vehicle):
    track = tuned(build(HAIRPINS), vehicle, 3)
    numbers = {(tile.x, tile.y): number for number, tile in enumerate(track.tiles)}

    def tile_at(x, y):
        return numbers[x // TILE_UNITS, y // TILE_UNITS]

    gates = [tile_at(gate.x + gate.dx // 4096, gate.y + gate.dy // 4096) for gate in track.gates]
    for states in crashes(track):
        assert not touches_grass(track, stored_masks(track.mask_set), states)
        tiles = [tile_at(state[at.X] // at.ONE, state[at.Y] // at.ONE) for state in states]
        passed = [gates_behind(n, gates, len(numbers)) for n in unwrapped(tiles, len(numbers))]
        assert [state[at.PASSED] for state in states] == passed


@every_corner
def test_no_vehicle_passes_a_barrier_or_skips_a_gate(vehicle):
    track = tuned(HILLY, vehicle, 2)
    count, gates = len(track.points), [gate.point for gate in track.gates]
    reach = hypot(track.course[layout.BARRIER_REACH], 60)
    for states in crashes(track):
        points = unwrapped([state[at.POINT] for state in states], count)
        for state, point in zip(states, points, strict=True):
            assert gap_to_point(state, track.course, state[at.POINT]) < (16 * reach) ** 2
            least, most = (gates_behind(point + near, gates, count) for near in (-1, 1))
            assert least <= state[at.PASSED] <= most


@pytest.mark.parametrize("half_width", [9, 18, MAX_HALF_WIDTH])
def test_the_fastest_vehicle_cannot_outrun_the_gates_inside_the_tightest_corner(half_width):
    radius, chance = least_radius(half_width), random.Random(1)
    count = round(6.283 * radius / 4.3)
    angles = [6.283 * point / count for point in range(count)]
    points = [(radius * sin(angle), 0, -radius * cos(angle)) for angle in angles]
    line = Gate(0, round(-10 * radius), 4096, 0, 0)
    circle = msgspec.structs.replace(
        HILLY, course=circuit_course(points, half_width, [line] * 2, [line])
    )
    course, state, lags = tuned(circle, FASTEST, 1).course, [0] * at.STATE_SIZE, set()

    def nearest():
        return min(range(count), key=lambda point: gap_to_point(state, course, point))

    for _ in range(150):
        reset(state, course)
        turn, steer = chance.uniform(0, 1.3), chance.choice([0, 4, 8])
        y = course[layout.BARRIER_REACH] - 10 * radius - chance.uniform(0, 120)
        pose = 0, y, 20.3 * cos(turn), 20.3 * sin(turn), cos(turn), sin(turn)
        state[at.X : at.HEADING_Y + 1] = [round(value * at.ONE) for value in pose]
        for _ in range(18):
            step(state, course, steer, THROTTLE | NITRO)
            lags.add((nearest() - state[at.POINT] + 2) % count - 2)
    assert 0 < max(lags) < GATE_POINTS


def test_the_limiter_holds_the_fastest_vehicle_down_the_steepest_slope_forwards_or_backwards():
    points = [(4.5 * point, -4.5 * STEEPEST * point, 0) for point in range(-300, 300)]
    for way, buttons, least in ((1, THROTTLE | NITRO, 20), (-1, BRAKE, 18)):
        line = Gate(-13_000, 0, way * 4096, 0, 11)
        slope = msgspec.structs.replace(HILLY, course=circuit_course(points, 9, [line] * 2, [line]))
        states = all_states(tuned(slope, FASTEST, 1), [(900, 0, buttons)])
        assert least < max(map(speed, states)) < 21


@pytest.mark.parametrize("vehicle", [FASTEST, Vehicle(500, 2000, 2000, 2000, 2000)])
def test_no_intermediate_value_of_a_vehicle_comes_near_two_to_the_53(track, vehicle):
    Watched.largest, raced = 0, tuned(track, vehicle, 10)
    course, state = list(map(Watched, raced.course)), [0] * at.STATE_SIZE
    reset(state, course)
    state[at.TICK] = Watched(layout.TUNED_TICKS)
    for ticks, steer, buttons in wild_runs(tuned(track, vehicle, 1), 1, count=10)[:120]:
        for _ in range(ticks):
            step(state, course, steer, buttons)
    assert 2**35 < Watched.largest < 2**48


def test_the_stock_numbers_under_rules_2_drive_as_under_rules_1(track):
    runs = wild_runs(track, 3)
    assert all_states(tuned(track, Vehicle(), 1), runs) == all_states(track, runs)


def sideways(state):
    return state[at.VY]


def nose(state):
    return state[at.HEADING_Y]


@pytest.mark.parametrize(
    ("name", "measure", "sign"),
    [
        ("thrust", speed, 1),
        ("drag", speed, -1),
        ("nitro", speed, 1),
        ("grip", sideways, 1),
        ("steering", nose, 1),
    ],
)
def test_each_number_changes_what_its_name_says(name, measure, sign):
    def measured(value):
        track = tuned(ring(width=30), Vehicle(**{name: value}), 1)
        return sign * measure(all_states(track, [(150, 0, THROTTLE | NITRO), (8, 8, 0)])[-1])

    assert measured(900) < measured(1000) < measured(1100)


@pytest.mark.parametrize("name", RANGES)
def test_a_number_out_of_range_is_refused_in_a_vehicle_and_in_a_course(name):
    place = list(RANGES).index(name) - len(RANGES)
    for value in (RANGES[name][0] - 1, RANGES[name][1] + 1):
        course = tuned(DIRT, BUGGY, 1).course
        course[place] = value
        for check, given in ((check_vehicle, Vehicle(**{name: value})), (check_course, course)):
            with pytest.raises(ValueError, match=f"{name} runs from .* not {value / 1000}"):
                check(given)


@pytest.mark.parametrize(("place", "value"), [(-6, 0), (-6, 11), (0, 2), (0, -2), (0, 19_999)])
def test_a_course_with_damaged_tuning_is_refused(place, value):
    course = tuned(DIRT, BUGGY, 1).course
    course[place] = value
    with pytest.raises(ValueError, match=r"1 to 10 laps|index of any tuning"):
        check_course(course)


def test_a_race_too_long_for_the_limit_is_refused():
    check_length(ring(50, 50))
    with pytest.raises(ValueError, match=r"up to 7 minutes .* limit is 5\. Use a shorter track"):
        check_length(ring(50, 50, "mud"))
    for kind in ("dirt", "circuit"):
        check_generated_length(kind, Vehicle(), 10)
        with pytest.raises(ValueError, match=r"limit is 15\. Use fewer laps"):
            check_generated_length(kind, Vehicle(thrust=600), 10)
