"""Measures the published points with ordinary geometry, not with the generator's own checks."""

import numpy as np
import pytest

from trackgen import outside
from trackgen.circuit.curve import cosine
from trackgen.generate import generate
from trackgen.spec import CIRCUIT_SEEDS, circuit_spec
from trackgen.track import VERGE

SEEDS = [*range(1000), *range(CIRCUIT_SEEDS - 1, 1000, -(CIRCUIT_SEEDS // 1000))][:2000]


class Circuit:
    """The numbers of a track as arrays. Places are complex: x + iz."""

    def __init__(self, track):
        x, self.heights, z = np.array(track.points).T
        self.places = x + 1j * z
        self.tangents = np.array(track.tangents) @ [1, 1j]
        self.steps = np.roll(self.places, -1) - self.places
        self.count = len(x)
        self.barrier = track.half_width + VERGE
        for name in ("id", "half_width", "hills", "gates", "grid", "bridge", "tunnel", "bounds"):
            setattr(self, name, getattr(track, name))


@pytest.fixture(scope="module", params=[False, True], ids=["flat", "hills"])
def circuits(request):
    seeds = SEEDS[::10] if request.config.getoption("--quick") else SEEDS
    return [Circuit(generate(circuit_spec(seed, hills=request.param))) for seed in seeds]


def test_no_corner_folds_over_itself_out_to_the_barrier(circuits):
    for circuit in circuits:
        for side in (1j, -1j):
            barrier = circuit.places + side * circuit.barrier * circuit.tangents
            progress = (np.roll(barrier, -1) - barrier) / circuit.steps
            assert progress.real.min() > 0.1, circuit.id


def test_roads_overlap_only_at_the_crossing_and_with_headroom(circuits):
    for circuit in circuits:
        x, z = circuit.places.real.astype("f4"), circuit.places.imag.astype("f4")
        near = (x[:, None] - x) ** 2 + (z[:, None] - z) ** 2 < (2 * circuit.barrier + 1) ** 2
        a, b = np.divmod(np.flatnonzero(near), circuit.count)
        along = np.minimum((a - b) % circuit.count, (b - a) % circuit.count) * abs(circuit.steps[0])
        over = (along > 5 * circuit.barrier) & (circuit.heights[a] >= circuit.heights[b])
        top, bottom = a[over], b[over]
        assert circuit.bridge[0] <= top.min() <= top.max() <= circuit.bridge[1], circuit.id
        assert circuit.tunnel[0] <= bottom.min() <= bottom.max() <= circuit.tunnel[1], circuit.id
        assert np.abs(circuit.heights[top] - circuit.heights[bottom] - 12).max() < 0.011, circuit.id


def test_the_road_truly_crosses_itself(circuits):
    for circuit in circuits:
        turning = np.angle(np.roll(circuit.steps, -1) / circuit.steps).sum()
        assert abs(turning) < 1e-6, circuit.id


def test_slopes_are_drivable(circuits):
    for circuit in circuits:
        rises = np.roll(circuit.heights, -1) - circuit.heights
        assert np.abs(rises / circuit.steps).max() < 0.205, circuit.id


def test_only_hilly_circuits_rise_away_from_the_bridge(circuits):
    for circuit in circuits:
        assert (np.mean(circuit.heights == 0) < 0.7) == circuit.hills, circuit.id


def test_points_are_evenly_spaced_and_tangents_follow_them(circuits):
    for circuit in circuits:
        assert circuit.count in range(360, 521, 40)
        assert np.abs(circuit.steps).max() < 1.03 * np.abs(circuit.steps).min(), circuit.id
        across = circuit.steps + np.roll(circuit.steps, 1)
        assert np.abs(circuit.tangents - across / np.abs(across)).max() < 1e-4, circuit.id


def test_ten_even_gates_stand_on_the_road_and_off_the_crossing(circuits):
    for circuit in circuits:
        assert [gate.point for gate in circuit.gates] == [i * circuit.count / 10 for i in range(10)]
        for gate in circuit.gates:
            assert abs(complex(gate.x, gate.y) - 10 * circuit.places[gate.point]) < 1
            assert abs(complex(gate.dx, gate.dy) - 4096 * circuit.tangents[gate.point]) < 1
            assert not any(a <= gate.point <= b for a, b in (circuit.bridge, circuit.tunnel))


def test_the_grid_stands_on_straight_road_behind_the_finish(circuits):
    for circuit in circuits:
        assert len(set(circuit.grid)) == 8
        assert abs(np.angle(circuit.tangents[-8] / circuit.tangents[0])) < 0.45, circuit.id
        assert min(circuit.bridge[0], circuit.tunnel[0]) > 30
        assert max(circuit.bridge[1], circuit.tunnel[1]) < circuit.count - 30
        for slot in circuit.grid:
            place = complex(slot.x, slot.y) / 10
            assert -32 < ((place - circuit.places[0]) / circuit.tangents[0]).real < -3, circuit.id
            assert np.abs(circuit.places - place).min() < circuit.half_width - 2, circuit.id


def test_the_bounds_hold_the_barriers(circuits):
    for circuit in circuits:
        west, north, east, south = np.array(circuit.bounds) / 10
        x, z = circuit.places.real, circuit.places.imag
        assert (
            min(x.min() - west, z.min() - north, east - x.max(), south - z.max()) > circuit.barrier
        )


@pytest.mark.parametrize("seed", [0, 12345, CIRCUIT_SEEDS - 1])
def test_a_circuit_passes_the_checks_on_track_files(seed):
    track = generate(circuit_spec(seed, hills=True))
    outside.check(track)
    assert track.checkpoint_count == 10


def test_our_cosine_is_a_cosine():
    turns = np.linspace(-2, 2, 4001)
    assert np.abs(cosine(turns) - np.cos(2 * np.pi * turns)).max() < 1e-12
