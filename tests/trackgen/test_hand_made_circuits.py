"""Measures the published points with ordinary geometry, as `test_circuit.py` does."""

import random
from math import cos, inf, nan, pi, sin

import numpy as np
import pytest
from msgspec.structs import replace

from leaderboard.driver.laps import drive
from leaderboard.replay import compiled, interpreted
from leaderboard.replay.inputs import pack
from leaderboard.replay.physics import state as at
from leaderboard.replay.physics.gates import GATE_POINTS
from tests.trackgen.layouts import CURL, RING, build, eight, flat, square
from tests.trackgen.test_circuit import Circuit
from trackgen import outside
from trackgen.generate import generate
from trackgen.layouts import BadLayout
from trackgen.spec import Spline, circuit_spec

POINTS = RING.points
SOUND = {
    "ring": RING,
    "anticlockwise": Spline(POINTS[::-1]),
    "triangle": flat((0, 0), (400, 0), (200, 350)),
    "long and short spans": flat((0, 0), (900, 0), (940, 40), (900, 80), (0, 80), (-40, 40)),
    "smallest": square(34, half_width=6),
    "largest": square(1200, half_width=30),
    "eight": eight(),
    "small eight": eight(scale=0.4),
    "eight with heights": eight(under=20),
    "eight that crosses between points": flat(
        *((300 * cos(a), 130 * sin(2 * a)) for a in np.arange(0.5, 8) * pi / 4)
    ),
    "bow tie": flat((-250, -150), (250, 150), (250, -150), (-250, 150)),
    "curl": CURL,
}
WAIST = flat(
    (0, 12), (200, 150), (350, 0), (200, -150), (0, -12), (-200, -150), (-350, 0), (-200, 150)
)
PRETZEL = flat(*((500 * cos(a), 130 * sin(3 * a)) for a in np.arange(12) * pi / 6))
SHALLOW = flat(
    (0, 0),
    (400, 25),
    (520, 70),
    (600, 0),
    (520, -70),
    (400, -25),
    (-400, 25),
    (-520, 70),
    (-600, 0),
    (-520, -70),
    (-400, -25),
)


def with_point(index, point):
    return Spline((*POINTS[:index], point, *POINTS[index + 1 :]))


def assert_sound(track):
    outside.check(track)
    road = Circuit(track)
    steps = np.abs(road.steps)
    assert 3.9 < steps.min() <= steps.max() < 4.7
    assert np.abs((np.roll(road.heights, -1) - road.heights) / steps).max() < 0.205
    for side in (1j, -1j):
        barrier = road.places + side * road.barrier * road.tangents
        assert ((np.roll(barrier, -1) - barrier) / road.steps).real.min() > 0.05
    assert_overlaps_only_on_the_bridge(road)
    assert_gates_are_met_only_on_their_own_stretch(road)
    for slot in track.grid:
        place = complex(slot.x, slot.y) / 10
        assert np.abs(road.places[-8:] - place).min() < road.half_width
    lap = drive(track, seed=1, skill=0.7)
    assert compiled.judge(track, [(pack(lap.inputs), lap.time_ms)])[0].reason is None


def assert_overlaps_only_on_the_bridge(road):
    a, b = np.nonzero(np.abs(road.places[:, None] - road.places) < 2 * road.barrier + 1)
    along = np.minimum((a - b) % road.count, (b - a) % road.count) * abs(road.steps[0])
    over = (along > 4 * road.barrier + 10) & (road.heights[a] >= road.heights[b])
    top, bottom = a[over], b[over]
    assert (road.bridge is None) == (road.tunnel is None) == (len(top) == 0)
    if road.bridge:
        assert road.bridge[0] <= top.min() <= top.max() <= road.bridge[1]
        assert road.tunnel[0] <= bottom.min() <= bottom.max() <= road.tunnel[1]
        assert (road.heights[top] - road.heights[bottom]).min() > 11.98
        for first, last in (road.bridge, road.tunnel):
            assert not any(
                first <= point <= last
                for point in [road.count - 8, *(gate.point for gate in road.gates)]
            )


def assert_gates_are_met_only_on_their_own_stretch(road):
    """Where the physics counts a gate, only the road after it is past its line."""
    assert len({gate.point for gate in road.gates}) == 10
    for gate in road.gates:
        for away in (*range(-GATE_POINTS, 0), *range(1, GATE_POINTS + 1)):
            point = (gate.point + away) % road.count
            ends = road.places[point] + np.array([1j, -1j]) * road.barrier * road.tangents[point]
            past = ((ends - road.places[gate.point]) / road.tangents[gate.point]).real
            assert (np.sign(past) == np.sign(away)).all()


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_circuit_passes_by_its_points(name):
    track = build(SOUND[name])
    assert_sound(track)
    places = Circuit(track).places
    assert max(np.abs(places - complex(x, z)).min() for x, _, z in SOUND[name].points) < 6


def test_a_circuit_that_does_not_cross_has_no_bridge_and_starts_at_its_first_point():
    track = build(RING)
    assert (track.bridge, track.tunnel, track.hills) == (None, None, False)
    assert track.points[0] == pytest.approx(POINTS[0], abs=0.5)
    assert set(np.diff([gate.point for gate in track.gates])) <= {40, 41}


def test_the_line_moves_on_from_a_corner_to_the_next_straight():
    track = build(flat((940, 40), (900, 80), (0, 80), (-40, 40), (0, 0), (900, 0)))
    assert 750 < track.points[0][0] < 900
    assert track.gates[0].dx < -4000


def test_a_loop_that_ends_with_its_first_point_is_the_same():
    assert build(Spline((*POINTS, POINTS[0]))).course == build(RING).course


