"""Draws a circuit's road, again and again from one stream until it is sound."""

from typing import NamedTuple

import numpy as np

from trackgen.circuit.crossing import Crossing, bridged, crossed, find_crossing, ramp_points
from trackgen.circuit.curve import (
    Reals,
    apart,
    bends,
    catmull_rom,
    chords,
    cosine,
    resampled,
    rises,
    rounded,
    shifted,
    sine,
    smoothed,
)
from trackgen.stream import Stream
from trackgen.track import VERGE

GATES = 10
STEEPEST = 0.2
START_POINTS = 10  # on each side of the finish, which should be straight
START_RADIUS = 120
_HILL_HEIGHT = 24
_MARGIN = 4  # kept clear beyond the barriers


class Road(NamedTuple):
    """Point 0 is the finish."""

    points: Reals
    half_width: float
    hills: bool
    gates: list[int]  # their points
    crossing: Crossing | None
    tightest_radius: float


def least_radius(half_width: float) -> float:
    """In a tighter corner, the inner barrier would fold over itself.

    A wide road needs more, or a fast truck on the inside would outrun its point and miss a gate.
    """
    return max(half_width + VERGE + _MARGIN, 1.5 * half_width)


def clearance(half_width: float) -> float:
    """How far apart the centre lines of two stretches of road must be."""
    return 2 * (half_width + VERGE) + _MARGIN


def bends_near(bend: Reals) -> Reals:
    """For each point, the sharpest bend that a start there would have."""
    near = [shifted(bend, by) for by in range(-START_POINTS, START_POINTS + 1)]
    return np.asarray(np.max(near, axis=0))


def draw_road(stream: Stream, *, hills: bool) -> Road:
    while (road := _attempt(stream, hills=hills)) is None:
        pass
    return road


def _attempt(stream: Stream, *, hills: bool) -> Road | None:
    controls, half_width = _draw_controls(stream, hills=hills)
    curve = resampled(crossed(resampled(catmull_rom(controls))))
    curve = resampled(smoothed(curve))
    bend = bends(curve)
    tightest_radius = 1 / float(bend.max())
    if tightest_radius < least_radius(half_width):
        return None
    crossing = find_crossing(curve, clearance(half_width))
    if crossing is None:
        return None
    curve = bridged(curve, crossing)
    finish = _find_finish(bend, crossing)
    if finish is None or (rises(curve) > STEEPEST * chords(curve)).any():
        return None
    count = len(curve)
    return Road(
        points=rounded(shifted(curve, finish), 100),
        half_width=half_width,
        hills=hills,
        gates=list(range(0, count, count // GATES)),
        crossing=crossing.counted_from(finish, count),
        tightest_radius=tightest_radius,
    )


def _draw_controls(stream: Stream, *, hills: bool) -> tuple[Reals, float]:
    count = stream.integer(9, 13)
    base_radius = stream.real(240, 320)
    squash = stream.real(0.72, 1)
    rotation = np.array(stream.real(0, 1))
    half_width = stream.integer(80, 105) / 10
    radii = base_radius * np.array([stream.real(0.62, 1.36) for _ in range(count)])
    # A flat circuit draws heights too, so that it stays in step with its hilly twin.
    heights = np.array([stream.real(0, _HILL_HEIGHT if hills else 0) for _ in range(count)])
    angles = np.arange(count) / count
    u, v = radii * cosine(angles), radii * sine(angles) * squash
    cos, sin = cosine(rotation), sine(rotation)
    return np.column_stack((u * cos - v * sin, heights, u * sin + v * cos)), half_width


def _find_finish(bend: Reals, crossing: Crossing) -> int | None:
    """The straightest place that is off the ramps and puts no gate on the crossing."""
    count = len(bend)
    spacing = count // GATES
    index = np.arange(count)
    worst = bends_near(bend)
    worst[crossing.points_away(count) <= ramp_points(count)] = np.inf
    for middle in (crossing.bridge, crossing.tunnel):
        worst[apart(index % spacing, middle % spacing, spacing) <= crossing.reach] = np.inf
    finish = int(np.argmin(worst))
    return finish if worst[finish] <= 1 / START_RADIUS else None
