"""Puts a circuit together: its road, tangents, gates, grid and bounds."""

import numpy as np

from trackgen.circuit.curve import Reals, X, Z, ground_length, length, rounded, shifted
from trackgen.circuit.hand_made import checked_road
from trackgen.circuit.road import Road, draw_road
from trackgen.course_building import circuit_course
from trackgen.grid import SLOTS
from trackgen.spec import Spec, Spline
from trackgen.stream import STEP, TEXT_CIRCUIT_STEP, Stream
from trackgen.track import (
    FORWARD_LENGTH,
    UNITS_PER_CIRCUIT_UNIT,
    CircuitTrack,
    Difficulty,
    Gate,
    Pose,
)

_PADDING = 400


def circuit_track(spec: Spec) -> CircuitTrack:
    if isinstance(spec.layout, Spline):
        road = checked_road(spec.layout)
    else:
        step = TEXT_CIRCUIT_STEP if isinstance(spec.seed, str) else STEP
        road = draw_road(Stream(spec.seed, step), hills=spec.hills)
    count = len(road.points)
    across = shifted(road.points, 1) - shifted(road.points, -1)
    tangents = rounded(across[:, [X, Z]] / ground_length(across)[:, None], 10_000)
    places = road.points[:, [X, Z]] * UNITS_PER_CIRCUIT_UNIT
    lap_units = length(road.points) * UNITS_PER_CIRCUIT_UNIT
    gates = [
        Gate(*_whole(places[point]), *_whole(tangents[point] * FORWARD_LENGTH), point)
        for point in road.gates
    ]
    grid = [_slot(places, tangents, lap_units / count, *slot) for slot in SLOTS]
    points = [(x, height, z) for x, height, z in road.points.tolist()]
    bridge, tunnel = road.crossing.arms() if road.crossing else (None, None)
    return CircuitTrack(
        id=spec.id,
        seed=spec.seed,
        rules_version=spec.rules_version,
        distance=int(lap_units + 0.5),
        checkpoint_count=len(gates),
        difficulty=_difficulty(road),
        bounds=(*_whole(places.min(axis=0) - _PADDING), *_whole(places.max(axis=0) + _PADDING)),
        grid=grid,
        course=circuit_course(points, road.half_width, gates, grid),
        points=points,
        tangents=[(dx, dz) for dx, dz in tangents.tolist()],
        half_width=road.half_width,
        hills=road.hills,
        gates=gates,
        bridge=bridge,
        tunnel=tunnel,
    )


def _whole(pair: Reals) -> tuple[int, int]:
    x, y = rounded(pair)
    return int(x), int(y)


def _slot(places: Reals, tangents: Reals, step: float, behind: int, right: int) -> Pose:
    """A grid slot, measured along the tangent of the point nearest to it."""
    back = int(behind / step + 0.5)
    forward = tangents[-back]
    rightward = np.array([-forward[1], forward[0]])
    place = places[-back] + forward * (back * step - behind) + rightward * right
    return Pose(*_whole(place), *_whole(forward * FORWARD_LENGTH))


def _difficulty(road: Road) -> Difficulty:
    hazards = (road.tightest_radius < 24) + (road.half_width < 9) + road.hills
    return "easy" if hazards == 0 else "medium" if hazards == 1 else "hard"