@pytest.mark.parametrize(
    ("over", "under", "deck", "floor", "southward"),
    [(0, 0, 12, 0, True), (20, 0, 20, 0, True), (-3, 17, 17, -3, False), (0, 4, 12.4, 0, False)],
)
def test_the_higher_arm_is_the_bridge_and_rises_only_if_it_must(
    over, under, deck, floor, southward
):
    track = build(eight(over, under))
    top, bottom = (sum(arm) // 2 for arm in (track.bridge, track.tunnel))
    assert (track.points[top][1], track.points[bottom][1]) == pytest.approx((deck, floor), abs=0.3)
    assert (track.tangents[top][0] > 0) == southward


def test_a_circuit_that_is_too_far_out_is_centred():
    track = build(Spline(tuple((x + 50_000, height, z - 700) for x, height, z in POINTS)))
    assert np.array(track.points) == pytest.approx(np.array(build(RING).points), abs=0.011)


def test_the_shape_of_a_generated_circuit_is_accepted():
    for seed in range(6):
        generated = generate(circuit_spec(seed))
        track = build(Spline(tuple(generated.points[::8]), generated.half_width))
        assert track.distance == pytest.approx(generated.distance, rel=0.02)


@pytest.mark.parametrize(
    ("layout", "index", "message"),
    [
        (Spline(()), None, "3 to 200 points, and this one has 0"),
        (Spline(POINTS * 34), None, "this one has 204"),
        (square(20), None, "200 to 7,500 circuit units long"),
        (square(1300), None, "this one is 7,[6-9]"),
        (square(900_000), None, "this one is over 5,"),
        (with_point(2, (nan, 0, 0)), 2, r"\[nan, 0, 0\] \(index 2\) is out of range"),
        (with_point(2, (0, 0, -inf)), 2, "out of range"),
        (with_point(2, (0, 501, 0)), 2, "height within 500"),
        (with_point(2, (200.0, 5, 220.5)), 2, r"\[200, 5, 220.5\] .* same place"),
        (flat((0, 0), (200, 0), (900, 20), (200, 40), (0, 200), (-200, 100)), 2, "folds"),
        (flat((0, 0), (300, 0), (600, 0)), (0, 2), "folds"),
        (square(36, half_width=30), (0, 1, 2, 3), "this width needs 45"),
        (with_point(3, (-300, 60, 0)), (2, 3, 4), "too steep to drive: it is 3.%"),
        (
            WAIST,
            4,
            r"\[0, 0, 12\] \(index 0\) .* \[0, 0, -12\] \(index 4\), which would be a shortcut",
        ),
        (Spline(POINTS * 2), range(12), "overlaps itself"),
        (PRETZEL, (8, 10), "a second time"),
        (SHALLOW, range(11), "Cross more squarely"),
        (
            Spline((*((x / 2, 0, z / 2) for x, _, z in CURL.points[:4]), *CURL.points[4:]), 6),
            2,
            "ramp to the bridge",
        ),
    ],
    ids=lambda value: value[-24:] if isinstance(value, str) else "",
)
def test_an_unsound_circuit_is_refused_by_its_point(layout, index, message):
    with pytest.raises(BadLayout, match=message) as refused:
        build(layout)
    assert refused.value.key == "points"
    assert refused.value.index in (index if isinstance(index, tuple | range) else [index])


@pytest.mark.parametrize("half_width", [5.9, 30.1, nan])
def test_a_road_that_is_too_narrow_or_wide_is_refused(half_width):
    with pytest.raises(BadLayout, match="from 6 to 30") as refused:
        build(replace(RING, half_width=half_width))
    assert (refused.value.key, refused.value.index) == ("half_width", None)


def random_layout(chance):
    """A ring or a figure of eight, shaken by anything from a little to beyond recognition."""
    count, size, lobes = chance.randint(4, 14), chance.uniform(40, 400), chance.choice((1, 2))
    shake, hills = size * chance.uniform(0, 0.5), size * chance.choice((0, 0.05, 0.2))
    points = [
        (
            size * cos(angle) + chance.uniform(-shake, shake),
            chance.uniform(0, hills),
            size * sin(lobes * angle) * 0.7 + chance.uniform(-shake, shake),
        )
        for angle in np.arange(count) * 2 * pi / count
    ]
    return Spline(tuple(points), chance.choice((6, 9, 9, 14, 30)))


def test_a_random_spline_is_refused_or_is_a_drivable_circuit_with_no_shortcut():
    chance, crossings = random.Random(1), []
    for _ in range(200):
        try:
            track = build(random_layout(chance))
        except BadLayout:
            continue
        assert_sound(track)
        crossings.append(track.bridge is not None)
    assert min(crossings.count(True), crossings.count(False)) > 10


@pytest.mark.parametrize("name", ["smallest", "small eight"])
def test_a_wild_driver_stays_on_its_own_stretch_and_passes_gates_only_there(name):
    track, chance = build(SOUND[name]), random.Random(2)
    road, gates = Circuit(track), [gate.point for gate in track.gates]
    runs = [
        (chance.randint(5, 40), chance.randint(-8, 8), chance.choice((1, 5, 5, 2)))
        for _ in range(250)
    ]
    passed = set()
    for state in interpreted.states(track.course, runs):
        place, point = complex(state[at.X], state[at.Y]) / at.ONE / 10, state[at.POINT]
        assert abs(place - road.places[point]) < road.barrier + 3
        behind, ahead = (gates[(state[at.PASSED] + way) % 10] for way in (-1, 0))
        assert (point - behind + 1) % road.count <= (ahead - behind) % road.count + 2
        passed.add(state[at.PASSED])
    assert len(passed) > 4
